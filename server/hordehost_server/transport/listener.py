"""Accepts sockets, and counts each against its address before it has cost a handshake."""

import asyncio
import errno
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from picows import WSUpgradeRequest, WSUpgradeResponseWithListener

from hordehost_protocol.errors import UserError
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log
from hordehost_server.transport.addresses import Address, Addresses, address_group, parse
from hordehost_server.transport.handshake import HANDSHAKE_S, new_protocol, wait_disconnected
from hordehost_server.transport.tls import Certificate

RECEIVE_BYTES = 32 * 1024
"""All the frames of one read are parsed before any can be refused, so reads are kept short."""
DOWNLOAD_S = 60.0
SPARE_DESCRIPTORS = 128
"""Clients never get the last of them, which the store and the admin API need."""
UNREAD_MS = 30_000
"""The kernel drops a socket whose data is not taken for this long."""
TOO_MANY = "Too many connections; try again later. The host may need --max-connections-per-address."
_EXHAUSTED = errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM


@dataclass
class Remote:
    """The other end of a socket."""

    address: Address | None
    counted_as: str | None
    """Whose limits the socket is charged to. A proxy's are charged once it says for whom."""
    is_websocket: bool = False


Responder = Callable[[Remote, WSUpgradeRequest], WSUpgradeResponseWithListener]


class Listener:
    def __init__(
        self,
        addresses: Addresses,
        certificate: Certificate | None,
        respond: Responder,
        on_accept: Callable[[], None],
    ) -> None:
        self._addresses, self._certificate = addresses, certificate
        self._respond, self._on_accept = respond, on_accept
        self._serving: set[asyncio.Task[None]] = set()

    def listen(self, host: str, port: int) -> int:
        """Returns the port, which is news if it was 0."""
        try:
            family, address = _resolve(host, port)
            both = address[0] == "::" and socket.has_dualstack_ipv6()
            self.socket = socket.create_server(
                address, family=family, backlog=4096, dualstack_ipv6=both
            )
        except (OSError, UnicodeError) as error:
            raise cannot_listen(host, port, error) from None
        self.socket.setblocking(False)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BYTES)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNREAD_MS)
        self._accepting = asyncio.create_task(self._accept_forever())
        return int(self.socket.getsockname()[1])

    async def stop_accepting(self) -> None:
        await _cancel([self._accepting])
        self.socket.close()

    async def drop_all(self) -> None:
        await _cancel(list(self._serving))

    async def _accept_forever(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                accepted, (address, *_) = await loop.sock_accept(self.socket)
            except OSError as error:
                # Any other error is one caller's, such as WinError 64 if it has hung up already.
                if is_exhausted := error.errno in _EXHAUSTED:  # Those who are in play on.
                    log.error("cannot accept", reason=error.strerror)
                await asyncio.sleep(1.0 if is_exhausted else 0.001)
                continue
            self._take(accepted, parse(address))
            # One for each turn of the loop, so that a rush of connections holds up no tick.
            await asyncio.sleep(0)

    def _take(self, accepted: socket.socket, address: Address | None) -> None:
        who = None if self._addresses.is_proxy(address) else address_group(address)
        if len(self._serving) >= _sockets_max() or not self._addresses.enter(who):
            COUNTERS.refusals["too_many_connections"] += 1
            with accepted, suppress(OSError):
                if not self._certificate:
                    accepted.send(f"HTTP/1.1 429 Too Many Requests\r\n\r\n{TOO_MANY}\n".encode())
            return
        self._on_accept()
        task = asyncio.create_task(self._serve(accepted, Remote(address, who)))
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)

    async def _serve(self, accepted: socket.socket, remote: Remote) -> None:
        """It lasts as long as the socket."""
        loop = asyncio.get_running_loop()
        tls: dict[str, Any] = {}
        if self._certificate:
            tls = {"ssl": self._certificate.context, "ssl_handshake_timeout": HANDSHAKE_S}
        try:
            protocol = new_protocol(partial(self._respond, remote))
            transport, _ = await loop.connect_accepted_socket(lambda: protocol, accepted, **tls)
            limit = loop.call_later(
                DOWNLOAD_S, lambda: None if remote.is_websocket else transport.abort()
            )
            try:
                await wait_disconnected(protocol)
            finally:
                limit.cancel()
                transport.abort()
        except OSError:  # It hung up, or does not speak TLS.
            accepted.close()
        finally:
            self._addresses.leave(remote.counted_as)


def _sockets_max() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    most, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if most == resource.RLIM_INFINITY else most - SPARE_DESCRIPTORS


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    """A name with addresses of both kinds, such as localhost, stands for its IPv4 one."""
    found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    return family, address


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def cannot_listen(host: str, port: int, error: Exception) -> UserError:
    reason = getattr(error, "strerror", None) or str(error)
    reason = reason.partition(" (while")[0].rpartition(": ")[2].lower()
    return UserError(f"cannot listen on {host}:{port}: {reason}")
