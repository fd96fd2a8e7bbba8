"""Exact shortest paths: A* over the corners of walls, finding what each one sees on demand.

Sight spreads from polygon to polygon through narrowing windows, so it stays on its own floor.
A corner is numbered by the wall that starts there; after the last edge come the start, each hop's
take-off, each hop's landing, and the goal.
"""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import HEAP_ENTRY, pop, push
from hordehost_world.nav.links import Point
from hordehost_world.nav.queries import closest_on, cross, inside, length

_NODE = np.dtype([("x", "f8"), ("z", "f8"), ("walked_m", "f8"), ("parent", "i4"), ("seen", "i4")])
_MARK = np.dtype([("round", "i4"), ("listed", "i4"), ("holds_goal", "i4")])
_WINDOW = np.dtype([("edge", "i8"), ("rx", "f8"), ("rz", "f8"), ("lx", "f8"), ("lz", "f8")])
"""An edge through which to look, between unit directions on the right and on the left."""

_View = tuple[float, float, float, float]
"""The directions (x, z) on its right and on its left. A zero one is no bound."""

_TOUCH_M = 1e-7
_SAME_M = 1e-6
_ROUNDING_M = 0.005
"""How far rounding may leave a point across an edge of the polygon that it names."""
_NARROWEST = 1e-12
_GRAZING = 1e-3
"""Radians. Exported walls are straight only to their last digit, so closer calls prune nothing."""


class _PathSearch(NamedTuple):
    nodes: Array
    heap: Array
    marks: Array
    windows: Array


def shortest_path(
    ground: Ground, poly_a: int, a: Point, poly_b: int, b: Point
) -> tuple[float, list[Point]] | None:
    """The horizontal length of the shortest walk, and its ends and bends."""
    start, goal = len(ground.edges), len(ground.edges) + 2 * len(ground.hops) + 1
    # The system hands out large zeroed arrays page by page, so a short path touches little.
    nodes, marks = np.zeros(goal + 1, _NODE), np.zeros(len(ground.polys), _MARK)
    nodes[start], nodes[goal] = (a[0], a[2], 0.0, -1, 1), (b[0], b[2], 0.0, -1, 0)
    search = _PathSearch(nodes, np.zeros(goal + 1, HEAP_ENTRY), marks, np.empty(start, _WINDOW))
    if not _find(ground, search, poly_a, poly_b):
        return None
    points, node = [b], nodes[goal]["parent"]
    while node != start:
        point = _point_of(ground, node)
        if min(math.dist(point, end) for end in (a, points[-1])) > _SAME_M:
            points.append(point)
        node = nodes[node]["parent"]
    return float(nodes[goal]["walked_m"]), [a, *reversed(points)]


def _point_of(ground: Ground, node: int) -> Point:
    hop = node - len(ground.edges) - 1
    if hop < 0:
        x, y, z = ground.edges[node][["x0", "y0", "z0"]].item()
    else:
        x, y, z = ground.hops[hop % len(ground.hops)][["x", "y", "z"]].item()
    return x, y, z


@kernel
def _find(ground: Ground, search: _PathSearch, poly_a: int, poly_b: int) -> bool:
    start, goal, hops = len(ground.edges), len(search.nodes) - 1, ground.hops
    for place in range(_list_touching(ground, search, goal, poly_b)):
        search.marks[search.marks[place]["listed"]]["holds_goal"] = 1
    queued = _look_round(ground, search, 0, start, poly_a)
    while queued:
        node, queued = pop(search.heap, queued)
        if node == goal:
            return True
        hop = node - start - 1
        if 0 <= hop < len(hops):
            twin = hops[hop]["twin"]
            landing = start + 1 + len(hops) + twin
            queued = _relax(search, queued, node, landing, hops[twin]["x"], hops[twin]["z"])
        else:
            poly = ground.edges[node]["poly"] if hop < 0 else hops[hop - len(hops)]["poly"]
            queued = _look_round(ground, search, queued, node, poly)
    return False


@kernel
def _list_touching(ground: Ground, search: _PathSearch, node: int, poly: int) -> int:
    """List in `marks` the joined polygons that touch a node, and return how many there are."""
    marks, x, z = search.marks, search.nodes[node]["x"], search.nodes[node]["z"]
    marks[0]["listed"] = poly
    marks[poly]["round"] = node + 1
    done, count = 0, 1
    while done < count:
        holder = ground.polys[marks[done]["listed"]]
        done += 1
        for index in range(holder["first"], holder["end"]):
            edge = ground.edges[index]
            if edge["beyond"] < 0 or marks[edge["beyond"]]["round"] == node + 1:
                continue
            at_x, _, at_z = closest_on(edge, x, z)
            gap_m = length(at_x - x, at_z - z)
            if gap_m <= _TOUCH_M or (inside(edge, x, z) < 0.0 and gap_m < _ROUNDING_M):
                marks[edge["beyond"]]["round"] = node + 1
                marks[count]["listed"] = edge["beyond"]
                count += 1
    for place in range(count):
        marks[marks[place]["listed"]]["round"] = 0
    return count


