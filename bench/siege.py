"""Honest rooms beside flooding, stalled and half-open connections to the same host, on loopback.

Half of those have tickets, and seats in the honest rooms. It fails if any honest player gets
fewer than 19.8 of 20 ticks a second, or has a sync problem, a reconnect or an error.
"""

import argparse
import json
import tempfile

import uvloop

from tests.rig.processes import Site
from tests.rig.siege import besiege

TICK_RATE_MIN = 19.8


def main():
    parser = argparse.ArgumentParser(prog="bench/run siege", description=__doc__)
    parser.add_argument("--rooms", type=int, default=40)
    parser.add_argument("--players", type=int, default=4, help="honest ones, in each room")
    parser.add_argument("--bad_clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        result = uvloop.run(besiege(site, **vars(args)))
    print(json.dumps(result))
    harm = any(result[name] for name in ("sync_problems", "reconnects", "errors", "tracebacks"))
    raise SystemExit(harm or result["siege"]["slowest_tick_rate"] < TICK_RATE_MIN)


if __name__ == "__main__":
    main()
