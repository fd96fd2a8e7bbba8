"""Keeping bodies apart, on a hashed grid.

The grid's shape follows from the bodies alone, never from the workspace, because it sets the
order in which sums are rounded.
"""

import math

import numpy as np

from hordehost_world.crowd.body import ABSENT, SEEK
from hordehost_world.crowd.scratch import CELLS_PER_BODY, Workspace
from hordehost_world.jit import Array, Record, inline_kernel, kernel

_COMFORT = 1.25
"""Bodies start to make room at this multiple of the distance at which they touch."""
_HEADROOM_M = 1.8
_SPRING_PER_S = 6.0
_NEIGHBOURS_MAX = 24
"""For each row of cells. It keeps the work linear when a whole wave spawns on one spot."""
_ORIGIN_M = 65536.0


@kernel
def gather(space: Workspace, bodies: Array) -> tuple[int, int, int]:
    """Sort the bodies that are present into `movers`.

    Returns their count, the grid's size and the step between its rows. The movers of cell c are
    then `cells[c]` up to `cells[c + 1]`.
    """
    count, widest_m = 0, 0.05
    for body in bodies:
        if body["mode"] != ABSENT:
            count += 1
            widest_m = max(widest_m, body["radius_m"])
    size = 64
    while size < CELLS_PER_BODY * count:
        size *= 2
    stride, per_m = int(math.sqrt(size)) | 1, 1.0 / (2.0 * _COMFORT * widest_m)
    cells = space.cells
    for cell in range(size + 1):
        cells[cell] = 0
    for body in bodies:
        if body["mode"] != ABSENT:
            cells[_cell(body, per_m, size, stride)] += 1
    total = 0
    for cell in range(size + 1):
        total += cells[cell]
        cells[cell] = total
    for index in range(len(bodies)):
        body = bodies[index]
        if body["mode"] != ABSENT:
            cell = _cell(body, per_m, size, stride)
            cells[cell] -= 1
            _enlist(space.movers[cells[cell]], body, index, cell)
    return count, size, stride


@inline_kernel
def _cell(body: Record, per_m: float, size: int, stride: int) -> int:
    column, row = int((body["x_m"] + _ORIGIN_M) * per_m), int((body["z_m"] + _ORIGIN_M) * per_m)
    return (column + row * stride) & (size - 1)


@inline_kernel
def _enlist(mover: Record, body: Record, index: int, cell: int) -> None:
    mover["body"], mover["cell"] = index, cell
    mover["x_m"], mover["y_m"], mover["z_m"] = body["x_m"], body["y_m"], body["z_m"]
    mover["radius_m"] = body["radius_m"]
    mover["shoved"] = body["mode"] == SEEK
    mover["dodge_x_mps"] = mover["dodge_z_mps"] = mover["contacts"] = 0.0


@kernel
def separate(space: Workspace, count: int, size: int, stride: int) -> None:
    """Visit each pair of neighbours once. Writes the movers' dodges."""
    movers, cells = space.movers, space.cells
    for index in range(count):
        mover = movers[index]
        cell = mover["cell"]
        # The rest of its own cell and the next one, then three cells of the next row.
        below = (cell + stride - 1) & (size - 1)
        _meet_run(movers, mover, index + 1, cells[min(cell + 2, size)])
        _meet_run(movers, mover, cells[below], cells[min(below + 3, size)])
        wrapped = max(cell + 2, below + 3) - size
        if wrapped > 0:
            _meet_run(movers, mover, 0, cells[wrapped])


@inline_kernel
def _meet_run(movers: Array, a: Record, first: int, end: int) -> None:
    for index in range(first, min(end, first + _NEIGHBOURS_MAX)):
        b = movers[index]
        dx, dz = b["x_m"] - a["x_m"], b["z_m"] - a["z_m"]
        range_m = np.float32(_COMFORT) * (a["radius_m"] + b["radius_m"])
        if dx * dx + dz * dz < range_m * range_m and abs(b["y_m"] - a["y_m"]) < _HEADROOM_M:
            _meet(a, b, dx, dz, range_m)


@inline_kernel
def _meet(a: Record, b: Record, dx: float, dz: float, range_m: float) -> None:
    """Spring two bodies apart, and have the one behind give up walking into the other."""
    if dx == 0.0 and dz == 0.0:
        dx, dz = ((a["body"] * 7 + b["body"]) % 16 - 7.5) * 1e-4, (b["body"] * 5 % 16 - 7.5) * 1e-4
    gap_m = math.sqrt(dx * dx + dz * dz)
    nx, nz = dx / gap_m, dz / gap_m
    depth_m = range_m - gap_m
    a_toward = a["wish_x_mps"] * nx + a["wish_z_mps"] * nz
    b_toward = -(b["wish_x_mps"] * nx + b["wish_z_mps"] * nz)
    firmness = min(depth_m / (0.3 * range_m), 1.0)
    a_yields = min(max(0.5 + 0.25 * (a_toward - b_toward), 0.1), 0.9)
    spring_mps = 2.0 * _SPRING_PER_S * depth_m
    a_mps = a_yields * (spring_mps + firmness * max(a_toward, 0.0))
    b_mps = (1.0 - a_yields) * (spring_mps + firmness * max(b_toward, 0.0))
    a["dodge_x_mps"] -= a_mps * nx
    a["dodge_z_mps"] -= a_mps * nz
    b["dodge_x_mps"] += b_mps * nx
    b["dodge_z_mps"] += b_mps * nz
    a["contacts"] += 1.0
    b["contacts"] += 1.0
