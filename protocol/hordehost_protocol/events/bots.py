"""Which seats bots play, and what the rules have told them to do."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Hundredths, Position

ORDER_GOALS = ("none", "position", "player", "enemy", "object")


@EVENTS.add(130)
class BotsChanged(NamedTuple):
    """The seats that bots play. Until it comes, there are none."""

    teammates: list[int]
    """The host plays these, and no client has them."""
    stand_ins: list[int]
    """The host plays these while their players are away."""
    clients: list[int]
    """Their clients have said that they are bots."""


@EVENTS.add(131)
class OrderChanged(NamedTuple):
    """The rules gave an order to a client that is a bot. It replaces that seat's last one."""

    seat: int
    goal: str = "none"
    """What to go to: `none`, `position`, `player`, `enemy` or `object`."""
    position: Position = (0, 0, 0)
    id: int = 0
    """The player's seat, or the id of the enemy or the object."""
    within: Hundredths = 100
    """How near to get, and to stay."""
    attack: int | None = None
    """The id of an enemy to shoot before any other."""
    use: bool = False
    """Hold `revive`."""
    hold_fire: bool = False
    ignores: list[str] = []  # noqa: RUF012
    """The types of pickup that it does not go for."""
