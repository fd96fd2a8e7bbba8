"""The scripted dialogues that every client must pass. docs/dialogues.md has their format.

What they expect is written here, and is not taken from any client.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol import constants, messages
from hordehost_protocol.codecs import decode_host, encode_host
from hordehost_protocol.commands import Input, Request
from hordehost_protocol.events import EVENTS, RoomProperty
from hordehost_protocol.lane import packets
from hordehost_protocol.messages import Frame, Hello, Message, Motion, Snapshot, Welcome
from hordehost_protocol.wire import state
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from hordehost_tools.docs.lane import OFFER
from hordehost_tools.docs.vectors import FakePeer

PAGE = Path("docs/dialogues.json")

_A, _B = "ws://127.0.0.1:7001", "ws://127.0.0.1:7002"
_TOKEN = "0123456789abcdef"
_ONE_ENEMY = ("directors.0.waves=[{delay: 0, enemies: [{kind: grunt, count: 1}]}]",)
_STEP_EAST = 4 * 625 + 17 * 25 + 12
"""The correction that adds 8 cm to x, and 4 cm a tick to its velocity."""
_MARGIN_S = 0.05

_Step = dict[str, Any]


@dataclass(frozen=True)
class _Named:
    """A step has the name, and the file has the bytes once."""

    name: str
    data: bytes


@cache
def _joining() -> tuple[Welcome, Snapshot]:
    """At tick 10, after event 10. The player is at the origin, and enemy 1 stands at z = 5 m."""
    room = Room(RoomIdentity("r", "0"), RoomState(Match(load_compiled("arena", _ONE_ENEMY), 1)))
    room.admit(peer := FakePeer(as_json=False), Hello(nonce=_TOKEN))
    for tick in range(10):
        peer.congested = tick == 8  # So that the last tick sends a snapshot.
        room.step()
        room.encode()
        room.flush()
    latest = {type(message): message for message in map(decode_host, peer.received)}
    table = state.unpack_table(latest[Snapshot].table)
    table[:, state.X :] = 0
    table[table[:, state.KIND] != 0, state.Z] = 500
    snapshot = latest[Snapshot]._replace(tick=10, seq=10, table=state.pack_table(table))
    return latest[Welcome]._replace(token=_TOKEN, epoch=1, host="a"), snapshot


def _named(name: str, data: bytes | Message) -> _Named:
    return _Named(name, data if isinstance(data, bytes) else encode_host(data))


def _welcome(name: str = "welcome", **changes: Any) -> _Named:
    return _named(name, _joining()[0]._replace(**changes))


def _snapshot(tick: int) -> _Named:
    return _named(f"snapshot {tick}", _joining()[1]._replace(tick=tick, seq=tick))


def _frame(tick: int) -> _Named:
    """It has one event, whose number is the tick."""
    event = EVENTS.by_type[RoomProperty].code, *RoomProperty("tick", tick)
    return _named(f"frame {tick}", Frame(tick, tick, [event], cells=b""))


def _motion(tick: int, steps_east: bool = False) -> _Named:
    """`steps_east` corrects enemy 1, whose row follows the seats."""
    word = _joining()[0].scenario["seats"] << 12 | _STEP_EAST
    motion = Motion(tick, 0, 0, 0, 0, word.to_bytes(2, "little") * steps_east)
    return _named(f"motion {tick}" + " east" * steps_east, motion)


def _tick(tick: int) -> list[_Named]:
    return [_frame(tick), _motion(tick)]


def _chunk(number: int, follows: int, message: _Named) -> _Named:
    flags = packets.UNORDERED * message.name.startswith("motion") | len(message.data)
    head = packets.CHUNK_HEAD.pack(number << 8 | number - follows, flags)
    return _named(f"chunk {number} after {follows}: {message.name}", head + message.data)


def _chunks(tick: int) -> list[_Named]:
    """A tick's frame and motion, on a lane that has carried just those since tick 10."""
    number = 2 * (tick - 10) - 1
    return [
        _chunk(number, max(number - 2, 0), _frame(tick)),
        _chunk(number + 1, number, _motion(tick)),
    ]


