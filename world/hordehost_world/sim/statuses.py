"""The statuses of a world's players and enemies.

A body is known by its row of the state table: a seat, or what `World.table_row` gives. A status is
known by its column. Rows that a method returns are events, which the caller must pass on.
"""

from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Event, Row
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.jit import Array, Record, unchecked
from hordehost_world.sim import log
from hordehost_world.sim.kernels import statuses
from hordehost_world.sim.player_events import next_speed
from hordehost_world.sim.records import HELD_STATUS, NOBODY, TickContext, or_none
from hordehost_world.sim.status_tables import APPLIES_MAX, BOOSTED, FIRST_NAMED, bit_of
from hordehost_world.sim.tables import NEVER, WorldTables

_apply, _end = unchecked(statuses.apply_status), unchecked(statuses.end_statuses)
_take_effect, _report = unchecked(statuses.take_effect), unchecked(statuses.report_all)
_ROWS_PER_PULSE = 3
_ALL = -1


class HeldStatus(NamedTuple):
    stacks: int
    ticks_left: int | None
    seat: int | None
    enemy: int | None
    """One of these two applied it, or neither."""


class Statuses(Persistent):
    _held: Saved[Array]
    """In a checkpoint, the cells that are in use. `resize` puts them back in their places."""

    def __init__(self, tables: WorldTables, context: TickContext, reader: log.LogReader) -> None:
        self._context, self._reader, self._seats = context, reader, len(tables.starts)
        config = tables.config[0]
        named, applied = int(config["named_statuses"]), bool(config["applied"]["ticks"].any())
        self._enemies_have_any = bool(named or applied)
        self.grabbed_column = FIRST_NAMED + named
        self._columns = np.arange(self.grabbed_column + 1)
        self._cells = np.zeros((0, len(self._columns)), HELD_STATUS)
        self._held = np.zeros(0, HELD_STATUS)
        pulsing = config["statuses"]["column"][config["statuses"]["pulse_ticks"] > 0]
        updates = len(self._columns) + _ROWS_PER_PULSE * len(set(pulsing.tolist()))
        self._rows_each = self._enemies_have_any * updates
        self._rows_each += bool(config["reports_attacks"]) + (named > 0) * APPLIES_MAX
        reader.converters[log.ENEMY_STATUS] = reader.converters[log.PLAYER_STATUS] = _status_row

    def log_rows(self, slots: int) -> int:
        """The most that statuses, and enemies' plain attacks, add to the log in one tick."""
        return self._rows_each * (self._seats + slots)

    def resize(self, slots: int) -> Array:
        """The array for kernels, with room for the pool as it is."""
        rows = self._seats + slots * self._enemies_have_any
        self._cells = with_room_for(self._cells, rows)
        if len(held := self._held):
            columns = self._context.sim.config[0]["statuses"]["column"][held["status"]]
            self._cells[held["row"], columns], self._held = held, held[:0]
        return self._cells[:rows]

    # One body.

    def apply(
        self, row: int, column: int, ticks: int, seat: int | None, enemy_id: int | None
    ) -> list[Row]:
        """As a seat or an enemy. There is no event if the body is dead or immune."""
        by = NOBODY if seat is None else seat, NOBODY if enemy_id is None else enemy_id
        _apply(self._context.sim, row, column, ticks, *by, self._context.now)
        return self._reader.drain()

    def remove(self, row: int, column: int) -> list[Row]:
        _end(self._context.sim, row, bit_of(column), self._context.now)
        return self._reader.drain()

    def clear(self, seat: int) -> list[Row]:
        """End all of a player's statuses, and their boosts."""
        if not self._bits(seat):
            return []
        _end(self._context.sim, seat, _ALL, self._context.now)
        return self._reader.drain()

    def boost(self, seat: int, damage: float | None, speed: float | None) -> None:
        """A boost is a status that has no end, and whose multipliers are set one by one."""
        sim = self._context.sim
        if not self._bits(seat) >> BOOSTED & 1:
            _apply(sim, seat, BOOSTED, NEVER, NOBODY, NOBODY, self._context.now)
        held = self._cells[seat, BOOSTED]
        held["damage"] = held["damage"] if damage is None else damage
        held["speed"] = held["speed"] if speed is None else speed
        _take_effect(sim, seat)

    def of(self, row: int) -> dict[int, HeldStatus]:
        """By column, without boosts."""
        bits = self._bits(row) & ~(1 << BOOSTED)
        columns = (column for column in range(len(self._columns)) if bits >> column & 1)
        return {column: self._described(self._cells[row, column]) for column in columns}

    def _described(self, held: Record) -> HeldStatus:
        ends_tick, seat, enemy = (int(held[field]) for field in ("ends_tick", "seat", "enemy"))
        left = None if ends_tick == NEVER else max(ends_tick - self._context.now, 0)
        return HeldStatus(int(held["stacks"]), left, or_none(seat), or_none(enemy))

    def _bits(self, row: int) -> int:
        sim, slot = self._context.sim, row - self._seats
        return int((sim.players[row] if slot < 0 else sim.enemies[slot])["statuses"])

    # All bodies.

    def forget_applier(self, seat: int) -> None:
        """Whoever takes a seat next gets no credit for its last player's statuses."""
        seats = self._cells["seat"]
        seats[seats == seat] = NOBODY

    def facts(self) -> list[Event]:
        """All statuses but those of corpses, and the changes of speed that are due."""
        sim = self._context.sim
        has_any = self._enemies_have_any or sim.players["grabber"].any()
        rows = self._reader.read(_report(sim)) if has_any else []
        due = sim.players["next_speed_tick"].nonzero()[0].tolist()
        return [
            *(EVENTS.by_code[code].cls(*fields) for code, *fields in rows),
            *(next_speed(seat, sim.players[seat]) for seat in due),
        ]

    def save(self, **instead: Any) -> Fields:
        sim = self._context.sim
        bits = sim.players["statuses"]
        if self._enemies_have_any:
            bits = np.concatenate([bits, sim.enemies["statuses"] * (sim.enemies["id"] != 0)])
        if len(rows := bits.nonzero()[0]):
            index, columns = (bits[rows, None] >> self._columns & 1).nonzero()
            instead["held"] = self._cells[rows[index], columns]
        return super().save(**instead)


def _status_row(code: int, who: int, name: int, stacks: int, ends_tick: int, by: int) -> Row:
    return code, who, name, stacks, or_none(ends_tick, NEVER), or_none(by)
