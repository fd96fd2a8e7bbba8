"""The arrays in which kernels see a navmesh, and how they are derived from its polygons.

A polygon's edges are consecutive and turn from +x toward +z. So "left" of (dx, dz) is (-dz, dx),
and a polygon lies to the left of each of its edges.
"""

import math
from typing import NamedTuple

import numpy as np

from hordehost_protocol.movement import sliding
from hordehost_world.jit import Array, slow_kernel
from hordehost_world.jit.shared import shared_kernel

mark_corners = shared_kernel(sliding.mark_corners, slow_kernel)

POLY = np.dtype(
    [
        ("first", "i4"),  # Its edges are first..end-1.
        ("end", "i4"),
        ("island", "i4"),
        ("region", "i4"),  # It is joined both ways for any link set, whichever doors are shut.
        ("first_hop", "i4"),  # The links that touch it are the hops first_hop..end_hop-1.
        ("end_hop", "i4"),
        ("x", "f8"),  # The mean of its vertices.
        ("y", "f8"),
        ("z", "f8"),
        ("rise_m", "f8"),  # From its lowest vertex to its highest.
    ]
)
EDGE = np.dtype(
    [
        ("x0", "f8"),
        ("z0", "f8"),
        ("x1", "f8"),
        ("z1", "f8"),
        ("width_m", "f8"),
        ("beyond", "i4"),  # The polygon on the other side, or -1 at a wall.
        ("door", "i4"),  # The door that stands on it, or -1.
        ("gap_m", "f4"),  # The width of the narrow place that it leads through, if it does.
        ("twin", "i4"),  # The other polygon's copy of this edge.
        ("poly", "i4"),
        ("corner", "i4"),  # If a path can bend at the start: the wall that starts there. Else -1.
        ("y0", "f8"),
        ("y1", "f8"),
        ("arrives", "i8"),  # For a corner's wall: the wall that ends where it starts.
    ]
)
BOX = np.dtype([("low", "f8", 4), ("high", "f8", 4), ("poly", "i8")])
"""Bounds in x, y, z and island. Box 1 is the root; box n holds boxes 2n and 2n + 1."""
HOP = np.dtype(
    [
        ("x", "f8"),  # Where it starts. It ends where its twin starts.
        ("y", "f8"),
        ("z", "f8"),
        ("via_x", "f8"),  # The first corner of its path, or else where it starts.
        ("via_y", "f8"),
        ("via_z", "f8"),
        ("length_m", "f8"),
        ("poly", "i4"),
        ("twin", "i4"),
        ("link", "i4"),  # Its place in the mesh's `links`.
        ("door", "i4"),  # The door that it goes through, or -1.
        ("kind", "i2"),  # Its place in `LINK_KINDS`.
        ("usable", "u2"),  # A bit for each link set that takes it. Against a one-way link, 0.
        ("has_via", "i4"),
        ("ledge", "i8"),  # Its link's, negated on the way back.
    ]
)
"""One direction of an off-mesh link."""
DOOR = np.dtype(
    [
        ("x0", "f8"),
        ("z0", "f8"),
        ("x1", "f8"),
        ("z1", "f8"),
        ("low_m", "f8"),  # The heights between which it blocks sight.
        ("high_m", "f8"),
        ("shut", "i8"),
        ("key", "i8"),  # The same in every row: a hash of which doors are shut.
        ("either", "i8", 2),  # For a link through two doors: those. A real door has -1.
        ("detour_m", "f8"),  # In a carved ground: what breaking through is worth, if it can be.
        ("object", "i8"),  # The id of the solid object whose box this is, or 0.
        *((field, "f8") for field in ("x", "z", "sin", "cos", "half_x_m", "half_z_m")),
        ("boxes", "i4"),  # In the last row: how many rows are boxes.
        ("has_obstacles", "i4"),  # There too: whether any is a box or a shut door with health.
    ]
)
"""A door or, after all of those, the box of a solid object. A box is shut, and is on no edge."""


class Ground(NamedTuple):
    """A navmesh as kernels take it. Each array costs time on every call from Python."""

    polys: Array
    edges: Array
    boxes: Array
    hops: Array
    doors: Array
    """With `joins`, the only part that differs between rooms."""
    joins: Array
    """The `access` from region to region. Regions with no door or one-way link have no row.

    It has one square table for each link set, side by side."""
    solid: Array
    """The collision mesh. With no rows, each hole in the navmesh is taken for a wall."""


class Polygons(NamedTuple):
    """Polygon i has `sizes[i]` consecutive entries of `corners`, which index `vertices`."""

    vertices: Array
    sizes: Array
    corners: Array

    def owners(self) -> Array:
        """The polygon of each corner."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def firsts(self) -> Array:
        """The place in `corners` at which each polygon starts."""
        return np.cumsum(np.append(0, self.sizes))[:-1]

    def following(self) -> Array:
        """The place in `corners` of each corner's successor round its polygon."""
        places = np.arange(1, len(self.corners) + 1)
        places[np.cumsum(self.sizes) - 1] = self.firsts()
        return places


def build_ground(polygons: Polygons) -> Ground:
    """Link convex, left-turning polygons. The same input gives the same bits everywhere."""
    edges = _edges(polygons)
    polys = _polys(polygons, edges)
    mark_corners(polys, edges)
    groups = flood(polys, edges, edges["beyond"] >= 0, len(polys), math.inf)
    areas = np.bincount(groups[edges["poly"]], fan_areas(polys, edges))
    polys["island"] = polys["region"] = np.argsort(np.argsort(-areas, kind="stable"))[groups]
    hops, doors, joins = np.zeros(0, HOP), np.zeros(0, DOOR), np.zeros((0, 0), np.uint8)
    solid = np.zeros((0, 3, 3), np.float32)
    return read_only(Ground(polys, edges, _boxes(polys, edges), hops, doors, joins, solid))


