"""Doors that have health."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS


@EVENTS.add(122)
class DoorHealthChanged(NamedTuple):
    """A door with health was hurt or repaired."""

    door: str
    health: int
    """What it has now."""


@EVENTS.add(123)
class DoorBroken(NamedTuple):
    """A door's health ran out, perhaps by an `enemy`'s hit. A `door_changed` opens it."""

    door: str
    enemy: int | None
