"""One client's socket: the websocket handshake, its limits, and messages in and out.

It drives websockets' sans-I/O layer from a plain protocol. That costs a fraction of a task and a
queue for each client, and nothing here ever waits for one.
"""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import structlog
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.typing import Subprotocol

from hordehost_protocol import codecs
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.messages import Hello, Refused, Standby
from hordehost_server.room.peer import Message, Packet, Refusal

if TYPE_CHECKING:
    from hordehost_server.net.gateway import Gateway

FRAMES_PER_S, FRAMES_BURST = 200, 600
BYTES_PER_S, BYTES_BURST = 128 * 1024, 512 * 1024
CONGESTED_BYTES = 64 * 1024
BUFFER_BYTES_MAX = 8 * 1024 * 1024
HELLO_S = 10.0
"""From the connection until the room has it."""
PING_S, PONG_S = 3.0, 5.0
LINGER_S = 1.0
"""A closed client gets this long to read why, since a reset would discard that."""
DOWNLOAD_S = 60.0

_SLICE_BYTES = 1024
"""One read can hold 40,000 frames. It is parsed in slices, so that a flood is cut short."""
_SUBPROTOCOLS = [Subprotocol(codecs.MSGPACK), Subprotocol(codecs.JSON)]
_BINARY = Opcode.BINARY

log = structlog.get_logger()


