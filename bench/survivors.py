"""A game of hordes, gems and automatic weapons on the peers' town: bench/run survivors

Four players patrol with six automatic weapons each. Every enemy that dies is replaced and drops a
gem, the rules count each gem that is collected, and the gems on the ground are topped up each
second. It times all of `Match.step`, and the same town with none of that beside it.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

import numpy as np

from bench import workload
from bench.combat import AUTOMATIC
from bench.objects import GEM, ROUTES, WARM_TICKS, inputs, scatter, timed_ms, town
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_protocol.events import EVENTS
from hordehost_server.process.warmup import warm_up

RULES = """
from dataclasses import dataclass
from hordehost_director.rules import Rules

@dataclass
class State:
    gems: int = 0

rules = Rules("survivors", State)

@rules.on_touch
def gain_xp(game, gem, player):
    game.state.gems += 1
    player.props["xp"] = player.props.get("xp", 0) + 1
"""
COUNTED = ("automatic_fired", "enemy_damaged", "enemy_died", "object_touched")


def write_game(folder, enemies):
    path = workload.write_scenario(folder, enemies)
    scenario = json.loads(path.read_text())
    del scenario["players"]["weapon"]
    scenario["players"]["weapons"] = AUTOMATIC
    for kind in scenario["kinds"].values():
        kind["drops"] = "gem"
    path.write_text(json.dumps(scenario | {"objects": {"gem": GEM}, "rules": "rules.py"}))
    Path(folder, "rules.py").write_text(RULES)
    return path


def open_game(enemies):
    with tempfile.TemporaryDirectory() as folder:
        match = Match(load_compiled(write_game(folder, enemies)), 1)
    match.step([(seat, Join("", str(seat))) for seat in range(len(ROUTES))])
    for _ in range(WARM_TICKS):
        match.step(inputs(match))
    return match


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--enemies", type=int, default=1500)
    parser.add_argument("--gems", type=int, default=5000)
    parser.add_argument("--seconds", type=int, default=120)
    args = parser.parse_args()
    warm_up()
    game, plain, chance = open_game(args.enemies), town(args.enemies), random.Random(1)
    game_ms, plain_ms, codes = [], [], []
    for _ in range(args.seconds):
        scatter(game, "gem", args.gems - game.objects.objects.count, chance)
        for _ in range(workload.TICK_RATE):
            game_ms.append(timed_ms(game.step, inputs(game)))
            codes += [row[0] for row in game.timeline.events]
        plain_ms += [timed_ms(plain.step, inputs(plain)) for _ in range(workload.TICK_RATE)]
    figures = {
        "step_ms": np.mean(game_ms),
        "p99_ms": np.percentile(game_ms, 99),
        "plain_step_ms": np.mean(plain_ms),
        **{f"{n}_per_s": codes.count(EVENTS.by_name[n].code) / args.seconds for n in COUNTED},
    }
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
