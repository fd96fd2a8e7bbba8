"""The lobby's rooms: listing them, and getting into one."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from hordehost_client.dialer import Dialer, Ticket
from hordehost_client.errors import RefusedError
from hordehost_client.socket import Socket
from hordehost_protocol.constants import CONNECT_S, QUICK_JOINS_MAX
from hordehost_protocol.messages import Hello, ListRooms, LobbyMessage, QuickJoin, Welcome

SEAT_IS_GONE = ("room_full", "room_closed", "no_such_room", "round_in_play")
"""A seat that was held for a quick-join is forgotten if its room changes hosts."""


async def list_rooms(
    url: str | Sequence[str],
    scenario: str | None = None,
    *,
    ticket: Ticket = None,
    connect_timeout: float = CONNECT_S,
    **connect_options: Any,
) -> list[dict[str, Any]]:
    """Up to 100 public rooms, from all hosts, the best to join first."""
    dialer = Dialer(url, "", connect_options, lambda paused: None)
    return list((await dialer.ask_lobby(ListRooms(scenario), ticket, connect_timeout)).rooms)


async def enter(
    dialer: Dialer,
    wanted: LobbyMessage,
    ticket: Ticket,
    hello: Callable[[str | None], Awaitable[Hello]],
    timeout_s: float,
) -> tuple[Socket, Welcome]:
    """Ask the lobby for a room, and join it."""
    tries = QUICK_JOINS_MAX if isinstance(wanted, QuickJoin) else 1
    while True:
        found = await dialer.ask_lobby(wanted, ticket, timeout_s)
        dialer.room, tries = found.room, tries - 1
        try:
            return await dialer.dial(partial(hello, found.code), found.url, False, timeout_s)
        except RefusedError as error:
            if not tries or error.code not in SEAT_IS_GONE:
                raise
