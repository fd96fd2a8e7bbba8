"""One connection's place in a room's stream."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from hordehost_protocol.messages import Hello, Message
from hordehost_server.replication.digests import Digests
from hordehost_server.replication.history import Backlog
from hordehost_server.replication.player_view import PlayerView
from hordehost_server.replication.resend import ClientRecord

BUDGET_BYTES = 50_000
"""A `Receiver`'s on a websocket, where it is the scenario's that counts."""


class Receiver(Protocol):
    json: bool
    congested: bool
    """Its write buffer is filling, so it should be spared state."""
    budget: int
    """What a view's encoded frame and motion may take together now, to fit one datagram."""
    send: Callable[[bytes], None]
    """Send one encoded message. It never waits or raises."""


@dataclass(eq=False, slots=True)
class Subscriber:
    receiver: Receiver
    record: ClientRecord
    hello: Hello | None
    """Set until it has been welcomed."""
    is_joining: bool
    """It came without a resume token."""
    outbox: list[Message] = field(default_factory=list)
    """What follows the next frame."""
    backlog: Backlog | None = None
    """Missed events that are still to be sent. All else waits behind them."""
    needs_snapshot: bool = True
    digests: Digests = field(default_factory=Digests)
    view: PlayerView | None = None
    """Without one, it gets the exact stream."""
