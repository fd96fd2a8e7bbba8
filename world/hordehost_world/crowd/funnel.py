"""The funnel algorithm: the next corner of the corridor that a flow field gives a body."""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.search import BY_LINK
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import barred, closest_on, cross, inside, is_shut, length

LOOK_AHEAD_EDGES = 24
_COMPARE_EDGES = 10
"""Within this many edges of the goal, a body measures other edges out of its polygon too."""
_SAVING_MIN_M = 0.1
_ON_EDGE_M = 0.005

# How a look along a route ends.
_AT_GOAL = 0
_AT_CORNER = 1
_STILL_OPEN = 2


class Corridor(NamedTuple):
    """A field, the goal that it leads toward, and the size of the body that follows it."""

    steps: Array
    poly: np.int64
    x: np.float64
    z: np.float64
    min_gap_m: np.float64
    swing_m: np.float64
    """How wide of a corner to steer."""


@inline_kernel
def next_corner(
    ground: Ground, corridor: Corridor, poly: int, x: float, z: float
) -> tuple[bool, float, float]:
    """Whether the goal is in view from another polygon, and the point to walk toward."""
    index = _exit(ground, corridor, poly, x, z)
    end, _, dx, dz, other_x, other_z = _funnel(ground, corridor, index, x, z, LOOK_AHEAD_EDGES)
    if end == _AT_GOAL:
        return True, corridor.x, corridor.z
    if end == _STILL_OPEN:
        return False, x + (dx + other_x) / 2.0, z + (dz + other_z) / 2.0
    # Swing wide of the corner, but by no more than half of the view.
    spread, ahead = cross(dx, dz, other_x, other_z), dx * other_x + dz * other_z
    share = float(corridor.swing_m) / length(dx, dz)
    if abs(spread) < 2.0 * share * ahead:
        share = 0.5 * abs(spread) / ahead
    share = math.copysign(share, spread)
    return False, x + dx - share * dz, z + dz + share * dx


@inline_kernel
def _edge_on(ground: Ground, corridor: Corridor, poly: int) -> int:
    """The edge by which the field leaves a polygon, or -1 where it ends."""
    step = corridor.steps[poly]
    return (
        -1 if poly == corridor.poly or step >= BY_LINK else int(ground.polys[poly]["first"] + step)
    )


@inline_kernel
def _exit(ground: Ground, corridor: Corridor, poly: int, x: float, z: float) -> int:
    """The best edge by which to leave a polygon from this point in it.

    A field runs from centre to centre, which among large polygons can be the longer route.
    The lengths compared here are real ones, so a body never wavers between two routes.
    """
    best = usual = _edge_on(ground, corridor, poly)
    best_m = -1.0
    for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
        edge = ground.edges[index]
        if index == usual or barred(ground, edge, corridor.min_gap_m):
            continue
        if _edge_on(ground, corridor, edge["beyond"]) == edge["twin"]:
            continue
        if _ends_soon(ground, corridor, index) and _ends_soon(ground, corridor, usual):
            if best_m < 0.0:
                best_m = _path_length_m(ground, corridor, usual, x, z, _COMPARE_EDGES)
            other_m = _path_length_m(ground, corridor, index, x, z, _COMPARE_EDGES)
            if other_m < best_m - _SAVING_MIN_M:
                best, best_m = index, other_m
    return best


@inline_kernel
def _ends_soon(ground: Ground, corridor: Corridor, index: int) -> bool:
    for _ in range(_COMPARE_EDGES):
        if is_shut(ground, ground.edges[index]["door"]):
            break
        poly = ground.edges[index]["beyond"]
        index = _edge_on(ground, corridor, poly)
        if index < 0:
            return bool(poly == corridor.poly)
    return False


@inline_kernel
def walk_m(ground: Ground, corridor: Corridor, poly: int, x: float, z: float, edges: int) -> float:
    """The length of the walk to a corridor's goal, which the field puts that many edges away."""
    if poly == corridor.poly:
        return length(corridor.x - x, corridor.z - z)
    index = _exit(ground, corridor, poly, x, z)
    return _path_length_m(ground, corridor, index, x, z, max(edges, _COMPARE_EDGES))


@kernel
def _path_length_m(
    ground: Ground, corridor: Corridor, index: int, x: float, z: float, edges: int
) -> float:
    """The length of the walk through an edge and on along the field, for at most those edges."""
    walked_m = 0.0
    for _ in range(edges + 1):
        end, index, dx, dz, _other_x, _other_z = _funnel(ground, corridor, index, x, z, edges + 2)
        if end != _AT_CORNER:
            break
        walked_m, x, z = walked_m + length(dx, dz), x + dx, z + dz
    return walked_m + length(corridor.x - x, corridor.z - z)


@kernel
def _funnel(
    ground: Ground, corridor: Corridor, index: int, x: float, z: float, edges: int
) -> tuple[int, int, float, float, float, float]:
    """Look from a point through an edge and on along the field, until the view closes.

    Returns how the look ends, the corner's edge, and the view's two bounds, the corner first.
    """
    rx = rz = lx = lz = 0.0  # Zero is no bound.
    right = left = poly = -1
    for _ in range(edges):
        if index >= 0:
            edge = ground.edges[index]
            ax, az, bx, bz = edge["x0"] - x, edge["z0"] - z, edge["x1"] - x, edge["z1"] - z
            poly = edge["beyond"]
            if right < 0 and _stands_on(edge, x, z):
                index = _edge_on(ground, corridor, poly)
                continue
        elif poly == corridor.poly:
            ax, az = bx, bz = corridor.x - x, corridor.z - z
        else:
            break
        past_left, past_right = cross(ax, az, lx, lz) < 0.0, cross(rx, rz, bx, bz) < 0.0
        # Past both bounds, the route doubles back behind us, and so about the nearer one.
        if past_left and not (past_right and rx * rx + rz * rz < lx * lx + lz * lz):
            return _AT_CORNER, left, lx, lz, rx, rz
        if past_right or index < 0:
            return _AT_CORNER if past_right else _AT_GOAL, right, rx, rz, lx, lz
        if cross(rx, rz, ax, az) >= 0.0:
            right, rx, rz = index, ax, az
        if cross(bx, bz, lx, lz) >= 0.0:
            left, lx, lz = index, bx, bz
        index = _edge_on(ground, corridor, poly)
    return _STILL_OPEN, right, rx, rz, lx, lz


@inline_kernel
def _stands_on(edge: Record, x: float, z: float) -> bool:
    if inside(edge, x, z) > _ON_EDGE_M * edge["width_m"]:
        return False
    at_x, _, at_z = closest_on(edge, x, z)
    return length(at_x - x, at_z - z) <= _ON_EDGE_M
