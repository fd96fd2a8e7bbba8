"""Questions that kernels ask of the ground. None allocates, and distances are horizontal."""

import math

import numpy as np

from hordehost_protocol.movement import sliding
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.jit.shared import shared_kernel
from hordehost_world.nav.ground import Ground

SKIN_M, STANDOFF_M = sliding.SKIN_M, sliding.STANDOFF_M
AT_BOX_M = 0.02
"""A line that ends this near to a solid object leads to it, so that one does not block it."""

# How one polygon can be reached from another.
NO_WAY = 0
BY_SHUT_DOOR = 1
OPEN = 2

_SAME_FLOOR_M = 0.05

cross = shared_kernel(sliding.cross, inline_kernel)
length = shared_kernel(sliding.length, inline_kernel)
inside = shared_kernel(sliding.inside, inline_kernel)
closest_on = shared_kernel(sliding.closest_on, kernel)
height = shared_kernel(sliding.height, inline_kernel)
is_shut = shared_kernel(sliding.is_shut, inline_kernel)
barred = shared_kernel(sliding.barred, inline_kernel)
across = shared_kernel(sliding.across, inline_kernel)
runs_past = shared_kernel(sliding.runs_past, inline_kernel)
exit_edge = shared_kernel(sliding.exit_edge, inline_kernel)
previous = shared_kernel(sliding.previous, inline_kernel)
round_corner = shared_kernel(sliding.round_corner, kernel)
walk_straight = shared_kernel(sliding.walk_straight, inline_kernel)
box_count = shared_kernel(sliding.box_count, inline_kernel)
box_axes = shared_kernel(sliding.box_axes, inline_kernel)
is_level_with = shared_kernel(sliding.is_level_with, inline_kernel)
box_depth = shared_kernel(sliding.box_depth, inline_kernel)
is_in_box = shared_kernel(sliding.is_in_box, inline_kernel)
enter_box = shared_kernel(sliding.enter_box, kernel)
first_box = shared_kernel(sliding.first_box, kernel)
leave_boxes = shared_kernel(sliding.leave_boxes, kernel)
make_room = shared_kernel(sliding.make_room, inline_kernel)
slide_wide = shared_kernel(sliding.slide_wide, kernel)
slide_player = shared_kernel(sliding.slide_player, inline_kernel)
shift = shared_kernel(sliding.shift, inline_kernel)
stride = shared_kernel(sliding.stride, inline_kernel)
spend_push = shared_kernel(sliding.spend_push, inline_kernel)
drift = shared_kernel(sliding.drift, inline_kernel)


@inline_kernel
def door_count(ground: Ground) -> int:
    """The rows of `doors` after these are the boxes of solid objects."""
    return len(ground.doors) - box_count(ground)


@inline_kernel
def with_doors(ground: Ground, doors: Array) -> Ground:
    polys, edges, boxes, hops, _, joins, solid = ground
    return Ground(polys, edges, boxes, hops, doors, joins, solid)


@kernel
def is_in_any_box(ground: Ground, x: float, y: float, z: float) -> bool:
    is_in = False
    for box in ground.doors[door_count(ground) :]:
        is_in |= is_in_box(box, x, y, z)
    return is_in


@inline_kernel
def free_share(ground: Ground, poly: int, x: float, z: float, dx: float, dz: float) -> float:
    """The share of a straight walk that no solid object stops."""
    return first_box(ground, poly, x, z, dx, dz)[0] if box_count(ground) else 1.0


@inline_kernel
def contains(ground: Ground, poly: int, x: float, z: float, margin_m: float) -> bool:
    """Whether a point is over a polygon, or within `margin_m` of each edge that it is beyond."""
    # Unsigned indices spare numba its check for negative ones.
    within, shape = True, ground.polys[np.uint32(poly)]
    for index in range(np.uint64(shape["first"]), np.uint64(shape["end"])):
        edge = ground.edges[index]
        within &= inside(edge, x, z) >= (-margin_m * edge["width_m"] if margin_m else 0.0)
    return within


