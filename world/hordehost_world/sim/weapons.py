"""The state of a world's weapons: projectiles, and the rewind's history."""

from typing import Any

import numpy as np

from hordehost_protocol.events import EVENTS, Event, ProjectileLaunched, Row
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_protocol.wire.units import to_cm
from hordehost_world.crowd.arrays import row_type, with_room_for
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim import log, records
from hordehost_world.sim.kernels.weapons.mounts import fire_mounts
from hordehost_world.sim.kernels.weapons.projectiles import step_projectiles
from hordehost_world.sim.kernels.weapons.rewind import record_players
from hordehost_world.sim.kernels.weapons.strips import new_strips
from hordehost_world.sim.records import IN_FLIGHT, NOBODY, SHOT, TickContext, WeaponArrays, or_none
from hordehost_world.sim.tables import AIMED_SHOT, MELEE, PROJECTILE, TARGETS_MAX, WorldTables

_step_projectiles = unchecked(step_projectiles)
_fire_mounts, _record_players = unchecked(fire_mounts), unchecked(record_players)
_ShotRow = row_type(SHOT)
_NO_STRIPS = new_strips(0)
_COPIED = ["blast_m", "falloff", "pierce", "targets", "through_walls"]
"""A projectile that was stored without these figures takes them from its weapon."""


