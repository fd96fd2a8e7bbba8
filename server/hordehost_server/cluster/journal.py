"""A host's journal. A commit adds one batch for all its rooms, so each costs almost nothing."""

from collections.abc import Mapping
from typing import TypeAlias

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.records import journal_collection
from hordehost_server.room.state import JournalEntry
from hordehost_server.store import Changes, Store

TRIM_BATCHES = 16
"""Old batches are removed this many at a time."""


class Journal:
    """Works out what to write. It never reads."""

    def __init__(self, host_id: str) -> None:
        self._collection = journal_collection(host_id)
        self._first = self._next = 0
        self._needed_from: dict[str, int] = {}
        """By room: the first batch that has ticks after its checkpoint."""

    def append(self, rows: Mapping[str, bytes]) -> Changes:
        """The changes that add a batch. Each room's row is its tag and a `JournalEntry`."""
        for room in rows:
            self._needed_from.setdefault(room, self._next)
        changes: Changes = {}
        if self._next % TRIM_BATCHES == 0:
            changes = self.trim()
        changes[self._collection, f"{self._next:012}"] = pack([*rows.values()])
        self._next += 1
        return changes

    def superseded(self, room: str) -> None:
        """The store has a newer checkpoint of the room, or the room is gone."""
        self._needed_from.pop(room, None)

    def trim(self) -> Changes:
        """The changes that remove the batches that no room needs."""
        first, self._first = self._first, min(self._needed_from.values(), default=self._next)
        return {(self._collection, f"{number:012}"): None for number in range(first, self._first)}


StoredJournal: TypeAlias = dict[str, list[JournalEntry]] | None
"""A host's entries in order, by the tag of their room. None if the journal is damaged."""


async def read_journal(store: Store, host_id: str) -> StoredJournal:
    batches = await store.read_collection(journal_collection(host_id))
    entries: dict[str, list[JournalEntry]] = {}
    try:
        with reading("journal"):
            for _, stored in sorted(batches.items()):
                for row in unpack(stored.value):
                    tag, tick, *rest = unpack(row)
                    entries.setdefault(tag, []).append(JournalEntry(int(tick), *rest))
    except FormatError:
        return None
    return entries
