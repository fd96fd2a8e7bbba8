"""The client's end of a lane. It probes while it is down, and a challenge brings it up."""

from math import inf

from hordehost_protocol.constants import (
    LANE_PROBE_S,
    LANE_QUICK_PROBES,
    LANE_SLOW_PROBE_S,
    LANE_SMALL_REPEATS,
)
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.lane import Lane, Write
from hordehost_protocol.lane.packets import CHALLENGE, ECHO, PROBE, TOKEN_BYTES
from hordehost_protocol.lane.sealing import ID_BYTES, KEY_BYTES, Opener, Sealer
from hordehost_protocol.messages import LaneOffer


class ClientLane(Lane):
    __slots__ = ("_probe_s", "_probes")
    SMALL_REPEATS_MIN = LANE_SMALL_REPEATS

    def __init__(self, offer: LaneOffer, write_websocket: Write, write_datagram: Write) -> None:
        _check_offer(offer)
        sealer, opener = Sealer(offer.client_key, offer.id), Opener(offer.host_key, 0)
        super().__init__(sealer, opener, write_websocket, write_datagram)
        self._probes, self._probe_s = 0, -inf

    def poll(self, now: float) -> None:
        super().poll(now)
        if not self.is_up and now >= max(self._probe_s, self._retry_s):
            self._probes += 1
            self._probe_s = now + (
                LANE_PROBE_S if self._probes < LANE_QUICK_PROBES else LANE_SLOW_PROBE_S
            )
            self._write_datagram(self._sealer.seal(bytes([PROBE])))

    def receive_datagram(self, datagram: bytes, now: float) -> list[bytes] | None:
        """The messages that it frees, or None if it is dropped."""
        if not (plaintext := self._opener.open(datagram)):
            return None
        self._heard_s = now
        if plaintext[0] < PROBE:
            return self._read(plaintext, now)
        if plaintext[0] != CHALLENGE or len(plaintext) != 1 + TOKEN_BYTES:
            raise DecodeError("a datagram is neither a packet nor a challenge")
        if now >= self._retry_s:
            self._write_datagram(self._sealer.seal(bytes([ECHO]) + plaintext[1:]))
            self._probes = 0
            self._go_up(now)
        return []


def _check_offer(offer: LaneOffer) -> None:
    """Its errors quote no value, so that no key reaches a log."""
    for name, size in (("id", ID_BYTES), ("client_key", KEY_BYTES), ("host_key", KEY_BYTES)):
        if type(value := getattr(offer, name)) is not bytes or len(value) != size:
            raise DecodeError(f"a lane's {name} must be {size} bytes")
    if offer.port is not None and not (type(offer.port) is int and 0 < offer.port < 2**16):
        raise DecodeError("a lane's port must be from 1 to 65535")
