"""Messages to bytes and back, in both formats."""

import dataclasses
from collections.abc import Callable, Iterator
from math import isfinite
from typing import Any

import msgpack
import msgspec
import pydantic_core

from hordehost_protocol.commands import Input, Pose
from hordehost_protocol.encoding import pack
from hordehost_protocol.errors import DecodeError, choices
from hordehost_protocol.events import EVENTS, Spawned, describe, stamp
from hordehost_protocol.messages import FROM_CLIENT, FROM_HOST, Frame, Snapshot
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import Names

MSGPACK = "hordehost.v1.msgpack"
JSON = "hordehost.v1.json"
CLIENT_MESSAGE_BYTES_MAX = 64 * 1024
NESTING_MAX = 16
VALUES_MAX = 4096

_ARRAY = 0x90
"""In msgpack, this plus its length starts an array of up to 15."""
_NO_NAMES = Names()
_CLIENT_SHAPES = FROM_CLIENT.by_code


def encode_client(message: tuple[Any, ...]) -> bytes:
    return pack(FROM_CLIENT.row(message))


def _quick_readers() -> Iterator[tuple[bytes, tuple[bytes, Callable[[bytes], Any]]]]:
    """By the first two bytes of an input or pose: its header without the code, and its reader."""
    for command in Input, Pose:
        shape, read = FROM_CLIENT.by_type[command], msgspec.msgpack.Decoder(command).decode
        for count in range(len(shape.fields) + 1):
            yield bytes([_ARRAY + 1 + count, shape.code]), (bytes([_ARRAY + count]), read)


_QUICK_READERS = dict(_quick_readers())


def decode_client(data: bytes) -> Any:
    """A client's msgpack message, validated."""
    if quick := _QUICK_READERS.get(data[:2]):
        header, read = quick
        try:
            return read(header + data[2:])
        except msgspec.MsgspecError:
            pass  # Nearly all messages end above. The long way names this one's fault.
    try:
        row = msgpack.unpackb(data, max_array_len=VALUES_MAX)
    except (ValueError, msgpack.UnpackException) as error:
        if "max_array_len" in str(error):
            raise DecodeError(f"the message holds more than {VALUES_MAX:,} values") from None
        raise DecodeError("the message is not valid msgpack") from None
    if type(row) is not list or not row or type(row[0]) is not int:
        raise DecodeError("a message is an array that starts with its code")
    shape = _CLIENT_SHAPES.get(row[0])
    if shape is None:
        raise DecodeError(f"no message has the code {row[0]}")
    if row[0]:  # All but an input, which is flat: its validation finds any fault.
        check_nesting(row)
    return shape.validate(row[1:])


def decode_client_json(data: bytes) -> Any:
    """A client's JSON message, validated."""
    try:
        named = pydantic_core.from_json(data, allow_inf_nan=False)
    except ValueError as error:
        raise DecodeError(f"the message is not valid JSON: {error}") from None
    if not isinstance(named, dict) or not isinstance(kind := named.pop("type", None), str):
        raise DecodeError('a message is an object with a "type"')
    if kind not in FROM_CLIENT.by_name:
        raise DecodeError(
            f"no message is called {kind[:40]!r}; {choices(kind, FROM_CLIENT.by_name)}"
        )
    check_nesting(named)
    return FROM_CLIENT.by_name[kind].from_named(named, _NO_NAMES)


def check_nesting(value: Any) -> None:
    """Refuse what would be slow to validate, or what the journal or JSON could not hold."""
    level, total = [value], 0
    for _ in range(NESTING_MAX):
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
    raise DecodeError(f"the message is nested more than {NESTING_MAX} deep")


def encode_host(message: tuple[Any, ...]) -> bytes:
    return pack(FROM_HOST.row(message))


def decode_host(data: bytes) -> Any:
    """A host's msgpack message, or None if this version does not know its code."""
    code, *fields = msgpack.unpackb(data)
    shape = FROM_HOST.by_code.get(code)
    return shape and shape.cls(*fields[: len(shape.fields)])


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """What it takes to spell out a room's frames and snapshots."""

    names: Names
    seats: int
    tick_rate: int


def encode_host_json(
    message: tuple[Any, ...], room: Vocabulary | None = None, table: state.Table | None = None
) -> bytes:
    """A host's message as JSON. A frame or snapshot needs its `room` and that room's `table`.

    A frame's `acks` are written as they are, so they must be the totals and not the changes.
    """
    if isinstance(message, Frame | Snapshot):
        assert room is not None and table is not None
        return pydantic_core.to_json(spell_out(message, room, table))
    shape = FROM_HOST.by_type[type(message)]
    return pydantic_core.to_json({"type": shape.name, **shape.to_named(message, _NO_NAMES)})


def spell_out(message: Frame | Snapshot, room: Vocabulary, table: state.Table) -> dict[str, Any]:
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
