"""Questions that kernels ask of the ground. None allocates, and distances are horizontal."""

import math

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground

SKIN_M = 2e-4
"""How far past a wall a point still counts as on the mesh, since positions are rounded."""

# How one polygon can be reached from another.
NO_WAY = 0
BY_SHUT_DOOR = 1
OPEN = 2

_SLIDES_MAX = 4
_SAME_FLOOR_M = 0.05


@inline_kernel
def cross(ax: float, az: float, bx: float, bz: float) -> float:
    """Positive if b points to the left of a."""
    return ax * bz - az * bx


@inline_kernel
def length(dx: float, dz: float) -> float:
    """Unlike `math.hypot`, this rounds alike on every platform."""
    return math.sqrt(dx * dx + dz * dz)


@inline_kernel
def inside(edge: Record, x: float, z: float) -> float:
    """How far a point is on the polygon's side of an edge, times the edge's width."""
    return cross(edge["x1"] - edge["x0"], edge["z1"] - edge["z0"], x - edge["x0"], z - edge["z0"])


@kernel
def closest_on(edge: Record, x: float, z: float) -> tuple[float, float, float]:
    """The (x, y, z) of an edge that is nearest to a point."""
    dx, dz = edge["x1"] - edge["x0"], edge["z1"] - edge["z0"]
    share = ((x - edge["x0"]) * dx + (z - edge["z0"]) * dz) / (dx * dx + dz * dz)
    share = min(max(share, 0.0), 1.0)
    y = edge["y0"] + share * (edge["y1"] - edge["y0"])
    return edge["x0"] + share * dx, y, edge["z0"] + share * dz


@inline_kernel
def contains(ground: Ground, poly: int, x: float, z: float, margin_m: float) -> bool:
    """Whether a point is over a polygon, or within `margin_m` of each edge that it is beyond."""
    within = True
    for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
        edge = ground.edges[index]
        within &= inside(edge, x, z) >= -margin_m * edge["width_m"]
    return within


@inline_kernel
def height(ground: Ground, poly: int, x: float, z: float) -> float:
    """The height of a polygon at a point. One that is not flat is a fan from its first vertex."""
    shape = ground.polys[poly]
    y: float = shape["y"]
    if shape["rise_m"] == 0.0:
        return y
    apex = ground.edges[shape["first"]]
    dx, dz = x - apex["x0"], z - apex["z0"]
    for index in range(shape["first"] + 1, shape["end"] - 1):
        edge = ground.edges[index]
        ax, az = edge["x0"] - apex["x0"], edge["z0"] - apex["z0"]
        bx, bz = edge["x1"] - apex["x0"], edge["z1"] - apex["z0"]
        whole, of_a = cross(ax, az, bx, bz), cross(dx, dz, bx, bz)
        if whole > 1e-9:
            weight_a, weight_b = max(of_a, 0.0), max(cross(ax, az, dx, dz), 0.0)
            rise = weight_a * (edge["y0"] - apex["y0"]) + weight_b * (edge["y1"] - apex["y0"])
            y = apex["y0"] + rise / max(whole, weight_a + weight_b)
            if of_a >= 0.0:
                break
    return y


@inline_kernel
def access(ground: Ground, poly: int, goal: int) -> int:
    """Whether there is a way from one polygon to another, by ground, doors and links."""
    here, there = ground.polys[poly]["region"], ground.polys[goal]["region"]
    if here == there:
        return OPEN
    return int(ground.joins[here, there]) if max(here, there) < len(ground.joins) else NO_WAY


@inline_kernel
def is_shut(ground: Ground, door: int) -> bool:
    return 0 <= door < len(ground.doors) and ground.doors[door]["shut"] != 0


@inline_kernel
def barred(ground: Ground, edge: Record, girth_m: float) -> bool:
    """Whether an edge stops a body that needs a gap of `girth_m` in the mesh."""
    return bool(edge["beyond"] < 0 or edge["gap_m"] < girth_m or is_shut(ground, edge["door"]))


@inline_kernel
def _across(edge: Record, x: float, z: float, wall: bool) -> bool:
    return bool(inside(edge, x, z) < -(SKIN_M if wall else 1e-9) * edge["width_m"])


@inline_kernel
def _exit(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float, girth_m: float
) -> int:
    """The edge by which a straight walk leaves a polygon, or -1 if it ends there.

    The start may be a rounding error outside, so this takes the edge that the line misses least.
    """
    dx, dz = to_x - x, to_z - z
    best, least = -1, math.inf
    for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
        edge = ground.edges[index]
        if not _across(edge, to_x, to_z, False):
            continue
        wall = barred(ground, edge, girth_m)
        if not _across(edge, to_x, to_z, wall):
            continue
        start = cross(dx, dz, edge["x0"] - x, edge["z0"] - z)
        miss = max(start, -cross(dx, dz, edge["x1"] - x, edge["z1"] - z))
        # Through a vertex, take the open side.
        miss += 1e-9 if wall else 0.0
        if miss < least:
            best, least = index, miss
    return best


