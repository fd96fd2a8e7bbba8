"""Grabs: an attack that takes hold of the player whom it hits."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from hordehost_director.scenario.fields import (
    Label,
    Metres,
    Number,
    Seconds,
    SecondsOrNever,
    Settings,
)


def _number_or_never(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    try:
        return handler(value)
    except ValidationError:
        raise ValueError(f"should be a number above 0 or `never`, not {value!r:.60}") from None


_Threshold = Annotated[
    Annotated[Number, Field(gt=0)] | Literal["never"], WrapValidator(_number_or_never)
]


class Grab(Settings):
    """The victim can neither move nor fire. [specials.md](specials.md#grabs) is the guide."""

    short_form = "type"

    type: Literal["pin", "pull", "carry"] = "pin"
    """Hold them where they are, drag them to the enemy, or run on with them."""
    speed: Annotated[Number, Field(gt=0, le=50)] = 4.0
    """Of a pull or a carry, in m/s."""
    distance: Metres = 10.0
    """How far a carry goes, unless it meets a wall."""
    damage: Annotated[Number, Field(ge=0, le=10_000)] = 4.0
    """For each pulse. Whatever multiplies the kind's damage multiplies this."""
    interval: Annotated[Seconds, Field(gt=0)] = 0.5
    """Seconds between pulses, and before the first."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""
    break_damage: _Threshold = 30.0
    """How much damage teammates must do to the enemy, in all, to free the victim."""
    break_shove: _Threshold = 0.1
    """The least knockback, in m/s, with which a teammate's hit or `enemy.push` frees them."""
    duration: SecondsOrNever = 10.0
    """Seconds after which it lets go."""
    alone: SecondsOrNever = 3.0
    """The same while no teammate is on their feet and free to help."""
    grace: Seconds = 2.0
    """Seconds afterwards in which no enemy can grab that player."""
    recovery: Annotated[Seconds, Field(le=60)] = 1.0
    """Seconds for which the enemy stands still afterwards."""
