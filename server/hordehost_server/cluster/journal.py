"""A host's journal. A commit adds one batch for all its rooms, so each costs almost nothing."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeAlias

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.pacing import Pacer
from hordehost_server.cluster.records import journal_collection
from hordehost_server.store import Changes, Store

TRIM_BATCHES = 16
"""Old batches are removed this many at a time."""
OVERDUE_S = 4.0
"""A room that plays has a checkpoint well before its oldest tick in the journal is this old."""


class Journal:
    """Works out what to write."""

    def __init__(self, host_id: str, clock: Callable[[], float]) -> None:
        self._collection, self._clock = journal_collection(host_id), clock
        self._first = self._next = 0
        self._needed_from: dict[str, tuple[int, float]] = {}
        """By room: the first batch that has ticks after its checkpoint, and its time."""

    def append(self, rows: Mapping[str, bytes]) -> Changes:
        """The changes that add a batch. Each room's row is its tag and a `JournalEntry`."""
        batch = self._next, self._clock()
        for room in rows:
            self._needed_from.setdefault(room, batch)
        changes: Changes = {}
        if self._next % TRIM_BATCHES == 0:
            changes = self.trim()
        changes[self._collection, f"{self._next:012}"] = pack([*rows.values()])
        self._next += 1
        return changes

    def superseded(self, room: str) -> None:
        """The store has a newer checkpoint of the room, or the room is gone."""
        self._needed_from.pop(room, None)

    def overdue(self) -> list[str]:
        """The rooms that keep all later batches from being removed, since they stand or crawl."""
        oldest = self._clock() - OVERDUE_S
        return [room for room, (_, written) in self._needed_from.items() if written < oldest]

    def trim(self) -> Changes:
        """The changes that remove the batches that no room needs."""
        first = self._first
        self._first, _ = min(self._needed_from.values(), default=(self._next, 0.0))
        return {(self._collection, f"{number:012}"): None for number in range(first, self._first)}

    async def resurrected(self, store: Store) -> Changes:
        """The changes that remove once more the batches whose removal the store has lost."""
        batches = await store.read_collection(self._collection)
        return {(self._collection, name): None for name in batches if name < f"{self._first:012}"}


StoredJournal: TypeAlias = dict[str, list[tuple[int, bytes]]] | None
"""By the tag of a room: its ticks in order, each with its row. None if the journal is damaged."""


async def read_journal(store: Store, host_id: str, pacer: Pacer) -> StoredJournal:
    """Rows stay packed, since few may be needed, and all their objects would slow the collector."""
    batches = await store.read_collection(journal_collection(host_id))
    rows: dict[str, list[tuple[int, bytes]]] = defaultdict(list)

    def add(batch: str) -> None:
        for row in unpack(batches[batch].value):
            tag, tick, _checksum, _commands = unpack(row)
            rows[tag].append((int(tick), row))

    try:
        with reading("journal"):
            await pacer.each(sorted(batches), add)
    except FormatError:
        return None
    return rows
