"""Chunks in, in any order and any number of times. Messages out, each once."""

from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.packets import (
    CHUNK_BYTES_MAX,
    CHUNK_HEAD,
    CHUNKS_BYTES_MAX,
    LENGTH,
    MORE,
    PACKET_HEAD,
    SPLIT_BYTES_MAX,
    UNORDERED,
    WINDOW,
)

_read_head, _HEAD_BYTES = CHUNK_HEAD.unpack_from, CHUNK_HEAD.size


class ChunkReceiver:
    """It holds at most a window of datagrams' chunks, and the start of one message."""

    __slots__ = ("_held", "_mask", "_partial", "ack")

    def __init__(self) -> None:
        self.ack = 0
        """Every chunk below it has been delivered."""
        self._mask = 0
        """Bit n says that chunk `ack + n` has come."""
        self._held: dict[int, tuple[int, int, bytes]] = {}
        """By number: the chunk that it waits for, its flags and its bytes."""
        self._partial = b""

    def packet_head(self, first_byte: int) -> bytes:
        """The start of a packet that acknowledges what has come."""
        if not self._mask:
            return PACKET_HEAD.pack(first_byte, self.ack << 8)
        mask = self._mask.to_bytes((self._mask.bit_length() + 7) // 8, "little")
        return PACKET_HEAD.pack(first_byte, self.ack << 8 | len(mask)) + mask

    def read(self, packet: bytes, at: int) -> list[bytes]:
        """Take the chunks from `at` on. Returns the messages that they free."""
        messages: list[bytes] = []
        size, may_free = len(packet), False
        is_long = size - at > CHUNKS_BYTES_MAX
        while at < size:
            if (start := at + _HEAD_BYTES) > size:
                raise DecodeError("a packet ends inside a chunk's head")
            place, flags = _read_head(packet, at)
            at = start + (flags & LENGTH or size - start)
            ahead = (place >> 8) - self.ack
            if at > size or (is_long and (ahead or flags)):
                raise DecodeError("a packet's length does not fit its chunks")
            if ahead == 0 and not self._mask:
                self.ack += 1
                self._deliver(flags, packet[start:at], messages)
            elif ahead >= 0 and not self._mask >> ahead & 1:
                if ahead >= WINDOW:
                    raise DecodeError("a chunk is too far ahead")
                number, after = place >> 8, place & 0xFF
                self._mask |= 1 << ahead
                self._held[number] = number - after if after else -1, flags, packet[start:at]
                may_free = True
                if ahead == 0:  # The rest of the packet may need the window to have moved.
                    self._release(messages)
        if may_free:
            self._release(messages)
        return messages

    def _release(self, messages: list[bytes]) -> None:
        held, ack, mask = self._held, self.ack, self._mask
        for number in sorted(held):
            earlier, flags, data = held[number]
            if earlier < ack or (mask >> (earlier - ack) & 1 and earlier not in held):
                del held[number]
                self._deliver(flags, data, messages)
        while self._mask & 1:
            self.ack, self._mask = self.ack + 1, self._mask >> 1

    def _deliver(self, flags: int, data: bytes, messages: list[bytes]) -> None:
        if flags & MORE:
            self._partial += data
            if len(data) != CHUNK_BYTES_MAX or len(self._partial) >= SPLIT_BYTES_MAX:
                raise DecodeError("a message is split wrongly")
        elif self._partial and not flags & UNORDERED:
            messages.append(self._partial + data)
            self._partial = b""
        elif data:
            messages.append(data)
