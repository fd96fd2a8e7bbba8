"""What a host knows of the others. It looks several times a second."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from hordehost_protocol.stored import FormatError
from hordehost_server.cluster.records import HOSTS, SEQ_BYTES, Profile
from hordehost_server.store import Store, Stored

INTERVAL_S = 0.1
CALM_INTERVAL_S = 0.25
"""For a busy host while nothing is moving. Each look costs as much as a small room's tick."""


class Sighting(NamedTuple):
    record: bytes
    age_s: float
    """Since its last sign of life, by the store's clock."""
    profile: Profile | None
    """None if this release cannot read it."""


class Survey:
    def __init__(self, store: Store, lease_s: float) -> None:
        self._store, self._lease_s = store, lease_s
        self.sightings: dict[str, Sighting] = {}
        self.is_awaited = False
        self._refreshed: asyncio.Future[None] | None = None

    async def refresh(self) -> None:
        stored = await self._store.read_shelf(HOSTS)
        self.sightings = {host: self._sighting(host, entry) for host, entry in stored.items()}
        self.is_awaited = False
        if self._refreshed:
            self._refreshed.set_result(None)
            self._refreshed = None

    def _sighting(self, host_id: str, stored: Stored) -> Sighting:
        last, body = self.sightings.get(host_id), stored.value[SEQ_BYTES:]
        profile = last.profile if last else None
        if last is None or last.record[SEQ_BYTES:] != body:
            with suppress(FormatError):
                profile = Profile.from_bytes(body)
        return Sighting(stored.value, stored.age_s, profile)

    async def next(self, eager: bool = True) -> None:
        """Wait for the next look. While someone is eager for them, looks come more often."""
        self.is_awaited |= eager
        if self._refreshed is None:
            self._refreshed = asyncio.get_running_loop().create_future()
        await asyncio.shield(self._refreshed)

    def record_of(self, host_id: str) -> bytes | None:
        """It changes with each sign of life."""
        seen = self.sightings.get(host_id)
        return seen.record if seen else None

    @property
    def alive(self) -> dict[str, Profile]:
        return {
            host: seen.profile
            for host, seen in self.sightings.items()
            if seen.profile and seen.age_s < self._lease_s
        }

    @property
    def urls(self) -> list[str]:
        """Of the hosts that are alive, and of the ports that workers share."""
        return [
            url for host in self.alive.values() for url in (host.url, *host.door) if "://" in url
        ]
