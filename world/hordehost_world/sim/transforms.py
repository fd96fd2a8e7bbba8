"""Making an enemy another kind, and what must be remembered of it for that."""

import numpy as np

from hordehost_protocol.events import Row, Spawned, Transformed
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.crowd import BODY
from hordehost_world.crowd.arrays import record, with_room_for
from hordehost_world.crowd.body import FLYING, UNPLANNED
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim.abilities import Abilities, Scales
from hordehost_world.sim.kernels.statuses import take_effect
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import TickContext
from hordehost_world.sim.senses import Senses
from hordehost_world.sim.tables import KIND

ORDERED = record(health="f8", speed="f8", damage="f8", id="i4", kind="i4")
"""The scales and the name of the kind with which the enemy of that id was ordered."""
UNSCALED = Scales(1.0, 1.0, 1.0)
_FROM_KIND = [field for field in KIND.names or () if field in (BODY.names or ())]
_take_effect = unchecked(take_effect)


class Transforms(Persistent):
    _ordered: Saved[Array]
    """By slot. It grows only when there is something to `remember`."""

    def __init__(
        self, context: TickContext, pool: Pool, abilities: Abilities, senses: Senses
    ) -> None:
        self._context, self._pool, self._abilities, self._senses = context, pool, abilities, senses
        self._ordered = np.zeros(0, ORDERED)

    def remember(self, enemy_id: int, scales: Scales, kind_name: int) -> None:
        """For a new enemy that may be transformed, unless it is `UNSCALED`."""
        slot = self._pool.slots[enemy_id]
        self._ordered = with_room_for(self._ordered, slot + 1)
        self._ordered[slot] = *scales, enemy_id, kind_name

    def scales_of(self, enemy_id: int) -> Scales:
        return Scales(*row[:3]) if (row := self._row(enemy_id)) else UNSCALED

    def first_kind(self, enemy_id: int, kind_name: int) -> int:
        """The name of the kind as which it spawned, given that of its kind now."""
        return row[4] if len(self._ordered) and (row := self._row(enemy_id)) else kind_name

    def _row(self, enemy_id: int) -> tuple[float, float, float, int, int] | None:
        slot = self._pool.slots[enemy_id]
        is_known = slot < len(self._ordered) and self._ordered["id"].item(slot) == enemy_id
        return self._ordered.item(slot) if is_known else None

    def apply(
        self, event: Transformed, kind: int, speed_mps: float, damage: float, power: float
    ) -> list[Row]:
        """For a living enemy that holds no player. Returns the events that this causes."""
        pool, sim, slot = self._pool, self._context.sim, self._pool.slots[event.id]
        enemy, body, spawn = pool.enemies[slot], pool.bodies[slot], pool.spawns[slot]
        scales = self.scales_of(event.id)
        self.remember(event.id, scales, self.first_kind(event.id, int(spawn["kind"])))
        enemy["health"] = float(enemy["health"]) * event.health / int(spawn["health"])
        spawn["kind"], spawn["speed"], spawn["health"] = event.kind, event.speed, event.health
        pool.set_kind(slot, kind)
        enemy["damage"], enemy["can_walk"] = damage, speed_mps > 0
        for field in _FROM_KIND:
            if field != "stop_m" or not enemy["stall_tick"]:  # The idle have their own.
                body[field] = sim.kinds[kind][field]
        body["speed_mps"] = enemy["full_speed_mps"] = speed_mps
        if enemy["statuses"]:
            _take_effect(sim, len(sim.players) + slot)
        if body["steer_kind"] < FLYING:
            body["steer_kind"] = UNPLANNED
        enemy["is_stuck"] = enemy["check_m"] = body["stuck_s"] = body["jammed_s"] = 0
        self._senses.change_kind(event.id, kind)
        self._abilities.add(Spawned._make(spawn.item()), slot, scales, power)
        return self._abilities.restart(event.id) if event.id in self._abilities.rows else []
