"""The players' port: it answers plain HTTP, checks who may come in, and passes each hello on."""

import asyncio
import re
import secrets
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any, Protocol

from picows import WSUpgradeRequest, WSUpgradeResponse, WSUpgradeResponseWithListener

import hordehost_web
from hordehost_protocol.codecs import JSON, MSGPACK
from hordehost_protocol.errors import DecodeError, UserError
from hordehost_protocol.messages import LANE_QUERY, ROOM_NAME, VIEW_QUERY, Hello, LobbyMessage
from hordehost_server.config.settings import HostSettings
from hordehost_server.replication.mesh_json import mesh_json
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import THROTTLE, log
from hordehost_server.transport.addresses import Addresses, address_group
from hordehost_server.transport.datagram_port import DatagramPort
from hordehost_server.transport.deferred import DeferredMessages
from hordehost_server.transport.lanes import Lanes, SessionLane
from hordehost_server.transport.listener import TOO_MANY, Listener, Remote
from hordehost_server.transport.origins import Origins
from hordehost_server.transport.session import ClientSession
from hordehost_server.transport.tickets import Tickets
from hordehost_server.transport.tls import Certificate
from hordehost_server.transport.websocket import LINGER_S, WebSocket

SWEEP_AT_ONCE = 128
RENEWAL_SWEEPS = 10

# Whatever comes before these is a proxy's own prefix.
_SOCKET = re.compile(rf"/(?:rooms/({ROOM_NAME})|lobby)\Z")
_MESH = re.compile(r"/meshes/([0-9a-f]{64})(\.json)?\Z")

Response = WSUpgradeResponseWithListener


class Handler(Protocol):
    """What serves the port: a host, the router of its workers, or a replay."""

    def admit(self, peer: Peer, name: str, hello: Hello) -> None: ...

    def lobby(self, peer: Peer, message: LobbyMessage) -> None: ...

    def cluster_urls(self) -> list[str]: ...

    def why_not_ready(self) -> str | None: ...

    def mesh_bytes(self, mesh_hash: str) -> bytes | None: ...


