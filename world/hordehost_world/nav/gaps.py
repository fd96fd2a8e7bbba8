"""Finding the narrow places of a mesh.

Every gap lies between a jutting corner and the nearest point of another wall. The line across it
seldom follows an edge, so the edges on one side of that line are marked, to the same effect.
"""

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav.ground import Ground, read_only
from hordehost_world.nav.queries import (
    closest_on,
    cross,
    inside,
    length,
    outside,
    sees,
    skip_box,
    trace,
)

_TOUCH_M = 1e-4
_SQUARE = 1e-3
"""Radians. Exported walls are straight only to their last digit."""
_Line = tuple[float, float, float, float]
"""From (x, z), by (dx, dz)."""


def measure_gaps(ground: Ground, widest_m: float) -> Ground:
    """The ground with `gap_m` set on the edges that lead through a gap narrower than `widest_m`."""
    gaps_m = np.full(len(ground.edges), np.inf, np.float32)
    _measure(ground, gaps_m, float(widest_m))
    if np.isinf(gaps_m).all():
        return ground
    edges = ground.edges.copy()
    edges["gap_m"] = gaps_m
    return read_only(ground._replace(edges=edges))


@watched_kernel
def _measure(ground: Ground, gaps_m: Array, widest_m: float) -> None:
    for corner in range(len(ground.edges)):
        edge, index = ground.edges[corner], 1
        if edge["corner"] != corner:
            continue
        x, z, island = edge["x0"], edge["z0"], ground.polys[edge["poly"]]["island"]
        while index:
            box = ground.boxes[index]
            near = max(outside(box, 0, x), outside(box, 2, z)) < widest_m
            if near and outside(box, 3, island) == 0.0:
                if 2 * index < len(ground.boxes):
                    index *= 2
                    continue
                other = ground.polys[box["poly"]]
                for wall in range(other["first"], other["end"]):
                    if _pinches(ground, corner, wall, widest_m):
                        _cut(ground, gaps_m, corner, wall)
            index = skip_box(index)


@inline_kernel
def _pinches(ground: Ground, corner: int, index: int, widest_m: float) -> bool:
    """Whether the ground is narrower between a corner and a wall than just to either side."""
    edges = ground.edges
    wall, leaves = edges[index], edges[corner]
    if wall["beyond"] >= 0:
        return False
    x, _, z = closest_on(wall, leaves["x0"], leaves["z0"])
    dx, dz = x - leaves["x0"], z - leaves["z0"]
    if not (_TOUCH_M < length(dx, dz) < widest_m and _juts(ground, corner, dx, dz)):
        return False
    if _along(wall, dx, dz) > _SQUARE:
        return bool(wall["corner"] == index and _juts(ground, index, -dx, -dz))
    # A wall's end is judged as the start of the next.
    return _along(wall, dx, dz) >= -_SQUARE


@inline_kernel
def _along(edge: Record, dx: float, dz: float) -> float:
    """The cosine of the angle between an edge and a direction."""
    ahead: float = (edge["x1"] - edge["x0"]) * dx + (edge["z1"] - edge["z0"]) * dz
    return ahead / float(edge["width_m"] * length(dx, dz))


@inline_kernel
def _juts(ground: Ground, corner: int, dx: float, dz: float) -> bool:
    """Whether neither wall of a corner comes further in a direction than the corner does."""
    leaves = ground.edges[corner]
    arrives = ground.edges[leaves["arrives"]]
    return _along(leaves, dx, dz) <= _SQUARE and _along(arrives, dx, dz) >= -_SQUARE


@kernel
def _cut(ground: Ground, gaps_m: Array, corner: int, wall: int) -> None:
    """Mark the edges on the shorter side of the polygons that the line across a gap crosses."""
    start, far = ground.edges[corner], ground.edges[wall]
    x, z = start["x0"], start["z0"]
    to_x, _, to_z = closest_on(far, x, z)
    if not sees(ground, start["poly"], x, z, far["poly"], to_x, to_z):
        return
    dx, dz = to_x - x, to_z - z
    poly = trace(ground, start["poly"], x, z, x + 0.01 * dx, z + 0.01 * dz)[1]
    line = x, z, dx, dz
    left_m = _follow(ground, gaps_m, poly, line, 1.0, np.inf)
    right_m = _follow(ground, gaps_m, poly, line, -1.0, np.inf)
    _follow(ground, gaps_m, poly, line, 1.0 if left_m <= right_m else -1.0, length(dx, dz))


@kernel
def _follow(
    ground: Ground, gaps_m: Array, poly: int, line: _Line, side: float, gap_m: float
) -> float:
    """Narrow to `gap_m` the edges on one side of a line. Returns how wide they are together."""
    x, z, dx, dz = line
    total_m, touch = 0.0, _TOUCH_M * length(dx, dz)
    while poly >= 0:
        shape, poly = ground.polys[poly], -1
        for index in range(shape["first"], shape["end"]):
            edge = ground.edges[index]
            if edge["beyond"] < 0:
                continue
            a = cross(dx, dz, edge["x0"] - x, edge["z0"] - z)
            b = cross(dx, dz, edge["x1"] - x, edge["z1"] - z)
            if max(abs(a), abs(b)) <= touch:
                # The line is this edge, and it bounds the side that the polygon is not on.
                aside = side * _along(edge, dx, dz) < 0.0
            else:
                aside = min(side * a, side * b) >= -touch
            if aside:
                total_m += edge["width_m"]
                gaps_m[index] = gaps_m[edge["twin"]] = min(gaps_m[index], gap_m)
            ends_beyond = inside(edge, x + dx, z + dz) < -_TOUCH_M * edge["width_m"]
            if a < -touch and b >= -touch and ends_beyond:
                poly = edge["beyond"]
    return total_m
