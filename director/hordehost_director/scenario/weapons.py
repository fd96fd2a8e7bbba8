"""The players' weapons."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from hordehost_director.scenario.abilities import Damage, Moment, Speed
from hordehost_director.scenario.fields import Label, Metres, Number, Seconds, Settings, Whole
from hordehost_director.scenario.statuses import Applies
from hordehost_world.sim.tables import PIERCE_MAX, TARGETS_MAX

Share = Annotated[Number, Field(ge=0, le=1)]
ShortDuration = Annotated[Moment, Field(gt=0)]
_FROM_FLAG = BeforeValidator(
    lambda value: float(value) if isinstance(value, bool) else value,
    json_schema_input_type=Share | bool,
)
ShareOrFlag = Annotated[Share, _FROM_FLAG]

_DEFAULTS: dict[str, dict[str, float]] = {"melee": {"range": 2.0}, "explosion": {"radius": 3.0}}
_ONLY_FOR = {
    "pellets": ("hitscan", "projectile"),
    "pierce": ("hitscan", "projectile"),
    "fan": ("hitscan", "projectile"),
    "spread": ("hitscan", "projectile", "explosion"),
    "claims": ("hitscan", "melee"),
    "arc": ("melee",),
    **dict.fromkeys(("speed", "gravity", "size"), ("projectile",)),
    **dict.fromkeys(("radius", "falloff", "self_damage"), ("projectile", "explosion")),
    "targets": ("projectile", "explosion", "melee"),
}


class Slow(Settings):
    """A hit slows an enemy's walk. Slows do not add up: the strongest holds."""

    share: Share = 0.5
    """How much of its speed it keeps."""
    seconds: ShortDuration = 2.0
    """For how long."""


class Burn(Settings):
    """Damage over time. Burns do not add up: the latest holds."""

    damage: Damage = 5.0
    """For each pulse."""
    interval: ShortDuration = 0.5
    """Seconds between pulses."""
    seconds: ShortDuration = 3.0
    """For how long."""
    damage_type: Label = "fire"
    """Any id. Clients get it with the damage."""

    @model_validator(mode="after")
    def _pulses(self) -> Self:
        if self.interval > self.seconds:
            raise ValueError(f"it would end before its first pulse, at {self.interval:g} s")
        return self


class Weapon(Settings):
    """A weapon. A bare name is its `type`."""

    short_form = "type"

    type: Literal["hitscan", "projectile", "melee", "explosion"] = "hitscan"
    """`hitscan` hits at once along the aim, a `projectile` flies there, `melee` hits all in an
    arc, and an `explosion` bursts at once where the aim meets an enemy, a wall or its range."""
    damage: Damage = 20.0
    """For each hit."""
    interval: Annotated[Seconds, Field(gt=0)] = 0.25
    """Seconds between shots. It is at least one tick."""
    range: Metres = 30.0
    """In metres. For `melee` the default is 2. An `explosion` with 0 bursts around the player."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""
    knockback: Speed = 0.0
    """The speed in m/s at which a hit pushes the enemy away."""
    auto_aim: bool = False
    """Aim at the nearest enemy in range, wherever the player faces."""
    noise: Metres = 0.0
    """How far enemies with senses hear a shot: from its origin or, with a `radius`, the burst."""
    through_walls: bool = False
    """Ignore walls and floors."""
    spread: Annotated[Number, Field(ge=0, le=90)] = 0.0
    """The most degrees by which a pellet strays from the aim."""
    pellets: Annotated[Whole, Field(ge=1, le=32)] = 1
    """How many leave with each shot. Each does the full `damage`."""
    fan: Annotated[Number, Field(ge=0, le=180)] = 0.0
    """The degrees from each pellet to the next, side by side around the aim."""
    pierce: Annotated[Whole, Field(ge=0, le=PIERCE_MAX)] = 0
    """How many enemies a pellet goes through, before the one that stops it."""
    speed: Annotated[Number, Field(ge=1, le=1000)] = 25.0
    """Of a projectile, in m/s."""
    gravity: Annotated[Number, Field(ge=0, le=100)] = 0.0
    """On a projectile, in m/s²."""
    size: Annotated[Metres, Field(le=10)] = 0.2
    """A projectile's width to an enemy, in metres."""
    arc: Annotated[Number, Field(gt=0, le=360)] = 90.0
    """The whole width of a swing, in degrees."""
    radius: Annotated[Metres, Field(le=100)] = 0.0
    """Of the burst. For an `explosion` the default is 3. A projectile with one bursts where it
    ends, and does no other damage. Walls shelter an enemy from the middle."""
    falloff: Share = 0.5
    """How much of the damage and knockback is lost at the rim of the burst."""
    targets: Annotated[Whole, Field(ge=1, le=TARGETS_MAX)] = 64
    """The most enemies that a swing or a burst hits. The nearest come first."""
    magazine: Annotated[Whole, Field(ge=1, le=10_000)] | None = None
    """Shots between reloads. Default: it never reloads."""
    reload: ShortDuration = 1.5
    """Seconds. It begins by itself when the magazine is empty."""
    ammo: Annotated[Whole, Field(ge=0, le=1_000_000)] | None = None
    """The spare rounds that it comes with. Default: they never run out."""
    slow: Slow | None = None
    """A hit slows."""
    burn: Burn | None = None
    """A hit does damage over time."""
    applies: Applies = {}
    """The seconds of each [status](statuses.md) that a hit applies."""
    friendly_fire: ShareOrFlag | None = None
    """The share of its damage that it does to other players. Default: `players.friendly_fire`."""
    self_damage: ShareOrFlag = 0.0
    """The share of its damage that its burst does to its own shooter."""
    automatic: bool = False
    """It is never in hand. While carried, it turns to the nearest enemy and fires by itself."""
    follows_aim: bool = False
    """An `automatic` one fires along the player's aim instead, even with no enemy near."""
    claims: bool = False
    """The game may judge its shots itself, and send a `claim` for each."""
    carried: bool = True
    """Players start with it. Otherwise only a game's rules can give it."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        data = super().expand(data)
        if not isinstance(data, dict):
            return data
        defaults = _DEFAULTS.get(str(data.get("type")), {})
        return data | {key: value for key, value in defaults.items() if data.get(key) is None}

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        for field, types in _ONLY_FOR.items():
            default = type(self).model_fields[field].default
            if self.type not in types and getattr(self, field) != default:
                raise ValueError(f"{field} is for {' and '.join(types)}, not {self.type}")
        if self.type == "explosion" and not self.radius:
            raise ValueError("an explosion needs a radius above 0")
        if self.radius and self.pierce:
            raise ValueError("a projectile with a radius bursts on its first hit, so cannot pierce")
        if self.follows_aim and not self.automatic:
            raise ValueError("follows_aim is for a weapon with `automatic: true`")
        if self.automatic and (self.magazine or self.ammo is not None or self.claims):
            raise ValueError("an automatic weapon has no magazine, ammo or claims")
        return self
