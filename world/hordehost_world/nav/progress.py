"""How far every place is from one start, on foot. After one search, each answer is a look-up.

The search steps between a few points on each edge that two polygons share. So a distance is that
of a real walk, which is a little longer than the shortest. Doors count as open.
"""

import math

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import ENTRY, offer, take
from hordehost_world.nav.mesh import NavMesh, Spot
from hordehost_world.nav.queries import length

_POINTS = 5
"""On each shared edge, both ends included."""


class Progress:
    def __init__(self, mesh: NavMesh, start: Spot) -> None:
        self._ground, self._start = mesh.ground, (int(start.poly), float(start.x), float(start.z))
        nodes = len(mesh.ground.edges) * _POINTS
        self._walked_m = np.full(nodes, math.inf)
        _search(self._ground, self._walked_m, np.zeros(nodes, ENTRY), *self._start)

    def at(self, spot: Spot) -> float:
        """In metres. It is infinite where no walk leads."""
        poly, x, z = self._start
        if spot.poly == poly:
            return length(spot.x - x, spot.z - z)
        return _look_up(self._ground, self._walked_m, int(spot.poly), float(spot.x), float(spot.z))


@kernel
def _search(ground: Ground, walked_m: Array, heap: Array, poly: int, x: float, z: float) -> None:
    queued = _cross(ground, walked_m, heap, 0, poly, x, z, 0.0)
    while queued:
        node, queued = take(heap, queued)
        edge = ground.edges[node // _POINTS]
        x, z = _point(edge, node % _POINTS)
        queued = _cross(ground, walked_m, heap, queued, edge["beyond"], x, z, walked_m[node])


@inline_kernel
def _cross(
    ground: Ground,
    walked_m: Array,
    heap: Array,
    queued: int,
    poly: int,
    x: float,
    z: float,
    so_far_m: float,
) -> int:
    """Offer every way out of a polygon from a point in it. Returns the length of the queue."""
    for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
        for point in range(_POINTS if ground.edges[index]["beyond"] >= 0 else 0):
            to_x, to_z = _point(ground.edges[index], point)
            node, total_m = index * _POINTS + point, so_far_m + length(to_x - x, to_z - z)
            if total_m < walked_m[node]:
                walked_m[node] = total_m
                queued = offer(heap, queued, node, total_m)
    return queued


@kernel
def _look_up(ground: Ground, walked_m: Array, poly: int, x: float, z: float) -> float:
    least_m = math.inf
    for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
        way_in = ground.edges[index]["twin"]
        for point in range(_POINTS if ground.edges[index]["beyond"] >= 0 else 0):
            from_x, from_z = _point(ground.edges[way_in], point)
            total_m = walked_m[way_in * _POINTS + point] + length(x - from_x, z - from_z)
            least_m = min(least_m, total_m)
    return least_m


@inline_kernel
def _point(edge: Record, point: int) -> tuple[float, float]:
    share = point / (_POINTS - 1)
    x, z = edge["x0"], edge["z0"]
    return x + share * (edge["x1"] - x), z + share * (edge["z1"] - z)
