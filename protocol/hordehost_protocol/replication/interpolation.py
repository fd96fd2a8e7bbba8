"""The host's clock as a client can know it, and the room between two ticks."""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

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
_TELEPORT_MPS = 60.0
"""What moves faster than this was put somewhere else, whether or not an event says so."""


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


class _Sample(NamedTuple):
    tick: int
    table: state.Table
    teleports: Mapping[int, int]


class Interpolator:
    """The last second of state tables. A body that is teleported is never on its way."""

    def __init__(self, seats: int, tick_rate: int, names: Names) -> None:
        self._seats, self._rate, self._names = seats, tick_rate, names
        self._samples: deque[_Sample] = deque(maxlen=math.ceil(_HISTORY_S * tick_rate) + 2)

    def add(self, tick: int, table: state.Table, teleports: Mapping[int, int]) -> None:
        """From a replica's fields of those names."""
        while self._samples and self._samples[-1].tick >= tick:
            self._samples.pop()
        self._samples.append(_Sample(tick, table.copy(), dict(teleports)))

    def enemies(self, tick: float) -> dict[int, Named]:
        """As a replica's `enemies`, at any moment that it holds."""
        before, after = self._around(tick)
        starts, ends = (
            {enemy["id"]: enemy for enemy in state.enemies(each.table, self._seats, self._names)}
            for each in (before, after)
        )
        return self._blended(starts, ends, tick - before.tick, after.tick - before.tick)

    def players(self, tick: float) -> dict[int, Named]:
        before, after = self._around(tick)
        starts, ends = (
            {player["seat"]: player for player in state.players(each.table, self._seats)}
            for each in (before, after)
        )
        for seat, _ in after.teleports.items() - before.teleports.items():
            ends.pop(seat, None)
        return self._blended(starts, ends, tick - before.tick, after.tick - before.tick)

    def _around(self, tick: float) -> tuple[_Sample, _Sample]:
        later = self._samples[-1]
        for earlier in reversed(self._samples):
            if earlier.tick <= tick:
                return earlier, later
            later = earlier
        return later, later

    def _blended(
        self, bodies: dict[int, Named], ends: dict[int, Named], ticks: float, span: int
    ) -> dict[int, Named]:
        """`bodies`, after `ticks` of the `span` that they take to reach `ends`."""
        share, reach_m = ticks / span if span else 0.0, _TELEPORT_MPS * span / self._rate
        for key, later in ends.items():
            body = bodies.get(key)
            if body and math.dist(body["position"], later["position"]) <= reach_m:
                axes = zip(body["position"], later["position"], strict=True)
                turn = (later["facing"] - body["facing"] + 180) % 360 - 180
                body["position"] = [start + share * (end - start) for start, end in axes]
                body["facing"] = (body["facing"] + share * turn) % 360
        return bodies