def _sent(socket: int, kind: type[Message], **fields: Any) -> list[Any]:
    """The socket, and then the message as far as the last of these fields."""
    names: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]
    count = max(map(names.index, fields), default=-1) + 1
    code = messages.FROM_CLIENT.by_type[kind].code
    return [socket, code, *(fields.get(name, "*") for name in names[:count])]


def _return(socket: int, **fields: Any) -> list[Any]:
    return _sent(socket, Hello, **{"token": _TOKEN, "epoch": 1, "seq": 10, **fields})


def _join() -> Iterator[_Step]:
    yield {"expect": {"dials": [_A], "sends": [_sent(0, Hello)]}}
    yield {"send": [_welcome(), _snapshot(10)]}


def _learn_hosts() -> _Step:
    return {"send": [_named("hosts", messages.Hosts([_B]))]}


def _challenge() -> _Step:
    return {"sealed": _named("challenge", bytes([packets.CHALLENGE, *range(packets.TOKEN_BYTES)]))}


def _join_by_lane() -> Iterator[_Step]:
    yield from _join()
    yield {"send": [_named("lane offer", OFFER)]}
    yield {"wait": 0.1}
    yield {"expect": {"transport": "websocket", "probes": True}}
    yield _challenge()
    yield {"packet": [_named("chunk 0", packets.CHUNK_HEAD.pack(0, 0))]}
    yield {"expect": {"transport": "datagram"}}


def _silence(limit_s: float) -> Iterator[_Step]:
    """The client waits out the limit, and then tries the other host."""
    yield {"wait": limit_s - _MARGIN_S}
    yield {"expect": {}}
    yield {"wait": constants.CHECK_S + 2 * _MARGIN_S}
    yield {"expect": {"dials": [_B], "sends": [_return(1)]}}


def _play() -> Iterator[_Step]:
    """A client plays a view on the websocket."""
    yield from _join()
    yield {"input": True}
    yield {"request": "start"}
    yield {"expect": {"sends": [_sent(0, Input, seq=1), _sent(0, Request, seq=1, action="start")]}}
    yield {"send": [_frame(11), _motion(11, True), _motion(12)]}
    yield {"send": [_named("reply", messages.Reply(1, True))]}
    yield {"expect": {"events": [11], "replies": 1, "tick": 12, "enemy": [12, 0, 500]}}


def _loss() -> Iterator[_Step]:
    """After a lost datagram, the next one's repeats give each event once."""
    yield from _join_by_lane()
    yield {"datagram": [*_chunks(12), _chunks(11)[0]]}
    yield {"expect": {"events": [11, 12], "tick": 12}}
    yield {"datagram": [*_chunks(13), *_chunks(11), _chunks(12)[0]]}
    yield {"expect": {"events": [13], "tick": 13}}


def _lost_input() -> Iterator[_Step]:
    """An input whose datagram is lost is in the next one."""
    yield from _join_by_lane()
    yield {"passes": False}
    yield {"input": True}
    yield {"wait": 0.05}
    yield {"expect": {}}
    yield {"passes": True}
    yield {"input": True}
    yield {"wait": 0.02}
    yield {"expect": {"sends": [_sent(0, Input, seq=1), _sent(0, Input, seq=2)]}}


def _reorder() -> Iterator[_Step]:
    """Events wait for the earlier ones."""
    yield from _join_by_lane()
    yield {"datagram": _chunks(13)}
    yield {"datagram": _chunks(12)}
    yield {"expect": {"tick": 10}}
    yield {"datagram": _chunks(11)}
    yield {"expect": {"events": [11, 12, 13], "tick": 13}}


def _late_motion() -> Iterator[_Step]:
    """Nothing waits for a motion, and a late one counts from its own tick."""
    yield from _join_by_lane()
    yield {"datagram": [_chunks(11)[0], *_chunks(12), *_chunks(13)]}
    yield {"expect": {"events": [11, 12, 13], "tick": 13, "enemy": [0, 0, 500]}}
    yield {"datagram": [_chunk(2, 1, _motion(11, True))]}
    yield {"expect": {"tick": 13, "enemy": [16, 0, 500]}}
    yield {"datagram": _chunks(14)}
    yield {"expect": {"events": [14], "tick": 14, "enemy": [20, 0, 500]}}


