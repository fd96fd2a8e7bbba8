"""The players' port: it accepts sockets, answers plain HTTP, and passes each hello on."""

import asyncio
import re
import secrets
import socket
from collections.abc import Sequence
from http import HTTPStatus
from typing import Protocol
from urllib.parse import urlsplit

import msgpack
import pydantic_core
from picows import (
    WSUpgradeRequest,
    WSUpgradeResponse,
    WSUpgradeResponseWithListener,
    ws_create_server,
)

from hordehost_protocol.codecs import CLIENT_MESSAGE_BYTES_MAX, JSON, MSGPACK
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import ROOM_NAME, Hello
from hordehost_server.dozer import Dozer
from hordehost_server.net.connection import LINGER_S, Connection
from hordehost_server.room.peer import Peer

SWEEP_AT_ONCE = 128
FRAME_BYTES_MAX = 4 * CLIENT_MESSAGE_BYTES_MAX
"""Up to here an oversized message is read and refused by name. Beyond, the socket just closes."""
UNREAD_MS = 30_000
"""The kernel drops a socket whose data is not taken for this long, such as a stalled download."""

# Whatever comes before these is a proxy's own prefix.
_ROOM = re.compile(rf"/rooms/({ROOM_NAME})$")
_MESH = re.compile(r"/meshes/([0-9a-f]{64})(\.json)?$")


class Desk(Protocol):
    """Whoever stands behind the port."""

    def admit(self, peer: Peer, name: str, hello: Hello) -> None: ...

    def why_not_ready(self) -> str | None: ...

    def mesh_bytes(self, mesh_hash: str) -> bytes | None: ...


class Gateway:
    def __init__(self, desk: Desk, origins: Sequence[str]) -> None:
        self._desk, self._origins = desk, origins
        self.admit = desk.admit
        self.connections: set[Connection] = set()
        self.ping_payload = b""
        self.dozer = Dozer()
        self._json_mesh: tuple[str, bytes] = ("", b"")

    async def listen(self, host: str, port: int) -> int:
        """Returns the port, which is news if it was 0."""
        try:
            self._server = await ws_create_server(
                self._route,
                host,
                port,
                backlog=4096,
                enable_auto_pong=False,  # Pings count against a client's allowance.
                max_frame_size=FRAME_BYTES_MAX,
                read_buffer_init_size=4096,
                use_aiofastnet=False,
            )
        except OSError as error:
            raise cannot_listen(host, port, error) from None
        for listener in self._server.sockets if hasattr(socket, "TCP_USER_TIMEOUT") else ():
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNREAD_MS)
        self._sweeping = asyncio.create_task(self._sweep_forever())
        return int(self._server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        """Stop accepting, and give the clients a moment to read their farewells."""
        self._server.close()
        self._sweeping.cancel()
        for connection in list(self.connections):
            connection.close(None)
        for _ in range(int(LINGER_S / 0.01)):
            if self.connections:
                await asyncio.sleep(0.01)
        for connection in list(self.connections):
            connection.abort()

    async def _sweep_forever(self) -> None:
        """Once a second for each connection, a slice at a time, so that no tick waits for it."""
        loop = asyncio.get_running_loop()
        then = loop.time() - 1.0
        while True:
            elapsed_s, then = loop.time() - then, loop.time()
            self.ping_payload = secrets.token_bytes(4)
            connections = list(self.connections)
            slices = 1 + len(connections) // SWEEP_AT_ONCE
            for start in range(slices):
                await asyncio.sleep(1 / slices)
                for connection in connections[start::slices]:
                    connection.sweep(elapsed_s)

    def _route(self, request: WSUpgradeRequest) -> WSUpgradeResponseWithListener:
        self.dozer.stay_alert()
        path = request.path.decode(errors="replace").partition("?")[0]
        if not self._allows(request):
            return _text(HTTPStatus.FORBIDDEN, "This origin is not in --allow-origin.")
        if room := _ROOM.search(path):
            return self._upgrade(request, room[1])
        if path.endswith("/healthz"):
            return _text(HTTPStatus.OK, "ok")
        if path.endswith("/readyz"):
            why = self._desk.why_not_ready()
            return _text(HTTPStatus.SERVICE_UNAVAILABLE if why else HTTPStatus.OK, why or "ready")
        if (mesh := _MESH.search(path)) and (data := self._desk.mesh_bytes(mesh[1])):
            return self._mesh(mesh[1], data, as_json=bool(mesh[2]))
        hint = "Connect to /rooms/NAME. A name has up to 64 letters, digits, - and _."
        return _text(HTTPStatus.NOT_FOUND, hint)

    def _allows(self, request: WSUpgradeRequest) -> bool:
        """Browsers let any page open a websocket, so other sites' pages are refused here."""
        if (origin := request.headers.get("Origin")) is None or {"*", origin} & {*self._origins}:
            return True
        try:
            own = urlsplit(f"//{request.headers.get('Host')}").hostname
            return urlsplit(origin).hostname == own
        except ValueError:
            return False

    def _upgrade(self, request: WSUpgradeRequest, room: str) -> WSUpgradeResponseWithListener:
        header = "Sec-WebSocket-Protocol"
        offered = [name.strip() for name in ",".join(request.headers.getall(header, [])).split(",")]
        if not (chosen := next((name for name in offered if name in (MSGPACK, JSON)), None)):
            hint = f"Open a websocket with the subprotocol {MSGPACK} or {JSON}."
            return _text(HTTPStatus.BAD_REQUEST, hint)
        response = WSUpgradeResponse.create_101_response({header: chosen})
        return WSUpgradeResponseWithListener(response, Connection(self, room, chosen == JSON))

    def _mesh(self, mesh_hash: str, data: bytes, as_json: bool) -> WSUpgradeResponseWithListener:
        if as_json:
            if self._json_mesh[0] != mesh_hash:
                self._json_mesh = mesh_hash, pydantic_core.to_json(msgpack.unpackb(data))
            data = self._json_mesh[1]
        headers = {
            "Content-Type": "application/json" if as_json else "application/msgpack",
            "Cache-Control": "public, max-age=31536000, immutable",
            "Access-Control-Allow-Origin": "*",
        }
        return _response(HTTPStatus.OK, data, headers)


def _text(status: HTTPStatus, text: str) -> WSUpgradeResponseWithListener:
    return _response(status, f"{text}\n".encode(), {"Content-Type": "text/plain; charset=utf-8"})


def _response(
    status: HTTPStatus, body: bytes, headers: dict[str, str]
) -> WSUpgradeResponseWithListener:
    response = WSUpgradeResponse.create_ok_response(body, headers)
    response.status = status
    return WSUpgradeResponseWithListener(response, None)


def cannot_listen(host: str, port: int, error: OSError) -> UserError:
    reason = (error.strerror or str(error)).rpartition(": ")[2]
    return UserError(f"cannot listen on {host}:{port}: {reason}")
