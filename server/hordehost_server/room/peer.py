"""A connected client as a room sees it, and messages on their way to one."""

from collections.abc import Callable
from typing import Any, Protocol

from hordehost_protocol.codecs import Vocabulary, encode_host, encode_host_json
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Refused
from hordehost_protocol.wire.state import Table
from hordehost_server.net.tickets import Ticket

Message = tuple[Any, ...]


class Refusal(UserError):
    """A client cannot have what it asked for."""

    def __init__(self, code: str, reason: str, retry: bool = False) -> None:
        super().__init__(reason)
        self.message = Refused(code, reason, retry)


class Peer(Protocol):
    json: bool
    congested: bool
    """Its write buffer is filling, so it should be spared state."""
    closed: bool
    send: Callable[[bytes], None]
    """Send one encoded message. It never waits or raises."""
    on_message: Callable[[Any], None]
    on_close: Callable[[], None] | None

    @property
    def ticket(self) -> Ticket | None:
        """Verified. None on an open host, and for a hello with a resume token."""

    def close(self, farewell: Message | None) -> None:
        """Send a last message and hang up. Neither callback is called afterwards."""


def encoded(
    message: Message, json: bool, room: Vocabulary | None = None, table: Table | None = None
) -> bytes:
    """In a peer's format. A frame or snapshot needs its `room` and that room's `table`."""
    return encode_host_json(message, room, table) if json else encode_host(message)