@kernel
def _bend(ground: Ground, search: _PathSearch, node: int) -> tuple[bool, float, float]:
    """Whether a taut path can go on from a node, and a direction to keep to the left of."""
    if node >= len(ground.edges):
        return True, 0.0, 0.0
    here, parent = search.nodes[node], search.nodes[search.nodes[node]["parent"]]
    dx, dz = here["x"] - parent["x"], here["z"] - parent["z"]
    leaves = ground.edges[node]
    arrives = ground.edges[leaves["arrives"]]
    one = cross(dx, dz, leaves["x1"] - here["x"], leaves["z1"] - here["z"])
    other = cross(dx, dz, arrives["x0"] - here["x"], arrives["z0"] - here["z"])
    one, other = one / leaves["width_m"], other / arrives["width_m"]
    grazing = _GRAZING * length(dx, dz)
    if min(one, other) < -grazing and max(one, other) > grazing:
        return False, 0.0, 0.0
    if abs(one + other) <= 2.0 * grazing:
        return True, 0.0, 0.0
    return (True, dx, dz) if one + other > 0.0 else (True, -dx, -dz)


@kernel
def _look_round(ground: Ground, search: _PathSearch, queued: int, node: int, poly: int) -> int:
    """Queue all that a node sees. Returns the length of the queue."""
    taut, bend_x, bend_z = _bend(ground, search, node)
    if not taut:
        return queued
    x, z = search.nodes[node]["x"], search.nodes[node]["z"]
    opened = 0
    for place in range(_list_touching(ground, search, node, poly)):
        holder = search.marks[place]["listed"]
        queued = _relax_within(ground, search, queued, node, holder, (0.0, 0.0, 0.0, 0.0))
        for index in range(ground.polys[holder]["first"], ground.polys[holder]["end"]):
            opened = _open(ground, search, opened, index, x, z, (bend_x, bend_z, -bend_x, -bend_z))
    while opened:
        opened -= 1
        window = search.windows[opened]
        view = window["rx"], window["rz"], window["lx"], window["lz"]
        beyond = ground.edges[window["edge"]]["beyond"]
        queued = _relax_within(ground, search, queued, node, beyond, view)
        for index in range(ground.polys[beyond]["first"], ground.polys[beyond]["end"]):
            opened = _open(ground, search, opened, index, x, z, view)
    return queued


@inline_kernel
def _open(
    ground: Ground, search: _PathSearch, opened: int, index: int, x: float, z: float, view: _View
) -> int:
    """Stack the part of an edge that is in view from (x, z)."""
    edge, (rx, rz, lx, lz) = ground.edges[index], view
    if edge["beyond"] < 0 or inside(edge, x, z) <= _TOUCH_M * edge["width_m"]:
        return opened
    ax, az, bx, bz = edge["x0"] - x, edge["z0"] - z, edge["x1"] - x, edge["z1"] - z
    clip_a, clip_b = cross(rx, rz, ax, az) < 0.0, cross(bx, bz, lx, lz) < 0.0
    if (clip_a and cross(rx, rz, bx, bz) < 0.0) or (clip_b and cross(ax, az, lx, lz) < 0.0):
        return opened
    if clip_a:
        ax, az = rx, rz
    if clip_b:
        bx, bz = lx, lz
    a_m, b_m = length(ax, az), length(bx, bz)
    if cross(ax, az, bx, bz) <= _NARROWEST * a_m * b_m or opened == len(search.windows):
        return opened
    window = search.windows[opened]
    window["edge"] = index
    window["rx"], window["rz"], window["lx"], window["lz"] = ax / a_m, az / a_m, bx / b_m, bz / b_m
    return opened + 1


@inline_kernel
def _relax_within(
    ground: Ground, search: _PathSearch, queued: int, node: int, poly: int, view: _View
) -> int:
    """Queue those of a polygon's corners, take-offs and the goal that are in view."""
    rx, rz, lx, lz = view
    here, goal, shape = search.nodes[node], search.nodes[-1], ground.polys[poly]
    hops_end = shape["end"] + (shape["end_hop"] - shape["first_hop"] if len(ground.hops) else 0)
    for index in range(shape["first"], hops_end + search.marks[poly]["holds_goal"]):
        if index < shape["end"]:
            edge = ground.edges[index]
            target, x, z = edge["corner"], edge["x0"], edge["z0"]
        elif index < hops_end:
            number = shape["first_hop"] + index - shape["end"]
            hop = ground.hops[number]
            target = len(ground.edges) + 1 + number if hop["usable"] else -1
            x, z = hop["x"], hop["z"]
        else:
            target, x, z = len(search.nodes) - 1, goal["x"], goal["z"]
        dx, dz = x - here["x"], z - here["z"]
        if target >= 0 and min(cross(rx, rz, dx, dz), cross(dx, dz, lx, lz)) >= -_TOUCH_M:
            queued = _relax(search, queued, node, target, x, z)
    return queued


@inline_kernel
def _relax(search: _PathSearch, queued: int, node: int, target: int, x: float, z: float) -> int:
    """Go straight from one node to another, if that is the shortest way there so far."""
    here, there, goal = search.nodes[node], search.nodes[target], search.nodes[-1]
    walked_m = here["walked_m"] + length(x - here["x"], z - here["z"])
    if there["seen"] and walked_m >= there["walked_m"] - 1e-9:
        return queued
    there["x"], there["z"], there["walked_m"] = x, z, walked_m
    there["parent"], there["seen"] = node, 1
    return push(search.heap, queued, target, walked_m + length(goal["x"] - x, goal["z"] - z))
