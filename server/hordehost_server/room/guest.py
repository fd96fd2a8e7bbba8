"""What a room knows of a player or spectator, beyond what its match does."""

from dataclasses import dataclass, field

from hordehost_director.party import FIRST_SPECTATOR
from hordehost_protocol.messages import Hello, Reply
from hordehost_protocol.replication.sync import SyncChecker
from hordehost_server.room.history import Backlog, Notices
from hordehost_server.room.peer import Message, Peer

REPLIES_KEPT = 64


@dataclass
class GuestRecord:
    """The part that is checkpointed, with the notices."""

    judge: SyncChecker = field(default_factory=SyncChecker)
    replies: list[Reply] = field(default_factory=list)
    unsure_from_tick: int | None = None
    """While it is away or only just back: the first tick whose events it may not have."""


@dataclass(eq=False, slots=True)
class Guest:
    seat: int
    key: str
    player: str | None
    """These two are the seat's, from the hello on, and so a tick sooner than the match has them."""
    record: GuestRecord = field(default_factory=GuestRecord)
    notices: Notices = field(default_factory=Notices)
    peer: Peer | None = None
    hello: Hello | None = None
    """Set until it has been welcomed."""
    outbox: list[Message] = field(default_factory=list)
    backlog: Backlog | None = None
    """Missed events that are still to be sent. All else waits behind them."""
    needs_snapshot: bool = False
    welcomed_tick: int = 0
    judged_tick: int = 0
    knows_report: bool = False
    standing_by: bool = False

    @property
    def is_spectator(self) -> bool:
        return self.seat >= FIRST_SPECTATOR
