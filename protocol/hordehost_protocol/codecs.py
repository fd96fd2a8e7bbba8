"""Messages to bytes and back, in both formats."""

import dataclasses
from math import isfinite
from typing import Any

from hordehost_protocol.commands import Input, Pose
from hordehost_protocol.encoding import from_json, pack, to_json, unpack
from hordehost_protocol.errors import DecodeError, choices
from hordehost_protocol.events import EVENTS, Spawned, describe, stamp
from hordehost_protocol.messages import (
    FROM_CLIENT,
    FROM_HOST,
    Frame,
    Hello,
    LobbyMessage,
    Message,
    Snapshot,
)
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import Names

MSGPACK = "hordehost.v1.msgpack"
JSON = "hordehost.v1.json"
CLIENT_MESSAGE_BYTES_MAX = 64 * 1024
NESTING_MAX = 16
VALUES_MAX = 4096

_NO_NAMES = Names()
_CLIENT_TYPES = FROM_CLIENT.by_code
_FIRST = Hello | LobbyMessage
_FLAT = frozenset(FROM_CLIENT.by_type[command].code for command in (Input, Pose))
"""Nearly all messages are these. They hold only numbers, so their validation finds any fault."""


def encode_client(message: Message) -> bytes:
    """A first message leaves out its trailing defaults, since a host refuses fields that are newer
    than it is."""
    row = FROM_CLIENT.row(message)
    if isinstance(message, _FIRST):
        row_type = FROM_CLIENT.by_type[type(message)]
        for field in reversed(row_type.fields):
            if field not in row_type.defaults or row[-1] != row_type.defaults[field]:
                break
            row = row[:-1]
    return pack(row)


def decode_client(data: bytes) -> Any:
    """A client's msgpack message, validated."""
    try:
        row = unpack(data, max_array_len=VALUES_MAX)
    except ValueError as error:
        if "max_array_len" in str(error):
            raise DecodeError(f"the message holds more than {VALUES_MAX:,} values") from None
        raise DecodeError("the message is not valid msgpack") from None
    if type(row) is not list or not row or type(code := row.pop(0)) is not int:
        raise DecodeError("a message is an array that starts with its code")
    if code not in _FLAT:
        if code not in _CLIENT_TYPES:
            raise DecodeError(f"no message has the code {code}")
        check_nesting([code, *row])
    return _CLIENT_TYPES[code].validate(row)


def decode_client_json(data: bytes) -> Any:
    """A client's JSON message, validated."""
    try:
        named = from_json(data)
    except ValueError as error:
        raise DecodeError(f"the message is not valid JSON: {error}") from None
    if not isinstance(named, dict) or not isinstance(kind := named.pop("type", None), str):
        raise DecodeError('a message is an object with a "type"')
    if kind not in FROM_CLIENT.by_name:
        hint = choices(kind, FROM_CLIENT.by_name)
        raise DecodeError(f"no message is called {kind[:40]!r}; {hint}")
    check_nesting(named)
    return FROM_CLIENT.by_name[kind].from_named(named, _NO_NAMES)


def check_nesting(value: Any, levels_max: int = NESTING_MAX) -> None:
    """Refuse what would be slow to validate, or what the journal or JSON could not hold."""
    level, total = [value], 0
    for _ in range(levels_max):
        inner: list[Any] = []
        for item in level:
            kind = type(item)
            if kind is list:
                inner += item
            elif kind is dict and bytes not in map(type, item):
                inner += item.values()
            elif kind is float or kind is int:
                if not (isfinite(item) if kind is float else abs(item) < 2**63):
                    raise DecodeError("the message holds NaN, or a number that is too large")
            elif kind is not str and kind is not bool and item is not None:
                raise DecodeError("the message holds binary data, which JSON could not")
        if not (level := inner):
            return
        if (total := total + len(level)) > VALUES_MAX:
            raise DecodeError(f"the message holds more than {VALUES_MAX:,} values")
    raise DecodeError(f"the message is nested more than {levels_max} deep")


def encode_host(message: Message) -> bytes:
    return pack(FROM_HOST.row(message))


def code_of(data: bytes) -> int:
    """Of a host's msgpack message. An array of over 15 values has a longer header."""
    return data[3 if data[0] == 0xDC else 1]


def decode_host(data: bytes) -> Any:
    """A host's msgpack message, or None if this version does not know its code."""
    code, *fields = unpack(data)
    row_type = FROM_HOST.by_code.get(code)
    return row_type and row_type.cls(*fields[: len(row_type.fields)])


@dataclasses.dataclass(frozen=True)
class RoomContext:
    """What JSON needs to know of a room to give its frames and snapshots by name."""

    names: Names
    seats: int
    tick_rate: int


def encode_host_json(
    message: Message, room: RoomContext | None = None, table: state.Table | None = None
) -> bytes:
    """A host's message as JSON. A frame or snapshot needs its `room` and that room's `table`.

    A frame's `acks` are written as they are, so they must be the totals and not the changes.
    """
    if isinstance(message, Frame | Snapshot):
        assert room is not None and table is not None
        return to_json(as_named(message, room, table))
    row_type = FROM_HOST.by_type[type(message)]
    return to_json({"type": row_type.name, **row_type.to_named(message, _NO_NAMES)})


def encode_for(json: bool, message: Message) -> bytes:
    """A host's message, other than a frame or snapshot, in a client's format."""
    return encode_host_json(message) if json else encode_host(message)


def as_named(message: Frame | Snapshot, room: RoomContext, table: state.Table) -> dict[str, Any]:
    """What its JSON holds."""
    kind = FROM_HOST.by_type[type(message)].name
    named: dict[str, Any] = {"type": kind, "tick": message.tick, "seq": message.seq}
    if isinstance(message, Frame):
        named["events"] = stamp(
            message.events, message.seq, message.tick, room.tick_rate, room.names
        )
        named["acks"] = message.acks
        if message.cells is None:
            return named
    else:
        spawned = EVENTS.by_type[Spawned]
        named["last_id"] = message.last_id
        named["facts"] = [describe(row, room.names) for row in message.facts]
        named["spawns"] = [spawned.to_named(row, room.names) for row in message.spawns]
    named["players"] = state.players(table, room.seats)
    named["enemies"] = state.enemies(table, room.seats, room.names)
    return named
