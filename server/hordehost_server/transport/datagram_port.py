"""The UDP socket of the players' port."""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hordehost_protocol.lane.lane import Write
from hordehost_protocol.lane.sealing import DATAGRAM_BYTES_MAX
from hordehost_server.transport.lanes import Lanes

BUFFER_BYTES = 4 * 1024 * 1024
"""What it asks for. Linux gives at most `net.core.rmem_max`."""
BUFFERED_DATAGRAM_BYTES = 1024
"""About what the kernel charges for a short one."""
DATAGRAMS_PER_S = 60
"""What a client is expected to send, at most."""
READS_MAX, DROPS_MAX = 4096, 128
"""In one turn of the loop, so that a flood holds up no tick."""

_READ_BYTES = DATAGRAM_BYTES_MAX + 1
"""A longer datagram is cut to a length that is dropped."""
_ANCILLARY_BYTES = 64
_IP_PKTINFO = getattr(socket, "IP_PKTINFO", {"linux": 8, "darwin": 26}.get(sys.platform))


class DatagramPort:
    def __init__(
        self, beside: socket.socket, public_port: int | None, on_flood: Callable[[], None]
    ) -> None:
        """It takes the address of that TCP socket, or raises `OSError`."""
        self.lanes = Lanes(self._writer_to, public_port)
        self._on_flood, self._loop = on_flood, asyncio.get_running_loop()
        self._socket = socket.socket(beside.family, socket.SOCK_DGRAM)
        try:
            self._bind(beside)
        except OSError:
            self._socket.close()
            raise
        granted = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF)
        self._capacity = granted // BUFFERED_DATAGRAM_BYTES
        self._reading: asyncio.Task[None] | None = None
        try:
            self._loop.add_reader(self._socket.fileno(), self.read)
        except NotImplementedError:  # On Windows.
            self._reading = asyncio.create_task(self._read_forever())

    def _bind(self, beside: socket.socket) -> None:
        own, address = self._socket, beside.getsockname()
        own.setblocking(False)
        for option in (socket.SO_RCVBUF, socket.SO_SNDBUF):
            with suppress(OSError):
                own.setsockopt(socket.SOL_SOCKET, option, BUFFER_BYTES)
        destination = socket.IPPROTO_IP, _IP_PKTINFO
        if own.family == socket.AF_INET6:
            only = socket.IPPROTO_IPV6, socket.IPV6_V6ONLY
            own.setsockopt(*only, beside.getsockopt(*only))
            destination = socket.IPPROTO_IPV6, getattr(socket, "IPV6_RECVPKTINFO", None)
        # A machine with several addresses must answer from the one that was asked.
        self._notes_destination = False
        if address[0] in ("0.0.0.0", "::") and destination[1] and hasattr(own, "recvmsg"):
            own.setsockopt(destination[0], destination[1], 1)
            self._notes_destination = True
        own.bind(address)

    def close(self) -> None:
        if self._reading:
            self._reading.cancel()
        else:
            self._loop.remove_reader(self._socket.fileno())
        self._socket.close()

    def unread_s_max(self) -> float:
        """For how long the kernel's buffer holds what the lanes' clients send."""
        return self._capacity / (DATAGRAMS_PER_S * (1 + len(self.lanes.active)))

    def read(self) -> None:
        own, receive, now, drops = self._socket, self.lanes.receive, self._loop.time(), 0
        for _ in range(READS_MAX):
            try:
                if self._notes_destination:
                    datagram, destination, _, sender = own.recvmsg(_READ_BYTES, _ANCILLARY_BYTES)
                    source = sender, destination
                else:
                    datagram, source = own.recvfrom(_READ_BYTES)
            except OSError:
                return
            if not receive(datagram, source, now) and (drops := drops + 1) == DROPS_MAX:
                self._on_flood()  # Asleep, the host would let it crowd the true ones out.
                return

    async def _read_forever(self) -> None:
        while True:
            # Windows reports a long datagram, or a client that has gone, as an error here.
            with suppress(OSError):
                datagram, source = await self._loop.sock_recvfrom(self._socket, _READ_BYTES)
                self.lanes.receive(datagram, source, self._loop.time())
            await asyncio.sleep(0)

    def _writer_to(self, source: Any) -> Write:
        own, origin = self._socket, None
        if self._notes_destination:
            source, destination = source
            origin = [(level, kind, _as_origin(level, info)) for level, kind, info in destination]

        def write(datagram: bytes) -> None:
            try:
                if origin:
                    own.sendmsg((datagram,), origin, 0, source)
                else:
                    own.sendto(datagram, source)
            except OSError:  # It counts as lost.
                return

        return write


def _as_origin(level: int, info: bytes) -> bytes:
    """The `pktinfo` that sends from where this one arrived, by whichever interface has a route."""
    if level == socket.IPPROTO_IPV6:
        return info[:16] + bytes(4)
    return bytes(4) + info[8:12] + bytes(4)
