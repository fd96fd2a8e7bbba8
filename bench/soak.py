"""Memory, descriptors and store size of two hosts, with churn and a hand-off every minute.

The first third is for warming up. It fails if the last third's median is above the middle third's
by more than the noise of churn, or if a player has an error or a sync problem.
"""

import argparse
import json
import tempfile
from statistics import median

import uvloop

from tests.rig.processes import Site
from tests.rig.soak import Soak

NOISE = {"memory_mb": 0.02, "descriptors": 0.1, "store_kb": 0.25}


def main():
    parser = argparse.ArgumentParser(prog="bench/run soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--rooms", type=int, default=20)
    parser.add_argument("--period", type=float, default=60, help="seconds between hand-offs")
    parser.add_argument("--store", choices=["sqlite", "redis"], default="sqlite")
    args = parser.parse_args()
    handoffs, samples = max(3, round(args.minutes * 60 / args.period)), []

    def on_sample(sample):
        samples.append(sample)
        print(json.dumps({"seconds": round(len(samples) * args.period), **sample}), flush=True)

    with tempfile.TemporaryDirectory() as folder, Site(folder, args.store) as site:
        soak = Soak(site, args.rooms, args.period)
        uvloop.run(soak.run(handoffs, on_sample))
        tracebacks = sum(host.log_path.read_text().count("Traceback") for host in site.hosts)
    third = handoffs // 3
    middle, last = samples[-2 * third : -third], samples[-third:]
    growth = {
        name: round(median(s[name] for s in last) / median(s[name] for s in middle) - 1, 4)
        for name in NOISE
    }
    print(json.dumps({"growth": growth, "tracebacks": tracebacks, **soak.counts}))
    harm = tracebacks or any(soak.counts[name] for name in ("errors", "sync_problems", "rewinds"))
    raise SystemExit(bool(harm) or any(growth[name] > NOISE[name] for name in NOISE))


if __name__ == "__main__":
    main()
