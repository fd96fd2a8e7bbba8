"""The state of a world's weapons: projectiles, and the rewind's history."""

from typing import Any

import numpy as np

from hordehost_protocol.events import EVENTS, Event, ProjectileLaunched, Row
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_protocol.wire.units import to_cm
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim import log, records
from hordehost_world.sim.kernels.weapons.projectiles import step_projectiles
from hordehost_world.sim.records import IN_FLIGHT, NOBODY, SHOT, TickContext, WeaponArrays
from hordehost_world.sim.tables import AIMED_SHOT, MELEE, PROJECTILE, TARGETS_MAX, WorldTables

_step_projectiles = unchecked(step_projectiles)


class Weapons(Persistent):
    counts: Saved[Array]
    _history: Saved[Array]
    _shots: Saved[Array]

    def __init__(self, tables: WorldTables, context: TickContext, reader: log.LogReader) -> None:
        self._table, self._context, self._reader = tables.weapons, context, reader
        weapons, config = tables.weapons, tables.config[0]
        self._enemies_shoot = bool(tables.abilities.abilities["speed_mps"][:, AIMED_SHOT].any())
        self._history = np.zeros((0, 1 + 3 * config["rewind_ticks"]), np.int16)
        self._shots = np.zeros(0, SHOT)
        self._hits = np.zeros(TARGETS_MAX, records.HIT)
        self.counts = np.zeros(2, np.int32)
        # After a stall, one tick can bring a burst of each player's shots.
        bursts = 2 * config["burst_ticks"] / weapons["interval_ticks"] + 3
        pellets = len(tables.starts) * np.ceil(bursts) * weapons["pellets"]
        wide = (weapons["type"] == MELEE) | (weapons["blast_m"] > 0)
        rows = 2 + log.ROWS_PER_HIT * np.where(wide, weapons["targets"], weapons["pierce"] + 1)
        self._rows_each = int(rows.max())
        flies = weapons["type"] == PROJECTILE
        self._burst_rows = int((pellets * np.where(flies, 2, rows)).max())
        self._launches = int((pellets * flies).max())
        reader.converters[log.PROJECTILE_LAUNCHED] = lambda _, row: EVENTS.row(self._launched(row))
        reader.converters[log.EXPLODED] = self._exploded

    def log_rows(self) -> int:
        """The most that weapons can log in one call of a kernel."""
        return self._burst_rows + self._rows_each

    def resize(self) -> None:
        """Make room for the pool as it is, and for all that the next tick can launch."""
        slots = len(self._context.sim.enemies)
        history = slots * (self._history.shape[1] > 1)
        self._spare_shots = 1 + self._launches + slots * self._enemies_shoot
        self._history = with_room_for(self._history, history)
        self._shots = with_room_for(self._shots, self.counts.item(IN_FLIGHT) + self._spare_shots)
        per_slot = self._history[:history]
        self.arrays = WeaponArrays(self._table, per_slot, self._shots, self.counts, self._hits)

    def step_projectiles(self) -> list[Row]:
        context, done = self._context, 0
        events: list[Row] = []
        while True:
            arrays = context.ground, context.sim, self.arrays
            done, count = _step_projectiles(*arrays, done, self._rows_each, context.now)
            events += self._reader.read(count) if count else ()
            if done == self.counts.item(IN_FLIGHT):
                break
        if done + self._spare_shots > len(self._shots):
            self.resize()
        return events

    def forget_shooter(self, seat: int) -> None:
        """Whoever takes a seat next gets no credit for its last player's projectiles."""
        seats = self._shots["seat"]
        seats[seats == seat] = NOBODY

    def _exploded(self, code: int, seat: int | None, x: int, y: int, z: int, row: int) -> Row:
        weapon = self._table[row]
        return code, seat, int(weapon["name"]), [x, y, z], round(float(weapon["blast_m"]) * 100)

    def _launched(self, row: int) -> ProjectileLaunched:
        shot = dict(zip(SHOT.names or (), self._shots.item(row), strict=True))
        seat, enemy = (None if shot[who] == NOBODY else shot[who] for who in ("seat", "enemy"))
        position = to_cm(shot["x_m"], shot["y_m"], shot["z_m"])
        velocity = to_cm(*(shot["speed_mps"] * shot[f"dir_{axis}"] for axis in "xyz"))
        gravity, radius = round(shot["gravity_mps2"] * 100), round(shot["radius_m"] * 100)
        flight = position, velocity, gravity, radius, self._context.now
        return ProjectileLaunched(shot["id"], shot["look"], seat, enemy, *flight)

    def facts(self) -> list[Event]:
        """The projectiles in flight."""
        return [*map(self._launched, range(self.counts.item(IN_FLIGHT)))]

    def save(self, **instead: Any) -> Fields:
        """Without the spare rows."""
        arrays, flying = self.arrays, self._shots[: self.counts.item(IN_FLIGHT)]
        return super().save(history=arrays.history, shots=flying, **instead)
