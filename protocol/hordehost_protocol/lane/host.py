"""The host's end of a lane. An address gets only challenges until it has echoed one."""

from collections.abc import Callable
from hmac import compare_digest
from math import inf
from typing import Generic, TypeVar

from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.lane import Lane, Write
from hordehost_protocol.lane.packets import CHALLENGE, ECHO, PROBE, TOKEN_BYTES, WINDOW
from hordehost_protocol.lane.sealing import ID_BYTES, Opener, Sealer
from hordehost_protocol.messages import LaneOffer

MOTION_CODE = 20
CHALLENGE_S = 0.04
"""The least time between two."""
CONGESTED_BYTES, CONGESTED_CHUNKS = 64 * 1024, WINDOW * 3 // 4
SPENT = 2**24 - 2**20
"""Counters and chunks' numbers have 24 bits. Past this in all, a connection must end."""

Address = TypeVar("Address")


class HostLane(Lane, Generic[Address]):
    __slots__ = ("_challenge", "_challenged_s", "_random_bytes", "_writer_to", "address")
    UNORDERED_CODE = bytes([MOTION_CODE])

    def __init__(
        self,
        offer: LaneOffer,
        write_websocket: Write,
        writer_to: Callable[[Address], Write],
        random_bytes: Callable[[int], bytes],
    ) -> None:
        """`random_bytes` must be unguessable."""
        sealer, opener = Sealer(offer.host_key, b""), Opener(offer.client_key, ID_BYTES)
        super().__init__(sealer, opener, write_websocket, lambda _: None)
        self.address: Address | None = None
        """The last that has proved that it receives."""
        self._writer_to, self._random_bytes = writer_to, random_bytes
        self._challenge: tuple[Address, bytes] | None = None
        self._challenged_s = -inf

    @property
    def is_congested(self) -> bool:
        sender = self._sender
        is_long = sender.count - sender.ack > CONGESTED_CHUNKS
        return self.is_up and (is_long or sender.unacked_bytes > CONGESTED_BYTES)

    @property
    def needs_websocket(self) -> bool:
        """Play cannot go on just now if the websocket is dead."""
        return not self.is_up or self._sender.awaits_websocket

    @property
    def is_spent(self) -> bool:
        counters = self._sealer.counter + self._opener.counter
        return counters + self._sender.count + self._receiver.ack > SPENT

    def take_resent_bytes(self) -> int:
        """Since the last call."""
        resent, self._sender.resent_bytes = self._sender.resent_bytes, 0
        return resent

    def receive_datagram(self, datagram: bytes, source: Address, now: float) -> list[bytes] | None:
        """The messages that it frees, or None if it is dropped."""
        if not (plaintext := self._opener.open(datagram)):
            return None
        if plaintext[0] < PROBE:
            if self.is_up and source == self.address:
                self._heard_s = now
            else:
                self._send_challenge(source, now)
            return self._read(plaintext, now)
        if plaintext[0] == ECHO and len(plaintext) == 1 + TOKEN_BYTES:
            self._check_echo(plaintext[1:], source, now)
        elif plaintext[0] == PROBE:
            self._send_challenge(source, now)
        else:
            raise DecodeError("a datagram is no packet, probe or echo")
        return []

    def _send_challenge(self, source: Address, now: float) -> None:
        """It is 35 bytes, and the shortest datagram that can cause it is 39."""
        if now >= self._retry_s and now - self._challenged_s >= CHALLENGE_S:
            if self._challenge is None or self._challenge[0] != source:
                self._challenge = source, self._random_bytes(TOKEN_BYTES)
            self._challenged_s = now
            self._writer_to(source)(self._sealer.seal(bytes([CHALLENGE]) + self._challenge[1]))

    def _check_echo(self, token: bytes, source: Address, now: float) -> None:
        challenge = self._challenge
        if challenge and challenge[0] == source and compare_digest(challenge[1], token):
            self.address, self._challenge = source, None
            self._write_datagram = self._writer_to(source)
            self._go_up(now)
