"""Finding an object by its id, and whether a body can hit its box."""

import math

import numpy as np

from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, height, length
from hordehost_world.nav.sight import EYE_M, NO_POLY, floor_below, in_sight
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.objects.overlap import gap_m

GONE = -1
"""In place of an object's row."""

_OUTSIDE_M = 0.05
"""A line to a box ends this far from it, so that the box never hides itself."""
_ABOVE_FLOOR_M = 0.1
_CLOSE_M, _STEP_M = 2.5, 0.8
"""A box that is this short a walk away, and this near to that floor, needs no ray."""


@kernel
def find_row(rows: Array, object_id: int) -> int:
    """Of an object that exists, or `GONE`."""
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        if rows[middle]["id"] < object_id:
            low = middle + 1
        else:
            high = middle
    is_there = low < len(rows) and rows[low]["id"] == object_id and not rows[low]["is_gone"]
    return low if is_there else GONE


@kernel
def nearest_point(row: Record, shape: Record, x: float, z: float) -> tuple[float, float]:
    """Seen from above, the point just outside a box that is nearest to (x, z), or that itself."""
    sin, cos = direction(row["yaw"] / ANGLE_STEPS)
    dx, dz = x - row["x_m"], z - row["z_m"]
    half_x_m, half_z_m = shape["half_x_m"] + _OUTSIDE_M, shape["half_z_m"] + _OUTSIDE_M
    aside_m = min(max(dx * cos - dz * sin, -half_x_m), half_x_m)
    ahead_m = min(max(dx * sin + dz * cos, -half_z_m), half_z_m)
    return row["x_m"] + aside_m * cos + ahead_m * sin, row["z_m"] - aside_m * sin + ahead_m * cos


@inline_kernel
def flat_gap_m(row: Record, shape: Record, x: float, z: float) -> float:
    """From a point to a box, seen from above."""
    return gap_m(row, shape, (float(x), np.float64(row["y_m"]), float(z)), 0.0, math.inf)


@inline_kernel
def body_gap_m(row: Record, shape: Record, kind: Record, at: Vector, range_m: float) -> float:
    """The same from an enemy's axis. It is infinite if the box is `range_m` too high or too low."""
    return gap_m(row, shape, at, kind["lift_m"] + kind["height_m"], range_m)


@inline_kernel
def aim_point(row: Record, shape: Record, at: Vector) -> Vector:
    """Where on a box a body aims, given its feet."""
    x, z = nearest_point(row, shape, at[0], at[2])
    rise_m = max(min(at[1] + EYE_M - row["y_m"], shape["height_m"]), _ABOVE_FLOOR_M)
    return x, row["y_m"] + rise_m, z


@kernel
def sees_box(ground: Ground, poly: int, at: Vector, row: Record, shape: Record) -> bool:
    """Whether a body with its feet `at` has a line to the nearest part of a box."""
    x, y, z = aim_point(row, shape, at)
    if poly != NO_POLY and length(x - at[0], z - at[2]) < _CLOSE_M:
        share, end = cast(ground, poly, at[0], at[2], x, z)
        if share == 1.0 and abs(height(ground, end, x, z) - row["y_m"]) < _STEP_M:
            return True
    eye = at[0], at[1] + EYE_M, at[2]
    return in_sight(ground, poly, eye, floor_below(ground, x, y, z)[0], (x, y, z))


@kernel
def can_hit(
    ground: Ground, poly: int, at: Vector, kind: Record, row: Record, shape: Record, range_m: float
) -> bool:
    """Whether an enemy of a kind, standing `at`, has a box within a range and in sight."""
    is_in_range = body_gap_m(row, shape, kind, at, range_m) < range_m
    return is_in_range and sees_box(ground, poly, at, row, shape)
