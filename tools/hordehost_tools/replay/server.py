"""Serves a recording as a room that one can watch. Each spectator has a playhead of their own."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from hordehost_protocol.codecs import MSGPACK, RoomContext, encode_host, encode_host_json
from hordehost_protocol.commands import Leave, Request
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Frame, Hello, Message, Ping, Pong, Refused, Reply, Welcome
from hordehost_protocol.stored import FormatError, reading
from hordehost_protocol.validation import faults_of
from hordehost_protocol.wire.units import Names
from hordehost_server.config.settings import HostSettings
from hordehost_server.recording.reading import Recording
from hordehost_server.room.peer import Peer
from hordehost_server.transport.gateway import Gateway
from hordehost_tools.replay.playback import Playback

ROOM = "replay"
STILL_S = 0.25
"""While paused, how often an empty frame shows that the host is alive."""
LAG_MAX_S = 0.5
"""Time that is lost beyond this is not made good."""


class ReplayControls(BaseModel, extra="forbid", strict=True):
    """The arguments of the request `replay`."""

    paused: bool | None = None
    speed: Annotated[float, Field(ge=0.1, le=16)] | None = None
    tick: int | None = None


class ReplayServer:
    """It serves the port in place of a host."""

    def __init__(self, recording: Recording) -> None:
        stored = recording.scenario
        if stored.protocol != MSGPACK:
            raise FormatError(f"its frames are in {stored.protocol!r}, and not in {MSGPACK}")
        public = stored.public
        with reading("recording"):
            self._meshes = recording.meshes()
            self.playback = playback = Playback(recording)
            names, tick_rate = Names(public["names"]), int(public["tick_rate"])
            if tick_rate < 1:
                raise ValueError("its tick rate is not positive")
            self.context = RoomContext(names, int(public["seats"]), tick_rate)
            replay = {
                "room": recording.room.name,
                "first_tick": playback.first_tick,
                "last_tick": playback.last_tick,
                "marks": playback.marks(names),
            }
        self.scenario = public | {"mesh": stored.mesh_hash, "replay": replay}
        self._playheads: set[asyncio.Task[None]] = set()

    def admit(self, peer: Peer, name: str, hello: Hello) -> None:
        task = asyncio.create_task(Playhead(self, peer, name).run())
        self._playheads.add(task)
        task.add_done_callback(self._playheads.discard)
        peer.on_close = task.cancel  # type: ignore[assignment]

    def lobby(self, peer: Peer, message: object) -> None:
        peer.close(Refused("no_such_room", f"this is a recording; watch the room {ROOM!r}"))

    def cluster_urls(self) -> list[str]:
        return []

    def why_not_ready(self) -> str | None:
        return None

    def mesh_bytes(self, mesh_hash: str) -> bytes | None:
        return self._meshes.get(mesh_hash)


class Playhead:
    def __init__(self, server: ReplayServer, peer: Peer, room: str) -> None:
        self._server, self._playback, self._peer = server, server.playback, peer
        self._welcome = Welcome(
            room, 1, "replay", None, secrets.token_urlsafe(18), 0, 0, False, 0, server.scenario
        )
        self._paused, self._speed = False, 1.0
        self._tick = self._seq = 0
        self._inbox = asyncio.Queue[Request | Ping | Leave]()
        peer.on_message = self._receive

    def _receive(self, message: object) -> None:
        if isinstance(message, Request | Ping | Leave):
            self._inbox.put_nowait(message)

    async def run(self) -> None:
        try:
            with reading("recording"):
                self._send(self._welcome)
                self._seek(self._playback.first_tick)
                await self._play()
            self._peer.close(None)
        except UserError as error:
            self._peer.close(Refused("room_closed", str(error)))

    async def _play(self) -> None:
        """Until the spectator leaves."""
        loop = asyncio.get_running_loop()
        shown_at = loop.time()
        while True:
            period_s = 1 / (self._speed * self._server.context.tick_rate)
            due = shown_at + (STILL_S if self._paused else period_s)
            try:
                async with asyncio.timeout_at(due):
                    message = await self._inbox.get()
                if isinstance(message, Leave):
                    return
                self._answer(message)
            except TimeoutError:
                shown_at = max(due, loop.time() - LAG_MAX_S)
                if self._paused:
                    self._send(Frame(self._tick, self._seq, ()))
                elif not self._peer.congested:
                    self._show_next()

    def _answer(self, message: Request | Ping) -> None:
        if isinstance(message, Ping):
            self._send(Pong(message.sent, self._tick))
        elif message.action != "replay":
            self._send(Reply(message.seq, False, "a recording takes only the request `replay`"))
        else:
            self._send(self._apply(message))

    def _apply(self, request: Request) -> Reply:
        try:
            controls = ReplayControls.model_validate(request.args)
        except ValidationError as error:
            ((at, fault),) = faults_of(error, 1)
            return Reply(request.seq, False, f"{at[0]}: {fault}")
        self._speed = controls.speed or self._speed
        if controls.paused is not None:
            self._paused = controls.paused
        if controls.tick is not None:
            self._seek(controls.tick)
        elif controls.paused is False and self._tick >= self._playback.last_tick:
            self._seek(self._playback.first_tick)
        status = {"paused": self._paused, "speed": self._speed, "tick": self._tick}
        return Reply(request.seq, True, None, status)

    def _seek(self, tick: int) -> None:
        self._ahead = self._playback.play(min(tick, self._playback.last_tick))
        self._show_next()

    def _show_next(self) -> None:
        message, table, totals = next(self._ahead, (None, None, ()))
        if message:
            # Clients insist on numbers without a gap, so they run on across a seek.
            self._seq += len(message.events) if isinstance(message, Frame) else 0
            self._tick = message.tick
            acks = totals if self._peer.json else message.acks
            self._send(message._replace(seq=self._seq, acks=acks), table)
        self._paused |= not message or self._tick >= self._playback.last_tick

    def _send(self, message: Message, table: Any = ()) -> None:
        context, peer = self._server.context, self._peer
        peer.send(encode_host_json(message, context, table) if peer.json else encode_host(message))


@asynccontextmanager
async def serving(recording: Recording, port: int) -> AsyncIterator[str]:
    """Serve it on loopback. Gives the viewer's address."""
    gateway = Gateway(ReplayServer(recording), HostSettings(viewer=True))
    port = await gateway.listen("127.0.0.1", port)
    try:
        yield f"http://127.0.0.1:{port}/viewer/?room={ROOM}&watch"
    finally:
        await gateway.close()