def _fallback() -> Iterator[_Step]:
    """When datagrams stop, play goes on by websocket within a second, and later returns."""
    yield from _join_by_lane()
    yield {"datagram": _chunks(11)}
    yield {"passes": False}
    yield {"input": True}
    yield {"wait": constants.LANE_FALL_BACK_S - _MARGIN_S}
    yield {"expect": {"events": [11], "transport": "datagram"}}
    yield {"wait": 0.25}
    yield {"expect": {"sends": [_sent(0, Input, seq=1)], "transport": "websocket"}}
    yield {"packet": [*_chunks(11), *_chunks(12)]}
    yield {"passes": True}
    yield {"wait": 0.2}
    yield {"expect": {"events": [12], "probes": True}}
    yield _challenge()
    yield {"datagram": [*_chunks(12), *_chunks(13)]}
    yield {"expect": {"events": [13], "tick": 13, "transport": "datagram"}}


def _blackout() -> Iterator[_Step]:
    """A lane rides out a second in which nothing passes, and a round trip more."""
    yield from _join_by_lane()
    yield {"passes": False}
    yield {"wait": 1.0}
    yield {"passes": True}
    yield {"wait": 0.3}
    yield {"expect": {"probes": True}}
    yield _challenge()
    yield {"datagram": [*_chunks(11), *_chunks(12)]}
    yield {"wait": 0.6}
    yield {"expect": {"events": [11, 12], "transport": "datagram"}}


def _silent_host() -> Iterator[_Step]:
    """A silent host is left after a second, though it offered a lane that never came up."""
    yield from _join()
    yield {"send": [_named("lane offer", OFFER)]}
    yield _learn_hosts()
    yield from _silence(constants.SILENCE_S)


def _silent_lane() -> Iterator[_Step]:
    """A silent host with a lane is left after one and a half seconds."""
    yield from _join_by_lane()
    yield {"datagram": [_chunk(1, 0, _learn_hosts()["send"][0])]}
    yield from _silence(constants.LANE_SILENCE_S)


def _hand_off() -> Iterator[_Step]:
    """A hand-off uses the standby socket, and what the new host lacks is sent again."""
    yield from _join()
    yield {"send": [*_tick(11), _named("prepare", messages.Prepare(_B))]}
    standby = [_sent(0, messages.Standby), _sent(1, messages.Standby)]
    yield {"expect": {"events": [11], "dials": [_B], "sends": standby}}
    yield {"input": True}
    yield {"input": True}
    yield {"request": "start"}
    unanswered = [(Input, 1), (Input, 2), (Request, 1)]
    yield {"expect": {"sends": [_sent(0, kind, seq=seq) for kind, seq in unanswered]}}
    yield {"send": [_named("redirect", messages.Redirect(_B))], "on": 0}
    yield {"expect": {"sends": [_return(1, seq=11, redirected=True)]}}
    missed = _named("missed 12", decode_host(_frame(12).data)._replace(cells=None))
    yield {"send": [_welcome("welcome to b", epoch=2, host="b", ack=1), missed, _snapshot(12)]}
    yield {"send": _tick(13)}
    again = [_sent(1, kind, seq=seq) for kind, seq in unanswered[1:]]
    yield {"expect": {"sends": again, "events": [12, 13], "tick": 13}}


def _redirect_by_datagram() -> Iterator[_Step]:
    """A redirect that comes by datagram is followed without waiting for the close."""
    yield from _join_by_lane()
    yield {"datagram": [*_chunks(11), _chunk(3, 1, _named("redirect", messages.Redirect(_B)))]}
    hello = _return(1, seq=11, redirected=True)
    yield {"expect": {"events": [11], "dials": [_B], "sends": [hello], "transport": "websocket"}}


