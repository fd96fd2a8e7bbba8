"""Writes the lists that have an item for each enemy, straight from their arrays.

The bytes are those of `hordehost_protocol.codecs`, which makes objects of every enemy first, and so
keeps all rooms waiting. For 2,048 enemies, a JSON frame takes 0.3 ms here and 3.5 ms there, and a
snapshot 0.5 ms and 2.8 ms.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from hordehost_protocol.codecs import RoomContext, as_named
from hordehost_protocol.encoding import array_header, pack, to_json
from hordehost_protocol.events import EVENTS, Spawned
from hordehost_protocol.messages import FROM_HOST, Frame, Snapshot
from hordehost_protocol.wire import state, units
from hordehost_world.jit import Array, inline_kernel, kernel

_WHOLE, _HUNDREDTHS, _PACKED, _CHOICE = range(4)
_NUMBER_BYTES_MAX = 12
_MINUS, _POINT, _ZERO = b"-.0"
_SPAWNED = EVENTS.by_type[Spawned]


class _Column(NamedTuple):
    before: bytes
    style: int
    choices: tuple[bytes, ...] = ()
    """What stands for each value, from 0."""


class _RowFormat:
    """How each row of numbers is written."""

    def __init__(self, columns: Iterable[_Column], ending: bytes = b"") -> None:
        pieces, plan, self._row_bytes_max = [ending], [], len(ending)
        for before, style, choices in columns:
            plan.append((style, len(pieces), len(choices)))
            pieces += before, *choices
            self._row_bytes_max += len(before) + max(map(len, choices), default=_NUMBER_BYTES_MAX)
        self._plan, self._starts = np.array(plan), np.cumsum([0, *map(len, pieces)])
        self._text = np.frombuffer(b"".join(pieces), np.uint8)

    def fill(self, rows: Array) -> memoryview:
        out = np.empty(len(rows) * self._row_bytes_max, np.uint8)
        end = _fill(np.ascontiguousarray(rows, np.int32), self._plan, self._text, self._starts, out)
        assert end >= 0, "a code stands for nothing"
        return out.data[:end]


def packed_snapshot(bare: Snapshot, spawns: Array) -> bytes:
    """`encode_host` of a snapshot whose `spawns` are given apart, as the pool's records."""
    *before, _, table = FROM_HOST.row(bare)
    rows = _packed_spawn().fill(structured_to_unstructured(spawns, np.int32))
    opening = array_header(len(before) + 2)
    return b"".join([opening, *map(pack, before), array_header(len(spawns)), rows, pack(table)])


def as_json(
    message: Frame | Snapshot, room: RoomContext, table: state.Table, spawns: Array | None = None
) -> bytes:
    """`encode_host_json` of a message. A snapshot's `spawns` are given apart."""
    named, lists = as_named(message, room, table[: room.seats]), {}
    enemy, spawn = _json_formats(room.names.words)
    if spawns is not None:
        lists["spawns"] = spawn.fill(structured_to_unstructured(spawns, np.int32))
    if "enemies" in named:
        rows = table[room.seats :]
        lists["enemies"] = enemy.fill(rows[rows[:, state.ID] != 0, : state.SHOWN_COLUMNS])
    parts: list[bytes | memoryview] = [to_json(named, exclude=set(lists))[:-1]]
    for key, items in lists.items():
        parts += b',"%s":[' % key.encode(), items[:-1], b"]"
    return b"".join([*parts, b"}"])


@cache
def _packed_spawn() -> _RowFormat:
    columns = []
    for field, hint in _SPAWNED.hints.items():
        if hint is units.Position:
            columns += [_Column(before, _PACKED) for before in (array_header(3), b"", b"")]
        elif hint is bool:
            columns.append(_Column(b"", _CHOICE, (pack(False), pack(True))))
        else:
            columns.append(_Column(array_header(len(_SPAWNED.fields)) * (field == "id"), _PACKED))
    return _RowFormat(columns)


