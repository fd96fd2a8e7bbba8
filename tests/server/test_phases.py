"""Rooms that cost much are spread over the tick, so that none waits long for the others."""

import asyncio
from collections import Counter
from unittest import mock

from tests.rig.simulation import simulated


@simulated
async def test_dear_rooms_are_spread_over_the_phases_and_keep_their_pace(world):
    node, loop = await world.host("a"), asyncio.get_running_loop()
    clients = [(await world.player(f"r{n}", idle=True)).client for n in range(15)]
    matches = [held.room.match for held in node.rooms.values()]
    began, ticks = loop.time(), [match.tick for match in matches]
    arrivals = Counter()

    with mock.patch("time.thread_time", lambda: 0.001 * sum(match.tick for match in matches)):
        await asyncio.sleep(30)
        for client in clients:
            client.on("frame", lambda _: arrivals.update([round(loop.time(), 4)]))
        await asyncio.sleep(1)

    assert max(arrivals.values()) <= 4
    assert arrivals.total() >= 15 * 19
    for match, tick in zip(matches, ticks, strict=True):
        assert abs(match.tick - tick - round((loop.time() - began) * 20, 6)) <= 1


@simulated
async def test_a_few_dear_ticks_leave_the_rooms_in_one_commit(world):
    node, loop = await world.host("a"), asyncio.get_running_loop()
    clients = [(await world.player(f"r{n}", idle=True)).client for n in range(4)]
    match, arrivals = node.rooms["r0"].room.match, Counter()
    last_dear_tick = match.tick + 40

    with mock.patch("time.thread_time", lambda: 0.02 * min(match.tick, last_dear_tick)):
        await asyncio.sleep(3)
    for client in clients:
        client.on("frame", lambda _: arrivals.update([round(loop.time(), 4)]))
    await asyncio.sleep(1)

    assert set(arrivals.values()) == {4}
