"""The objects that a world's enemies are after, and their attacks on them."""

from collections.abc import Callable

import numpy as np

from hordehost_protocol.events import Row
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim.breakable_doors import BreakableDoors
from hordehost_world.sim.kernels import object_abilities
from hordehost_world.sim.kernels.objects import attacks
from hordehost_world.sim.kernels.objects.records import OBJECT
from hordehost_world.sim.kernels.objects.targets import BLAST_OBJECTS_MAX, TARGET, TargetArrays
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.objects import WorldObjects
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import TickContext
from hordehost_world.sim.tables import AIMED_SHOT, WorldTables

_attack_objects = unchecked(attacks.attack_objects)
_cast_at_objects = unchecked(object_abilities.cast_at_objects)
_fly_at_objects = unchecked(object_abilities.fly_at_objects)


class ObjectTargets(Persistent):
    _targets: Saved[Array]

    def __init__(
        self,
        tables: WorldTables,
        context: TickContext,
        reader: LogReader,
        pool: Pool,
        objects: WorldObjects | BreakableDoors | None,
    ) -> None:
        self._context, self._reader, self._pool, self._objects = context, reader, pool, objects
        self._types, self._preferences = tables.objects.types, tables.objects.preferences
        self._abilities = tables.abilities.abilities
        self._targets, self._listed = np.zeros(0, TARGET), np.zeros(0, np.int32)
        self._without_objects = self._arrays_of(np.zeros(0, OBJECT))
        self.are_preferred = len(self._preferences) > 0
        self.can_be_hurt = bool(self._types["health"].any())
        """Whether any type has health, so that each tick must call `attack`."""
        self.can_be_shot = self.can_be_hurt and self._abilities["speed_mps"][:, AIMED_SHOT].any()
        """The same for `meet_projectiles`."""
        self.log_rows = self.can_be_hurt * BLAST_OBJECTS_MAX

    def arrays(self) -> TargetArrays:
        """They hold until an object is placed, the objects step or the pool grows."""
        if self._objects is None:
            return self._without_objects
        rows = self._objects.rows
        self._targets = with_room_for(self._targets, len(self._pool))
        self._listed = with_room_for(self._listed, len(rows) * self.are_preferred)
        return self._arrays_of(rows)

    def _arrays_of(self, rows: Array) -> TargetArrays:
        return TargetArrays(self._types, rows, self._targets, self._preferences, self._listed)

    def attack(self, casters: Array) -> list[Row]:
        """Carry out this tick's orders. Call it between the tick and its abilities."""
        context = self._context
        arrays, now = (context.ground, context.sim, self.arrays()), context.now
        events = self._in_turns(
            len(casters), lambda n: _cast_at_objects(*arrays, self._abilities, casters, n, now)
        )
        count = _attack_objects(*arrays, now)
        return events + self._reader.read(count) if count else events

    def meet_projectiles(self, shots: Array) -> list[Row]:
        """Call it before those in flight move."""
        arrays = self._context.ground, self._context.sim, self.arrays()
        return self._in_turns(len(shots), lambda n: _fly_at_objects(*arrays, shots, n))

    def _in_turns(self, rows: int, step: Callable[[int], tuple[int, int]]) -> list[Row]:
        """Call a kernel that stops when the log is full, until it has done that many rows."""
        events: list[Row] = []
        done = 0
        while done < rows:
            done, count = step(done)
            events += self._reader.read(count) if count else ()
        return events

    def is_after_one(self, enemy_id: int) -> bool:
        """Whether an enemy is on its way to an object, or at it."""
        slot, targets = self._pool.slots[enemy_id], self._targets
        if slot >= len(targets) or targets["id"].item(slot) != enemy_id:
            return False
        return bool(targets["tick"].item(slot) == self._context.now)
