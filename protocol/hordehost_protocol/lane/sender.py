"""Messages in, chunks out. It keeps each chunk until that is acknowledged."""

from math import inf

from hordehost_protocol.constants import LANE_REORDER_S, LANE_SMALL_BYTES
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.packets import (
    CHUNK_BYTES_MAX,
    CHUNK_HEAD,
    CHUNKS_BYTES_MAX,
    MORE,
    UNORDERED,
    WINDOW,
)

_NEVER = -inf
_write_head = CHUNK_HEAD.pack


class _Chunk:
    __slots__ = ("data", "first_s", "is_on_websocket", "last_s", "repeats")

    def __init__(self, data: bytes, repeats: int) -> None:
        self.data, self.repeats = data, repeats
        self.first_s = self.last_s = _NEVER
        """When it was in a datagram."""
        self.is_on_websocket = False


class ChunkSender:
    __slots__ = (
        *("_acked_sent_s", "_last_ordered", "_unacked", "ack", "count", "repeats"),
        *("resent_bytes", "small_repeats", "unacked_bytes", "waiting_since_s"),
    )

    def __init__(self) -> None:
        self.count = self.ack = self.unacked_bytes = self.resent_bytes = 0
        self.repeats = self.small_repeats = 0
        """In how many more datagrams a new chunk goes, unless it is acknowledged first."""
        self.waiting_since_s = inf
        """Since when datagrams' chunks have been out and none has been acknowledged."""
        self._unacked: dict[int, _Chunk] = {}
        self._last_ordered = 0
        self._acked_sent_s = _NEVER

    def add(self, message: bytes, is_unordered: bool) -> None:
        """One of up to `SPLIT_BYTES_MAX`. If it must be split, it is ordered."""
        flags = size = len(message)
        while size > CHUNK_BYTES_MAX:
            self._keep(message[:CHUNK_BYTES_MAX], MORE | CHUNK_BYTES_MAX, self.repeats)
            message, is_unordered = message[CHUNK_BYTES_MAX:], False
            flags = size = len(message)
        if is_unordered:
            self._keep(message, UNORDERED | flags, 0)
        else:
            self._keep(
                message, flags, self.repeats if size > LANE_SMALL_BYTES else self.small_repeats
            )

    def _keep(self, data: bytes, flags: int, repeats: int) -> None:
        number = self.count
        self.count = number + 1
        after = number - self._last_ordered
        if not flags & UNORDERED:
            self._last_ordered = number
        # A chunk that is a window back has been delivered before this one can arrive.
        data = _write_head(number << 8 | (after if after < WINDOW else 0), flags) + data
        self._unacked[number] = _Chunk(data, repeats)
        self.unacked_bytes += len(data)

    def add_for_websocket(self, message: bytes) -> bytes:
        """The chunk, of any length, which is not kept. It must follow `take_for_websocket`'s."""
        self._last_ordered, self.count = self.count, self.count + 1
        return _write_head(self._last_ordered << 8, 0) + message

    def acknowledge(self, ack: int, mask: int, now: float) -> float:
        """If a newer chunk is acknowledged than any before, returns when that was first in a
        datagram. Otherwise -inf."""
        if ack + mask.bit_length() > self.count:
            raise DecodeError("a packet acknowledges a chunk that was not sent")
        unacked, newest = self._unacked, None
        if ack > self.ack:
            self.ack = ack
        for number in tuple(unacked):
            if number < ack or (mask and mask >> (number - ack) & 1):
                newest = unacked.pop(number)
                self.unacked_bytes -= len(newest.data)
            elif not mask:
                break
        if newest is None:
            return _NEVER
        self.waiting_since_s = now if unacked else inf
        if newest.first_s <= self._acked_sent_s:
            return _NEVER
        self._acked_sent_s = newest.first_s
        return newest.first_s

    def take_for_datagrams(self, now: float, timeout_s: float, most: int) -> list[bytes]:
        """The chunks of up to `most` packets: those that are new or lost, and then the repeats."""
        lost_before_s = self._acked_sent_s - LANE_REORDER_S
        if lost_before_s < now - timeout_s:
            lost_before_s = now - timeout_s
        due, repeated = [], []
        for chunk in self._unacked.values():
            if chunk.last_s < lost_before_s:
                due.append(chunk)
            elif chunk.repeats:
                chunk.repeats -= 1
                repeated.append(chunk)
        packets, chunks = [], b""
        for chunk in due + repeated:
            if len(chunks) + len(chunk.data) > CHUNKS_BYTES_MAX:
                packets.append(chunks)
                if len(packets) == most:
                    break
                chunks = b""
            chunks += chunk.data
            chunk.last_s = now
            if chunk.first_s == _NEVER:
                chunk.first_s = now
            else:
                self.resent_bytes += len(chunk.data)
        else:
            if chunks:
                packets.append(chunks)
        if packets and now < self.waiting_since_s:
            self.waiting_since_s = now
        return packets

    def take_for_websocket(self) -> list[bytes]:
        """The chunks of some packets: in order, all that the websocket has not had."""
        packets: list[bytes] = []
        for number, chunk in list(self._unacked.items()):
            if chunk.is_on_websocket:
                continue
            chunk.is_on_websocket = True
            if packets and len(packets[-1]) + len(chunk.data) <= CHUNKS_BYTES_MAX:
                packets[-1] += chunk.data
            else:
                packets.append(chunk.data)
            if number >= self.ack + WINDOW:  # No datagram may carry it.
                self.unacked_bytes -= len(self._unacked.pop(number).data)
        return packets

    def oldest_age_s(self, now: float) -> float:
        """For how long datagrams have tried to deliver the first chunk that is kept."""
        oldest = next(iter(self._unacked.values()), None)
        return now - oldest.first_s if oldest and oldest.first_s > _NEVER else 0.0

    def forget_datagrams(self) -> None:
        """They have stopped passing. When they pass again, all that is kept is sent as new."""
        self.waiting_since_s = inf
        for chunk in self._unacked.values():
            chunk.first_s = chunk.last_s = _NEVER

    @property
    def awaits_websocket(self) -> bool:
        """The receiver's next chunk is one that only the websocket carries."""
        return self.ack < self.count and self.ack not in self._unacked
