"""Whether there is a short walk between two places. The search looks no further than its limit."""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.auto_links.clearance import Span, point_at
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import HEAP_ENTRY, pop, push
from hordehost_world.nav.queries import inside, length

_CROSSING = np.dtype([("x", "f8"), ("z", "f8"), ("walked_m", "f8"), ("listed", "i8")])
"""In row n: where the best walk so far crosses edge n, and the nth edge that the search came to."""


class WalkSearch(NamedTuple):
    crossings: Array
    heap: Array


def new_walk_search(ground: Ground) -> WalkSearch:
    crossings = np.zeros(len(ground.edges), _CROSSING)
    crossings["walked_m"] = math.inf
    return WalkSearch(crossings, np.zeros(len(ground.edges), HEAP_ENTRY))


@kernel
def has_walk(ground: Ground, search: WalkSearch, span: Span, limit_m: float) -> bool:
    """A* over edges, without links. What it finds is a real walk, if not always the shortest."""
    if ground.polys[span.poly]["island"] != ground.polys[span.end_poly]["island"]:
        return False
    crossings, (goal_x, _, goal_z) = search.crossings, point_at(span, span.run_m, 0.0)
    poly, x, z, walked_m, queued, listed = span.poly, span.x, span.z, 0.0, 0, 0
    while poly != span.end_poly:
        for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
            if ground.edges[index]["beyond"] < 0:
                continue
            at_x, at_z = _best_crossing(ground.edges[index], x, z, goal_x, goal_z)
            there_m, best = walked_m + length(at_x - x, at_z - z), crossings[index]
            whole_m = there_m + length(goal_x - at_x, goal_z - at_z)
            if whole_m > limit_m:
                continue
            if best["walked_m"] == math.inf:
                crossings[listed]["listed"], listed = index, listed + 1
            elif whole_m > best["walked_m"] + length(goal_x - best["x"], goal_z - best["z"]) - 1e-3:
                continue
            best["x"], best["z"], best["walked_m"] = at_x, at_z, there_m
            queued = push(search.heap, queued, index, whole_m)
        if not queued:
            break
        edge, queued = pop(search.heap, queued)
        poly, walked_m = ground.edges[edge]["beyond"], crossings[edge]["walked_m"]
        x, z = crossings[edge]["x"], crossings[edge]["z"]
    for place in range(listed):
        edge = crossings[place]["listed"]
        crossings[edge]["walked_m"], search.heap[edge]["place"] = math.inf, 0
    return poly == span.end_poly


@inline_kernel
def _best_crossing(edge: Record, ax: float, az: float, bx: float, bz: float) -> tuple[float, float]:
    """The point of an edge by way of which it is least far from a to b."""
    dx, dz = edge["x1"] - edge["x0"], edge["z1"] - edge["z0"]
    along_a = (ax - edge["x0"]) * dx + (az - edge["z0"]) * dz
    along_b = (bx - edge["x0"]) * dx + (bz - edge["z0"]) * dz
    off_a, off_b = abs(inside(edge, ax, az)), abs(inside(edge, bx, bz))
    along = along_a + (along_b - along_a) * off_a / (off_a + off_b + 1e-12)
    share = min(max(along / (dx * dx + dz * dz + 1e-18), 0.0), 1.0)
    return edge["x0"] + share * dx, edge["z0"] + share * dz
