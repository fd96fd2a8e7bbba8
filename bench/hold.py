"""Whether one core really holds a load: the share of room-ticks sent over 10 ms late.

The host has one core and its players the other. They are `hordehost bots`, or with `--drones`,
clients that walk the patrol and decode no frame, of which a core can run many more. With several
`--rooms`, it stops after the first count at which more than one tick in a thousand is late.
"""

import argparse
import asyncio
import json
import math
import ssl
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import psutil
import uvloop

from bench import workload
from hordehost_client.socket import Socket
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.messages import FROM_HOST, Digest, DigestReply, Frame, Hello
from tests.rig.keys import certificate
from tests.rig.processes import COMMAND, Site, until

LATE_SHARE_MAX = 0.001
TOWN_ENEMIES, TOWN_M, LOT_M = 2048, 160, 16
"""For more enemies than the standard town's, one is generated with as much room for each."""


class Drone(Socket):
    FRAME = FROM_HOST.by_type[Frame].code

    def on_ws_frame(self, transport, frame):
        data = frame.get_payload_as_bytes()
        if frame.msg_type.name != "BINARY" or data[1] == self.FRAME:
            return
        if type(message := decode_host(data)) is Digest:
            self.send(DigestReply(*message))
        else:
            super().on_ws_frame(transport, frame)


@asynccontextmanager
async def drones(url, rooms, authority):
    routes, seats = workload.read_routes(workload.TOWN), []
    tls = ssl.create_default_context(cafile=authority) if authority else None
    for room in range(rooms):
        for seat in range(len(routes)):
            drone = await Drone.open(f"{url}/rooms/room-{room}", ssl_context=tls)
            drone.send(Hello())
            seats.append((drone, seat))
    await asyncio.gather(*(drone.receive() for drone, _ in seats))

    async def walk():
        loop = asyncio.get_running_loop()
        began = loop.time()
        for tick in range(2**31):
            inputs = [workload.input_for(routes, seat, tick) for seat in range(len(routes))]
            for drone, seat in seats:
                drone.send(inputs[seat])
            await asyncio.sleep(began + (tick + 1) / workload.TICK_RATE - loop.time())

    walking, outcome = asyncio.create_task(walk()), {}
    yield psutil.Process(), outcome
    walking.cancel()
    outcome["errors"] = sum(drone.close_code is not None for drone, _ in seats)
    for drone, _ in seats:
        drone.hang_up()


@asynccontextmanager
async def bots(url, rooms, authority):
    options = ["--rooms", str(rooms), "--seconds", "86400", "--json"]
    options += ["--ca", str(authority)] if authority else []
    process = await asyncio.create_subprocess_exec(
        *COMMAND, "bots", url, *options, stdout=asyncio.subprocess.PIPE
    )
    outcome = {}
    try:
        yield psutil.Process(process.pid), outcome
    finally:
        process.terminate()
    summary = json.loads((await process.communicate())[0])
    outcome |= {key: summary[key] for key in ("errors", "sync_problems", "reconnects")}


def write_scenario(folder, enemies):
    path = workload.write_scenario(folder, enemies)
    if enemies > TOWN_ENEMIES:
        lots = math.ceil(TOWN_M / LOT_M * math.sqrt(enemies / TOWN_ENEMIES) / 2) * 2
        side_m, scenario = lots * LOT_M, json.loads(path.read_text())
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        sizes_m = np.random.default_rng(0).uniform(5, 10, (lots, lots, 2))
        houses = [
            (np.array(lot) * LOT_M + 3 + corners * sizes_m[lot]).round(1).tolist()
            for lot in np.ndindex(lots, lots)
        ]
        scenario["map"] = {"outline": (corners * side_m).tolist(), "obstacles": houses}
        scenario["start"] = [side_m / 2, 0, side_m / 2]
        scenario["directors"][0]["ring_outer_radius"] = side_m / 2
        path.write_text(json.dumps(scenario))
    return path


async def hold(args, rooms, site):
    authority, key = certificate(site.folder) if args.tls else (None, None)
    tls = ["--tls-cert", authority, "--tls-key", key] if args.tls else []
    # It is to show what happens past the point at which a host would refuse rooms.
    host = await site.host(write_scenario(site.folder, args.enemies), "--max-late", 1, *tls)
    server = psutil.Process(host.process.pid)
    for thread in server.threads():
        psutil.Process(thread.id).cpu_affinity([0])
    idle_rss = server.memory_info().rss
    players = (drones if args.drones else bots)(host.url, rooms, authority)
    async with site.admin() as admin, players as (load, outcome):
        (profile,) = await admin.hosts()

        async def reading():
            status = await admin.call(profile, "/status")
            now_s = asyncio.get_running_loop().time()
            return {**status, "s": now_s, "players_s": sum(load.cpu_times()[:2])}

        async def is_full():
            await asyncio.sleep(1)
            held = (await reading())["rooms"]
            return len(held) == rooms and all(r["enemies"] >= 0.9 * args.enemies for r in held)

        await until(is_full, 90, "the rooms to fill")
        await asyncio.sleep(args.warmup)
        before = await reading()
        await asyncio.sleep(args.seconds)
        after, rss = await reading(), server.memory_info().rss
    spent = {key: after[key] - before[key] for key in after if type(after[key]) in (int, float)}
    figures = {
        "rooms": rooms,
        "enemies": min(room["enemies"] for room in after["rooms"]),
        "late_share": spent["late_room_ticks"] / spent["room_ticks"],
        "tick_hz": spent["room_ticks"] / rooms / spent["s"],
        "cpu_us_per_room_tick": 1e6 * spent["cpu_s"] / spent["room_ticks"],
        "server_load": spent["cpu_s"] / spent["s"],
        "players_load": spent["players_s"] / spent["s"],
        "rss_mb_per_room": (rss - idle_rss) / 2**20 / rooms,
    }
    return {name: round(value, 5) for name, value in figures.items()} | outcome


def main():
    parser = argparse.ArgumentParser(prog="bench/run hold", description=__doc__)
    parser.add_argument("--rooms", type=int, nargs="+", default=[100])
    parser.add_argument("--enemies", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--warmup", type=float, default=10, help="seconds")
    parser.add_argument("--store", choices=["sqlite", "redis"], default="sqlite")
    parser.add_argument("--tls", action="store_true")
    parser.add_argument("--drones", action="store_true")
    args = parser.parse_args()
    psutil.Process().cpu_affinity([1])  # Its children too, Redis among them.
    for rooms in args.rooms:
        with tempfile.TemporaryDirectory() as folder, Site(Path(folder), args.store) as site:
            figures = uvloop.run(hold(args, rooms, site))
        print(json.dumps(figures), flush=True)
        if figures["late_share"] > LATE_SHARE_MAX:
            break


if __name__ == "__main__":
    main()
