"""What can be asked of a world's enemies and done to them, by id.

An id must be one of `ids` unless a method says otherwise. A kind or a spawner is its row of the
tables. Rows that a method returns are events, which the caller must pass on.
"""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol.events import Row, Shielded, Spawned
from hordehost_protocol.wire.state import DEAD, ENEMY_STATES, ENTERING, GRABBING
from hordehost_world import crowd
from hordehost_world.crowd.arrays import row_type
from hordehost_world.crowd.body import FLYING
from hordehost_world.jit import Array, Record, unchecked
from hordehost_world.nav import Spot
from hordehost_world.sim.abilities import Abilities, Scales
from hordehost_world.sim.kernels.damage import damage_enemy, heal, help_victim, land_on_enemy, push
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import ENEMY, NOBODY, WANDER, TickContext
from hordehost_world.sim.tables import KIND, WorldTables

_EnemyRow = row_type(ENEMY)
_land, _help_victim = unchecked(land_on_enemy), unchecked(help_victim)
_FROM_KIND = [field for field in KIND.names or () if field in (crowd.BODY.names or ())]


class SpawnParams(NamedTuple):
    """What sets one enemy apart from its kind, with every multiplier applied."""

    kind: int
    spot: Spot
    health: float
    speed_mps: float
    damage: float
    arrive_tick: int
    expire_tick: int
    spawner: int
    behavior: int
    waypoint: int
    lane_m: float


