"""A host's writes, one at a time, and what it does when the store has lost some."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from hordehost_server.cluster.lease import RETRY_S, Lease, WritesLost
from hordehost_server.cluster.uptime import Uptime
from hordehost_server.store import StoreError, Values
from hordehost_server.telemetry.logs import log


class Attachment(NamedTuple):
    """Changes that must be stored in the same write as others, or not at all."""

    changes: Values
    on_stored: Callable[[], None]


class StoreWriter:
    def __init__(self, lease: Lease) -> None:
        self.lease, self.store, self.me = lease, lease.store, lease.me
        self.lock = asyncio.Lock()
        """Whoever holds it may write, and finds every room with all its ticks committed."""
        self.rewriters: list[Callable[[], Awaitable[object]]] = []
        """After the store has lost writes, each writes its part again, straight to the lease."""
        self.uptime = Uptime()
        self._rewrites = 0

    async def write(self, changes: Values, expect: Values | None = None) -> bool:
        """Returns whether it was done."""
        async with self.lock:
            return await self.write_locked(changes, expect)

    async def write_always(self, changes: Values) -> None:
        while not await self.write(changes):
            pass

    async def write_locked(
        self, changes: Values, expect: Values | None = None, attached: Attachment | None = None
    ) -> bool:
        """As `write`, for a caller that holds the lock."""
        changes = {**changes, **attached.changes} if attached else changes
        try:
            done = await self.lease.write(changes, expect)
        except WritesLost:
            await self._rewrite()
            return False
        self.uptime.on_written()
        if done and attached:
            attached.on_stored()
        return done

    async def write_as_owner(
        self, changes: Values, ownerships: Values, attached: Attachment | None = None
    ) -> bool:
        """As `write_locked`, if these records of this host's rooms stand. Else it writes all again.

        Its lease alone does not prove that: the writes that a store loses may be its eviction.
        """
        rewrites = self._rewrites
        done = await self.write_locked(changes, ownerships, attached)
        if not done and self._rewrites == rewrites:
            await self._rewrite()
        return done

    async def _rewrite(self) -> None:
        log.error("store lost writes", rooms=self.me.rooms)
        self._rewrites += 1
        while True:
            try:
                for rewrite in self.rewriters:
                    await rewrite()
                return
            except WritesLost:
                continue
            except StoreError:
                await asyncio.sleep(RETRY_S)
