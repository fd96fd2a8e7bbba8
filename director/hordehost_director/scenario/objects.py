"""Types of object, where a scenario places them, and which of them enemies drop."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from hordehost_director.scenario.abilities import Damage
from hordehost_director.scenario.fields import (
    Label,
    Number,
    Point,
    Seconds,
    Settings,
    Whole,
    flag_or_block,
    one_of,
)
from hordehost_director.scenario.statuses import Applies

OBJECTS_MAX = 100_000
SOLIDS_MAX = 512

ObjectHealth = Annotated[Number, Field(gt=0, le=1_000_000)]
Detour = Annotated[Number, Field(ge=1, le=1000)]
_Side = Annotated[Number, Field(ge=0.01, le=1000)]


class Trigger(Settings):
    """Makes an object notice the bodies that enter it. A bare word is `by`."""

    short_form = "by"

    by: Literal["players", "enemies", "all"] = "all"
    """Whom it notices."""
    reach: Annotated[Number, Field(ge=0, le=100)] = 0.0
    """It also notices bodies that are within this many metres of its box, through walls too."""
    interval: Annotated[Seconds, Field(gt=0)] | None = None
    """Seconds after which a body that stays inside touches it again. Default: never."""
    damage: Damage = 0.0
    """To the body, for each touch."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""
    applies: Applies = {}
    """The seconds of each [status](statuses.md) that a touch applies."""
    once: bool = False
    """The object goes with its first touch, as a mine does."""


class Placement(Settings):
    """Where an object stands when the match, or a round, begins. A bare point is the `position`."""

    short_form = "position"

    position: Point
    """[x, y, z] of the middle of its bottom."""
    yaw: Annotated[Number, Field(ge=-360, le=360)] = 0.0
    """Degrees by which it is turned. At 90 its z lies along the map's x."""


def _one_or_more(value: Any) -> Any:
    is_point = isinstance(value, list) and value and isinstance(value[0], int | float)
    return [value] if is_point or isinstance(value, str | dict) else value


Placements = Annotated[
    list[Placement],
    Field(max_length=10_000),
    BeforeValidator(_one_or_more, json_schema_input_type=Placement | list[Placement]),
]


class ObjectType(Settings):
    """One type of [object](objects.md)."""

    size: tuple[_Side, _Side, _Side] = (0.5, 0.5, 0.5)
    """Its box in metres: the width, the height and the depth."""
    solid: bool = False
    """It stops bodies, sight and shots, and enemies [route round it](solid-objects.md)."""
    detour: Detour = 30.0
    """If it is solid and has health: enemies break it when the way round is this many metres
    longer."""
    health: ObjectHealth | None = None
    """Hit points. Without them, nothing can hurt it."""
    repair: Damage = 0.0
    """Hit points a second from each player who holds `revive` within 1.5 m of it."""
    trigger: Annotated[Trigger | None, flag_or_block(Trigger)] = None
    """It notices bodies, and stays."""
    weapon: Annotated[Label, one_of("weapons")] | None = None
    """One of `players.weapons`, which it fires at the nearest enemy in sight."""
    pickup: bool = False
    """The first player to touch it collects it."""
    magnet: Annotated[Number, Field(ge=0, le=1000)] = 0.0
    """A pickup flies to the nearest player within this many metres."""
    magnet_time: Annotated[Seconds, Field(le=10)] = 0.3
    """Seconds that the flight takes."""
    lifetime: Annotated[Seconds, Field(gt=0)] | None = None
    """Seconds after which it expires. Default: never."""
    color: Label = "lightgreen"
    """Its colour, for clients."""
    at: Placements = []
    """Where the scenario places objects of this type."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.pickup and self.trigger:
            raise ValueError("a `pickup` cannot also be a `trigger`")
        if self.solid and self.pickup:
            raise ValueError("a `pickup` cannot be `solid`")
        if self.magnet and not self.pickup:
            raise ValueError("`magnet` needs `pickup: true`")
        if self.repair and not self.health:
            raise ValueError("`repair` needs `health`")
        return self


class Loot(Settings):
    """Objects that an enemy leaves on the ground when it dies. A bare name is the `object`."""

    short_form = "object"

    object: Annotated[Label, one_of("objects")]
    """Their type."""
    chance: Annotated[Number, Field(ge=0, le=1)] = 1.0
    """The probability that it leaves them."""
    count: Annotated[Whole, Field(ge=1, le=64)] = 1
    """How many. All but an enemy's first are scattered within a metre."""


Drops = Annotated[
    list[Loot],
    Field(max_length=16),
    BeforeValidator(_one_or_more, json_schema_input_type=Loot | list[Loot]),
]
