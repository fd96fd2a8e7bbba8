"""What a room costs the C# client on Mono: CPU time for one tick, and bytes allocated.

A real room's stream is recorded and then replayed, of which the second half is measured. Then the
client plays on a real host, to count what the platform's websocket allocates on its own threads.
"""

import argparse
import asyncio
import os
import tempfile
from pathlib import Path

import workload
from javascript import record

from tests.csharp.mono import RUNTIME, build, run
from tests.rig.processes import Site

NURSERY_BYTES = 128 * 1024


def main():
    parser = argparse.ArgumentParser(prog="bench/run csharp", description=__doc__)
    parser.add_argument("--enemies", type=int, nargs="+", default=[32, 256, 2048])
    parser.add_argument("--ticks", type=int, default=800)
    parser.add_argument("--live-ticks", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        game = build(Path(folder, "Game.exe"), *RUNTIME, Path(__file__).with_suffix(".cs"))
        for enemies in args.enemies:
            stream = record(folder, enemies, args.ticks)["msgpack"]
            print(run("mono", game, stdin=stream + bytes(4)), end="", flush=True)
        host = asyncio.run(site.host(workload.write_scenario(folder, args.enemies[-1])))
        env = {**os.environ, "MONO_GC_PARAMS": f"nursery-size={NURSERY_BYTES}"}
        url = f"{host.url}/rooms/bench"
        print(run("mono", game, url, args.live_ticks, NURSERY_BYTES, env=env), end="")


if __name__ == "__main__":
    main()
