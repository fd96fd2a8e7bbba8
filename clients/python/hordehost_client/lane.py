"""The UDP socket and the timer of one connection's datagram lane."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, Protocol

from hordehost_protocol.constants import LANE_POLL_S
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.lane.client import ClientLane
from hordehost_protocol.messages import LaneOffer


class Connection(Protocol):
    def write(self, data: bytes) -> None:
        """To the websocket."""

    def deliver(self, message: bytes) -> None: ...

    def hang_up(self) -> None: ...


class DatagramLane(asyncio.DatagramProtocol):
    def __init__(
        self,
        offer: LaneOffer,
        host: tuple[Any, ...],
        connection: Connection,
        on_heard: Callable[[int], None],
    ) -> None:
        """`host` is the websocket's other end. `on_heard` is called for all that comes from there,
        with its bytes less those of the messages that it frees."""
        self._host = host[0], offer.port or host[1], *host[2:]
        self._connection, self._on_heard = connection, on_heard
        self.end = ClientLane(offer, connection.write, self._write_datagram)
        self._loop = asyncio.get_running_loop()
        self._transport: asyncio.DatagramTransport | None = None
        self._flushing: asyncio.Handle | None = None
        self._binding = asyncio.create_task(self._bind())
        self._polling = self._loop.call_later(LANE_POLL_S, self._poll)

    def rebind(self) -> None:
        """Go on from a new socket."""
        self._unbind()
        self._binding = asyncio.create_task(self._bind())

    def close(self) -> None:
        self._unbind()
        self._polling.cancel()

    async def _bind(self) -> None:
        """The socket is not connected, so that it follows the machine from address to address."""
        host = ip_address(self._host[0])
        loopback, anywhere = ("127.0.0.1", "0.0.0.0") if host.version == 4 else ("::1", "::")
        local = loopback if host.is_loopback else anywhere, 0
        with suppress(OSError):  # Play then stays on the websocket.
            self._transport, _ = await self._loop.create_datagram_endpoint(lambda: self, local)
            self.end.poll(self._loop.time())

    def _unbind(self) -> None:
        self._binding.cancel()
        if self._transport:
            self._transport.abort()
            self._transport = None

    def _poll(self) -> None:
        self._polling = self._loop.call_later(LANE_POLL_S, self._poll)
        self.end.poll(self._loop.time())

    def send(self, message: bytes) -> None:
        self.end.send(message)
        self._flushing = self._flushing or self._loop.call_soon(self._flush)

    def _flush(self) -> None:
        self._flushing = None
        self.end.flush(self._loop.time())

    def _write_datagram(self, datagram: bytes) -> None:
        if self._transport:
            self._transport.sendto(datagram, self._host)

    def datagram_received(self, data: bytes, addr: Any) -> None:
        self._take(self.end.receive_datagram, data)

    def websocket_received(self, data: bytes) -> None:
        self._take(self.end.receive_websocket, data)

    def _take(self, read: Callable[[bytes, float], list[bytes] | None], data: bytes) -> None:
        try:
            messages = read(data, self._loop.time())
        except DecodeError:
            self._connection.hang_up()
            return
        if messages is not None:
            self._on_heard(len(data) - sum(map(len, messages)))
            for message in messages:
                self._connection.deliver(message)
