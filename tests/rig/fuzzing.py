"""Throws made-up messages at real hosts on the simulated clock, and checks that nothing gives.

Each goes through a real connection and decoder. Rooms are handed off, and their hosts killed, so
that whatever a message left behind must also survive a checkpoint and the journal's replay.
"""

import asyncio
import functools
import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import structlog
from picows import WSMsgType
from structlog.testing import LogCapture

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_director.requests.control import ACTIONS
from hordehost_protocol import codecs
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.events import describe
from hordehost_protocol.messages import FROM_CLIENT, FROM_HOST, Hello, LobbyMessage
from hordehost_server.room.state import RoomState
from hordehost_server.transport.websocket import WebSocket
from tests.rig.message_generator import MessageGenerator
from tests.rig.processes import until
from tests.rig.simulation import simulate

ROOM = "fuzz"
CALLERS = 4
PER_TICK = 5
"""Messages from each caller, which keeps it within its allowance."""
# Strangers' seats must come free again, and digests come often enough to be answered.
SETTINGS = ("control=anyone", "players.seats=6", "players.reconnect_grace=2", "sync.interval=0.5")
ARSENAL = """players.weapons={
    rifle: {claims: true, pellets: 4, magazine: 5, range: 200}, axe: melee,
    mortar: {type: projectile, gravity: 9, radius: 3}, nova: {type: explosion, radius: 9}}"""
VARIANTS = [(), ("players.downed={}",), ("players.movement=poses",)]
"""By seed, so that every kind of message meets a room that acts on it."""
_UNREAD = {FROM_HOST.by_name[name].code for name in ("frame", "snapshot")}


class FakeWebSocket:
    """A connection, with this object for its websocket."""

    is_close_frame_sent = False

    def __init__(self, node, room, as_json, hear):
        self.node, self.as_json, self._hear = node, as_json, hear
        self.underlying_transport = self
        self.session = node.host.gateway.new_session(room, as_json)
        self.connection = WebSocket(self.session, node.host.gateway.sockets)
        self.connection.on_ws_connected(self)

    def say(self, data):
        kind = WSMsgType.TEXT if self.as_json else WSMsgType.BINARY
        frame = SimpleNamespace(msg_type=kind, fin=True, payload_size=len(data))
        frame.get_payload_as_bytes = lambda: data
        self.session._messages_left, self.session._bytes_left = 1000, 2**20
        self.connection.on_ws_frame(self, frame)

    def send(self, _kind, data):
        if self.as_json:
            self._hear(json.loads(data, parse_constant=_not_json))
        elif data[1] not in _UNREAD:
            message = codecs.decode_host(data)
            self._hear({"type": FROM_HOST.by_type[type(message)].name, **message._asdict()})

    def send_ping(self, _payload):
        self.send_close()  # Only a last message is followed by one.

    def send_close(self, *_):
        self.node.host.gateway.sockets.discard(self.connection)

    def set_write_buffer_limits(self, _):
        pass

    def hang_up(self):
        self.connection.on_ws_disconnected(self)


def _not_json(constant):
    raise AssertionError(f"the host sent {constant} as JSON")


class FuzzClient:
    """It keeps coming back to its seat, whatever it was thrown out for."""

    def __init__(self, run):
        self._run, self._generator = run, run.generator
        self._line, self._seated, self._token = None, False, None
        self._seqs, self._asked, self._digest_tick = Counter(), {}, 0

    def _hear(self, message):
        match message["type"]:
            case "welcome":
                assert not message["rewound"], "a journal did not replay"
                self._seated, self._token, self._seat = True, message["token"], message["seat"]
                self._seqs = Counter(input=message["ack"], request=message["requests"])
            case "digest":
                self._digest_tick = message["tick"]
            case "reply" if action := self._asked.pop(message["seq"], None):
                self._run.counts["granted"][action] += message["ok"]
            case "refused":
                self._run.counts["refused"][message["code"]] += 1
                if message["code"] in ("seat_expired", "room_closed", "kicked"):
                    self._token = None

    def _dial(self, room, hear):
        node = self._run.node()
        return FakeWebSocket(node, room, self._generator.chance(0.25), hear)

    def act(self):
        line, generator = self._line, self._generator
        if not line or line.session.closed or not line.node.alive:
            line = self._line = self._dial(ROOM, self._hear)
            self._seated, shape = False, FROM_CLIENT.by_type[Hello]
            hello = Hello(token=self._token, spectate=not self._token and generator.chance(0.02))
            line.say(generator.encode(shape, hello._asdict(), line.as_json, spoilt=False))
        elif generator.chance(0.005):
            line.session.congested = not line.session.congested
        elif generator.chance(0.005):
            line.hang_up()
        for _ in range(PER_TICK):
            if self._seated and not line.session.closed:
                self._send_one(line)

    def _send_one(self, line):
        generator, shape = self._generator, self._generator.shape()
        fields = self._fields(shape)
        data = generator.encode(shape, fields, line.as_json, spoilt=generator.chance(0.35))
        self._run.sent(data)
        try:
            message = (codecs.decode_client_json if line.as_json else codecs.decode_client)(data)
            shape = FROM_CLIENT.by_type[type(message)]
            self._run.counts["decoded"][shape.name] += 1
        except DecodeError:
            message = None
        ends_the_stay = shape.name == "leave" or isinstance(message, Hello | LobbyMessage | None)
        if not ends_the_stay or generator.chance(0.03):
            line.say(data)
        else:  # As a stranger's first message, or nobody would stay long enough to do harm.
            room = None if isinstance(message, LobbyMessage) else ROOM
            self._run.strangers.append(FakeWebSocket(self._run.node(), room, line.as_json, _ignore))
            self._run.strangers[-1].say(data)

    def _fields(self, shape):
        generator = self._generator
        fields = generator.fields(shape)
        if shape.name == "request" and generator.chance(0.95):
            fields |= generator.request()
        if shape.name != "hello" and "seq" in fields and generator.chance(0.999):
            run = "request" if shape.name == "request" else "input"
            fields["seq"] = self._seqs[run] = self._seqs[run] + 1
        if "placement" in fields and generator.chance(0.8):
            fields |= self._run.whereabouts(self._seat, near=generator.chance(0.7))
        if shape.name == "request":
            self._asked[fields["seq"]] = fields["action"]
        elif "tick" in fields and generator.chance(0.7):
            behind = 0 if shape.name == "digest_reply" else generator.random.randrange(-40, 8)
            fields["tick"] = max(0, self._digest_tick - behind)
        return fields


