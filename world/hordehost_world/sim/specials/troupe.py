"""A world's actors, as Python code uses them."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Event, Row, Shielded, Spawned, Telegraphed
from hordehost_protocol.wire.units import modifier_bits, to_cm
from hordehost_world.jit import unchecked
from hordehost_world.nav import Spot
from hordehost_world.sim import log
from hordehost_world.sim.specials.records import ACTOR, CHARGE, SHOT
from hordehost_world.sim.specials.step import beside, perform
from hordehost_world.sim.storage import pack_array, unpack_array

if TYPE_CHECKING:
    from hordehost_world.sim.world import World

_EXPLOSIVE, _REGENERATING = modifier_bits(["explosive"]), modifier_bits(["regenerating"])
_perform = unchecked(perform)
_NESTS = [
    *((eighths / 8, radii) for radii in (1.05, 2.1) for eighths in (2, 6, 0, 4, 1, 5, 3, 7)),
    (0.0, 0.0),
]
"""Where children are tried, in order: turns from the parent's facing, and radii of a child."""


class Scales(NamedTuple):
    health: float
    speed: float
    damage: float


class Troupe:
    def __init__(self, world: "World") -> None:
        self._world, self._repertoire = world, world.blueprint.repertoire
        self.special_kinds: list[int] = self._repertoire.traits["special"].tolist()
        self._storage = np.zeros(0, ACTOR)
        self.rows: dict[int, int] = {}
        """The row of each actor, by id. The rows in use come first."""

    def enlist(self, spawn: Spawned, kind: int, scales: Scales, power: float) -> None:
        """Make a new enemy an actor, if its kind or its modifiers need that."""
        acting = spawn.modifiers & _EXPLOSIVE, spawn.modifiers & _REGENERATING
        if not (self.special_kinds[kind] or any(acting)):
            return
        row = self.rows[spawn.id] = len(self.rows)
        if row == len(self._storage):
            self._storage = np.concatenate([self._storage, np.zeros(row + 8, ACTOR)])
        self._storage[row] = 0
        actor = self._storage[row]
        actor["health_scale"], actor["speed_scale"], actor["damage_scale"] = scales
        actor["id"], actor["slot"] = spawn.id, self._world.pool.slots[spawn.id]
        actor["explosive"], actor["regenerating"] = acting
        actor["last_health"] = self._world.pool.enemies["health"][actor["slot"]]
        actor["power"], actor["spin"] = power, 1 if spawn.id % 2 else -1

    def dismiss(self, enemy_id: int) -> bool:
        """Forget an actor. Returns whether clients had a telegraph of its."""
        row, last = self.rows.pop(enemy_id), len(self.rows)
        shown = bool(self._storage[row]["shown"])
        if row != last:
            self._storage[row] = self._storage[last]
            self.rows[int(self._storage[row]["id"])] = row
        return shown

    def step(self, now: int) -> list[Row]:
        """The actors' share of tick `now`, after the world's. Returns its events."""
        world, actors = self._world, self._storage[: len(self.rows)]
        setting = world.mesh.ground, world.scene, world.armory.arsenal, self._repertoire
        events: list[Row] = []
        done = 0
        while done < len(actors):
            done, count = _perform(*setting, actors, world.pool.spawns, done, now)
            events += map(self._completed, world.logged(count)) if count else ()
        return events

    def _completed(self, row: Row) -> Row:
        if row[0] == log.TELEGRAPHED:
            return EVENTS.row(self._telegraph(row[1]))
        return (*row[:2], bool(row[2])) if row[0] == log.TELEGRAPH_ENDED else row

    def _telegraph(self, enemy_id: int) -> Telegraphed:
        actor = dict(zip(ACTOR.names or (), self._storage.item(self.rows[enemy_id]), strict=True))
        kind = self._world.pool.enemies["kind"].item(actor["slot"])
        ability = self._repertoire.abilities[kind, actor["form"]]
        dt_s = self._world.blueprint.rules["dt_s"].item(0)
        return Telegraphed(
            enemy_id,
            int(ability["telegraph"]),
            actor["form"] in (CHARGE, SHOT),
            to_cm(actor["x_m"], actor["y_m"], actor["z_m"]),
            to_cm(actor["mark_x_m"], actor["mark_y_m"], actor["mark_z_m"]),
            round(float(ability["radius_m"]) * 100),
            round(int(ability["warning_ticks"]) * dt_s * 100),
            actor["until_tick"],
        )

    def shield(self, enemy_id: int, points: float) -> Shielded:
        pool = self._world.pool
        pool.enemies["shield"][pool.slots[enemy_id]] = points
        return _shielded(enemy_id, pool.enemies["shield"].item(pool.slots[enemy_id]))

    def facts(self) -> list[Event]:
        """The telegraphs that show, and the shields that are up."""
        actors, enemies = self._storage[: len(self.rows)], self._world.pool.enemies
        shielded = enemies[(enemies["shield"] > 0) & (enemies["id"] != 0)]
        return [
            *map(self._telegraph, actors["id"][actors["shown"] != 0].tolist()),
            *map(_shielded, shielded["id"].tolist(), shielded["shield"].tolist()),
        ]

    def scales_of(self, enemy_id: int) -> Scales:
        return Scales(*self._storage.item(self.rows[enemy_id])[:3])

    def nests(self, parent_id: int, radius_m: float, count: int) -> list[Spot]:
        """Up to `count` spots for children: a step from the parent, and clear of each other."""
        pool, ground = self._world.pool, self._world.mesh.ground
        spots: list[Spot] = []
        for turns, radii in _NESTS:
            spot = Spot(
                *beside(ground, pool.bodies, pool.slots[parent_id], turns, radii * radius_m)
            )
            offsets = [(spot.x - other.x, spot.z - other.z) for other in spots]
            if spot.poly >= 0 and all(x * x + z * z >= 4 * radius_m * radius_m for x, z in offsets):
                spots.append(spot)
            if len(spots) == count:
                break
        return spots

    def follow(self, child_id: int, parent_id: int) -> None:
        """Have a child take up its parent's route and assignment."""
        pool = self._world.pool
        child, parent = (pool.enemies[pool.slots[enemy]] for enemy in (child_id, parent_id))
        for field in ("behavior", "waypoint", "lane_m", "assigned", "assigned_tick"):
            child[field] = parent[field]

    def save(self) -> Any:
        return pack_array(self._storage[: len(self.rows)]) if self.rows else None

    def load(self, saved: Any) -> None:
        self._storage = unpack_array(saved, ACTOR) if saved else np.zeros(0, ACTOR)
        self.rows = {enemy: row for row, enemy in enumerate(self._storage["id"].tolist())}


def _shielded(enemy_id: int, points: float) -> Shielded:
    return Shielded(enemy_id, math.ceil(points))
