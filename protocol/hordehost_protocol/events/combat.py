"""What players do in a fight, and what is done to them."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.units import Hundredths, Name


@EVENTS.add(5)
class Fired(NamedTuple):
    """A player shot, and hit the enemy `hit` if that is not null."""

    seat: int
    hit: int | None


@EVENTS.add(6)
class PlayerDamaged(NamedTuple):
    """The enemy `by` hurt a player."""

    seat: int
    amount: Hundredths
    damage_type: Name
    by: int


@EVENTS.add(7)
class PlayerDied(NamedTuple):
    """The enemy `by` killed a player."""

    seat: int
    by: int


@EVENTS.add(8)
class PlayerRespawned(NamedTuple):
    """A player is back at the start with full health."""

    seat: int


@EVENTS.add(21)
class TurretFired(NamedTuple):
    """A turret shot the enemy `hit`."""

    turret: Name
    hit: int