def _ignore(_):
    pass


class FuzzRun:
    """One room's life under fire."""

    def __init__(self, world, compiled, counts):
        self._world, self._compiled, self.counts = world, compiled, counts
        rules = Match(compiled, 0).rules
        actions = rules.rules.actions if rules else ACTIONS
        self.generator = MessageGenerator(world.random, compiled.vocabulary, actions)
        self.inputs, self.strangers, self.latest = 0, [], []

    def sent(self, data):
        self.inputs += 1
        self.latest = [*self.latest[-99:], data]

    def _live(self):
        return [node for node in self._world.nodes.values() if node.alive]

    def _owner(self):
        return next((node for node in self._live() if ROOM in node.rooms), None)

    def whereabouts(self, seat, near):
        """What makes the host look at a pose: the right placement, and perhaps a likely spot."""
        if seat is None or not (owner := self._owner()):
            return {}
        facts = (
            describe(row, self._compiled.names) for row in owner.rooms[ROOM].room.match.facts()
        )
        placed = [f for f in facts if f["event"] == "movement_changed" and f["seat"] == seat]
        if not placed or not near:
            return {"placement": placed[0]["placement"]} if placed else {}
        spot = [round(100 * placed[0][axis] + self._world.random.gauss(0, 15)) for axis in "xyz"]
        return {"placement": placed[0]["placement"], "position": spot}

    def node(self):
        return self._owner() or self._world.random.choice(self._live())

    async def _start_host(self):
        await self._world.host(f"host-{len(self._world.nodes)}", [self._compiled], max_rooms=3)

    async def run(self, inputs, check_logs):
        await self._start_host()
        callers, ticks = [FuzzClient(self) for _ in range(CALLERS)], 0
        while self.inputs < inputs and (ticks := ticks + 1) < inputs:
            for caller in callers:
                caller.act()
            await asyncio.sleep(1 / self._compiled.scenario.tick_rate)
            while self.strangers:
                self.strangers.pop().hang_up()
            check_logs()
            if ticks % 20 == 0 and (owner := self._owner()):
                await self._audit(owner)
                if ticks % 100 == 0:
                    await self._move(owner, by_crash=ticks % 200 == 100)

    async def _audit(self, owner):
        async with owner.host.session.node.writer.lock:
            if owned := owner.rooms.get(ROOM):
                match = owned.room.match
                again = RoomState.restore(self._compiled, owned.room.state.checkpoint()).match
                assert again.state_hash() == match.state_hash(), "a checkpoint lost something"
                assert not _nans(match.world), f"NaN reached {_nans(match.world)}"
                self.counts["checked"]["restores"] += 1

    async def _move(self, owner, by_crash):
        await self._start_host()
        if by_crash:
            owner.kill()
        else:
            await owner.stop()
        await until(self._owner, 10, "another host to take the room")
        assert not self._owner().rooms[ROOM].ownership.rewound_epoch, "a journal did not replay"
        self.counts["checked"]["crashes" if by_crash else "handoffs"] += 1


def _nans(world):
    """The names of the kernels' arrays that hold one."""
    parts = [world, *(part for part in vars(world).values() if hasattr(part, "__dict__"))]
    return [
        f"{name}.{field}"
        for part in parts
        for name, array in vars(part).items()
        if isinstance(array, np.ndarray) and array.dtype.names
        for field in array.dtype.names
        if array[field].dtype.kind == "f" and np.isnan(array[field]).any()
    ]


@functools.cache
def _compiled(scenario, variant):
    plain = load_compiled(scenario)
    x, y, z = plain.places.starts[0][-3:]
    door = f"doors.Gate={{start: [{x - 2}, {y}, {z + 1}], end: [{x + 2}, {y}, {z + 1}]}}"
    is_armed = bool(plain.scenario.players.weapons)
    arms = () if is_armed or not variant else ("players.weapon={}", ARSENAL)
    return load_compiled(scenario, (*SETTINGS, door, *arms, *VARIANTS[variant]))


def new_counts():
    return {name: Counter() for name in ("decoded", "granted", "refused", "checked")}


def fuzz(scenario, seed, inputs, counts):
    """Adds to `counts`, and returns how many inputs were sent. A fault raises."""
    captured, before = LogCapture(), structlog.get_config()["processors"]

    async def story(world):
        run = FuzzRun(world, _compiled(scenario, seed % len(VARIANTS)), counts)

        def check_logs():
            faults = [line for line in captured.entries if line["log_level"] == "error"]
            assert not faults, f"{faults[0].get('exception', faults[0])}\nafter {run.latest[-25:]}"
            captured.entries.clear()

        await run.run(inputs, check_logs)
        return run.inputs

    structlog.configure(processors=[structlog.processors.format_exc_info, captured])
    try:
        return simulate(story, seed=seed)
    finally:
        structlog.configure(processors=before)
