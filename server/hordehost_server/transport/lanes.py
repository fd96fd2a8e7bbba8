"""A host's datagram lanes. Each lies between a session and its websocket."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Any

from hordehost_protocol.codecs import code_of, encode_host
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.host import HostLane
from hordehost_protocol.lane.lane import Write, is_packet
from hordehost_protocol.lane.sealing import DATAGRAM_BYTES_MAX, ID_BYTES, KEY_BYTES
from hordehost_protocol.messages import FROM_HOST, LaneOffer, Message, Refused, Welcome
from hordehost_server.replication.subscriber import BUDGET_BYTES
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.transport.session import ClientSession, Transport

POLL_S = 0.1
"""Ticks flush a lane, so this matters only while its room stands still."""
PACKET_COST_PER_S, PACKET_COST_BURST = 1200, 1500
"""A packet costs 2, and 1 more for each 128 bytes, whatever its messages cost the session."""

_WELCOME = FROM_HOST.by_type[Welcome].code


class Lanes:
    def __init__(self, writer_to: Callable[[Any], Write], public_port: int | None) -> None:
        """`writer_to` gives what sends a datagram to an address that `receive` has had."""
        self.writer_to, self.public_port = writer_to, public_port
        self.by_id: dict[bytes, SessionLane] = {}
        self.active: dict[SessionLane, None] = {}
        """Those whose client has used them. The others cost nothing."""
        self._queued: list[SessionLane] = []
        self._loop = asyncio.get_running_loop()
        self._is_polling = False

    @property
    def up_count(self) -> int:
        return sum(lane.end.is_up for lane in self.active)

    def receive(self, datagram: bytes, source: Any, now: float) -> bool:
        """Returns False if it was dropped."""
        lane = self.by_id.get(datagram[:ID_BYTES])
        if lane and lane.receive_datagram(datagram, source, now):
            return True
        COUNTERS.dropped_datagrams += 1
        return False

    def activate(self, lane: "SessionLane") -> None:
        self.active[lane] = None
        if not self._is_polling:
            self._is_polling = True
            self._loop.call_later(POLL_S, self._poll, self._loop.time())

    def _poll(self, then: float) -> None:
        now = self._loop.time()
        self._is_polling = bool(self.active)
        if self._is_polling:
            self._loop.call_later(POLL_S, self._poll, now)
        refill = PACKET_COST_PER_S * (now - then)
        for lane in list(self.active):
            lane.poll(now, refill)

    def flush_soon(self, lane: "SessionLane") -> None:
        """Once whoever is sending yields, so that a tick's messages share a datagram."""
        if not self._queued:
            self._loop.call_soon(self._flush)
        self._queued.append(lane)

    def _flush(self) -> None:
        queued, self._queued, now = self._queued, [], self._loop.time()
        for lane in queued:
            if lane.is_queued:
                lane.is_queued = False
                lane.end.flush(now)


class SessionLane:
    """To the websocket it stands for the session, and to the session for its transport."""

    __slots__ = (
        *("_cost_left", "_fallbacks", "_id", "_is_carrying", "_lanes", "_session", "_transport"),
        *("_write", "end", "is_queued"),
    )

    def __init__(self, session: ClientSession, lanes: Lanes) -> None:
        self._session, self._lanes = session, lanes
        self._id = b""
        """Empty before the offer, and after the connection."""
        self._is_carrying = self.is_queued = False
        self._cost_left: float = PACKET_COST_BURST
        self._fallbacks = 0

    @property
    def needs_websocket(self) -> bool:
        return not self._is_carrying or self.end.needs_websocket

    # What the websocket calls.

    def attach(self, transport: Transport, write: Callable[[bytes], None]) -> None:
        self._transport: Transport | None = transport
        self._write = write
        self._session.attach(self, self._write_until_welcome)

    def receive(self, size: int, message: bytes | None) -> bool:
        """As `ClientSession.receive`."""
        session = self._session
        if not (self._id and message and is_packet(message)):
            return session.receive(size, message)
        self._cost_left -= 2 + min(len(message), DATAGRAM_BYTES_MAX) // 128
        if self._cost_left < -PACKET_COST_BURST:  # Datagrams alone stop at 0.
            session.end(Refused("flooding", "the client sends too many packets"))
            return False
        self._lanes.activate(self)
        try:
            messages = self.end.receive_websocket(message, asyncio.get_running_loop().time())
        except DecodeError as error:
            session.end(Refused("malformed", str(error)))
            return True
        return all(session.receive(len(each), each) for each in messages)

    def release(self) -> None:
        """The connection has ended."""
        self._lanes.by_id.pop(self._id, None)
        self._lanes.active.pop(self, None)
        self._id, self._transport = b"", None
        self._is_carrying = self.is_queued = False

    # What the session calls.

    def _write_until_welcome(self, message: bytes) -> None:
        self._write(message)
        if code_of(message) != _WELCOME:
            return
        lanes, random_bytes = self._lanes, secrets.token_bytes
        while not self._id or self._id in lanes.by_id:
            self._id = random_bytes(ID_BYTES)
        keys = random_bytes(KEY_BYTES), random_bytes(KEY_BYTES)
        offer = LaneOffer(self._id, *keys, lanes.public_port)
        self.end: HostLane[Any] = HostLane(offer, self._write, lanes.writer_to, random_bytes)
        lanes.by_id[self._id] = self
        self._write(encode_host(offer))
        self._session.attach(self, self._write)

    def _queue(self, message: bytes) -> None:
        self.end.send(message)
        if not self.is_queued:
            self.is_queued = True
            self._lanes.flush_soon(self)

    def close(self, last_message: Message | None) -> None:
        if self._is_carrying:
            self.end.flush(asyncio.get_running_loop().time())
            self.end.flush_to_websocket()
        if self._transport:
            self._transport.close(last_message)
        self.release()

    # What `Lanes` calls.

    def receive_datagram(self, datagram: bytes, source: Any, now: float) -> bool:
        session = self._session
        if self._cost_left < 0 or session.closed:
            return False
        try:
            messages = self.end.receive_datagram(datagram, source, now)
        except DecodeError as error:
            session.end(Refused("malformed", str(error)))
            return False
        if messages is None:
            return False
        self._cost_left -= 2 + len(datagram) // 128
        if not self._is_carrying:
            self._lanes.activate(self)
            if self.end.is_up:
                self._is_carrying = True
                session.attach(self, self._queue)
        for message in messages:
            if not session.receive(len(message), message):
                break
        return True

    def poll(self, now: float, refill: float) -> None:
        end, session = self.end, self._session
        if session.closed:
            return
        end.poll(now)
        cost_left = self._cost_left + refill
        self._cost_left = cost_left if cost_left < PACKET_COST_BURST else PACKET_COST_BURST
        session.budget = end.congestion.budget if end.is_up else BUDGET_BYTES
        session.note_lane(end.is_congested, end.take_resent_bytes())
        if end.fallbacks != self._fallbacks:
            COUNTERS.lane_fallbacks += end.fallbacks - self._fallbacks
            self._fallbacks = end.fallbacks
        if end.is_spent:
            session.end(Refused("timeout", "the lane's counters have run out", retry=True))
