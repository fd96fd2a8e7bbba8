"""Maps of about 2,000 polygons: what one costs, how soon a room has it, and who waits for it."""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from pathlib import Path

from bench.timings.host import hold_s
from hordehost_client import Client
from hordehost_director.loading.generated import generate
from hordehost_server.cluster.map_worker import MapWorker
from hordehost_server.process.daemon import prepare
from tests.generation.games import GAME, game
from tests.rig.audit import BUSY
from tests.rig.processes import Site, until

SIZES = {"field": 333, "dungeon": 220}
"""Obstacles in an outline, and pieces."""


def in_ms(spans_s):
    spans_ms = [round(1000 * span_s, 1) for span_s in spans_s]
    return {"median": statistics.median(spans_ms), "max": max(spans_ms)}


async def seconds(work, clock=time.perf_counter):
    began = clock()
    await work
    return clock() - began


def offline(name, count):
    spans_s, polygons = [], []
    for seed in range(count):
        began = time.process_time()
        polygons.append(generate(game().levels[name], seed, {"size": SIZES[name]}).mesh.polygons)
        spans_s.append(time.process_time() - began)
    return {"polygons": statistics.median(polygons), "generate_cpu_ms": in_ms(spans_s)}


async def through_worker(worker, name, count):
    """A hold is the most CPU time that the whole process takes between two turns of its loop."""
    level, args = game().levels[name], {"size": SIZES[name]}
    made = await worker.generate(level, 0, args)
    stored = made.to_bytes(), made.mesh.to_bytes(), made.rules
    jobs = [(worker.generate, (level, seed, args)) for seed in range(count)]
    jobs += [(worker.load, stored)] * count
    return {
        "load_ms": in_ms([await seconds(worker.load(*stored)) for _ in range(count)]),
        "host_cpu_ms": in_ms([await seconds(job(*it), time.process_time) for job, it in jobs]),
        "hold_ms": in_ms([await hold_s(job(*it), time.process_time) for job, it in jobs]),
    }


async def travel(client, name):
    visit = client.replica.visit
    await client.request("go", level=name, size=SIZES[name])
    while client.replica.visit == visit:
        await client.next_frame()


async def on_host(site, host, name, count):
    async with Client(host.url, name, scenario="field") as client:
        await until(lambda: client.replica.visit and client.replica.travel["phase"] == "playing")
        before, spans_s, began = await site.metrics(host), [], time.perf_counter()
        for _ in range(count):
            spans_s.append(await seconds(travel(client, name)))
            await until(lambda: client.replica.travel["phase"] == "playing")
        after = await site.metrics(host)
        await asyncio.sleep(time.perf_counter() - began)
        at_rest = await site.metrics(host)
    return {
        "request_to_level_changed_ms": in_ms(spans_s),
        "late_ticks": late_ticks(before, after),
        "late_ticks_with_no_travel": late_ticks(after, at_rest),
    }


def late_ticks(before, after):
    late, ticks = (after[n] - before[n] for n in ("late_room_ticks_total", "room_ticks_total"))
    return f"{late:.0f} of {ticks:.0f}"


async def main(options):
    prepare(lambda: [game()])
    found = {name: offline(name, options.maps) for name in SIZES}
    await (worker := MapWorker()).warm_up([game()])
    for name in SIZES:
        found[name] |= await through_worker(worker, name, options.maps)
    worker.close()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        host = await site.host(BUSY, GAME)
        others = [Client(host.url, f"other-{number}") for number in range(options.rooms)]
        await asyncio.gather(*(client.connect() for client in others))
        for name in SIZES:
            found[name] |= await on_host(site, host, name, options.maps)
        await asyncio.gather(*(client.close() for client in others))
    print(json.dumps(found))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--maps", type=int, default=20, help="of each kind")
    parser.add_argument("--rooms", type=int, default=10, help="others that play on the host")
    asyncio.run(main(parser.parse_args()))
