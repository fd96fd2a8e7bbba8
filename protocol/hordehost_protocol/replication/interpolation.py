"""The host's clock as a client can know it, and the room between two ticks."""

import math
from collections import deque

from hordehost_protocol.events import Named
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import Names

_WINDOW_S = 3.0
_LATE_SHARE = 0.2
"""So many frames may come too late to be drawn on time. Waiting for a stall's would add lag."""
_EASING = 0.1
"""The screen's clock runs at most this much fast or slow."""
_JUMP_S = 0.25
_PONGS_KEPT = 8
_HISTORY_S = 1.0


class Clock:
    """All times are seconds on any steady clock of the client's."""

    def __init__(self, tick_rate: int) -> None:
        self._rate = tick_rate
        self._leads: deque[float] = deque(maxlen=math.ceil(_WINDOW_S * tick_rate))
        """For each recent frame, its tick less the client's time in ticks when it came."""
        self._trips_s: deque[float] = deque(maxlen=_PONGS_KEPT)
        self._latest = 0
        self._lead = self._wanted_lead = self._shown = self._shown_at_s = 0.0

    @property
    def round_trip_s(self) -> float | None:
        return min(self._trips_s, default=None)

    def on_pong(self, sent_s: float, now_s: float) -> None:
        self._trips_s.append(now_s - sent_s)

    def on_frame(self, tick: int, now_s: float) -> None:
        if tick < self._latest:  # The room was rewound.
            self._leads.clear()
        self._latest = tick
        self._leads.append(tick - now_s * self._rate)
        # To draw between two ticks, the later one must have come.
        self._wanted_lead = sorted(self._leads)[int(len(self._leads) * _LATE_SHARE)] - 1.0
        if len(self._leads) == 1:
            self._lead, self._shown, self._shown_at_s = self._wanted_lead, tick, now_s

    def host_tick(self, now_s: float) -> float:
        """About the tick that the host is at."""
        return (now_s + (self.round_trip_s or 0.0) / 2) * self._rate + max(self._leads)

    def screen_tick(self, now_s: float) -> float:
        """The tick to draw. It never goes back, and waits at the latest frame."""
        error = self._wanted_lead - self._lead
        most = _EASING * (now_s - self._shown_at_s) * self._rate
        self._lead += error if abs(error) > _JUMP_S * self._rate else min(max(error, -most), most)
        self._shown = min(max(self._shown, now_s * self._rate + self._lead), self._latest)
        self._shown_at_s = now_s
        return self._shown


class Interpolator:
    """The last second of state tables."""

    def __init__(self, seats: int, tick_rate: int, names: Names) -> None:
        self._seats, self._names = seats, names
        self._tables: deque[tuple[int, state.Table]] = deque(
            maxlen=math.ceil(_HISTORY_S * tick_rate) + 2
        )

    def add(self, tick: int, table: state.Table) -> None:
        while self._tables and self._tables[-1][0] >= tick:
            self._tables.pop()
        self._tables.append((tick, table.copy()))

    def enemies(self, tick: float) -> dict[int, Named]:
        """As a replica's `enemies`, at any moment that it holds."""
        before, after, share = self._around(tick)
        both = (state.enemies(table, self._seats, self._names) for table in (before, after))
        return _blended(next(both), next(both), "id", share)

    def players(self, tick: float) -> dict[int, Named]:
        before, after, share = self._around(tick)
        both = (state.players(table, self._seats) for table in (before, after))
        return _blended(next(both), next(both), "seat", share)

    def _around(self, tick: float) -> tuple[state.Table, state.Table, float]:
        later_tick, later = self._tables[-1]
        for earlier_tick, earlier in reversed(self._tables):
            if earlier_tick <= tick:
                span = later_tick - earlier_tick
                return earlier, later, (tick - earlier_tick) / span if span else 0.0
            later_tick, later = earlier_tick, earlier
        return later, later, 0.0


def _blended(before: list[Named], after: list[Named], key: str, share: float) -> dict[int, Named]:
    bodies = {body[key]: body for body in before}
    for later in after:
        if body := bodies.get(later[key]):
            ends = zip(body["position"], later["position"], strict=True)
            turn = (later["facing"] - body["facing"] + 180) % 360 - 180
            body["position"] = [start + share * (end - start) for start, end in ends]
            body["facing"] = (body["facing"] + share * turn) % 360
    return bodies