@inline_kernel
def previous(ground: Ground, index: int) -> int:
    """The edge of the same polygon that ends where this one starts."""
    poly = ground.polys[ground.edges[index]["poly"]]
    return int(index if index > poly["first"] else poly["end"]) - 1


@kernel
def _round_corner(
    ground: Ground, wall: int, x: float, z: float, to_x: float, to_z: float, girth_m: float
) -> int:
    """If a wall was hit on a corner that the walk only grazes, an edge from which it can go on."""
    edges, poly = ground.edges, ground.polys[ground.edges[wall]["poly"]]
    if length(edges[wall]["x0"] - x, edges[wall]["z0"] - z) > SKIN_M:
        if length(edges[wall]["x1"] - x, edges[wall]["z1"] - z) > SKIN_M:
            return -1
        wall = wall + 1 if wall + 1 < poly["end"] else poly["first"]
    index, onward = edges[wall]["corner"], -1
    while index >= 0:
        leaves, arrives = edges[index], edges[previous(ground, index)]
        if arrives["beyond"] >= 0 and barred(ground, arrives, girth_m):
            return -1  # The corner is a doorpost.
        if onward < 0 and not (
            _across(leaves, to_x, to_z, leaves["beyond"] < 0)
            or _across(arrives, to_x, to_z, arrives["beyond"] < 0)
        ):
            onward = index
        index = arrives["twin"]
    return onward


@inline_kernel
def trace(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float
) -> tuple[float, int, int]:
    """Walk straight. Returns the share walked, the last polygon, and the wall hit or -1."""
    return trace_wide(ground, poly, x, z, to_x, to_z, 0.0)


@kernel
def trace_wide(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float, girth_m: float
) -> tuple[float, int, int]:
    """As `trace`, with gaps narrower than `girth_m` for walls."""
    return _trace(ground, poly, x, z, to_x, to_z, girth_m)


@inline_kernel
def _trace(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float, girth_m: float
) -> tuple[float, int, int]:
    walked = 0.0
    for _ in range(len(ground.edges)):
        index = _exit(ground, poly, x, z, to_x, to_z, girth_m)
        if index < 0:
            break
        edge = ground.edges[index]
        if not barred(ground, edge, girth_m):
            poly = edge["beyond"]
            continue
        before = max(inside(edge, x, z), 0.0)
        share = before / (before - inside(edge, to_x, to_z))
        walked += (1.0 - walked) * share
        x, z = x + share * (to_x - x), z + share * (to_z - z)
        onward = _round_corner(ground, index, x, z, to_x, to_z, girth_m)
        if onward < 0:
            return walked, poly, index
        edge = ground.edges[onward]
        poly, x, z = edge["poly"], edge["x0"], edge["z0"]
    return 1.0, poly, -1


@kernel
def cast(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float
) -> tuple[float, int]:
    """The share of a straight walk that is clear (1.0 for all), and the polygon where it stops."""
    share, poly, _ = trace(ground, poly, x, z, to_x, to_z)
    return share, poly


@inline_kernel
def sees(
    ground: Ground, poly_a: int, ax: float, az: float, poly_b: int, bx: float, bz: float
) -> bool:
    """Whether a straight walk from a is clear, and ends on b's floor."""
    return poly_a == poly_b or sees_wide(ground, poly_a, ax, az, poly_b, bx, bz, 0.0)


@kernel
def sees_wide(
    ground: Ground,
    poly_a: int,
    ax: float,
    az: float,
    poly_b: int,
    bx: float,
    bz: float,
    girth_m: float,
) -> bool:
    """As `sees`, with gaps narrower than `girth_m` for walls."""
    _, last, wall = _trace(ground, poly_a, ax, az, bx, bz, girth_m)
    if wall >= 0 or last == poly_b:
        return wall < 0
    # A point on an edge or a vertex is in several polygons, and a door may stand between them.
    home = ground.polys[poly_b]
    if ground.polys[last]["island"] != home["island"]:
        return False
    if len(ground.doors) and trace(ground, last, bx, bz, home["x"], home["z"])[2] >= 0:
        return False
    return abs(height(ground, last, bx, bz) - height(ground, poly_b, bx, bz)) < _SAME_FLOOR_M


@inline_kernel
def slide(
    ground: Ground, poly: int, x: float, z: float, dx: float, dz: float
) -> tuple[int, float, float, float]:
    """Move by (dx, dz), sliding along walls. Returns the polygon and (x, y, z)."""
    return slide_wide(ground, poly, x, z, dx, dz, 0.0)


@kernel
def slide_wide(
    ground: Ground, poly: int, x: float, z: float, dx: float, dz: float, girth_m: float
) -> tuple[int, float, float, float]:
    """As `slide`, with gaps narrower than `girth_m` for walls."""
    left_x, left_z = dx, dz
    for _ in range(_SLIDES_MAX):
        share, poly, index = _trace(ground, poly, x, z, x + left_x, z + left_z, girth_m)
        if index < 0:
            x, z = x + left_x, z + left_z
            break
        wall = ground.edges[index]
        x, _y, z = closest_on(wall, x + share * left_x, z + share * left_z)
        wall_x, wall_z = wall["x1"] - wall["x0"], wall["z1"] - wall["z0"]
        along = (1.0 - share) * (left_x * wall_x + left_z * wall_z) / wall["width_m"] ** 2
        left_x, left_z = along * wall_x, along * wall_z
        # Sliding back out of a nook would shake whoever keeps walking into it.
        if left_x * dx + left_z * dz <= 0.0:
            break
    return poly, x, height(ground, poly, x, z), z


