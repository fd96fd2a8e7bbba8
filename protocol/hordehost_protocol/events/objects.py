"""Objects: walls, traps, pickups and whatever else a game puts in the world."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Angle, Hundredths, Name, Position

REMOVAL_REASONS = ("removed", "expired", "collected", "triggered", "destroyed", "replaced")


@EVENTS.add(113)
class ObjectPlaced(NamedTuple):
    """An object appeared, with the middle of its bottom at `position`."""

    id: int
    type: Name
    position: Position
    yaw: Angle
    health: int
    """It is 0 if its type has none."""
    ends_tick: int | None
    """When its lifetime is over."""


@EVENTS.add(114)
class ObjectRemoved(NamedTuple):
    """An object is gone."""

    id: int
    reason: Name
    """`removed` by the rules, `expired`, `collected`, `triggered`, `destroyed`, or `replaced` by
    a newer one at `max_objects`."""


@EVENTS.add(115)
class ObjectMoved(NamedTuple):
    """An object goes straight from `start` to `position`, between two ticks that may be one."""

    id: int
    start: Position
    position: Position
    yaw: Angle
    from_tick: int
    arrives_tick: int


@EVENTS.add(116)
class ObjectAttracted(NamedTuple):
    """A pickup flies from `start` to a player. An `object_moved` or `object_removed` ends that."""

    id: int
    seat: int
    start: Position
    from_tick: int
    arrives_tick: int


@EVENTS.add(117)
class ObjectTouched(NamedTuple):
    """A pickup or a trigger was touched, by the player in `seat` or else by an `enemy`."""

    id: int
    seat: int | None
    enemy: int | None


@EVENTS.add(118)
class ObjectDamaged(NamedTuple):
    """An object was hurt, by the player in `seat`, by an `enemy` or by neither."""

    id: int
    amount: Hundredths
    health: int
    """What it has left."""
    seat: int | None
    enemy: int | None


@EVENTS.add(119)
class ObjectRepaired(NamedTuple):
    """An object gained health, from the player in `seat` if that is not null."""

    id: int
    amount: Hundredths
    health: int
    """What it has now."""
    seat: int | None


@EVENTS.add(120)
class ObjectsListed(NamedTuple):
    """In a snapshot, this stands for the `object_placed` of many whose `yaw` and `health` are 0."""

    type: Name
    ids: list[int]
    centimetres: list[int]
    """The x, y and z of each in turn. They are centimetres in JSON too."""
    ends_ticks: list[int]
    """For each, or empty if the type has no lifetime."""


@EVENTS.add(121)
class ObjectsCleared(NamedTuple):
    """A round began, and all objects are gone."""

    removed: int
    """How many there were."""