class Connection(asyncio.Protocol):
    def __init__(self, gateway: "Gateway") -> None:
        self._gateway = gateway
        self._ws = ServerProtocol(
            subprotocols=_SUBPROTOCOLS, max_size=codecs.CLIENT_MESSAGE_BYTES_MAX
        )
        self._room = ""
        self._decode: Callable[[Any], Any] = codecs.decode_client
        self._fragments = bytearray()
        self._frames_left, self._bytes_left = float(FRAMES_BURST), float(BYTES_BURST)
        self._age_s = 0.0
        self._hang_up_s = HELLO_S
        """The age at which to abort, while it is not in a room."""
        self._pinged_s = 0.0
        self._ping: bytes | None = None
        self.json = self.congested = self.closed = False
        self.on_message: Callable[[Any], None] = self._before_hello
        self.on_close: Callable[[], None] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(CONGESTED_BYTES)
        self._gateway.connections.add(self)
        self._gateway.dozer.stay_alert()

    def connection_lost(self, exc: Exception | None) -> None:
        self._gateway.connections.discard(self)
        self._end()

    def pause_writing(self) -> None:
        self.congested = True

    def resume_writing(self) -> None:
        self.congested = False

    def data_received(self, data: bytes) -> None:
        if len(data) > _SLICE_BYTES:
            for start in range(0, len(data), _SLICE_BYTES):
                self.data_received(data[start : start + _SLICE_BYTES])
            return
        self._bytes_left -= len(data)
        if self.closed or self._bytes_left < 0:
            self._ignore_input()
            return
        ws = self._ws
        ws.receive_data(data)
        try:
            for event in ws.events_received():
                self._frames_left -= 1
                if self.closed or self._frames_left < 0:
                    self._ignore_input()
                elif type(event) is Frame and event.opcode is _BINARY and event.fin:
                    self.on_message(self._decode(event.data))
                elif isinstance(event, Frame):
                    self._on_other_frame(event)
                elif isinstance(event, Request):
                    self._on_request(event)
        except DecodeError as error:
            self._expel(Refused("malformed", str(error)))
        except Refusal as refusal:
            self._expel(refusal.message)
        if ws.writes:
            self._drain()

    def _ignore_input(self) -> None:
        """The client is closed or over its allowance."""
        if not self.closed:
            limit = f"{FRAMES_PER_S} messages or {BYTES_PER_S // 1024} KiB a second"
            self._expel(Refused("flooding", f"the client sends more than {limit}"))
        if self._bytes_left < 0 and not self._transport.is_closing():
            self._transport.pause_reading()

    def _on_other_frame(self, frame: Frame) -> None:
        if frame.opcode in (_BINARY, Opcode.TEXT, Opcode.CONT):
            self._fragments += frame.data
            if frame.fin:
                data, self._fragments = bytes(self._fragments), bytearray()
                self.on_message(self._decode(data))
        elif frame.opcode is Opcode.PONG and frame.data == self._ping:
            self._ping = None

    def _on_request(self, request: Request) -> None:
        self._room, response = self._gateway.route(self._ws, request)
        self._ws.send_response(response)
        self._drain()
        if self._ws.subprotocol == codecs.JSON:
            self.json, self._decode = True, codecs.decode_client_json
        if len(response.body) > CONGESTED_BYTES:
            self._hang_up_s = self._age_s + DOWNLOAD_S

    def _before_hello(self, message: Any) -> None:
        if isinstance(message, Hello):
            self.on_message = _before_welcome
            self._hang_up_s = self._age_s + HELLO_S
            self._gateway.dozer.stay_alert()
            self._gateway.admit(self, self._room, message)
        elif not isinstance(message, Standby):
            raise DecodeError("the first message must be hello")

    def write(self, data: bytes) -> None:
        if self.closed:
            return
        self._transport.write(data)
        if self.congested and self._transport.get_write_buffer_size() > BUFFER_BYTES_MAX:
            self._expel(Refused("too_slow", "the client does not read fast enough", retry=True))

    def close(self, farewell: Message | None) -> None:
        self.on_close = None
        self._say_goodbye(farewell)

    def _expel(self, refused: Refused) -> None:
        if not self.closed:
            log.info("client refused", room=self._room, code=refused.code, reason=refused.reason)
        self._say_goodbye(refused)

    def _say_goodbye(self, farewell: Message | None) -> None:
        if self._ws.state is State.OPEN and not self.closed and not self._transport.is_closing():
            if farewell:
                self._transport.write(Packet(farewell).encoded(self.json))
            if isinstance(farewell, Refused):
                code = CloseCode.TRY_AGAIN_LATER if farewell.retry else CloseCode.POLICY_VIOLATION
                self._ws.fail(code, farewell.code)
            else:
                self._ws.fail(CloseCode.NORMAL_CLOSURE)
        self._drain()
        self._end()

    def _drain(self) -> None:
        """Send what the websocket layer has to say. It ends with an empty write once it is done."""
        for data in self._ws.data_to_send():
            if self._transport.is_closing():
                return
            if data:
                self._transport.write(data)
                continue
            if self._transport.can_write_eof():
                self._transport.write_eof()
            self._end()

    def _end(self) -> None:
        if not self.closed:
            self.closed = True
            self._hang_up_s = self._age_s + LINGER_S
            if self.on_close:
                self.on_close()

    def sweep(self, elapsed_s: float) -> None:
        """Renew the allowances and look for signs of life. It is called about once a second."""
        self._frames_left = min(FRAMES_BURST, self._frames_left + FRAMES_PER_S * elapsed_s)
        self._bytes_left = min(BYTES_BURST, self._bytes_left + BYTES_PER_S * elapsed_s)
        # Time for which this process stood still is not the client's silence.
        self._age_s += min(elapsed_s, 1.5)
        if self.closed or self.on_close is None:
            if self._age_s <= self._hang_up_s:
                return
            if self.closed:
                self._transport.abort()
            else:
                self._expel(Refused("timeout", f"no seat was taken in {HELLO_S:g} s", retry=True))
        elif self._ping is not None:
            if self._age_s - self._pinged_s >= PONG_S:
                self._expel(Refused("too_slow", f"no pong came in {PONG_S:g} s", retry=True))
        elif self._age_s - self._pinged_s >= PING_S:
            # The pong must echo this, so only a client that reads its socket can send one.
            self._ping, self._pinged_s = self._gateway.ping_payload, self._age_s
            self._ws.send_ping(self._ping)
            self._drain()

    def abort(self) -> None:
        self._transport.abort()


def _before_welcome(message: Any) -> None:
    raise DecodeError("wait for the welcome before sending anything but hello")
