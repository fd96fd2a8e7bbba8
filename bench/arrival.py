"""Random matches in which every enemy must get to attack in time, and none may expire.

Three seeds in four play on a generated building, and the fourth on one of the real maps in
$HORDEHOST_SHARED/maps, if that is there. tests/crowd/arrivals.py has the rules. It exits with 1 on
any fault.
"""

import argparse
import json
import os
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np

from hordehost_world.nav import MapOptions, load_map
from tests.crowd.arrivals import Trial, generated, on_map
from tests.nav.maps import REPO
from tests.nav.test_importing import SETTINGS

MAPS = Path(os.environ.get("HORDEHOST_SHARED") or REPO.parent / "shared") / "maps"


def real_names():
    facts = MAPS / "facts.json"
    return list(json.loads(facts.read_text())["files"]) if facts.exists() else []


@cache
def real(name):
    settings = SETTINGS.get(name, {})
    mesh = load_map(MAPS / name, MapOptions(**settings))
    return on_map(mesh, {"file": str(MAPS / name), **settings}, np.random.default_rng(0))


def main():
    parser = argparse.ArgumentParser("bench/run arrival", description=__doc__)
    parser.add_argument("--seeds", type=int, default=2000, metavar="COUNT")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    args = parser.parse_args()
    if args.seeds < 1 or args.first < 0:
        parser.error("--seeds must be 1 or more, and --first 0 or more")
    names, outcomes, started_s = real_names(), [], time.process_time()
    for seed in range(args.first, args.first + args.seeds):
        name = names[seed // 4 % len(names)] if names and seed % 4 == 3 else None
        outcomes.append(Trial(real(name) if name else generated(seed), seed).play())
        for fault in outcomes[-1].faults[:1]:
            print(f"seed {seed} on {name or 'a building'}: {fault}", file=sys.stderr, flush=True)
    shares = [outcome.worst_share for outcome in outcomes]
    result = {
        "seeds": len(outcomes),
        "real_maps": len(names),
        "enemies": sum(outcome.enemies for outcome in outcomes),
        "failed_seeds": sum(bool(outcome.faults) for outcome in outcomes),
        "median_share_of_time": round(np.median(shares), 2),
        "worst_share_of_time": round(max(shares), 2),
        "cpu_s": round(time.process_time() - started_s),
    }
    print(json.dumps(result))
    sys.exit(bool(result["failed_seeds"]))


if __name__ == "__main__":
    main()
