"""Real hosts and the Python client over a bad line: 150 ms round trip, jitter and stalls."""

import asyncio
import json
import math
import random
import re

import pytest

from hordehost_client import Client
from hordehost_client.pilot import Pilot
from hordehost_server.process import warmup
from tests.combat.fights import jump
from tests.match.game import FIELD, compile_scenario
from tests.nav.maps import box
from tests.rig.processes import until
from tests.rig.simulation import simulate

RUNNERS = {
    "kinds": {
        "hare": {
            "health": 100_000,
            "size": 0.6,
            "speed": 7,
            "attack": "none",
            "movement": {"orbit": 9},
        }
    },
    "directors": [
        {
            "type": "waves",
            "curve": "flat",
            "waves": [{"delay": 0, "enemies": [{"kind": "hare", "count": 3}]}],
        }
    ],
    "spawn_points": {"P": [0, 0, 12]},
}
PILLARS = {**FIELD, "obstacles": [box(1, 1, 2, 2), [[-3, 0], [-1, 2], [-4, 3]], box(-2, -3, 3, -2)]}


@pytest.fixture(autouse=True, scope="module")
def _compiled():
    warmup.warm_up()


class BadLine:
    """Each way takes 75 ± 15 ms and keeps its order. Every 4 s, one way or both stall."""

    def __init__(self, world, seed, stall_s=0.3):
        self._chance, self._stall_s, self._open = random.Random(seed), stall_s, world.open_socket
        self._stalled = [self._chance.choice(["up", "down", "up down"]) for _ in range(99)]
        world.open_socket, world.delay_s = self._open_socket, lambda: 0.0001

    async def _open_socket(self, *address):
        socket = await self._open(*address)
        for way, queue in ("up", socket._outbox), ("down", socket._inbox):
            queue.put_nowait = self._delayed(way, queue.put_nowait)
        return socket

    def _delayed(self, way, deliver):
        loop, last_s = asyncio.get_running_loop(), 0.0

        def put(data):
            nonlocal last_s
            due_s = loop.time() + self._chance.uniform(0.06, 0.09)
            cycle, within_s = divmod(due_s, 4)
            if way in self._stalled[int(cycle)] and within_s < self._stall_s:
                due_s += self._stall_s - within_s
            last_s = max(due_s, last_s + 1e-6)
            loop.call_at(last_s, deliver, data)

        return put


async def join(world, compiled, seed, **line):
    BadLine(world, seed, **line)
    await world.host("a", [compiled])
    player = await world.player("r", idle=True)
    return player, Pilot(player.client, compiled.mesh.to_bytes())


async def ticks(seconds):
    """On the client's own clock, which runs a little fast."""
    for tick in range(round(seconds * 20)):
        yield tick
        await asyncio.sleep(0.0498)


def aim(pilot, eye):
    """At the middle of the nearest enemy on screen."""
    if not (places := [enemy["position"] for enemy in pilot.look().values()]):
        return {}
    x, y, z = (
        a - b for a, b in zip(min(places, key=lambda at: math.dist(at, eye)), eye, strict=True)
    )
    pitch = math.atan2(y + 0.6 - 1.5, math.hypot(x, z))
    return {"yaw": math.degrees(math.atan2(x, z)), "pitch": math.degrees(pitch), "fire": True}


async def hunt(pilot, movement, seconds):
    """Strafe to and fro, and shoot."""
    async for tick in ticks(seconds):
        way = 1 if tick // 20 % 2 else -1
        x, y, z = pilot.position
        to = (x + 0.25 * way, y, z)
        if movement == "poses":
            await pilot.pose(to, **aim(pilot, to))
        else:
            await pilot.steer((way, 0), **aim(pilot, to))


def hit_rate(shots):
    return sum(shot["hit"] is not None for shot in shots) / len(shots)


def shots_over_a_bad_line(seed, movement, seconds=40, **players):
    compiled = compile_scenario(
        **RUNNERS, players={"movement": movement, "weapon": {"interval": 0.1}, **players}
    )

    async def story(world):
        player, pilot = await join(world, compiled, seed)
        await hunt(pilot, movement, seconds)
        assert pilot.clock.round_trip_s == pytest.approx(0.16, abs=0.04)
        return [event for event in player.events if event["event"] == "fired"]

    return simulate(story, seed=seed)


@pytest.mark.parametrize("movement", ["inputs", "poses"])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_true_aim_lands_98_percent_of_the_shots_inside_the_rewind(seed, movement):
    shots = shots_over_a_bad_line(seed, movement)
    inside = [shot for shot in shots if not shot["late"]]

    assert len(inside) > 0.8 * len(shots) > 250
    assert hit_rate(inside) >= 0.98


def test_without_the_rewind_the_same_aim_misses():
    assert hit_rate(shots_over_a_bad_line(1, "inputs", seconds=15, rewind=0)) < 0.3


async def wander(pilot, movement, mesh, seconds, seed):
    """Run into walls and corners. With poses, the game's own controller also hops."""
    chance, spot = random.Random(seed), mesh.nearest(pilot.position)
    async for tick in ticks(seconds):
        if tick % 10 == 0:
            turn = math.atan2(-spot.x, -spot.z) + chance.uniform(-2, 2)
        move = math.sin(turn), math.cos(turn)
        if movement == "poses":
            if pilot.may_move:
                spot = mesh.raycast(spot, spot.x + 0.25 * move[0], spot.z + 0.25 * move[1])
                await pilot.pose((spot.x, abs(math.sin(tick / 5)), spot.z))
        else:
            await pilot.steer(move)
            spot = mesh.nearest(pilot.position)


