"""Keeping bodies apart, on a hashed grid.

The grid's shape follows from the bodies alone, never from the workspace, because it sets the
order in which sums are rounded.
"""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.body import ABSENT, CROSSING, SEEK
from hordehost_world.crowd.scratch import CELLS_PER_BODY, Workspace
from hordehost_world.jit import Array, Record, inline_kernel, kernel

_f4 = np.float32

_COMFORT = 1.15
"""Bodies start to make room at this multiple of the distance at which they touch."""
_LEVEL = _f4(0.6)
"""Bodies whose heights differ by this share of their range are on different ground."""
_STOREY_M = _f4(1.8)
_SPRING_PER_S = _f4(23.0)
_DAMPING = _f4(5.0)
_DRAG = _f4(0.8)
_BRAKE = _f4(0.5)
"""These trade overlap against pace and smoothness. `bench/run crowd` measures the first two."""
_FIRM_DEPTH = _f4(0.7)
"""The share of their range by which two bodies overlap when they heed each other fully."""
_YIELD_PER_MPS = _f4(0.045)
_YIELD_BIAS_MAX = _f4(0.3)
_CONTEST_MPS, _CONTEST_SHARE = _f4(2.0), _f4(0.6)
"""Bodies that each press on at that speed, or that share of their own, contest a place fully."""
_NEIGHBOURS_MAX = 24
"""For each row of cells. It keeps the work linear when a whole wave spawns on one spot."""
_ORIGIN_M = 65536.0
_GIANT = 1.3
"""Cells fit bodies of up to this many times the mean radius. Wider ones look further afield."""


class Grid(NamedTuple):
    """The movers of cell c are `cells[c]` up to `cells[c + 1]`."""

    movers: int
    size: int
    stride: int
    """The step between its rows."""
    cell_m: float
    has_giants: bool
    """Whether some mover needs more room than a cell gives."""


@kernel
def gather(space: Workspace, bodies: Array) -> Grid:
    """Sort the bodies that take up room into `movers`."""
    count, widest_m, total_m = 0, 0.05, 0.0
    for body in bodies:
        if _takes_room(body):
            count += 1
            widest_m, total_m = max(widest_m, body["radius_m"]), total_m + body["radius_m"]
    size, usual_m = 64, min(widest_m, max(_GIANT * total_m / max(count, 1), 0.05))
    while size < CELLS_PER_BODY * count:
        size *= 2
    stride, cell_m = int(math.sqrt(size)) | 1, 2.0 * _COMFORT * usual_m
    cells, per_m = space.cells, 1.0 / cell_m
    for cell in range(size + 1):
        cells[cell] = 0
    for body in bodies:
        if _takes_room(body):
            cells[_cell(body, per_m, size, stride)] += 1
    total = 0
    for cell in range(size + 1):
        total += cells[cell]
        cells[cell] = total
    for index in range(len(bodies)):
        body = bodies[index]
        if _takes_room(body):
            cell = _cell(body, per_m, size, stride)
            cells[cell] -= 1
            _enlist(space.movers[cells[cell]], body, index, cell, usual_m)
    return Grid(count, size, stride, cell_m, widest_m > usual_m)


@inline_kernel
def _takes_room(body: Record) -> bool:
    return bool((body["mode"] != ABSENT) & (body["aim"] != CROSSING))


@inline_kernel
def _cell(body: Record, per_m: float, size: int, stride: int) -> int:
    column, row = int((body["x_m"] + _ORIGIN_M) * per_m), int((body["z_m"] + _ORIGIN_M) * per_m)
    return (column + row * stride) & (size - 1)


@inline_kernel
def _enlist(mover: Record, body: Record, index: int, cell: int, usual_m: float) -> None:
    mover["body"], mover["cell"] = index, cell
    mover["x_m"], mover["y_m"], mover["z_m"] = body["x_m"], body["y_m"], body["z_m"]
    mover["vx_mps"], mover["vz_mps"] = body["vx_mps"], body["vz_mps"]
    mover["room_m"] = _COMFORT * body["radius_m"]
    mover["near_m"] = _COMFORT * min(body["radius_m"], usual_m)
    contest_mps = min(_CONTEST_MPS, _CONTEST_SHARE * body["speed_mps"] + _f4(1e-3))
    mover["contest_per_mps"] = _f4(1) / contest_mps
    mover["shoved"] = body["mode"] == SEEK
    mover["dodge_x_mps"] = mover["dodge_z_mps"] = mover["pressure"] = 0.0
    mover["contacts"] = 0


@kernel
def separate(space: Workspace, grid: Grid) -> None:
    """Have each pair of neighbours meet once. Writes the movers' dodges, pressures and contacts."""
    movers, cells, pairs = space.movers, space.cells, space.pairs
    count, size, stride = grid.movers, grid.size, grid.stride
    # Listing pairs first leaves two loops with few branches, which run much faster than one.
    listed = 0
    for index in range(count):
        cell = movers[index]["cell"]
        # The rest of its own cell and the next one, then three cells of the next row.
        below = (cell + stride - 1) & (size - 1)
        listed = _list(space, listed, index, index + 1, cells[min(cell + 2, size)])
        listed = _list(space, listed, index, cells[below], cells[min(below + 3, size)])
        wrapped = max(cell + 2, below + 3) - size
        if wrapped > 0:
            listed = _list(space, listed, index, 0, cells[wrapped])
        if listed > len(pairs) - 3 * _NEIGHBOURS_MAX or index == count - 1:
            for pair in pairs[:listed]:
                _meet(movers[pair["a"]], movers[pair["b"]])
            listed = 0
    for index in range(count if grid.has_giants else 0):
        if movers[index]["room_m"] > movers[index]["near_m"]:
            _meet_afar(space, grid, movers[index])


