"""A rush of quick-joins on real hosts, then the webhooks of the rounds that they play."""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from aiohttp import web

from hordehost_client import Client, QuickJoin, list_rooms
from tests.lobby.helpers import WEBHOOK_SECRET, is_signed, receiver
from tests.rig.processes import Site, until

SCENARIO = """
map: {outline: [[-9, -9], [9, -9], [9, 9], [-9, 9]]}
start: [0, 0, 0]
rounds: {ready_up: true, countdown: 0, time_limit: 1, count: 1}
"""


async def milliseconds(work):
    began = time.perf_counter()
    await work
    return round(1000 * (time.perf_counter() - began), 1)


async def accept(_):
    return web.Response()


async def measure(site, url, posts, options):
    (scenario := site.folder / "short.yaml").write_text(SCENARIO)
    hosts = [await site.host(scenario, "--webhook-url", url) for _ in range(options.hosts)]
    await asyncio.sleep(0.5)  # For them to see each other.
    clients = [Client(hosts[n % len(hosts)].url, QuickJoin()) for n in range(options.players)]
    joins_ms = await asyncio.gather(*(milliseconds(client.connect()) for client in clients))
    rooms = Counter(client.room for client in clients)
    lists_ms = [await milliseconds(list_rooms(hosts[0].url)) for _ in range(50)]
    await asyncio.gather(*(client.request("ready") for client in clients))
    await until(lambda: all(client.replica.round["outcome"] for client in clients))
    posted_ms = await milliseconds(until(lambda: len(posts) >= len(rooms)))
    await asyncio.gather(*(client.close() for client in clients))
    return {
        "rooms_by_size": Counter(rooms.values()),
        "players_by_host": Counter(client.host for client in clients),
        "join_ms": {"median": statistics.median(joins_ms), "max": max(joins_ms)},
        "list_ms": statistics.median(lists_ms),
        "results": len({h["webhook-id"] for _, h, body in posts if is_signed(h, body)}),
        "last_result_ms": posted_ms,
    }


async def main(options):
    os.environ["HORDEHOST_WEBHOOK_SECRET"] = WEBHOOK_SECRET
    async with receiver(accept) as (url, posts):
        with tempfile.TemporaryDirectory() as folder, Site(Path(folder), options.store) as site:
            print(json.dumps(await measure(site, url, posts, options)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=200)
    parser.add_argument("--hosts", type=int, default=2)
    parser.add_argument("--store", choices=("sqlite", "redis"), default="sqlite")
    asyncio.run(main(parser.parse_args()))
