"""Encodes the state table's changes. `hordehost_protocol.wire.state.advance` is the decoder."""

import numpy as np

from hordehost_protocol.wire import state
from hordehost_protocol.wire.state import COLUMNS, ESCAPE, FACING, ID, VX, X
from hordehost_world.jit import Array, inline_kernel, kernel, unchecked

_NUMBER_BYTES_MAX = 6
_ROW_NUMBERS_MAX = 2 * COLUMNS + 4


class _Scratch:
    """One buffer serves every room, which keeps it in the CPU's cache."""

    __slots__ = ("buffer", "rows", "view")

    def __init__(self) -> None:
        self.fit(0)

    def fit(self, rows: int) -> None:
        self.rows = 2 * rows
        size = self.rows * (1 + _ROW_NUMBERS_MAX * _NUMBER_BYTES_MAX) + 16
        self.buffer = np.zeros(size, np.uint8)
        self.view = self.buffer.data


_SCRATCH = _Scratch()


class StateEncoder:
    __slots__ = ("sent",)

    def __init__(self) -> None:
        self.sent = state.empty_table()
        """The table as every client that is up to date has it."""

    def encode(self, table: state.Table) -> tuple[bytes, bytes]:
        """The `cells` and `motion` that bring `sent` up to `table`."""
        if (rows := len(table)) != len(self.sent):
            if rows < len(self.sent):
                return self._encode_shorter(table)
            self.sent = state.grown(self.sent, rows)
        if rows > _SCRATCH.rows:
            _SCRATCH.fit(rows)
        motion_end, cells_end = _encode_unchecked(table, self.sent, _SCRATCH.buffer)
        return _SCRATCH.view[rows:cells_end].tobytes(), _SCRATCH.view[:motion_end].tobytes()

    def _encode_shorter(self, table: state.Table) -> tuple[bytes, bytes]:
        """A new level begins with an empty pool, so the rows beyond it are emptied."""
        encoded = self.encode(np.pad(table, ((0, len(self.sent) - len(table)), (0, 0))))
        self.sent = self.sent[: len(table)]
        return encoded


@kernel
def _encode(table: Array, sent: Array, out: Array) -> tuple[int, int]:
    """Write the motion from byte 0 and the cells from byte `len(table)`. Returns their ends."""
    nibble = _write_cells(table, sent, out, 2 * len(table))
    occupied = 0
    for row in range(len(table)):
        if table[row, ID] == 0:
            continue
        codes = 0
        for axis in range(4):
            step = table[row, X + axis] - sent[row, X + axis]
            sent[row, X + axis] = table[row, X + axis]
            surprise = step
            if X + axis != FACING:
                surprise -= sent[row, VX + axis]
                sent[row, VX + axis] = step
            number = zigzag(surprise)
            codes |= min(number, ESCAPE) << 2 * axis
            if number >= ESCAPE:
                nibble = put_number(out, nibble, number - ESCAPE)
        out[occupied] = codes
        occupied += 1
    return occupied, (nibble + 1) >> 1


_encode_unchecked = unchecked(_encode)


@inline_kernel
def _write_cells(table: Array, sent: Array, out: Array, nibble: int) -> int:
    """Write what motion cannot carry: id, kind, state and health, and all of a newcomer's row."""
    place = -1
    for row in range(len(table)):
        changes = 0
        for column in range(X):
            changes |= table[row, column] ^ sent[row, column]
        if changes == 0:
            continue
        same_id = table[row, ID] == sent[row, ID]
        columns = 1 if table[row, ID] == 0 else X if same_id else COLUMNS
        for column in range(columns):
            value = table[row, column] if column < VX else 0
            if value != sent[row, column]:
                sent[row, column] = value
                nibble = put_number(out, nibble, row * COLUMNS + column - place)
                nibble = put_number(out, nibble, zigzag(value))
                place = row * COLUMNS + column
    return put_number(out, nibble, 0)


@inline_kernel
def zigzag(value: int) -> int:
    return value << 1 ^ value >> 63


@inline_kernel
def put_number(out: Array, nibble: int, number: int) -> int:
    """Append a number, three bits to a nibble. Returns the next free nibble."""
    while True:
        bits = number & 7 | (8 if number > 7 else 0)
        out[nibble >> 1] = out[nibble >> 1] | bits << 4 if nibble & 1 else bits
        nibble, number = nibble + 1, number >> 3
        if number == 0:
            return nibble
