"""The tick loop: step, commit, send."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import length_hint

from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.loop.commit import Committer
from hordehost_server.loop.idle_sleep import IdleSleep, toward_median
from hordehost_server.loop.watchdog import CurrentRoom
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log

PHASE_ROOMS = 64
"""Rooms share a commit, which is cheaper, until this many would keep the last one waiting."""
PHASE_CPU_S, ONLY_PHASE_CPU_S = 0.003, 0.0055
"""A phase that usually takes longer passes rooms to a lighter one. While it is the only one it may
take more, since waking for a second would cost such a host a tenth of its CPU."""
PHASES_MAX = 5
CATCH_UP_S = 6.0
"""Lost time up to this much is made good, and the rest is written off."""
CATCH_UP_SPEED = 4
LATE_S = 0.01
_COST_STEP_S = 0.00005
"""A phase's cost follows its ticks' by this much each, so that a burst of spawns splits none."""
_TIMER_SLACK_S = 0.0021
"""uvloop's timers and clock are whole milliseconds, so a wake-up can seem early."""

_Failed = tuple[OwnedRoom, str]


@dataclass(eq=False)
class _Phase:
    """Rooms of one tick rate that step at the same moment."""

    period_s: float
    deadline: float
    not_before: float = 0.0
    rooms: list[OwnedRoom] = field(default_factory=list)
    cpu_s: float = 0.0
    """What a tick of it has lately cost."""


