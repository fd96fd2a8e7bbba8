"""Damaged values in the store, and other things that must cost no host its life."""

import asyncio

import msgpack
import pytest

from hordehost_client import RefusedError
from hordehost_protocol.errors import UserError
from hordehost_server.process import admin
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.stories import finish, party

DAMAGE = {
    "cut short": lambda value: value[: len(value) // 2],
    "another type": lambda value: msgpack.packb([1, 2]),
    "no fields": lambda value: msgpack.packb({"format": 1}),
}


def spoil(world, collection, damage, names=None):
    for key, (value, written) in world.store.entries.items():
        if key[0].startswith(collection) and (names is None or key[1] in names):
            world.store.entries[key] = damage(value), written


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("collection", ["rooms", "checkpoints", "stages", "meshes"])
def test_a_damaged_room_is_refused_and_can_be_closed_and_the_host_plays_on(collection, damage):
    async def story(world):
        a = await world.host("a")
        await party(world, "r", a, seconds=1)
        a.kill()
        spoil(world, collection, DAMAGE[damage])
        b = await world.host("b", [busy_scenario("name=other", "map.obstacles=[]")])
        await asyncio.sleep(35)

        with pytest.raises(RefusedError, match="incompatible"):
            await world.player("r", b, connect_timeout=1)
        await b.host.perform(lambda session: admin._close(session, "r", {}))

        assert await (await world.player("r", b)).is_playing()

    simulate(story)


@simulated
async def test_a_room_that_its_own_host_cannot_rebuild_can_be_closed(world):
    a = await world.host("a")
    await world.player("r", a)

    async def fail(session):
        async with session.node.writer.lock:
            spoil(world, "checkpoints", DAMAGE["cut short"])
            await session.rooms.blame(a.rooms["r"], "it raised")

    await a.host.perform(fail)
    await until(lambda: a.host.session.recovery.refusals)
    await a.host.perform(lambda session: admin._close(session, "r", {}))

    assert await (await world.player("r", a)).is_playing()


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_journal_is_a_rewind_and_a_damaged_host_is_evicted(damage):
    async def story(world):
        a, _ = await world.host("a"), await world.host("b")
        (player, _) = await party(world, "r", a)
        dead = a.host.session.me.id

        a.kill()
        spoil(world, f"journal:{dead}", DAMAGE[damage])
        spoil(world, "hosts", DAMAGE[damage], [dead])

        assert await player.is_playing()
        assert {"event": "rewound"} in player.events

    simulate(story)


@simulated
async def test_a_fault_in_an_admins_request_is_an_answer(world):
    a = await world.host("a")
    await party(world, "r", a)

    async def faulty(_tenure):
        raise KeyError("oops")

    with pytest.raises(UserError, match="oops"):
        await a.host.perform(faulty)

    await finish(world, "r")


@pytest.mark.parametrize("step", range(12))
def test_a_host_that_is_stopped_as_it_takes_over_leaves_the_room_for_the_next(step, tmp_path):
    async def story(world):
        a, b = await world.host("a"), await world.host("b")
        await party(world, "r", a, seconds=1)

        a.kill()
        await asyncio.sleep(0.46 + step * 0.008)
        await b.stop()
        await world.host("a")

        await finish(world, "r")

    simulate(story, tmp_path)


@simulated
async def test_players_are_told_when_no_host_has_room_for_theirs(world):
    a, b = await world.host("a"), await world.host("b", max_rooms=1)
    await world.player("other", b)
    player = await world.player("r", a, reconnect_timeout=20)

    a.kill()
    await until(player.task.done, 40)

    assert player.task.exception().code == "no_host"


@simulated
async def test_players_wait_out_an_outage_of_any_length(world):
    a, b = await world.host("a"), await world.host("b")
    await world.player("r", a, reconnect_timeout=20)

    a.cut_off = b.cut_off = True
    await asyncio.sleep(90)
    a.cut_off = b.cut_off = False

    await finish(world, "r")


@simulated
async def test_a_hundred_requests_all_get_their_replies_across_a_crash(world):
    a, _ = await world.host("a"), await world.host("b")
    client = (await world.player("r", a)).client
    match = a.rooms["r"].room.match
    world.on_step = lambda _, step: step == "transact done" and match.timeline.replies and a.kill()

    requests = (client.request("despawn", id=10_000 + n) for n in range(100))
    replies = await asyncio.wait_for(asyncio.gather(*requests, return_exceptions=True), 60)

    assert [type(reply).__name__ for reply in replies] == ["RequestError"] * 100


@simulated
async def test_a_client_leaves_even_as_its_connection_drops_and_can_join_again(world):
    a = await world.host("a")
    (player, witness) = await party(world, "r", a)
    spawns = []

    @player.client.on("spawned")
    async def note(event):
        spawns.append(event["id"])

    a.sockets[0].hang_up()
    await player.client.close()
    await asyncio.sleep(0.2)
    assert list(witness.client.replica.players) == [1]

    await player.client.connect()
    await until(lambda: spawns)
    assert list(witness.client.replica.players) == [0, 1]
