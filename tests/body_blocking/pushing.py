"""A real client pushes against a crowd on a real host, over a simulated line of 150 ms."""

import asyncio
import json
import math
import random
import subprocess
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hordehost_client import Client
from hordehost_client.pilot import Pilot
from tests.match.game import compile_scenario, wave
from tests.rig.simulation import _Socket, simulate

STEP_M = 0.25
DRAWS_PER_TICK = 3

_HARMLESS = {"attack": {"knockback": 0}}
CROWDS = {
    "standing": ({"behavior": "hold", "ring_radius": 2, "ring_outer_radius": 2}, _HARMLESS, None),
    "closing in": ({}, _HARMLESS, None),
    "shoved": ({}, _HARMLESS, {"damage": 0, "knockback": 8, "arc": 160, "interval": 1}),
    "killed": ({}, _HARMLESS, {"damage": 100, "targets": 1, "interval": 0.4}),
    "hitting back": ({}, {}, None),
}
"""The settings of the spawner, of its kinds, and of a melee weapon that the player swings."""


class Figures(NamedTuple):
    corrections_m: list[float]
    moved_m: float
    """The most that the drawn player moved in a tick's time, beyond their own walking."""
    blocked: float
    """The share of the ticks in which they got less than half a step further."""


def crowd_scenario(crowd, count=40, **players):
    spawner, kind, weapon = CROWDS[crowd]
    mix = [{"kind": "grunt", "count": count * 3 // 4}, {"kind": "runner", "count": count // 4}]
    ring = {"pattern": "ring", "ring_radius": 3, "ring_outer_radius": 6, "keep_away": 1.5}
    waves = [{**wave(), "enemies": mix, "gap": 0}]
    return compile_scenario(
        directors=[
            {"type": "waves", "curve": "flat", "max_alive": 0, "waves": waves, **ring, **spawner}
        ],
        kinds={"grunt": kind, "runner": kind},
        players={
            "solid": True,
            "health": 100_000,
            "weapon": {"type": "melee", **(weapon or {"damage": 0})},
            **players,
        },
    )


def delay(socket, chance, jitter_s):
    """Each way takes 75 ms, give or take the jitter, and keeps its order."""
    loop = asyncio.get_running_loop()

    def delayed(deliver):
        last_s = 0.0

        def put(data):
            nonlocal last_s
            due_s = loop.time() + 0.075 + chance.uniform(-jitter_s, jitter_s)
            last_s = max(due_s, last_s + 1e-6)
            loop.call_at(last_s, deliver, data)

        return put

    for queue in socket._outbox, socket._inbox:
        queue.put_nowait = delayed(queue.put_nowait)
    return socket


class PythonPlayer:
    def __init__(self, pilot):
        self.pilot = pilot

    @classmethod
    @asynccontextmanager
    async def join(cls, world, node, mesh, slow):
        opening = world.open_socket

        async def open_socket(*address):
            return slow(await opening(*address))

        world.open_socket = open_socket
        async with Client(node.url, "r") as client:
            yield cls(Pilot(client, mesh))

    @property
    def corrections_m(self):
        return [correction.metres for correction in self.pilot.corrections]

    def draw(self):
        self.pilot.look()
        return self.pilot.position

    async def steer(self, x, z, **controls):
        await self.pilot.steer((x, z), **controls)


class JavaScriptPlayer:
    def __init__(self, process, socket):
        self._process, self._socket, self.corrections_m = process, socket, []

    @classmethod
    @asynccontextmanager
    async def join(cls, world, node, mesh, slow):
        command = ["node", "--no-warnings", Path(__file__).with_name("driven.mjs")]
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        with subprocess.Popen(command, text=True, **pipes) as process:
            node.sockets.append(socket := slow(_Socket(node, "r")))
            player = cls(process, socket)
            player._call("connect", mesh.hex())
            listening = asyncio.create_task(player._listen())
            await asyncio.sleep(0.3)
            yield player
            listening.cancel()
            with suppress(asyncio.CancelledError):
                await listening

    def _call(self, step, argument=None):
        now_ms = asyncio.get_running_loop().time() * 1000
        print(json.dumps([now_ms, step, argument]), file=self._process.stdin, flush=True)
        result, sent = json.loads(self._process.stdout.readline())
        for data in sent:
            self._socket._outbox.put_nowait(bytes.fromhex(data))
        return result

    async def _listen(self):
        while True:
            if (moved_m := self._call("receive", (await self._socket.receive()).hex())) > 0.001:
                self.corrections_m.append(moved_m)

    def draw(self):
        return self._call("draw")

    async def steer(self, x, z, **controls):
        self._call("steer", {"move_x": x, "move_z": z, **controls})


CLIENTS = {"Python": PythonPlayer, "JavaScript": JavaScriptPlayer}


def beyond_walking_m(start, end, way):
    """However a step slides, it ends in the circle that has the step for its diameter."""
    middle = start[0] + way[0] * STEP_M / 2, start[2] + way[1] * STEP_M / 2
    return max(math.dist(middle, end[::2]) - STEP_M / 2, 0.0)


async def push(player, chance, seconds, swings):
    """Run at the crowd, and turn every second. The client's own clock runs a little fast."""
    drawn, ways, turn = [], [], 0.0
    for frame in range(round(seconds * 20) * DRAWS_PER_TICK):
        if frame % (20 * DRAWS_PER_TICK) == 0:
            turn += chance.uniform(-1.5, 1.5)
        # It stands until the crowd is there, or it would outrun it.
        way = (math.sin(turn), math.cos(turn)) if frame >= 24 * DRAWS_PER_TICK else (0.0, 0.0)
        if frame % DRAWS_PER_TICK == 0:
            fire = swings and frame >= 50 * DRAWS_PER_TICK
            await player.steer(*way, yaw=math.degrees(turn) % 360, fire=fire)
        drawn.append(player.draw())
        ways.append(way)
        await asyncio.sleep(0.0498 / DRAWS_PER_TICK)
    ticks = [(at, at + DRAWS_PER_TICK) for at in range(DRAWS_PER_TICK, len(drawn) - DRAWS_PER_TICK)]
    # A client may draw a step at once, or over the tick that follows.
    moved_m = max(
        min(beyond_walking_m(drawn[a], drawn[b], ways[at]) for at in (a - DRAWS_PER_TICK, b))
        for a, b in ticks
    )
    held = [math.dist(drawn[a], drawn[b]) < STEP_M / 2 for a, b in ticks if any(ways[a])]
    return Figures(player.corrections_m, moved_m, sum(held) / len(held))


def measure(client, crowd, compiled, jitter_s, seed, seconds):
    async def story(world):
        chance, world.delay_s = random.Random(seed), lambda: 0.0001
        node, mesh = await world.host("a", [compiled]), compiled.mesh.to_bytes()
        joining = CLIENTS[client].join(world, node, mesh, lambda it: delay(it, chance, jitter_s))
        async with joining as player:
            return await push(player, random.Random(seed), seconds, bool(CROWDS[crowd][2]))

    return simulate(story, seed=seed)
