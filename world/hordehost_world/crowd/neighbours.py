"""Finding the pairs of bodies that are close enough to separate, with a spatial hash.

The grid's shape follows from the bodies alone, never from the workspace, because it sets the
order in which sums are rounded.
"""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.body import ABSENT, CROSSING, SEEK
from hordehost_world.crowd.scratch import CELLS_PER_BODY, Workspace
from hordehost_world.crowd.separation import resolve_pairs
from hordehost_world.jit import Array, Record, inline_kernel, kernel

_f4 = np.float32
_u8 = np.uint64
"""Unsigned indices spare numba its check for negative ones."""

_COMFORT = _f4(1.21)
"""Bodies start to separate at this multiple of the distance at which they touch."""
_CRAMPED_COMFORT = _f4(0.69)
"""The same near a narrow gap, where a queue would else pass too slowly."""
_LEVEL = _f4(0.6)
"""Bodies whose heights differ by this share of their range are on different ground."""
_STOREY_M = _f4(1.8)
_NEIGHBOURS_MAX, _CANDIDATES_MAX = 32, 512
"""In each row of cells, a mover is paired with at most this many neighbours, out of this many
candidates. That keeps the work linear when a whole wave spawns on one spot."""
_AT_ONCE = 4
_PAIRS_PER_MOVER = 3 * _NEIGHBOURS_MAX + _AT_ONCE
"""The most that listing one mover's three runs can write."""
_ORIGIN_M = 65536.0
_LARGE = 1.3
"""Cells fit bodies of up to this many times the mean radius. Wider ones look further afield."""


class SpatialHash(NamedTuple):
    """The movers of cell c are `cells[c]` up to `cells[c + 1]`."""

    movers: int
    size: int
    stride: int
    """The step between its rows."""
    cell_m: float
    widest_m: float
    """The largest radius of any mover."""
    has_large: bool
    """Whether some mover has a comfort radius of more than half a cell."""


@kernel
def sort(space: Workspace, bodies: Array) -> SpatialHash:
    """Write `places` and `cells`."""
    count, widest_m, total_m = 0, 0.05, 0.0
    for body in bodies:
        if _is_solid(body):
            count += 1
            widest_m, total_m = max(widest_m, body["radius_m"]), total_m + body["radius_m"]
    size, usual_m = 64, min(widest_m, max(_LARGE * total_m / max(count, 1), 0.05))
    while size < CELLS_PER_BODY * count:
        size *= 2
    cell_m = 2.0 * float(_COMFORT) * usual_m
    grid = SpatialHash(count, size, int(math.sqrt(size)) | 1, cell_m, widest_m, widest_m > usual_m)
    cells = space.cells
    for cell in range(size + 1):
        cells[cell] = 0
    owns = cells[size + 1 :]
    for index in range(len(bodies)):
        own = owns[index] = _cell(grid, bodies[index])
        cells[own] += 1
    total = 0
    for cell in range(size + 1):
        total += cells[cell]
        cells[cell] = total
    for index in range(len(bodies)):
        own = _u8(owns[index])
        cells[own] -= 1
        place = space.places[_u8(cells[own])]
        place["body"], place["cell"] = index, own
    return grid


@inline_kernel
def _is_solid(body: Record) -> bool:
    return bool((body["mode"] != ABSENT) & (body["steer_kind"] != CROSSING))


@inline_kernel
def _cell(grid: SpatialHash, body: Record) -> np.uint64:
    """One past the grid's last cell has the bodies that are not solid."""
    cell = (_line(grid, body["x_m"]) + _line(grid, body["z_m"]) * grid.stride) & (grid.size - 1)
    return _u8(cell if _is_solid(body) else grid.size)


@inline_kernel
def _line(grid: SpatialHash, at_m: float) -> int:
    """A column or a row."""
    return int((at_m + _ORIGIN_M) * (1.0 / grid.cell_m))


@inline_kernel
def init_mover(mover: Record, body: Record, index: int, grid: SpatialHash) -> None:
    """Start the mover of the body in slot `index`. Steering adds its desired velocity."""
    mover["x_m"], mover["y_m"], mover["z_m"] = body["x_m"], body["y_m"], body["z_m"]
    mover["vx_mps"], mover["vz_mps"] = body["vx_mps"], body["vz_mps"]
    comfort = _CRAMPED_COMFORT if body["is_cramped"] else _COMFORT
    comfort_m = mover["comfort_m"] = comfort * body["radius_m"]
    mover["near_m"] = min(comfort_m, _f4(grid.cell_m / 2.0))
    mover["rank"] = index if body["mode"] == SEEK else -1 - int(index)
    mover["avoid_x_mps"] = mover["avoid_z_mps"] = mover["pressure"] = mover["contacts"] = 0


