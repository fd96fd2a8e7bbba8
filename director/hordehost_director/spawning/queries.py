"""What is on the field, read from the pool's arrays when a director asks."""

import numpy as np

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.spawning.orders import Order
from hordehost_protocol.wire.state import DEAD
from hordehost_world.jit import Array
from hordehost_world.nav import Spot
from hordehost_world.sim.world import World

_PARTS = 1000
"""Costs are added as whole thousandths, so that no order of adding changes a total."""


class EnemyQueries:
    def __init__(self, compiled: CompiledScenario, world: World) -> None:
        self._world, self._rows = world, compiled.kind_rows
        self._costs = [round(kind.cost * _PARTS) for kind in compiled.scenario.kinds.values()]
        self._cost_column = np.array(self._costs, np.int64)

    def living(self, spawner_index: int | None = None) -> Array:
        """The slots of one spawner's living enemies, or of everyone's."""
        pool = self._world.pool
        found = (pool.ids != 0) & (pool.states != DEAD)
        if spawner_index is not None:
            found &= pool.posts == spawner_index
        slots: Array = found.nonzero()[0]
        return slots

    def threat(self, slots: Array, orders: list[Order]) -> float:
        """The cost of the kinds of some enemies and some orders."""
        parts = int(self._cost_column.take(self._world.pool.enemies["kind"].take(slots)).sum())
        return (parts + sum(self._costs[self._rows[order.kind]] for order in orders)) / _PARTS

    def gaps_m(self, slots: Array, spots: list[Spot]) -> Array:
        """In the ground plane, with a row for each spot and a column for each slot."""
        bodies, places = self._world.pool.bodies, np.array(spots, np.float64).reshape(-1, 4)
        dx, dz = bodies["x_m"][slots] - places[:, 1:2], bodies["z_m"][slots] - places[:, 3:4]
        gaps_m: Array = np.sqrt(dx * dx + dz * dz)
        return gaps_m

    def spot(self, slot: int) -> Spot:
        return Spot._make(self._world.pool.bodies[["poly", "x_m", "y_m", "z_m"]].item(slot))
