"""Statuses: named, timed effects on players and enemies."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.fields import (
    CommaList,
    Label,
    Number,
    Seconds,
    Settings,
    Whole,
    one_of,
)
from hordehost_world.sim.status_tables import APPLIES_MAX, NAMED_MAX

OF_WEAPONS = ("slowed", "burning")
"""The names of a weapon's `slow` and `burn`."""

_Factor = Annotated[Number, Field(ge=0, le=100)]
_Duration = Annotated[Seconds, Field(gt=0)]

Applies = Annotated[
    dict[Annotated[Label, one_of("statuses")], _Duration], Field(max_length=APPLIES_MAX)
]
Immunities = Annotated[
    list[Annotated[Label, one_of("statuses", OF_WEAPONS)]], Field(max_length=64), CommaList
]


class DamageOverTime(Settings):
    """Pulses of damage. The first comes one `interval` after the status begins."""

    damage: Annotated[Number, Field(gt=0, le=10_000)] = 5.0
    """For each pulse and each stack."""
    interval: _Duration = 0.5
    """Seconds between pulses."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""


class Status(Settings):
    """A timed effect on a player or an enemy. [statuses.md](statuses.md) is the guide."""

    speed: _Factor = 1.0
    """Multiplies its speed, once for each stack. 0 is the same as `can_move: false`."""
    damage: _Factor = 1.0
    """Multiplies the damage that it deals, once for each stack."""
    damage_taken: _Factor = 1.0
    """Multiplies the damage that it takes, once for each stack."""
    damage_over_time: DamageOverTime | None = None
    """It hurts."""
    can_move: bool = True
    """Otherwise it cannot walk, crawl, dash or charge. Knockback still moves it."""
    can_fire: bool = True
    """Otherwise a player cannot shoot, and an enemy cannot attack or use an ability."""
    stacking: Literal["refresh", "replace", "extend", "stack"] = "refresh"
    """What applying it again does: keep the later end, take the new end, add the time, or add a
    stack and keep the later end."""
    max_stacks: Annotated[Whole, Field(ge=1, le=1000)] = 1000
    """The most stacks, with `stacking: stack`."""
    survives_death: bool = False
    """A player keeps it through death and respawn."""

    @model_validator(mode="after")
    def _stacks(self) -> Self:
        if self.stacking != "stack" and self.max_stacks not in (1, 1000):
            raise ValueError("max_stacks has no effect without `stacking: stack`")
        return self


GRABBED = "grabbed"
"""The name of the status that the victim of a grab has."""
GRABBED_STATUS = Status(can_move=False, can_fire=False)

Statuses = Annotated[dict[Label, Status], Field(max_length=NAMED_MAX)]
