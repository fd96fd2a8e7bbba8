"""Enemies that grab players, and enemies that become another kind."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Hundredths, Name

GRAB_TYPES = ("pin", "pull", "carry")
RELEASE_REASONS = (
    *("damage", "shove", "killed", "stunned", "time", "line", "fell", "away"),
    *("left", "teleport", "despawned", "reset", "rules"),
)


@EVENTS.add(61)
class Grabbed(NamedTuple):
    """An enemy took hold of a player. Until `released`, the host alone moves them."""

    id: int
    seat: int
    grab: str
    """`pin`, `pull` or `carry`."""
    ends_tick: int | None
    """When it lets go at the latest. Null if it has no limit."""


@EVENTS.add(62)
class Released(NamedTuple):
    """A grab is over."""

    id: int
    seat: int
    reason: str
    """`damage`, `shove`, `killed`, `stunned`, `time`, `line`, `fell`, `away`, `left`, `teleport`,
    `despawned`, `reset` or `rules`."""
    by: int | None
    """The seat of the teammate who freed them, if one did."""


@EVENTS.add(63)
class Transformed(NamedTuple):
    """An enemy became another kind. These fields replace those of its `spawned`."""

    id: int
    kind: Name
    speed: Hundredths
    health: int
    """Its full health. The state table has what is left."""
