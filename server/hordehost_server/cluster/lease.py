"""A host's lease, which every write of its to the store renews.

Each write expects the host's own record as the previous write left it, and replaces it. That makes
it a sign of life, names its predecessor, shows afterwards whether it went through, and fences it:
once another host has removed the record, nothing of this host's is ever written again.
"""

import asyncio
from contextlib import suppress

from hordehost_server.cluster.records import EVICTED, HOSTS, SEQ_BYTES, HostRecord
from hordehost_server.store import Store, StoreError, Values
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log

RETRY_S = 0.05


class Evicted(Exception):
    """Another host took this one for dead. Its rooms are no longer its own."""


class WritesLost(Exception):
    """The store lost writes that it had acknowledged. This write did not happen."""


class Lease:
    def __init__(self, store: Store, me: HostRecord) -> None:
        self.store, self.me = store, me
        self._key = (HOSTS, me.id)
        self._time = asyncio.get_running_loop().time
        self._seq = 0
        self._record: bytes | None = None
        self._announced = me.to_bytes()
        self.written_at = float("-inf")
        self.waiting_since: float | None = None
        """When the write that is under way began."""
        self.failed_at = float("-inf")
        """When the store last failed."""

    def announce(self) -> bool:
        """Let the next write carry its record as it is now. Returns whether that is news."""
        before, self._announced = self._announced, self.me.to_bytes()
        return self._announced != before

    async def write(self, changes: Values, expect: Values | None = None) -> bool:
        """Returns whether `expect` held. It waits out any outage. Calls must not overlap."""
        self._seq += 1
        record = self._seq.to_bytes(SEQ_BYTES) + self._announced
        expected = {self._key: self._record, **(expect or {})}
        if self._record is None:
            expected[EVICTED, self.me.id] = None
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
                    COUNTERS.store_errors += 1
                    self.failed_at, failed = self._time(), True
                    await asyncio.sleep(RETRY_S)
        finally:
            self.waiting_since = None
        if failed:
            log.info("store is back")
        if done:
            self._record, self.written_at = record, self._time()
        return done

    async def _was(self, record: bytes) -> bool:
        """After a refusal: was the write done already, by an attempt whose answer was lost?"""
        stored = await self.store.read(self._key)
        found = stored.value if stored else None
        if found == record:
            return True
        if found is None and await self.store.read((EVICTED, self.me.id)):
            raise Evicted
        if found == self._record:
            return False
        self._record, self.failed_at = found, self._time()
        raise WritesLost

    async def resign(self, changes: Values) -> None:
        """A last write, which removes the host. Any rooms that it has go to the others."""
        resignation = {self._key: None, (EVICTED, self.me.id): b"", **changes}
        with suppress(StoreError):  # Then its lease runs out, to the same end.
            await self.store.transact({self._key: self._record}, resignation)
