"""Recent events and notices, kept for clients that return."""

from collections import deque
from collections.abc import Iterable, Iterator
from operator import itemgetter

import msgpack

from hordehost_protocol.encoding import pack
from hordehost_protocol.messages import Frame, Notice

BYTES_MAX = 4 * 1024 * 1024
PAGE_BYTES = 32 * 1024
NOTICE_BYTES_MAX = 128 * 1024
"""For each seat."""

Entry = tuple[int, int, bytes]


def _trim(entries: deque[Entry], keep_from_tick: int, bytes_max: int) -> None:
    while entries and entries[0][0] < keep_from_tick:
        entries.popleft()
    size = sum(map(len, map(itemgetter(2), entries)))
    while size > bytes_max:
        size -= len(entries.popleft()[2])


class History:
    """Each entry is a tick, the number of its last event, and its events packed.

    A page is the last entry's two numbers, and entries packed end to end. So a checkpoint copies a
    few blocks, and does not visit hundreds of objects.
    """

    def __init__(self, pages: Iterable[Entry] = ()) -> None:
        self.pages = deque(pages)
        self._open = bytearray()
        self._tick = self._seq = 0

    def add(self, tick: int, seq: int, events: bytes) -> None:
        self._open += pack((tick, seq, events))
        self._tick, self._seq = tick, seq
        if len(self._open) > PAGE_BYTES:
            self._turn_page()

    def _turn_page(self) -> None:
        self.pages.append((self._tick, self._seq, bytes(self._open)))
        self._open.clear()

    def trim(self, keep_from_tick: int) -> None:
        """Afterwards, `pages` has all that is kept."""
        if self._open:
            self._turn_page()
        _trim(self.pages, keep_from_tick, BYTES_MAX)

    def after(self, seq: int) -> list[Entry]:
        """The entries that have an event after that one."""
        unpacker = msgpack.Unpacker(use_list=False)
        for _, last_seq, page in (*self.pages, (self._tick, self._seq, bytes(self._open))):
            if last_seq > seq:
                unpacker.feed(page)
        return [entry for entry in unpacker if entry[1] > seq]


class Backlog:
    """The events after `seq` that are still held, for a client that returns. False once sent."""

    def __init__(self, history: History, seq: int) -> None:
        self._history, self._seq = history, seq
        self._entries = deque(history.after(seq))

    def __bool__(self) -> bool:
        return bool(self._entries)

    def held(self) -> int:
        """How many events it has."""
        if not self._entries:
            return 0
        first = self._frame(self._entries[0])
        return len(first.events) + self._entries[-1][1] - first.seq

    def take(self, size: int) -> Iterator[Frame]:
        """Frames without state, for about `size` more packed bytes than the latest tick added.

        Call it once in each tick.
        """
        for entry in self._history.after(self._entries[-1][1]) if self._entries else ():
            self._entries.append(entry)
            size += len(entry[2])
        while self._entries and size > 0:
            size -= len(self._entries[0][2])
            yield self._frame(self._entries.popleft())

    def _frame(self, entry: Entry) -> Frame:
        tick, last_seq, packed = entry
        return Frame(tick, last_seq, msgpack.unpackb(packed)[self._seq - last_seq :])


class Notices:
    """One seat's. Each entry is a tick, a notice's number, and its name and data packed."""

    def __init__(self, last: int = 0, entries: Iterable[Entry] = ()) -> None:
        self.last, self.entries = last, deque(entries)

    def add(self, tick: int, packed: bytes) -> None:
        self.last += 1
        self.entries.append((tick, self.last, packed))

    def trim(self, keep_from_tick: int) -> None:
        _trim(self.entries, keep_from_tick, NOTICE_BYTES_MAX)

    def after(self, seq: int) -> list[Notice]:
        """As far as they are still held."""
        count = min(self.last - seq, len(self.entries))
        entries = (self.entries[-back] for back in range(count, 0, -1))
        return [Notice(number, tick, *msgpack.unpackb(packed)) for tick, number, packed in entries]
