"""Evenly spaced points along the boundary of a mesh, however finely its edges are cut."""

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.ground import Ground

EDGE_POINT = np.dtype(
    [("x", "f8"), ("z", "f8"), ("out_x", "f8"), ("out_z", "f8"), ("poly", "i8"), ("side", "i8")]
)
"""With the unit vector that leads off the mesh there. A side is a nearly straight run of walls."""

_STRAIGHT = 0.85
"""The least cosine between a side's first wall and any other."""
_SIDE_MIN_M = 0.2


def edge_points(ground: Ground, spacing_m: float) -> Array:
    """Each side gets at least one, and none is at a corner."""
    order, sides = _sides(ground)
    walls = ground.edges[order]
    lengths_m, ends_m = np.bincount(sides, walls["width_m"]), np.cumsum(walls["width_m"])
    counts = np.maximum(np.rint(lengths_m / spacing_m), 1).astype(int) * (lengths_m >= _SIDE_MIN_M)
    side = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(side)) - (np.cumsum(counts) - counts)[side]
    along_m = np.cumsum(lengths_m)[side] - lengths_m[side] * (1.0 - (places + 0.5) / counts[side])
    which = np.searchsorted(ends_m, along_m)
    wall, back_m = walls[which], ends_m[which] - along_m
    dx, dz = _headings(wall)
    points = np.zeros(len(side), EDGE_POINT)
    points["x"], points["z"] = wall["x1"] - back_m * dx, wall["z1"] - back_m * dz
    points["out_x"], points["out_z"], points["poly"], points["side"] = dz, -dx, wall["poly"], side
    return points


def _headings(edges: Array) -> tuple[Array, Array]:
    width_m = np.maximum(edges["width_m"], 1e-9)
    return (edges["x1"] - edges["x0"]) / width_m, (edges["z1"] - edges["z0"]) / width_m


def _sides(ground: Ground) -> tuple[list[int], list[int]]:
    """The walls in their order round each boundary, and the side of each."""
    walls = np.flatnonzero(ground.edges["beyond"] < 0)
    following, (dx, dz) = _following_walls(ground, walls), _headings(ground.edges[walls])
    straightness = dx * dx[following] + dz * dz[following]
    sharpest_first = following[np.argsort(straightness, kind="stable")].tolist()
    after, headings = following.tolist(), np.c_[dx, dz].tolist()
    order, sides, side, is_done = [], [], -1, [False] * len(walls)
    for wall in sharpest_first:
        side_x = side_z = 0.0
        while not is_done[wall]:
            x, z = headings[wall]
            if x * side_x + z * side_z < _STRAIGHT:
                side, side_x, side_z = side + 1, x, z
            order.append(wall)
            sides.append(side)
            is_done[wall], wall = True, after[wall]
    return walls[order].tolist(), sides


def _following_walls(ground: Ground, walls: Array) -> Array:
    """For each wall, the place among them of the one that starts where it ends."""
    twins, nexts = ground.edges["twin"], np.arange(1, len(ground.edges) + 1)
    nexts[ground.polys["end"] - 1] = ground.polys["first"]
    following = nexts[walls]
    turning = np.arange(len(walls))
    while len(turning := turning[twins[following[turning]] >= 0]):
        following[turning] = nexts[twins[following[turning]]]
    places: Array = np.searchsorted(walls, following)
    return places
