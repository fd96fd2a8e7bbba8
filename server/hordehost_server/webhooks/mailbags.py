"""The letters that a host has yet to deliver. It works out what to write, and never reads.

A host puts its letters in bags of its own. They belong to no room, so they outlast theirs.
"""

import asyncio
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import structlog

from hordehost_server.cluster.records import MAILBAGS, letter_shelf
from hordehost_server.store import Key
from hordehost_server.tally import TALLY
from hordehost_server.webhooks.letters import Letter

BYTES_MAX = 32 * 1024 * 1024
DISPATCH_SHARE = 0.25
"""A game's dispatches are taken only up to this much of that, so they never crowd results out."""
BAG_BYTES = 512 * 1024
"""A bag is read whole when it is adopted, which must not take long enough to delay a tick."""
LEAST_BYTES = 1024
"""A shorter letter counts as this long, which bounds their number."""

log = structlog.get_logger()


@dataclass(eq=False)
class Parcel:
    """A letter as it is kept."""

    bag: str
    id: str
    body: bytes
    written_at: float
    attempts: int = 0

    @property
    def key(self) -> Key:
        return letter_shelf(self.bag), self.id

    @property
    def size_bytes(self) -> int:
        return max(len(self.body), LEAST_BYTES)


class Mailbags:
    def __init__(self, host_id: str) -> None:
        self._host_id, self._time = host_id, asyncio.get_running_loop().time
        self.parcels: dict[Key, Parcel] = {}
        """All that are committed and not yet delivered."""
        self.due: asyncio.Queue[Parcel] = asyncio.Queue()
        self.counts: Counter[str] = Counter()
        """By bag, for each bag whose letters are all in `parcels`."""
        self.open_bag, self._open_bytes = secrets.token_hex(8), 0
        """The one that takes new letters."""
        self._bytes = 0
        self._is_dropping = False

    def wrap(self, letters: Iterable[Letter]) -> list[Parcel]:
        """Those that there is space for. Earlier ones must have been added, or given up."""
        if self._open_bytes >= BAG_BYTES:
            self.open_bag, self._open_bytes = secrets.token_hex(8), 0
        parcels, total_bytes = [], self._bytes
        for letter in letters:
            parcel = Parcel(self.open_bag, letter.id, letter.body, self._time())
            share = 1.0 if letter.is_result else DISPATCH_SHARE
            if total_bytes + parcel.size_bytes <= BYTES_MAX * share:
                parcels.append(parcel)
                total_bytes += parcel.size_bytes
                self._open_bytes += parcel.size_bytes
            else:
                self._drop(letter)
        return parcels

    def _drop(self, letter: Letter) -> None:
        TALLY.webhooks["dropped"] += 1
        if letter.is_result:  # The log is the last place from which it can be had.
            log.error("result dropped; too many webhooks wait", body=letter.body.decode())
        elif not self._is_dropping:
            log.error("dispatches are being dropped; too many webhooks wait")
            self._is_dropping = True

    def changes(self, parcels: Iterable[Parcel]) -> dict[Key, bytes | None]:
        """What puts them in the store."""
        changes: dict[Key, bytes | None] = {}
        for parcel in parcels:
            changes |= {parcel.key: parcel.body, (MAILBAGS, parcel.bag): self._host_id.encode()}
        return changes

    def add(self, parcels: Iterable[Parcel]) -> None:
        """Call it only once the store has them."""
        for parcel in parcels:
            if self.parcels.setdefault(parcel.key, parcel) is parcel:
                self._bytes += parcel.size_bytes
                self.counts[parcel.bag] += 1
                self.due.put_nowait(parcel)

    def remove(self, parcel: Parcel) -> None:
        del self.parcels[parcel.key]
        self._bytes -= parcel.size_bytes
        self.counts[parcel.bag] -= 1
        self._is_dropping &= bool(self.parcels)
