"""Whether a body touches an object, and a grid that rules out most pairs at once.

The grid has a bit mask for each metre of x and one for each metre of z, and wraps round. Whatever
is near a point has its bit in both of that point's masks.
"""

import math

import numpy as np

from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.queries import length
from hordehost_world.nav.solid import Vector

GRID_BITS = 62
TOUCH_HEIGHT_M = 0.25
"""A body touches what is this far above or below it, as on a slope."""
_CELLS = 256


def new_grid() -> Array:
    return np.zeros((2, _CELLS), np.int64)


@kernel
def mark(grid: Array, bit: int, x: float, z: float, reach_m: float) -> None:
    for axis in range(2):
        middle = z if axis else x
        first = math.floor(middle - reach_m)
        for cell in range(first, min(math.floor(middle + reach_m) + 1, first + _CELLS)):
            grid[axis, cell & (_CELLS - 1)] |= 1 << bit


@inline_kernel
def marks_at(grid: Array, x: float, z: float) -> int:
    return int(grid[0, math.floor(x) & (_CELLS - 1)] & grid[1, math.floor(z) & (_CELLS - 1)])


@kernel
def gap_m(row: Record, kind: Record, at: Vector, height_m: float, slack_m: float) -> float:
    """From an upright line to an object's box, seen from above.

    It is infinite if the line is more than `slack_m` above or below the box.
    """
    if not -height_m - slack_m <= at[1] - row["y_m"] <= kind["height_m"] + slack_m:
        return math.inf
    sin, cos = direction(row["yaw"] / ANGLE_STEPS)
    dx, dz = at[0] - row["x_m"], at[2] - row["z_m"]
    aside_m = abs(dx * cos - dz * sin) - kind["half_x_m"]
    ahead_m = abs(dx * sin + dz * cos) - kind["half_z_m"]
    return length(max(aside_m, 0.0), max(ahead_m, 0.0))
