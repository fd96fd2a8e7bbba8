"""What a host knows of the others. It looks several times a second."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from hordehost_protocol.stored import FormatError
from hordehost_server.cluster.records import HOSTS, SEQ_BYTES, HostRecord
from hordehost_server.store import Store, Stored

INTERVAL_S = 0.1
CALM_INTERVAL_S = 0.25
"""For a busy host while nothing is moving. Each look costs as much as a small room's tick."""


class Heartbeat(NamedTuple):
    record: bytes
    age_s: float
    """Since its last sign of life, by the store's clock."""
    host: HostRecord | None
    """None if this release cannot read it."""


class Membership:
    def __init__(self, store: Store, lease_s: float) -> None:
        self._store, self._lease_s = store, lease_s
        self.heartbeats: dict[str, Heartbeat] = {}
        self.is_awaited = False
        self._refreshed = asyncio.Event()

    async def refresh(self) -> None:
        stored = await self._store.read_collection(HOSTS)
        self.heartbeats = {host: self._heartbeat(host, entry) for host, entry in stored.items()}
        self.is_awaited = False
        self._refreshed.set()
        self._refreshed.clear()

    def _heartbeat(self, host_id: str, stored: Stored) -> Heartbeat:
        last, body = self.heartbeats.get(host_id), stored.value[SEQ_BYTES:]
        host_record = last.host if last else None
        if last is None or last.record[SEQ_BYTES:] != body:
            with suppress(FormatError):
                host_record = HostRecord.from_bytes(body)
        return Heartbeat(stored.value, stored.age_s, host_record)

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
            if seen.host and seen.age_s < self._lease_s
        }

    @property
    def urls(self) -> list[str]:
        """Of the hosts that are alive, and of the ports that workers share."""
        urls = (url for host in self.alive.values() for url in (host.url, *host.shared_port))
        return [url for url in urls if "://" in url]
