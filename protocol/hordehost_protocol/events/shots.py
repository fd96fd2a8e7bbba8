"""Shots that no input fired, and what a player's weapons have become."""

from typing import Any, NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Angle, Name, Position


@EVENTS.add(80)
class AutomaticFired(NamedTuple):
    """A player's automatic weapon shot, and hit the enemy `hit` first if that is not null."""

    seat: int
    hit: int | None
    weapon: Name
    yaw: Angle
    pitch: Angle


@EVENTS.add(81)
class ShotFired(NamedTuple):
    """The game's rules shot from `position`, and hit the enemy `hit` first if that is not null."""

    seat: int | None
    """Who gets the credit."""
    hit: int | None
    weapon: Name
    yaw: Angle
    pitch: Angle
    position: Position
    figures: dict[str, Any]
    """Those of the weapon's fields that were not the scenario's for this shot."""


@EVENTS.add(82)
class LoadoutChanged(NamedTuple):
    """A player's automatic weapons or the figures of their weapons changed."""

    seat: int
    automatic: list[str]
    """The names of the automatic weapons that they carry."""
    figures: dict[str, Any]
    """By weapon: an object with the fields that replace the scenario's for this player."""


@EVENTS.add(83)
class ObjectFired(NamedTuple):
    """An object fired the `weapon` of its type at the enemy `target`, from just above its top."""

    id: int
    target: int
    seat: int | None
    """Who gets the credit."""
    weapon: Name
    yaw: Angle