def _redirect_circle() -> Iterator[_Step]:
    """Eight redirects in a row are followed. After the ninth, the client pauses and starts over."""
    redirect = {"send": [_named("redirect", messages.Redirect(_B))]}
    yield {"expect": {"dials": [_A], "sends": [_sent(0, Hello)]}}
    for socket in range(1, constants.REDIRECTS_MAX + 1):
        yield redirect
        yield {"expect": {"dials": [_B], "sends": [_sent(socket, Hello, redirected=True)]}}
    yield redirect
    yield {"expect": {}}
    yield {"wait": constants.BACKOFF_S + _MARGIN_S}
    yield {"expect": {"dials": [_A], "sends": [_sent(constants.REDIRECTS_MAX + 1, Hello)]}}


def _go_back(welcome: _Named) -> Iterator[_Step]:
    yield from _join()
    yield {"send": [*_tick(11), _frame(12), _motion(12, True)]}
    yield {"close": True}
    yield {"wait": 0.1}
    yield {"expect": {"events": [11, 12], "dials": [_A], "sends": [_return(1, seq=12)]}}
    yield {"send": [welcome, _snapshot(10), *_tick(11)]}
    yield {"expect": {"rewound": True, "events": [11], "tick": 11, "enemy": [0, 0, 500]}}


def _rewind() -> Iterator[_Step]:
    """After a rewind, the client starts over from the snapshot."""
    return _go_back(_welcome("welcome, rewound", epoch=2, rewound=True))


def _kept_tick() -> Iterator[_Step]:
    """A client that has had a tick after `kept_tick` takes the welcome as a rewind."""
    return _go_back(_welcome("welcome, kept to 11", epoch=2, kept_tick=11))


def _pauses(name: str, paused: messages.Paused, seconds: float) -> Iterator[_Step]:
    for _ in range(round(seconds / 0.5)):
        yield {"send": [_named(name, paused)]}
        yield {"wait": 0.5}


def _paused_host() -> Iterator[_Step]:
    """A host may wait for a party for long, but for its store only for three seconds."""
    yield from _join()
    yield _learn_hosts()
    yield from _pauses("gathering", messages.Paused("gathering", [1], 30.0), constants.PAUSED_S + 1)
    yield {"send": _tick(11)}
    yield from _pauses("paused", messages.Paused("no store"), constants.PAUSED_S - 0.5)
    yield {"expect": {"events": [11]}}
    yield from _pauses("paused", messages.Paused("no store"), 0.5)
    yield {"wait": constants.CHECK_S + _MARGIN_S}
    yield {"expect": {"dials": [_B], "sends": [_return(1, seq=11)]}}


def _refusals() -> Iterator[_Step]:
    """A refusal with `retry` is retried, and one without ends the client."""
    yield from _join()
    yield {"send": [_named("busy", messages.Refused("busy", "try again", retry=True))]}
    yield {"wait": 0.1}
    yield {"expect": {"dials": [_A], "sends": [_return(1)]}}
    yield {"send": [_named("kicked", messages.Refused("kicked", "by the leader"))]}
    yield {"wait": 2.0}
    yield {"expect": {"refused": "kicked"}}


_DIALOGUES: tuple[Callable[[], Iterator[_Step]], ...] = (
    *(_play, _loss, _lost_input, _reorder, _late_motion, _fallback, _blackout, _silent_host),
    *(_silent_lane, _hand_off, _redirect_by_datagram, _redirect_circle, _rewind, _kept_tick),
    *(_paused_host, _refusals),
)


def render() -> str:
    named: dict[str, str] = {}

    def keep(each: _Named) -> str:
        assert named.setdefault(each.name, each.data.hex()) == each.data.hex(), each.name
        return each.name

    parts = []
    for dialogue in _DIALOGUES:
        head = json.dumps({"name": dialogue.__name__[1:], "rule": dialogue.__doc__})
        steps = ({"wait": round(it["wait"], 2)} if "wait" in it else it for it in dialogue())
        lines = ",\n".join(f"  {json.dumps(step, default=keep)}" for step in steps)
        parts.append(f'{head[:-1]}, "steps": [\n{lines}\n]}}')
    head = json.dumps({"url": f"{_A}/rooms/r", "offer": OFFER._asdict()}, default=bytes.hex)
    dialogues, table = ",\n".join(parts), json.dumps(named, indent=0, sort_keys=True)
    return f'{head[:-1]},\n"dialogues": [\n{dialogues}\n],\n"bytes": {table}}}\n'
