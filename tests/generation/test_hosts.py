"""Generated maps through hosts and clients."""

import asyncio
import gc
import hashlib
import itertools
import weakref
from unittest import mock

import psutil
import pytest

from hordehost_client import Client
from hordehost_server.replication import mesh_json
from tests.generation.games import GAME, game
from tests.rig.audit import faults, replayed
from tests.rig.processes import http_get, until
from tests.rig.simulation import simulate, simulated


async def arrival(client, level, visit):
    def is_there():
        replica = client.replica
        is_playing = replica.visit == visit and not replica.is_held(client.seat)
        return is_playing and replica.scenario["level"] == level

    await until(is_there)


def stored_maps(world):
    return [key for collection, key in world.store.entries if collection.startswith("maps:")]


@pytest.mark.parametrize("writes", range(5))
@pytest.mark.parametrize("step", ["transact sent", "transact done"])
def test_a_crash_at_any_write_on_the_way_to_a_new_map_loses_nothing(tmp_path, step, writes):
    async def story(world):
        first, _ = [await world.host(name, [game()]) for name in "ab"]
        player, steps = await world.player("run", first), itertools.count()
        await arrival(player.client, "field", 1)

        def crash(node, at):
            if node is first and at == step and next(steps) == writes:
                first.kill()

        world.on_step = crash
        await player.client.request("go", level="dungeon")
        await until(lambda: world.owners("run") == ["b"])
        await arrival(player.client, "dungeon", 2)
        await until(lambda: len(stored_maps(world)) == 1)
        await player.client.close()
        await until(lambda: not world.owners("run"))

        assert not faults(player.events, replayed(world.recordings, "run", [game().rules])[0])
        assert not stored_maps(world)

    simulate(story, tmp_path, seed=writes)


@simulated
async def test_the_map_that_a_room_has_left_leaves_the_store_and_memory(world):
    node = await world.host("a", [game()])
    client = (await world.player("run")).client
    await arrival(client, "field", 1)
    match = node.rooms["run"].room.match
    old, packed = weakref.ref(match.compiled.mesh), match.compiled.mesh.to_bytes()
    assert stored_maps(world) == [match.compiled.hash] and packed in mesh_json._CACHE

    await client.request("go", level="camp")
    await arrival(client, "camp", 2)
    await asyncio.sleep(0.2)
    gc.collect()

    assert not stored_maps(world) and old() is None and packed not in mesh_json._CACHE
    assert client.replica.scenario["obstacles"] == []


@simulated
async def test_a_host_builds_a_rooms_map_once_for_a_hand_off(world):
    first, second = [await world.host(name, [game()]) for name in "ab"]
    player = await world.player("run", first)
    await arrival(player.client, "field", 1)
    worker = second.host.map_worker

    with mock.patch.object(worker, "load", wraps=worker.load) as load:
        await first.migrate("run")
        await until(lambda: world.owners("run") == ["b"])

    assert load.call_count == 1 and await player.is_playing()


@simulated
async def test_a_generator_that_fails_costs_only_its_own_room(world):
    await world.host("a", [game()])
    unlucky, other = await world.player("unlucky"), await world.player("other")
    await arrival(unlucky.client, "field", 1)

    await unlucky.client.request("go", level="field", size=-200)
    await until(unlucky.task.done)

    assert unlucky.task.exception().code == "quarantined"
    assert await other.is_playing()


async def test_a_room_outlives_a_hand_off_and_a_kill_while_its_maps_are_generated(site):
    first, second = await site.cluster(2, GAME, "--record", site.folder / "recordings")
    client, events = Client(first.url, "run"), []
    client.on("*", events.append)
    async with client:
        await arrival(client, "field", 1)
        assert client.host == first.name

        await client.request("go", level="field", pause=2)
        async with site.admin() as admin:
            await admin.call_room("run", "/migrate", {"to": None})
        await until(lambda: client.host == second.name)
        assert client.replica.visit == 1
        await arrival(client, "field", 2)

        await client.request("go", level="field", pause=1)
        await until(lambda: client.replica.travel["phase"] == "building")
        (worker,) = psutil.Process(second.process.pid).children()
        second.process.kill()
        await arrival(client, "field", 3)

        assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
        assert client.host == first.name
        mesh = await client.fetch_mesh()
        assert hashlib.sha256(mesh).hexdigest() == client.replica.scenario["mesh"]
    (worker,) = psutil.Process(first.process.pid).children()
    assert await first.stop() == 0
    await until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)

    truth, recording = replayed(site.folder / "recordings", "run", [game().rules])
    assert not faults(events, truth)
    assert len(recording.meshes()) == 4


async def test_the_port_that_workers_share_serves_generated_and_later_meshes(site):
    door = await site.host(GAME, "--workers", 2)
    async with Client(door.url, "run") as client:
        await arrival(client, "field", 1)
        for visit, level in enumerate(["dungeon", "camp"], 2):
            await client.request("go", level=level)
            await arrival(client, level, visit)

            url = f"{door.http}/meshes/{client.replica.scenario['mesh']}.json"
            assert (await http_get(url))[0] == 200
