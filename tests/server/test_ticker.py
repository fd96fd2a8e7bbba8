"""The tick loop, with rooms that only cost time."""

import asyncio
import math
import socket
import time
from types import SimpleNamespace
from unittest import mock

import pytest

from hordehost_server import ticker
from hordehost_server.daemon import run_loop
from hordehost_server.dozer import Dozer
from hordehost_server.tally import Tally
from hordehost_server.watchdog import Stepping
from tests.rig.simulation import simulated


class Room:
    tag, room, is_due, flush = "", property(lambda self: self), object, object

    def __init__(self, cpu_s=0.0, tick_rate=20):
        self.match = SimpleNamespace(timeline=SimpleNamespace(tick_rate=tick_rate))
        self.cpu_s, self.ticks = cpu_s, 0


async def tick(world, rooms, seconds):
    """Returns the tally, and the rooms of each commit."""
    tally, commits, spent = Tally(), [], SimpleNamespace(cpu_s=0.0)

    def play(room):
        room.ticks += 1
        spent.cpu_s += room.cpu_s

    async def commit(batch):
        commits.append(batch)
        await asyncio.sleep(world.delay_s() if len(rooms) == 1 else 0)

    lease = SimpleNamespace(troubled_at=-math.inf)
    custody = SimpleNamespace(turn=asyncio.Lock(), lease=lease, commit=commit, holds=bool)
    clock = SimpleNamespace(thread_time=lambda: spent.cpu_s, perf_counter=time.perf_counter)
    held = SimpleNamespace(play=play, encode=bool)
    with mock.patch.multiple(ticker, Held=held, TALLY=tally, time=clock):
        loop = ticker.Ticker(custody, Stepping(), Dozer())
        for room in rooms:
            loop.add(room)
        await asyncio.wait([running := asyncio.create_task(loop.run())], timeout=seconds)
        running.cancel()
    return tally, commits


@simulated
async def test_an_hour_of_ticks_drifts_by_less_than_one(world):
    tally, _ = await tick(world, [Room(tick_rate=7)], 3600 - 1 / 14)  # Its period is not exact.

    assert (tally.room_ticks, tally.late_room_ticks) == (7 * 3600, 0)


@simulated
async def test_rooms_share_one_commit_while_that_keeps_none_waiting(world):
    _, commits = await tick(world, [Room(0.00008) for _ in range(64)], 30)

    assert {len(batch) for batch in commits} == {64}


@simulated
async def test_costly_rooms_spread_over_the_tick_and_keep_their_rate(world):
    rooms = [Room(0.00013) for _ in range(100)]

    _, commits = await tick(world, rooms, 60)

    costs_s = [sum(room.cpu_s for room in batch) for batch in commits[-20:]]
    assert max(costs_s) == pytest.approx(ticker.PHASE_CPU_S, abs=0.0003)
    assert {room.ticks for room in rooms} <= {1200, 1201}


def test_a_host_that_dozes_reads_what_has_gathered_unless_it_is_wanted_awake():
    async def doze_twice():
        loop, dozer, heard = asyncio.get_running_loop(), Dozer(), []
        dozer.enabled = True
        ours, theirs = socket.socketpair()
        with ours, theirs:
            loop.add_reader(ours, lambda: heard.append(ours.recv(9)))
            await asyncio.sleep(0)
            theirs.send(b"input")
            dozer._time = lambda: 0.0  # No stall of the machine can use up the time.
            first = await dozer.doze(0.01), list(heard)
            loop.remove_reader(ours)
        dozer.stay_alert()
        return first, await dozer.doze(0.01)

    assert run_loop(doze_twice()) == ((True, [b"input"]), False)
