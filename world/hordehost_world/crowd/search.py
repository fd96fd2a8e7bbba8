"""Dijkstra's search between polygons' centres, along lines that bend only where they must.

It spreads out from a goal, and leaves in `steps` the step out of each polygon toward that goal: the
place of an edge in the polygon, `BY_LINK` plus that of a link end, or one of the marks below.
"""

from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import push
from hordehost_world.nav.queries import cross, is_shut, length

STEP = np.uint16
BY_LINK = 256
ARRIVED = 0xFFFE
UNREACHED = 0xFFFF

# What is added to the length of a route. Any open route beats a squeeze, and that a shut door.
# For a rigid body, which cannot squeeze, a shut door beats a gap that is too narrow.
_SQUEEZE_M = 1e4
_SHUT_M = 1e8
_IMPASSABLE_M = 1e11
_LINK_M = 1.0

REACH = record(x="f8", z="f8", walked_m="f8", rx="f8", rz="f8", lx="f8", lz="f8", total_m="f8")
"""The last bend before a polygon and the distance to it, the right and left bounds of the view
from there into the polygon, and the distance to the polygon's centre."""


class FieldSearch(NamedTuple):
    steps: Array
    reach: Array
    heap: Array


@inline_kernel
def penalty_m(ground: Ground, door: int, narrow: bool, rigid: bool) -> float:
    door_m: float = (ground.doors[door]["detour_m"] or _SHUT_M) if is_shut(ground, door) else 0.0
    return door_m + (_IMPASSABLE_M if rigid else _SQUEEZE_M) * narrow


@kernel
def begin(ground: Ground, search: FieldSearch, goal: int) -> int:
    """Queue the goal. Like those below, it returns the length of the queue."""
    centre = ground.polys[goal]
    bend = (centre["x"], centre["z"], 0.0, 0.0, 0.0, 0.0, 0.0)
    return _relax(ground, search, 0, goal, ARRIVED, bend)


@inline_kernel
def is_settled(search: FieldSearch, poly: int) -> bool:
    return bool(search.steps[poly] != UNREACHED and search.heap[poly]["place"] == 0)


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
def along_link(
    ground: Ground, search: FieldSearch, queued: int, view: Record, landing: Record
) -> int:
    """Queue the polygon from which a link leads to this end of it."""
    end = ground.hops[landing["twin"]]
    walked_m = view["walked_m"] + length(landing["x"] - view["x"], landing["z"] - view["z"])
    walked_m += penalty_m(ground, end["door"], False, False)
    bend = (end["x"], end["z"], walked_m + end["length_m"] + _LINK_M, 0.0, 0.0, 0.0, 0.0)
    step = BY_LINK + landing["twin"] - ground.polys[end["poly"]]["first_hop"]
    return _relax(ground, search, queued, end["poly"], step, bend)


_Bend = tuple[float, float, float, float, float, float, float]
"""The first fields of a `REACH`."""


@inline_kernel
def _relax(
    ground: Ground, search: FieldSearch, queued: int, poly: int, step: int, bend: _Bend
) -> int:
    centre, best = ground.polys[poly], search.reach[poly]
    total_m = bend[2] + length(centre["x"] - bend[0], centre["z"] - bend[1])
    if search.steps[poly] != UNREACHED and total_m >= best["total_m"]:
        return queued
    best["x"], best["z"], best["walked_m"], best["rx"], best["rz"], best["lx"], best["lz"] = bend
    best["total_m"], search.steps[poly] = total_m, step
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
