"""All that shots add is in the checkpoint."""

import random

from hordehost_director.match import Match
from hordehost_protocol.commands import Join, Leave
from tests.match.game import FIELD
from tests.nav.maps import box

WEAPONS = {
    "gun": {"pellets": 3, "spread": 9, "magazine": 2, "reload": 0.2},
    "wand": {"type": "projectile", "automatic": True, "speed": 8, "spread": 20, "interval": 0.33},
    "whip": {"type": "melee", "automatic": True, "follows_aim": True, "slow": {}},
    "rocket": {"type": "projectile", "radius": 3, "speed": 6, "self_damage": 0.5, "burn": {}},
}
MEDDLER = """
@rules.every(0.15)
def meddle(game):
    dice = game.random
    player, name = dice.choice(game.players), dice.choice(["gun", "wand", "whip", "rocket"])
    (player.take_weapon if dice.chance(0.3) else player.give_weapon)(name)
    player.change_weapon(name, damage=dice.randint(1, 9), interval=dice.uniform(0.1, 0.6))
    player.change_weapon("wand", pellets=dice.randint(1, 4), pierce=dice.randint(0, 2))
    by = dice.choice([player, None])
    game.fire(name, player.eye, player.aim, by, range=dice.uniform(2, 9))
    game.set_door("Gate", dice.chance(0.5))
    hit = game.raycast(player.eye, player.eye.along(player.aim, 20))
    game.props["seen"] = hit and [hit.what, hit.distance]
"""


def test_a_restore_at_any_tick_has_the_same_future_and_facts(fight):
    chance = random.Random(19)
    game = fight(
        WEAPONS,
        seated=3,
        source=MEDDLER,
        players={"friendly_fire": 0.5, "downed": {"bleed_out": 0.5}, "respawn": 0.5, "health": 40},
        map={**FIELD, "obstacles": [box(2, 2, 4, 4)]},
        doors={"Gate": {"start": [-4, 0, 3], "end": [2, 0, 3]}},
        turrets={"A": {"position": [6, 0, 0]}, "B": {"position": [-6, 0, 0], "weapon": "rocket"}},
    )
    for kind in ("grunt", "runner", "splitter", "flyer", "brute", "spitter") * 2:
        game.api.spawner().spawn(kind, (chance.uniform(-9, 9), 0, chance.uniform(6, 12)), health=4)
    twin = Match.restore(game.match.compiled, game.match.checkpoint())
    for tick in range(240):
        commands = [(2, Leave()), (2, Join("Next", "key"))] if tick == 100 else []
        for seat in range(3):
            aim = {"yaw": chance.uniform(0, 360), "pitch": chance.choice([0, -5]), "fire": True}
            seen = {"tick": max(game.tick - chance.randrange(7), 0), "equip": chance.randrange(5)}
            commands.append(game.input(chance.uniform(-1, 1), seat=seat, **aim, **seen))
        game.step(*commands)
        assert twin.step(commands).events == game.match.timeline.events
        if chance.random() < 0.2:
            twin = Match.restore(twin.compiled, twin.checkpoint())
            assert (twin.state_hash(), twin.facts()) == (
                game.match.state_hash(),
                game.match.facts(),
            )

    wanted = {"automatic_fired", "shot_fired", "friendly_fire", "turret_fired", "player_downed"}
    assert wanted <= {event["event"] for event in game.events}