@inline_kernel
def skip_box(box: int) -> int:
    """The box to visit after this one and all within it, or 0 at the end."""
    while box & 1:
        box >>= 1
    return box + 1 if box else 0


@inline_kernel
def outside(box: Record, axis: int, value: float) -> float:
    gap: float = max(box["low"][axis] - value, value - box["high"][axis], 0.0)
    return gap


@kernel
def locate(ground: Ground, x: float, y: float, z: float, height_m: float) -> tuple[int, float]:
    """The polygon over or under (x, z) that is nearest to y and within `height_m`, and its height.

    The polygon is -1 if there is none.
    """
    found, found_y, index = -1, y, 1
    while index:
        box = ground.boxes[index]
        poly = box["poly"]
        if max(outside(box, 0, x), outside(box, 2, z)) <= SKIN_M:
            if 2 * index < len(ground.boxes):
                index *= 2
                continue
            if poly >= 0 and contains(ground, poly, x, z, SKIN_M):
                floor_y = height(ground, poly, x, z)
                if abs(floor_y - y) <= height_m:
                    found, found_y, height_m = poly, floor_y, abs(floor_y - y)
        index = skip_box(index)
    return found, found_y


@kernel
def _closest_in(
    ground: Ground, poly: int, x: float, y: float, z: float
) -> tuple[float, float, float, float]:
    """The squared 3D distance to a polygon and where: straight down if over it, or on its rim."""
    if contains(ground, poly, x, z, 1e-9):
        floor_y = height(ground, poly, x, z)
        return (floor_y - y) ** 2, x, floor_y, z
    best = (math.inf, x, y, z)
    for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
        at_x, at_y, at_z = closest_on(ground.edges[index], x, z)
        gap2 = (at_x - x) ** 2 + (at_y - y) ** 2 + (at_z - z) ** 2
        if gap2 < best[0]:
            best = (gap2, at_x, at_y, at_z)
    return best


@kernel
def _box_gap2(box: Record, x: float, y: float, z: float, island: int) -> float:
    if island >= 0 and outside(box, 3, island) > 0.0:
        return math.inf
    return outside(box, 0, x) ** 2 + outside(box, 1, y) ** 2 + outside(box, 2, z) ** 2


@kernel
def nearest(
    ground: Ground, x: float, y: float, z: float, reach_m: float, island: int
) -> tuple[int, float, float, float]:
    """The polygon and (x, y, z) nearest in 3D, on one island unless that is -1.

    The polygon is -1 if nothing is within reach.
    """
    found, best2 = (-1, x, y, z), reach_m * reach_m + 1e-18
    # The nearer of two boxes goes first. `waiting` has a bit for each level whose other is due.
    index, waiting = 1, 0
    while True:
        box = ground.boxes[index]
        if _box_gap2(box, x, y, z, island) < best2:
            if 2 * index < len(ground.boxes):
                first = _box_gap2(ground.boxes[2 * index], x, y, z, island)
                second = _box_gap2(ground.boxes[2 * index + 1], x, y, z, island)
                index, waiting = 2 * index + (second < first), 2 * waiting + 1
                continue
            gap2, at_x, at_y, at_z = _closest_in(ground, box["poly"], x, y, z)
            if gap2 < best2:
                found, best2 = (box["poly"], at_x, at_y, at_z), gap2
        if waiting == 0:
            return found
        while not waiting & 1:
            index, waiting = index >> 1, waiting >> 1
        index, waiting = index ^ 1, waiting ^ 1


@kernel
def clearance(ground: Ground, poly: int, x: float, z: float, limit_m: float) -> float:
    """The distance to the nearest wall or shut door of this floor, or `limit_m` if that is less."""
    island, index = ground.polys[poly]["island"], 1
    while index:
        box = ground.boxes[index]
        near = length(outside(box, 0, x), outside(box, 2, z)) < limit_m
        if near and outside(box, 3, island) == 0.0:
            if 2 * index < len(ground.boxes):
                index *= 2
                continue
            other = box["poly"]
            for wall in range(ground.polys[other]["first"], ground.polys[other]["end"]):
                if not barred(ground, ground.edges[wall], 0.0):
                    continue
                at_x, _, at_z = closest_on(ground.edges[wall], x, z)
                gap_m = length(at_x - x, at_z - z)
                # The nearest wall is always in sight, and those of other floors never are.
                if gap_m < limit_m and sees(ground, poly, x, z, other, at_x, at_z):
                    limit_m = gap_m
        index = skip_box(index)
    return limit_m
