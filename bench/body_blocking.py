"""What a solid player sees at a 150 ms round trip: bench/run body_blocking [--seeds N] [--cost]"""

import argparse
import tempfile
import time

from bench import workload
from bench.objects import ROUTES, WARM_TICKS, inputs
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_server.process.warmup import warm_up
from hordehost_server.telemetry import logs
from tests.body_blocking.pushing import CLIENTS, CROWDS, crowd_scenario, measure


def print_corrections(seeds, seconds, jitters_ms):
    print("crowd         client      jitter  blocked  corrections  largest  drawn in a tick")
    for crowd in CROWDS:
        compiled = crowd_scenario(crowd)
        for client in CLIENTS:
            for jitter_ms in jitters_ms:
                runs = [
                    measure(client, crowd, compiled, jitter_ms / 1000, seed, seconds)
                    for seed in range(seeds)
                ]
                sizes_m = [size for run in runs for size in run.corrections_m]
                print(
                    f"{crowd:13} {client:11} {jitter_ms:3} ms"
                    f"{sum(run.blocked for run in runs) / seeds:9.0%}{len(sizes_m):13}"
                    f"{100 * max(sizes_m, default=0):6.1f} cm"
                    f"{100 * max(run.moved_m for run in runs):14.1f} cm"
                )


def print_cost(ticks=1000):
    for enemies in 256, 1500:
        for solid in "false", "true":
            with tempfile.TemporaryDirectory() as folder:
                scenario = workload.write_scenario(folder, enemies)
                match = Match(load_compiled(scenario, [f"players.solid={solid}"]), 1)
            match.step([(seat, Join("", str(seat))) for seat in range(len(ROUTES))])
            spent_s = 0.0
            for tick in range(WARM_TICKS + ticks):
                commands, began_s = inputs(match), time.thread_time()
                match.step(commands)
                spent_s += (time.thread_time() - began_s) * (tick >= WARM_TICKS)
            print(
                f"{enemies:5} enemies, solid: {solid:5}  {spent_s / ticks * 1e3:.3f} ms a step, "
                f"checkpoint {len(match.checkpoint()) / 1e3:.0f} kB"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--jitter", type=int, nargs="+", default=[0, 30], metavar="MS")
    parser.add_argument("--cost", action="store_true", help="time the host's step on the town")
    args = parser.parse_args()
    logs.configure("ERROR")
    warm_up()
    if args.cost:
        print_cost()
    else:
        print_corrections(args.seeds, args.seconds, args.jitter)
