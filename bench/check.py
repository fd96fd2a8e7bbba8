"""The CPU time of `hordehost check`, with its children, on survivors.py's game: bench/run check"""

import argparse
import json
import os
import subprocess
import sys
import tempfile

from bench.survivors import write_game


def cpu_s(scenario):
    before = os.times()
    command = [sys.executable, "-m", "hordehost_tools", "check", scenario]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--enemies", type=int, default=1500)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scenario = write_game(folder, args.enemies)
        print(json.dumps({"cpu_s": round(min(cpu_s(scenario) for _ in range(args.runs)), 2)}))


if __name__ == "__main__":
    main()
