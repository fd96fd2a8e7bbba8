"""The one 3D ray, for shots, projectiles, sight and cover.

Floors, shut doors, solid objects and the collision mesh stop it. With no collision mesh, so does
each hole in the navmesh, except the strip that a baker leaves bare along a ledge.
"""

import math
from typing import NamedTuple

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import (
    AT_BOX_M,
    SKIN_M,
    box_axes,
    box_depth,
    contains,
    cross,
    height,
    inside,
    length,
    outside,
    skip_box,
    trace,
)
from hordehost_world.nav.solid import Vector, hits_box, solid_share, triangle_share

EYE_M = 1.5
"""How far above its feet a player looks and shoots from."""
NO_POLY = -1
"""The polygon of a point that need not be over the mesh."""

NOTHING, FLOOR, WALL, DOOR, SOLID = range(5)
"""What a ray hits. A `WALL` is the rim of a hole, and `SOLID` the collision mesh."""

_LEDGE_M = 2.5
"""The widest bare strip between an upper and a lower floor."""
_STEP_M = 0.8
"""Floors that differ by less are level, so what parts them is a wall, as round a raised house."""
_PROBE_M = 0.2
_PROBES_MAX = 128
_AT_DOOR_M = 0.005
"""A point this near to a door is on the side that its polygon is on."""
_ONWARD = -2
"""In place of the polygon of a line's end: nothing stands there, and the ray would go on."""


class RayHit(NamedTuple):
    distance_m: float
    """From the start. With `NOTHING`, the whole length."""
    surface: int
    number: int
    """The polygon of a `FLOOR`, the edge of a `WALL`, or the row of a `DOOR` or box. Else -1."""


@kernel
def cast_ray(ground: Ground, poly: int, start: Vector, end: Vector) -> RayHit:
    """The first thing on the way to `end`, from a point above `poly`, or with `NO_POLY` any."""
    share, surface, number = _cast(ground, poly, start, _ONWARD, end)
    span_m = length(length(end[0] - start[0], end[2] - start[2]), end[1] - start[1])
    return RayHit(share * span_m, surface, number)


@kernel
def in_sight(ground: Ground, poly_a: int, a: Vector, poly_b: int, b: Vector) -> bool:
    """Whether nothing stands between two points, each above its polygon or `NO_POLY`."""
    return surface_between(ground, poly_a, a, poly_b, b) == NOTHING


@inline_kernel
def surface_between(ground: Ground, poly_a: int, a: Vector, poly_b: int, b: Vector) -> int:
    """`NOTHING` if two points are `in_sight`, or else any surface that parts them."""
    # Looking down from the higher floor gives both ends the same answer.
    if _floor_of(ground, poly_a, a) < _floor_of(ground, poly_b, b):
        poly_a, a, poly_b, b = poly_b, b, poly_a, a
    return _cast(ground, poly_a, a, poly_b, b)[1]


@inline_kernel
def is_clear(ground: Ground, a: Vector, b: Vector) -> bool:
    """Whether two points in the air are in sight. Holes in the navmesh do not part them."""
    return in_sight(ground, NO_POLY, a, NO_POLY, b)


@kernel
def _cast(ground: Ground, poly_a: int, a: Vector, poly_b: int, b: Vector) -> tuple[float, int, int]:
    """A `RayHit` with a share of the line. Unless `poly_b` is `_ONWARD`, any hit will do."""
    ray, any_hit = (b[0] - a[0], b[1] - a[1], b[2] - a[2]), poly_b != _ONWARD
    first, surface, number = 1.0, NOTHING, -1
    if not len(ground.solid) and not (any_hit and poly_a == NO_POLY):
        share, wall = _first_wall(ground, poly_a, a, poly_b, b)
        if wall >= 0:
            first, surface, number = share, WALL, wall
    for door in range(len(ground.doors)):
        row = ground.doors[door]
        if row["shut"]:
            if row["object"]:
                share = box_share(row, a, b, any_hit)
            else:
                share = door_share(ground, row, poly_a, a, poly_b, b)
            if share <= first:
                first, surface, number = share, DOOR, door
    if any_hit and surface != NOTHING:
        return first, surface, number
    share, poly = _first_floor(ground, a, ray, first)
    if poly >= 0:
        first, surface, number = share, FLOOR, poly
    if len(ground.solid) and not (any_hit and poly >= 0):
        share = solid_share(ground.solid, a, ray, first, any_hit)
        if share <= first:
            return share, SOLID, -1
    return first, surface, number


