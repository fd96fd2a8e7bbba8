"""The host's clock as a client can know it, and the room between two ticks."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

from hordehost_protocol.constants import (
    BLEND_S,
    CLOCK_EASING,
    CLOCK_JUMP_S,
    EXTRAPOLATION_S,
    JITTER_MAX_S,
    JITTER_WINDOW_S,
    LATE_SHARE,
    PONGS_KEPT,
    STALLED_LATE_SHARE,
    TELEPORT_MPS,
)
from hordehost_protocol.events import Named
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import Names

_HISTORY_S = 1.0


class Clock:
    """All times are seconds on any steady clock of the client's."""

    def __init__(self, tick_rate: int) -> None:
        self._rate = tick_rate
        self._leads: deque[float] = deque(maxlen=math.ceil(JITTER_WINDOW_S * tick_rate))
        """For each recent frame, its tick less the client's time in ticks when it came."""
        self._trips_s: deque[float] = deque(maxlen=PONGS_KEPT)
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
        leads = sorted(self._leads)
        usual, late = leads[len(leads) // 2], leads[int(len(leads) * LATE_SHARE)]
        is_jitter = usual - late <= JITTER_MAX_S * self._rate
        self._wanted_lead = (
            late if is_jitter else leads[int(len(leads) * STALLED_LATE_SHARE)]
        ) - 1.0
        if len(self._leads) == 1:
            self._lead, self._shown, self._shown_at_s = self._wanted_lead, tick, now_s

    def host_tick(self, now_s: float) -> float:
        """About the tick that the host is at."""
        return (now_s + (self.round_trip_s or 0.0) / 2) * self._rate + max(self._leads)

    def screen_tick(self, now_s: float) -> float:
        """The tick to draw. It never goes back, and waits a little past the latest frame."""
        error = self._wanted_lead - self._lead
        most = CLOCK_EASING * (now_s - self._shown_at_s) * self._rate
        self._lead += (
            error if abs(error) > CLOCK_JUMP_S * self._rate else min(max(error, -most), most)
        )
        last = self._latest + EXTRAPOLATION_S * self._rate
        self._shown = min(max(self._shown, now_s * self._rate + self._lead), last)
        self._shown_at_s = now_s
        return self._shown


class _Sample(NamedTuple):
    tick: int
    table: state.Table
    teleports: Mapping[int, int]


_Bodies = dict[int, Named]


class _Track:
    """What was last drawn of the enemies, or of the players."""

    def __init__(self, at: Callable[[float], _Bodies], blend_ticks: float) -> None:
        self._at, self._blend_ticks = at, blend_ticks
        self.tick = self._offset_tick = 0.0
        self._offsets: dict[int, list[float]] = {}

    def draw(self, tick: float) -> _Bodies:
        self.tick, bodies = tick, self._at(tick)
        share = min(1 - (tick - self._offset_tick) / self._blend_ticks, 1.0)
        for key in self._offsets.keys() & bodies.keys() if share > 0 else ():
            axes = zip(bodies[key]["position"], self._offsets[key], strict=True)
            bodies[key]["position"] = [value + share * offset for value, offset in axes]
        return bodies

    def blend_from(self, drawn: _Bodies, reach_m: float) -> None:
        """They were drawn so before the latest frame came. Let them go on from there."""
        self._offsets, self._offset_tick = {}, self.tick
        for key, body in self._at(self.tick).items():
            was, real = drawn.get(key, body)["position"], body["position"]
            if 0 < math.dist(was, real) <= reach_m:
                self._offsets[key] = [a - b for a, b in zip(was, real, strict=True)]


class Interpolator:
    """The last second of state tables. A body that is teleported is never on its way."""

    def __init__(self, seats: int, tick_rate: int, names: Names) -> None:
        self._seats, self._rate, self._names = seats, tick_rate, names
        self._samples: deque[_Sample] = deque(maxlen=math.ceil(_HISTORY_S * tick_rate) + 2)
        self._enemies = _Track(self._enemies_at, BLEND_S * tick_rate)
        self._players = _Track(self._players_at, BLEND_S * tick_rate)

    def add(self, tick: int, table: state.Table, teleports: Mapping[int, int]) -> None:
        """From a replica's fields of those names."""
        latest = self._samples[-1].tick if self._samples else tick
        tracks = (self._enemies, self._players) if latest < tick else ()
        ahead = [(track, track.draw(track.tick)) for track in tracks if track.tick > latest]
        while self._samples and self._samples[-1].tick >= tick:
            self._samples.pop()
        self._samples.append(_Sample(tick, table.copy(), dict(teleports)))
        for track, drawn in ahead:
            track.blend_from(drawn, TELEPORT_MPS / self._rate)

    def enemies(self, tick: float) -> _Bodies:
        """As a replica's `enemies`, at any moment that it holds, or a little later."""
        return self._enemies.draw(tick)

    def players(self, tick: float) -> _Bodies:
        return self._players.draw(tick)

    def _enemies_at(self, tick: float) -> _Bodies:
        start, other = self._around(tick)
        starts, others = (
            {enemy["id"]: enemy for enemy in state.enemies(each.table, self._seats, self._names)}
            for each in (start, other)
        )
        return self._blended(starts, others, tick - start.tick, other.tick - start.tick)

    def _players_at(self, tick: float) -> _Bodies:
        start, other = self._around(tick)
        starts, others = (
            {player["seat"]: player for player in state.players(each.table, self._seats)}
            for each in (start, other)
        )
        for seat, _ in other.teleports.items() ^ start.teleports.items():
            others.pop(seat, None)
        return self._blended(starts, others, tick - start.tick, other.tick - start.tick)

    def _around(self, tick: float) -> tuple[_Sample, _Sample]:
        """The sample that stands at that tick, and the next or, past the latest, the one before."""
        samples = self._samples
        later = samples[-2] if len(samples) > 1 else samples[-1]
        for earlier in reversed(samples):
            if earlier.tick <= tick:
                return earlier, later
            later = earlier
        return later, later

    def _blended(self, bodies: _Bodies, ends: _Bodies, ticks: float, span: int) -> _Bodies:
        """`bodies`, after `ticks` on their line through `ends`, which are `span` ticks later."""
        share, reach_m = ticks / span if span else 0.0, TELEPORT_MPS * abs(span) / self._rate
        for key, later in ends.items():
            body = bodies.get(key)
            if body and math.dist(body["position"], later["position"]) <= reach_m:
                axes = zip(body["position"], later["position"], strict=True)
                turn = (later["facing"] - body["facing"] + 180) % 360 - 180
                body["position"] = [start + share * (end - start) for start, end in axes]
                body["facing"] = (body["facing"] + max(share, 0.0) * turn) % 360
        return bodies
