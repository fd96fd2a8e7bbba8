"""What a kind can do besides chase and hit, and the modifiers that any enemy can have."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from hordehost_director.scenario.fields import (
    CommaList,
    KindName,
    Label,
    Metres,
    Multiplier,
    Number,
    Seconds,
    Settings,
    Whole,
)
from hordehost_director.scenario.grabs import Grab
from hordehost_director.scenario.statuses import Applies

Damage = Annotated[Number, Field(ge=0, le=10_000)]
Speed = Annotated[Number, Field(ge=0, le=100)]
Radius = Annotated[Number, Field(gt=0, le=100)]
Moment = Annotated[Number, Field(ge=0, le=60)]

ModifierName = Literal["fast", "shielded", "explosive", "regenerating"]
ModifierNames = Annotated[
    list[ModifierName],
    Field(max_length=16),
    CommaList,
    AfterValidator(lambda names: list(dict.fromkeys(names))),
]


class TelegraphedAttack(Settings):
    damage: Damage = 20.0
    """To each player that it hits. Whatever multiplies the kind's damage multiplies this."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""
    knockback: Speed = 6.0
    """The speed in m/s at which it pushes a player away."""
    windup: Annotated[Moment, Field(gt=0)] = 1.0
    """Seconds from the choice of the place to the blow."""
    applies: Applies = {}
    """The seconds of each [status](statuses.md) that a hit applies."""


class Ability(TelegraphedAttack):
    range: Metres = 12.0
    """It begins only when its target is this near and in sight."""
    min_range: Metres = 0.0
    """It does not begin when its target is nearer than this."""
    recovery: Moment = 0.5
    """Seconds for which the enemy stands still afterwards."""
    cooldown: Seconds = 3.0
    """Seconds from the blow, or the end of a charge, until it can begin again."""
    automatic: bool = True
    """Otherwise only the rules start it, with `enemy.use`."""
    grab: Grab | None = None
    """It takes hold of a player whom it hits."""

    @model_validator(mode="after")
    def _has_room_to_begin(self) -> Self:
        if self.min_range >= self.range:
            raise ValueError(f"range must be more than min_range, which is {self.min_range:g}")
        return self


class Shot(Ability):
    """Marks a line through its target, then hits the first player on it, out to `range`."""

    telegraph: Label = "shot"
    """The id that clients draw it by."""
    radius: Radius = 0.5
    """How near to the line a player is hit."""
    speed: Annotated[Speed, Field(ge=1)] | None = None
    """With this, it flies along the line at that many m/s and can be dodged. Default: at once."""


class Shell(Ability):
    """Marks a circle where its target stands, then hits every player in it."""

    telegraph: Label = "shell"
    """The id that clients draw it by."""
    radius: Radius = 3.0
    """Walls shelter a player from the middle of the circle."""


class Slam(Ability):
    """Marks a circle around the enemy, then hits every player in it."""

    telegraph: Label = "slam"
    """The id that clients draw it by."""
    radius: Radius = 5.0
    """Walls shelter a player from the middle of the circle."""
    range: Metres = 4.0
    """It begins only when its target is this near and in sight."""


class Charge(Ability):
    """Locks on to where its target stands, runs straight there, and coasts to a stop."""

    telegraph: Label = "charge"
    """The id that clients draw it by."""
    speed: Annotated[Speed, Field(ge=1)] = 12.0
    """Metres per second."""
    coast: Annotated[Moment, Field(le=5)] = 0.4
    """Seconds in which it slows to a stop, past the locked spot. It still hits meanwhile."""
    warning: Annotated[Moment, Field(gt=0)] | None = None
    """For how many seconds at the end of the windup the line shows. Default: all of it."""
    rock: Annotated[Metres, Field(le=5)] = 0.0
    """How far it rocks back and forth along the line during the windup."""
    sacrifice: bool = False
    """It dies on the first player that it hits. Otherwise it runs on, and hits each once."""

    @model_validator(mode="after")
    def _lives_to_grab(self) -> Self:
        if self.sacrifice and self.grab:
            raise ValueError("with `sacrifice` it dies of the hit, so it cannot `grab`")
        return self


class Support(Settings):
    """Heals and shields the nearest allies in sight that need it, but never other supporters."""

    range: Metres = 8.0
    """In metres."""
    interval: Annotated[Seconds, Field(gt=0)] = 2.0
    """Seconds between pulses."""
    allies: Annotated[Whole, Field(ge=1, le=8)] = 3
    """The most that one pulse helps."""
    heal: Damage = 10.0
    """Hit points for each, up to those that it spawned with."""
    shield: Damage = 0.0
    """It tops each one's shield up to this."""
    applies: Applies = {}
    """The seconds of each [status](statuses.md) that it gives them."""


class Blast(TelegraphedAttack):
    """Marks a circle around the body, then hits every player in it."""

    telegraph: Label = "blast"
    """The id that clients draw it by."""
    radius: Radius = 3.0
    """Walls shelter a player from the middle of the circle."""
    damage_type: Label = "explosive"
    """Any id. Clients get it with the damage."""


class Split(Settings):
    """Children that appear beside the body at once. A bare name is the `kind`."""

    short_form = "kind"

    kind: KindName
    """What they are. A child never splits, whatever its kind."""
    count: Annotated[Whole, Field(ge=1, le=2)] = 2
    """How many. One that finds no ground is left out."""


class Death(Settings):
    """What follows when its health runs out. Nothing follows when it is despawned."""

    split: Split | None = None
    """It leaves children."""
    blast: Blast | None = None
    """It explodes."""


class Modifiers(Settings):
    """The figures of the modifiers, which a director or a request can give to any enemy."""

    fast: Multiplier = 1.5
    """Multiplies the speed of a `fast` enemy."""
    shielded: Multiplier = 1.0
    """The shield of a `shielded` enemy, as a share of its health."""
    explosive: Blast = Blast()
    """What an `explosive` enemy does when it dies, after any blast of its kind."""
    regenerating: Multiplier = 0.1
    """The share of its health that a `regenerating` enemy regains in a second."""
    regeneration_max: Damage = 20.0
    """The most hit points that it regains in a second, so that a boss can still be worn down."""
    regeneration_delay: Seconds = 2.0
    """Seconds for which it must go unhurt first."""
    reward: Multiplier = 1.5
    """Each modifier multiplies the kind's reward by this."""
