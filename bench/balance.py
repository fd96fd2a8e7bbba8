"""Times `hordehost balance` from start to report: full `expedition` matches with four bots."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time

from hordehost_server.process import warmup

GOAL_S_PER_MATCH = 90 / 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--skill", default="average")
    options = parser.parse_args()
    warmup.warm_up()
    with tempfile.TemporaryDirectory() as folder:
        command = [
            *(sys.executable, "-m", "hordehost_tools", "balance", "expedition", "--json"),
            *(f"--seeds={options.matches}", f"--workers={options.workers}", "--players=4"),
            *(f"--skills={options.skill}", "--seconds=600", f"--out={folder}/balance.html"),
        ]
        began = time.perf_counter()
        found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        took_s = time.perf_counter() - began
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = used.ru_utime + used.ru_stime
    figures = {
        "matches": found["matches"],
        "ticks_per_match": found["ticks"] / found["matches"],
        "kills_per_match": found["tunings"][0]["killed"],
        "wall_s": round(took_s, 1),
        "goal_s": round(GOAL_S_PER_MATCH * options.matches, 1),
        "cpu_s": round(cpu_s, 1),
        "cpu_us_per_tick": round(1e6 * cpu_s / found["ticks"], 1),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
