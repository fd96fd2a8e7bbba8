"""Admins who follow the decisions of a room's directors."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from hordehost_director.core.timeline import Decision

BACKLOG_MAX = 4096
"""Decisions kept for one follower. Past this it loses the oldest, and is told how many."""


class Follower:
    def __init__(self) -> None:
        self._backlog: deque[tuple[Decision, int]] = deque(maxlen=BACKLOG_MAX)
        self._missed = 0
        self._has_more = asyncio.Event()

    def add(self, decisions: Sequence[Decision], tick_rate: int) -> None:
        self._missed += max(0, len(self._backlog) + len(decisions) - BACKLOG_MAX)
        self._backlog.extend((decision, tick_rate) for decision in decisions)
        self._has_more.set()

    async def take(self, most: int, timeout_s: float) -> list[dict[str, Any]]:
        """The oldest that it has yet to see, or none if none come in time."""
        if not self._backlog:
            self._has_more.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout_s):
                    await self._has_more.wait()
        lines: list[dict[str, Any]] = [{"missed": self._missed}] if self._missed else []
        self._missed = 0
        for _ in range(min(most, len(self._backlog))):
            decision, tick_rate = self._backlog.popleft()
            lines.append({"t": round(decision.tick / tick_rate, 4), **decision._asdict()})
        return lines


class DecisionFeed:
    """A host's followers. They wait by name, so they miss nothing of a room that moves in."""

    def __init__(self) -> None:
        self.by_room: dict[str, list[Follower]] = {}

    @contextmanager
    def following(self, room: str) -> Iterator[Follower]:
        self.by_room.setdefault(room, []).append(follower := Follower())
        try:
            yield follower
        finally:
            self.by_room[room].remove(follower)
            if not self.by_room[room]:
                del self.by_room[room]

    def publish(self, room: str, decisions: Sequence[Decision], tick_rate: int) -> None:
        """Call it only once their tick is committed."""
        for follower in self.by_room.get(room, ()) if decisions else ():
            follower.add(decisions, tick_rate)