def read_only(ground: Ground) -> Ground:
    """Make the arrays read-only. To kernels, a writable one would be another type."""
    for array in ground:
        array.setflags(write=False)
    return ground


def fan_areas(polys: Array, edges: Array) -> Array:
    """The ground area between each edge and its polygon's centre."""
    x, z = polys["x"][edges["poly"]], polys["z"][edges["poly"]]
    twice: Array = (edges["x0"] - x) * (edges["z1"] - z) - (edges["z0"] - z) * (edges["x1"] - x)
    return twice / 2.0


def _edges(polygons: Polygons) -> Array:
    starts, ends = polygons.corners, polygons.corners[polygons.following()]
    edges = np.zeros(len(starts), EDGE)
    edges["x0"], edges["y0"], edges["z0"] = polygons.vertices[starts].T
    edges["x1"], edges["y1"], edges["z1"] = polygons.vertices[ends].T
    dx, dz = edges["x1"] - edges["x0"], edges["z1"] - edges["z0"]
    edges["width_m"] = np.sqrt(dx * dx + dz * dz)
    edges["poly"] = polygons.owners()
    edges["twin"] = _twins(starts, ends)
    edges["beyond"] = np.where(edges["twin"] < 0, -1, edges["poly"][edges["twin"]])
    edges["door"], edges["gap_m"] = -1, math.inf
    return edges


def _twins(starts: Array, ends: Array) -> Array:
    """Pair each edge with its reverse. Where three faces meet, the first each way are paired."""
    keys, firsts = np.unique(starts << 32 | ends, return_index=True)
    reverse = (ends << 32 | starts)[firsts]
    places = np.minimum(np.searchsorted(keys, reverse), len(keys) - 1)
    twins = np.full(len(starts), -1)
    twins[firsts] = np.where(keys[places] == reverse, firsts[places], -1)
    return twins


def _polys(polygons: Polygons, edges: Array) -> Array:
    polys = np.zeros(len(polygons.sizes), POLY)
    polys["first"], polys["end"] = polygons.firsts(), np.cumsum(polygons.sizes)
    for axis in "xyz":
        polys[axis] = np.bincount(edges["poly"], edges[axis + "0"]) / polygons.sizes
    lowest = np.minimum.reduceat(edges["y0"], polys["first"])
    polys["rise_m"] = np.maximum.reduceat(edges["y0"], polys["first"]) - lowest
    polys["y"] = np.where(polys["rise_m"] == 0.0, lowest, polys["y"])
    return polys


@slow_kernel
def flood(polys: Array, edges: Array, crossable: Array, limit: int, reach_m: float) -> Array:
    """Number groups of up to `limit` polygons within reach of a seed, joined by crossable edges."""
    groups = np.full(len(polys), -1)
    queue = np.empty(len(polys), np.int64)
    group = 0
    for seed in range(len(polys)):
        if groups[seed] >= 0:
            continue
        groups[seed], queue[0] = group, seed
        done, count = 0, 1
        while done < count:
            poly = polys[queue[done]]
            done += 1
            for edge in range(poly["first"], poly["end"]):
                beyond = edges[edge]["beyond"]
                if not crossable[edge] or groups[beyond] >= 0 or count == limit:
                    continue
                dx = polys[beyond]["x"] - polys[seed]["x"]
                dz = polys[beyond]["z"] - polys[seed]["z"]
                if dx * dx + dz * dz <= reach_m * reach_m:
                    groups[beyond] = group
                    queue[count] = beyond
                    count += 1
        group += 1
    return groups


def _boxes(polys: Array, edges: Array) -> Array:
    """A balanced tree of bounds. Unlike a grid, it grows linearly whatever the polygons' shapes."""
    leaves = 1 << (len(polys) - 1).bit_length()
    order = np.lexsort((z_order(polys["x"], polys["z"]), polys["island"]))
    points = np.c_[edges["x0"], edges["y0"], edges["z0"], polys["island"][edges["poly"]]]
    boxes = np.zeros(2 * leaves, BOX)
    boxes["poly"] = -1
    boxes["poly"][leaves : leaves + len(polys)] = order
    for name, pick, empty in ("low", np.minimum, math.inf), ("high", np.maximum, -math.inf):
        bounds = boxes[name]
        bounds[:] = empty
        bounds[leaves : leaves + len(polys)] = pick.reduceat(points, polys["first"])[order]
        row = leaves
        while row > 1:
            bounds[row // 2 : row] = pick(bounds[row : 2 * row : 2], bounds[row + 1 : 2 * row : 2])
            row //= 2
    return boxes


def z_order(x: Array, z: Array) -> Array:
    """Keys that sort points which are near each other together."""
    x, z = x - x.min(), z - z.min()
    scale = 0xFFFF / max(x.max(), z.max(), 1.0)
    column, row = (x * scale).astype(np.int64), (z * scale).astype(np.int64)
    code = np.zeros(len(x), np.int64)
    for bit in range(16):
        code |= (column >> bit & 1) << 2 * bit | (row >> bit & 1) << 2 * bit + 1
    return code
