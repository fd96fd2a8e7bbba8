"""Gives a simulated world bad lines, with the real websocket and lane code at both ends."""

import asyncio
import itertools
from types import SimpleNamespace

from picows import WSCloseCode, WSMsgType

from hordehost_client.socket import Socket
from hordehost_server.transport.lanes import Lanes, SessionLane
from hordehost_server.transport.websocket import WebSocket
from tests.rig.line import Line


def _frame(kind, payload=b""):
    return SimpleNamespace(
        msg_type=kind,
        fin=True,
        get_payload_as_bytes=lambda: payload,
        get_close_code=lambda: WSCloseCode.OK,
    )


class _End:
    """One end of a websocket, as picows shows it."""

    is_close_frame_sent = False

    def __init__(self, connection, line, listener, peer_name):
        self._connection, self._line, self.listener = connection, line, listener
        self.underlying_transport = SimpleNamespace(
            get_extra_info=lambda _: peer_name,
            set_write_buffer_limits=lambda _: None,
            get_write_buffer_size=lambda: 0,
            is_reading=lambda: False,
        )

    def _carry(self, size, arrive, *args):
        loop = asyncio.get_running_loop()
        if not self._connection.is_cut:
            loop.call_at(self._line.stream(loop.time(), size), arrive, *args)

    def send(self, kind, data=b""):
        if self._connection.node.alive:
            self._carry(len(data), self.other.listener.on_ws_frame, self.other, _frame(kind, data))

    def send_ping(self, data):
        self._carry(len(data), self.other.send, WSMsgType.PONG, data)

    def send_close(self, *_):
        self.send(WSMsgType.CLOSE)

    def disconnect(self, graceful=True):
        asyncio.get_running_loop().call_soon(self.listener.on_ws_disconnected, self)
        self._carry(0, self.other.listener.on_ws_disconnected, self.other)


class _Connection:
    def __init__(self, network, node, room, wants_lane):
        self.node, self.is_cut = node, False
        gateway = node.host.gateway
        self.session = gateway.new_session(room, False, network.address)
        self.lane = SessionLane(self.session, gateway.lanes) if wants_lane else None
        self.host, self.client = WebSocket(self.session, gateway.sockets, self.lane), Socket()
        near = _End(self, network.up, self.client, ("127.0.0.1", network.ports[node]))
        far = _End(self, network.down, self.host, None)
        near.other, far.other = far, near
        self.host.on_ws_connected(far)
        self.client.on_ws_connected(near)
        self._sweeping = asyncio.create_task(self._sweep(far))

    async def _sweep(self, far):
        while self.node.alive and self.host in self.node.host.gateway.sockets:
            await asyncio.sleep(1)
            self.host.sweep(1, b"ping")
        far.disconnect()


class Network:
    """All clients that connect from now on share its two lines, `up` and `down`."""

    def __init__(self, world, address=None, **line):
        self._world, self.address = world, address
        self.up, self.down = Line(world.random, **line), Line(world.random, **line)
        self.connections, self.ports = [], {}
        self._endpoints, self._numbers = {}, itertools.count(1)
        self._loop = asyncio.get_running_loop()
        world.open_socket, self._loop.create_datagram_endpoint = self._open_socket, self._bind

    def black_out(self, seconds):
        self.up.dark_until = self.down.dark_until = self._loop.time() + seconds

    async def _open_socket(self, dialer, url, path):
        await asyncio.sleep(2 * self.up.round_trip_s)
        if not (node := self._world.nodes.get(url)) or not node.alive:
            raise ConnectionRefusedError
        if node not in self.ports:
            self.ports[node] = next(self._numbers)
            node.host.gateway.lanes = Lanes(lambda to: self._writer(node, to), None)
        room = path.rpartition("/")[2] if "/rooms/" in path else None
        self.connections.append(connection := _Connection(self, node, room, dialer.wants_lane))
        connection.session.wants_view = dialer.wants_view
        return connection.client

    def _carry(self, line, datagram, arrive):
        if (arrival := line.datagram(self._loop.time(), len(datagram))) is not None:
            self._loop.call_at(arrival, arrive)

    def _writer(self, node, to):
        def write(datagram):
            def arrive():
                if to in self._endpoints:
                    self._endpoints[to].datagram_received(datagram, None)

            if node.alive:
                self._carry(self.down, datagram, arrive)

        return write

    async def _bind(self, new_protocol, _local):
        self._endpoints[source := next(self._numbers)] = protocol = new_protocol()

        def send(datagram, to):
            (node,) = (node for node, port in self.ports.items() if port == to[1])

            def arrive():
                if node.alive:
                    node.host.gateway.lanes.receive(datagram, source, self._loop.time())

            self._carry(self.up, datagram, arrive)

        return SimpleNamespace(sendto=send, abort=lambda: self._endpoints.pop(source)), protocol