class Weapons(Persistent):
    counts: Saved[Array]
    _history: Saved[Array]
    _shots: Saved[Array]

    def __init__(self, tables: WorldTables, context: TickContext, reader: log.LogReader) -> None:
        self._table, self._context, self._reader = tables.weapons, context, reader
        weapons, config = tables.weapons, tables.config[0]
        self._enemies_shoot = bool(tables.abilities.abilities["speed_mps"][:, AIMED_SHOT].any())
        self._is_indexed = len(tables.automatic) > 0
        self._seats, self._burst_ticks = len(tables.starts), int(config["burst_ticks"])
        self.rewinds_players = bool(config["rewinds_players"])
        depth = config["rewind_ticks"] + self.rewinds_players
        self._history = np.zeros((0, 1 + 3 * depth), np.int16)
        self._shots = np.zeros(0, SHOT)
        self._hits = np.zeros(TARGETS_MAX, records.HIT)
        self.counts = np.zeros(2, np.int32)
        self._rows_each = self._burst_rows = self._launches = 0
        self.allow_for(weapons)
        reader.converters[log.PROJECTILE_LAUNCHED] = lambda _, row: EVENTS.row(self._launched(row))
        reader.converters[log.EXPLODED] = self._exploded

    def use(self, table: Array) -> None:
        """Take a table that has players' own weapons too. The world must then be resized."""
        self._table = table
        self.allow_for(table)

    def allow_for(self, weapons: Array) -> bool:
        """Count these among the weapons that may fire. Returns whether they need more room."""
        before = self._rows_each, self._burst_rows, self._launches
        # After a stall, one tick can bring a burst of each player's shots.
        bursts = 2 * self._burst_ticks / weapons["interval_ticks"] + 3
        pellets = self._seats * np.ceil(bursts) * weapons["pellets"]
        wide = (weapons["type"] == MELEE) | (weapons["blast_m"] > 0)
        rows = 2 + log.ROWS_PER_HIT * np.where(wide, weapons["targets"], weapons["pierce"] + 1)
        self._rows_each = int(rows.max(initial=self._rows_each))
        flies = weapons["type"] == PROJECTILE
        self._burst_rows = int((pellets * np.where(flies, 2, rows)).max(initial=self._burst_rows))
        self._launches = int((pellets * flies).max(initial=self._launches))
        return before != (self._rows_each, self._burst_rows, self._launches)

    def log_rows(self) -> int:
        """The most that weapons can log in one call of a kernel."""
        return self._burst_rows + self._rows_each

    def resize(self) -> None:
        """Make room for the pool as it is, and for all that the next tick can launch."""
        slots = len(self._context.sim.enemies)
        history = slots * (self._history.shape[1] > 1) + self._seats * self.rewinds_players
        self._spare_shots = 1 + self._launches + slots * self._enemies_shoot
        self._history = with_room_for(self._history, history)
        self._shots = with_room_for(self._shots, self.counts.item(IN_FLIGHT) + self._spare_shots)
        common = self._table, self._history[:history], self._shots, self.counts, self._hits
        self.arrays = WeaponArrays(*common, _NO_STRIPS)
        self._flight = WeaponArrays(*common, new_strips(slots)) if self._is_indexed else self.arrays

    def step_projectiles(self) -> list[Row]:
        context, done = self._context, 0
        events: list[Row] = []
        while True:
            arrays = context.ground, context.sim, self._flight
            done, count = _step_projectiles(*arrays, done, self._rows_each, context.now)
            events += self._reader.read(count) if count else ()
            if done == self.counts.item(IN_FLIGHT):
                break
        if done + self._spare_shots > len(self._shots):
            self.resize()
        return events

    @property
    def in_flight(self) -> Array:
        return self._shots[: self.counts.item(IN_FLIGHT)]

    def keep_spare_shots(self) -> None:
        if self.counts.item(IN_FLIGHT) + self._spare_shots > len(self._shots):
            self.resize()

    def fire_mounts(self, mounts: Array, ready_ticks: Array) -> list[Row]:
        """Fire those that are ready and have a target."""
        context, done = self._context, 0
        events: list[Row] = []
        while done < len(mounts):
            arrays = context.ground, context.sim, self.arrays, mounts, ready_ticks
            room = self._burst_rows, self._spare_shots
            done, count = _fire_mounts(*arrays, done, *room, context.now)
            events += self._reader.read(count) if count else ()
            if count or done < len(mounts):
                self.keep_spare_shots()
        return events

    def record_players(self) -> None:
        """Call it first in each tick, if it `rewinds_players`."""
        _record_players(self._context.sim.players, self.arrays.history, self._context.now)

    def forget_shooter(self, seat: int) -> None:
        """Whoever takes a seat next gets no credit for its last player's projectiles."""
        seats = self._shots["seat"]
        seats[seats == seat] = NOBODY
        if self.rewinds_players:
            self._history[seat, 0] = 0

    def _exploded(self, code: int, seat: int | None, x: int, y: int, z: int, both: int) -> Row:
        radius_cm, row = divmod(both, log.WEAPON_ROWS)
        return code, seat, self._table["name"].item(row), [x, y, z], radius_cm

    def _launched(self, row: int) -> ProjectileLaunched:
        shot = _ShotRow._make(self._shots.item(row))
        seat, enemy, speed = or_none(shot.seat), or_none(shot.enemy), shot.speed_mps
        position = to_cm(shot.x_m, shot.y_m, shot.z_m)
        velocity = to_cm(speed * shot.dir_x, speed * shot.dir_y, speed * shot.dir_z)
        gravity, radius = round(shot.gravity_mps2 * 100), round(shot.radius_m * 100)
        flight = position, velocity, gravity, radius, self._context.now
        return ProjectileLaunched(shot.id, shot.look, seat, enemy, *flight)

    def facts(self) -> list[Event]:
        """The projectiles in flight."""
        return [*map(self._launched, range(self.counts.item(IN_FLIGHT)))]

    def save(self, **instead: Any) -> Fields:
        """Without the spare rows."""
        arrays, flying = self.arrays, self._shots[: self.counts.item(IN_FLIGHT)]
        return super().save(history=arrays.history, shots=flying, **instead)

    def after_load(self) -> None:
        shots = self._shots
        for row in ((shots["weapon"] != NOBODY) & (shots["targets"] == 0)).nonzero()[0]:
            shots[_COPIED][row] = self._table[_COPIED][shots["weapon"][row]]
        # The figures that a projectile was fired with may be those of no weapon any more.
        hits = np.where(shots["blast_m"] > 0, shots["targets"], shots["pierce"] + 1).max(initial=0)
        self._rows_each = max(self._rows_each, 2 + log.ROWS_PER_HIT * int(hits))
