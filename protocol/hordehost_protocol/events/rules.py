"""What a game's own rules say."""

from typing import Any, NamedTuple

from hordehost_protocol.events.stream import EVENTS


@EVENTS.add(96)
class Custom(NamedTuple):
    """The game's rules announced something. `data` is an object of JSON values."""

    name: str
    data: dict[str, Any]


@EVENTS.add(97)
class RoomProperty(NamedTuple):
    """The rules gave a property of the room a new JSON `value`. Null removes it."""

    key: str
    value: Any


@EVENTS.add(98)
class PlayerProperty(NamedTuple):
    """The same for a player. All of a seat's properties go with its `player_left`."""

    seat: int
    key: str
    value: Any


@EVENTS.add(99)
class EnemyProperty(NamedTuple):
    """The same for an enemy. All of its properties go with its `despawned`."""

    id: int
    key: str
    value: Any


@EVENTS.add(100)
class FriendlyFire(NamedTuple):
    """The `player_damaged` that follows, and any fall from it, is the doing of the seat `by`."""

    seat: int
    by: int