@inline_kernel
def _floor_of(ground: Ground, poly: int, at: Vector) -> float:
    return -math.inf if poly == NO_POLY else height(ground, poly, at[0], at[2])


@inline_kernel
def door_share(
    ground: Ground, door: Record, poly_a: int, a: Vector, poly_b: int, b: Vector
) -> float:
    """The share of a line at which it goes through a door, shut or not. Infinite if it does not."""
    before, after = _side_of(ground, door, poly_a, a), _side_of(ground, door, poly_b, b)
    if poly_b == _ONWARD:
        after = before + after - _side_of(ground, door, NO_POLY, a)
    if (before < 0.0) == (after < 0.0):
        return math.inf
    share = before / (before - after)
    x, y, z = _between(a, b, share)
    wide_x, wide_z = door["x1"] - door["x0"], door["z1"] - door["z0"]
    width_m = length(wide_x, wide_z)
    along_m = ((x - door["x0"]) * wide_x + (z - door["z0"]) * wide_z) / width_m
    within = -_AT_DOOR_M <= along_m <= width_m + _AT_DOOR_M
    return share if within and door["low_m"] <= y <= door["high_m"] else math.inf


@inline_kernel
def box_share(box: Record, a: Vector, b: Vector, may_end_there: bool) -> float:
    """The share of a line at which it enters a solid object. Infinite if it does not."""
    reach_m = box["half_x_m"] + box["half_z_m"]
    if not min(a[0], b[0]) - reach_m <= box["x"] <= max(a[0], b[0]) + reach_m:
        return math.inf
    if not min(a[2], b[2]) - reach_m <= box["z"] <= max(a[2], b[2]) + reach_m:
        return math.inf
    low_m, high_m = box["low_m"], box["high_m"]
    is_level = low_m - AT_BOX_M <= b[1] <= high_m + AT_BOX_M
    if may_end_there and is_level and box_depth(box, b[0], b[2]) >= -AT_BOX_M:
        return math.inf
    return prism_share(box, 0.0, low_m, high_m, a, b)


@kernel
def prism_share(
    box: Record, margin_m: float, low_m: float, high_m: float, a: Vector, b: Vector
) -> float:
    """The same for a box that is wider by a margin, and between these heights."""
    aside, ahead = box_axes(box, a[0] - box["x"], a[2] - box["z"])
    by_x, by_z = box_axes(box, b[0] - a[0], b[2] - a[2])
    enters, leaves = -math.inf, 1.0
    for at, by, half in (
        (aside, by_x, box["half_x_m"] + margin_m),
        (ahead, by_z, box["half_z_m"] + margin_m),
        (a[1] - (low_m + high_m) / 2.0, b[1] - a[1], (high_m - low_m) / 2.0),
    ):
        scale = 1.0 / (by if by != 0.0 else 1e-30)
        near, far = (-half - at) * scale, (half - at) * scale
        enters, leaves = max(enters, min(near, far)), min(leaves, max(near, far))
    return enters if 0.0 <= enters <= leaves else math.inf


@inline_kernel
def _side_of(ground: Ground, door: Record, poly: int, at: Vector) -> float:
    """How far a point is to the left of a door, times the door's width."""
    wide_x, wide_z = door["x1"] - door["x0"], door["z1"] - door["z0"]
    side = cross(wide_x, wide_z, at[0] - door["x0"], at[2] - door["z0"])
    if poly < 0 or abs(side) >= _AT_DOOR_M * (abs(wide_x) + abs(wide_z)):
        return side
    middle = ground.polys[poly]
    return 1e-9 * cross(wide_x, wide_z, middle["x"] - door["x0"], middle["z"] - door["z0"])


