"""The enemy pool: slots that are made once for a kind and then reused."""

import numpy as np

from hordehost_protocol.events import PoolChanged
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.crowd import ABSENT, BODY
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.jit import Array
from hordehost_world.sim.records import ENEMY, SPAWN, SPOT_FIELDS

_XYZ = np.dtype((np.int32, 3))


class Pool(Persistent):
    """`enemies`, `bodies` and `spawns` have a row for each slot ever created."""

    enemies: Saved[Array]
    bodies: Saved[Array]
    spawns: Saved[Array]
    free: Saved[list[list[int]]]
    created: Saved[list[int]]
    last_id: Saved[int]
    reused: Saved[int]
    peak_active: Saved[int]

    def __init__(self, kinds: int) -> None:
        self.free = [[] for _ in range(kinds)]
        self._storage = [np.zeros(0, dtype) for dtype in (ENEMY, BODY, SPAWN)]
        self._resize(0)
        self.slots: dict[int, int] = {}
        """The slot of each enemy in play, by id, oldest first. Others hold this very dict."""
        self.last_id = self.reused = self.peak_active = 0
        self.created = [0] * kinds

    def __len__(self) -> int:
        return len(self.enemies)

    def _resize(self, slots: int) -> None:
        self._storage = [with_room_for(array, slots) for array in self._storage]
        self.enemies, self.bodies, self.spawns = (array[:slots] for array in self._storage)
        # Making the view of a column costs more than using it.
        self.ids, self.states, self.spawners = (self.enemies[f] for f in ("id", "state", "spawner"))
        self.spots, self.speeds_mps = self.bodies[SPOT_FIELDS], self.bodies["speed_mps"]
        self.kinds, self._modes = self.enemies["kind"], self.bodies["mode"]
        self.spawn_spots_cm = self.spawns["position"].view(_XYZ)
        self.spawn_speeds_cmps = self.spawns["speed"]

    def acquire(self, kind: int) -> bool:
        """Take a slot for the enemy with the new `last_id`. Returns whether it was used before."""
        reused = bool(self.free[kind])
        if not reused:
            self.create(kind, 1)
        self.last_id += 1
        self.reused += reused
        self.slots[self.last_id] = self.free[kind].pop()
        self.peak_active = max(self.peak_active, len(self.slots))
        return reused

    def create(self, kind: int, count: int) -> None:
        first = len(self)
        self._resize(first + count)
        self.free[kind] += reversed(range(first, first + count))
        self.created[kind] += count

    def set_kind(self, slot: int, kind: int) -> None:
        """The slot goes to the new kind with its enemy."""
        self.created[self.kinds.item(slot)] -= 1
        self.created[kind] += 1
        self.kinds[slot] = kind

    def counters(self) -> PoolChanged:
        created, active = len(self.enemies), len(self.slots)
        released, pooled = self.last_id - active, created - active
        return PoolChanged(
            created, self.reused, released, active, pooled, self.peak_active, created
        )

    def release(self, enemy_id: int) -> None:
        slot = self.slots.pop(enemy_id)
        self.ids[slot], self._modes[slot] = 0, ABSENT
        self.free[self.kinds.item(slot)].append(slot)

    def after_load(self) -> None:
        self._storage = [self.enemies, self.bodies, self.spawns]
        self._resize(len(self.enemies))
        self.slots.clear()
        self.slots.update(sorted((enemy, n) for n, enemy in enumerate(self.ids.tolist()) if enemy))
