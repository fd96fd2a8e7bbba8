"""How far every place is from one start, on foot. After one search, each answer is a look-up.

The search steps between points on the edges that polygons share. So a distance is that of a real
walk, which is a little longer than the shortest. Doors count as open, and links are not taken.
"""

import math

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel, unchecked
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import HEAP_ENTRY, pop, push
from hordehost_world.nav.mesh import NavMesh, Spot
from hordehost_world.nav.queries import length

_SPACING_M = 1.5
_STEPS_MAX = 32
"""Along one edge. Crossing a polygon takes time in the square of its points."""
_POINT = np.dtype([("x", "f8"), ("z", "f8"), ("walked_m", "f8"), ("beyond", "i8")])


class DistanceField:
    def __init__(self, mesh: NavMesh, start: Spot) -> None:
        self._ground, self._start = mesh.ground, (int(start.poly), float(start.x), float(start.z))
        self._points, self._firsts = _along(mesh.ground.edges)
        heap = np.zeros(len(self._points), HEAP_ENTRY)
        _search(self._ground, self._points, self._firsts, heap, *self._start)

    def at(self, spot: Spot) -> float:
        """In metres. It is infinite where no walk leads."""
        poly, x, z = self._start
        if spot.poly == poly:
            return length(spot.x - x, spot.z - z)
        where = int(spot.poly), float(spot.x), float(spot.z)
        return _look_up(self._ground, self._points, self._firsts, *where)


def _along(edges: Array) -> tuple[Array, Array]:
    """Points from end to end of each shared edge, and where each edge's begin among them."""
    steps = np.clip(np.ceil(edges["width_m"] / _SPACING_M), 1, _STEPS_MAX).astype(np.int64)
    counts = (steps + 1) * (edges["beyond"] >= 0)
    firsts = np.concatenate([[0], np.cumsum(counts)])
    edge = np.repeat(np.arange(len(edges)), counts)
    share = (np.arange(len(edge)) - firsts[edge]) / steps[edge]
    points = np.zeros(len(edge), _POINT)
    points["walked_m"], points["beyond"] = math.inf, edges["beyond"][edge]
    for axis in "xz":
        start, end = edges[axis + "0"][edge], edges[axis + "1"][edge]
        points[axis] = start + share * (end - start)
    return points, firsts


@kernel
def _search(
    ground: Ground, points: Array, firsts: Array, heap: Array, poly: int, x: float, z: float
) -> None:
    """Dijkstra's. From each point it crosses the polygon beyond, to every way out of that."""
    queued, walked_m = 0, 0.0
    while True:
        for node in range(firsts[ground.polys[poly]["first"]], firsts[ground.polys[poly]["end"]]):
            total_m = walked_m + _gap_m(points[node], x, z)
            if total_m < points[node]["walked_m"]:
                points[node]["walked_m"] = total_m
                queued = push(heap, queued, node, total_m)
        if not queued:
            return
        nearest, queued = pop(heap, queued)
        point = points[nearest]
        poly, x, z, walked_m = point["beyond"], point["x"], point["z"], point["walked_m"]


@unchecked
@kernel
def _look_up(ground: Ground, points: Array, firsts: Array, poly: int, x: float, z: float) -> float:
    least_m = math.inf
    for node in range(firsts[ground.polys[poly]["first"]], firsts[ground.polys[poly]["end"]]):
        least_m = min(least_m, points[node]["walked_m"] + _gap_m(points[node], x, z))
    return least_m


@inline_kernel
def _gap_m(point: Record, x: float, z: float) -> float:
    return length(point["x"] - x, point["z"] - z)