class Gateway:
    def __init__(
        self,
        handler: Handler,
        settings: HostSettings,
        on_activity: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_activity` is called when work begins that takes several turns of the loop."""
        self._handler, self._settings, self._on_activity = handler, settings, on_activity
        self.tickets = Tickets(settings)
        self._origins = Origins(settings.allow_origin, self.tickets.required)
        self.addresses = Addresses(settings.max_connections_per_address, settings.trusted_proxy)
        chain, key = settings.tls_cert, settings.tls_key
        if key and not chain:
            raise UserError("--tls-key needs --tls-cert")
        self._certificate = Certificate(chain, key) if chain else None
        self._listener = Listener(self.addresses, self._certificate, self._route, on_activity)
        self._deferred = DeferredMessages(on_activity)
        self.sockets: set[WebSocket] = set()
        self.datagrams: DatagramPort | None = None
        self.lanes: Lanes | None = None

    async def listen(self, host: str, port: int) -> int:
        """Returns the port, which is news if it was 0."""
        if self._settings.viewer:
            hordehost_web.asset("/viewer/")  # Its files are read now, and not during a tick.
        port = self._listener.listen(host, port)
        self._url = self._settings.url(port)
        if self._settings.lane:
            self._open_lanes(port)
        self._sweeping = asyncio.create_task(self._sweep_forever())
        return port

    def _open_lanes(self, port: int) -> None:
        beside, public_port = self._listener.socket, self._settings.lane_port
        try:
            self.datagrams = DatagramPort(beside, public_port, self._on_activity)
            self.lanes = self.datagrams.lanes
        except OSError as error:
            log.warning(
                "no UDP port, so play stays on websockets", port=port, reason=error.strerror
            )

    async def close(self) -> None:
        """Stop accepting, and give the clients a moment to read their last messages."""
        await self._listener.stop_accepting()
        self._sweeping.cancel()
        for socket in list(self.sockets):
            socket.session.close(None)
        for _ in range(int(LINGER_S / 0.01)):
            if self.sockets:
                await asyncio.sleep(0.01)
        await self._listener.drop_all()
        if self.datagrams:
            self.datagrams.close()

    async def _sweep_forever(self) -> None:
        """Once a second for each connection, a slice at a time, so that no tick waits for it."""
        loop = asyncio.get_running_loop()
        then, sweeps = loop.time() - 1.0, 0
        while True:
            elapsed_s, then, sweeps = loop.time() - then, loop.time(), sweeps + 1
            ping = secrets.token_bytes(4)
            self.addresses.refill(elapsed_s)
            self._remember_cluster()
            if self._certificate and sweeps % RENEWAL_SWEEPS == 0:
                self._certificate.refresh()
            sockets = list(self.sockets)
            slices = 1 + len(sockets) // SWEEP_AT_ONCE
            for start in range(slices):
                await asyncio.sleep(1 / slices)
                for socket in sockets[start::slices]:
                    socket.sweep(elapsed_s, ping)

    def _remember_cluster(self) -> None:
        self._origins.remember([self._url, *self._handler.cluster_urls()])

    def new_session(self, room: str | None, json: bool, group: str | None = None) -> ClientSession:
        """For a transport's new client. `room` is None at the lobby."""
        shared = self.addresses.sent_bytes, self._deferred
        return ClientSession(room, json, group, *shared, self._receive_first)

    def _receive_first(self, peer: ClientSession, message: Any) -> None:
        self._on_activity()
        if (room := peer.room) is None:
            if not isinstance(message, LobbyMessage):
                raise DecodeError("that is not one of the lobby's messages")
            self._check_newcomer(peer, message)
            self._handler.lobby(peer, message)
        elif not isinstance(message, Hello):
            raise DecodeError("the first message must be hello")
        else:
            if not message.token:
                self._check_newcomer(peer, message)
            if peer.ticket and peer.ticket.room not in (None, room):
                raise Rejection("wrong_room", f"the ticket is for the room {peer.ticket.room!r}")
            self._handler.admit(peer, room, message)

    def _check_newcomer(self, peer: ClientSession, message: Hello | LobbyMessage) -> None:
        if not self.addresses.joins.spend(peer.address_group):
            raise Rejection("too_many_joins", "this address asks for seats too often", retry=True)
        peer.ticket = self.tickets.verify(message.ticket)

    def _route(self, remote: Remote, request: WSUpgradeRequest) -> Response:
        self._on_activity()
        try:
            return self._refuse(remote, request) or self._answer(remote, request)
        except Exception:  # The library would show it to the caller instead.
            log.exception("request failed")
            return _text(HTTPStatus.INTERNAL_SERVER_ERROR, "The host failed at that.")

    def _refuse(self, remote: Remote, request: WSUpgradeRequest) -> Response | None:
        headers, addresses = request.headers, self.addresses
        if addresses.is_proxy(remote.address):
            remote.address = addresses.behind(remote.address, headers.getall("X-Forwarded-For", []))
            who = None if addresses.is_proxy(remote.address) else address_group(remote.address)
            if not addresses.enter(who):
                return _too_many()
            remote.counted_as = who
        page = headers.get("Origin"), headers.get("Host", ""), bool(self._certificate)
        if not self._origins.allows(*page):
            self._remember_cluster()  # It may come from a host that has only just started.
            if not self._origins.allows(*page):
                COUNTERS.refusals["origin"] += 1
                if THROTTLE.allows("origin"):
                    log.warning("origin is not in --allow-origin", origin=f"{page[0]:.200}")
                return _text(HTTPStatus.FORBIDDEN, "This origin is not in --allow-origin.")
        return None

    def _answer(self, remote: Remote, request: WSUpgradeRequest) -> Response:
        path = request.path.decode(errors="replace").partition("?")[0]
        if socket := _SOCKET.search(path):
            return self._upgrade(remote, request, socket[1])
        if path.endswith("/healthz"):
            return _text(HTTPStatus.OK, "ok")
        if path.endswith("/readyz"):
            why = self._handler.why_not_ready()
            return _text(HTTPStatus.SERVICE_UNAVAILABLE if why else HTTPStatus.OK, why or "ready")
        if (mesh := _MESH.search(path)) and (found := self._mesh(remote, mesh[1], bool(mesh[2]))):
            return found
        may_be_page = self._settings.viewer and "Upgrade" not in request.headers
        if may_be_page and (asset := hordehost_web.asset(path)):
            return _response(asset.status, asset.body, asset.headers)
        hint = "Connect to /rooms/NAME. A name has up to 64 letters, digits, - and _."
        return _text(HTTPStatus.NOT_FOUND, hint)

    def _upgrade(self, remote: Remote, request: WSUpgradeRequest, room: str | None) -> Response:
        header = "Sec-WebSocket-Protocol"
        offered = [name.strip() for name in ",".join(request.headers.getall(header, [])).split(",")]
        if not (chosen := next((name for name in offered if name in (MSGPACK, JSON)), None)):
            hint = f"Open a websocket with the subprotocol {MSGPACK} or {JSON}."
            return _text(HTTPStatus.BAD_REQUEST, hint)
        if not self.addresses.websockets.spend(remote.counted_as):
            return _too_many()
        remote.is_websocket = True
        session, lane = self.new_session(room, chosen == JSON, remote.counted_as), None
        query = request.path.decode(errors="replace").partition("?")[2]
        wanted = query.split("&") if chosen == MSGPACK else []
        session.wants_view = VIEW_QUERY in wanted
        if self.lanes and LANE_QUERY in wanted:
            lane = SessionLane(session, self.lanes)
        socket = WebSocket(session, self.sockets, lane)
        return Response(WSUpgradeResponse.create_101_response({header: chosen}), socket)

    def _mesh(self, remote: Remote, mesh_hash: str, as_json: bool) -> Response | None:
        if not (data := self._handler.mesh_bytes(mesh_hash)):
            return None
        if as_json:
            data = mesh_json(data)
        if not self.addresses.mesh_mib.spend(remote.counted_as, len(data) / 2**20):
            return _too_many()
        headers = {
            "Content-Type": "application/json" if as_json else "application/msgpack",
            "Cache-Control": "public, max-age=31536000, immutable",
            "Access-Control-Allow-Origin": "*",
        }
        return _response(HTTPStatus.OK, data, headers)


def _too_many() -> Response:
    COUNTERS.refusals["too_many_connections"] += 1
    return _text(HTTPStatus.TOO_MANY_REQUESTS, TOO_MANY)


def _text(status: HTTPStatus, text: str) -> Response:
    return _response(status, f"{text}\n".encode(), {"Content-Type": "text/plain; charset=utf-8"})


def _response(status: HTTPStatus, body: bytes, headers: Mapping[str, str]) -> Response:
    response = WSUpgradeResponse.create_ok_response(body, dict(headers))
    response.status = status
    return Response(response, None)
