"""The telegraphs that a game's rules have made. They land as those of abilities do.

Rows that a method returns are events, which the caller must pass on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hordehost_protocol.events import EVENTS, Event, Row, Telegraphed, TelegraphEnded
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_cm
from hordehost_world.crowd import BODY
from hordehost_world.jit import unchecked
from hordehost_world.sim.enemies import WorldEnemies
from hordehost_world.sim.kernels.abilities.telegraphs import land_mark
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.records import CASTER, NOBODY, SPOT_FIELDS, TickContext
from hordehost_world.sim.statuses import Statuses
from hordehost_world.sim.tables import ABILITY

_land_mark = unchecked(land_mark)
_MARK_FIELDS = [f"mark_{field}" for field in SPOT_FIELDS]


@dataclass(slots=True)
class Mark:
    """A circle around `spot` or, with an `end`, a line from there."""

    spot: tuple[int, float, float, float]
    end: tuple[float, float, float] | None
    radius_m: float
    name: int
    shown_tick: int
    lands_tick: int
    damage: float
    damage_type: int
    knockback_mps: float
    applies: Sequence[tuple[int, int]]
    """The column and the ticks of each status."""
    by: int | None
    """An enemy's id."""
    ends_with_enemy: bool
    id: int = 0
    """It is below 0, so that it is no enemy's."""


@dataclass(slots=True)
class _State:
    marks: list[Mark]
    last_id: int = 0


class Telegraphs(Persistent):
    state: Saved[_State]

    def __init__(
        self, context: TickContext, reader: LogReader, enemies: WorldEnemies, statuses: Statuses
    ) -> None:
        self._context, self._reader = context, reader
        self._enemies, self._statuses = enemies, statuses
        self.state = _State([])

    def add(self, mark: Mark) -> Telegraphed:
        mark.id = self.state.last_id = self.state.last_id - 1
        self.state.marks.append(mark)
        return self._telegraphed(mark)

    def cancel(self, mark_id: int) -> list[Row]:
        marks = [mark for mark in self.state.marks if mark.id == mark_id]
        return [self._end(mark, landed=False) for mark in marks]

    def reset(self) -> list[Row]:
        return [self._end(mark, landed=False) for mark in self.state.marks[:]]

    def step(self) -> list[Row]:
        """It is needed only while there are `state.marks`."""
        events: list[Row] = []
        for mark in self.state.marks[:]:
            if mark.ends_with_enemy and not self._enemies.is_living(mark.by or 0):
                events.append(self._end(mark, landed=False))
            elif self._context.now >= mark.lands_tick:
                events += [self._end(mark, landed=True), *self._land(mark)]
        return events

    def _end(self, mark: Mark, landed: bool) -> Row:
        self.state.marks = [each for each in self.state.marks if each is not mark]
        return EVENTS.row(TelegraphEnded(mark.id, landed))

    def _land(self, mark: Mark) -> list[Row]:
        caster, body, ability = (np.zeros(1, dtype) for dtype in (CASTER, BODY, ABILITY))
        poly, x, _, z = caster[SPOT_FIELDS] = body[SPOT_FIELDS] = mark.spot
        end = mark.end or mark.spot[1:]
        caster[_MARK_FIELDS] = poly, *end
        dx, dz = end[0] - x, end[2] - z
        line_m = max(math.sqrt(dx * dx + dz * dz), 1e-6)
        caster["dir_x"], caster["dir_z"] = dx / line_m, dz / line_m
        caster["id"], caster["slot"] = mark.by or NOBODY, NOBODY
        ability["damage"], ability["damage_type"] = mark.damage, mark.damage_type
        ability["radius_m"], ability["knockback_mps"] = mark.radius_m, mark.knockback_mps
        ability["telegraph"], ability["pierces"] = mark.name, mark.end is not None
        ability["range_m"] = math.inf
        context, sim = self._context, self._context.sim
        _land_mark(context.ground, sim, caster[0], body[0], ability[0], context.now)
        events = self._reader.drain()
        hit_seats = 0 if sim.config[0]["invulnerable"] else caster["hit_seats"].item()
        for seat in range(hit_seats.bit_length()):
            for column, ticks in mark.applies if hit_seats >> seat & 1 else ():
                events += self._statuses.apply(seat, column, ticks, None, mark.by)
        return events

    def _telegraphed(self, mark: Mark) -> Telegraphed:
        start, dt_s = to_cm(*mark.spot[1:]), self._context.sim.config["dt_s"].item(0)
        return Telegraphed(
            id=mark.id,
            telegraph=mark.name,
            line=mark.end is not None,
            start=start,
            position=to_cm(*mark.end) if mark.end else start,
            radius=round(mark.radius_m * 100),
            duration=round((mark.lands_tick - mark.shown_tick) * dt_s * 100),
            lands_tick=mark.lands_tick,
        )

    def facts(self) -> list[Event]:
        return [*map(self._telegraphed, self.state.marks)]
