"""One websocket to a host, and its lane if it has one."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Self

from picows import WSCloseCode, WSFrame, WSListener, WSMsgType, WSTransport, ws_connect

from hordehost_client.lane import DatagramLane
from hordehost_protocol.codecs import MSGPACK, encode_client
from hordehost_protocol.constants import OPEN_S
from hordehost_protocol.messages import LaneOffer

MESSAGE_BYTES_MAX = 64 * 2**20

_BINARY = WSMsgType.BINARY


class Socket(WSListener):
    def __init__(self) -> None:
        self.close_code: WSCloseCode | None = None
        """None while it is open."""
        self.lane: DatagramLane | None = None
        self._ws: WSTransport | None = None
        self._fragments = bytearray()
        self._inbox: deque[bytes] = deque()
        self._reader: asyncio.Future[None] | None = None

    @classmethod
    async def open(cls, url: str, headers: Mapping[str, str] | None = None, **options: Any) -> Self:
        socket = cls()
        try:
            async with asyncio.timeout(OPEN_S):
                await ws_connect(
                    lambda: socket,
                    url,
                    extra_headers={**(headers or {}), "Sec-WebSocket-Protocol": MSGPACK},
                    max_frame_size=MESSAGE_BYTES_MAX,
                    max_redirects=0,  # One could take a ticket to another site.
                    **options,
                )
            if socket._ws is None:  # picows takes a hang-up for the end of the handshake.
                raise ConnectionResetError("it hung up")
        except BaseException:
            socket.hang_up()
            raise
        return socket

    def send(self, message: tuple[Any, ...]) -> None:
        """It never waits. On a closed socket it does nothing, which the reader will find out."""
        if self.lane:
            self.lane.send(encode_client(message))
        else:
            self.write(encode_client(message))

    def write(self, data: bytes) -> None:
        if self._ws and self.close_code is None:
            self._ws.send(_BINARY, data)

    def open_lane(self, offer: LaneOffer, on_heard: Callable[[int], None]) -> None:
        host = self._ws and self._ws.underlying_transport.get_extra_info("peername")
        if isinstance(host, tuple) and self.close_code is None and not self.lane:
            self.lane = DatagramLane(offer, host, self, on_heard)

    def deliver(self, message: bytes) -> None:
        self._inbox.append(message)
        self._wake()

    def _on_message(self, data: bytes) -> None:
        if self.lane:
            self.lane.websocket_received(data)
        else:
            self.deliver(data)

    async def receive(self) -> bytes:
        while not self._inbox:
            if self.close_code is not None:
                raise ConnectionResetError("it hung up")
            self._reader = asyncio.Future()
            await self._reader
        return self._inbox.popleft()

    def hang_up(self) -> None:
        """Without the closing handshake, which a frozen host would never finish."""
        if self.lane:
            self.lane.end.flush_to_websocket()
        self._end(WSCloseCode.ABNORMAL_CLOSURE)
        if self._ws:
            self._ws.disconnect(graceful=False)

    def _end(self, code: WSCloseCode) -> None:
        if self.close_code is None:
            self.close_code = code
        if lane := self.lane:
            self.lane = None
            lane.close()
        self._wake()

    def _wake(self) -> None:
        if self._reader and not self._reader.done():
            self._reader.set_result(None)

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._ws = transport
        if self.close_code is not None:  # It was given up during the handshake.
            self.hang_up()

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._end(WSCloseCode.ABNORMAL_CLOSURE)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        if frame.msg_type is _BINARY and frame.fin:
            self._on_message(frame.get_payload_as_bytes())
        elif frame.msg_type is WSMsgType.CLOSE:
            self._end(frame.get_close_code())
            self.hang_up()
        elif frame.msg_type in (_BINARY, WSMsgType.CONTINUATION):
            self._on_fragment(frame)

    def _on_fragment(self, frame: WSFrame) -> None:
        """A host sends none, but a proxy may."""
        self._fragments += frame.get_payload_as_memoryview()
        if len(self._fragments) > MESSAGE_BYTES_MAX:
            self.hang_up()
        elif frame.fin:
            self._on_message(bytes(self._fragments))
            self._fragments.clear()
