"""When each room steps. Light rooms share phases of the tick, and heavy ones get the time left."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from hordehost_server.cluster.owned_rooms import OwnedRoom

PHASE_ROOMS = 64
"""Rooms share a commit, which is cheaper, until this many would keep the last one waiting."""
PHASE_CPU_S = (0.0055, 0.0045, 0.003)
"""A phase that usually takes longer passes rooms to a lighter one. It may take more while there
are only one or two, since each further one would cost such a host a tenth of its CPU."""
SHORT_PHASE_CPU_S = 0.0015
"""Splitting a phase that takes less would put none of its ticks on time."""
FIXED_CPU_S = 0.0006
"""About what a phase costs with no rooms: a commit, and a wake with cold caches."""
PHASES_MAX = 5
HEAVY_BATCH_S = 0.008
"""Heavy rooms share a commit up to this cost."""
OVERRUN_S = 0.003
"""A heavy room may hold a light phase up by this much, which does not make that late."""
STARVED_S, STARVED_SHARE = 0.25, 0.05
"""A room too heavy for any gap steps after this long all the same, in this share of the time."""


def _most_s(phases: int) -> float:
    return PHASE_CPU_S[min(max(phases, 1), len(PHASE_CPU_S)) - 1]


@dataclass(slots=True)
class Cost:
    """The time that a room's ticks have lately taken to play and encode."""

    spent_s: float = 0.0
    ticks: float = 0.0
    peak_s: float = 0.0

    def add(self, cpu_s: float, slowdown: float) -> None:
        self.spent_s, self.ticks = self.spent_s + cpu_s * slowdown, self.ticks + 1
        self.peak_s = max(self.peak_s, cpu_s)

    def fade(self) -> None:
        """Twice a second. A peak lasts longer, since a room's checkpoints are seconds apart."""
        self.spent_s *= 0.75
        self.ticks *= 0.75
        self.peak_s *= 0.95

    @property
    def mean_s(self) -> float:
        return self.spent_s / self.ticks if self.ticks else 0.0


@dataclass(eq=False)
class Phase:
    """Rooms of one tick rate that step at the same moment, or one heavy room."""

    period_s: float
    deadline: float
    not_before: float = 0.0
    rooms: list[OwnedRoom] = field(default_factory=list)
    cpu_s: float = 0.0
    """What a tick of it has lately cost."""
    latest_cpu_s: float = 0.0
    heavy_cost: Cost | None = None

    @property
    def due_at(self) -> float:
        return max(self.deadline, self.not_before)

    @property
    def room_cpu_s(self) -> float:
        return self.cpu_s / len(self.rooms)


