"""Dijkstra's search between polygons' centres, along lines that bend only where they must.

It spreads out from a goal, and leaves in `ways` how each polygon is left toward that goal: the
place of an edge within the polygon, or `BY_HOP` plus the place of a hop, or one of the marks below.
"""

from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import push
from hordehost_world.nav.queries import cross, is_shut, length

WAY = np.uint16
BY_HOP = 256
ARRIVED = 0xFFFE
UNREACHED = 0xFFFF

# What is added to the length of a route. Any open way beats a squeeze, and that a shut door.
_SQUEEZE_M = 1e4
_SHUT_M = 1e8
_HOP_M = 1.0

REACH = np.dtype(
    [(name, "f8") for name in ("x", "z", "walked_m", "rx", "rz", "lx", "lz", "total_m")]
)
"""The last bend before a polygon and the distance to it, the right and left bounds of the view
from there into the polygon, and the distance to the polygon's centre."""


class FieldSearch(NamedTuple):
    ways: Array
    reach: Array
    heap: Array


@inline_kernel
def penalty_m(ground: Ground, door: int, narrow: bool) -> float:
    return _SHUT_M * is_shut(ground, door) + _SQUEEZE_M * narrow


@kernel
def begin(ground: Ground, search: FieldSearch, goal: int) -> int:
    """Queue the goal. Like those below, it returns the length of the queue."""
    centre = ground.polys[goal]
    return _relax(
        ground, search, 0, goal, ARRIVED, (centre["x"], centre["z"], 0.0, 0.0, 0.0, 0.0, 0.0)
    )


@inline_kernel
def is_settled(search: FieldSearch, poly: int) -> bool:
    return bool(search.ways[poly] != UNREACHED and search.heap[poly]["place"] == 0)


@inline_kernel
def through_edge(
    ground: Ground, search: FieldSearch, queued: int, view: Record, edge: Record, penalty: float
) -> int:
    """Queue the polygon beyond an edge, given the reach of the one before it."""
    centre = ground.polys[edge["beyond"]]
    x, z, walked_m, rx, rz, lx, lz = _look_through(view, edge, centre["x"], centre["z"])
    bend = (x, z, walked_m + penalty, rx, rz, lx, lz)
    return _relax(ground, search, queued, edge["beyond"], edge["twin"] - centre["first"], bend)


@kernel
def along_hop(
    ground: Ground, search: FieldSearch, queued: int, view: Record, landing: Record
) -> int:
    """Queue the polygon from which a link leads to this end of it."""
    hop = ground.hops[landing["twin"]]
    walked_m = view["walked_m"] + length(landing["x"] - view["x"], landing["z"] - view["z"])
    bend = (hop["x"], hop["z"], walked_m + hop["length_m"] + _HOP_M, 0.0, 0.0, 0.0, 0.0)
    way = BY_HOP + landing["twin"] - ground.polys[hop["poly"]]["first_hop"]
    return _relax(ground, search, queued, hop["poly"], way, bend)


_Bend = tuple[float, float, float, float, float, float, float]
"""The first fields of a `REACH`."""


@inline_kernel
def _relax(
    ground: Ground, search: FieldSearch, queued: int, poly: int, way: int, bend: _Bend
) -> int:
    centre, best = ground.polys[poly], search.reach[poly]
    total_m = bend[2] + length(centre["x"] - bend[0], centre["z"] - bend[1])
    if search.ways[poly] != UNREACHED and total_m >= best["total_m"]:
        return queued
    best["x"], best["z"], best["walked_m"], best["rx"], best["rz"], best["lx"], best["lz"] = bend
    best["total_m"], search.ways[poly] = total_m, way
    return push(search.heap, queued, poly, total_m)


@inline_kernel
def _look_through(view: Record, edge: Record, to_x: float, to_z: float) -> _Bend:
    """Narrow a view to an edge, and move its bend to the bound that hides a point, if one does."""
    x, z, rx, rz, lx, lz = view["x"], view["z"], view["rx"], view["rz"], view["lx"], view["lz"]
    if cross(rx, rz, edge["x0"] - x, edge["z0"] - z) >= 0.0:
        rx, rz = edge["x0"] - x, edge["z0"] - z
    if cross(edge["x1"] - x, edge["z1"] - z, lx, lz) >= 0.0:
        lx, lz = edge["x1"] - x, edge["z1"] - z
    past_right, past_left = cross(rx, rz, to_x - x, to_z - z), cross(to_x - x, to_z - z, lx, lz)
    if past_right >= 0.0 and past_left >= 0.0:
        return x, z, view["walked_m"], rx, rz, lx, lz
    right_m, left_m = length(rx, rz), length(lx, lz)
    if past_right < 0.0 and (past_left >= 0.0 or right_m < left_m):
        return x + rx, z + rz, view["walked_m"] + right_m, 0.0, 0.0, 0.0, 0.0
    return x + lx, z + lz, view["walked_m"] + left_m, 0.0, 0.0, 0.0, 0.0
