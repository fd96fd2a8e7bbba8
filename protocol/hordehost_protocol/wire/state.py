"""The state table, and the decoder of its changes.

The table has a row for each seat and then one for each pool slot. A tick's changes are `cells`,
plain writes, and `motion`, one byte per occupied row. docs/protocol.md gives the format.
"""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hordehost_protocol.wire.units import ANGLE_STEPS, Names, to_metres

Table: TypeAlias = NDArray[np.int32]

ID, KIND, STATE, HEALTH, X, Y, Z, FACING, VX, VY, VZ = range(11)
SHOWN_COLUMNS = 8
"""The columns that describe the match. The rest is the memory of the motion's coder."""
COLUMNS = 11
FACING_STEPS = 256
ENEMY_STATES = (
    *("entering", "idle", "chasing", "attacking", "dead"),
    *("winding_up", "charging", "recovering"),
    *("sleeping", "patrolling", "searching"),
    "grabbing",
)
"""At most 16, since a tick's checksum has four bits for a state."""
ENTERING, IDLE, CHASING, ATTACKING, DEAD, WINDING, CHARGING, RECOVERING = range(8)
SLEEPING, PATROLLING, SEARCHING, GRABBING = range(8, 12)
PLAYER_STATES = ("alive", "dead", "away", "downed")
PLAYER_ALIVE, PLAYER_DEAD, PLAYER_AWAY, PLAYER_DOWNED = range(4)

ESCAPE = 3
"""The two-bit motion code that continues in the next number."""

_ROW = np.dtype((np.void, 4 * COLUMNS))
_NIBBLES = np.array([(byte & 15, byte >> 4) for byte in range(256)], np.int64)
_CODES = np.array([[byte >> shift & 3 for shift in (0, 2, 4, 6)] for byte in range(256)], np.int64)


def empty_table(rows: int = 0) -> Table:
    return np.zeros((rows, COLUMNS), np.int32)


def grown(table: Table, rows: int) -> Table:
    """`table`, with empty rows added if it has fewer than `rows`."""
    return table if len(table) >= rows else np.concatenate([table, empty_table(rows - len(table))])


def pack_table(table: Table) -> bytes:
    return table.astype("<i4", copy=False).tobytes()


def unpack_table(data: bytes) -> Table:
    return np.frombuffer(data, "<i4").reshape(-1, COLUMNS).astype(np.int32)


def _numbers(cells: bytes) -> NDArray[np.int64]:
    """Each nibble holds three bits of a number, lowest first, and a fourth if more follow."""
    nibbles = _NIBBLES.take(np.frombuffer(cells, np.uint8), axis=0).ravel()
    ends = (nibbles < 8).nonzero()[0] + 1
    starts = np.concatenate(([0], ends[:-1]))
    places = np.arange(len(nibbles)) - starts.repeat(ends - starts)
    return np.add.reduceat((nibbles & 7) << 3 * places, starts)


def _signed(zigzag: NDArray[np.int64]) -> Table:
    return ((zigzag >> 1) ^ -(zigzag & 1)).astype(np.int32)


def writes(cells: bytes) -> tuple[NDArray[np.int64], Table]:
    """The places and values of a frame's writes."""
    return _changes(cells, b"")[:2]


@lru_cache(maxsize=16)  # A load test's bots in one room all get the same frame.
def _changes(cells: bytes, motion: bytes) -> tuple[NDArray[np.int64], Table, Table]:
    """The places and values of the writes, and each occupied row's four steps."""
    numbers = _numbers(cells)
    writes_end = 2 * int(numbers[::2].argmin())  # Writes are pairs, and a gap of 0 ends them.
    codes = _CODES.take(np.frombuffer(motion, np.uint8), axis=0).ravel()
    escapes = (codes == ESCAPE).nonzero()[0]
    codes[escapes] += numbers[writes_end + 1 :][: len(escapes)]
    signed = _signed(np.concatenate((numbers[1:writes_end:2], codes)))
    values, steps = signed[: writes_end // 2], signed[writes_end // 2 :]
    return numbers[:writes_end:2].cumsum() - 1, values, steps.reshape(-1, 4).T


def advance(table: Table, cells: bytes, motion: bytes) -> Table:
    """Apply one tick's changes, in place unless the table must grow."""
    places, values, steps = _changes(cells, motion)
    if len(places):
        table = grown(table, places.item(-1) // COLUMNS + 1)
        table.put(places, values)
    occupied = table[:, ID].nonzero()[0]
    rows = table.take(occupied, axis=0)
    velocities, positions = rows.T[VX:], rows.T[X:FACING]
    # Left to choose the order, numpy would loop over the rows, three cells at a time.
    np.add(velocities, steps[:3], out=velocities, order="C")
    np.add(positions, velocities, out=positions, order="C")
    rows[:, FACING] += steps[3]
    table.view(_ROW).put(occupied, rows.view(_ROW))
    return table


def players(table: Table, seats: int) -> list[dict[str, Any]]:
    """The players in a table, by name and in plain units."""
    return [
        {"seat": seat, **_body(row, PLAYER_STATES, ANGLE_STEPS)}
        for seat, row in enumerate(table[:seats].tolist())
        if row[ID]
    ]


def enemies(table: Table, seats: int, names: Names) -> list[dict[str, Any]]:
    """The enemies in a table, by name and in plain units."""
    return [
        {"id": row[ID], "kind": names.words[row[KIND]], **_body(row, ENEMY_STATES, FACING_STEPS)}
        for row in table[seats:].tolist()
        if row[ID]
    ]


def _body(row: list[int], states: tuple[str, ...], facing_steps: int) -> dict[str, Any]:
    return {
        "position": to_metres(row[X:FACING]),
        "facing": row[FACING] * 360 / facing_steps,
        "health": row[HEALTH],
        "state": states[row[STATE]],
    }
