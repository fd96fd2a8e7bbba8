"""One client's websocket: its limits, and messages in and out. Nothing here waits for a client."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import structlog
from picows import WSCloseCode, WSFrame, WSListener, WSMsgType, WSTransport

from hordehost_protocol import codecs
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.messages import Refused, Standby
from hordehost_server.logs import Throttle
from hordehost_server.net.tickets import Ticket
from hordehost_server.room.peer import Message, Refusal, encoded
from hordehost_server.tally import TALLY

if TYPE_CHECKING:
    from hordehost_server.net.gateway import Gateway

FRAMES_PER_S, FRAMES_BURST = 200, 600
BYTES_PER_S, BYTES_BURST = 128 * 1024, 512 * 1024
LONG_MESSAGE_FRAMES = 40
FIRST_MESSAGE_BYTES_MAX = 8 * 1024
"""Until a client is let in, it cannot make the host decode much."""
CONGESTED_BYTES = 64 * 1024
BUFFER_BYTES_MAX = 8 * 1024 * 1024
HELLO_S = 10.0
"""From the handshake until hello, and from hello until a room has the client."""
PING_S, PONG_S = 3.0, 5.0
LINGER_S = 1.0
"""A closed client gets this long to read why, since a reset would discard that."""

_BINARY = WSMsgType.BINARY
_DATA = (WSMsgType.BINARY, WSMsgType.TEXT, WSMsgType.CONTINUATION)
_READ_IT = b"farewell"
_CLOSE_CODES = {"too_big": WSCloseCode.MESSAGE_TOO_BIG}

log = structlog.get_logger()
_throttle = Throttle()


class Connection(WSListener):
    # Without these, a subclass of an extension type looks each attribute up in a dict.
    __slots__ = (
        *("_bytes_left", "_frames_left", "_size_max", "_decode", "on_message", "closed"),
        *("send", "json", "congested", "on_close", "ticket", "household", "_gateway", "_room"),
        *(
            "_ws",
            "_socket",
            "_fragments",
            "_age_s",
            "_hang_up_s",
            "_pinged_s",
            "_ping",
            "_farewell",
        ),
    )

    def __init__(
        self, gateway: "Gateway", room: str | None, json: bool, household: str | None = None
    ) -> None:
        """`room` is None at the lobby, and `household` for an address that has no limits."""
        self._gateway, self._room, self.household = gateway, room, household
        self.send: Callable[[bytes], None] = _ignore
        self.ticket: Ticket | None = None
        self._decode = codecs.decode_client_json if json else codecs.decode_client
        self._fragments, self._size_max = b"", FIRST_MESSAGE_BYTES_MAX
        self._frames_left, self._bytes_left = FRAMES_BURST, BYTES_BURST
        self._age_s = 0.0
        self._hang_up_s = HELLO_S
        """The age at which to give up on it, while it is not in a room."""
        self._pinged_s = 0.0
        self._ping: bytes | None = None
        self._farewell: Message | None = None
        self.json = json
        self.congested = self.closed = False
        self.on_message: Callable[[Any], None] = self._before_hello
        self.on_close: Callable[[], None] | None = None

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._ws, self._socket = transport, transport.underlying_transport
        self._socket.set_write_buffer_limits(CONGESTED_BYTES)
        self.send = partial(transport.send, WSMsgType.TEXT if self.json else _BINARY)
        self._gateway.connections.add(self)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._gateway.connections.discard(self)
        self._end()
        # Otherwise it, and its room, would wait for a full collection.
        self.on_message, self.send, self.on_close = _ignore, _ignore, None

    def pause_writing(self) -> None:
        self.congested = True

    def resume_writing(self) -> None:
        self.congested = False

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        self._bytes_left -= (size := frame.payload_size)
        TALLY.received_bytes += size
        # A long message takes longer to validate, so it counts as several.
        self._frames_left -= 1 if size < 128 else min(1 + size // 128, LONG_MESSAGE_FRAMES)
        try:
            if self._frames_left < 0 or self._bytes_left < 0:
                self._on_flood()
            elif frame.msg_type is not _BINARY or not frame.fin or size > self._size_max:
                self._on_other_frame(frame)
            elif not self.closed:
                take, decode = self.on_message, self._decode  # Quicker than as methods.
                take(decode(frame.get_payload_as_bytes()))
        except DecodeError as error:
            self._say_goodbye(Refused("malformed", str(error)))
        except Refusal as refusal:
            self._say_goodbye(refusal.message)
        except Exception:
            if _throttle.allows("failed"):
                log.exception("message failed", room=self._room)
            self._say_goodbye(Refused("malformed", "the host could not handle that message"))

    def _on_flood(self) -> None:
        if not self.closed:
            limit = f"{FRAMES_PER_S} messages or {BYTES_PER_S // 1024} KiB a second"
            self._say_goodbye(Refused("flooding", f"the client sends more than {limit}"))
        if self._socket.is_reading():
            self._send_close()  # No pong will be read.
            self._socket.pause_reading()

    def _on_other_frame(self, frame: WSFrame) -> None:
        kind, payload = frame.msg_type, frame.get_payload_as_bytes()
        if kind is WSMsgType.CLOSE:
            self._send_close()
            self._end()
            self._ws.disconnect()
        elif self.closed:
            if payload == _READ_IT:
                self._send_close()
        elif kind in _DATA:
            self._fragments += payload
            if self.on_close:
                self._size_max = codecs.CLIENT_MESSAGE_BYTES_MAX
            if len(self._fragments) > self._size_max:
                raise Refusal("too_big", f"a message may have at most {self._size_max:,} bytes")
            if frame.fin:
                data, self._fragments = self._fragments, b""
                self.on_message(self._decode(data))
        elif kind is WSMsgType.PING:
            self._ws.send_pong(payload)
        elif payload == self._ping:
            self._ping = None

    def _before_hello(self, message: Any) -> None:
        if not isinstance(message, Standby):
            self.on_message = _before_welcome
            self._hang_up_s = self._age_s + HELLO_S
            self._gateway.receive_first(self, self._room, message)

    def close(self, farewell: Message | None) -> None:
        self.on_close = None
        self._say_goodbye(farewell)

    def _say_goodbye(self, farewell: Message | None) -> None:
        if self.closed:
            return
        self._farewell = farewell
        if isinstance(farewell, Refused):
            self._note(farewell)
        if farewell:
            self.send(encoded(farewell, self.json))
        if farewell and self.json:
            # Godot drops the messages that come with a close, so that waits for this one's pong.
            self._ws.send_ping(_READ_IT)
        else:
            self._send_close()
        self.send = _ignore
        self._end()

    def _send_close(self) -> None:
        if isinstance(farewell := self._farewell, Refused):
            usual = WSCloseCode.TRY_AGAIN_LATER if farewell.retry else WSCloseCode.POLICY_VIOLATION
            self._ws.send_close(_CLOSE_CODES.get(farewell.code, usual), farewell.code.encode())
        else:
            self._ws.send_close(WSCloseCode.OK)

    def _note(self, refused: Refused) -> None:
        code, reason = refused.code, refused.reason
        TALLY.refusals[code] += 1
        if _throttle.allows(code):
            log.info(
                "client refused", room=self._room, address=self.household, code=code, reason=reason
            )

    def _end(self) -> None:
        if not self.closed:
            self.closed, self._fragments = True, b""
            # The next sweep may come at once, so that one alone must not end the wait.
            self._hang_up_s = self._age_s + LINGER_S + 0.5
            if self.on_close:
                self.on_close()

    def sweep(self, elapsed_s: float) -> None:
        """Renew the allowances and look for signs of life. It is called about once a second."""
        # Time for which this process stood still is not the client's silence.
        self._age_s += min(elapsed_s, 1.5)
        # The library may have sent it, for a frame that broke its rules.
        if self._ws.is_close_frame_sent:
            self._end()
        if self.closed:
            if self._age_s > self._hang_up_s:
                self._send_close()
                self.abort()
            return
        self._frames_left = min(FRAMES_BURST, self._frames_left + int(FRAMES_PER_S * elapsed_s))
        self._bytes_left = min(BYTES_BURST, self._bytes_left + int(BYTES_PER_S * elapsed_s))
        if self.on_close is not None:
            self._check_liveness()
        elif self._age_s > self._hang_up_s:
            self._say_goodbye(Refused("timeout", f"no seat was taken in {HELLO_S:g} s", retry=True))

    def _check_liveness(self) -> None:
        since_ping_s = self._age_s - self._pinged_s
        overflowing = self.congested and self._socket.get_write_buffer_size() > BUFFER_BYTES_MAX
        if overflowing or (self._ping is not None and since_ping_s >= PONG_S):
            self._say_goodbye(
                Refused("too_slow", "the client does not keep up with the room", retry=True)
            )
        elif self._ping is None and since_ping_s >= PING_S:
            # The pong must echo this, so only a client that reads its socket can send one.
            self._ping, self._pinged_s = self._gateway.ping_payload, self._age_s
            self._ws.send_ping(self._ping)

    def abort(self) -> None:
        self._ws.disconnect(graceful=False)


def _ignore(_: object) -> None:
    pass


def _before_welcome(message: Any) -> None:
    raise DecodeError("wait for the welcome before sending anything but hello")
