"""The settings of the `zones` director."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from hordehost_director.directors.fields import (
    EVERY_MODIFIER,
    Amount,
    Duration,
    ModifierChoices,
    Pool,
    Share,
    Span,
    in_order,
    over_default,
)
from hordehost_director.directors.zones.grid import ZoneGrid
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import (
    About,
    Label,
    Metres,
    Number,
    PlaceName,
    Population,
    Seconds,
    Settings,
)
from hordehost_director.scenario.spawning import PatternName
from hordehost_protocol.errors import choices
from hordehost_world.nav import NavMesh, Spot

ZONES = ("wilds", "spoke_dark", "spoke_lit", "hub_dark", "hub_lit")


def _in_time_order(curve: list[list[float]]) -> list[list[float]]:
    in_order([seconds for seconds, _ in curve], "the times")
    return curve


def along(curve: list[list[float]], seconds: float) -> float:
    """It is level before the first point and after the last."""
    if seconds <= curve[0][0]:
        return float(curve[0][1])
    for (from_s, low), (to_s, high) in pairwise(curve):
        if seconds < to_s:
            return low + (high - low) * (seconds - from_s) / (to_s - from_s)
    return float(curve[-1][1])


Rate = Annotated[Number, Field(ge=0, le=100)]
Factor = Annotated[Number, Field(ge=0, le=10)]
Curve = Annotated[
    list[Annotated[list[Seconds], Field(min_length=2, max_length=2)]],
    Field(min_length=1, max_length=64),
    AfterValidator(_in_time_order),
]
Ends = Annotated[list[Label], Field(min_length=2, max_length=2)]


class Difficulty(NamedTuple):
    multiplier: float
    elite_chance: float
    relief: bool


class Zone(Settings):
    """What one sort of ground spawns. A field that is left out keeps that zone's default."""

    rate: Rate
    """Spawns per second, if all the ground around the players were of this sort."""
    pool: Pool
    """Kinds with their weights."""


class Hub(Settings):
    """A round place that players can light."""

    radius: Annotated[Metres, Field(gt=0)] = 8.0
    """In metres."""
    lit: bool = False
    """Whether it starts lit."""


class Relief(Settings):
    """A break for a player who is nearly down."""

    health: Share = 0.3
    """It applies below this share of full health."""
    damage: Amount = 20.0
    """The player must also have taken more than this lately."""
    window: Annotated[Duration, Field(le=60)] = 5.0
    """Seconds that count as lately."""
    cap: Factor = 0.5
    """The most that the rate curve gives meanwhile."""


class ZonesSettings(DirectorSettings):
    """Spawns by the ground: wilds, spokes and hubs, dark or lit, along a four-minute curve."""

    about = About(
        family="territorial",
        description="Each sort of ground has its own rate and pool, and players can light it.",
        tags=["zones", "hubs", "territory", "curve", "elites"],
        genres=["survival", "horde_mode", "bullet_hell"],
    )
    words = ("spawning", "crescendo")

    type: Literal["zones"]
    """Which director this is."""
    pattern: PatternName = "ring"
    """It offers the spots. The zone of each decides whether it is used, and by whom."""
    hubs: Annotated[dict[PlaceName, Hub], Field(max_length=256)] = {}
    """Hubs, by the name of the spawn point in the middle of each."""
    spokes: Annotated[list[Ends], Field(max_length=512)] = []
    """Pairs of hubs with a straight road between them. It is lit when both are."""
    spoke_width: Metres = 6.0
    """In metres."""
    cell: Annotated[Metres, Field(ge=0.1)] = 0.5
    """The side of the grid's cells. It grows if the grid would be over 512 cells across."""
    hold: Seconds = 8.0
    """Seconds for which players must stay in a hub to light it."""
    wilds: Zone = Zone(rate=1, pool={"grunt": 5, "runner": 3, "brute": 1})
    """All other ground. Default: 1 a second; grunt 5, runner 3, brute 1."""
    spoke_dark: Zone = Zone(rate=0.8, pool={"runner": 3, "grunt": 1})
    """Default: 0.8 a second; runner 3, grunt 1."""
    spoke_lit: Zone = Zone(rate=0.2, pool={"runner": 1})
    """Default: 0.2 a second; runner."""
    hub_dark: Zone = Zone(rate=1.5, pool={"grunt": 2, "spitter": 2, "brute": 1})
    """Default: 1.5 a second; grunt 2, spitter 2, brute 1."""
    hub_lit: Zone = Zone(rate=0, pool={"grunt": 1})
    """Default: nothing spawns."""
    plain: Zone = Zone(rate=1, pool={"grunt": 3, "runner": 1})
    """All the ground, if there are no hubs. Default: 1 a second; grunt 3, runner 1."""
    rate_curve: Curve = [[0, 0.5], [30, 1], [120, 1.2], [180, 1.5], [210, 2], [240, 3]]
    """[seconds, multiplier of every rate], joined by straight lines."""
    elite_curve: Curve = [[60, 0], [120, 0.1], [180, 0.15], [240, 0.3]]
    """[seconds, chance of a modifier]."""
    relief: Relief = Relief()
    """When the rate is held down."""
    per_lit_hub: Factor = 0.025
    """What each lit hub adds to the rate, as a share of it. Twenty add half."""
    rate_limits: Span[Factor] = [0.3, 3.0]
    """The least and the most that the multiplier comes to."""
    elite_limit: Share = 0.3
    """The most that the chance of a modifier comes to."""
    modifiers: ModifierChoices = EVERY_MODIFIER
    """An elite gets one of these."""
    max_alive: Population = 80
    """The most of its enemies alive at once. 0 is no limit."""

    _zones = field_validator(*ZONES, "plain", mode="before")(over_default)

    @model_validator(mode="after")
    def _spokes_join_hubs(self) -> Self:
        for index, ends in enumerate(self.spokes):
            for name in ends:
                if name not in self.hubs:
                    hint = choices(name, self.hubs)
                    raise ValueError(f"spokes[{index}]: {name!r} is not a hub; {hint}")
        return self

    @property
    def zones(self) -> dict[str, Zone]:
        """Those that its ground can have."""
        return {name: getattr(self, name) for name in (ZONES if self.hubs else ["plain"])}

    def difficulty(self, run_s: float, health: float, damage: float, lit_hubs: int) -> Difficulty:
        """`health` is one player's share of it, and `damage` what that player took lately."""
        multiplier = along(self.rate_curve, run_s)
        if relief := health < self.relief.health and damage > self.relief.damage:
            multiplier = min(multiplier, self.relief.cap)
        multiplier *= 1.0 + lit_hubs * self.per_lit_hub
        least, most = self.rate_limits
        elite_chance = min(along(self.elite_curve, run_s), self.elite_limit)
        return Difficulty(min(max(multiplier, least), most), elite_chance, relief)

    def layout(self, mesh: NavMesh, start: Spot, points: Mapping[str, Spot]) -> ZoneGrid | None:
        hubs = {name: (points[name], hub.radius) for name, hub in self.hubs.items()}
        return ZoneGrid(hubs, self.spokes, self.spoke_width, self.cell, self.hold) if hubs else None
