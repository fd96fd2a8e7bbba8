"""What a room-tick of four players costs a host on the lane, and on websockets over TLS.

Two hosts run side by side with the same load, so that whatever else the machine does slows both.
"""

import argparse
import asyncio
import json
import ssl
import tempfile
from contextlib import ExitStack
from pathlib import Path

import uvloop

from bench import workload
from hordehost_client.socket import Socket
from hordehost_protocol.codecs import code_of, decode_host
from hordehost_protocol.messages import LANE_QUERY, Digest, DigestReply, Hello, LaneOffer
from tests.rig.keys import certificate
from tests.rig.processes import Site


class Drone(Socket):
    """It decodes no frame."""

    def deliver(self, message):
        if code_of(message) == 0:
            return
        if type(decoded := decode_host(message)) is Digest:
            self.send(DigestReply(*decoded))
        elif type(decoded) is LaneOffer:
            self.open_lane(decoded, lambda _: None)
        else:
            super().deliver(message)


async def walk(drones):
    routes, loop = workload.read_routes(workload.TOWN), asyncio.get_running_loop()
    began = loop.time()
    for tick in range(2**31):
        inputs = [workload.input_for(routes, seat, tick) for seat in range(4)]
        for number, drone in enumerate(drones):
            drone.send(inputs[number % 4])
        await asyncio.sleep(began + (tick + 1) / workload.TICK_RATE - loop.time())


async def seated(site, enemies, rooms, query):
    authority, key = certificate(site.folder)
    options = "--max-late", 1, "--lease", 10, "--tls-cert", authority, "--tls-key", key
    host = await site.host(workload.write_scenario(site.folder, enemies), *options)
    tls, drones = ssl.create_default_context(cafile=authority), []
    for number in range(4 * rooms):
        url = f"{host.url}/rooms/room-{number // 4}{query}"
        drones.append(drone := await Drone.open(url, ssl_context=tls))
        drone.send(Hello())
    await asyncio.gather(*(drone.receive() for drone in drones))
    return drones


async def cost_us(site, seconds):
    async with site.admin() as admin:
        (host,) = await admin.hosts()
        before = await admin.call(host, "/status")
        await asyncio.sleep(seconds)
        after = await admin.call(host, "/status")
    return 1e6 * (after["cpu_s"] - before["cpu_s"]) / (after["room_ticks"] - before["room_ticks"])


async def compare(sites, args, enemies):
    queries = "", f"?{LANE_QUERY}"
    plain, laned = await asyncio.gather(
        *(seated(site, enemies, args.rooms, q) for site, q in zip(sites, queries, strict=True))
    )
    walking = asyncio.create_task(walk(plain + laned))
    await asyncio.sleep(args.warmup)
    websocket_us, lane_us = await asyncio.gather(*(cost_us(site, args.seconds) for site in sites))
    walking.cancel()
    return {
        "enemies": enemies,
        "websocket_us": round(websocket_us),
        "lane_us": round(lane_us),
        "ratio": round(lane_us / websocket_us, 2),
        "lanes": sum(bool(drone.lane and drone.lane.end.is_up) for drone in laned),
        "fallbacks": sum(drone.lane.end.fallbacks for drone in laned if drone.lane),
    }


def main():
    parser = argparse.ArgumentParser(prog="bench/run lane_cost", description=__doc__)
    parser.add_argument("--enemies", type=int, nargs="+", default=[32, 256])
    parser.add_argument("--rooms", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--warmup", type=float, default=10, help="seconds")
    args = parser.parse_args()
    for enemies in args.enemies:
        with ExitStack() as stack:
            folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
            sites = [stack.enter_context(Site(folder)) for folder in folders]
            print(json.dumps(uvloop.run(compare(sites, args, enemies))), flush=True)


if __name__ == "__main__":
    main()
