"""One player's connection to one room."""

import asyncio
import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Self, TypeVar, overload

from picows import WSCloseCode

from hordehost_client.addresses import Wanted, wanted_room
from hordehost_client.dialer import Dialer, Ticket, resolve_ticket
from hordehost_client.errors import ClientError, SuspendedError, refusal
from hordehost_client.lane import DatagramLane
from hordehost_client.levels import LevelLoader, OnLevel
from hordehost_client.listeners import Listener, Listeners, log
from hordehost_client.lobby import enter
from hordehost_client.meshes import download_mesh
from hordehost_client.resend_queue import ResendQueue
from hordehost_client.socket import Socket
from hordehost_protocol import codecs, messages
from hordehost_protocol.commands import Input, Leave, Pose, Request
from hordehost_protocol.constants import (
    CHECK_S,
    CONNECT_S,
    LANE_SILENCE_S,
    LEAVE_S,
    PAUSED_S,
    RECONNECT_S,
    REQUESTS_IN_FLIGHT_MAX,
    SILENCE_S,
    SILENCE_TICKS,
)
from hordehost_protocol.events import Named, stamp
from hordehost_protocol.messages import (
    Digest,
    Frame,
    Hello,
    Motion,
    QuickJoin,
    Snapshot,
    Verdict,
    Welcome,
)
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.replication.sync import Report
from hordehost_protocol.wire.shown import View
from hordehost_protocol.wire.units import AXIS_STEPS, to_angle

_NUMBERED = (Input, Pose)
_L = TypeVar("_L", bound=Listener)


def axes(move: Sequence[float]) -> tuple[int, int]:
    """(x, z) in the steps that the wire carries, shortened to length 1 if it is longer."""
    steps = AXIS_STEPS / max(1.0, math.hypot(*move))
    return round(move[0] * steps), round(move[1] * steps)


