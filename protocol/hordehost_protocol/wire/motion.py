"""The corrections in a `motion` message, and the table that they correct. See docs/views.md.

A client extrapolates every row from its velocity. A correction adds to a row's position and
velocity, or to its facing, so corrections can be applied late and in any order.
"""

import numpy as np
from numpy.typing import NDArray

from hordehost_protocol.wire import state
from hordehost_protocol.wire.state import COLUMNS, FACING, ID, VX, Table, X
from hordehost_protocol.wire.units import ANGLE_STEPS

FINE = 8
"""Positions are extrapolated in eighths of a centimetre, and velocities are those for a tick."""

GAP_SHIFT, CODE_MASK = 12, 0xFFF
"""A correction is 16 bits: how many rows on it is from the last, and then its code."""
PREFIX = 15
"""With this gap it is no correction. The code's low bits skip rows, and the rest are a scale."""
SKIP_BITS, SKIP_MAX, SCALE_MAX = 9, 511, 7

STEPS_CM = (1, 2, 3, 5, 8, 16)
REACH = 2
"""Along an axis, a correction has two digits from -REACH to REACH."""
DIGITS = 2 * REACH + 1
AXIS_CODES = DIGITS * DIGITS
VELOCITY_BY_MOVE, VELOCITY_BY_DIGIT = 4, 3
"""The first digit moves the row by that many steps. The velocity changes by these many eighths of
a step for each of the first digit and of the second, since what has strayed tends to stray on."""
FIRST_VERTICAL = len(STEPS_CM) * AXIS_CODES * AXIS_CODES
FIRST_TURN = FIRST_VERTICAL + len(STEPS_CM) * AXIS_CODES
WIDE_REACH, WIDE_VELOCITY = AXIS_CODES // 2, 2
"""After a scale above 0 come two wide corrections, whose axes have one digit from -12 to 12. The
first moves by steps that are doubled for each scale above 1. The second changes the velocity, by
quarters of a step."""
TURNS = 128
TURN_STEP = state.FACING_STEPS // TURNS


def _effects(moves: NDArray[np.int64], velocities: NDArray[np.int64]) -> NDArray[np.int32]:
    """For each code: what it adds to x, y and z, to their velocities, and to the facing.

    The arguments have what a step adds along one axis, for each of an axis's codes.
    """
    effects = np.zeros((CODE_MASK + 1, 7), np.int32)
    scaled = np.multiply.outer(STEPS_CM, np.stack([moves, velocities], axis=1))
    level = effects[:FIRST_VERTICAL].reshape(len(STEPS_CM), AXIS_CODES, AXIS_CODES, 7)
    level[..., 0:6:3], level[..., 2:6:3] = scaled[:, :, None], scaled[:, None, :]
    effects[FIRST_VERTICAL:FIRST_TURN, 1:6:3] = scaled.reshape(-1, 2)
    effects[FIRST_TURN : FIRST_TURN + TURNS, 6] = np.arange(TURNS) * TURN_STEP
    return effects


_MOVES, _DIGITS = (each - REACH for each in divmod(np.arange(AXIS_CODES), DIGITS))
_WIDE = np.arange(AXIS_CODES) - WIDE_REACH
_EFFECTS = np.stack(
    [
        _effects(_MOVES * FINE, _MOVES * VELOCITY_BY_MOVE + _DIGITS * VELOCITY_BY_DIGIT),
        _effects(_WIDE * FINE, _WIDE * 0),
        _effects(_WIDE * 0, _WIDE * WIDE_VELOCITY),
    ]
)
"""Of an ordinary correction, and of the first and the second of a wide pair."""


