"""All that a client may have missed when it returns. It is part of the room's checkpoint."""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from hordehost_director.core.result import TickResult
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.events import EVENTS, Custom
from hordehost_protocol.messages import Notice, Reply
from hordehost_protocol.replication.sync import SyncChecker
from hordehost_server.replication.history import History, Packed, trim

UNCONFIRMED_S = 15.0
"""A client may have missed this much before its connection is found to be dead."""
REPLIES_KEPT = 64
NOTICE_BYTES_MAX = 128 * 1024
"""For each seat."""

_CUSTOM = EVENTS.by_type[Custom].code


@dataclass(slots=True)
class ClientRecord:
    """What is kept for a seat from one connection, and one host, to the next."""

    seat: int
    sync: SyncChecker = field(default_factory=SyncChecker)
    replies: list[Reply] = field(default_factory=list)
    last_notice: int = 0
    notices: list[Packed] = field(default_factory=list)
    """Each is a tick, the notice's number, and its name and data packed."""
    unconfirmed_tick: int | None = None
    """While it is away or only just back: the first tick whose events it may not have."""
    joined_seq: int | None = None
    """If the rules emitted on the tick of its join: the event after which its stream starts."""
    replied: int = 0
    """From its last hello. After a rewind, that may be above the requests that still stand."""

    def noticed_by(self, tick: int) -> int:
        """The last notice up to that tick, or a later one if they are no longer held."""
        return self.last_notice - sum(sent > tick for sent, *_ in self.notices)

    def notices_after(self, seq: int) -> list[Notice]:
        """As far as they are still held."""
        newer = self.notices[max(0, len(self.notices) - self.last_notice + seq) :]
        return [Notice(number, tick, *unpack(packed)) for tick, number, packed in newer]


class ResendBuffer:
    def __init__(
        self, tick_rate: int, pages: Iterable[Packed] = (), records: Iterable[ClientRecord] = ()
    ) -> None:
        self.history = History(pages)
        self.records = {record.seat: record for record in records}
        self.event_bytes = 0
        """Of the latest tick."""
        self._unconfirmed_ticks = round(UNCONFIRMED_S * tick_rate)
        self._resent_ticks: dict[int, int] = {}
        """For each connected seat: when it was last sent anything from here."""

    def record(self, seat: int) -> ClientRecord:
        return self.records.get(seat) or self.records.setdefault(seat, ClientRecord(seat))

    def keep_only(self, seats: Collection[int]) -> None:
        self.records = {seat: self.record(seat) for seat in seats}

    def add(self, result: TickResult) -> int:
        """Keep a tick's messages. Returns a checksum of all that players see of it."""
        checksum = result.checksum
        self.event_bytes = 0
        if result.events:
            self.history.add(result.tick, result.seq, packed := pack(result.events))
            self.event_bytes = len(packed)
            checksum = zlib.crc32(packed, checksum)
        for seat, reply in result.replies:
            if record := self.records.get(seat):
                record.replies[:] = [*record.replies, reply][-REPLIES_KEPT:]
        for seat, name, data in result.notices:
            checksum = zlib.crc32(packed := pack((name, data)), checksum)
            record = self.record(seat)
            record.last_notice += 1
            record.notices.append((result.tick, record.last_notice, packed))
        return checksum

    def on_joined(self, seat: int, result: TickResult) -> None:
        """A snapshot has the effect of every event but a `custom`, so it is owed those."""
        codes = [row[0] for row in result.events]
        owed = len(codes) - codes.index(_CUSTOM) if _CUSTOM in codes else 0
        self.record(seat).joined_seq = result.seq - owed if owed else None

    def on_resending(self, seat: int, tick: int) -> None:
        self._resent_ticks[seat] = tick

    def on_disconnected(self, seat: int, tick: int) -> None:
        """Keep what it may have missed, until it has been back for a while."""
        self._resent_ticks.pop(seat, None)
        if (record := self.record(seat)).unconfirmed_tick is None:
            record.unconfirmed_tick = tick - self._unconfirmed_ticks

    def trim(self, tick: int) -> None:
        oldest_tick = recent_tick = tick - self._unconfirmed_ticks
        for seat, record in self.records.items():
            if self._resent_ticks.get(seat, tick) < recent_tick:
                record.unconfirmed_tick = None
            wanted = record.unconfirmed_tick
            keep_from_tick = recent_tick if wanted is None else min(wanted, recent_tick)
            trim(record.notices, keep_from_tick, NOTICE_BYTES_MAX)
            oldest_tick = min(oldest_tick, keep_from_tick)
        self.history.trim(oldest_tick)
