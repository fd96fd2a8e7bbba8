"""What each kind of weapon, and the rewind, add to a tick and to a checkpoint."""

import argparse
import json
import math
import random
import tempfile
import time
from pathlib import Path

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import Input, Join, Pose
from hordehost_server.process.warmup import warm_up

SEATS, TICKS = 4, 200
AUTOMATIC = {
    name: weapon | {"automatic": True}
    for name, weapon in {
        "wand": {"type": "projectile", "pellets": 3, "fan": 8, "interval": 0.5, "speed": 15},
        "knives": {"type": "projectile", "pellets": 3, "fan": 5, "pierce": 2, "follows_aim": True},
        "fireball": {"type": "projectile", "radius": 2.5, "interval": 1.5, "speed": 10},
        "whip": {"type": "melee", "range": 4, "arc": 120, "interval": 1, "knockback": 3},
        "aura": {"type": "explosion", "range": 0, "radius": 3, "interval": 0.5},
        "beam": {"pierce": 4, "interval": 0.7},
    }.items()
}
CASES = {
    "no rewind": {"rewind": 0},
    "rifle": {},
    "rifle, poses": {"movement": "poses"},
    "shotgun": {"weapon": {"pellets": 8, "spread": 8, "pierce": 1, "interval": 0.8}},
    "rockets": {"weapon": {"type": "projectile", "radius": 4, "interval": 1}},
    "burning sword": {"weapon": {"type": "melee", "interval": 0.5, "burn": {}, "slow": {}}},
    "friendly fire": {"friendly_fire": 0.5},
    "six automatic": {"weapons": AUTOMATIC},
}


def match_of(enemies, players):
    horde = {"type": "waves", "pattern": "ring", "ring_radius": 5, "ring_outer_radius": 38}
    scenario = {
        "map": {"outline": [[-40, -40], [40, -40], [40, 40], [-40, 40]]},
        "start": [0, 0, 0],
        "max_enemies": enemies,
        "kinds": {"grunt": {"health": 100_000}},
        "players": {"invulnerable": True, **players},
        "directors": [horde | {"enemies": ["grunt"], "rate": 100_000, "max_alive": enemies}],
    }
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "combat.json").write_text(json.dumps(scenario))
        match = Match(load_compiled(path), 1)
    match.step([(seat, Join("", str(seat))) for seat in range(SEATS)])
    for _ in range(TICKS):
        match.step()
    return match


def measure(enemies, players):
    match, chance, spent_s = match_of(enemies, players), random.Random(1), 0.0
    for seq in range(1, TICKS + 1):
        aim = {"tick": match.tick - 3, "fraction": 99, "yaw": chance.randrange(65536), "fire": True}
        command = Input(seq, **aim)
        if players.get("movement"):
            command = Pose(seq, (round(100 * math.sin(seq / 9)), 0, 0), 1, **aim)
        began_s = time.thread_time()
        match.step([(seat, command) for seat in range(SEATS)])
        spent_s += time.thread_time() - began_s
    return len(match.world.enemies.ids), spent_s / TICKS * 1e6, len(match.checkpoint()) / 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--enemies", type=int, nargs="+", default=[32, 2000])
    warm_up()
    for size in parser.parse_args().enemies:
        for name, players in CASES.items():
            alive, tick_us, checkpoint_kb = measure(size, players)
            print(f"{alive:5} enemies  {name:14} {tick_us:7.1f} µs a tick  {checkpoint_kb:6.1f} kB")
