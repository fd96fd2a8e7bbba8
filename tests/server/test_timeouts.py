"""Only the time in which players could have come back counts against them."""

import asyncio

import pytest

from hordehost_client.dialer import Dialer
from hordehost_protocol.messages import CreateRoom, QuickJoin
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated


async def sleep(world, node, seconds):
    world.sleep(seconds)
    await asyncio.sleep(0.01)


async def outage(world, node, seconds):
    node.cut_off = True
    await asyncio.sleep(seconds)
    node.cut_off = False


async def silent_store(world, node, seconds):
    node.awake.clear()
    await asyncio.sleep(seconds)
    node.awake.set()


each_fault = pytest.mark.parametrize("fault", [sleep, outage, silent_store])


async def seconds_until(condition):
    began = asyncio.get_running_loop().time()
    await until(condition, 60)
    return asyncio.get_running_loop().time() - began


def with_grace(seconds):
    return [busy_scenario(f"players.reconnect_grace={seconds}")]


@each_fault
def test_an_empty_room_keeps_the_rest_of_its_grace(fault):
    async def story(world):
        a = await world.host("a", with_grace(10))
        await (await world.player("r")).client.close(leave=False)
        await asyncio.sleep(3)

        await fault(world, a, 35)

        assert 6 < await seconds_until(lambda: not a.rooms) < 8

    simulate(story)


@each_fault
def test_a_room_that_was_taken_over_keeps_the_rest_of_its_wait(fault):
    async def story(world):
        a = await world.host("a")
        await (await world.player("r")).client.close(leave=False)
        await a.stop()
        a = await world.host("a", parked_timeout=10)
        await asyncio.sleep(3)

        await fault(world, a, 35)

        assert 6 < await seconds_until(lambda: not a.rooms) < 8

    simulate(story)


@each_fault
def test_a_new_room_and_a_held_seat_wait_on_for_their_player(fault):
    async def story(world):
        a = await world.host("a")
        lobby = Dialer(a.url, "", {}, print)
        created = await lobby.ask_lobby(CreateRoom(), None, 5)
        held = await lobby.ask_lobby(QuickJoin(nonce="n" * 16), None, 5)

        await fault(world, a, 35)
        await asyncio.sleep(8)

        assert created.room in a.rooms
        assert a.rooms[held.room].room.seating.held == 1

    simulate(story)


@each_fault
@pytest.mark.parametrize("seconds", [5, 35])
def test_a_seat_keeps_the_rest_of_its_grace_while_the_others_play_on(fault, seconds):
    async def story(world):
        a = await world.host("a", with_grace(10))
        _, absent = [await world.player("r") for _ in range(2)]
        await absent.client.close(leave=False)
        await asyncio.sleep(3)

        await fault(world, a, seconds)

        assert 5.5 < await seconds_until(lambda: list(a.rooms["r"].room.players) == [0]) < 8

    simulate(story)


@simulated
async def test_players_who_gave_a_sleeping_host_up_all_find_their_rooms(world):
    a = await world.host("a")
    players = [await world.player(f"r{n // 2}", idle=True) for n in range(8)]
    await asyncio.sleep(1)

    world.unreachable = set(players)
    for socket in a.sockets:
        socket.hang_up()
    await asyncio.sleep(0.01)
    world.sleep(3600)
    await asyncio.sleep(2)
    world.unreachable = set()

    assert [await player.is_playing() for player in players] == [True] * 8
