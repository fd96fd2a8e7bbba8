"""A world's weapons, as Python code uses them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from hordehost_protocol.events import EVENTS, Burning, Event, ProjectileLaunched, Row, Slowed
from hordehost_protocol.wire.state import DEAD
from hordehost_protocol.wire.units import to_cm
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim import log
from hordehost_world.sim.arms import flight
from hordehost_world.sim.arms.records import (
    AILMENT,
    FLYING,
    HIT,
    MELEE,
    PROJECTILE,
    SHOT,
    TARGETS_MAX,
    Arsenal,
)
from hordehost_world.sim.records import NOBODY
from hordehost_world.sim.storage import pack_array, unpack_array

if TYPE_CHECKING:
    from hordehost_world.sim.world import World

_fly = unchecked(flight.fly)


class Armory:
    def __init__(self, world: "World") -> None:
        self._world, blueprint = world, world.blueprint
        self._weapons = weapons = blueprint.weapons
        rules = blueprint.rules[0]
        self._ails = bool(weapons["slow_ticks"].any() or weapons["burn_ticks"].any())
        self._enemies_shoot = blueprint.repertoire.has_projectiles()
        self._trails = np.zeros((0, 1 + 3 * rules["rewind_ticks"]), np.int16)
        self._ailments, self._shots = np.zeros(0, AILMENT), np.zeros(0, SHOT)
        self._hits = np.zeros(TARGETS_MAX, HIT)
        self.counts = np.zeros(2, np.int32)
        # After a stall, one tick can bring a burst of each player's shots.
        bursts = 2 * rules["burst_ticks"] / weapons["interval_ticks"] + 3
        pellets = len(blueprint.starts) * np.ceil(bursts) * weapons["pellets"]
        wide = (weapons["type"] == MELEE) | (weapons["blast_m"] > 0)
        rows = 2 + log.ROWS_PER_HIT * np.where(wide, weapons["targets"], weapons["pierce"] + 1)
        self._rows_each = int(rows.max())
        flies = weapons["type"] == PROJECTILE
        self._burst_rows = int((pellets * np.where(flies, 2, rows)).max())
        self._launches = int((pellets * flies).max())
        self.completions: dict[int, Callable[[Row], Row]] = {
            log.FIRED: lambda row: (*row[:5], bool(row[5])),
            log.PROJECTILE_LAUNCHED: lambda row: EVENTS.row(self._launched(row[1])),
            log.PROJECTILE_ENDED: lambda row: (*row[:2], row[2:5]),
            log.EXPLODED: self._exploded,
        }
        """For the events that a row of the log does not spell out."""

    def log_rows(self, slots: int) -> int:
        """The most that weapons can log in one call of a kernel."""
        return self._burst_rows + self._rows_each + self._ails * log.ROWS_PER_HIT * slots

    def bind(self) -> None:
        """Make room for the pool as it is, and for all that the next tick can launch."""
        slots = len(self._world.pool)
        trails, ailments = slots * (self._trails.shape[1] > 1), slots * self._ails
        self._spare_shots = 1 + self._launches + slots * self._enemies_shoot
        self._trails = _at_least(self._trails, trails)
        self._ailments = _at_least(self._ailments, ailments)
        self._shots = _at_least(self._shots, self.counts.item(FLYING) + self._spare_shots)
        per_slot = self._trails[:trails], self._ailments[:ailments]
        self.arsenal = Arsenal(self._weapons, *per_slot, self._shots, self.counts, self._hits)

    def fly(self, now: int) -> list[Row]:
        """Move the projectiles, before the rest of tick `now`. Returns the events."""
        world, done = self._world, 0
        events: list[Row] = []
        while True:
            setting = world.mesh.ground, world.scene, self.arsenal
            done, count = _fly(*setting, done, self._rows_each, now)
            events += world.logged(count) if count else ()
            if done == self.counts.item(FLYING):
                break
        if done + self._spare_shots > len(self._shots):
            self.bind()
        return events

    def disown(self, seat: int) -> None:
        """Whoever takes a seat next gets no credit for what its last player set going."""
        for seats in self._shots["seat"], self._ailments["burn_seat"]:
            seats[seats == seat] = NOBODY

    def _exploded(self, row: Row) -> Row:
        weapon = self._weapons[row[5]]
        return (*row[:2], int(weapon["name"]), row[2:5], round(float(weapon["blast_m"]) * 100))

    def _launched(self, row: int) -> ProjectileLaunched:
        shot = dict(zip(SHOT.names or (), self._shots.item(row), strict=True))
        seat, enemy = (None if shot[who] == NOBODY else shot[who] for who in ("seat", "enemy"))
        return ProjectileLaunched(
            *(shot["id"], shot["look"], seat, enemy),
            to_cm(shot["x_m"], shot["y_m"], shot["z_m"]),
            to_cm(*(shot["speed_mps"] * shot[f"way_{axis}"] for axis in "xyz")),
            *(round(shot["gravity_mps2"] * 100), round(shot["radius_m"] * 100), self._world.now),
        )

    def facts(self) -> list[Event]:
        """The projectiles in flight, and the slows and burns."""
        facts: list[Event] = [*map(self._launched, range(self.counts.item(FLYING)))]
        if self._ails:
            ailments, enemies = self.arsenal.ailments, self._world.pool.enemies
            living = (enemies["id"] != 0) & (enemies["state"] != DEAD)
            for ailment in ailments[living & (ailments["id"] == enemies["id"])]:
                enemy, share = int(ailment["id"]), round(float(ailment["slow_share"]) * 100)
                if ailment["slow_tick"]:
                    facts.append(Slowed(enemy, share, int(ailment["slow_tick"])))
                if ailment["burn_tick"]:
                    burn_type = self._weapons["burn_type"].item(ailment["burn_weapon"])
                    facts.append(Burning(enemy, burn_type, int(ailment["burn_tick"])))
        return facts

    def save(self) -> list[Any]:
        arsenal, flying = self.arsenal, self._shots[: self.counts.item(FLYING)]
        arrays = [pack_array(array) if len(array) else None for array in (arsenal.ailments, flying)]
        return [self.counts.tolist(), arsenal.trails.astype("<i2", copy=False).tobytes(), *arrays]

    def load(self, saved: list[Any]) -> None:
        self.counts[:], trails, ailments, flying = saved
        self._trails = np.frombuffer(trails, "<i2").reshape(-1, self._trails.shape[1]).copy()
        self._ailments = unpack_array(ailments, AILMENT) if ailments else np.zeros(0, AILMENT)
        self._shots = unpack_array(flying, SHOT) if flying else np.zeros(0, SHOT)


def _at_least(array: Array, rows: int) -> Array:
    if rows <= len(array):
        return array
    longer = np.zeros((rows * 3 // 2, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