@inline_kernel
def _first_floor(ground: Ground, start: Vector, ray: Vector, limit: float) -> tuple[float, int]:
    """The share of a ray at the first floor up to `limit`, and its polygon or -1."""
    poly, index = -1, 1
    while index:
        box = ground.boxes[index]
        if hits_box(box["low"], box["high"], start, ray, limit):
            if 2 * index < len(ground.boxes):
                index *= 2
                continue
            shape = ground.polys[box["poly"]]
            apex = ground.edges[shape["first"]]
            for edge in ground.edges[shape["first"] + 1 : shape["end"] - 1]:
                b, c = (edge["x0"], edge["y0"], edge["z0"]), (edge["x1"], edge["y1"], edge["z1"])
                share = triangle_share((apex["x0"], apex["y0"], apex["z0"]), b, c, start, ray)
                if share <= limit:
                    limit, poly = share, box["poly"]
        index = skip_box(index)
    return limit, poly


@kernel
def _first_wall(ground: Ground, poly: int, a: Vector, poly_b: int, b: Vector) -> tuple[float, int]:
    """The share of a line at the first rim of a hole that is no ledge, and that edge or -1."""
    # Doors have a height, so they are judged apart from the ground.
    polys, edges, boxes, hops, doors, joins, solid = ground
    ground = Ground(polys, edges, boxes, hops, doors[:0], joins, solid)
    done = 0.0
    if poly == NO_POLY:
        done, poly = _first_ground(ground, a, b)
    while done < 1.0:
        x, _, z = _between(a, b, done)
        share, poly, wall = trace(ground, poly, x, z, b[0], b[2])
        if wall < 0:
            break
        at_rim = done + (1.0 - done) * share
        done, poly = _past_ledge(ground, wall, a, poly_b, b, at_rim)
        if poly < 0 and done < 1.0:
            return at_rim, wall
    return 1.0, -1


@kernel
def _first_ground(ground: Ground, a: Vector, b: Vector) -> tuple[float, int]:
    """The share of a line at which it is first over a floor, or 1, and that polygon."""
    done, step = 0.0, _PROBE_M / max(length(b[0] - a[0], b[2] - a[2]), 1e-9)
    while done < 1.0:
        x, y, z = _between(a, b, done)
        poly, _ = floor_below(ground, x, y, z)
        if poly >= 0:
            return done, poly
        done += max(step, done / _PROBES_MAX)
    return 1.0, -1


@inline_kernel
def _past_ledge(
    ground: Ground, wall: int, a: Vector, poly_b: int, b: Vector, done: float
) -> tuple[float, int]:
    """The share of a line at which it is over another floor, and that polygon, after a wall.

    They are 0 and -1 if the wall is no ledge, and 1 and -1 if the line ends in the air before any
    floor.
    """
    in_air, whole = poly_b == NO_POLY, ground.boxes[1]
    if not in_air and whole["high"][1] - whole["low"][1] < _STEP_M:
        return 0.0, -1
    edge, found, found_share = ground.edges[wall], -1, 0.0
    x, lowest_y, z = _between(a, b, done)
    rim_y, run_m = height(ground, edge["poly"], x, z), length(b[0] - a[0], b[2] - a[2])
    if poly_b == _ONWARD:  # What lies past the rim decides, however soon or steeply it ends.
        last = max(1.0, done + (_LEDGE_M + 2.0 * _PROBE_M) / run_m)
    else:
        last, lowest_y = 1.0, -math.inf
    strip = _LEDGE_M * edge["width_m"] / (inside(edge, a[0], a[2]) - inside(edge, b[0], b[2]))
    step = max(_PROBE_M / run_m, min(last - done, last if in_air else strip) / _PROBES_MAX)
    while done < last:
        done = min(done + step, last)
        x, y, z = _between(a, b, done)
        beyond = -inside(edge, x, z) > _LEDGE_M * edge["width_m"]
        if beyond and (found >= 0 or not in_air):
            return found_share, found
        poly, floor_y = floor_below(ground, x, max(y, lowest_y), z)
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
