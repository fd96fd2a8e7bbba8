"""The signed join token that a studio's backend gives a player."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

Ticket: TypeAlias = str | Callable[[], str | Awaitable[str]] | None
"""The token itself, or a function, plain or `async`, that gives a fresh one."""


async def resolve_ticket(ticket: Ticket) -> str | None:
    given = ticket() if callable(ticket) else ticket
    return await given if isinstance(given, Awaitable) else given