@kernel
def _meet_afar(space: Workspace, grid: Grid, a: Record) -> None:
    """Have a giant meet those no wider than itself that were too far to be listed."""
    per_m = 1.0 / grid.cell_m
    span, own_row = int(2.0 * a["room_m"] * per_m) + 1, int((a["z_m"] + _ORIGIN_M) * per_m)
    for rows in range(-span, span + 1):
        first = a["cell"] + rows * grid.stride - span
        for step in range(min(2 * span + 1, grid.size)):
            cell = (first + step) & (grid.size - 1)
            for b in space.movers[space.cells[cell] : space.cells[cell + 1]]:
                dx, dz, range_m = (
                    b["x_m"] - a["x_m"],
                    b["z_m"] - a["z_m"],
                    a["room_m"] + b["room_m"],
                )
                if (
                    (a["near_m"] + b["near_m"]) ** 2 <= dx * dx + dz * dz < range_m * range_m
                    and abs(b["y_m"] - a["y_m"]) < min(_LEVEL * range_m, _STOREY_M)
                    and (b["room_m"], b["body"]) < (a["room_m"], a["body"])
                    # Rows share cells, since the grid is hashed.
                    and int((b["z_m"] + _ORIGIN_M) * per_m) == own_row + rows
                ):
                    _meet(a, b)


@inline_kernel
def _list(space: Workspace, listed: int, index: int, first: int, end: int) -> int:
    """Pair a mover with those in a run that are close to it. Returns the count of pairs."""
    a, most = space.movers[np.uint64(index)], listed + _NEIGHBOURS_MAX
    # Unsigned indices spare numba its check for negative ones.
    for other in range(np.uint64(first), np.uint64(end)):
        if listed == most:
            break
        b, pair = space.movers[other], space.pairs[np.uint64(listed)]
        dx, dz = b["x_m"] - a["x_m"], b["z_m"] - a["z_m"]
        range_m = a["near_m"] + b["near_m"]
        pair["a"], pair["b"] = index, other
        level = abs(b["y_m"] - a["y_m"]) < min(_LEVEL * range_m, _STOREY_M)
        listed += (dx * dx + dz * dz < range_m * range_m) & level
    return listed


@inline_kernel
def _meet(a: Record, b: Record) -> None:
    """Join two bodies by a damped spring, and have them ease off walking into each other."""
    dx, dz, range_m = b["x_m"] - a["x_m"], b["z_m"] - a["z_m"], a["room_m"] + b["room_m"]
    if dx * dx + dz * dz < _f4(1e-12):
        dx = _f4(((a["body"] * 7 + b["body"]) % 16 - 7.5) * 1e-5)
        dz = _f4(((a["body"] + b["body"] * 5) % 16 - 7.5) * 1e-5)
    gap_m = np.sqrt(dx * dx + dz * dz)
    nx, nz, depth_m = dx / gap_m, dz / gap_m, range_m - gap_m
    firmness = min(depth_m / (_FIRM_DEPTH * range_m), _f4(1))
    slip_x, slip_z = firmness * (b["vx_mps"] - a["vx_mps"]), firmness * (b["vz_mps"] - a["vz_mps"])
    spring_mps = _SPRING_PER_S * depth_m - _DAMPING * (slip_x * nx + slip_z * nz)
    a_toward = a["wish_x_mps"] * nx + a["wish_z_mps"] * nz
    b_toward = -b["wish_x_mps"] * nx - b["wish_z_mps"] * nz
    a_share = _yielding(a, b, a_toward, b_toward)
    a_mps = a_share * (spring_mps + _BRAKE * firmness * max(a_toward, _f4(0)))
    b_mps = (_f4(1) - a_share) * (spring_mps + _BRAKE * firmness * max(b_toward, _f4(0)))
    # Matching a neighbour's velocity is what keeps a crush from shaking.
    drag_x, drag_z = _DRAG * slip_x, _DRAG * slip_z
    a["dodge_x_mps"] += drag_x - a_mps * nx
    a["dodge_z_mps"] += drag_z - a_mps * nz
    b["dodge_x_mps"] += b_mps * nx - drag_x
    b["dodge_z_mps"] += b_mps * nz - drag_z
    a["pressure"] += firmness
    b["pressure"] += firmness
    a["contacts"] += 1
    b["contacts"] += 1


@inline_kernel
def _yielding(
    a: Record, b: Record, a_toward_mps: np.float32, b_toward_mps: np.float32
) -> np.float32:
    """The share of making room that falls to a, given how fast each would walk into the other."""
    if not a["shoved"] & b["shoved"]:
        return _f4(a["shoved"])
    # The one behind yields more, so the front of a crowd keeps its pace.
    bias = _YIELD_PER_MPS * (a_toward_mps - b_toward_mps)
    share = _f4(0.5) + min(max(bias, -_YIELD_BIAS_MAX), _YIELD_BIAS_MAX)
    # Two that press on each other would wedge a door for good, so the later slot gives way.
    contest = min(a_toward_mps * a["contest_per_mps"], b_toward_mps * b["contest_per_mps"])
    contest = min(max(contest, _f4(0)), _f4(1))
    return share + contest * (_f4(a["body"] > b["body"]) - share)