class Phases:
    def __init__(self) -> None:
        self._by_rate: dict[int, list[Phase]] = {}
        self._light: list[Phase] = []
        """Those that have rooms."""
        self.heavy: dict[OwnedRoom, Phase] = {}
        self._spread = PHASES_MAX
        """How many phases of the tick the light rooms may use."""
        self._longest_gap_s = self._starved_at = 0.0

    def add(self, owned: OwnedRoom, now: float) -> None:
        rate = owned.room.tick_rate
        if rate not in self._by_rate:
            offsets = (number / PHASES_MAX / rate for number in range(PHASES_MAX))
            self._by_rate[rate] = [Phase(1 / rate, now + offset) for offset in offsets]
        phases = self._by_rate[rate][: self._spread]
        self._join(min(phases, key=lambda p: max(len(p.rooms), PHASE_ROOMS - 1)), owned, now)

    def _join(self, phase: Phase, owned: OwnedRoom, now: float) -> None:
        if not phase.rooms:
            phase.deadline, phase.cpu_s = _next_deadline(phase, now), 0.0
            self._light.append(phase)
        phase.rooms.append(owned)

    def remove(self, owned: OwnedRoom) -> None:
        if not self.heavy.pop(owned, None):
            phase = next(phase for phase in self._light if owned in phase.rooms)
            phase.rooms.remove(owned)
            if not phase.rooms:
                self._light.remove(phase)

    def due(self, now: float) -> list[Phase]:
        """The light phases that are due, or else as many heavy rooms as fit before the next."""
        if (phases := [phase for phase in self._light if phase.due_at <= now]) or not self.heavy:
            return phases
        gap_s = min((phase.due_at - now for phase in self._light), default=math.inf)
        if self._light:
            self._longest_gap_s = max(gap_s, 0.99 * self._longest_gap_s)
        waiting = [
            (p.heavy_cost, p) for p in self.heavy.values() if p.heavy_cost and p.due_at <= now
        ]
        waiting.sort(key=lambda each: each[0].spent_s)  # So each gets a like share of the CPU.
        left_s = min(gap_s, HEAVY_BATCH_S)
        for cost, phase in waiting:
            # One whose ticks are uneven waits for the start of a long gap.
            needs_s = max(cost.mean_s, min(cost.peak_s, 0.7 * self._longest_gap_s))
            if needs_s <= (left_s if phases else gap_s + OVERRUN_S):
                phases.append(phase)
                left_s -= cost.mean_s
            elif not phases and self._is_starved(phase, cost, gap_s, now):
                return [phase]
        return phases

    def _is_starved(self, phase: Phase, cost: Cost, gap_s: float, now: float) -> bool:
        since_s = now - max(phase.not_before, self._starved_at)
        if since_s < max(STARVED_S, cost.mean_s / STARVED_SHARE) or gap_s < self._longest_gap_s / 2:
            return False
        self._starved_at = now
        return True

    def next_due(self, after: float) -> float:
        """Heavy rooms that were due by `after`, and did not fit, wait for the next light phase."""
        heavy = (phase.due_at for phase in self.heavy.values() if phase.due_at > after)
        return min((*(phase.due_at for phase in self._light), *heavy), default=math.inf)

    def rebalance(self, phase: Phase, due: list[OwnedRoom], now: float) -> None:
        """Pass a costly phase's newest room to the lightest, or to a new one if that is full."""
        most_s = _most_s(len(self._light))
        if phase.cpu_s <= most_s or phase.heavy_cost:
            return
        owned = phase.rooms[-1]
        phases = self._by_rate[owned.room.tick_rate]
        usable = phases[: self._spread]
        has_space = [p for p in usable if p.rooms and p.cpu_s + phase.room_cpu_s <= most_s]
        lightest = min(has_space or usable, key=_cost_s)
        if self._pass_room(phase, lightest, now) and phases.index(lightest) > phases.index(phase):
            due.remove(owned)  # That phase's turn in this tick is still to come.

    def _pass_room(self, phase: Phase, to: Phase, now: float) -> bool:
        """Returns whether that made them more even. The room's ticks shift by less than one."""
        share_s = phase.room_cpu_s
        if _cost_s(to) + 2 * share_s > phase.cpu_s:
            return False
        self._join(to, phase.rooms.pop(), now)
        phase.cpu_s, to.cpu_s = phase.cpu_s - share_s, to.cpu_s + share_s
        return True

    def spread(self, now: float) -> None:
        """Even the light rooms out over one phase more, so that fewer wait for each other."""
        for phases in self._by_rate.values():
            used = [phase for phase in phases if phase.rooms]
            unused = [phase for phase in phases[: self._spread] if not phase.rooms]
            wider = used + unused[:1]
            while used and _cost_s(phase := max(wider, key=_cost_s)) > SHORT_PHASE_CPU_S:
                if not self._pass_room(phase, min(wider, key=_cost_s), now):
                    break

    def gathered_cpu_s(self) -> float:
        """What the latest tick of the light rooms would have cost each phase, with one fewer."""
        work_s = sum(phase.latest_cpu_s - FIXED_CPU_S for phase in self._light)
        return FIXED_CPU_S + work_s / max(len(self._light) - 1, 1)

    def gather(self, now: float) -> bool:
        """Put the light rooms in one phase fewer, to save CPU. Returns whether they fitted."""
        before = len(self._light)
        for phases in self._by_rate.values():
            used = [phase for phase in phases if phase.rooms]
            work_s = sum(max(phase.cpu_s - FIXED_CPU_S, 0.0) for phase in used)
            rooms = sum(len(phase.rooms) for phase in used)
            count = max(math.ceil(rooms / PHASE_ROOMS), len(used) - 1, 1)
            while work_s / count + FIXED_CPU_S > _most_s(count):
                count += 1
            for owned in [owned for phase in used[count:] for owned in phase.rooms]:
                self.remove(owned)
                self._join(lightest := min(used[:count], key=lambda p: p.cpu_s), owned, now)
                lightest.cpu_s += work_s / rooms
        return len(self._light) < before

    def set_heavy(
        self, heavy: Collection[OwnedRoom], costs: Mapping[OwnedRoom, Cost], now: float
    ) -> None:
        """Take those out of the phases, and gather the others in few, to leave a long gap."""
        if not (heavy or self.heavy):
            return
        light_s = sum(cost.mean_s for owned, cost in costs.items() if owned not in heavy)
        most = PHASES_MAX - (light_s < (PHASES_MAX - 1) * PHASE_CPU_S[-1])
        self._spread = min(most, 1 + int(light_s / SHORT_PHASE_CPU_S)) if heavy else PHASES_MAX
        for owned, cost in costs.items():
            phases = self._by_rate[owned.room.tick_rate]
            if owned not in heavy:
                if not any(owned in phase.rooms for phase in phases[: self._spread]):
                    self.remove(owned)
                    self._join(min(phases[: self._spread], key=lambda p: len(p.rooms)), owned, now)
            elif owned not in self.heavy:
                self.remove(owned)
                unused = phases[self._spread :] or phases
                like = unused[len(self.heavy) % len(unused)]
                deadline = _next_deadline(like, now)
                self.heavy[owned] = Phase(like.period_s, deadline, now, [owned], heavy_cost=cost)
        for phase in self._light:
            phase.cpu_s = sum(costs[owned].mean_s for owned in phase.rooms if owned in costs)


def _cost_s(phase: Phase) -> float:
    return phase.cpu_s if phase.rooms else 0.0


def _next_deadline(phase: Phase, now: float) -> float:
    return now + (phase.deadline - now) % phase.period_s
