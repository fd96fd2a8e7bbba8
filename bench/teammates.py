"""What three bot teammates add to a tick on the peers' town: bench/run teammates

One person patrols among walls and gems. It times the bots' own work, routes included, but not the
world's step, in which a bot's body costs what a person's does. With `orders`, each bot is sent to
another corner of the town every ten seconds.
"""

import argparse
import json
import random
import tempfile
import time

import numpy as np

from bench import workload
from bench.objects import GEM, ROUTES, WALL, WARM_TICKS, scatter
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_protocol.events import OrderChanged
from hordehost_protocol.wire.units import to_cm
from hordehost_server.process.warmup import warm_up

ROOMS = {"small": (30, 50), "large": (1500, 2000)}
"""Enemies and gems."""
WALLS = 20
ORDER_TICKS = 200


class Stopwatch:
    def __init__(self):
        self.spent_ns = 0

    def time(self, owner, name, sign=1):
        method = getattr(owner, name)

        def timed(*args):
            began_ns = time.thread_time_ns()
            result = method(*args)
            self.spent_ns += sign * (time.thread_time_ns() - began_ns)
            return result

        setattr(owner, name, timed)


def open_room(enemies):
    overrides = [f"objects={json.dumps({'gem': GEM, 'wall': WALL})}", "players.bots=true"]
    with tempfile.TemporaryDirectory() as folder:
        match = Match(load_compiled(workload.write_scenario(folder, enemies), overrides), 1)
    match.step([(0, Join("", ""))])
    return match


def give_orders(match, chance):
    for seat in match.party.hosted:
        spot = match.world.mesh.point_on(0, *(chance.random() for _ in range(3)))
        match.bots.give(OrderChanged(seat, "position", to_cm(*spot[1:])))


def ticks_us(enemies, gems, has_orders, seconds):
    match, chance, watch, spent_us = open_room(enemies), random.Random(1), Stopwatch(), []
    scatter(match, "wall", WALLS, chance)
    for name in ("think", "step_world", "hear"):
        watch.time(match.bots, name)
    watch.time(match.world, "step", -1)
    for tick in range(WARM_TICKS + seconds * workload.TICK_RATE):
        if tick % workload.TICK_RATE == 0:
            scatter(match, "gem", WALLS + gems - match.objects.objects.count, chance)
        if has_orders and tick % ORDER_TICKS == 0:
            give_orders(match, chance)
        watch.spent_ns = 0
        match.step([(0, workload.input_for(ROUTES, 0, tick))])
        spent_us.append(watch.spent_ns / 1000)
    return spent_us[WARM_TICKS:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--runs", type=int, default=3, help="Each tick counts at its best.")
    args = parser.parse_args()
    warm_up()
    for name, (enemies, gems) in ROOMS.items():
        for has_orders in (False, True):
            runs = [ticks_us(enemies, gems, has_orders, args.seconds) for _ in range(args.runs)]
            best = np.min(runs, axis=0)
            print(
                f"{name:6}{enemies:5} enemies, {'orders' if has_orders else 'follow'}: "
                f"mean {best.mean():.0f} µs, median {np.median(best):.0f}, "
                f"p99 {np.percentile(best, 99):.0f}, most {best.max():.0f}"
            )


if __name__ == "__main__":
    main()
