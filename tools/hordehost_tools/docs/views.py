"""Test vectors for a view: a real room's messages, in an order that a lossy lane could give."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.commands import Input
from hordehost_protocol.messages import Digest, Frame, Hello, Motion, Snapshot, Welcome
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire.state import ID, SHOWN_COLUMNS
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from hordehost_tools.docs.vectors import FakePeer

PAGE = Path("docs/view-vectors.json")

_CROWD = (
    "map={outline: [[-30, -30], [30, -30], [30, 30], [-30, 30]], obstacles: [[[-40, 4], [40, 4], "
    "[40, 6], [-40, 6]]], links: [{start: [0, 0, 6.5], end: [0, 0, 3.5]}]}",
    "start=[0, 0, 0]",
    "spawn_points={Far: [0, 0, 14]}",
    "turrets={}",
    "directors=[{type: waves, entrance_time: 0, waves: [{delay: 0, gap: 0.05, "
    "enemies: [{kind: runner, count: 14}, {kind: grunt, count: 10}]}]}]",
    "players.weapon={auto_aim: true, range: 30, damage: 5, knockback: 15}",
    "players.invulnerable=true",
    "players.speed=2",
    "view.range=12",
    "sync.interval=0.5",
)
_LATE_TICKS = {17: 1, 30: 5, 31: 2, 58: 9, 77: 3}
"""By how many ticks the motions of some ticks come late."""
_STARVED_TICKS = range(40, 70)


def _messages() -> Iterator[bytes]:
    room = Room(RoomIdentity("demo", "0"), RoomState(Match(load_compiled("arena", _CROWD), seed=1)))
    mate, client, late = FakePeer(as_json=False), FakePeer(as_json=False), dict[int, bytes]()
    client.wants_view = True
    room.admit(mate, Hello("First", nonce="a" * 16))
    room.admit(client, Hello("Second", nonce="b" * 16))
    for tick in range(1, 101):
        mate.on_message(Input(tick, tick - 1, -20_000, 9_000, tick * 700))
        client.on_message(Input(tick, tick - 1, 30_000, tick * 300 - 15_000, tick * 90, tick > 50))
        client.budget, client.congested = 0 if tick in _STARVED_TICKS else 1000, tick == 79
        room.step()
        room.encode()
        room.flush()
        for data in client.received:
            if type(decode_host(data)) is Motion and tick in _LATE_TICKS:
                late[tick + _LATE_TICKS[tick]] = data
            else:
                yield data
        client.received.clear()
        yield from filter(None, [late.pop(tick, None)])


def _steps() -> Iterator[dict[str, Any]]:
    welcome, *rest = _messages()
    replica = Replica((message := decode_host(welcome)).scenario)
    assert isinstance(message, Welcome) and message.seat is not None
    seat = message.seat
    yield {"msgpack": welcome.hex()}
    for data in rest:
        step: dict[str, Any] = {"msgpack": data.hex()}
        match message := decode_host(data):
            case Snapshot():
                replica.load(message)
            case Frame():
                replica.advance(message)
                if message.cells is not None:
                    step |= {"entered": replica.entered, "left": replica.left}
            case Motion():
                step["is_new"] = replica.correct(message, seat)
                rows = enumerate(replica.table[:, :SHOWN_COLUMNS].tolist())
                step["rows"] = [[number, *row] for number, row in rows if row[ID]]
            case Digest():
                step["checksum"] = replica.answer(message).checksum
        yield step


def render() -> str:
    steps = (json.dumps(step, separators=(",", ":")) for step in _steps())
    return "[\n" + ",\n".join(steps) + "\n]\n"
