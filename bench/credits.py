"""The credits director: births judged by independent geometry, and its two slowest searches.

It exits with 1 if any birth broke a rule. Times are of the CPU.
"""

import argparse
import gc
import json
import sys
import time
import timeit
from pathlib import Path

import numpy as np

from hordehost_director.core.rng import Stream
from hordehost_director.spawning.safe_ring import FootprintFinder
from tests.credits.births import Judge, busy_scenario, play
from tests.credits.hardest import hardest_composition
from tests.credits.run import Run
from tests.nav.maps import REPO, box


def in_ms(seconds):
    figures = np.percentile(seconds, [50, 99.9, 100]) * 1000
    return dict(zip(("p50_ms", "p99.9_ms", "max_ms"), figures.round(3).tolist(), strict=True))


def timed(call):
    call()
    return in_ms(timeit.repeat(call, timer=time.thread_time, number=1, repeat=200))


def hardest_placement():
    """Returns a search among 2,000 enemies, in which every circle fails on its fifth member."""
    run = Run(
        {"auto_start": False}, map={"outline": box(-70, -70, 70, 70)}, kinds={"boss": {"size": 20}}
    )
    for _ in range(2000):
        run.do("spawn")
    bodies = run.match.world._pool.bodies
    bodies["x_m"], bodies["z_m"] = np.random.default_rng(1).uniform(-60, 60, (2, len(bodies)))
    finder = FootprintFinder(run.director.spawner, run.director.settings.safe_ring)
    anchor = run.match.world.players.in_play()[0]
    return lambda: finder.footprint(anchor, [*["shooter"] * 4, "boss"])


def main():
    parser = argparse.ArgumentParser(prog="bench/run credits", description=__doc__)
    town = REPO / "bench/peers/maps/town.obj"
    parser.add_argument("maps", nargs="*", type=Path, default=[town], metavar="OBJ")
    parser.add_argument("--births", type=int, default=100_000, help="on each map")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    print(json.dumps({"hardest_composition": timed(hardest_composition(Stream(args.seed)))}))
    print(json.dumps({"hardest_placement": timed(hardest_placement())}), flush=True)
    broken = False
    for obj in args.maps:
        stage, judge = busy_scenario(obj.resolve()), Judge(obj)
        play(stage, 100, args.seed)
        gc.disable()  # It would walk the record of births in the middle of a timed tick.
        births, ticks_s = play(stage, args.births, args.seed)
        gc.enable()
        faults = judge.faults(births)
        broken |= bool(faults)
        figures = {"map": obj.name, "births": len(births), "faults": faults}
        figures |= {"stacked_m2": round(judge.stacked_m2, 1), "placement_tick": in_ms(ticks_s)}
        print(json.dumps(figures), flush=True)
    sys.exit(broken)


if __name__ == "__main__":
    main()
