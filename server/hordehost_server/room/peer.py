"""A connected client as a room sees it, and messages on their way to one."""

from collections.abc import Callable
from typing import Any, Protocol

from hordehost_protocol.codecs import Vocabulary, encode_host, encode_host_json
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Refused
from hordehost_protocol.state import Table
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


class Packet:
    """A message that is encoded at most once for each format, however many get it."""

    __slots__ = ("_binary", "_message", "_table", "_text", "_vocabulary")

    def __init__(
        self, message: Message, vocabulary: Vocabulary | None = None, table: Table | None = None
    ) -> None:
        self._message, self._vocabulary, self._table = message, vocabulary, table
        self._binary = self._text = b""

    def encoded(self, json: bool) -> bytes:
        if json:
            self._text = self._text or encode_host_json(
                self._message, self._vocabulary, self._table
            )
            return self._text
        self._binary = self._binary or encode_host(self._message)
        return self._binary