@inline_kernel
def access(ground: Ground, poly: int, goal: int, link_set: int) -> int:
    """Whether there is a way from one polygon to another, by ground, doors and a set's links."""
    here, there = ground.polys[poly]["region"], ground.polys[goal]["region"]
    if here == there:
        return OPEN
    rows = len(ground.joins)
    return int(ground.joins[here, link_set * rows + there]) if max(here, there) < rows else NO_WAY


@inline_kernel
def trace(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float
) -> tuple[float, int, int]:
    """Walk straight. Returns the share walked, the last polygon, and the wall hit or -1."""
    return trace_wide(ground, poly, x, z, to_x, to_z, 0.0)


@kernel
def trace_wide(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float, min_gap_m: float
) -> tuple[float, int, int]:
    """As `trace`, with gaps narrower than `min_gap_m` for walls."""
    return walk_straight(ground, poly, x, z, to_x, to_z, min_gap_m)


@kernel
def cast(
    ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float
) -> tuple[float, int]:
    """The share of a straight walk that is clear (1.0 for all), and the polygon where it stops."""
    free = free_share(ground, poly, x, z, to_x - x, to_z - z)
    if free < 1.0:
        to_x, to_z = x + free * (to_x - x), z + free * (to_z - z)
    share, poly, _ = trace(ground, poly, x, z, to_x, to_z)
    return free * share, poly


@inline_kernel
def sees(ground: Ground, a: int, ax: float, az: float, b: int, bx: float, bz: float) -> bool:
    """Whether a straight walk from polygon a is clear, and ends on polygon b's floor."""
    if box_count(ground) and _crosses_box(ground, a, ax, az, bx, bz):
        return False
    return a == b or sees_wide(ground, a, ax, az, b, bx, bz, 0.0)


@kernel
def _crosses_box(ground: Ground, poly: int, x: float, z: float, to_x: float, to_z: float) -> bool:
    y = height(ground, poly, x, z)
    for box in ground.doors[door_count(ground) :]:
        is_met = is_level_with(box, y) and enter_box(box, x, z, to_x - x, to_z - z, 0.0)[0] < 1.0
        if is_met and box_depth(box, to_x, to_z) < -AT_BOX_M:
            return True
    return False


@kernel
def sees_wide(
    ground: Ground, a: int, ax: float, az: float, b: int, bx: float, bz: float, min_gap_m: float
) -> bool:
    """As `sees`, with gaps narrower than `min_gap_m` for walls, and through solid objects."""
    _, last, wall = walk_straight(ground, a, ax, az, bx, bz, min_gap_m)
    if wall >= 0 or last == b:
        return wall < 0
    # A point on an edge or a vertex is in several polygons, and a door may stand between them.
    home = ground.polys[b]
    if ground.polys[last]["island"] != home["island"]:
        return False
    if len(ground.doors) and trace(ground, last, bx, bz, home["x"], home["z"])[2] >= 0:
        return False
    return abs(height(ground, last, bx, bz) - height(ground, b, bx, bz)) < _SAME_FLOOR_M


@inline_kernel
def slide(
    ground: Ground, poly: int, x: float, z: float, dx: float, dz: float
) -> tuple[int, float, float, float]:
    """Move by (dx, dz), sliding along walls. Returns the polygon and (x, y, z)."""
    return slide_wide(ground, poly, x, z, dx, dz, 0.0)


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
    """The distance to the nearest wall or shut door of this floor, or `limit_m` if that is less.

    Solid objects count as walls. In one, it is below 0.
    """
    for solid in ground.doors[door_count(ground) :]:
        if is_level_with(solid, height(ground, poly, x, z)):
            limit_m = min(limit_m, -box_depth(solid, x, z) - STANDOFF_M)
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
