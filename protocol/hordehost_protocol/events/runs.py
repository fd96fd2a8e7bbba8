"""What spans a whole run: its options, travel between levels, and being suspended."""

from typing import Any, NamedTuple

from hordehost_protocol.events.stream import EVENTS


@EVENTS.add(124)
class LevelChanged(NamedTuple):
    """The room is on another map. Load it, and then send the request `loaded`.

    A snapshot follows, which replaces all that the client knew of the last level.
    """

    level: str
    visit: int
    """It rises with each travel. `loaded` repeats it."""
    scenario: dict[str, Any]
    """These keys replace those of the welcome's `scenario`."""


@EVENTS.add(125)
class TravelChanged(NamedTuple):
    """A travel entered a phase, or a player has loaded."""

    phase: str
    """`building` while a map is generated, `loading` while the room waits, and then `playing`."""
    level: str
    waiting: list[int]
    """The seats that have yet to load. They are out of play, even in the phase `playing`."""
    ends_tick: int | None
    """When `loading` ends at the latest."""


@EVENTS.add(126)
class OptionsChanged(NamedTuple):
    """The value of each of the scenario's `options`, as the room was created."""

    options: dict[str, Any]


@EVENTS.add(127)
class Suspended(NamedTuple):
    """The rules have suspended the match. The room closes, and its players get a save."""


@EVENTS.add(128)
class Resumed(NamedTuple):
    """The match goes on from a save."""
