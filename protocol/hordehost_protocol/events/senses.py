"""What enemies notice, and what draws them."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Hundredths, Position

ALERT_CAUSES = ("sight", "noise", "damage", "alarm", "lure", "goal", "hunt")


@EVENTS.add(50)
class Alerted(NamedTuple):
    """An enemy with senses was unaware, and no longer is."""

    id: int
    cause: str
    """`sight`, `noise`, `damage`, `alarm`, `lure`, `goal` or `hunt`."""
    by: int | None
    """The seat of the player who caused it, if one did."""


@EVENTS.add(51)
class Spotted(NamedTuple):
    """An enemy with senses saw a player, for the first time since it was unaware."""

    id: int
    seat: int


@EVENTS.add(52)
class GaveUp(NamedTuple):
    """An enemy's search found nobody, and it is unaware again."""

    id: int


@EVENTS.add(53)
class NoiseMade(NamedTuple):
    """The game's rules made a noise. A weapon's noise has no event of its own."""

    position: Position
    radius: Hundredths
    by: int | None


@EVENTS.add(54)
class LurePlaced(NamedTuple):
    """Until `ends_tick`, enemies within `radius` are drawn to `position`."""

    id: int
    position: Position
    radius: Hundredths
    ends_tick: int


@EVENTS.add(55)
class LureEnded(NamedTuple):
    """A lure ran out, or was ended early."""

    id: int
