"""A host's journal. A commit adds one batch for all its rooms, so each costs almost nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import msgpack

from hordehost_protocol.encoding import pack
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.records import journal_shelf
from hordehost_server.room.ledger import Entry
from hordehost_server.store import Key, Store

TRIM_BATCHES = 16
"""Old batches are removed this many at a time."""


class Journal:
    """Works out what to write. It never reads."""

    def __init__(self, host_id: str) -> None:
        self._shelf = journal_shelf(host_id)
        self._first = self._next = 0
        self._needed_from: dict[str, int] = {}
        """By room: the first batch that has ticks after its checkpoint."""

    def append(self, rows: Sequence[bytes]) -> dict[Key, bytes | None]:
        """The changes that add a batch. Each row is a room's tag and an `Entry`, packed."""
        changes: dict[Key, bytes | None] = {}
        if self._next % TRIM_BATCHES == 0:
            changes = self.trim()
        changes[self._shelf, f"{self._next:012}"] = pack(rows)
        self._next += 1
        return changes

    def needs_next(self, room: str) -> None:
        """The batch about to be added has a tick of this room."""
        self._needed_from.setdefault(room, self._next)

    def superseded(self, room: str) -> None:
        """The store has a newer checkpoint of the room, or the room is gone."""
        self._needed_from.pop(room, None)

    def trim(self) -> dict[Key, bytes | None]:
        """The changes that remove the batches that no room needs."""
        first, self._first = self._first, min(self._needed_from.values(), default=self._next)
        return {(self._shelf, f"{number:012}"): None for number in range(first, self._first)}


class Written(NamedTuple):
    """A host's journal as the store has it."""

    entries: dict[str, list[Entry]]
    """By the tag of their room, in order."""
    damaged: bool


async def read_journal(store: Store, host_id: str) -> Written:
    batches = await store.read_shelf(journal_shelf(host_id))
    entries: dict[str, list[Entry]] = {}
    try:
        with reading("journal"):
            for _, stored in sorted(batches.items()):
                for row in msgpack.unpackb(stored.value):
                    tag, tick, checksum, commands = msgpack.unpackb(row)
                    entries.setdefault(tag, []).append(Entry(int(tick), checksum, commands))
    except FormatError:
        return Written({}, damaged=True)
    return Written(entries, damaged=False)