@pytest.mark.parametrize("movement", ["inputs", "poses"])
@pytest.mark.parametrize("stall_s", [0.3, 1.1, 2.5])
def test_an_honest_player_is_never_corrected_by_a_stall_or_a_move_to_another_host(
    movement, stall_s
):
    compiled = compile_scenario(map=PILLARS, directors=[], players={"movement": movement})

    async def story(world):
        player, pilot = await join(world, compiled, 3, stall_s=stall_s)
        await world.host("b", [compiled])
        walking = asyncio.create_task(wander(pilot, movement, compiled.mesh, 30, seed=3))
        await asyncio.sleep(14.6)
        await world.nodes["ws://a"].stop()
        await walking
        await until(lambda: math.dist(shown(player.client), pilot.position) < 0.01)
        return player.client.host, list(pilot.corrections)

    assert simulate(story) == ("b", [])


def shown(client):
    return client.replica.players[client.seat]["position"]


def test_only_knockback_doors_falls_and_respawns_correct_a_player_in_a_fight():
    compiled = compile_scenario(
        map=PILLARS,
        doors={"D": {"start": [-6, 0, -0.5], "end": [6, 0, -0.5]}},
        directors=[
            {"type": "waves", "waves": [{"delay": 0, "enemies": [{"kind": "runner", "count": 3}]}]}
        ],
        spawn_points={"P": [0, 0, 12]},
        players={"respawn": 1},
    )

    async def story(world):
        player, pilot = await join(world, compiled, 4)
        walking = asyncio.create_task(wander(pilot, "inputs", compiled.mesh, 40, seed=4))
        for turn in range(50):
            await player.client.request("set_door", door="D", open=bool(turn % 2))
            await asyncio.sleep(0.4)
        await walking
        return {correction.reason for correction in pilot.corrections}

    assert {"knockback", "respawn"} <= simulate(story) <= {"knockback", "door", "state", "respawn"}


async def test_a_pilot_predicts_and_hits_through_a_real_server(site, tmp_path):
    path = tmp_path / "range.json"
    weapons = {"knife": "melee", "rifle": {"interval": 0.1, "magazine": 10, "reload": 0.2}}
    door = {"D": {"start": [-2, 0, -1], "end": [-2, 0, 1], "height": 0.2}}
    players = {"weapons": weapons, "rewind": 1}
    path.write_text(
        json.dumps({**RUNNERS, "map": FIELD, "start": [0, 0, 0], "doors": door, "players": players})
    )
    host, shots = await site.host(path), []
    async with Client(host.url, "range") as client:
        pilot = await Pilot.of(client)
        client.on("fired", shots.append)
        await pilot.steer(weapon="rifle")
        while len(shots) < 25:
            await client.next_frame()
            await pilot.steer((-1, 0), **aim(pilot, (max(pilot.position[0] - 0.25, -2), 0, 0)))
        await until(lambda: shown(client) == [-2, 0, 0])

    assert (pilot.position, list(pilot.corrections)) == ((-2, 0, 0), [])
    assert {shot["weapon"] for shot in shots} == {"rifle"}
    assert hit_rate([shot for shot in shots if not shot["late"]]) >= 0.98


async def test_a_game_jumps_dashes_and_claims_through_a_real_server_but_cannot_teleport(
    site, tmp_path
):
    path = tmp_path / "course.json"
    players = {"movement": "poses", "poses": {"dash": 3}, "weapon": {"claims": True, "range": 99}}
    path.write_text(json.dumps({**RUNNERS, "map": FIELD, "start": [0, 0, 0], "players": players}))
    host, hits = await site.host(path), []
    async with Client(host.url, "course") as client:
        pilot = await Pilot.of(client)
        client.on("enemy_damaged", hits.append)
        for x, y, z in [*jump([0, 0, 0], [4, 0, 0]), (7, 0, 0)]:
            while not await pilot.pose((x, y, z)):
                await client.next_frame()
        await until(lambda: shown(client) == [7, 0, 0] and pilot.look() and pilot.may_move)
        await pilot.claim([target := min(pilot.look())])
        await pilot.pose((30, 0, 0))
        await until(lambda: pilot.corrections and hits)

    assert (list(pilot.corrections), pilot.position) == ([("too_fast", 23)], (7, 0, 0))
    assert [(hit["id"], hit["by"]) for hit in hits] == [(target, 0)]


async def test_the_guides_scenario_and_client_run(site, tmp_path, repository):
    guide, printed = (repository / "docs/players.md").read_text(encoding="utf-8"), {}
    settings, code = re.findall(r"```\w+\n(.*?)```", guide, re.DOTALL)
    path = tmp_path / "guide.yaml"
    directors = json.dumps(RUNNERS["directors"]).replace("hare", "archer")
    path.write_text(f"{settings}map: {json.dumps(FIELD)}\ndirectors: {directors}")
    exec(code, printed)
    host, shots = await site.host(path), []
    async with Client(host.url, "demo") as teammate:
        teammate.on("fired", shots.append)
        await printed["play"](host.url, seconds=2)

    assert {shot["weapon"] for shot in shots} == {"rifle"}
