"""Body-blocking, for a world whose players are solid."""

import math
from typing import Any

import numpy as np

from hordehost_protocol.events import EVENTS, Event, OnLinksChanged, Row
from hordehost_protocol.movement.blockers import HISTORY_S
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_protocol.wire import state
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.crowd.body import CROSSING
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim.kernels.blockers import BLOCKER, record_blockers
from hordehost_world.sim.kernels.holding_off import hold_off
from hordehost_world.sim.records import TickContext
from hordehost_world.sim.tables import WorldTables

NO_HISTORY = np.zeros((0, 1), BLOCKER)
"""What the tick takes if players are not solid."""

_hold_off, _record = unchecked(hold_off), unchecked(record_blockers)


class BodyBlocking(Persistent):
    _history: Saved[Array]
    _on_links: Saved[list[int]]

    def __init__(self, tables: WorldTables, context: TickContext) -> None:
        self._context, self._sizes = context, tables.blocker_sizes_cm
        self._has_links = len(tables.mesh.ground.hops) > 0
        depth = math.ceil(HISTORY_S / tables.config[0]["dt_s"] - 1e-6)
        self._history, self._on_links = np.zeros((0, depth), BLOCKER), []

    def resize(self) -> Array:
        """Fit the history to the pool, and return it."""
        slots = len(self._context.sim.enemies)
        self._history = with_room_for(self._history, slots)
        self._in_use = self._history[:slots]
        return self._in_use

    def hold_off(self) -> None:
        """Call it once the crowd has moved."""
        context = self._context
        _hold_off(context.ground, context.sim, self._in_use, context.now)

    def end_tick(self) -> list[Row]:
        if not self._has_links:
            return []
        sim = self._context.sim
        ids = sim.enemies["id"][sim.bodies["steer_kind"] == CROSSING]
        before, self._on_links = self._on_links, ids[ids != 0].tolist()
        return [] if before == self._on_links else [EVENTS.row(OnLinksChanged(self._on_links))]

    def record(self, table: state.Table) -> None:
        """Call it once the state table is up to date."""
        sim = self._context.sim
        rows = table[len(sim.players) :]
        _record(sim.enemies, sim.bodies, rows, self._sizes, self._in_use, self._context.now)

    def facts(self) -> list[Event]:
        return [OnLinksChanged(self._on_links)] if self._on_links else []

    def save(self, **instead: Any) -> Fields:
        """Without the spare rows."""
        return super().save(history=self._in_use.reshape(-1), **instead)
