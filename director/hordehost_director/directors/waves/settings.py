"""The settings of the `waves` director."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from hordehost_director.directors.waves.curves import CURVES, CurveName
from hordehost_director.directors.waves.table import WaveTable
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import (
    About,
    CommaList,
    KindName,
    Number,
    Population,
    SecondsOrNever,
    Whole,
)


class WavesSettings(DirectorSettings):
    """Plays a table of waves or, without one, an endless trickle."""

    about = About(
        family="authored",
        description="Plays a table of waves along a difficulty curve, or a trickle.",
        tags=["waves", "trickle", "scripted"],
        genres=["wave_shooter", "tower_defense", "horde_mode", "arena"],
    )
    words = ("waiting", "spawning", "clearing", "trickle", "done", *CURVES)

    type: Literal["waves"]
    """Which director this is."""
    waves: WaveTable | None = None
    """A wave table, or the path of a file that holds one."""
    curve: CurveName = "steady"
    """How each wave gets harder. A curve in the table beats it."""
    curve_strength: Annotated[Number, Field(ge=0, le=100)] = 1.0
    """0 is flat, and 2 is twice as steep."""
    waves_to_run: Annotated[Whole, Field(ge=0, le=1_000_000)] = 0
    """How many waves to play, repeating the table if need be. 0 is all, or no end if it loops."""
    loop: bool = False
    """Loop the table, whatever it says itself."""
    advance: Literal["cleared", "timer"] = "cleared"
    """The next wave's delay starts once this one is `cleared` or, with `timer`, is all out."""
    restart_delay: SecondsOrNever = "never"
    """Seconds from the end until it starts again. Rounds ignore it."""
    max_alive: Population = 12
    """The most of its enemies alive at once. Further spawns wait. 0 is no limit."""
    enemies: Annotated[list[KindName], Field(max_length=256), CommaList] = []
    """The kinds that a trickle takes in turn. Default: `enemy`."""
    rate: Annotated[Number, Field(ge=0.0001, le=100_000)] = 1.0
    """A trickle's spawns per second."""
    total: Annotated[Whole, Field(ge=0, lt=2**31)] = 0
    """A trickle ends after this many spawns. 0 is never."""
    trickle_step: Annotated[Whole, Field(ge=1, lt=2**31)] = 10
    """A trickle climbs one wave of the curve after this many spawns."""

    @property
    def wave_count(self) -> int:
        """How many waves a run has, or 0 if there is no end."""
        table = self.waves
        listed = 0 if not table or table.loop or self.loop else len(table.waves)
        return self.waves_to_run or listed

    def ordered_points(self) -> Iterator[str]:
        for wave in self.waves.waves if self.waves else ():
            yield from wave.points
            yield from (point for entry in wave.enemies for point in entry.points)
            yield from (line.point for line in wave.script if line.point)
