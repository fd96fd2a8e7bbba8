"""A room's recent events, kept for clients that return."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from hordehost_protocol.encoding import pack, unpack, unpack_each
from hordehost_protocol.messages import Frame

BYTES_MAX = 4 * 1024 * 1024
PAGE_BYTES = 32 * 1024

Packed: TypeAlias = tuple[int, int, bytes]
"""A tick, the number of the last thing that it holds, and the bytes."""


def trim(entries: list[Packed], keep_from_tick: int, bytes_max: int) -> None:
    """Keep the newest, as far back as both limits allow."""
    first, size = len(entries), 0
    for tick, _, data in reversed(entries):
        if tick < keep_from_tick or (size := size + len(data)) > bytes_max:
            break
        first -= 1
    del entries[:first]


class History:
    """Each entry is a tick, the number of its last event, and its events packed.

    A page is the last entry's two numbers, and entries packed end to end. So a checkpoint copies a
    few blocks, and does not visit hundreds of objects.
    """

    def __init__(self, pages: Iterable[Packed] = ()) -> None:
        self.pages = list(pages)
        self._open = bytearray()
        self._tick = self._seq = 0

    def add(self, tick: int, seq: int, events: bytes) -> None:
        self._open += pack((tick, seq, events))
        self._tick, self._seq = tick, seq
        if len(self._open) > PAGE_BYTES:
            self._close_page()

    def _close_page(self) -> None:
        self.pages.append((self._tick, self._seq, bytes(self._open)))
        self._open.clear()

    def trim(self, keep_from_tick: int) -> None:
        """Afterwards, `pages` has all that is kept."""
        if self._open:
            self._close_page()
        trim(self.pages, keep_from_tick, BYTES_MAX)

    def after(self, seq: int) -> list[Packed]:
        """The entries that have an event after that one."""
        pages = (*self.pages, (self._tick, self._seq, bytes(self._open)))
        data = b"".join(page for _, last_seq, page in pages if last_seq > seq)
        return [entry for entry in unpack_each(data) if entry[1] > seq]


class Backlog:
    """The events after `seq` that are still held, for a client that returns. False once sent."""

    def __init__(self, history: History, seq: int) -> None:
        self._history, self._seq = history, seq
        self._entries = deque(history.after(seq))

    def __bool__(self) -> bool:
        return bool(self._entries)

    def event_count(self) -> int:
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

    def _frame(self, entry: Packed) -> Frame:
        tick, last_seq, packed = entry
        return Frame(tick, last_seq, unpack(packed)[self._seq - last_seq :])
