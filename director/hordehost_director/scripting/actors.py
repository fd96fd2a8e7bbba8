"""What players and enemies have in common, as rules see them."""

from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from hordehost_director.core.timeline import NEVER
from hordehost_director.scripting.arguments import (
    Check,
    between,
    checks_arguments,
    known,
)
from hordehost_director.scripting.context import RulesContext, changes_world
from hordehost_world.sim import HeldStatus

_By = TypeVar("_By")
Amount = Annotated[float, between(0, 10_000_000)]
LOOK_STEPS = 10
ACT_STEPS = 30
"""What it costs to read from the world, and to change it."""


def _actor_or_none(value: object) -> object:
    if not (value is None or isinstance(value, Actor)):
        raise TypeError
    return value


_DEALER = Check("a Player or an Enemy or None", _actor_or_none)


@dataclass(frozen=True, slots=True)
class Hit(Generic[_By]):
    """The health that was lost, its damage `type`, who dealt it, and any `weak_point` hit."""

    amount: float
    type: str
    by: _By | None
    weak_point: str | None = None


@dataclass(frozen=True, slots=True)
class Status:
    """A status that a body has. `seconds` are those left, or None if it has no end."""

    stacks: int
    seconds: float | None
    by: "Actor | None"
    """Who last applied it, while they are still there."""


@checks_arguments
class Actor:
    """A `Player` or an `Enemy`. A handle is good for the tick that gave it."""

    __slots__ = ("_run",)
    _run: RulesContext

    @property
    def _row(self) -> int | None:
        """In the world's table of bodies, or None once it is gone."""
        raise NotImplementedError

    @property
    def _dealer_ids(self) -> tuple[int | None, int | None]:
        raise NotImplementedError

    @property
    def statuses(self) -> dict[str, Status]:
        """Those that it has, by name. The dead still have theirs in the hook of their death."""
        run, row = self._run, self._row
        held = {} if row is None else run.match.world.statuses.of(row)
        run.meter.spend(LOOK_STEPS * (1 + len(held)))
        columns = run.match.compiled.status_columns.items()
        return {name: _status(run, held[column]) for name, column in columns if column in held}

    @changes_world
    def apply_status(
        self,
        name: str,
        seconds: Annotated[float, between(0, 86_400)] | None = None,
        by: "Dealer" = None,
    ) -> bool:
        """Without `seconds` it lasts until it is removed. Returns False for the dead or immune."""
        run, match = self._run, self._run.match
        known("status", name, match.compiled.scenario.statuses)
        run.meter.spend(ACT_STEPS)
        if (row := self._row) is None:
            return False
        ticks = NEVER if seconds is None else match.timeline.period_ticks(seconds)
        column = match.compiled.status_columns[name]
        rows = match.world.statuses.apply(row, column, ticks, *dealer_ids(run, by))
        match.pipeline.apply_events(rows)
        return bool(rows)

    @changes_world
    def remove_status(self, name: str) -> bool:
        """With all its stacks. Returns whether it had the status."""
        match = self._run.match
        columns = match.compiled.status_columns
        column = columns[known("status", name, columns)]
        self._run.meter.spend(ACT_STEPS)
        rows = [] if (row := self._row) is None else match.world.statuses.remove(row, column)
        match.pipeline.apply_events(rows)
        return bool(rows)


Dealer = Annotated[Actor | None, _DEALER]
"""Who dealt a hit or applied a status."""


def dealer_ids(run: RulesContext, by: Actor | None) -> tuple[int | None, int | None]:
    """A seat and an enemy's id. Both are None for nobody, or for one who is not of this room."""
    return by._dealer_ids if by is not None and by._run is run else (None, None)


def _status(run: RulesContext, held: HeldStatus) -> Status:
    seconds = None if held.ticks_left is None else held.ticks_left / run.match.timeline.tick_rate
    by = run.find_enemy(held.enemy) if held.seat is None else run.players.get(held.seat)
    return Status(held.stacks, seconds, by)


def damage_type_code(run: RulesContext, name: str) -> int:
    return run.match.compiled.names[known("damage type", name, run.damage_types)]
