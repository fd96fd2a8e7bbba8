"""Lines of sight in 3D.

Floors, shut doors and the collision mesh block a line. With no collision mesh, so does each hole in
the navmesh, except the strip that a baker leaves bare along a ledge.
"""

import math

from hordehost_world.jit import inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import (
    SKIN_M,
    contains,
    cross,
    height,
    inside,
    length,
    outside,
    skip_box,
    trace,
)
from hordehost_world.nav.solid import Vector, hits_box, hits_solid, hits_triangle

EYE_M = 1.5
"""How far above its feet a player looks and shoots from."""
NO_POLY = -1
"""The polygon of a point that need not be over the mesh."""

_LEDGE_M = 2.5
"""The widest bare strip between an upper and a lower floor."""
_STEP_M = 0.8
"""Floors that differ by less are level, so what parts them is a wall, as round a raised house."""
_PROBE_M = 0.2
_PROBES_MAX = 128
_INSET_M = 0.02


@kernel
def in_sight(ground: Ground, poly_a: int, a: Vector, poly_b: int, b: Vector) -> bool:
    """Whether nothing stands between two points, each above its polygon or `NO_POLY`."""
    if len(ground.doors):
        a, b = _inset(ground, poly_a, a), _inset(ground, poly_b, b)
    # Looking down from the higher floor gives both ends the same answer.
    if _floor_of(ground, poly_a, a) < _floor_of(ground, poly_b, b):
        poly_a, a, poly_b, b = poly_b, b, poly_a, a
    if not (len(ground.solid) or poly_a == NO_POLY or _over_ground(ground, poly_a, a, poly_b, b)):
        return False
    return is_clear(ground, a, b)


@kernel
def is_clear(ground: Ground, a: Vector, b: Vector) -> bool:
    """Whether no floor, shut door or part of the collision mesh is between two points."""
    ray = (b[0] - a[0], b[1] - a[1], b[2] - a[2])
    if _hits_door(ground, a, ray) or _hits_floor(ground, a, ray):
        return False
    return not hits_solid(ground.solid, a, ray)


@inline_kernel
def _floor_of(ground: Ground, poly: int, at: Vector) -> float:
    return -math.inf if poly == NO_POLY else height(ground, poly, at[0], at[2])


@inline_kernel
def _inset(ground: Ground, poly: int, at: Vector) -> Vector:
    """A point a little further into its polygon: whoever leans on a door is on one side of it."""
    if poly == NO_POLY:
        return at
    dx, dz = ground.polys[poly]["x"] - at[0], ground.polys[poly]["z"] - at[2]
    share = _INSET_M / max(length(dx, dz), _INSET_M)
    return at[0] + share * dx, at[1], at[2] + share * dz


@inline_kernel
def _hits_door(ground: Ground, start: Vector, ray: Vector) -> bool:
    for door in ground.doors:
        if not door["shut"]:
            continue
        wide_x, wide_z = door["x1"] - door["x0"], door["z1"] - door["z0"]
        dx, dz = door["x0"] - start[0], door["z0"] - start[2]
        turn = cross(ray[0], ray[2], wide_x, wide_z)
        share, across = cross(dx, dz, wide_x, wide_z) / turn, cross(dx, dz, ray[0], ray[2]) / turn
        y = start[1] + share * ray[1]
        crosses = 0.0 <= share <= 1.0 and -1e-6 <= across <= 1.0 + 1e-6
        if crosses and door["low_m"] <= y <= door["high_m"]:
            return True
    return False


@inline_kernel
def _hits_floor(ground: Ground, start: Vector, ray: Vector) -> bool:
    index = 1
    while index:
        box = ground.boxes[index]
        if hits_box(box["low"], box["high"], start, ray):
            if 2 * index < len(ground.boxes):
                index *= 2
                continue
            shape = ground.polys[box["poly"]]
            apex = ground.edges[shape["first"]]
            for edge in ground.edges[shape["first"] + 1 : shape["end"] - 1]:
                b, c = (edge["x0"], edge["y0"], edge["z0"]), (edge["x1"], edge["y1"], edge["z1"])
                if hits_triangle((apex["x0"], apex["y0"], apex["z0"]), b, c, start, ray):
                    return True
        index = skip_box(index)
    return False


@kernel
def _over_ground(ground: Ground, poly: int, a: Vector, poly_b: int, b: Vector) -> bool:
    """Whether there is ground under the whole of a line, apart from the strips along ledges."""
    # Doors have a height, so they are judged apart from the ground.
    polys, edges, boxes, hops, doors, joins, solid = ground
    ground = Ground(polys, edges, boxes, hops, doors[:0], joins, solid)
    done = 0.0
    while done < 1.0:
        x, _, z = _between(a, b, done)
        share, poly, wall = trace(ground, poly, x, z, b[0], b[2])
        if wall < 0:
            break
        done, poly = _past_ledge(ground, wall, a, b, done + (1.0 - done) * share, poly_b == NO_POLY)
        if poly < 0:
            return done >= 1.0
    return True


@inline_kernel
def _past_ledge(
    ground: Ground, wall: int, a: Vector, b: Vector, done: float, in_air: bool
) -> tuple[float, int]:
    """The share of a line at which it is over another floor, and that polygon, after a wall.

    The polygon is -1 if the wall is no ledge, or if the line ends `in_air` before any floor.
    """
    edge, found, found_share = ground.edges[wall], -1, 0.0
    x, _, z = _between(a, b, done)
    rim_y = height(ground, edge["poly"], x, z)
    step = max(_PROBE_M / length(b[0] - a[0], b[2] - a[2]), (1.0 - done) / _PROBES_MAX)
    while done < 1.0:
        done = min(done + step, 1.0)
        x, y, z = _between(a, b, done)
        beyond = -inside(edge, x, z) > _LEDGE_M * edge["width_m"]
        if beyond and (found >= 0 or not in_air):
            return found_share, found
        poly, floor_y = floor_below(ground, x, y, z)
        if poly < 0:
            continue
        if abs(floor_y - rim_y) < _STEP_M or beyond:
            return 0.0, -1
        if found < 0:
            found, found_share = poly, done
    return (found_share, found) if found >= 0 or not in_air else (1.0, -1)


@inline_kernel
def _between(a: Vector, b: Vector, share: float) -> Vector:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@kernel
def floor_below(ground: Ground, x: float, y: float, z: float) -> tuple[int, float]:
    """The highest polygon under a point, or -1, and its height."""
    found, found_y, index = -1, -math.inf, 1
    while index:
        box = ground.boxes[index]
        if max(outside(box, 0, x), outside(box, 2, z)) <= SKIN_M and box["low"][1] <= y:
            if 2 * index < len(ground.boxes):
                index *= 2
                continue
            if contains(ground, box["poly"], x, z, SKIN_M):
                floor_y = height(ground, box["poly"], x, z)
                if found_y < floor_y <= y:
                    found, found_y = box["poly"], floor_y
        index = skip_box(index)
    return found, found_y
