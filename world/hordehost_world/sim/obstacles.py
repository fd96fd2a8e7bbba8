"""What stands in enemies' way: solid objects, and doors with health."""

from collections.abc import Callable

import numpy as np

from hordehost_protocol.events import Event, Row
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world import crowd
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.crowd.body import FLYING, UNPLANNED
from hordehost_world.crowd.detours import DETOUR
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim.breakable_doors import BreakableDoors
from hordehost_world.sim.kernels.objects import obstacles
from hordehost_world.sim.kernels.objects.obstacles import HURTS, SHOOTS, ObstacleArrays
from hordehost_world.sim.kernels.objects.targets import TargetArrays
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.object_targets import ObjectTargets
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import TickContext
from hordehost_world.sim.solids import Solids
from hordehost_world.sim.tables import AIMED_SHOT, DEATH_BLAST, SHELL, WorldTables

_step_obstacles = unchecked(obstacles.step_obstacles)


class Obstacles(Persistent):
    """A world has one only if its scenario has a solid type of object or a door with health."""

    solids: Saved[Solids]
    doors: Saved[BreakableDoors]
    door_targets: Saved[ObjectTargets]
    _detours: Saved[Array]

    def __init__(
        self,
        tables: WorldTables,
        context: TickContext,
        reader: LogReader,
        pool: Pool,
        set_open: Callable[[str, bool], None],
    ) -> None:
        self._context, self._reader, self._pool = context, reader, pool
        self.solids = Solids(tables, context, tables.mesh)
        self.doors = BreakableDoors(tables, context, set_open)
        table = tables.objects._replace(
            types=self.doors.types, preferences=tables.objects.preferences[:0]
        )
        as_objects = tables._replace(objects=table)
        self.door_targets = ObjectTargets(as_objects, context, reader, pool, self.doors)
        self._detours = np.zeros(0, DETOUR)
        hurts = tables.abilities.abilities["damage"][:, :DEATH_BLAST] > 0
        shoots = hurts[:, [AIMED_SHOT, SHELL]].any(axis=1) & (tables.kinds["range_m"] == 0)
        self._powers = np.where(shoots, SHOOTS, HURTS * hurts.any(axis=1))

    def step(self, space: crowd.Workspace, objects: TargetArrays, casters: Array) -> list[Row]:
        """Call it once bodies have moved, and before objects are attacked. Returns the events."""
        context, events = self._context, list[Row]()
        self.doors.step()
        if self.solids.has_obstacles:
            self._detours = with_room_for(self._detours, len(self._pool))
            own = self.solids.routes(), self._detours, self._powers
            arrays = ObstacleArrays(*own, objects, self.door_targets.arrays())
            count = _step_obstacles(context.ground, space, context.sim, arrays, context.now)
            events = self._reader.read(count)
        elif len(self._detours):
            self._forget_detours()
        return events + self.door_targets.attack(casters) if len(self.doors.rows) else events

    def _forget_detours(self) -> None:
        """The last obstacle is gone, so the tick plans for all again."""
        kinds = self._pool.bodies["steer_kind"]
        kinds[kinds < FLYING] = UNPLANNED
        self._pool.enemies["walled_off"], self._detours = 0, self._detours[:0]

    def facts(self) -> list[Event]:
        return self.solids.facts() + self.doors.facts()
