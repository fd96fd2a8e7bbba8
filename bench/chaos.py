"""Random faults on three real hosts: kills, freezes, long sleeps, clock steps, failovers and lost
writes. It fails if a player's events differ from a replay, unless the store lost them along with
their host and that player was told `rewound`. Only the clocks of its own children are shifted.
"""

import argparse
import json
import tempfile

import uvloop

from tests.rig.chaos import Chaos
from tests.rig.clocks import CAN_SHIFT_CLOCKS
from tests.rig.processes import Site

MUST_BE_NONE = (
    "lost",
    "repeated",
    "changed",
    "other_problems",
    "undue_rewinds",
    "evicted_by_clock",
    "sync_problems",
    "errors",
)


def main():
    parser = argparse.ArgumentParser(prog="bench/run chaos", description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--rooms", type=int, default=6)
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--store", choices=["sqlite", "redis"], default="sqlite")
    parser.add_argument("--keep", metavar="DIR", help="an empty folder for logs and recordings")
    args = parser.parse_args()
    if not CAN_SHIFT_CLOCKS:
        parser.error("long sleeps and clock steps need Linux and a C compiler")
    with tempfile.TemporaryDirectory() as folder, Site(args.keep or folder, args.store) as site:
        result = uvloop.run(Chaos(site, args.seed).run(args.faults, args.rooms, args.players))
    print(json.dumps({"store": args.store, **result}))
    raise SystemExit(any(result[name] for name in (*MUST_BE_NONE, "tracebacks")))


if __name__ == "__main__":
    main()