@lru_cache(64)
def _json_formats(words: tuple[str, ...]) -> tuple[_RowFormat, _RowFormat]:
    """An enemy's, in the order of the table's columns, and a spawn's."""
    bits = range(2 ** len(units.MODIFIERS))
    meanings: dict[object, Sequence[object]] = {
        units.Name: words,
        bool: (False, True),
        units.ModifierBits: [units.MODIFIER_BITS.to_named(each, units.Names()) for each in bits],
        "state": state.ENEMY_STATES,
        "facing": [step * 360 / state.FACING_STEPS for step in range(state.FACING_STEPS)],
    }
    choices = {hint: tuple(map(to_json, values)) for hint, values in meanings.items()}
    enemy: dict[str, object] = {"id": int, "kind": units.Name, "state": "state", "health": int}
    enemy |= {"position": units.Position, "facing": "facing"}
    return _object(enemy, choices), _object(_SPAWNED.hints, choices)


def _object(hints: dict[str, object], choices: dict[object, tuple[bytes, ...]]) -> _RowFormat:
    """A JSON object and a comma. Its last field must not be a position."""
    before, columns = b"{", []
    for field, hint in hints.items():
        key, before = before + to_json(field) + b":", b","
        if hint is units.Position:
            columns += [_Column(text, _HUNDREDTHS) for text in (key + b"[", b",", b",")]
            before = b"],"
        elif hint in choices:
            columns.append(_Column(key, _CHOICE, choices[hint]))
        else:
            columns.append(_Column(key, {int: _WHOLE, units.Hundredths: _HUNDREDTHS}[hint]))  # type: ignore[index]
    return _RowFormat(columns, b"},")


@kernel
def _fill(rows: Array, plan: Array, text: Array, starts: Array, out: Array) -> int:
    """Returns the end of what it wrote, or -1 if a value is not among its column's choices."""
    at = 0
    for row in range(len(rows)):
        for column in range(len(plan)):
            style, piece, value = plan[column, 0], plan[column, 1], rows[row, column]
            at = _copy(text, starts, piece, out, at)
            if style == _PACKED:
                at = _pack(value, out, at)
            elif style != _CHOICE:
                at = _decimal(value, style == _HUNDREDTHS, out, at)
            elif 0 <= value < plan[column, 2]:
                at = _copy(text, starts, piece + 1 + value, out, at)
            else:
                return -1
        at = _copy(text, starts, 0, out, at)
    return at


@inline_kernel
def _copy(text: Array, starts: Array, piece: int, out: Array, at: int) -> int:
    for index in range(starts[piece], starts[piece + 1]):
        out[at] = text[index]
        at += 1
    return at


@inline_kernel
def _decimal(value: int, in_hundredths: bool, out: Array, at: int) -> int:
    if value < 0:
        out[at], at, value = _MINUS, at + 1, -value
    if not in_hundredths:
        return _digits(value, out, at)
    at = _digits(value // 100, out, at)
    out[at], out[at + 1], out[at + 2] = _POINT, _ZERO + value // 10 % 10, _ZERO + value % 10
    return at + (3 if value % 10 else 2)


@inline_kernel
def _digits(value: int, out: Array, at: int) -> int:
    end, power = at + 1, 10
    while power <= value:
        end, power = end + 1, power * 10
    for place in range(end - 1, at - 1, -1):
        out[place], value = _ZERO + value % 10, value // 10
    return end


@inline_kernel
def _pack(value: int, out: Array, at: int) -> int:
    """msgpack's shortest form of a 32-bit integer."""
    if -32 <= value < 128:
        out[at] = value & 255
        return at + 1
    magnitude = value if value > 0 else ~value << 1
    width = 0 if magnitude < 2**8 else 1 if magnitude < 2**16 else 2
    out[at], size = (0xCC if value > 0 else 0xD0) + width, 1 << width
    for byte in range(size):
        out[at + size - byte] = value >> 8 * byte & 255
    return at + 1 + size
