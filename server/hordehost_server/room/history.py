"""Recent events, kept for players who return."""

from collections import deque
from collections.abc import Iterable, Iterator

import msgpack

from hordehost_protocol.messages import Frame

BYTES_MAX = 4 * 1024 * 1024


class History:
    """Each entry is a tick, the number of its last event, and its events packed."""

    def __init__(self, entries: Iterable[tuple[int, int, bytes]] = ()) -> None:
        self.entries = deque(entries)

    def trim(self, keep_from_tick: int) -> None:
        entries = self.entries
        while entries and entries[0][0] < keep_from_tick:
            entries.popleft()
        size = sum([len(entry[2]) for entry in entries])
        while size > BYTES_MAX:
            size -= len(entries.popleft()[2])

    def after(self, seq: int) -> Iterator[Frame]:
        """Frames without state for the events after `seq`, as far as they are still held."""
        for tick, last_seq, packed in self.entries:
            if last_seq > seq:
                yield Frame(tick, last_seq, msgpack.unpackb(packed)[seq - last_seq :])
