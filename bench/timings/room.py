"""One room, by its number of enemies."""

import itertools
import json
import statistics
import subprocess
from functools import cache

from bench import chase, maps
from bench.javascript import READER, Tap
from bench.timings import Timing, cpu_s
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.messages import Frame, Hello, Snapshot, Welcome
from hordehost_protocol.replication.replica import Replica
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState

TURNOVER_TICKS = 400
"""Enemies are replaced at a pace that renews them all in this long."""
AWAY_TICKS = 200
FORMATS = {"msgpack": False, "JSON": True}

_nonces = (f"{number:016}" for number in itertools.count())


def hello():
    return Hello(nonce=next(_nonces))


@cache
def field_for(folder, enemies):
    """A field with random gaps and two square metres for each enemy."""
    path = maps.write(folder / f"field-{enemies}", "squares.obj", max(2000, 2 * enemies))
    limits = f"max_enemies={2 * enemies}", "players.seats=8", "players.reconnect_grace=600"
    return chase.compiled_on(path, limits)


def crowded(folder, enemies):
    return RoomState(chase.scattered(field_for(folder, enemies), 1, enemies)[0])


class Segment:
    def __init__(self, state):
        self.room = Room(RoomIdentity("wide", "0", host="a"), state)
        self.match, self.tap = state.match, self.join(False, hello())
        self._enemies = len(self.match.world.enemies.ids)

    def join(self, as_json, greeting):
        self.room.admit(tap := Tap(as_json), greeting)
        return tap

    def ask(self, action, **args):
        self.room.request(action, args, _expect_success)

    def tick(self):
        self.room.step()
        self.room.encode()
        self.room.flush()

    def ticks_s(self, count):
        return [cpu_s(self.tick) for _ in range(count)]

    def turn_over(self, ticks):
        for tick in range(ticks):
            due = (self._enemies * (tick + n) // TURNOVER_TICKS for n in (1, 0))
            for enemy in list(
                itertools.islice(self.match.world.enemies.ids, next(due) - next(due))
            ):
                self.ask("despawn", id=enemy)
                self.ask("spawn", kind=chase.KIND)
            self.tick()


def _expect_success(reply):
    assert reply.ok, reply.reason


def measure(folder, enemies):
    segment = Segment(state := crowded(folder, enemies))
    yield Timing("The first tick, when every enemy needs a route", max(segment.ticks_s(20)))
    ticks_s = segment.ticks_s(40)
    yield Timing("A tick", statistics.median(ticks_s))
    yield Timing("The worst tick of 40, with digests", max(ticks_s))
    yield from _python_client(segment.tap.stream)
    yield from _clients(segment)
    yield Timing("A checkpoint", cpu_s(state.checkpoint))
    yield Timing("A restore", cpu_s(RoomState.restore, segment.match.compiled, state.checkpoint()))
    yield from _returns(segment)
    segment.ask("despawn_all")
    yield Timing("A tick with `despawn_all`", max(segment.ticks_s(3)))


def _clients(segment):
    for name, as_json in FORMATS.items():
        tap = segment.join(as_json, hello())
        yield Timing(f"A tick with a late join, {name}", max(segment.ticks_s(2)))
        ticks_s = segment.ticks_s(10)
        if as_json:
            yield Timing("A tick with a JSON client", statistics.median(ticks_s))
        tap.on_close()
        node = subprocess.check_output(["node", READER, name.lower()], input=tap.stream)
        frame_s = json.loads(node)["frame_us"] / 1e6
        yield Timing(f"JavaScript client: a frame, {name}", frame_s, holds_loop=False)


def _returns(segment):
    taps = {name: segment.join(False, hello()) for name in FORMATS}
    segment.tick()
    seq = segment.match.seq
    for tap in taps.values():
        tap.on_close()
    segment.turn_over(AWAY_TICKS)
    for name, as_json in FORMATS.items():
        welcome = decode_host(next(_messages(taps[name].stream)))
        tap = segment.join(as_json, Hello(token=welcome.token, seq=seq, epoch=welcome.epoch))
        yield Timing(f"A tick with a return after 10 s, {name}", max(segment.ticks_s(3)))
        tap.on_close()


def _messages(stream):
    at = 0
    while at < len(stream):
        size = int.from_bytes(stream[at : at + 4], "little")
        yield bytes(stream[at + 4 : (at := at + 4 + size)])


def _python_client(stream):
    spent_s = {Snapshot: [], Frame: []}
    for data in _messages(stream):
        message = decode_host(data)
        if type(message) is Welcome:
            replica = Replica(message.scenario)
        elif type(message) in spent_s:
            take = replica.advance if type(message) is Frame else replica.load
            spent_s[type(message)].append(cpu_s(decode_host, data) + cpu_s(take, message))
    yield Timing("Python client: a snapshot", max(spent_s[Snapshot]), holds_loop=False)
    yield Timing("Python client: a frame", statistics.median(spent_s[Frame]), holds_loop=False)
