"""A seeded match of three players in which everything that rules can direct is used at once."""

import random
from pathlib import Path

from hordehost_director.match import Match
from hordehost_protocol.commands import Away, Back, Input, Join, Leave
from tests.match.game import compile_scenario
from tests.nav.maps import box

SCENARIO = {
    "rules": str(Path(__file__).with_name("rules.py")),
    "map": {
        "outline": box(-16, -16, 16, 16),
        "obstacles": [box(-17, 6, -2, 7), box(2, 6, 8, 7), box(11, 6, 17, 7)],
        "holes": "pits",
        "auto_links": {"spacing": 5},
    },
    "doors": {
        "Planks": {"start": [-2, 0, 6.5], "end": [2, 0, 6.5], "health": 60, "repair": 40},
        "Gate": {"start": [8, 0, 6.5], "end": [11, 0, 6.5]},
    },
    "spawn_points": {"North": [0, 0, 12], "South": [-6, 0, -9]},
    "statuses": {
        "stunned": {"can_move": False, "can_fire": False},
        "rooted": {"can_move": False},
        "poisoned": {"damage_over_time": {"damage": 2}, "stacking": "stack"},
        "enraged": {"speed": 1.5, "damage": 2, "damage_taken": 0.5},
    },
    "objects": {
        "gem": {"pickup": True, "magnet": 2, "lifetime": 3},
        "mine": {"trigger": {"damage": 30, "once": True, "reach": 1}},
        "tar": {"size": [3, 0.2, 3], "trigger": {"applies": {"poisoned": 1}, "interval": 0.5}},
        "wall": {"size": [4, 2.5, 0.4], "solid": True, "lifetime": 6},
        "fence": {"size": [5, 1, 0.3], "solid": True, "health": 40, "repair": 20, "detour": 1},
        "sentry": {"solid": True, "health": 30, "weapon": "wand", "trigger": "enemies"},
        "core": {"size": [2, 2, 2], "solid": True, "health": 200, "at": [4, 0, -4]},
    },
    "max_objects": 24,
    "kinds": {
        "grunt": {"drops": {"object": "gem", "count": 3}, "movement": {"links": []}},
        "sleeper": {"senses": {"sight": 5}, "drops": "fence"},
        "guard": {"senses": {"idle": "patrol", "route": ["North", "South"]}, "targets": ["sentry"]},
        "sapper": {"base": "bloater", "targets": ["core", "fence"]},
        "sniper": {"base": "shooter", "shot": {"speed": 9}, "targets": ["core"]},
    },
    "players": {
        "solid": True,
        "friendly_fire": 0.2,
        "downed": {"bleed_out": 1},
        "respawn": 0.5,
        "weapons": {
            "gun": {"damage": 4, "noise": 8, "knockback": 3},
            "wand": {"type": "projectile", "automatic": True, "damage": 3, "slow": {}},
            "rocket": {"type": "projectile", "radius": 2, "applies": {"stunned": 0.3}},
        },
    },
    "directors": [
        {"type": "rules", "name": "Own", "entrance_time": 0},
        {"type": "waves", "enemies": ["sleeper", "pinner", "sapper", "sniper"], "rate": 4},
    ],
    "rounds": {"countdown": 0, "time_limit": 9, "outcome_time": 0.2, "results_time": 0.2},
}


def compile_mixed(**changes):
    return compile_scenario(**SCENARIO | changes)


def commands_for(tick, chance):
    if tick == 1:
        return [(seat, Join(f"P{seat}", str(seat))) for seat in range(3)]
    commands = []
    if chance.random() < 0.03:
        commands += chance.choice([[(2, Away())], [(2, Back())], [(2, Leave()), (2, Join("", ""))]])
    for seat in range(3):
        move = chance.randint(-100, 100), chance.randint(-100, 100)
        seen, yaw = max(tick - chance.randrange(4), 0), chance.randrange(1 << 16)
        buttons = {"fire": chance.random() < 0.5, "revive": chance.random() < 0.5}
        commands.append((seat, Input(tick, seen, *move, yaw, equip=chance.randrange(4), **buttons)))
    return commands


def play_with_restores(compiled, seed, ticks):
    """Yields the match after each tick, having checked it against one that is often restored."""
    match, twin, chance = Match(compiled, seed), Match(compiled, seed), random.Random(seed)
    for tick in range(1, ticks + 1):
        commands = commands_for(tick, chance)
        ours, theirs = match.step(commands), twin.step(commands)
        assert (ours.events, ours.checksum) == (theirs.events, theirs.checksum), tick
        if chance.random() < 0.05:
            twin = Match.restore(compiled, twin.checkpoint())
            assert (twin.checkpoint(), twin.facts()) == (match.checkpoint(), match.facts()), tick
        yield match
