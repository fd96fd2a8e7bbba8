"""A journal stays short, and reading or replaying a long one holds up no other room."""

import asyncio
from itertools import pairwise
from unittest import mock

import pytest

from hordehost_director.match import Match
from hordehost_server.cluster import journal
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from tests.rig.processes import until
from tests.rig.simulation import simulate, simulated
from tests.server.stories import finish, party


def batches(world):
    return sum(collection.startswith("journal:") for collection, _ in world.store.entries)


SIX_SECONDS = 6 * 20


@simulated
async def test_a_standing_room_lets_the_journal_be_trimmed_and_loses_nothing(world):
    a, _ = await world.host("a"), await world.host("b")
    await party(world, "busy", a, seconds=0)
    absent = await world.player("standing", a, *world.nodes.values())
    await asyncio.sleep(1)
    world.unreachable.add(absent)
    absent.client._socket.hang_up()

    await asyncio.sleep(15)
    assert batches(world) < SIX_SECONDS

    a.kill()
    world.unreachable.clear()
    await finish(world, "busy", "standing")


@pytest.mark.parametrize("failing", [(Room, "encode"), (RoomState, "checkpoint")])
def test_a_room_that_fails_with_nobody_there_holds_up_neither_journal_nor_host(failing):
    async def story(world):
        a = await world.host("a")
        bystander = await world.player("busy")
        await (await world.player("standing")).client.close(leave=False)
        room = a.rooms["standing"].room
        part = room if failing[0] is Room else room.state
        setattr(part, failing[1], mock.Mock(side_effect=RuntimeError("a bug")))
        room.request("despawn", {"id": 1}, lambda _: None)

        await asyncio.sleep(15)

        assert batches(world) < SIX_SECONDS
        assert (a.rooms["standing"].ownership.epoch, bystander.notices) == (2, [])

    simulate(story)


@simulated
async def test_batches_whose_removal_the_store_lost_are_removed_again(world):
    await party(world, "r", await world.host("a"))
    disk = dict(world.store.entries)
    await asyncio.sleep(4)

    world.store.entries = dict(disk)
    await asyncio.sleep(1)

    assert not any(key in disk for key in world.store.entries if key[0].startswith("journal:"))


@pytest.mark.parametrize("slow", ["reading", "replaying"])
def test_a_long_recovery_leaves_the_successor_its_lease_and_its_rooms_their_ticks(slow):
    async def story(world):
        a, b = await world.host("a"), await world.host("b")
        bystander = await world.player("other", b)
        await party(world, "r", a)
        room, time = a.rooms["r"].room, asyncio.get_running_loop().time
        await until(lambda: (room.match.tick + room.offset) % 40 in (17, 18))
        frames, step, unpack = [], Match.step, journal.unpack
        bystander.client.on("frame", lambda _: frames.append(time()))

        def slow_step(match, commands):
            world.sleep(0.03 * (match.seed == room.match.seed and "r" not in b.rooms))
            return step(match, commands)

        def slow_unpack(data):
            world.sleep(0.015)
            return unpack(data)

        patch = (
            (journal, "unpack", slow_unpack) if slow == "reading" else (Match, "step", slow_step)
        )
        with mock.patch.object(*patch), mock.patch("time.thread_time", time):
            a.kill()
            await until(lambda: "r" in b.rooms)
            await asyncio.sleep(0.2)

        assert max(later - earlier for earlier, later in pairwise(frames)) < 0.5

    simulate(story)
