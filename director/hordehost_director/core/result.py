"""What a tick gives to all that is outside the match."""

from typing import Any, NamedTuple

from hordehost_director.core.timeline import Decision
from hordehost_protocol.events import Row
from hordehost_protocol.messages import Reply
from hordehost_protocol.wire.state import Table
from hordehost_world.jit import Array


class TickResult(NamedTuple):
    """Replication, the journal, recordings and webhooks read this, and not the match.

    The lists are the `Timeline`'s. The arrays are the world's own, and change with its next tick.
    """

    tick: int
    seq: int
    """The number of the latest event."""
    checksum: int
    """Of the table."""
    events: list[Row]
    replies: list[tuple[int, Reply]]
    notices: list[tuple[int, str, Any]]
    dispatches: list[tuple[str, dict[str, Any]]]
    decisions: list[Decision]
    faults: list[str]
    table: Table
    acks: Array
