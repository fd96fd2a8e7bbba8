"""What a host knows of the others. It looks several times a second.

A wall clock can step, so a host times another's silence itself, as the time for which it has seen
the same record.
"""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from hordehost_protocol.stored import FormatError
from hordehost_server.cluster.records import HOSTS, SEQ_BYTES, HostRecord
from hordehost_server.store import Store, Stored

INTERVAL_S = 0.1
CALM_INTERVAL_S = 0.25
"""For a busy host while nothing is moving. Each look costs as much as a small room's tick."""
BELIEVED_AGE_S = 0.3
"""The store's clock only places a write between two looks, so it can cost a lease no more."""


class Heartbeat(NamedTuple):
    record: bytes
    age_s: float
    """For how long it has surely been unchanged."""
    host: HostRecord | None
    """None if this release cannot read it."""
    since: float
    """When that began, by this loop's clock."""
    doubt_s: float
    """How much older it may be, if it changed while nobody here was looking."""


class Membership:
    def __init__(self, store: Store, lease_s: float) -> None:
        self._store, self._lease_s = store, lease_s
        self.heartbeats: dict[str, Heartbeat] = {}
        self.is_awaited = False
        self._refreshed = asyncio.Event()
        self._looked_at = float("-inf")

    async def refresh(self) -> None:
        time = asyncio.get_running_loop().time
        asked_at = time()
        stored = await self._store.read_collection(HOSTS)
        self.heartbeats = {
            host: self._heartbeat(self.heartbeats.get(host), entry, asked_at, time())
            for host, entry in stored.items()
        }
        self._looked_at, self.is_awaited = asked_at, False
        self._refreshed.set()
        self._refreshed.clear()

    def _heartbeat(
        self, last: Heartbeat | None, stored: Stored, asked_at: float, now: float
    ) -> Heartbeat:
        if last and last.record == stored.value:
            return last._replace(age_s=max(last.age_s, asked_at - last.since))
        body, host_record = stored.value[SEQ_BYTES:], last.host if last else None
        if last is None or last.record[SEQ_BYTES:] != body:
            with suppress(FormatError):
                host_record = HostRecord.from_bytes(body)
        age_s = stored.age_s if 0 <= stored.age_s <= BELIEVED_AGE_S else 0.0
        doubt_s = max(0.0, min(abs(stored.age_s), now - self._looked_at) - age_s)
        return Heartbeat(stored.value, age_s, host_record, now - age_s, doubt_s)

    async def survey(self) -> None:
        """For a caller that seldom looks. A host that seems dead gets time to show life."""
        await self.refresh()
        seen = self.heartbeats.values()
        if any(each.age_s < self._lease_s <= each.age_s + each.doubt_s for each in seen):
            await asyncio.sleep(CALM_INTERVAL_S)
            await self.refresh()

    async def next(self, eager: bool = True) -> None:
        """Wait for the next look. While someone is eager for them, looks come more often."""
        self.is_awaited |= eager
        await self._refreshed.wait()

    def record_of(self, host_id: str) -> bytes | None:
        """It changes with each sign of life."""
        seen = self.heartbeats.get(host_id)
        return seen.record if seen else None

    @property
    def alive(self) -> dict[str, HostRecord]:
        return {
            host: seen.host
            for host, seen in self.heartbeats.items()
            if seen.host and seen.age_s + seen.doubt_s < self._lease_s
        }

    @property
    def urls(self) -> list[str]:
        """Of the hosts in the store, and of the ports that workers share."""
        hosts = (seen.host for seen in self.heartbeats.values() if seen.host)
        return [url for host in hosts for url in (host.url, *host.shared_port) if "://" in url]
