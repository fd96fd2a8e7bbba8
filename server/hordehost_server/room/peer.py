"""A connected client as a room sees it, whatever carries its messages."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Protocol

from pydantic import Field

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import ROOM_NAME, Message, PlayerName, Refused
from hordehost_protocol.validation import matching
from hordehost_server.replication.subscriber import Receiver

_ROOM_NAME = matching(ROOM_NAME, "letters and digits, and after the first, - and _")


class Rejection(UserError):
    """A client cannot have what it asked for."""

    def __init__(self, code: str, reason: str, retry: bool = False) -> None:
        super().__init__(reason)
        self.message = Refused(code, reason, retry)


class Ticket(NamedTuple):
    """What the studio's backend has signed about a client."""

    player: Annotated[str, Field(strict=True, min_length=1, max_length=128)]
    """The studio's own id for the player."""
    room: Annotated[str, Field(strict=True, max_length=64), _ROOM_NAME] | None = None
    """None is any room."""
    role: Literal["player", "spectator", "bot"] = "player"
    """A bot is a player whose hello may say `bot`."""
    name: PlayerName | None = None
    claims: dict[str, Any] | None = None
    """The studio's own, for the rules alone."""


class Peer(Receiver, Protocol):
    closed: bool
    wants_view: bool
    on_message: Callable[[Any], None]
    on_close: Callable[[], None] | None

    @property
    def ticket(self) -> Ticket | None:
        """Verified. None on an open host, and for a hello with a resume token."""

    @property
    def address_group(self) -> str | None:
        """What its limits are counted by. None if it is exempt."""

    def close(self, last_message: Message | None) -> None:
        """Send that and hang up. Neither callback is called afterwards."""
