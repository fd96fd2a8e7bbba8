"""How a spawner's enemies enter the world."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.fields import Label, Metres, PointNames, Settings, one_of

LOOKS = ("toy", "neon")


class Entry(NamedTuple):
    """What a pattern looks like to players."""

    entrance: str
    seconds: float
    effect: str


PatternName = Literal["point", "portal", "ring"]
ENTRIES: dict[str, Entry] = {
    "point": Entry("grow", 0.35, "smoke"),
    "portal": Entry("grow", 0.8, "portal"),
    "ring": Entry("grow", 0.35, "smoke"),
}


class Placement(Settings):
    """The settings that every director passes on to the pipeline."""

    pattern: PatternName = "point"
    """Where and how enemies appear."""
    look: Annotated[Label, one_of("looks")] = "toy"
    """The look that clients should give them."""
    points: PointNames = []
    """Spawn points or groups. Default: the group with this spawner's name, or else all points."""
    point_order: Literal["cycle", "random"] = "cycle"
    """How a spawn that names no point gets one."""
    target: Literal["nearest", "random", "each"] = "nearest"
    """Whom a ring surrounds: the player nearest to the start, any, or each in turn."""
    ring_radius: Metres = 9.0
    """The ring's distance from the player."""
    ring_outer_radius: Metres | None = None
    """With this, enemies appear anywhere between the two radii."""
    keep_away: Metres = 0.0
    """The least distance of a ring spawn from every player."""
    entrance_time: Annotated[float, Field(ge=0, le=60)] | None = None
    """Seconds from `spawned` to `arrived`. Default: the pattern's own."""

    @model_validator(mode="after")
    def _ring_has_room(self) -> Self:
        outer = self.ring_radius if self.ring_outer_radius is None else self.ring_outer_radius
        if outer < self.ring_radius:
            raise ValueError("ring_outer_radius is less than ring_radius")
        if outer < self.keep_away:
            raise ValueError("keep_away is more than the ring's radius, so nothing could spawn")
        return self
