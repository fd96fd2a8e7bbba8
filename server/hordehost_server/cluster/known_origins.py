"""Where the cluster's hosts have served pages from, so that a page outlives its host."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from hordehost_server.cluster.ages import Ages
from hordehost_server.cluster.membership import Membership
from hordehost_server.cluster.records import ORIGINS
from hordehost_server.config.origins import origin_of
from hordehost_server.store import Changes, Store, StoreError

KEPT_S = 7 * 24 * 3600
"""Not for ever, since the address of a host that has gone may pass to a stranger."""
KEPT_MAX = 512
UPDATE_S = 600


class KnownOrigins:
    """Any process may write these at any time, so they need no lease."""

    def __init__(self, store: Store) -> None:
        self._store, self._ages = store, Ages(store, ORIGINS)
        self.known: list[str] = []

    async def follow(self, membership: Membership) -> None:
        """Update whenever the hosts change, and now and then."""
        time = asyncio.get_running_loop().time
        hosts, due = set[str](), 0.0
        while True:
            await membership.next(eager=False)
            if time() >= due or hosts != membership.heartbeats.keys():
                with suppress(StoreError):
                    present = set(membership.heartbeats)
                    await self.update(membership.urls)
                    hosts, due = present, time() + UPDATE_S

    async def update(self, urls: Iterable[str]) -> None:
        """Store the origins of the present hosts' URLs, and learn those of hosts that have gone."""
        present = {origin for url in urls if (origin := origin_of(url))}
        stored = await self._store.read_collection(ORIGINS)
        if not present:  # It has yet to learn which hosts have gone.
            self.known = sorted(stored)
            return
        gone_s = await self._ages.count(stored.keys() - present)
        gone = sorted(gone_s, key=gone_s.__getitem__)
        kept = [origin for origin in gone[:KEPT_MAX] if gone_s[origin] < KEPT_S]
        self.known = [*kept, *sorted(present)]
        changes: Changes = {(ORIGINS, origin): b"" for origin in present - stored.keys()}
        changes |= {(ORIGINS, origin): None for origin in gone[len(kept) :]}
        if changes:
            await self._store.transact({}, changes)

    async def rewrite(self) -> None:
        """The store has lost writes."""
        await self._store.transact({}, {(ORIGINS, origin): b"" for origin in self.known})
