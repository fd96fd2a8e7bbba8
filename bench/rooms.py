"""The workload on a real `hordehost serve` with default settings, with colyseus/run's keys."""

import argparse
import asyncio
import gc
import json
import math
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import uvloop

from bench import workload
from hordehost_client import Client
from hordehost_protocol.wire import state
from tests.rig.processes import Site

SETTLE_TICKS = 60
"""The peer gives its JIT 3 s after the warm-up. Skipping as much keeps to the same ticks."""
STREAMS = {"exact": {"exact": True, "transport": "websocket"}, "view": {}}
"""The first is the peer's work. The second is the clients' default: a view, on the lane."""


class Patrol:
    """Every room's four clients. All send their inputs at the same moment."""

    def __init__(self, url, rooms, routes, stream="exact"):
        self.routes, wants = routes, STREAMS[stream]
        self.rooms = [[Client(url, f"room-{n}", **wants) for _ in routes] for n in range(rooms)]
        self.clients = [client for room in self.rooms for client in room]
        self.sent = 0
        self.acks = {}

    async def join(self):
        async def fill(room):
            for client in room:
                client.on("frame", lambda frame, c=client: self.acks.update({c: frame["ack"]}))
                await client.connect()

        await asyncio.gather(*map(fill, self.rooms))

    async def walk(self):
        loop = asyncio.get_running_loop()
        began = loop.time()
        while True:
            seats = range(len(self.routes))
            inputs = [workload.input_for(self.routes, seat, self.sent) for seat in seats]
            for client in self.clients:
                await client.send(inputs[client.seat])
            self.sent += 1
            await asyncio.sleep(began + self.sent / workload.TICK_RATE - loop.time())

    def route_error_m(self):
        def error_m(client):
            x, _, z = client.replica.players[client.seat]["position"]
            return math.dist((x, z), workload.along(self.routes[client.seat], self.acks[client]))

        return max(map(error_m, self.clients))

    def enemies_seen(self):
        rows = self.clients[0].replica.table[len(self.routes) :]
        return int(((rows[:, state.ID] != 0) & (rows[:, state.STATE] != state.DEAD)).sum())


async def view_errors(url, clients, ticks=200):
    """How far the enemies of one room's views are from those of an exact spectator."""
    shown = {client: {} for client in clients}
    async with Client(url, clients[0].room, spectate=True, **STREAMS["exact"]) as spectator:
        shown[spectator] = truth = {}
        for client, tables in shown.items():

            def keep(frame, client=client, tables=tables):
                tables[frame["tick"]] = client.replica.table.copy()

            client.on("frame", keep)
        await asyncio.sleep(ticks / workload.TICK_RATE)
    pairs = [
        _errors_m(truth[tick], table, client)
        for client in clients
        for tick, table in shown[client].items()
        if tick in truth
    ]
    errors, distances = np.concatenate(pairs, axis=1)
    return {
        "positions_within_bound": float(np.mean(errors <= np.maximum(0.03, 0.005 * distances))),
        "error_p99_m": float(np.percentile(errors, 99)),
    }


def _errors_m(real, shown, client):
    seats = client.replica.seats
    rows = seats + real[seats:, state.ID].nonzero()[0]
    at = real[rows, state.X : state.FACING] / 100
    others = shown[rows, state.X : state.FACING], real[client.seat, state.X : state.FACING]
    return [np.linalg.norm(other / 100 - at, axis=1) for other in others]


async def reading(admin, patrol):
    (host,) = await admin.hosts()
    status = await admin.call(host, "/status")
    return {
        **{name: status[name] for name in ("cpu_s", "room_ticks", "late_room_ticks")},
        **status["loop_cpu_s"],
        "s": time.perf_counter(),
        "bots_s": time.process_time(),
        "bytes": sum(client.bytes_received for client in patrol.clients),
        "inputs": sum(patrol.acks.values()),
        "kills": sum(room[0].event_counts["enemy_died"] for room in patrol.rooms),
    }


async def measure(args, site):
    scenario = workload.write_scenario(site.folder, args.enemies, args.map)
    host = await site.host(scenario)
    server = psutil.Process(host.process.pid)
    idle_rss = server.memory_info().rss
    patrol = Patrol(host.url, args.rooms, workload.read_routes(args.map), args.stream)
    await patrol.join()
    gc.freeze()
    walking = asyncio.create_task(patrol.walk())
    await asyncio.sleep((args.warmup + SETTLE_TICKS) / workload.TICK_RATE)
    async with site.admin() as admin:
        before = await reading(admin, patrol)
        await asyncio.sleep(args.seconds)
        after = await reading(admin, patrol)
    if walking.done():
        walking.result()
    spent = {name: after[name] - before[name] for name in after}
    rss, clients, seconds = server.memory_info().rss, len(patrol.clients), spent["s"]
    ms = {name: 1000 * value / spent["room_ticks"] for name, value in spent.items()}
    figures = {
        "peer": "hordehost",
        "enemies": args.enemies,
        "rooms": args.rooms,
        "flags": "separation",
        "encoding": args.stream,
        "store": args.store,
        "cpu_ms_per_room_tick": ms["cpu_s"],
        "rooms_per_core": 1000 / workload.TICK_RATE / ms["cpu_s"],
        "crowd_ms": ms["play"],
        "encode_ms": ms["encode"],
        "commit_ms": ms["commit"],
        "send_ms": ms["send"],
        "receive_and_other_ms": ms["cpu_s"] - ms["play"] - ms["encode"] - ms["commit"] - ms["send"],
        "bytes_per_s_per_client": round(spent["bytes"] / clients / seconds),
        "rss_mb": rss / 2**20,
        "rss_mb_per_room": (rss - idle_rss) / 2**20 / args.rooms,
        "tick_hz": spent["room_ticks"] / args.rooms / seconds,
        "input_hz": spent["inputs"] / clients / seconds,
        "late_share": spent["late_room_ticks"] / spent["room_ticks"],
        "clients": clients,
        "kills_per_s": spent["kills"] / args.rooms / seconds,
        "enemies_seen": patrol.enemies_seen(),
        "route_error_m": patrol.route_error_m(),
        "sync_problems": sum(client.sync_report.total for client in patrol.clients),
        "server_load": spent["cpu_s"] / seconds,
        "bots_load": spent["bots_s"] / seconds,
    }
    if args.stream == "view":
        figures |= await view_errors(host.url, patrol.rooms[0])
    walking.cancel()
    await asyncio.gather(*(client.close() for client in patrol.clients))
    return {name: round(v, 4) if isinstance(v, float) else v for name, v in figures.items()}


def main():
    parser = argparse.ArgumentParser(prog="bench/run rooms", description=__doc__)
    parser.add_argument("--enemies", type=int, default=256)
    parser.add_argument("--rooms", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--warmup", type=int, default=400, help="ticks")
    parser.add_argument("--map", type=Path, default=workload.TOWN, metavar="PREFIX")
    parser.add_argument("--store", choices=["sqlite", "redis"], default="sqlite")
    parser.add_argument("--stream", choices=STREAMS, default="exact")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(folder, args.store) as site:
        print(json.dumps(uvloop.run(measure(args, site))))


if __name__ == "__main__":
    main()
