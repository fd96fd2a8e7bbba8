"""The goals that a world's enemies have been given, and its lures."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Event, LureEnded, LurePlaced, Row
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_cm
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Spot
from hordehost_world.sim.goal_records import GOAL, KINDS_MAX, LURE, NO_GOAL, PLAYER_GOAL
from hordehost_world.sim.kernels.goals.step import step_goals
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.object_targets import ObjectTargets
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import TickContext
from hordehost_world.sim.senses import Senses

_step_goals = unchecked(step_goals)


class Goal(NamedTuple):
    """The subject is a seat or an object's id. A `PLACE_GOAL` has a place instead."""

    type: int = NO_GOAL
    subject: int = 0
    place: Spot = Spot(-1, 0.0, 0.0, 0.0)


class Goals(Persistent):
    in_use: Saved[bool]
    """Whether the tick must call `step`."""
    _goals: Saved[Array]
    _lures: Saved[Array]
    _last_lure_id: Saved[int]

    def __init__(
        self,
        context: TickContext,
        reader: LogReader,
        pool: Pool,
        senses: Senses,
        targets: ObjectTargets,
    ) -> None:
        self._context, self._reader, self._pool, self._senses = context, reader, pool, senses
        self._goals, self._lures = np.zeros(0, GOAL), np.zeros(0, LURE)
        self._targets = targets
        self.in_use, self._last_lure_id = senses.in_use or targets.are_preferred, 0

    def continue_ids(self, earlier: "Goals") -> None:
        self._last_lure_id = earlier._last_lure_id

    def step(self) -> list[Row]:
        """Choose each enemy's behaviour for this tick, and return the events."""
        context = self._context
        events = self._end_lures(self._lures["ends_tick"] <= context.now) if self.lure_count else []
        self._goals = with_room_for(self._goals, len(self._pool))
        arrays = context.ground, context.sim, self._senses.take_arrays(), self._goals, self._lures
        count = _step_goals(*arrays, self._targets.arrays(), context.now)
        return events + self._reader.read(count) if count else events

    def of(self, enemy_id: int) -> Goal:
        slot = self._pool.slots[enemy_id]
        if slot >= len(self._goals) or self._goals["id"].item(slot) != enemy_id:
            return Goal()
        _, _, goal_type, subject, *place = self._goals.item(slot)
        return Goal(goal_type, subject, Spot(*place))

    def is_led(self, enemy_id: int) -> bool:
        """Whether an enemy follows a goal or a lure, or is after one of its `targets`."""
        slot, goals = self._pool.slots[enemy_id], self._goals
        if slot >= len(goals) or goals["id"].item(slot) != enemy_id:
            return False
        is_sent = goals["type"].item(slot) != NO_GOAL or goals["lure"][slot] in self._lures["id"]
        return is_sent or self._targets.is_after_one(enemy_id)

    def set(self, enemy_id: int, goal: Goal) -> None:
        slot, self.in_use = self._pool.slots[enemy_id], True
        self._goals = with_room_for(self._goals, len(self._pool))
        was_id, lure, *_ = self._goals.item(slot)
        lure = lure if was_id == enemy_id else 0
        self._goals[slot] = enemy_id, lure, goal.type, goal.subject, *goal.place

    def forget_player(self, seat: int) -> None:
        goals = self._goals
        goals["type"][(goals["type"] == PLAYER_GOAL) & (goals["subject"] == seat)] = NO_GOAL
        self._senses.forget_player(seat)

    def reset(self) -> list[Row]:
        """End every goal and lure, and have enemies forget what they have noticed."""
        self._goals["type"] = NO_GOAL
        self._senses.reset()
        return self._end_lures(np.ones(self.lure_count, bool))

    # Lures.

    @property
    def lure_count(self) -> int:
        return len(self._lures)

    def add_lure(
        self,
        centre: Sequence[float],
        place: Spot,
        radius_m: float,
        ends_tick: int,
        kinds: Iterable[int],
    ) -> LurePlaced:
        """Enemies of these kinds go to `place` once they are within the radius of `centre`."""
        draws = np.zeros(KINDS_MAX, bool)
        draws[[*kinds]] = True
        self.in_use, self._last_lure_id = True, self._last_lure_id + 1
        lure = np.array([(self._last_lure_id, ends_tick, *centre, radius_m, *place, draws)], LURE)
        self._lures = np.concatenate([self._lures, lure])
        return _placed(*lure.item(0))

    def end_lure(self, lure_id: int) -> list[Row]:
        return self._end_lures(np.array([each == lure_id for each in self._lures["id"].tolist()]))

    def _end_lures(self, ended: Array) -> list[Row]:
        if not ended.any():
            return []
        ids, self._lures = self._lures["id"][ended].tolist(), self._lures[~ended]
        return [EVENTS.row(LureEnded(lure_id)) for lure_id in ids]

    def facts(self) -> list[Event]:
        return [_placed(*lure) for lure in self._lures.tolist()]


def _placed(
    lure_id: int, ends_tick: int, x: float, y: float, z: float, radius_m: float, *_: object
) -> LurePlaced:
    """From a row of `LURE`."""
    return LurePlaced(lure_id, to_cm(x, y, z), round(radius_m * 100), ends_tick)
