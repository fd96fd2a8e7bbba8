"""Who is in the room, and how its rounds go."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Hundredths


@EVENTS.add(9)
class PlayerJoined(NamedTuple):
    """A player took a seat."""

    seat: int
    name: str


@EVENTS.add(10)
class PlayerLeft(NamedTuple):
    """A seat is free: its player `left`, was `kicked`, or was away until the seat `timed_out`.

    A bot that makes room for someone is `replaced`.
    """

    seat: int
    reason: str


@EVENTS.add(11)
class PlayerAway(NamedTuple):
    """A player lost the connection. The seat is kept, and enemies ignore it."""

    seat: int


@EVENTS.add(12)
class PlayerBack(NamedTuple):
    """A player who was away has resumed."""

    seat: int


@EVENTS.add(13)
class LeaderChanged(NamedTuple):
    """The player in `seat` now leads."""

    seat: int


@EVENTS.add(19)
class RoundChanged(NamedTuple):
    """The round entered a phase, or one more of its waves was cleared."""

    round: int
    phase: str
    """`waiting`, `countdown`, `playing`, `victory`, `defeat` or `results`."""
    ends_tick: int | None
    """When the phase ends, if a clock ends it."""
    waves_cleared: int
    outcome: str | None
    """`victory` or `defeat`, once the round is decided. The fields below are filled in then."""
    reason: str | None
    """`cleared`, `time_up`, `wiped_out` or `abandoned`."""
    seconds: Hundredths
    killed: int
    escaped: int
    kills: list[int]
    """For each seat."""


@EVENTS.add(20)
class SyncChanged(NamedTuple):
    """The sync check has new settings."""

    enabled: bool
    interval: float
    grace: float
    tolerance: float


@EVENTS.add(112)
class LobbyChanged(NamedTuple):
    """Who may join, who is ready, and how many watch."""

    public: bool
    seats: int
    """The most players that the room takes now."""
    ready: list[int]
    """The seats whose players are ready."""
    spectators: int
