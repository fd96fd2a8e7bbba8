"""The rules for players."""

from typing import Annotated

from pydantic import (
    Field,
)

from hordehost_director.scenario.abilities import Damage, Speed
from hordehost_director.scenario.fields import (
    Label,
    Metres,
    Seconds,
    SecondsOrNever,
    Settings,
    Whole,
)
from hordehost_director.scenario.kinds import Health

SEATS_MAX = 32


class Weapon(Settings):
    """The players' weapon. It hits at once, and hits the first enemy in its way."""

    damage: Damage = 20.0
    """For each hit."""
    interval: Annotated[Seconds, Field(gt=0)] = 0.25
    """The least time between shots, in seconds."""
    range: Metres = 30.0
    """In metres."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""
    knockback: Speed = 0.0
    """The speed in m/s at which a hit pushes the enemy away."""
    auto_aim: bool = False
    """Hit the nearest enemy in range, wherever the player faces."""
    through_walls: bool = False
    """Ignore walls and floors."""


class Players(Settings):
    """The rules for players."""

    seats: Annotated[Whole, Field(ge=1, le=SEATS_MAX)] = 4
    """How many can play in a room."""
    health: Health = 100.0
    """Hit points."""
    speed: Speed = 5.0
    """Metres per second."""
    respawn: SecondsOrNever = 5.0
    """Seconds from death until the player is back at the start."""
    invulnerable: bool = False
    """Enemies attack, but neither hurt nor push."""
    reconnect_grace: Annotated[Seconds, Field(le=600)] = 30.0
    """Seconds of play for which a seat is kept after its connection is lost."""
    weapon: Weapon = Weapon()
    """What they shoot with."""