class Ticker:
    def __init__(
        self,
        node: ClusterNode,
        committer: Committer,
        current_room: CurrentRoom,
        idle_sleep: IdleSleep,
    ) -> None:
        self._node, self._committer = node, committer
        self._current_room, self._idle_sleep = current_room, idle_sleep
        self._loop = asyncio.get_running_loop()
        self._phases: dict[int, list[_Phase]] = {}
        """By tick rate."""
        self._active: list[_Phase] = []
        self._hurried: list[OwnedRoom] = []
        self._alarm: asyncio.Future[None] | None = None
        self.cpu_s = dict.fromkeys(("play", "encode", "commit", "send", "other"), 0.0)
        """Where the loop's time went."""
        self._lap_s = time.thread_time()

    def add(self, owned: OwnedRoom) -> None:
        rate, now = owned.room.tick_rate, self._loop.time()
        if rate not in self._phases:
            offsets = (number / PHASES_MAX / rate for number in range(PHASES_MAX))
            self._phases[rate] = [_Phase(1 / rate, now + offset) for offset in offsets]
        phases = self._phases[rate]
        self._join(min(phases, key=lambda phase: max(len(phase.rooms), PHASE_ROOMS - 1)), owned)

    def _join(self, phase: _Phase, owned: OwnedRoom) -> None:
        if not phase.rooms:
            now, phase.cpu_s = self._loop.time(), 0.0
            phase.deadline = now + (phase.deadline - now) % phase.period_s
            self._active.append(phase)
            self._wake()
        phase.rooms.append(owned)

    def remove(self, owned: OwnedRoom) -> None:
        phase = next(phase for phase in self._active if owned in phase.rooms)
        phase.rooms.remove(owned)
        if not phase.rooms:
            self._active.remove(phase)

    def hurry(self, owned: OwnedRoom) -> None:
        """Step a room now. It has stood still, and its players are waiting."""
        self._hurried.append(owned)
        self._wake()

    def _wake(self) -> None:
        if self._alarm and not self._alarm.done():
            self._alarm.set_result(None)

    async def run(self) -> None:
        lock = self._node.writer.lock
        while True:
            async with lock:
                has_sent = await self._tick()
            await asyncio.sleep(0)  # Whoever waited for the lock now has it.
            when = self._next()
            if not (has_sent and not lock.locked() and await self._idle_sleep.sleep(when)):
                await self._sleep_until(when)

    def _next(self) -> float:
        times = (max(phase.deadline, phase.not_before) for phase in self._active)
        return 0.0 if self._hurried else min(times, default=self._loop.time() + 1.0)

    async def _sleep_until(self, when: float) -> None:
        """It always yields, so that sockets are served between ticks however late they are."""
        self._alarm = self._loop.create_future()
        timer = self._loop.call_at(when, self._wake)
        try:
            await self._alarm
        finally:
            timer.cancel()

    async def _tick(self) -> bool:
        """Returns whether any room was due."""
        owned_rooms, now = self._node.rooms, self._loop.time()
        phases = [p for p in self._active if max(p.deadline, p.not_before) <= now + _TIMER_SLACK_S]
        rooms = [owned for phase in phases for owned in phase.rooms]
        most_s = PHASE_CPU_S if len(self._active) > 1 else ONLY_PHASE_CPU_S
        if len(phases) == 1 and phases[0].cpu_s > most_s:
            self._rebalance(phases[0], rooms)
        if self._hurried:
            rooms = list(dict.fromkeys([*filter(owned_rooms.owns, self._hurried), *rooms]))
            self._hurried = []
        self._lap("other")
        began_s = self._lap_s
        due, sent = iter([owned for owned in rooms if owned.room.is_due()]), []
        while True:
            batch, failures = await self._batch(due)
            sent += batch
            if not failures:
                break
            for owned, reason in failures:
                if owned_rooms.owns(owned):
                    await owned_rooms.blame(owned, reason)
            due = filter(owned_rooms.owns, due)
        if len(phases) == 1:
            phases[0].cpu_s = toward_median(phases[0].cpu_s, self._lap_s - began_s, _COST_STEP_S)
        self._reschedule(phases, now, sent)
        return bool(sent)

    def _rebalance(self, phase: _Phase, due: list[OwnedRoom]) -> None:
        """Pass the newest room to the lightest phase. Its ticks shift by less than one."""
        owned, share_s = phase.rooms[-1], phase.cpu_s / len(phase.rooms)
        phases = self._phases[owned.room.tick_rate]
        lightest = min(phases, key=lambda other: other.cpu_s if other.rooms else 0.0)
        if (lightest.cpu_s if lightest.rooms else 0.0) + 2 * share_s <= phase.cpu_s:
            self._join(lightest, phase.rooms.pop())
            phase.cpu_s, lightest.cpu_s = phase.cpu_s - share_s, lightest.cpu_s + share_s
            if phases.index(lightest) > phases.index(phase):
                due.remove(owned)  # That phase's turn in this tick is still to come.

    async def _batch(self, due: Iterator[OwnedRoom]) -> tuple[list[OwnedRoom], list[_Failed]]:
        """Play rooms up to the first that fails, then commit and send them.

        Failing can take long, and rooms with one bug fail together. The write in between keeps the
        host's lease.
        """
        began_s = time.perf_counter()
        failures: list[_Failed] = []
        played = self._each(due, self._committer.play, failures)
        self._lap("play")
        rooms, unencoded = [], iter(played)
        while length_hint(unencoded):
            rooms += self._each(unencoded, self._committer.encode, failures)
        self._lap("encode")
        if rooms:
            encoded_s = time.perf_counter()
            await self._committer.commit(rooms)
            COUNTERS.commits.add(time.perf_counter() - encoded_s)
            self._lap("commit")
            self._committer.send(rooms)
            self._lap("send")
            COUNTERS.ticks.add(time.perf_counter() - began_s)
        return rooms, failures

    def _each(
        self, rooms: Iterator[OwnedRoom], work: Callable[[OwnedRoom], None], failures: list[_Failed]
    ) -> list[OwnedRoom]:
        """One kind of work for all rooms keeps its code in the CPU's cache. Returns those done.

        It stops after a room that fails, and leaves the rest in `rooms`.
        """
        done, current_room = [], self._current_room
        for owned in rooms:
            current_room.now = (owned.tag, COUNTERS.room_ticks)
            try:
                work(owned)
            except Exception as error:
                log.exception("room failed", room=owned.room.name, tick=owned.room.match.tick)
                COUNTERS.room_failures += 1
                failures.append((owned, repr(error)))
                break
            done.append(owned)
        current_room.now = None
        return done

    def _lap(self, ended: str) -> None:
        now_s = time.thread_time()
        self.cpu_s[ended] += now_s - self._lap_s
        self._lap_s = now_s

    def _reschedule(self, phases: list[_Phase], began: float, sent: list[OwnedRoom]) -> None:
        now = self._loop.time()
        COUNTERS.room_ticks += len(sent)
        for phase in phases:
            if now - phase.deadline > LATE_S:
                COUNTERS.late_room_ticks += len(set(phase.rooms).intersection(sent))
            # Players were told that play had paused for an outage, so that time is not made good.
            paused = self._node.lease.failed_at > phase.deadline
            behind_s = now - phase.deadline - (0.0 if paused else CATCH_UP_S)
            phase.deadline += (1 + max(0.0, behind_s // phase.period_s)) * phase.period_s
            phase.not_before = began + phase.period_s / CATCH_UP_SPEED
