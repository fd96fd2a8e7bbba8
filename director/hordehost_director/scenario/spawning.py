"""How a spawner's enemies enter the world, and what they do there."""

import math
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.fields import (
    BlankIsNone,
    Label,
    Metres,
    Multiplier,
    Number,
    PlaceName,
    Point,
    PointNames,
    Seconds,
    SecondsOrNever,
    Settings,
    one_of,
)
from hordehost_director.scenario.targets import Targets

LOOKS = ("toy", "neon")
EFFECTS = ("smoke", "portal", "beam", "dirt", "impact", "sparkle", "none")
TARGETS = ("nearest", "random", "each")
AROUND_TARGET = ("ring", "offscreen")
"""The patterns that find ground of their own."""

_SKY_HEIGHT_M = 9.0

PatternName = Literal[
    "point", "area", "ring", "offscreen", "path", "portal", "sky", "burrow", "trickle", "scripted"
]
EffectName = Annotated[Label, one_of("effects", also=["auto"])]


class Entrance(NamedTuple):
    """What a pattern looks like to players."""

    style: str
    seconds: float
    effect: str
    telegraph: str = "none"
    start_above_m: float = 0.0


ENTRANCES: dict[str, Entrance] = {
    "point": Entrance("grow", 0.35, "smoke"),
    "area": Entrance("grow", 0.35, "sparkle"),
    "ring": Entrance("grow", 0.35, "smoke"),
    "offscreen": Entrance("walk_in", 0.0, "none"),
    "path": Entrance("grow", 0.35, "none"),
    "portal": Entrance("grow", 0.8, "portal"),
    "sky": Entrance("drop", 0.85, "impact", "shadow"),
    "burrow": Entrance("rise", 1.1, "dirt", "mound"),
    "trickle": Entrance("grow", 0.35, "smoke"),
    "scripted": Entrance("grow", 0.35, "beam"),
}


