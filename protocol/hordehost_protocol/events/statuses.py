"""The statuses of players and enemies, and what else is known of a hit."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Name, OptionalName


@EVENTS.add(56)
class EnemyStatus(NamedTuple):
    """An enemy got a status, got it again, or lost it. All of its statuses go with `enemy_died`."""

    id: int
    status: Name
    stacks: int
    """It is 0 when the status has ended."""
    ends_tick: int | None
    """Null if it lasts until it is removed."""
    by: int | None
    """The seat that last applied it."""


@EVENTS.add(57)
class PlayerStatus(NamedTuple):
    """The same for a player. All of a seat's statuses go with its `player_left`."""

    seat: int
    status: Name
    stacks: int
    ends_tick: int | None
    by: int | None
    """The id of the enemy that last applied it."""


@EVENTS.add(58)
class NextSpeedChanged(NamedTuple):
    """The speed that a player will have when the next of their statuses runs out."""

    seat: int
    after_tick: int | None
    """Inputs that are played on a later tick move them at `speed`. Null if no change is due."""
    speed: float
    """In m/s."""


@EVENTS.add(59)
class EnemyAttacked(NamedTuple):
    """An enemy's attack reached a player, harmful or not. It is sent only if rules listen to it."""

    id: int
    seat: int
    ability: OptionalName
    """The `telegraph` of its ability, or null for its plain attack."""


@EVENTS.add(60)
class WeakPointHit(NamedTuple):
    """The `enemy_damaged` that follows is from a shot through one of the enemy's weak points."""

    id: int
    weak_point: Name
