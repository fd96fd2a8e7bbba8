"""The settings of the `waves` director."""

import builtins
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.directors.waves.curves import CurveName
from hordehost_director.directors.waves.table import Population, WaveTable
from hordehost_director.scenario.fields import CommaList, KindName, Number, Whole

if TYPE_CHECKING:
    from hordehost_director.directors.waves.director import WavesDirector


class WavesSettings(DirectorSettings):
    """Plays a table of waves or, without one, an endless trickle."""

    type: Literal["waves"]
    """Which director this is."""
    waves: WaveTable | None = None
    """A wave table, or the path of a file that holds one."""
    curve: CurveName = "steady"
    """How each wave gets harder. A curve in the table beats it."""
    curve_strength: Annotated[Number, Field(ge=0, le=100)] = 1.0
    """0 is flat, and 2 is twice as steep."""
    max_alive: Population = 12
    """The most of its enemies alive at once. Further spawns wait. 0 is no limit."""
    enemies: Annotated[list[KindName], Field(min_length=1, max_length=256), CommaList] = ["grunt"]
    """The kinds that a trickle takes in turn."""
    rate: Annotated[Number, Field(ge=0.0001, le=100_000)] = 1.0
    """A trickle's spawns per second."""
    trickle_step: Annotated[Whole, Field(ge=1)] = 10
    """A trickle climbs one wave of the curve after this many spawns."""

    @staticmethod
    def director_class() -> "builtins.type[WavesDirector]":
        from hordehost_director.directors.waves.director import WavesDirector

        return WavesDirector