class Placement(Settings):
    """Where and how a spawner's enemies appear."""

    pattern: PatternName = "point"
    """Where and how enemies appear."""
    effect: EffectName = "auto"
    """The effect that clients play. `auto` is the pattern's own."""
    look: Annotated[Label, one_of("looks", also=["mixed"])] = "toy"
    """The look that clients give them. `mixed` alternates `toy` and `neon`."""
    position: Point | None = None
    """The spawner's own place. Default: the middle of its points, or else the start."""
    points: PointNames = []
    """Spawn points or groups. Listing any makes `point` the default `pattern` of every director.
    Default: the group with this spawner's name, or else all points."""
    point_order: Literal["cycle", "random"] = "cycle"
    """How a spawn that names no point gets one."""
    target: Annotated[Label, one_of("places", also=TARGETS)] = "nearest"
    """Whom `ring` and `offscreen` surround: the player `nearest` to the spawner, a `random` one,
    `each` in turn, or a spawn point by name."""
    ring_radius: Metres = 9.0
    """The ring's distance from its target."""
    ring_outer_radius: Metres | None = None
    """With this, enemies appear anywhere between the two radii."""
    keep_away: Metres = 0.0
    """The least distance of a `ring` or `offscreen` spawn from every player."""
    wall_margin: Annotated[Metres, Field(le=20)] | None = None
    """How far from walls a random spot is, where there is room. Default: the body's radius."""
    offscreen_margin: Metres = 4.0
    """How far past the edge of every view an `offscreen` spawn is."""
    offscreen_distance: Metres = 14.0
    """How far from its target an `offscreen` spawn is, if it can be hidden there."""
    sky_height: Annotated[Metres, Field(le=1000)] = _SKY_HEIGHT_M
    """The height from which `sky` drops them. A higher fall takes longer."""
    burrow_depth: Annotated[Metres, Field(le=1000)] = 1.6
    """The depth from which `burrow` raises them."""
    path_spread: Annotated[Metres, Field(le=100)] = 0.6
    """How far to either side of a route they may march."""
    show_path: bool = True
    """Whether clients should draw its routes."""
    entrance_time: Annotated[Seconds, Field(le=60)] | None = None
    """Seconds from `spawned` to `arrived`. Default: the pattern's own."""

    @model_validator(mode="before")
    @classmethod
    def _points_beat_the_default_pattern(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("points") and data.get("pattern") is None:
            return data | {"pattern": "point"}
        return data

    @property
    def keeps_to_points(self) -> bool:
        """Whether it lists `points`, and has a pattern that uses them."""
        return bool(self.points) and self.pattern not in AROUND_TARGET

    @model_validator(mode="after")
    def _ring_has_room(self) -> Self:
        outer = self.ring_radius if self.ring_outer_radius is None else self.ring_outer_radius
        if outer < self.ring_radius:
            raise ValueError("ring_outer_radius is less than ring_radius")
        reach = "offscreen_distance" if self.pattern == "offscreen" else "the ring's radius"
        if self.keep_away > (self.offscreen_distance if self.pattern == "offscreen" else outer):
            raise ValueError(f"keep_away is more than {reach}")
        return self

    def entrance(self) -> Entrance:
        """The pattern's entrance, as these settings change it."""
        entrance = ENTRANCES[self.pattern]
        if self.pattern == "sky":
            fall_s = entrance.seconds * math.sqrt(self.sky_height / _SKY_HEIGHT_M)
            entrance = entrance._replace(seconds=fall_s, start_above_m=self.sky_height)
        elif self.pattern == "burrow":
            entrance = entrance._replace(start_above_m=-self.burrow_depth)
        return entrance._replace(
            seconds=entrance.seconds if self.entrance_time is None else self.entrance_time,
            effect=entrance.effect if self.effect == "auto" else self.effect,
        )


class SafeRing(Settings):
    """Where a group may appear. Distances are horizontal, and it may be in view."""

    inner: Metres = 20.0
    """The least distance from every living player."""
    outer: Metres = 60.0
    """The greatest distance from some player whom the enemy can reach."""
    footprint: Annotated[Metres, Field(ge=0.5, le=100)] = 6.0
    """The width of the circle in which a group's members appear."""
    bounds: Annotated[PlaceName | None, BlankIsNone] = None
    """A spawn point whose box they and their children must be inside. A size of 0 is no limit
    along that axis."""

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.outer < self.inner + 1:
            raise ValueError("outer should be at least 1 m more than inner")
        return self


class Behavior(Settings):
    """What a spawner's enemies do once they have arrived."""

    behavior: Literal["chase", "wander", "march", "hold"] = "chase"
    """`march` walks to the `goal`, and chases if there is none. The `path` pattern always
    marches its route. All strike a player who is in range."""
    aggro_radius: Metres = 0.0
    """They ignore players further than this from the spawner's `position`. 0 is any distance."""
    wander_radius: Metres = 4.0
    """How far they roam from where they appeared."""
    goal: Annotated[PlaceName | None, BlankIsNone] = None
    """The spawn point that chasers head for when nobody is in reach. They escape there."""
    targets: Targets | None = None
    """The objects that they attack rather than players. Default: those of each one's kind."""
    lifetime: Seconds = 0.0
    """Seconds after which one expires. 0 is never."""
    hunt_after: SecondsOrNever | None = None
    """Seconds after which one with [senses](senses.md#directors) finds players without them.
    Default: 60 if it belongs to a wave, or else `never`."""
    health_scale: Multiplier = 1.0
    """Multiplies their health, on top of any curve."""
    speed_scale: Annotated[Number, Field(ge=0, le=100)] = 1.0
    """Multiplies their speed."""
    damage_scale: Annotated[Number, Field(ge=0, le=100)] = 1.0
    """Multiplies their damage."""
    health_bars: bool = True
    """Whether clients should draw their health."""
