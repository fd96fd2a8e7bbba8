"""Asks the lobby: one message and one answer, from whichever host can give it."""

from collections.abc import Sequence
from typing import Any

from hordehost_client.dialer import Dialer
from hordehost_client.tickets import Ticket
from hordehost_protocol.messages import ListRooms


async def list_rooms(
    url: str | Sequence[str],
    scenario: str | None = None,
    *,
    ticket: Ticket = None,
    connect_timeout: float = 10.0,
    **connect_options: Any,
) -> list[dict[str, Any]]:
    """Up to 100 public rooms, from all hosts, the best to join first."""
    dialer = Dialer(url, "", connect_options, lambda reason: None)
    return list((await dialer.ask_lobby(ListRooms(scenario), ticket, connect_timeout)).rooms)
