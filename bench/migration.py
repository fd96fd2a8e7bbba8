"""The pause that clients see when all of a host's rooms go to another, by SIGTERM and by kill -9.

A pause is the time from the last frame of one host to the first of the next, so it includes a tick.
"""

import argparse
import asyncio
import json
import signal
import tempfile
from pathlib import Path

import numpy as np
import uvloop
import workload

from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.rig.processes import Site, until


async def pauses(pool, host, how):
    for bot in pool.bots:
        bot.migration_pauses_s.clear()
    await host.stop(how)
    await until(lambda: all(bot.migration_pauses_s or bot.error for bot in pool.bots), 60)
    ms = [1000 * pause_s for bot in pool.bots for pause_s in bot.migration_pauses_s]
    figures = dict(
        zip(("p50_ms", "p99_ms", "max_ms"), np.percentile(ms, [50, 99, 100]), strict=True)
    )
    return {"clients": len(ms), **{name: round(value, 1) for name, value in figures.items()}}


async def measure(args, site):
    scenario = workload.write_scenario(site.folder, args.enemies, args.map)
    first = await site.host(scenario)
    prepare_process()
    names = [f"room-{n}" for n in range(args.rooms)]
    pool, over = BotPool(BotPlan([first.url], names, args.players)), asyncio.Event()
    playing = asyncio.create_task(pool.run(over.is_set))
    await until(lambda: pool.seconds > 0, 120)
    result = {"rooms": args.rooms, "enemies": args.enemies}
    for name, how in (("planned", signal.SIGTERM), ("crash", signal.SIGKILL)):
        source = site.hosts[-1]
        await site.host(scenario)
        await asyncio.sleep(args.seconds)
        result[name] = await pauses(pool, source, how)
    await asyncio.sleep(5)  # For two digests, by which a sync problem would show.
    over.set()
    await playing
    summary = pool.summary()
    return result | {key: summary[key] for key in ("digests", "sync_problems", "rewinds", "errors")}


def main():
    parser = argparse.ArgumentParser(prog="bench/run migration", description=__doc__)
    parser.add_argument("--rooms", type=int, default=50)
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--enemies", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=5, help="of play before each move")
    parser.add_argument("--map", type=Path, default=workload.TOWN, metavar="PREFIX")
    parser.add_argument("--store", choices=["sqlite", "redis", "both"], default="both")
    args = parser.parse_args()
    for store in ["sqlite", "redis"] if args.store == "both" else [args.store]:
        with tempfile.TemporaryDirectory() as folder, Site(folder, store) as site:
            print(json.dumps({"store": store, **uvloop.run(measure(args, site))}), flush=True)


if __name__ == "__main__":
    main()
