"""Has the game load each level that its room is in, and then tells the host."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from hordehost_client.errors import ClientError
from hordehost_client.listeners import log
from hordehost_protocol.replication.replica import Replica

OnLevel: TypeAlias = Callable[[Mapping[str, Any]], Awaitable[object]]
"""It is given the scenario, as of the level."""


class LevelLoader:
    def __init__(self, request: Callable[..., Awaitable[Any]]) -> None:
        self.callbacks: list[OnLevel] = []
        self._request = request
        self._level: tuple[int, str] | None = None
        """The visit and the mesh that are loaded, or being loaded."""
        self._task: asyncio.Task[None] | None = None

    def follow(self, replica: Replica, seat: int) -> None:
        """Call it after each snapshot, since one follows each travel."""
        if (level := (replica.visit, replica.scenario["mesh"])) != self._level:
            self.stop()
            self._level, self._task = level, asyncio.create_task(self._load(replica, seat))
        elif self._task and self._task.done() and seat in replica.travel["waiting"]:
            self._task = asyncio.create_task(self._report(replica, seat))  # The room was rewound.

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._level = self._task = None

    async def _load(self, replica: Replica, seat: int) -> None:
        try:
            for callback in list(self.callbacks):
                await callback(replica.scenario)
        except Exception:
            log.exception("the level could not be loaded")
            self._level = None  # The next snapshot tries again.
        else:
            await self._report(replica, seat)

    async def _report(self, replica: Replica, seat: int) -> None:
        if seat in replica.travel["waiting"]:
            with suppress(ClientError):
                await self._request("loaded", visit=replica.visit)
