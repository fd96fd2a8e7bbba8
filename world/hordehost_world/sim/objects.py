"""What can be asked of a world's objects and done to them, by id.

A type is its row of the table, and a yaw is in the steps of an event's angle. A method sends the
events of what it does to `emit`. An object that is gone makes it do nothing.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from hordehost_protocol import events
from hordehost_protocol.events import REMOVAL_REASONS, Event
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_protocol.wire.units import to_cm
from hordehost_world.crowd.arrays import row_type, with_room_for
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim.kernels.objects import records, step, triggers
from hordehost_world.sim.kernels.objects.overlap import new_grid
from hordehost_world.sim.kernels.objects.records import CONTACT, OBJECT, ObjectArrays
from hordehost_world.sim.records import NOBODY, TickContext, or_none
from hordehost_world.sim.solids import Solids
from hordehost_world.sim.tables import NEVER, OBJECT_TYPE, WorldTables

_Row, _Type = row_type(OBJECT), row_type(OBJECT_TYPE)
_AXES = ("x_m", "y_m", "z_m")
_step_objects, _step_triggers = unchecked(step.step_objects), unchecked(triggers.step_triggers)
_oldest_pickup = unchecked(step.oldest_pickup)


class ObjectStatus(NamedTuple):
    type: int
    position_cm: tuple[int, int, int]
    yaw: int
    health: float
    exists: bool
    owner: int | None
    """The seat of the player who placed it, while they are in the room."""


class Touch(NamedTuple):
    """Of a trigger, by the player in a seat or else by an enemy."""

    id: int
    type: int
    seat: int | None
    enemy: int | None
    owner: int | None


class WorldObjects(Persistent):
    last_id: Saved[int]
    _rows: Saved[Array]
    _contacts: Saved[Array]
    _magnets_m: Saved[Array]

    def __init__(self, tables: WorldTables, context: TickContext, solids: Solids | None) -> None:
        self._solids = solids
        self._table, self._context = tables.objects.types, context
        self._types = [_Type._make(each) for each in self._table.tolist()]
        self._reasons = dict(zip(REMOVAL_REASONS, tables.objects.reasons, strict=True))
        self.emit: Callable[[Event], None] = lambda event: None
        self.arm: Callable[[int], None] = lambda object_id: None
        """It is given the id of each new object that has a weapon."""
        self.last_id = 0
        self._rows, self._contacts = np.zeros(0, OBJECT), np.zeros(0, CONTACT)
        self._magnets_m = np.zeros(len(tables.starts))
        self._reports, self._grid = np.zeros(records.REPORTS_MAX, records.REPORT), new_grid()
        self.after_load()

    def after_load(self) -> None:
        self._used = len(self._rows)
        self.count = int((self._rows["is_gone"] == 0).sum())
        """How many exist."""
        self._grow()
        feels = any(kind.feels_players or kind.feels_enemies for kind in self._types)
        self._spare_contacts = [np.zeros(feels * records.CONTACTS_MAX, CONTACT) for _ in range(2)]

    def _grow(self) -> None:
        self._rows = with_room_for(self._rows, self._used + 1)
        self._ids, self._triggers = self._rows["id"], np.zeros(len(self._rows), np.int32)

    def save(self, **instead: Any) -> Fields:
        """Without the spare rows."""
        return super().save(rows=self._rows[: self._used], **instead)

    @property
    def rows(self) -> Array:
        """For other parts' kernels. It holds until the next `place` or `step`."""
        return self._rows[: self._used]

    # The tick.

    def step(self) -> list[Touch]:
        """Play the tick that the world has just played. The caller sends the touches' events."""
        sim, now = self._context.sim, self._context.now
        scratch = self._reports, self._grid, self._triggers
        arrays = ObjectArrays(self._table, self._rows[: self._used], self._magnets_m, *scratch)
        self._used, count = _step_objects(sim.config, sim.players, arrays, now)
        if count or len(self._contacts):
            self._spare_contacts.reverse()
            contacts = self._spare_contacts[0]
            count = _step_triggers(sim, arrays, count, self._contacts, contacts, now)
            self._contacts = contacts[:count]
        touches = []
        for what, at, seat, enemy in self._reports[1 : 1 + self._reports.item(0)[0]].tolist():
            row = self._read(at)
            if what == records.TOUCHED:
                touches.append(Touch(row.id, row.type, *map(or_none, (seat, enemy, row.owner - 1))))
            else:
                self._carry_out(what, at, row, seat)
        return touches

    def _carry_out(self, what: int, at: int, row: Any, seat: int) -> None:
        match what:
            case records.ATTRACTED | records.RELEASED:
                self.emit(self._move_of(row))
            case records.COLLECTED:
                self.emit(events.ObjectTouched(row.id, seat, None))
                self._remove(at, "collected")
            case records.EXPIRED:
                self._remove(at, "expired")
            case records.REPAIRING:
                self.repair(row.id, self._types[row.type].repair, seat)

    # Coming and going.

    def place(
        self, kind: int, position: Sequence[float], yaw: int, owner: int | None = None
    ) -> int:
        """Returns the new id. Positions are rounded to centimetres, as clients have them."""
        if self._used == len(self._rows):
            self._grow()
        self.last_id += 1
        figures, cm = self._types[kind], to_cm(*position)
        ends_tick = min(self._context.now + figures.lifetime_ticks, NEVER)
        where = self.last_id, cm[0] / 100, cm[1] / 100, cm[2] / 100
        row = _Row(*where, ends_tick, health=figures.health, yaw=yaw, type=kind, seat=NOBODY)
        self._rows[self._used] = row if owner is None else row._replace(owner=owner + 1)
        self._used, self.count = self._used + 1, self.count + 1
        self.emit(placed := self._placed(row))
        if figures.is_solid and self._solids is not None:
            self._solids.add(kind, placed)
        if figures.weapon >= 0:
            self.arm(self.last_id)
        return self.last_id

    def remove(self, object_id: int, reason: str) -> None:
        if (at := self._find(object_id)) is not None:
            self._remove(at, reason)

    def replace_oldest_pickup(self) -> bool:
        """Make room for one more object. Returns False if there is no pickup to give way."""
        if (at := _oldest_pickup(self._table, self._rows[: self._used])) >= 0:
            self._remove(at, "replaced")
        return at >= 0

    def _remove(self, at: int, reason: str) -> None:
        row = self._rows[at]
        row["is_gone"], row["ends_tick"] = True, self._context.now
        self.count -= 1
        self.emit(events.ObjectRemoved(self._ids.item(at), self._reasons[reason]))
        if self._solids is not None and self._types[row["type"]].is_solid:
            self._solids.remove(self._ids.item(at))

    def reset(self) -> None:
        """Remove all, and undo `set_magnet`."""
        self.clear()
        self._magnets_m[:] = 0

    def clear(self) -> None:
        if self.count:
            self.emit(events.ObjectsCleared(self.count))
        rows = self._rows[: self._used]
        rows["is_gone"], rows["ends_tick"] = True, self._context.now
        self.count = 0
        if self._solids is not None:
            self._solids.clear()

    # One object.

    def exists(self, object_id: int) -> bool:
        return self._find(object_id) is not None

    def status(self, object_id: int) -> ObjectStatus | None:
        """Also of one that went in this tick."""
        if (at := self._find(object_id, or_gone=True)) is None:
            return None
        row = self._read(at)
        owner = or_none(row.owner - 1)
        return ObjectStatus(row.type, _cm(row), row.yaw, row.health, not row.is_gone, owner)

    def move(self, object_id: int, to: Sequence[float], yaw: int, ticks: int) -> None:
        """Have it glide there in that many ticks, or with 0 put it there."""
        if (at := self._find(object_id)) is None:
            return
        x, y, z = (cm / 100 for cm in to_cm(*to))
        row = self._read(at)._replace(yaw=yaw, seat=NOBODY, arrives_tick=0)
        if ticks:
            row = row._replace(to_x_m=x, to_y_m=y, to_z_m=z, arrives_tick=self._context.now + ticks)
        else:
            row = row._replace(x_m=x, y_m=y, z_m=z)
        self._rows[at] = row
        self.emit(moved := self._move_of(row))
        if self._solids is not None and self._types[row.type].is_solid:
            self._solids.move(cast(events.ObjectMoved, moved))

    def damage(self, object_id: int, amount: float, seat: int | None, enemy: int | None) -> None:
        if (at := self._find(object_id)) is None:
            return
        row = self._rows[at]
        if (amount := min(amount, float(row["health"]))) > 0:
            row["health"] -= amount
            health = math.ceil(row["health"])
            self.emit(events.ObjectDamaged(object_id, round(amount * 100), health, seat, enemy))
            if not health:
                self._remove(at, "destroyed")

    def repair(self, object_id: int, amount: float, seat: int | None) -> float:
        """Returns what it gained."""
        if (at := self._find(object_id)) is None:
            return 0.0
        row = self._rows[at]
        health = min(float(row["health"]) + amount, self._types[row["type"]].health)
        if (gained := float(health - float(row["health"]))) > 0:
            row["health"] = health
            shown = math.ceil(row["health"])
            self.emit(events.ObjectRepaired(object_id, round(gained * 100), shown, seat))
        return gained

    def _find(self, object_id: int, or_gone: bool = False) -> int | None:
        at = bisect_left(self._ids, object_id, hi=self._used)
        is_there = at < self._used and self._ids.item(at) == object_id
        return at if is_there and (or_gone or not self._rows[at]["is_gone"]) else None

    def _read(self, at: int) -> Any:
        return _Row._make(self._rows.item(at))

    # Many objects.

    def ids(self, kind: int | None, near: Sequence[float] | None, within_m: float) -> list[int]:
        """Oldest first: all or those of one type, anywhere or within a distance of an (x, y, z)."""
        rows = self._rows[: self._used]
        found = rows["is_gone"] == 0
        if kind is not None:
            found &= rows["type"] == kind
        if near is not None:
            axes = zip(_AXES, near, strict=True)
            dx, dy, dz = (rows[axis].astype(np.float64) - at for axis, at in axes)
            found &= np.sqrt(dx * dx + dy * dy + dz * dz) <= within_m
        ids: list[int] = rows["id"][found].tolist()
        return ids

    def set_magnet(self, seat: int, extra_m: float) -> None:
        self._magnets_m[seat] = extra_m

    def forget_player(self, seat: int) -> None:
        """Whoever takes a seat next has none of its last player's objects, pickups or contacts."""
        rows, self._magnets_m[seat] = self.rows, 0.0
        rows["owner"][rows["owner"] == seat + 1] = 0
        self._contacts = self._contacts[self._contacts["actor"] != seat]
        for at in np.flatnonzero((rows["seat"] == seat) & (rows["is_gone"] == 0)).tolist():
            rows[at]["seat"], rows[at]["arrives_tick"] = NOBODY, 0
            self.emit(self._move_of(self._read(at)))

    # What clients get.

    def facts(self) -> Iterator[Event]:
        """Plain objects go in lists, since an event each would make 5,000 gems a slow snapshot."""
        rows = self._rows[: self._used]
        exists = rows["is_gone"] == 0
        is_plain = exists & (rows["yaw"] == 0) & (rows["health"] == 0)
        for kind in np.bincount(rows["type"][is_plain]).nonzero()[0].tolist():
            picked, figures = (is_plain & (rows["type"] == kind)).nonzero()[0], self._types[kind]
            metres = np.stack([rows[axis][picked] for axis in _AXES], 1, dtype=np.float64)
            cm = np.rint(metres * 100).astype(np.int32).ravel().tolist()
            ends = rows["ends_tick"][picked].tolist() if figures.lifetime_ticks != NEVER else []
            yield events.ObjectsListed(figures.name, rows["id"][picked].tolist(), cm, ends)
        yield from map(self._placed, map(_Row._make, rows[exists & ~is_plain].tolist()))
        moving = rows[exists & (rows["arrives_tick"] != 0)]
        yield from map(self._move_of, map(_Row._make, moving.tolist()))

    def _placed(self, row: Any) -> events.ObjectPlaced:
        name, ends_tick = self._types[row.type].name, or_none(row.ends_tick, NEVER)
        health = math.ceil(row.health)
        return events.ObjectPlaced(row.id, name, _cm(row), row.yaw, health, ends_tick)

    def _move_of(self, row: Any) -> Event:
        now, start = self._context.now, _cm(row)
        if row.seat != NOBODY:
            from_tick = row.arrives_tick - self._types[row.type].magnet_ticks
            return events.ObjectAttracted(row.id, row.seat, start, from_tick, row.arrives_tick)
        end = to_cm(row.to_x_m, row.to_y_m, row.to_z_m) if row.arrives_tick else start
        return events.ObjectMoved(row.id, start, end, row.yaw, now, row.arrives_tick or now)


def _cm(row: Any) -> tuple[int, int, int]:
    return to_cm(row.x_m, row.y_m, row.z_m)