class ExtrapolatedTable:
    """Keeps a state table up to date from a view's frames and motions."""

    def __init__(self, table: Table, tick: int, seats: int) -> None:
        """From a snapshot's table, which it goes on to change."""
        self.table, self.tick, self._seats = table, tick, seats
        self._fine = np.concatenate([table[:, X:FACING], table[:, VX:]], axis=1) * np.int32(FINE)
        self._placed_ticks = np.full(len(table), tick, np.int32)
        self._first_tick, self._motions = tick, 0

    def is_complete(self, tick: int) -> bool:
        """Every motion up to that tick has come, so the table is what the host takes it to be."""
        return self._motions == tick - self._first_tick

    def write(self, tick: int, cells: bytes) -> tuple[list[int], list[int]]:
        """Apply a frame's cells. Returns the ids that have gone, and those that are new."""
        self._extrapolate(tick)
        if not cells:
            return [], []
        places, values = state.writes(cells)
        self._grow(places.item(-1) // COLUMNS + 1)
        rows, columns = np.divmod(places, COLUMNS)
        replaced = rows[(columns == ID) & (rows >= self._seats)]
        gone = self.table[replaced, ID].tolist()
        self.table.put(places, values)
        if len(placed := rows[columns == X]):
            written = self.table[placed]
            self._fine[placed] = (
                np.concatenate([written[:, X:FACING], written[:, VX:]], axis=1) * FINE
            )
            self._placed_ticks[placed] = tick
        return [*filter(None, gone)], [*filter(None, self.table[replaced, ID].tolist())]

    def correct(self, tick: int, corrections: bytes) -> None:
        """Apply a motion's, which may be of an earlier tick."""
        if tick <= self._first_tick:
            return
        self._motions += 1
        if corrections:
            rows, effects = _decoded(corrections)
            effects[self._placed_ticks[rows] >= tick] = 0
            # Up to now, or back to the table's tick if that is the earlier.
            effects[:, :3] += effects[:, 3:6] * (self.tick - tick)
            np.add.at(self._fine, rows, effects[:, :6])
            self._turn(rows, effects[:, 6])
        if tick > self.tick:
            self._extrapolate(tick)
        else:
            self._round()

    def place_own(self, seat: int, position: tuple[int, int, int]) -> None:
        self.table[seat, X:FACING] = position
        self._fine[seat] = (*(cm * FINE for cm in position), 0, 0, 0)

    def _turn(self, rows: NDArray[np.intp], turns: NDArray[np.int32]) -> None:
        turned = turns.nonzero()[0]
        rows = rows[turned]
        steps = np.where(rows < self._seats, ANGLE_STEPS, state.FACING_STEPS)
        facings = self.table[rows, FACING] + turns[turned] * (steps // state.FACING_STEPS)
        self.table[rows, FACING] = facings % steps

    def _extrapolate(self, tick: int) -> None:
        self._fine[:, :3] += self._fine[:, 3:] * (tick - self.tick)
        self.tick = tick
        self._round()

    def _round(self) -> None:
        self.table[:, X:FACING] = (self._fine[:, :3] + FINE // 2) // FINE

    def _grow(self, rows: int) -> None:
        if (more := rows - len(self.table)) > 0:
            self.table = state.grown(self.table, rows)
            self._fine = np.pad(self._fine, ((0, more), (0, 0)))
            self._placed_ticks = np.pad(self._placed_ticks, (0, more))


def _decoded(corrections: bytes) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """The row and the effect of each."""
    words = np.frombuffer(corrections, "<u2").astype(np.intp)
    gaps, codes = words >> GAP_SHIFT, words & CODE_MASK
    is_prefix = gaps == PREFIX
    rows = np.where(is_prefix, codes & SKIP_MAX, gaps).cumsum()
    scales = np.concatenate(([0, 0], (codes >> SKIP_BITS) * is_prefix))
    first, second = scales[1:-1], scales[:-2]
    effects = _EFFECTS[(first > 0) + 2 * (second > 0), codes]
    effects[:, :3] <<= np.maximum(first - 1, 0, dtype=np.int32)[:, None]
    return rows[~is_prefix], effects[~is_prefix]
