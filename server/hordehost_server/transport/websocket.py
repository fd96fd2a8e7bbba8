"""Carries a session over a websocket: frames, pings and the closing handshake."""

from functools import partial

from picows import WSCloseCode, WSFrame, WSListener, WSMsgType, WSTransport

from hordehost_protocol.messages import Message, Refused
from hordehost_server.transport.lanes import SessionLane
from hordehost_server.transport.session import ClientSession

CONGESTED_BYTES = 64 * 1024
BUFFER_BYTES_MAX = 8 * 1024 * 1024
PING_S, PONG_S = 3.0, 5.0
LANE_PONG_S = 20.0
"""While a lane carries all, a websocket may be silent for longer, as after a change of address."""
LINGER_S = 1.0
"""A closed client gets this long to read why, since a reset would discard that."""
_BINARY = WSMsgType.BINARY
_DATA = (WSMsgType.BINARY, WSMsgType.TEXT, WSMsgType.CONTINUATION)
_LAST_PING = b"closing"
_CLOSE_CODES = {"too_big": WSCloseCode.MESSAGE_TOO_BIG}


class WebSocket(WSListener):
    # Without these, a subclass of an extension type looks each attribute up in a dict.
    __slots__ = (
        *("session", "_open", "_ws", "_socket", "_fragments", "_last_message"),
        *("_ping", "_since_ping_s", "_linger_s", "_lane", "_receive"),
    )

    def __init__(
        self,
        session: ClientSession,
        open_sockets: set["WebSocket"],
        lane: SessionLane | None = None,
    ) -> None:
        self.session, self._open, self._lane = session, open_sockets, lane
        self._receive = (lane or session).receive
        self._fragments = b""
        self._last_message: Message | None = None
        self._ping: bytes | None = None
        self._since_ping_s = 0.0
        # The next sweep may come at once, so that one alone must not end the wait.
        self._linger_s = LINGER_S + 0.5

    # What picows calls.

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._ws, self._socket = transport, transport.underlying_transport
        self._socket.set_write_buffer_limits(CONGESTED_BYTES)
        kind = WSMsgType.TEXT if self.session.json else _BINARY
        (self._lane or self.session).attach(self, partial(transport.send, kind))
        self._open.add(self)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._open.discard(self)
        self.session.on_disconnected()
        if self._lane:
            self._lane.release()

    def pause_writing(self) -> None:
        self.session.set_backed_up(True)

    def resume_writing(self) -> None:
        self.session.set_backed_up(False)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        session, payload = self.session, frame.get_payload_as_bytes()
        if frame.msg_type is _BINARY and frame.fin:
            receive = self._receive  # Quicker than as a method.
            is_within_rate = receive(len(payload), payload)
        elif frame.msg_type in _DATA and not session.closed:
            data, self._fragments = self._fragments + payload, b""
            is_within_rate = self._receive(len(payload), data if frame.fin else None)
            if not (frame.fin or session.closed) and session.allows_size(len(data)):
                self._fragments = data
        elif is_within_rate := session.receive(len(payload), None):
            self._on_control_frame(frame.msg_type, payload)
        if not is_within_rate and self._socket.is_reading():
            self._send_close()  # No pong will be read.
            self._socket.pause_reading()

    def _on_control_frame(self, kind: WSMsgType, payload: bytes) -> None:
        session = self.session
        if kind is WSMsgType.CLOSE:
            self._send_close()
            session.on_disconnected()
            self._ws.disconnect()
        elif session.closed:
            if payload == _LAST_PING:
                self._send_close()
        elif kind is WSMsgType.PING:
            self._ws.send_pong(payload)
        elif payload == self._ping:
            self._ping = None

    # What the session calls.

    def close(self, last_message: Message | None) -> None:
        self._last_message = last_message
        if last_message and self.session.json:
            # Godot drops the messages that come with a close, so that waits for this one's pong.
            self._ws.send_ping(_LAST_PING)
        else:
            self._send_close()

    def _send_close(self) -> None:
        if isinstance(refused := self._last_message, Refused):
            usual = WSCloseCode.TRY_AGAIN_LATER if refused.retry else WSCloseCode.POLICY_VIOLATION
            self._ws.send_close(_CLOSE_CODES.get(refused.code, usual), refused.code.encode())
        else:
            self._ws.send_close(WSCloseCode.OK)

    # What the gateway calls.

    def sweep(self, elapsed_s: float, ping: bytes) -> None:
        """About once a second. `ping` is unguessable, so only a client that reads can answer it."""
        # Time for which this process stood still is not the client's silence.
        session, waited_s = self.session, min(elapsed_s, 1.5)
        if session.closed:
            self._linger_s -= waited_s
            if self._linger_s < 0:
                self._send_close()
                self._ws.disconnect(graceful=False)
        elif self._ws.is_close_frame_sent:  # picows sent it, for a frame that broke its rules.
            session.on_disconnected()
        else:
            self._since_ping_s += waited_s
            session.advance(elapsed_s, waited_s)
            if session.on_close:
                self._check_liveness(ping)

    def _check_liveness(self, ping: bytes) -> None:
        session = self.session
        overflowing = session.congested and self._socket.get_write_buffer_size() > BUFFER_BYTES_MAX
        pong_s = LANE_PONG_S if self._lane and not self._lane.needs_websocket else PONG_S
        if overflowing or (self._ping is not None and self._since_ping_s >= pong_s):
            session.end(Refused("too_slow", "the client does not keep up with the room", True))
        elif self._ping is None and self._since_ping_s >= PING_S:
            self._ping, self._since_ping_s = ping, 0.0
            self._ws.send_ping(ping)
