"""The one lane through which a host writes to the store.

Each write expects the host's own record as the previous write left it, and replaces it. That makes
it a sign of life, names its predecessor, shows afterwards whether it went through, and fences it:
once another host has removed the record, nothing of this host's is ever written again.
"""

import asyncio
from contextlib import suppress

import structlog

from hordehost_server.cluster.records import EVICTED, HOSTS, SEQ_BYTES, Profile
from hordehost_server.store import Store, StoreError, Values
from hordehost_server.tally import TALLY

RETRY_S = 0.05

log = structlog.get_logger()


class Evicted(Exception):
    """Another host took this one for dead. Its rooms are no longer its own."""


class StoreForgot(Exception):
    """The store lost writes that it had acknowledged. This write did not happen."""


class Lease:
    def __init__(self, store: Store, profile: Profile) -> None:
        self.store, self.profile = store, profile
        self._key = (HOSTS, profile.id)
        self._time = asyncio.get_running_loop().time
        self._seq = 0
        self._held: bytes | None = None
        self._announced = profile.to_bytes()
        self.written_at = float("-inf")
        self.waiting_since: float | None = None
        """When the write that is under way began."""
        self.troubled_at = float("-inf")
        """When the store last failed."""

    def announce(self) -> bool:
        """Let the next write carry the profile as it is now. Returns whether that is news."""
        before, self._announced = self._announced, self.profile.to_bytes()
        return self._announced != before

    async def write(self, changes: Values, expect: Values | None = None) -> bool:
        """Returns whether `expect` held. It waits out any outage. Calls must not overlap."""
        self._seq += 1
        record = self._seq.to_bytes(SEQ_BYTES) + self._announced
        expected = {self._key: self._held, **(expect or {})}
        if self._held is None:
            expected[EVICTED, self.profile.id] = None
        written = {self._key: record, **changes}
        self.waiting_since, failed = self._time(), False
        try:
            while True:
                try:
                    done = await self.store.transact(expected, written) or await self._was(record)
                    break
                except StoreError as error:
                    if not failed:
                        log.error("store is down", reason=str(error))
                    TALLY.store_errors += 1
                    self.troubled_at, failed = self._time(), True
                    await asyncio.sleep(RETRY_S)
        finally:
            self.waiting_since = None
        if failed:
            log.info("store is back")
        if done:
            self._held, self.written_at = record, self._time()
        return done

    async def _was(self, record: bytes) -> bool:
        """After a refusal: was the write done already, by an attempt whose answer was lost?"""
        stored = await self.store.read(self._key)
        held = stored.value if stored else None
        if held == record:
            return True
        if held is None and await self.store.read((EVICTED, self.profile.id)):
            raise Evicted
        if held == self._held:
            return False
        self._held, self.troubled_at = held, self._time()
        raise StoreForgot

    async def resign(self, changes: Values) -> None:
        """A last write, which removes the host. Any rooms that it has go to the others."""
        farewell = {self._key: None, (EVICTED, self.profile.id): b"", **changes}
        with suppress(StoreError):  # Then its lease runs out, to the same end.
            await self.store.transact({self._key: self._held}, farewell)