@kernel
def separate(space: Workspace, grid: SpatialHash) -> None:
    """Resolve each pair of neighbours once."""
    cells, pairs, size = space.cells, space.pairs, grid.size
    # Listing, filtering and resolving are loops with few branches, much faster than one loop.
    listed = 0
    for index in range(grid.movers):
        cell = int(space.places[index]["cell"])
        # The rest of its own cell and the next one, then three cells of the next row.
        below = (cell + grid.stride - 1) & (size - 1)
        listed = _list(space, listed, index, index + 1, cells[_u8(min(cell + 2, size))])
        listed = _list(space, listed, index, cells[_u8(below)], cells[_u8(min(below + 3, size))])
        wrapped = max(cell + 2, below + 3) - size
        if wrapped > 0:
            listed = _list(space, listed, index, 0, cells[wrapped])
        if listed > len(pairs) - _PAIRS_PER_MOVER or index == grid.movers - 1:
            resolve_pairs(space.movers, pairs[: _keep_close(space.movers, pairs[:listed])])
            listed = 0
    for index in range(grid.movers if grid.has_large else 0):
        if space.movers[index]["comfort_m"] > space.movers[index]["near_m"]:
            _separate_large(space, grid, index)


@inline_kernel
def _list(space: Workspace, listed: int, index: int, first: int, end: int) -> int:
    """Pair a mover with a run of others. Returns the count of pairs.

    A loop as long as the run would be mispredicted, so it writes a few too many and counts fewer.
    """
    count, done = end - first, 0
    if count > _NEIGHBOURS_MAX:
        return _list_close(space.movers, space.pairs, listed, index, first, end)
    while True:
        for step in range(_AT_ONCE):
            pair = space.pairs[_u8(listed + done + step)]
            pair["a"], pair["b"] = index, first + done + step
        done += _AT_ONCE
        if done >= count:
            return listed + count


@kernel
def _list_close(movers: Array, pairs: Array, listed: int, index: int, first: int, end: int) -> int:
    """For a run too long to list whole, as where small bodies fill cells made for wider ones."""
    a, most = movers[index], listed + _NEIGHBOURS_MAX
    for other in range(_u8(first), _u8(min(end, first + _CANDIDATES_MAX))):
        b, pair = movers[other], pairs[_u8(listed)]
        pair["a"], pair["b"] = index, other
        listed += _are_within(a, b, a["near_m"] + b["near_m"])
        if listed == most:
            break
    return listed


@inline_kernel
def _keep_close(movers: Array, pairs: Array) -> int:
    """Bring the pairs that are close to the front, and count them."""
    kept = _u8(0)
    for index in range(len(pairs)):
        one, other = pairs[index]["a"], pairs[index]["b"]
        a, b = movers[one], movers[other]
        pairs[kept]["a"], pairs[kept]["b"] = one, other
        kept += _u8(_are_within(a, b, a["near_m"] + b["near_m"]))
    return int(kept)


@inline_kernel
def _are_within(a: Record, b: Record, range_m: np.float32) -> bool:
    dx, dz = b["x_m"] - a["x_m"], b["z_m"] - a["z_m"]
    level = abs(b["y_m"] - a["y_m"]) < min(_LEVEL * range_m, _STOREY_M)
    return bool((dx * dx + dz * dz < range_m * range_m) & level)


@inline_kernel
def list_near(space: Workspace, grid: SpatialHash, bodies: Array, slot: int, gap_m: float) -> int:
    """Count the bodies within a gap of one, and write their slots to `b` of the first `pairs`."""
    body, listed = bodies[slot], 0
    span = int((_COMFORT * (body["radius_m"] + grid.widest_m) + gap_m) / grid.cell_m - 1e-6) + 1
    width = min(2 * span + 1, grid.stride)
    corner = int(_cell(grid, body)) - width // 2 * (grid.stride + 1)
    for row in range(width):
        for column in range(width):
            cell = (corner + row * grid.stride + column) & (grid.size - 1)
            for index in range(space.cells[cell], space.cells[cell + 1]):
                other = space.places[index]["body"]
                range_m = _COMFORT * (body["radius_m"] + bodies[other]["radius_m"]) + _f4(gap_m)
                if other != slot and _are_within(body, bodies[other], range_m):
                    space.pairs[listed]["b"] = other
                    listed += 1
                    if listed == _NEIGHBOURS_MAX:
                        return listed
    return listed


@kernel
def _separate_large(space: Workspace, grid: SpatialHash, index: int) -> None:
    """Pair a large mover with those no wider than itself that were too far to be listed."""
    a, pairs, listed = space.movers[index], space.pairs, 0
    span, own_row = int(2.0 * a["comfort_m"] / grid.cell_m) + 1, _line(grid, a["z_m"])
    for rows in range(-span, span + 1):
        first = int(space.places[index]["cell"]) + rows * grid.stride - span
        for step in range(min(2 * span + 1, grid.size)):
            cell = (first + step) & (grid.size - 1)
            for other in range(space.cells[cell], space.cells[cell + 1]):
                b = space.movers[other]
                if (
                    _are_within(a, b, a["comfort_m"] + b["comfort_m"])
                    and not _are_within(a, b, a["near_m"] + b["near_m"])
                    and (b["comfort_m"], b["rank"]) < (a["comfort_m"], a["rank"])
                    # Rows share cells, since the grid is hashed.
                    and _line(grid, b["z_m"]) == own_row + rows
                ):
                    pairs[listed]["a"], pairs[listed]["b"] = index, other
                    listed += 1
                    if listed == len(pairs):
                        resolve_pairs(space.movers, pairs)
                        listed = 0
    resolve_pairs(space.movers, pairs[:listed])
