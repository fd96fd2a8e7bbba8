"""Accepts sockets, and counts each against its address before it has cost a handshake."""

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import picows.picows
import structlog
from picows import WSAutoPingStrategy, WSUpgradeRequest, WSUpgradeResponseWithListener

from hordehost_protocol.codecs import CLIENT_MESSAGE_BYTES_MAX
from hordehost_protocol.errors import UserError
from hordehost_server.logs import SILENT
from hordehost_server.net.addresses import Address, Addresses, household, parse
from hordehost_server.net.tls import Certificate
from hordehost_server.tally import TALLY

HANDSHAKE_S = 5.0
"""For TLS, and again for the HTTP request."""
FRAME_BYTES_MAX = 4 * CLIENT_MESSAGE_BYTES_MAX
"""Up to here an oversized message is read and refused by name. Beyond, the socket just closes."""
RECEIVE_BYTES = 32 * 1024
"""All the frames of one read are parsed before any can be refused, so reads are kept short."""
DOWNLOAD_S = 60.0
SPARE_DESCRIPTORS = 128
"""Clients never get the last of them, which the store and the admin API need."""
UNREAD_MS = 30_000
"""The kernel drops a socket whose data is not taken for this long."""
TOO_MANY = "Too many connections; try again later. The host may need --max-connections-per-address."

log = structlog.get_logger()


@dataclass
class Caller:
    """The other end of a socket."""

    address: Address | None
    counted_as: str | None
    """Whose allowance the socket is charged to. A proxy's are charged once it says for whom."""
    is_websocket: bool = False


Route = Callable[[Caller, WSUpgradeRequest], WSUpgradeResponseWithListener]


class Listener:
    def __init__(
        self,
        addresses: Addresses,
        certificate: Certificate | None,
        route: Route,
        on_accept: Callable[[], None],
    ) -> None:
        self._addresses, self._certificate = addresses, certificate
        self._route, self._on_accept = route, on_accept
        self._accepting: list[asyncio.Task[None]] = []
        self._serving: set[asyncio.Task[None]] = set()

    def listen(self, host: str, port: int) -> int:
        """Returns the port, which is news if it was 0."""
        try:
            family, address = _resolve(host, port)
            both = address[0] == "::" and socket.has_dualstack_ipv6()
            self._socket = socket.create_server(
                address, family=family, backlog=4096, dualstack_ipv6=both
            )
        except (OSError, UnicodeError) as error:
            raise cannot_listen(host, port, error) from None
        self._socket.setblocking(False)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BYTES)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNREAD_MS)
        self._accepting = [asyncio.create_task(self._accept_forever())]
        return int(self._socket.getsockname()[1])

    async def stop_accepting(self) -> None:
        await _cancel(self._accepting)
        self._socket.close()

    async def drop_all(self) -> None:
        await _cancel(list(self._serving))

    async def _accept_forever(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                accepted, (address, *_) = await loop.sock_accept(self._socket)
            except ConnectionError:
                continue
            except OSError as error:  # Out of descriptors. Those who are in play on.
                log.error("cannot accept", reason=error.strerror)
                await asyncio.sleep(1.0)
                continue
            self._welcome(accepted, parse(address))
            # One for each turn of the loop, so that a crowd at the door holds up no tick.
            await asyncio.sleep(0)

    def _welcome(self, accepted: socket.socket, address: Address | None) -> None:
        who = None if self._addresses.is_proxy(address) else household(address)
        if len(self._serving) >= _sockets_max() or not self._addresses.enter(who):
            TALLY.refusals["too_many_connections"] += 1
            with accepted, suppress(OSError):
                if not self._certificate:
                    accepted.send(f"HTTP/1.1 429 Too Many Requests\r\n\r\n{TOO_MANY}\n".encode())
            return
        self._on_accept()
        task = asyncio.create_task(self._serve(accepted, Caller(address, who)))
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)

    async def _serve(self, accepted: socket.socket, caller: Caller) -> None:
        """It lasts as long as the socket."""
        loop = asyncio.get_running_loop()
        tls: dict[str, Any] = {}
        if self._certificate:
            tls = {"ssl": self._certificate.context, "ssl_handshake_timeout": HANDSHAKE_S}
        try:
            protocol = _websocket(partial(self._route, caller))
            transport, _ = await loop.connect_accepted_socket(lambda: protocol, accepted, **tls)
            limit = loop.call_later(
                DOWNLOAD_S, lambda: None if caller.is_websocket else transport.abort()
            )
            try:
                if protocol.transport:
                    await protocol.transport.wait_disconnected()
            finally:
                limit.cancel()
                transport.abort()
        except OSError:  # It hung up, or does not speak TLS.
            accepted.close()
        finally:
            self._addresses.leave(caller.counted_as)


def _sockets_max() -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    most, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if most == resource.RLIM_INFINITY else most - SPARE_DESCRIPTORS


def _websocket(route: Callable[[WSUpgradeRequest], WSUpgradeResponseWithListener]) -> Any:
    """What `picows.ws_create_server` makes for each socket. That function hides who is calling."""
    return picows.picows.WSProtocol(  # type: ignore[attr-defined]
        host_port=None,
        ws_path=None,
        is_client_side=False,
        ws_listener_factory=route,
        logger=SILENT,
        disconnect_on_exception=True,
        websocket_handshake_timeout=HANDSHAKE_S,
        enable_auto_ping=False,
        auto_ping_idle_timeout=0,
        auto_ping_reply_timeout=0,
        auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
        enable_auto_pong=False,  # Pings count against a client's allowance.
        max_frame_size=FRAME_BYTES_MAX,
        extra_headers=None,
        read_buffer_init_size=4096,
    )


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
