"""The players' port: it accepts sockets, answers plain HTTP, and passes each hello on."""

import asyncio
import json
import re
import secrets
from collections.abc import Sequence
from http import HTTPStatus
from typing import Protocol
from urllib.parse import urlsplit

import msgpack
from websockets.datastructures import Headers
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import ROOM_NAME, Hello
from hordehost_server.dozer import Dozer
from hordehost_server.net.connection import LINGER_S, Connection
from hordehost_server.room.peer import Peer

SWEEP_AT_ONCE = 128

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
        loop = asyncio.get_running_loop()
        try:
            self._server = await loop.create_server(
                lambda: Connection(self), host, port, backlog=4096
            )
        except OSError as error:
            raise cannot_listen(host, port, error) from None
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

    def route(self, ws: ServerProtocol, request: Request) -> tuple[str, Response]:
        """The room that a request is for, if any, and the response."""
        path = request.path.partition("?")[0]
        if not self._allows(request.headers):
            return "", ws.reject(HTTPStatus.FORBIDDEN, "This origin is not in --allow-origin.\n")
        if room := _ROOM.search(path):
            return room[1], ws.accept(request)
        if path.endswith("/healthz"):
            return "", ws.reject(HTTPStatus.OK, "ok\n")
        if path.endswith("/readyz"):
            why = self._desk.why_not_ready()
            status = HTTPStatus.SERVICE_UNAVAILABLE if why else HTTPStatus.OK
            return "", ws.reject(status, f"{why or 'ready'}\n")
        if (mesh := _MESH.search(path)) and (data := self._desk.mesh_bytes(mesh[1])):
            return "", self._mesh_response(mesh[1], data, as_json=bool(mesh[2]))
        hint = "Connect to /rooms/NAME. A name has up to 64 letters, digits, - and _.\n"
        return "", ws.reject(HTTPStatus.NOT_FOUND, hint)

    def _allows(self, headers: Headers) -> bool:
        """Browsers let any page open a websocket, so other sites' pages are refused here."""
        try:
            own = [urlsplit(f"//{host}").hostname for host in headers.get_all("Host")]
            return all(
                "*" in self._origins or origin in self._origins or urlsplit(origin).hostname in own
                for origin in headers.get_all("Origin")
            )
        except ValueError:
            return False

    def _mesh_response(self, mesh_hash: str, data: bytes, as_json: bool) -> Response:
        if as_json:
            if self._json_mesh[0] != mesh_hash:
                self._json_mesh = mesh_hash, json.dumps(msgpack.unpackb(data)).encode()
            data = self._json_mesh[1]
        headers = {
            "Content-Type": "application/json" if as_json else "application/msgpack",
            "Content-Length": str(len(data)),
            "Cache-Control": "public, max-age=31536000, immutable",
            "Access-Control-Allow-Origin": "*",
            "Connection": "close",
        }
        return Response(HTTPStatus.OK.value, HTTPStatus.OK.phrase, Headers(headers), data)


def cannot_listen(host: str, port: int, error: OSError) -> UserError:
    reason = (error.strerror or str(error)).rpartition(": ")[2]
    return UserError(f"cannot listen on {host}:{port}: {reason}")
