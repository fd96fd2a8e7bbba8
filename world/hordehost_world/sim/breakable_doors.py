"""The health of a world's doors. To attacks and repairs, each is an object as thin as a plank."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from hordehost_protocol.events import DoorBroken, DoorChanged, DoorHealthChanged, Event
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_angle
from hordehost_world.crowd.arrays import row_type
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav.doors import FLOOR_M
from hordehost_world.nav.queries import length
from hordehost_world.sim.kernels.objects import records, step
from hordehost_world.sim.kernels.objects.obstacles import FIRST_DOOR_ID
from hordehost_world.sim.kernels.objects.overlap import new_grid
from hordehost_world.sim.kernels.objects.records import OBJECT, ObjectArrays
from hordehost_world.sim.records import NOBODY, TickContext
from hordehost_world.sim.tables import NEVER, WorldTables

_Row = row_type(OBJECT)
_step_objects = unchecked(step.step_objects)
_DEPTH_M = 0.02


class BreakableDoors(Persistent):
    """A door is its number. A method sends the events of what it does to `emit`."""

    _health: Saved[Array]
    _is_broken: Saved[Array]

    def __init__(
        self, tables: WorldTables, context: TickContext, set_open: Callable[[str, bool], None]
    ) -> None:
        self._context, self._set_open, self._names = context, set_open, list(tables.doors)
        self.emit: Callable[[Event], None] = lambda event: None
        self.types, self._rows = _as_objects(tables)
        self._health = self._rows["health"]
        self._is_broken = np.zeros(len(self._names), np.int8)
        self.rows = self._rows[:0]
        """Those that can be attacked."""
        reports = np.zeros(records.REPORTS_MAX, records.REPORT)
        scratch = np.zeros(len(tables.starts)), reports, new_grid()
        triggers = np.zeros(len(self._names), np.int32)
        self._arrays = ObjectArrays(self.types, self._rows, *scratch, triggers)

    def follow(self, doors: Mapping[str, bool]) -> None:
        """Learn which doors are open. A broken one that is shut is whole again."""
        is_shut = ~np.array(list(doors.values()), bool)
        for door in np.flatnonzero(is_shut & (self._is_broken != 0)).tolist():
            self._mend(door)
        self.rows = self._rows[is_shut & (self.types["health"] > 0)]

    def reset(self) -> None:
        for door in np.flatnonzero(self._health < self.types["health"]).tolist():
            self._mend(door)

    def step(self) -> None:
        """Let players repair."""
        if (self._health < self.types["health"]).any():
            sim, reports = self._context.sim, self._arrays.reports
            _step_objects(sim.config, sim.players, self._arrays, self._context.now)
            for _, door, _, _ in reports[1 : 1 + reports.item(0)[0]].tolist():
                self.repair(door, self.types["repair"].item(door))

    def health(self, door: int) -> float:
        return float(self._health[door])

    def damage(self, door: int, amount: float, enemy: int | None = None) -> None:
        """Only a shut door can be hurt."""
        if amount > 0 and FIRST_DOOR_ID + door in self.rows["id"]:
            self._set_health(door, max(0.0, self.health(door) - amount))
            if not self._health[door]:
                self._is_broken[door] = True
                self.emit(DoorBroken(self._names[door], enemy))
                self._swing(door, True)

    def repair(self, door: int, amount: float) -> float:
        """Returns what it gained. A broken door shuts once it is whole."""
        was, most = self.health(door), self.types["health"].item(door)
        if amount > 0 and was < most:
            self._set_health(door, min(was + amount, most))
            if self._is_broken[door] and self._health[door] == most:
                self._swing(door, False)
        return self.health(door) - was

    def facts(self) -> list[Event]:
        return [self._fact(door) for door in np.flatnonzero(self.types["health"]).tolist()]

    def _mend(self, door: int) -> None:
        self._is_broken[door] = False
        if self._health[door] < self.types["health"][door]:
            self._set_health(door, self.types["health"].item(door))

    def _set_health(self, door: int, health: float) -> None:
        self._health[door] = health
        self.emit(self._fact(door))

    def _fact(self, door: int) -> Event:
        return DoorHealthChanged(self._names[door], math.ceil(self._health[door]))

    def _swing(self, door: int, is_open: bool) -> None:
        self._set_open(self._names[door], is_open)
        self.emit(DoorChanged(self._names[door], is_open))


def _as_objects(tables: WorldTables) -> tuple[Array, Array]:
    """A type and an object for each door."""
    types, rows = tables.door_types.copy(), np.zeros(len(tables.door_types), OBJECT)
    sheets = tables.mesh.ground.doors[["x0", "z0", "x1", "z1", "low_m", "high_m"]].tolist()
    for door, (x0, z0, x1, z1, low_m, high_m) in enumerate(sheets[: len(rows)]):
        shape, y = types[door], low_m + FLOOR_M
        shape["half_x_m"] = shape["radius_m"] = length(x1 - x0, z1 - z0) / 2
        shape["half_z_m"], shape["height_m"] = _DEPTH_M / 2, high_m - y
        yaw = to_angle(math.degrees(math.atan2(z0 - z1, x1 - x0)))
        where = FIRST_DOOR_ID + door, (x0 + x1) / 2, y, (z0 + z1) / 2
        rows[door] = _Row(*where, NEVER, health=shape["health"], yaw=yaw, type=door, seat=NOBODY)
    return types, rows
