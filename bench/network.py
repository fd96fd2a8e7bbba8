"""The workload over a real lossy line: on the lane, on the websocket, and on Colyseus.

It needs root and `ip`, and for Colyseus what bench/peers/README.md says.
"""

import argparse
import asyncio
import gc
import json
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
import uvloop

from bench import namespaces, workload
from bench.namespaces import FAR_ADDRESS
from hordehost_client import Client, Pilot
from hordehost_protocol.wire.units import AXIS_STEPS
from tests.rig.processes import START_TIMEOUT_S, Site, until

ROUND_TRIP_S, JITTER_S = 0.150, 0.015
STALL_MS = 200
BLACKOUT_S, BETWEEN_BLACKOUTS_S = 1, 4
SETTLE_S = 10
COLYSEUS = Path(__file__).parent / "peers/colyseus/run"


class Player:
    """It predicts its own movement, as a game would."""

    def __init__(self, url, room, transport):
        self.client = Client(url, room, transport=transport, connect_timeout=60)
        self.arrivals, self.reconnects, self.events_lost = [], 0, 0
        self.client.on("frame", lambda _: self.arrivals.append(time.perf_counter()))
        self.client.on("disconnected", self._on_disconnected)
        self.client.on("events_lost", self._on_events_lost)

    def _on_disconnected(self, _):
        self.reconnects += 1

    def _on_events_lost(self, event):
        self.events_lost += event["count"]

    async def join(self):
        await self.client.connect()
        self.pilot = await Pilot.of(self.client)

    async def walk(self, routes):
        loop = asyncio.get_running_loop()
        due = loop.time()
        while True:
            step = workload.input_for(routes, self.client.seat, self.client.last_input)
            self.pilot.look()
            move = step.move_x / AXIS_STEPS, step.move_z / AXIS_STEPS
            await self.pilot.steer(move, fire=step.fire)
            due += 1 / workload.TICK_RATE
            await asyncio.sleep(due - loop.time())

    def reading(self):
        return {
            "bytes": self.client.bytes_received,
            "events": self.client.replica.seq,
            "events_lost": self.events_lost,
            "digests": self.client.digests,
            "sync_problems": self.client.sync_report.total,
            "corrections": len(self.pilot.corrections),
            "reconnects": self.reconnects,
        }


def stalls(gaps_ms):
    p50, p99, longest = np.percentile(gaps_ms, [50, 99, 100]).round().tolist()
    share = round(float(np.mean(np.array(gaps_ms) > STALL_MS)), 5)
    return {"frames": len(gaps_ms), "p50": p50, "p99": p99, "max": longest, "over_200_ms": share}


async def black_out(line, loss):
    while True:
        await asyncio.sleep(BETWEEN_BLACKOUTS_S)
        line.loss.value = 1
        await asyncio.sleep(BLACKOUT_S)
        line.loss.value = loss


def totals(players):
    readings = [player.reading() for player in players]
    return {key: sum(reading[key] for reading in readings) for key in readings[0]}


async def measure(players, seconds):
    before = totals(players)
    for player in players:
        player.arrivals.clear()
    await asyncio.sleep(seconds)
    spent = {key: value - before[key] for key, value in totals(players).items()}
    return {
        **stalls(np.concatenate([1000 * np.diff(player.arrivals) for player in players])),
        "bytes_per_s_per_client": round(spent.pop("bytes") / len(players) / seconds),
        **spent,
        "datagram_clients": sum(player.client.transport == "datagram" for player in players),
    }


async def ours(args, line, url, loss, has_blackouts):
    """Both transports at once, in rooms of their own."""
    routes, line.loss.value = workload.read_routes(workload.TOWN), 0
    rooms = [uuid.uuid4().hex for _ in range(args.rooms)] * len(routes)
    teams = {
        transport: [Player(url, f"{transport}-{room}", transport) for room in rooms]
        for transport in ("auto", "websocket")
    }
    everyone = [player for team in teams.values() for player in team]
    await asyncio.gather(*(player.join() for player in everyone))
    gc.freeze()  # Or a full collection in this process would count as a stall of every client.
    tasks = [asyncio.create_task(player.walk(routes)) for player in everyone]
    line.loss.value = loss
    await asyncio.sleep(SETTLE_S)
    if has_blackouts:
        tasks.append(asyncio.create_task(black_out(line, loss)))
    results = await asyncio.gather(*(measure(team, args.seconds) for team in teams.values()))
    for task in tasks:
        if not task.cancel():
            task.result()
    line.loss.value = 0
    await asyncio.gather(*(player.client.close() for player in everyone))
    return dict(zip(("lane", "websocket"), results, strict=True))


async def colyseus(args, line, near, far, loss):
    line.loss.value = loss
    options = ["--enemies", args.enemies, "--rooms", args.rooms, "--seconds", args.seconds]
    options += ["--host", FAR_ADDRESS, "--namespace", near]
    command = map(str, [*namespaces.inside(far), COLYSEUS, *options])
    peer = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    output, _ = await peer.communicate()
    return stalls(json.loads(output.splitlines()[-1])["frame_gaps_ms"])


async def compare(args, site, line, near, far):
    scenario = workload.write_scenario(site.folder, args.enemies)
    host = site.new_host(scenario, "--host", FAR_ADDRESS, "--open")
    host.command[:0] = namespaces.inside(far)
    host.launch()
    await until(lambda: host.logged("serving"), START_TIMEOUT_S)
    conditions = [(loss, False) for loss in args.loss] + [(args.loss[0], True)] * args.blackouts
    for loss, has_blackouts in conditions:
        url = f"ws://{FAR_ADDRESS}:{host.port}"
        results = await ours(args, line, url, loss / 100, has_blackouts)
        if args.colyseus and loss == args.loss[0] and not has_blackouts:
            results["colyseus"] = await colyseus(args, line, near, far, loss / 100)
        for name, figures in results.items():
            condition = {"loss_percent": loss, "blackouts": has_blackouts, "on": name}
            print(json.dumps(condition | figures), flush=True)


def main():
    parser = argparse.ArgumentParser(prog="bench/run network", description=__doc__)
    parser.add_argument("--enemies", type=int, default=256)
    parser.add_argument("--rooms", type=int, default=2, help="for each transport")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--loss", type=float, nargs="+", default=[5, 20, 0], help="%% each way")
    switch = {"action": argparse.BooleanOptionalAction, "default": True}
    parser.add_argument("--blackouts", **switch, help="the first loss again, with 1 s in 5 dark")
    parser.add_argument("--colyseus", **switch, help="at the first loss")
    args = parser.parse_args()
    if args.colyseus:  # A namespace has no way to the packages.
        subprocess.run([COLYSEUS, "--install"], check=True)
    near, far = namespaces.enter()
    line = namespaces.Line(near, far, ROUND_TRIP_S, JITTER_S)
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        uvloop.run(compare(args, site, line, near, far))


if __name__ == "__main__":
    main()
