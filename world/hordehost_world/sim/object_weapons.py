"""The weapons that a world's objects carry, as mounts."""

from typing import Any

import numpy as np

from hordehost_protocol.events import Row
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim.kernels.objects.mounts import follow_objects
from hordehost_world.sim.objects import WorldObjects
from hordehost_world.sim.tables import ObjectTable
from hordehost_world.sim.weapons import Weapons

_follow_objects = unchecked(follow_objects)


class ObjectWeapons(Persistent):
    _ids: Saved[Array]
    """In a checkpoint, the object of each mount."""
    _ready_ticks: Saved[Array]
    _mounts: Array

    def __init__(self, table: ObjectTable, objects: WorldObjects, weapons: Weapons) -> None:
        self._table, self._objects, self._weapons = table, objects, weapons
        self._ids, self._ready_ticks = np.zeros(0, np.int32), np.zeros(0)
        self.after_load()
        objects.arm = self._add

    def _add(self, object_id: int) -> None:
        self._mounts = np.concatenate([self._mounts, self._table.mount])
        self._mounts["object"][-1] = object_id
        self._ready_ticks = np.append(self._ready_ticks, 0.0)

    def fire(self) -> list[Row]:
        """Fire those that are ready and have a target."""
        if not len(mounts := self._mounts):
            return []
        kept = _follow_objects(self._table.types, self._objects.rows, mounts, self._ready_ticks)
        if kept < len(mounts):
            self._mounts, self._ready_ticks = mounts[:kept], self._ready_ticks[:kept]
        return self._weapons.fire_mounts(self._mounts, self._ready_ticks)

    def save(self, **instead: Any) -> Fields:
        return super().save(ids=self._mounts["object"].copy(), **instead)

    def after_load(self) -> None:
        self._mounts = self._table.mount.repeat(len(self._ids))
        self._mounts["object"] = self._ids
