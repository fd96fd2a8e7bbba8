"""What makes a hit count for less or for more: resistances and weak points."""

from typing import Annotated

from pydantic import Field

from hordehost_director.scenario.fields import Label, Metres, Number, Settings
from hordehost_world.sim.status_tables import RESISTANCES_MAX, WEAK_POINTS_MAX

Resistances = Annotated[
    dict[Label, Annotated[Number, Field(ge=-99, le=1)]], Field(max_length=RESISTANCES_MAX)
]


class WeakPoint(Settings):
    """A ball on the body's upright axis. An aimed shot through it does other damage."""

    damage: Annotated[Number, Field(ge=0, le=100)] = 2.0
    """Multiplies the shot's damage. Below 1 it is armour."""
    size: Annotated[Number, Field(gt=0, le=20)] = 0.4
    """Its width in metres."""
    height: Metres | None = None
    """How far its middle is above the bottom of the body. Default: it is at the very top."""


WeakPoints = Annotated[dict[Label, WeakPoint], Field(max_length=WEAK_POINTS_MAX)]
