"""Made-up client messages through the decoders, real connections and real rooms.

It plays each built-in scenario and example in turn, with hand-offs and crashes. It fails on any
exception, NaN, or difference after a restore, and if a kind of message never got through.
"""

import argparse
import json
import time
import traceback
from importlib.resources import files
from pathlib import Path

from hordehost_director.requests.control import ACTIONS
from hordehost_protocol.messages import FROM_CLIENT
from tests.rig.fuzzing import VARIANTS, fuzz, new_counts

BOUT_INPUTS = 10_000
ROOT = Path(__file__).parent.parent


def scenarios():
    built_in = files("hordehost_director.scenario").joinpath("builtin").iterdir()
    names = sorted(Path(path.name).stem for path in built_in if path.name.endswith(".yaml"))
    examples = ROOT.glob("examples/*/scenario.yaml")
    return [*names, *sorted(map(str, examples))]


def main():
    parser = argparse.ArgumentParser(prog="bench/run fuzz", description=__doc__)
    parser.add_argument("--inputs", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first bout")
    parser.add_argument("--scenario", action="append", help="default: all")
    args = parser.parse_args()
    names, counts, sent, faults, seed = args.scenario or scenarios(), new_counts(), 0, 0, args.seed
    while sent < args.inputs and faults < 10:
        name = names[seed // len(VARIANTS) % len(names)]
        try:
            sent += fuzz(name, seed, min(BOUT_INPUTS, args.inputs - sent), counts)
        except Exception:
            faults += 1
            print(f"--scenario {name} --seed {seed}: {traceback.format_exc(-4)}", flush=True)
        seed += 1
    undecoded = [name for name in FROM_CLIENT.by_name if not counts["decoded"][name]]
    ungranted = [name for name in ACTIONS if not counts["granted"][name]]
    counts["granted"] = +counts["granted"]
    figures = {"inputs": sent, "faults": faults, "cpu_s": round(time.process_time())}
    print(json.dumps({**figures, "never_through": undecoded + ungranted, **counts}))
    raise SystemExit(bool(faults or undecoded or ungranted))


if __name__ == "__main__":
    main()
