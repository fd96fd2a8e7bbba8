"""Test vectors for client authors: the same messages in both formats, from a real room."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol import messages
from hordehost_protocol.codecs import decode_client_json, encode_client, encode_for
from hordehost_protocol.commands import Input, Request
from hordehost_protocol.messages import DigestReply, Hello, Message, Paused, Redirect, Refused
from hordehost_server.replication.subscriber import BUDGET_BYTES
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState

PAGE = Path("docs/protocol-vectors.json")

_SHOWN = {"id": 4, "kind": "grunt", "spawned_at": [0.0, 0.0, 9.0], "position": [0.5, 0.0, 7.25]}
_FROM_CLIENT: list[dict[str, Any]] = [
    {"type": "hello", "name": "Zoë", "nonce": "0123456789abcdef"},
    {"type": "hello", "token": "f" * 32, "epoch": 2, "seq": 310, "replied": 1},
    {"type": "input", "seq": 1},
    {"type": "input", "seq": 300, "tick": 70_000, "move_x": -1, "move_z": 0.25, "yaw": 270},
    {"type": "input", "seq": 301, "yaw": -45, "fire": True},
    {"type": "input", "seq": 302, "tick": 9, "fraction": 0.5, "equip": 1, "reload": True},
    {"type": "pose", "seq": 303, "position": [1.5, 0.75, -4], "placement": 1, "revive": True},
    {"type": "claim", "hits": [4, 4, 7], "after": 303, "tick": 9, "fraction": 0.25},
    {"type": "request", "seq": 1, "action": "spawn", "args": {"kind": "brute"}},
    {"type": "camera", "position": [1.5, 2, -4.25], "yaw": 90, "pitch": -10, "fov": 60},
    {"type": "digest_reply", "tick": 40, "checksum": 4_000_000_000},
    {"type": "digest_reply", "tick": 40, "view": {"enemies": [_SHOWN], "waves": {"Arena": 1}}},
    {"type": "ping", "sent": 12.5},
    {"type": "create_room", "scenario": "arena", "public": True, "seats": 2},
    {"type": "find_room", "code": "k7qmb-3xwpd"},
    {"type": "quick_join", "scenario": "arena", "nonce": "0123456789abcdef"},
    {"type": "list_rooms"},
    {"type": "hello", "bot": True, "options": {"difficulty": "hard"}, "save": "s" * 16},
    {"type": "quick_join", "nonce": "0123456789abcdef", "options": {"waves": 3, "fog": True}},
    {"type": "resume_save", "save": "save_5f1c09a2b3d4.0." + "0123456789abcdef" * 2},
    {"type": "standby"},
    {"type": "leave"},
]
_FAST_WAVE = (
    "directors.0.waves=[{delay: 0.1, gap: 0.2, enemies: [{kind: runner, count: 4}]}]",
    "directors.0.entrance_time=0.1",
    "players.weapon={auto_aim: true, range: 5}",
    "sync.interval=1",
)


class FakePeer:
    """A client that keeps what it is sent."""

    congested = closed = False
    budget, wants_view = BUDGET_BYTES, False
    ticket = address_group = None
    on_message: Callable[[Any], None]
    on_close: Callable[[], None] | None

    def __init__(self, as_json: bool) -> None:
        self.json = as_json
        self.received: list[bytes] = []
        self.send: Callable[[bytes], None] = self.received.append

    def close(self, last_message: Message | None) -> None:
        if last_message:
            self.send(encode_for(self.json, last_message))


def _session(as_json: bool) -> list[bytes]:
    """A late joiner's stream. It walks, shoots, falls behind once, and is handed off."""
    state = RoomState(Match(load_compiled("arena", _FAST_WAVE), seed=1))
    room = Room(RoomIdentity("demo", "0", host="a"), state)
    room.admit(FakePeer(as_json), Hello("First", nonce="a" * 16))
    room.set_fallbacks(["ws://127.0.0.1:7421"])
    client = FakePeer(as_json)
    for tick in range(1, 71):
        if tick == 10:
            room.admit(client, Hello("Zoë", nonce="0123456789abcdef"))
        elif tick > 10:
            client.on_message(Input(tick - 10, tick - 1, 20_000, -9_000, tick * 900, True))
            client.on_message(DigestReply(tick - 1))
        if tick == 15:
            client.on_message(Request(1, "next_wave"))
        client.congested = tick in (40, 41)
        room.prepare("ws://127.0.0.1:7421" if tick == 70 else None)
        room.step()
        room.encode()
        room.flush()
    room.send_now(messages.Pong(12.5, 7))
    room.send_now(messages.Notice(1, 7, "loot", {"gold": 5}))
    room.send_now(messages.RoomFound("lobby-K7QMB", "K7QMB-3XWPD", "ws://127.0.0.1:7420"))
    room.send_now(messages.RoomList([], 0))
    room.send_now(messages.LaneOffer(b"lane", b"c" * 32, b"h" * 32, 7420))
    room.send_now(Paused("the host cannot reach its store"))
    room.send_now(Refused("too_slow", "the client does not keep up with the room", retry=True))
    room.disconnect_all(Redirect("ws://127.0.0.1:7421"))
    return client.received


def _pair(packed: bytes, named: Any) -> str:
    return json.dumps({"msgpack": packed.hex(), "json": named}, ensure_ascii=False)


def render() -> str:
    sent = [
        _pair(encode_client(decode_client_json(json.dumps(m).encode())), m) for m in _FROM_CLIENT
    ]
    streams = zip(_session(as_json=False), _session(as_json=True), strict=True)
    received = [_pair(packed, json.loads(text)) for packed, text in streams]
    from_client, from_host = ",\n".join(sent), ",\n".join(received)
    return f'{{"from_client": [\n{from_client}\n],\n"from_host": [\n{from_host}\n]}}\n'