class Client:
    """Use it with `async with`. It reconnects and follows its room between hosts by itself."""

    replica: Replica
    """The room as the latest frame left it."""
    seat: int
    """-1 for a spectator."""

    def __init__(
        self,
        url: str | Sequence[str],
        room: Wanted | None = None,
        *,
        name: str = "",
        scenario: str | None = None,
        token: str | None = None,
        ticket: Ticket = None,
        spectate: bool = False,
        bot: bool = False,
        options: Mapping[str, Any] | None = None,
        view: Callable[[], View] | None = None,
        on_level: OnLevel | None = None,
        transport: Literal["auto", "websocket"] = "auto",
        exact: bool = False,
        connect_timeout: float = CONNECT_S,
        reconnect_timeout: float = RECONNECT_S,
        **connect_options: Any,
    ) -> None:
        room = wanted_room(url, room)
        if token and not isinstance(room, str):
            raise ClientError("to resume with a token, give the earlier client's `room`")
        if options and not isinstance(room, str):
            raise ClientError("give `options` to the `CreateRoom` or `QuickJoin`")
        if transport not in ("auto", "websocket"):
            raise ClientError(f"`transport` is 'auto' or 'websocket', and not {transport!r}")
        self.token, self.view, self._wanted = token, view, room
        self.code: str | None = None
        """What friends type to join, if the lobby opened the room."""
        self.save: str | None = None
        """This player's save token, once the match has been suspended."""
        self.noticed = 0
        """The `seq` of the last notice."""
        self.epoch, self.host = 0, ""
        self.sync_report = Report()
        self.digests = self.bytes_received = 0
        self._hello = Hello(name, scenario, secrets.token_hex(16), spectate=spectate, bot=bot)
        self._hello = self._hello._replace(options=dict(options) if options else None)
        self._ticket = ticket
        self._timeouts = connect_timeout, reconnect_timeout
        named = room if isinstance(room, str) else ""
        wants = transport == "auto", not exact
        self._dialer = Dialer(url, named, connect_options, self._emit_paused, *wants)
        self._listeners, self._resend = Listeners(), ResendQueue()
        self._levels = LevelLoader(self.request)
        self.on_level = self._levels.callbacks
        """These are awaited for each level, before the host is told that it is loaded."""
        self.on_level += [on_level] if on_level else []
        self._requests = asyncio.Semaphore(REQUESTS_IN_FLIGHT_MAX)
        self.event_counts, self.recent_events = self._listeners.counts, self._listeners.recent
        self._seq: int | None = None
        self._early: list[Named] = []
        """The events that came before the first snapshot, which has their effects already."""
        self._greetings: list[Named] = []
        """The `custom` ones. They wait for a frame, so that listeners can be added till then."""
        self._socket: Socket | None = None
        self._task: asyncio.Task[None] | None = None
        self._standby: asyncio.Task[None] | None = None
        self._waiters: list[asyncio.Future[None]] = []
        self._ended: Exception | None = ClientError("the client is not connected")
        self._silent_s = 0.0
        self._paused_s: float | None = None
        """For how long the host has been unable to commit."""
        self._lane: DatagramLane | None = None
        """The current connection's."""
        self._leaving = False

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    @property
    def transport(self) -> Literal["datagram", "websocket"]:
        """What carries its messages just now."""
        return "datagram" if self._lane and self._lane.end.is_up else "websocket"

    def rebind(self) -> None:
        """Send datagrams from a new socket, for when the system has cut off the old one."""
        if self._lane and self._socket and self._socket.close_code is None:
            self._lane.rebind()

    @property
    def room(self) -> str:
        """Its name. From the lobby, it is known once the client has connected."""
        return self._dialer.room

    @property
    def last_input(self) -> int:
        """The `seq` of the latest input or pose."""
        return self._resend.last_input

    @property
    def url(self) -> str:
        """Of the current host."""
        return self._dialer.url

    @overload
    def on(self, name: str) -> Callable[[_L], _L]: ...
    @overload
    def on(self, name: str, listener: _L) -> _L: ...
    def on(self, name: str, listener: _L | None = None) -> _L | Callable[[_L], _L]:
        """Call `listener` for each event of this name, or all for `*`. It is also a decorator."""

        def add(listener: _L) -> _L:
            self._listeners.add(name, listener)
            return listener

        return add if listener is None else add(listener)

    def off(self, name: str, listener: Listener) -> None:
        self._listeners.remove(name, listener)

    async def connect(self) -> None:
        """Take a seat, and wait for the first snapshot."""
        self._ended, self._leaving = None, False
        self._task = asyncio.create_task(self._stay_connected())
        try:
            await self.next_frame()
        except BaseException:
            await self.close(leave=False)
            raise

    async def close(self, leave: bool = True) -> None:
        """Give up the seat or, without `leave`, keep it for a later client with this `token`."""
        if self._task is None:
            return
        task, self._task = self._task, None
        try:
            if leave and not task.done():
                self._leaving = True
                self._send(Leave())
                await asyncio.wait([task], timeout=LEAVE_S)
        finally:
            task.cancel()
        await asyncio.wait([task])
        if leave:  # A later `connect` joins afresh.
            self.token, self.epoch, self._seq, self.noticed = None, 0, None, 0
            self._hello = self._hello._replace(nonce=secrets.token_hex(16))
            self._resend = ResendQueue()

    async def next_frame(self) -> None:
        """Wait until the replica has changed. Raises `ClientError` once the client has ended."""
        if not self._ended:
            self._waiters.append(waiter := asyncio.get_running_loop().create_future())
            await waiter
        if self._ended:
            raise self._ended

    async def send_input(
        self,
        move: tuple[float, float] = (0.0, 0.0),
        yaw: float = 0.0,
        fire: bool = False,
        pitch: float = 0.0,
    ) -> None:
        """One tick of controls. `move` is (x, z) up to length 1; `yaw` is degrees from +z to +x.

        `pitch` is degrees upward. At 0, the host aims up or down for the player.
        """
        await self.send(Input(0, 0, *axes(move), to_angle(yaw), bool(fire), to_angle(pitch)))

    async def send(self, command: tuple[Any, ...]) -> None:
        """Send a command in its wire form. An `Input` or `Pose` gets its `seq`, and a `tick`."""
        if self._ended:
            raise self._ended
        if isinstance(command, _NUMBERED):
            command = self._resend.add_input(command, self.replica.tick)
        self._send(command)

    async def request(self, action: str, /, **args: Any) -> Any:
        """Ask the match, exactly once. Returns the result, or raises `RequestError`."""
        # The host would hang up on a malformed one, which would cost the seat's connection.
        data, most = codecs.encode_client(Request(0, action, args)), codecs.CLIENT_MESSAGE_BYTES_MAX
        if len(data) > most - 8:
            raise ClientError(f"a request may have at most {most:,} bytes")
        checked = codecs.decode_client(data)
        async with self._requests:
            if self._ended:
                raise self._ended
            request, reply = self._resend.add_request(checked)
            self._send(request)
            return await reply

    async def fetch_mesh(self) -> bytes:
        """The room's navmesh, in the format of docs/maps.md."""
        wanted, via = self.replica.scenario["mesh"], self._dialer
        return await asyncio.to_thread(download_mesh, self.url, wanted, via.tls, via.headers)

    def _send(self, message: tuple[Any, ...]) -> None:
        if self._socket:
            self._socket.send(message)

    async def _next_hello(self, code: str | None = None) -> Hello:
        wanted = None if self.token else self._wanted
        return self._hello._replace(
            code=code,
            save=wanted.save if isinstance(wanted, messages.ResumeSave) else None,
            token=self.token,
            epoch=self.epoch,
            seq=self._seq,
            replied=self._resend.replied,
            noticed=self.noticed,
            ticket=None if self.token else await resolve_ticket(self._ticket),
        )

    async def _enter(self) -> tuple[Socket, Welcome]:
        wanted, dialer, timeout_s = self._wanted, self._dialer, self._timeouts[0]
        if isinstance(wanted, str) or self.token:
            return await dialer.dial(self._next_hello, None, False, timeout_s)
        if isinstance(wanted, QuickJoin):
            wanted = wanted._replace(nonce=self._hello.nonce)
        return await enter(dialer, wanted, self._ticket, self._next_hello, timeout_s)

    async def _stay_connected(self) -> None:
        ended: Exception = ClientError("the client is closed")
        try:
            socket, welcome = await self._enter()
            while True:
                redirect = await self._play(socket, welcome)
                if self._leaving and redirect is None and socket.close_code == WSCloseCode.OK:
                    return
                self._listeners.emit("disconnected")
                first, redirected = (redirect.url, True) if redirect else (self.url, False)
                socket, welcome = await self._dialer.dial(
                    self._next_hello, first, redirected, self._timeouts[1]
                )
        except SuspendedError as error:
            ended, self.save = error, error.save
            if error.save:
                self._listeners.emit("saved", save=error.save)
        except Exception as error:
            ended = error
        finally:
            self._ended = ended
            self._levels.stop()
            self._resend.fail(ended)
            if self._standby:
                self._standby.cancel()
            self._dialer.close()
            self._wake()

    async def _play(self, socket: Socket, welcome: Welcome) -> messages.Redirect | None:
        """Until the connection ends. Returns where to go next, or None to try the same host."""
        watching = asyncio.create_task(self._watch(socket))
        try:
            with suppress(ConnectionResetError):
                self._begin(socket, welcome)
                while True:
                    data = await socket.receive()
                    self._silent_s = 0.0
                    self.bytes_received += len(data)
                    if type(message := codecs.decode_host(data)) is Frame:
                        self._on_frame(message)
                    elif type(message) is Motion:
                        self._on_motion(message)
                    elif redirect := self._on_other(socket, message):
                        return redirect
                    elif type(message) is Snapshot:
                        # Listeners that are added as `connect` returns miss no frame behind it.
                        await asyncio.sleep(0)
            return messages.Redirect(None) if watching.done() else None
        finally:
            self._socket = self._lane = None
            watching.cancel()
            socket.hang_up()

    async def _watch(self, socket: Socket) -> None:
        """Counts checks, not seconds, so that a stall of this process is not blamed on the host."""
        self._silent_s, self._paused_s = 0.0, None
        limit_s = max(SILENCE_S, SILENCE_TICKS / self.replica.tick_rate)
        while self._silent_s <= limit_s:
            await asyncio.sleep(CHECK_S)
            self._silent_s += CHECK_S
            if self.transport == "datagram":
                limit_s = max(limit_s, LANE_SILENCE_S)
            if self._paused_s is not None:
                self._paused_s += CHECK_S
                if self._paused_s > PAUSED_S and self._dialer.fallbacks:
                    break  # This host may have lost the store, and the room with it.
        socket.hang_up()

    def _on_heard(self, overhead_bytes: int) -> None:
        self._silent_s = 0.0
        self.bytes_received += overhead_bytes

    def _begin(self, socket: Socket, welcome: Welcome) -> None:
        moved, returning = self.epoch not in (0, welcome.epoch), self.epoch > 0
        if returning and welcome.kept_tick is not None and self.replica.tick > welcome.kept_tick:
            welcome = welcome._replace(rewound=True)
        if not returning:
            self.replica, self._early, self._greetings = Replica(welcome.scenario), [], []
        self.replica.welcome(welcome.scenario)
        self.seat, self.token = -1 if welcome.seat is None else welcome.seat, welcome.token
        self.epoch, self.host = welcome.epoch, welcome.host
        notices_lost = 0 if welcome.rewound else welcome.noticed - self.noticed
        self.code, self.noticed = welcome.code, welcome.noticed
        if welcome.rewound:
            self._seq = None
        elif self._seq is not None:
            self._seq += welcome.lost
        for message in [*self._resend.resume(welcome), *([Leave()] if self._leaving else [])]:
            socket.send(message)
        self._socket = socket
        emit = self._listeners.emit
        emit("connected", host=self.host, epoch=self.epoch)
        if moved:
            emit("migrated", host=self.host, epoch=self.epoch)
        if welcome.rewound:
            emit("rewound")
        if welcome.lost:
            emit("events_lost", count=welcome.lost)
        if notices_lost > 0 and returning:
            emit("notices_lost", count=notices_lost)

    def _on_frame(self, frame: Frame) -> None:
        self._continue_from(frame.seq - len(frame.events), frame.seq)
        if (replica := self.replica).seq is None:
            rate, names = replica.tick_rate, replica.names
            self._early += stamp(frame.events, frame.seq, frame.tick, rate, names)
            return
        self._greet()
        for event in replica.advance(frame):
            self._listeners.event(event)
        if frame.motion is not None:
            self._end_tick()
        elif frame.cells:
            for enemy_id in replica.left:
                self._listeners.emit("enemy_left", id=enemy_id)
            for enemy_id in replica.entered:
                self._listeners.emit("enemy_entered", id=enemy_id)

    def _on_motion(self, motion: Motion) -> None:
        if self.replica.correct(motion, self.seat):
            self._greet()
            self._end_tick()

    def _greet(self) -> None:
        while self._greetings:
            self._listeners.emit("custom", **self._greetings.pop(0))

    def _end_tick(self) -> None:
        self._paused_s = None
        self._resend.acknowledge(ack := self.replica.acks[self.seat] if self.seat >= 0 else 0)
        self._listeners.emit("frame", tick=self.replica.tick, ack=ack)
        self._wake()

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        self._continue_from(snapshot.seq, snapshot.seq)
        self.replica.load(snapshot)
        self._levels.follow(self.replica, self.seat)
        early, self._early = self._early, []
        for event in early:
            self._listeners.event(event, by_name=False)
        self._greetings += (event for event in early if event["event"] == "custom")
        self._listeners.emit("snapshot", tick=snapshot.tick)
        self._wake()

    def _continue_from(self, before: int, after: int) -> None:
        if self._seq not in (None, before):
            raise ClientError(f"the host went from event {self._seq} to event {before + 1}")
        self._seq = after

    def _on_other(self, socket: Socket, message: Any) -> messages.Redirect | None:
        match message:
            case Snapshot():
                self._on_snapshot(message)
            case Digest():
                self._send(self.replica.answer(message, self._shown()))
            case Verdict():
                self._on_verdict(message)
            case messages.Reply():
                self._resend.resolve(message)
            case messages.Notice():
                self.noticed = message.seq
                self._listeners.emit("notice", **message._asdict())
            case messages.Pong():
                self._listeners.emit("pong", sent=message.sent, tick=message.tick)
            case _:
                return self._on_connection_message(socket, message)
        return None

    def _on_connection_message(self, socket: Socket, message: Any) -> messages.Redirect | None:
        match message:
            case messages.LaneOffer():
                socket.open_lane(message, self._on_heard)
                self._lane = socket.lane
            case messages.Hosts():
                self._dialer.fallbacks = message.urls
            case messages.Prepare():
                self._standby = asyncio.create_task(self._dialer.stand_by(message.url, socket))
            case messages.Paused():
                self._paused_s = None if message.waiting else self._paused_s or 0.0
                self._emit_paused(message)
            case messages.Redirect():
                return message
            case messages.Refused(retry=False):
                raise refusal(message)
            case messages.Refused():
                socket.hang_up()  # It may have come by datagram, past a websocket that is dead.
        return None

    def _emit_paused(self, paused: messages.Paused) -> None:
        self._listeners.emit("paused", **paused._asdict())

    def _shown(self) -> View | None:
        try:
            return self.view() if self.view else None
        except Exception:
            log.exception("the view callback failed")
            return View([], {})

    def _on_verdict(self, verdict: Verdict) -> None:
        self.digests += 1
        if verdict.report is not None:
            self.sync_report = Report.from_wire(verdict.report)
        self._listeners.emit("verdict", ok=self.sync_report.ok, report=self.sync_report)
        if not self.sync_report.ok:
            self._listeners.emit("repair", problems=self.sync_report.problems)

    def _wake(self) -> None:
        while self._waiters:
            if not (waiter := self._waiters.pop(0)).done():
                waiter.set_result(None)
