"""The tick loop, with rooms that only cost time."""

import asyncio
import math
import socket
import time
from types import SimpleNamespace
from unittest import mock

import pytest

from hordehost_server.loop import phases, ticker
from hordehost_server.loop.idle_sleep import IdleSleep
from hordehost_server.loop.watchdog import CurrentRoom
from hordehost_server.process.daemon import run_loop
from hordehost_server.telemetry.counters import Counters
from tests.rig.simulation import simulated


class Room:
    tag, room, is_due = "", property(lambda self: self), object

    def __init__(self, cpu_s=0.0, tick_rate=20):
        self.tick_rate, self.cpu_s, self.ticks = tick_rate, cpu_s, 0


async def tick(world, rooms, seconds):
    """Returns the counters, and the rooms of each commit."""
    counters, commits, spent = Counters(), [], SimpleNamespace(cpu_s=0.0)

    def play(room):
        room.ticks += 1
        spent.cpu_s += room.cpu_s

    async def commit(batch):
        commits.append(batch)
        await asyncio.sleep(world.delay_s() if len(rooms) == 1 else 0)

    lease = SimpleNamespace(failed_at=-math.inf)
    writer, owned = SimpleNamespace(lock=asyncio.Lock()), SimpleNamespace(owns=bool)
    node = SimpleNamespace(writer=writer, lease=lease, rooms=owned)
    committer = SimpleNamespace(play=play, encode=bool, commit=commit, send=bool)
    clock = SimpleNamespace(thread_time=lambda: spent.cpu_s, perf_counter=time.perf_counter)
    with mock.patch.multiple(ticker, COUNTERS=counters, time=clock):
        loop = ticker.Ticker(node, committer, CurrentRoom(), IdleSleep())
        for room in rooms:
            loop.add(room)
        await asyncio.wait([running := asyncio.create_task(loop.run())], timeout=seconds)
        running.cancel()
    return counters, commits


@simulated
async def test_an_hour_of_ticks_drifts_by_less_than_one(world):
    counters, _ = await tick(world, [Room(tick_rate=7)], 3600 - 1 / 14)  # Its period is not exact.

    assert (counters.room_ticks, counters.late_room_ticks) == (7 * 3600, 0)


@simulated
async def test_rooms_share_one_commit_while_that_keeps_none_waiting(world):
    _, commits = await tick(world, [Room(0.00008) for _ in range(64)], 30)

    assert {len(batch) for batch in commits} == {64}


@simulated
async def test_costly_rooms_spread_over_the_tick_and_keep_their_rate(world):
    rooms = [Room(0.00013) for _ in range(100)]

    _, commits = await tick(world, rooms, 60)

    costs_s = [sum(room.cpu_s for room in batch) for batch in commits[-20:]]
    assert max(costs_s) == pytest.approx(phases.PHASE_CPU_S[-1], abs=0.0003)
    assert {room.ticks for room in rooms} <= {1200, 1201}


@simulated
async def test_rooms_too_costly_for_one_phase_take_two_and_no_more(world):
    _, commits = await tick(world, [Room(0.0001) for _ in range(64)], 30)

    assert sum(len(batch) for batch in commits[-2:]) == 64
    assert max(len(batch) for batch in commits[-20:]) * 0.0001 <= phases.PHASE_CPU_S[1] + 0.0002


def sizes_of(grouped):
    return [len(phase.rooms) for phase in grouped.due(1.0)]


def test_each_spreading_adds_one_phase_until_they_are_short():
    grouped, sizes = phases.Phases(), []
    for _ in range(48):
        grouped.add(Room(), 0.0)
    grouped.due(1.0)[0].cpu_s = 48 * 2**-13  # 0.12 ms each, and exact in binary.

    for _ in range(4):
        grouped.spread(0.0)
        sizes.append(sizes_of(grouped))

    assert sizes == [[24, 24], [16, 16, 16], [12, 12, 12, 12], [12, 12, 12, 12]]


@pytest.mark.parametrize(
    ("count", "room_s", "sizes"),
    [
        (10, 0.0002, [10]),
        (60, 0.00006, [60]),
        (70, 0.00001, [35, 35]),
        (30, 0.0002, [15, 15]),
        (40, 0.00021, [10, 10, 10, 10]),
    ],
)
def test_rooms_are_gathered_a_phase_at_a_time_in_as_few_as_fit(count, room_s, sizes):
    spread, rooms = phases.Phases(), [Room() for _ in range(count)]
    with mock.patch.object(phases, "PHASE_ROOMS", 1):
        for room in rooms:
            spread.add(room, 0.0)
    for phase in spread.due(1.0):
        phase.cpu_s = phases.FIXED_CPU_S + room_s * len(phase.rooms)

    counts = []
    while spread.gather(0.0):
        counts.append(len(sizes_of(spread)))

    assert counts == list(range(4, len(sizes) - 1, -1))
    assert sizes_of(spread) == sizes


def test_a_host_that_sleeps_reads_what_has_gathered_unless_it_is_wanted_awake():
    async def sleep_twice():
        loop, idle_sleep, heard = asyncio.get_running_loop(), IdleSleep(), []
        idle_sleep.enabled = True
        ours, theirs = socket.socketpair()
        with ours, theirs:
            loop.add_reader(ours, lambda: heard.append(ours.recv(9)))
            await asyncio.sleep(0)
            theirs.send(b"input")
            idle_sleep._time = lambda: 0.0  # No stall of the machine can use up the time.
            first = await idle_sleep.sleep(0.01), list(heard)
            loop.remove_reader(ours)
        idle_sleep.stay_awake()
        return first, await idle_sleep.sleep(0.01)

    assert run_loop(sleep_twice()) == ((True, [b"input"]), False)
