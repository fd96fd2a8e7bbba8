"""What both ends of a lane do: carry messages by datagram while those pass, else by websocket."""

from collections.abc import Callable
from math import inf

from hordehost_protocol.constants import (
    LANE_FALL_BACK_S,
    LANE_KEEP_ALIVE_S,
    LANE_QUIET_S,
    LANE_RETRY_MAX_S,
    LANE_STEADY_S,
    LANE_STUCK_S,
)
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.congestion import REVIEW_S, CongestionControl
from hordehost_protocol.lane.packets import (
    CHUNK_HEAD,
    ON_WEBSOCKET,
    PACKET_HEAD,
    SPLIT_BYTES_MAX,
    WINDOW,
)
from hordehost_protocol.lane.receiver import ChunkReceiver
from hordehost_protocol.lane.sealing import Opener, Sealer
from hordehost_protocol.lane.sender import ChunkSender

Write = Callable[[bytes], object]


class Lane:
    """`send` queues and `flush` writes. Any method that receives may raise `DecodeError`."""

    __slots__ = (
        *("_failures", "_flushed_s", "_heard_s", "_opener", "_ordered_bytes", "_ordered_peak"),
        *("_owes_ack", "_receiver", "_retry_s", "_review_s", "_sealer", "_sender", "_sent_s"),
        *("_up_s", "_write_datagram", "_write_websocket", "congestion", "fallbacks", "is_up"),
    )
    SMALL_REPEATS_MIN = 0
    UNORDERED_CODE: bytes | None = None
    """The second byte of the messages that nothing has to wait for."""

    def __init__(
        self, sealer: Sealer, opener: Opener, write_websocket: Write, write_datagram: Write
    ) -> None:
        self.is_up = False
        """It sends by datagram."""
        self.fallbacks = 0
        self.congestion = CongestionControl()
        self._sealer, self._opener = sealer, opener
        self._write_websocket, self._write_datagram = write_websocket, write_datagram
        self._sender, self._receiver = ChunkSender(), ChunkReceiver()
        self._owes_ack = False
        self._failures = self._ordered_bytes = self._ordered_peak = 0
        self._flushed_s = self._sent_s = self._heard_s = self._up_s = -inf
        self._retry_s = self._review_s = -inf

    def send(self, message: bytes) -> None:
        sender = self._sender
        if not sender.count:
            self._write_websocket(message)
        elif len(message) > SPLIT_BYTES_MAX:
            self._send_by_websocket(message)
        elif message[1:2] == self.UNORDERED_CODE:
            sender.add(message, True)
        else:
            self._ordered_bytes += len(message) + CHUNK_HEAD.size
            sender.add(message, False)

    def flush(self, now: float) -> None:
        self._flushed_s, sender, congestion = now, self._sender, self.congestion
        if self._ordered_bytes > self._ordered_peak:
            self._ordered_peak = self._ordered_bytes
        self._ordered_bytes = 0
        if self.is_up:
            if (
                now - self._heard_s > LANE_FALL_BACK_S
                or now - sender.waiting_since_s > LANE_FALL_BACK_S
            ):
                self._fall_back(now)
            elif now >= self._review_s:
                self._review(now)
        if not self.is_up or sender.count - sender.ack > WINDOW:
            self.flush_to_websocket()
        if self.is_up:
            packets = sender.take_for_datagrams(now, congestion.timeout_s, congestion.datagrams)
            if packets or self._owes_ack or now - self._sent_s >= LANE_KEEP_ALIVE_S:
                self._owes_ack, self._sent_s = False, now
                head, write = self._receiver.packet_head(self._opener.lost), self._write_datagram
                for chunks in packets or (b"",):
                    write(self._sealer.seal(head + chunks))

    def flush_to_websocket(self) -> None:
        """All that is not acknowledged. Call it before the websocket is closed."""
        packets = self._sender.take_for_websocket()
        for chunks in packets or ([b""] if self._owes_ack else []):
            self._write_packet(chunks)

    def poll(self, now: float) -> None:
        if now - self._flushed_s >= LANE_QUIET_S:
            self.flush(now)

    def receive_websocket(self, message: bytes, now: float) -> list[bytes]:
        """The messages that it frees, or itself if it is a plain one."""
        return self._read(message, now) if is_packet(message) else [message]

    def _read(self, packet: bytes, now: float) -> list[bytes]:
        size, at = len(packet), PACKET_HEAD.size
        if size < at:
            raise DecodeError("a packet ends inside its head")
        first_byte, ack = PACKET_HEAD.unpack_from(packet)
        mask = 0
        if mask_bytes := ack & 0xFF:
            at += mask_bytes
            if mask_bytes > WINDOW // 8 or at > size:
                raise DecodeError("a packet's mask is too long")
            mask = int.from_bytes(packet[at - mask_bytes : at], "little")
        sent_s = self._sender.acknowledge(ack >> 8, mask, now)
        if first_byte != ON_WEBSOCKET:
            self.congestion.lost = first_byte
            if sent_s >= self._up_s and self.is_up:
                self.congestion.add_round_trip(now - sent_s)
        if at == size:
            return []
        self._owes_ack = True
        return self._receiver.read(packet, at)

    def _write_packet(self, chunks: bytes) -> None:
        self._owes_ack = False
        self._write_websocket(self._receiver.packet_head(ON_WEBSOCKET) + chunks)

    def _send_by_websocket(self, message: bytes) -> None:
        for chunks in self._sender.take_for_websocket():
            self._write_packet(chunks)
        self._write_packet(self._sender.add_for_websocket(message))

    def _go_up(self, now: float) -> None:
        """Datagrams have passed both ways."""
        self._heard_s = now
        if not self.is_up:
            self.is_up, self._up_s = True, now
            self.congestion.start(now)
            self._review(now)
            if not self._sender.count:
                # Every chunk follows this empty one, and so the plain messages before it.
                self._send_by_websocket(b"")

    def _review(self, now: float) -> None:
        sender, congestion = self._sender, self.congestion
        congestion.review(now, self._ordered_peak)
        self._review_s, self._ordered_peak = now + REVIEW_S, 0
        sender.repeats = congestion.repeats
        sender.small_repeats = max(congestion.repeats, self.SMALL_REPEATS_MIN)
        if sender.oldest_age_s(now) > LANE_STUCK_S:
            self._fall_back(now)

    def _fall_back(self, now: float) -> None:
        self.is_up = False
        self.fallbacks += 1
        self._sender.forget_datagrams()
        self._failures = self._failures + 1 if now - self._up_s < LANE_STEADY_S else 0
        wait_s = 0.0 if self._failures < 3 else 2.0 ** min(self._failures - 3, 10)
        self._retry_s = now + min(wait_s, LANE_RETRY_MAX_S)


def is_packet(message: bytes) -> bool:
    """Of a websocket's messages."""
    return bool(message) and message[0] == ON_WEBSOCKET
