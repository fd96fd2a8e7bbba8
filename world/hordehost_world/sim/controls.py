"""Players' commands as the rows that kernels take."""

import struct
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import starmap
from operator import attrgetter, itemgetter

import numpy as np

from hordehost_protocol.commands import Claim, Input, Pose
from hordehost_world.jit import Array
from hordehost_world.sim.records import NOBODY

SEAT, SEQ, SEEN_TICK, MOVE_X, MOVE_Z, YAW, FIRE, PITCH, FRACTION, EQUIP, RELOAD, REVIVE = range(12)
"""A seat, then the fields of `Input`. In a tick that has only inputs, rows end here."""
VERB, X_CM, Y_CM, Z_CM, PLACEMENT = range(12, 17)
INPUT, POSE, CLAIM, HIT = range(4)
HITS = X_CM
"""Of a claim: how many rows of hits follow it."""
TARGET, SLOT, TIMES = X_CM, Y_CM, Z_CM
"""Of a hit."""

_INPUT = struct.Struct(f"={VERB}i")
_SCRATCH = np.zeros((64, VERB), np.int32)
_SCRATCH_BYTES = _SCRATCH.data.cast("B")
_FIRST_ROWS = [_SCRATCH[:rows] for rows in range(len(_SCRATCH) + 1)]
_SHARED_WITH_POSE = attrgetter(*Input._fields[Input._fields.index("yaw") :])
_Rows = list[tuple[int, ...]]


def of_inputs(inputs: Sequence[tuple[int, ...]]) -> Array:
    """Good until the next call. For a few rows, `np.array` would cost as much as a small crowd."""
    if len(inputs) > len(_SCRATCH):
        return np.array(inputs, np.int32)
    _SCRATCH_BYTES[: len(inputs) * _INPUT.size] = b"".join(starmap(_INPUT.pack, inputs))
    return _FIRST_ROWS[len(inputs)]


def merged(
    inputs: Sequence[tuple[int, ...]],
    others: Sequence[tuple[int, Pose | Claim]],
    slots: Mapping[int, int],
) -> Array:
    """Inputs, poses and claims in the order that each player sent them."""
    turns: list[tuple[float, _Rows]] = [(row[SEQ], [(*row, INPUT, 0, 0, 0, 0)]) for row in inputs]
    for seat, command in others:
        if isinstance(command, Pose):
            controls = (seat, command.seq, command.tick, 0, 0, *_SHARED_WITH_POSE(command))
            turns.append((command.seq, [(*controls, POSE, *command.position, command.placement)]))
        else:
            turns.append((command.after + 0.5, _claim(seat, command, slots)))
    turns.sort(key=itemgetter(0))
    return np.array([row for _, rows in turns for row in rows], np.int32)


def _claim(seat: int, claim: Claim, slots: Mapping[int, int]) -> _Rows:
    controls, hits = (seat, *Input(0, claim.tick, fraction=claim.fraction)), Counter(claim.hits)
    return [
        (*controls, CLAIM, len(hits), 0, 0, 0),
        *((*controls, HIT, enemy, slots.get(enemy, NOBODY), n, 0) for enemy, n in hits.items()),
    ]
