"""The tick loop: step, commit, send."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from operator import length_hint

from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.loop.commit import Committer
from hordehost_server.loop.idle_sleep import IdleSleep, toward_median
from hordehost_server.loop.phases import Cost, Phase, Phases
from hordehost_server.loop.watchdog import CurrentRoom
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log

CATCH_UP_S, HEAVY_CATCH_UP_S = 6.0, 0.25
"""Lost time up to this much is made good, and the rest is written off."""
CATCH_UP_SPEED = 4
NEARLY_LATE_S, LATE_S, FAR_BEHIND_S = 0.008, 0.01, 0.1
SLOWDOWN_MAX, _SLOWDOWN_CPU_S = 8.0, 0.25
"""The slowdown is an average over about this much CPU."""
_COST_STEP_S = 0.00005
"""A phase's cost follows its ticks' by this much each, so that a burst of spawns splits none."""
_TIMER_SLACK_S = 0.0021
"""uvloop's timers and clock are whole milliseconds, so a wake-up can seem early."""

_Failed = tuple[OwnedRoom, str]
_Work = Callable[[OwnedRoom], None]


@dataclass(slots=True)
class Lateness:
    """Counts of room-ticks."""

    ticks: int = 0
    nearly_late: int = 0
    far_behind: int = 0
    longest_cpu_s: float = 0.0
    """Of one batch."""
    longest_gathered_cpu_s: float = 0.0
    """The same, had the light rooms been in one phase fewer."""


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
        self.phases, self.lateness = Phases(), Lateness()
        self.costs: dict[OwnedRoom, Cost] = {}
        """The rooms that are timed. It is empty while the host keeps up."""
        self.slowdown = 1.0
        """Seconds that a second of CPU takes, since the process may not have a whole core."""
        self._looked_at = 0.0
        self._hurried: list[OwnedRoom] = []
        self._alarm: asyncio.Future[None] | None = None
        self.cpu_s = dict.fromkeys(("play", "encode", "commit", "send", "other"), 0.0)
        """Where the loop's time went."""
        self._lap_s = time.thread_time()

    def add(self, owned: OwnedRoom) -> None:
        self.phases.add(owned, self._loop.time())
        self._wake()

    def remove(self, owned: OwnedRoom) -> None:
        self.phases.remove(owned)
        self.costs.pop(owned, None)

    def set_heavy(self, heavy: Collection[OwnedRoom]) -> None:
        """Those step only in the time that the others leave. All must be among `costs`."""
        self.phases.set_heavy(heavy, self.costs, self._loop.time())
        self._wake()

    def hurry(self, owned: OwnedRoom) -> None:
        """Step a room now. It has stood still, and its players are waiting."""
        if owned not in self.phases.heavy:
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
        if self._hurried:
            return 0.0
        return min(self.phases.next_due(self._looked_at), self._loop.time() + 1.0)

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
        phases = self.phases.due(now + _TIMER_SLACK_S)
        self._looked_at = 0.0 if phases else now + _TIMER_SLACK_S
        rooms = [owned for phase in phases for owned in phase.rooms]
        if len(phases) == 1:
            self.phases.rebalance(phases[0], rooms, now)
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
        cpu_s = self._lap_s - began_s
        self.lateness.longest_cpu_s = max(self.lateness.longest_cpu_s, cpu_s)
        if len(phases) == 1:
            phases[0].cpu_s = toward_median(phases[0].cpu_s, cpu_s, _COST_STEP_S)
            phases[0].latest_cpu_s, lateness = cpu_s, self.lateness
            gathered_s = self.phases.gathered_cpu_s()
            lateness.longest_gathered_cpu_s = max(lateness.longest_gathered_cpu_s, gathered_s)
        self._reschedule(phases, now, sent)
        return bool(sent)

    async def _batch(self, due: Iterator[OwnedRoom]) -> tuple[list[OwnedRoom], list[_Failed]]:
        """Play rooms up to the first that fails, then commit and send them.

        Failing can take long, and rooms with one bug fail together. The write in between keeps the
        host's lease.
        """
        began_s, began, began_cpu_s = time.perf_counter(), self._loop.time(), self._lap_s
        failures: list[_Failed] = []
        play, encode = self._work()
        played = self._each(due, play, failures)
        self._lap("play")
        rooms, unencoded = [], iter(played)
        while length_hint(unencoded):
            rooms += self._each(unencoded, encode, failures)
        self._lap("encode")
        if self.costs:
            cpu_s, took_s = self._lap_s - began_cpu_s, self._loop.time() - began
            change = (took_s - self.slowdown * cpu_s) / (_SLOWDOWN_CPU_S + cpu_s)
            self.slowdown = min(max(1.0, self.slowdown + change), SLOWDOWN_MAX)
        if rooms:
            encoded_s = time.perf_counter()
            await self._committer.commit(rooms)
            COUNTERS.commits.add(time.perf_counter() - encoded_s)
            self._lap("commit")
            self._committer.send(rooms)
            self._lap("send")
            COUNTERS.ticks.add(time.perf_counter() - began_s)
        return rooms, failures

    def _work(self) -> tuple[_Work, _Work]:
        """What plays a room and what encodes it. They time it while `costs` is in use."""
        committer, playing_s = self._committer, dict[OwnedRoom, float]()
        if not self.costs:
            return committer.play, committer.encode

        def play(owned: OwnedRoom) -> None:
            playing_s[owned] = _timed(committer.play, owned)

        def encode(owned: OwnedRoom) -> None:
            spent_s = playing_s[owned] + _timed(committer.encode, owned)
            if cost := self.costs.get(owned):
                cost.add(spent_s, self.slowdown)

        return play, encode

    def _each(
        self, rooms: Iterator[OwnedRoom], work: _Work, failures: list[_Failed]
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

    def _reschedule(self, phases: list[Phase], began: float, sent: list[OwnedRoom]) -> None:
        now = self._loop.time()
        COUNTERS.room_ticks += len(sent)
        self.lateness.ticks += len(sent)
        for phase in phases:
            if (late_s := now - phase.deadline) > NEARLY_LATE_S or phase.heavy_cost:
                self._count(phase, len(set(phase.rooms).intersection(sent)), late_s)
            # Players were told that play had paused for an outage, so that time is not made good.
            paused = self._node.lease.failed_at > phase.deadline
            catch_up_s = 0.0 if paused else HEAVY_CATCH_UP_S if phase.heavy_cost else CATCH_UP_S
            lost_ticks = max(0.0, (late_s - catch_up_s) // phase.period_s)
            phase.deadline += (1 + lost_ticks) * phase.period_s
            phase.not_before = began + phase.period_s / CATCH_UP_SPEED

    def _count(self, phase: Phase, ticks: int, late_s: float) -> None:
        self.lateness.nearly_late += ticks * (late_s > NEARLY_LATE_S)
        self.lateness.far_behind += ticks * (late_s > FAR_BEHIND_S)
        COUNTERS.late_room_ticks += ticks * (late_s > LATE_S)
        if phase.heavy_cost:
            COUNTERS.heavy_room_ticks += ticks
            COUNTERS.late_heavy_room_ticks += ticks * (late_s > LATE_S)


def _timed(work: _Work, owned: OwnedRoom) -> float:
    began_s = time.thread_time()
    work(owned)
    return time.thread_time() - began_s