class WorldEnemies:
    def __init__(
        self,
        tables: WorldTables,
        context: TickContext,
        reader: LogReader,
        pool: Pool,
        abilities: Abilities,
    ) -> None:
        self._context, self._reader, self._pool, self._abilities = context, reader, pool, abilities
        self._new_bodies = np.zeros(len(tables.kinds), crowd.BODY)
        self._new_bodies["mode"], self._new_bodies["goal_poly"] = crowd.STILL, -1
        self._new_bodies[_FROM_KIND] = tables.kinds[_FROM_KIND]
        self.ids: Collection[int] = pool.slots
        """Of all in the world, corpses included, oldest first."""
        self.casters: Collection[int] = abilities.rows
        """The ids of those that have abilities, or a modifier that acts."""
        self.kind_has_abilities: list[int] = tables.abilities.traits["has_abilities"].tolist()
        self._have_senses = bool(tables.senses.kinds["has_senses"].any())

    # Coming and going.

    @property
    def last_id(self) -> int:
        return self._pool.last_id

    def spawn(self, event: Spawned, params: SpawnParams) -> None:
        """Fill a slot that `World.acquire` took. Nothing of the slot's last enemy remains."""
        pool, spot = self._pool, params.spot
        slot = pool.slots[event.id]
        pool.spawns[slot] = event
        pool.enemies[slot] = _EnemyRow(
            id=event.id,
            kind=params.kind,
            state=ENTERING,
            target=NOBODY,
            health=params.health,
            damage=params.damage,
            until_tick=params.arrive_tick,
            expire_tick=params.expire_tick,
            spawner=params.spawner,
            behavior=params.behavior,
            waypoint=params.waypoint,
            lane_m=params.lane_m,
            home_poly=spot.poly,
            home_x_m=spot.x,
            home_z_m=spot.z,
            can_walk=params.speed_mps > 0,
            modifiers=event.modifiers.bit_count(),
        )
        pool.bodies[slot] = self._new_bodies[params.kind]
        pool.spots[slot], pool.speeds_mps[slot] = spot, params.speed_mps

    def add_abilities(self, spawn: Spawned, scales: Scales, power: float) -> None:
        """Call it after `spawn` if there are modifiers or the kind has abilities."""
        self._abilities.add(spawn, self._pool.slots[spawn.id], scales, power)

    def remove(self, enemy_id: int) -> bool:
        """Free its slot. Returns whether clients had a telegraph of its."""
        self._pool.release(enemy_id)
        return enemy_id in self.casters and self._abilities.remove(enemy_id)

    # One enemy.

    def is_living(self, enemy_id: int) -> bool:
        """Of any id."""
        slot = self._pool.slots.get(enemy_id)
        return slot is not None and self._pool.states.item(slot) != DEAD

    def spawn_of(self, enemy_id: int) -> Spawned:
        return Spawned._make(self._pool.spawns.item(self._pool.slots[enemy_id]))

    def kind_of(self, enemy_id: int) -> int:
        """The name of the kind that it now is."""
        return int(self._pool.spawns["kind"].item(self._pool.slots[enemy_id]))

    def spawner_of(self, enemy_id: int) -> int:
        spawner: int = self._pool.spawners.item(self._pool.slots[enemy_id])
        return spawner

    def spot(self, enemy_id: int) -> Spot:
        return Spot._make(self._pool.spots.item(self._pool.slots[enemy_id]))

    def is_airborne(self, enemy_id: int) -> bool:
        """Whether it flies or is on a link, so that its spot is not on the ground."""
        return bool(self._pool.bodies[self._pool.slots[enemy_id]]["steer_kind"] >= FLYING)

    def health(self, enemy_id: int) -> float:
        return float(self._record(enemy_id)["health"])

    def state(self, enemy_id: int) -> str:
        return ENEMY_STATES[int(self._record(enemy_id)["state"])]

    def target_of(self, enemy_id: int) -> int | None:
        """The seat that it is after."""
        seat = int(self._record(enemy_id)["target"])
        return None if seat == NOBODY else seat

    def scales_of(self, caster_id: int) -> Scales:
        return self._abilities.scales_of(caster_id)

    def is_stuck(self, enemy_id: int) -> bool:
        """Whether it has got nowhere for `stuck_timeout`."""
        return bool(self._record(enemy_id)["is_stuck"])

    def reset_stuck(self, enemy_id: int) -> None:
        enemy, body = self._record(enemy_id), self._pool.bodies[self._pool.slots[enemy_id]]
        enemy["is_stuck"] = enemy["check_m"] = body["stuck_s"] = body["jammed_s"] = 0

    def damage(
        self,
        enemy_id: int,
        amount: float,
        damage_type: int,
        by: int | None = None,
        may_wait: bool = False,
    ) -> list[Row]:
        """`by` is a seat. If it `may_wait`, the rules see it first. Nothing hurts the dead."""
        sim, now = self._context.sim, self._context.now
        if amount > 0 and self.is_living(enemy_id):
            seat = by if by in sim.players["seated"].nonzero()[0].tolist() else NOBODY
            slot = self._pool.slots[enemy_id]
            damage_enemy(sim, slot, float(amount), damage_type, seat, NOBODY, may_wait, now)
        return self._reader.drain()

    def land(self, due: Row, amount: float) -> list[Row]:
        """Let the damage of an `ENEMY_DAMAGE_DUE` land, as that amount."""
        _, enemy_id, _, damage_type, by, weak_point = due
        if self.is_living(enemy_id):
            context, slot = self._context, self._pool.slots[enemy_id]
            _land(context.sim, slot, amount, damage_type, by, weak_point, context.now)
        return self._reader.drain()

    def heal(self, enemy_id: int, amount: float) -> float:
        """Up to the health that it spawned with. Returns the gain: 0 if it is dead or gone."""
        if not self.is_living(enemy_id):
            return 0.0
        return heal(self._record(enemy_id), amount, self.spawn_of(enemy_id).health)

    def set_shield(self, enemy_id: int, points: float) -> Shielded:
        enemy = self._record(enemy_id)
        enemy["shield"] = points
        return Shielded(enemy_id, math.ceil(enemy["shield"]))

    def set_behavior(self, enemy_id: int, behavior: int) -> None:
        enemy = self._record(enemy_id)
        enemy[_own_behavior(enemy)] = behavior

    def push(self, enemy_id: int, x_mps: float, z_mps: float) -> None:
        body = self._pool.bodies[self._pool.slots[enemy_id]]
        push(body, x_mps, z_mps, speed_mps := math.sqrt(x_mps * x_mps + z_mps * z_mps))
        if self._record(enemy_id)["state"] == GRABBING:
            _help_victim(self._context.sim.players, enemy_id, NOBODY, 0.0, speed_mps)

    def use(self, enemy_id: int, ability: int, at: Spot, tick: int) -> list[Row] | None:
        """Start an ability that a living enemy's kind has. None if it cannot now."""
        return self._abilities.use(enemy_id, ability, at, tick)

    def inherit_goals(self, child_id: int, parent_id: int) -> None:
        """Have a child take up its parent's route and assignment, and know who hurt the parent."""
        child, parent = self._record(child_id), self._record(parent_id)
        child["behavior"] = parent[_own_behavior(parent)]
        for field in ("waypoint", "lane_m", "assigned", "assigned_tick", "hurt_by"):
            child[field] = parent[field]

    def _record(self, enemy_id: int) -> Record:
        return self._pool.enemies[self._pool.slots[enemy_id]]

    # Many enemies.

    def assign(self, enemy_ids: Iterable[int], seats: Iterable[int], until_tick: int) -> None:
        """Until that tick, these enemies go for the nearest of these players, aggro radius or not.

        While none of those can be reached, or with no seats, they choose as usual. Enemies that
        are gone are skipped.
        """
        slots = [slot for slot in map(self._pool.slots.get, enemy_ids) if slot is not None]
        enemies = self._pool.enemies
        enemies["assigned"][slots] = sum(1 << seat for seat in set(seats))
        enemies["assigned_tick"][slots], enemies["target"][slots] = until_tick, NOBODY

    def of_spawner(self, spawner: int) -> list[int]:
        """The ids of one spawner's enemies, corpses included, oldest first."""
        ids = self._pool.ids
        return sorted(ids[(ids != 0) & (self._pool.spawners == spawner)].tolist())

    def living_kinds(self, spawner: int | None = None) -> Array:
        """The kind of each living enemy, of one spawner or of all."""
        return self._pool.kinds.take(self._living_slots(spawner))

    def living_spawns(self, spawner: int, fields: list[str]) -> Iterator[tuple[Any, Spot]]:
        """For each of a spawner's living enemies, these fields of its `spawned`, and its spot."""
        pool, slots = self._pool, self._living_slots(spawner)
        spots = map(Spot._make, pool.spots[slots].tolist())
        return zip(pool.spawns[fields][slots].tolist(), spots, strict=True)

    def living_ids(self, near: Iterable[float] | None = None, within_m: float = 0.0) -> list[int]:
        """Oldest first: all, or those within a distance of an (x, y, z)."""
        pool, slots = self._pool, self._living_slots()
        if near is not None:
            axes = zip(("x_m", "y_m", "z_m"), near, strict=True)
            dx, dy, dz = (pool.bodies[axis][slots].astype(np.float64) - at for axis, at in axes)
            slots = slots[np.sqrt(dx * dx + dy * dy + dz * dz) <= within_m]
        return sorted(pool.ids[slots].tolist())

    def distances_m(self, spots: Iterable[Spot], enemy_ids: Iterable[int] | None = None) -> Array:
        """In the ground plane, with a row for each spot and a column for each enemy.

        Without ids, the enemies are all the living that neither wander nor are unaware.
        """
        pool, places = self._pool, np.array([*spots], np.float64).reshape(-1, 4)
        if enemy_ids is None:
            slots = self._living_slots()
            slots = slots[pool.enemies["behavior"].take(slots) != WANDER]
            if self._have_senses:
                found = pool.enemies.take(slots)
                slots = slots[(found["keeps_target"] == 0) | (found["target"] != NOBODY)]
        else:
            slots = np.array([pool.slots[enemy_id] for enemy_id in enemy_ids], np.intp)
        _, x, _, z = places.T[:, :, None]
        dx, dz = pool.bodies["x_m"][slots] - x, pool.bodies["z_m"][slots] - z
        distances_m: Array = np.sqrt(dx * dx + dz * dz)
        return distances_m

    def spawn_records(self) -> Array:
        """The `spawned` event of each enemy, as an array of records in the order of the table."""
        return self._pool.spawns.take(self._pool.ids.nonzero()[0])

    def _living_slots(self, spawner: int | None = None) -> Array:
        pool = self._pool
        found = (pool.ids != 0) & (pool.states != DEAD)
        found = found if spawner is None else found & (pool.spawners == spawner)
        slots: Array = found.nonzero()[0]
        return slots


def _own_behavior(enemy: Record) -> str:
    """The field that has it."""
    return "own_behavior" if enemy["is_directed"] else "behavior"


@lru_cache(maxsize=1024)
def shown_health(health: float) -> int:
    """Health as clients see it: whole points, rounded up so that the living never show 0."""
    return math.ceil(np.float32(health))
