"""How a point slides over a navmesh. Hosts compile this source and clients run it as it is.

So it keeps to what numba and Python do alike, and to arithmetic that rounds alike everywhere. A
record is a row of a structured array in a host, and a dict in a client.
"""

import math
from typing import Any, Protocol, TypeAlias

import numpy as np

from hordehost_protocol.wire.units import AXIS_STEPS

Record: TypeAlias = Any

SKIN_M = 2e-4
"""How far past a wall a point still counts as on the mesh, since positions are rounded."""
IN_LINE_M = 0.01
SLIDES_MAX = 4
KNOCKBACK_S = 0.2
"""A push of v m/s carries a body v times this far."""
REST_MPS = 0.05
STANDOFF_M = 0.4
"""How far from a solid object's sides the middle of a body stays."""
GRAZE_M = 0.03
"""A body that is less deep in a box is on its face, so walls in a row have no seams."""
UNDERFOOT_M, HEADROOM_M = 0.05, 1.8
"""A box stops a body if it has any part between these heights above the floor."""


class GroundLike(Protocol):
    @property
    def polys(self) -> Any: ...
    @property
    def edges(self) -> Any: ...
    @property
    def doors(self) -> Any: ...


def cross(ax: float, az: float, bx: float, bz: float) -> float:
    """Positive if b points to the left of a."""
    return ax * bz - az * bx


def length(dx: float, dz: float) -> float:
    """Unlike `math.hypot`, this rounds alike on every platform."""
    return math.sqrt(dx * dx + dz * dz)


def inside(edge: Record, x: float, z: float) -> float:
    """How far a point is on the polygon's side of an edge, times the edge's width."""
    return cross(edge["x1"] - edge["x0"], edge["z1"] - edge["z0"], x - edge["x0"], z - edge["z0"])


def closest_on(edge: Record, x: float, z: float) -> tuple[float, float, float]:
    """The (x, y, z) of an edge that is nearest to a point."""
    dx, dz = edge["x1"] - edge["x0"], edge["z1"] - edge["z0"]
    share = ((x - edge["x0"]) * dx + (z - edge["z0"]) * dz) / (dx * dx + dz * dz)
    share = min(max(share, 0.0), 1.0)
    y = edge["y0"] + share * (edge["y1"] - edge["y0"])
    return edge["x0"] + share * dx, y, edge["z0"] + share * dz


def height(ground: GroundLike, poly: int, x: float, z: float) -> float:
    """The height of a polygon at a point. One that is not flat is a fan from its first vertex."""
    polygon = ground.polys[poly]
    y: float = polygon["y"]
    if polygon["rise_m"] == 0.0:
        return y
    apex = ground.edges[polygon["first"]]
    dx, dz = x - apex["x0"], z - apex["z0"]
    for index in range(polygon["first"] + 1, polygon["end"] - 1):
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


def is_shut(ground: GroundLike, door: int) -> bool:
    return 0 <= door < len(ground.doors) and ground.doors[door]["shut"] != 0


def barred(ground: GroundLike, edge: Record, min_gap_m: float) -> bool:
    """Whether an edge stops a body that needs a gap of `min_gap_m` in the mesh."""
    return bool(edge["beyond"] < 0 or edge["gap_m"] < min_gap_m or is_shut(ground, edge["door"]))


def across(edge: Record, x: float, z: float, wall: bool) -> bool:
    return bool(inside(edge, x, z) < -(SKIN_M if wall else 1e-9) * edge["width_m"])


def runs_past(edge: Record, x: float, z: float, to_x: float, to_z: float) -> bool:
    """Whether a walk keeps to an edge's line but not to the edge, as along a wall in that line."""
    width_m = edge["width_m"]
    if inside(edge, to_x, to_z) < -IN_LINE_M * width_m:
        return False
    dx, dz = edge["x1"] - edge["x0"], edge["z1"] - edge["z0"]
    start_m = ((x - edge["x0"]) * dx + (z - edge["z0"]) * dz) / width_m
    end_m = ((to_x - edge["x0"]) * dx + (to_z - edge["z0"]) * dz) / width_m
    return bool(max(start_m, end_m) < -IN_LINE_M or min(start_m, end_m) > width_m + IN_LINE_M)


def exit_edge(
    ground: GroundLike, poly: int, x: float, z: float, to_x: float, to_z: float, min_gap_m: float
) -> int:
    """The edge by which a straight walk leaves a polygon, or -1 if it ends there.

    The start may be a rounding error outside, so this takes the edge that the line misses least.
    """
    dx, dz = to_x - x, to_z - z
    best, least = -1, math.inf
    for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
        edge = ground.edges[index]
        if not across(edge, to_x, to_z, False):
            continue
        wall = barred(ground, edge, min_gap_m)
        if not across(edge, to_x, to_z, wall) or runs_past(edge, x, z, to_x, to_z):
            continue
        start = cross(dx, dz, edge["x0"] - x, edge["z0"] - z)
        miss = max(start, -cross(dx, dz, edge["x1"] - x, edge["z1"] - z))
        # Through a vertex, take the open side.
        miss += 1e-9 if wall else 0.0
        if miss < least:
            best, least = index, miss
    return best


def previous(ground: GroundLike, index: int) -> int:
    """The edge of the same polygon that ends where this one starts."""
    poly = ground.polys[ground.edges[index]["poly"]]
    return int(index if index > poly["first"] else poly["end"]) - 1


def round_corner(
    ground: GroundLike, wall: int, x: float, z: float, to_x: float, to_z: float, min_gap_m: float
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
        if arrives["beyond"] >= 0 and barred(ground, arrives, min_gap_m):
            return -1  # The corner is a doorpost.
        if onward < 0 and not (
            across(leaves, to_x, to_z, leaves["beyond"] < 0)
            or across(arrives, to_x, to_z, arrives["beyond"] < 0)
        ):
            onward = index
        index = arrives["twin"]
    return onward


def walk_straight(
    ground: GroundLike, poly: int, x: float, z: float, to_x: float, to_z: float, min_gap_m: float
) -> tuple[float, int, int]:
    walked = 0.0
    for _ in range(len(ground.edges)):
        index = exit_edge(ground, poly, x, z, to_x, to_z, min_gap_m)
        if index < 0:
            break
        edge = ground.edges[index]
        if not barred(ground, edge, min_gap_m):
            poly = edge["beyond"]
            continue
        before = max(inside(edge, x, z), 0.0)
        share = before / (before - inside(edge, to_x, to_z))
        walked += (1.0 - walked) * share
        x, z = x + share * (to_x - x), z + share * (to_z - z)
        onward = round_corner(ground, index, x, z, to_x, to_z, min_gap_m)
        if onward < 0:
            return walked, poly, index
        edge = ground.edges[onward]
        poly, x, z = edge["poly"], edge["x0"], edge["z0"]
    return 1.0, poly, -1


def box_count(ground: GroundLike) -> int:
    """How many solid objects there are. Their boxes are the last rows of `doors`."""
    return int(ground.doors[-1]["boxes"]) if len(ground.doors) else 0


def box_axes(box: Record, dx: float, dz: float) -> tuple[float, float]:
    """How far a vector goes along a box's width, and along its depth."""
    return dx * box["cos"] - dz * box["sin"], dx * box["sin"] + dz * box["cos"]


def is_level_with(box: Record, y: float) -> bool:
    return bool(box["low_m"] < y + HEADROOM_M and box["high_m"] > y + UNDERFOOT_M)


def box_depth(box: Record, x: float, z: float) -> float:
    """How far a point is inside the nearest side of a box, seen from above."""
    aside, ahead = box_axes(box, x - box["x"], z - box["z"])
    return float(min(box["half_x_m"] - abs(aside), box["half_z_m"] - abs(ahead)))


def is_in_box(box: Record, x: float, y: float, z: float) -> bool:
    """Whether a body that stands there is too near."""
    aside, ahead = box_axes(box, x - box["x"], z - box["z"])
    deep_x = box["half_x_m"] + STANDOFF_M - abs(aside)
    deep_z = box["half_z_m"] + STANDOFF_M - abs(ahead)
    return min(deep_x, deep_z) >= GRAZE_M and is_level_with(box, y)


def enter_box(
    box: Record, x: float, z: float, dx: float, dz: float, margin_m: float
) -> tuple[float, float, float]:
    """The share of a walk that keeps a margin from a box, and the direction of the side it meets.

    The share is 1 if it meets none. A walk that starts inside is free.
    """
    aside, ahead = box_axes(box, x - box["x"], z - box["z"])
    by_x, by_z = box_axes(box, dx, dz)
    half_x, half_z = box["half_x_m"] + margin_m, box["half_z_m"] + margin_m
    share = 0.0
    for at, by, half in ((aside, by_x, half_x), (ahead, by_z, half_z)):
        gap, closing = abs(at) - half, by if at < 0.0 else -by
        if gap > 0.0:
            if closing <= gap:
                return 1.0, 0.0, 0.0
            share = max(share, gap / closing)
    aside, ahead = aside + share * by_x, ahead + share * by_z
    deep_x, deep_z = half_x - abs(aside), half_z - abs(ahead)
    closing_x = (by_x if aside < 0.0 else -by_x) if deep_x < GRAZE_M else math.inf
    closing_z = (by_z if ahead < 0.0 else -by_z) if deep_z < GRAZE_M else math.inf
    if min(deep_x, deep_z) < -SKIN_M or not 1e-9 < min(closing_x, closing_z) < math.inf:
        return 1.0, 0.0, 0.0
    if closing_x < closing_z:
        return share, box["sin"], box["cos"]
    return share, box["cos"], -box["sin"]


def first_box(
    ground: GroundLike, poly: int, x: float, z: float, dx: float, dz: float
) -> tuple[float, float, float]:
    """As `enter_box`, for the first solid object that a body walks into."""
    first, y = (1.0, 0.0, 0.0), height(ground, poly, x, z)
    near_m = abs(dx) + abs(dz) + 2.0 * STANDOFF_M
    for index in range(len(ground.doors) - box_count(ground), len(ground.doors)):
        box = ground.doors[index]
        reach_m = box["half_x_m"] + box["half_z_m"] + near_m
        if abs(x - box["x"]) < reach_m and abs(z - box["z"]) < reach_m and is_level_with(box, y):
            met = enter_box(box, x, z, dx, dz, STANDOFF_M)
            if met[0] < first[0]:
                first = met
    return first


def leave_boxes(
    ground: GroundLike, poly: int, x: float, y: float, z: float
) -> tuple[int, float, float, float]:
    """Put a body out of each box that it is in by the nearest side, if the way there is clear."""
    for index in range(len(ground.doors) - box_count(ground), len(ground.doors)):
        box = ground.doors[index]
        if not is_in_box(box, x, y, z):
            continue
        aside, ahead = box_axes(box, x - box["x"], z - box["z"])
        deep_x = box["half_x_m"] + STANDOFF_M - abs(aside)
        deep_z = box["half_z_m"] + STANDOFF_M - abs(ahead)
        if deep_x < deep_z:
            out_m = -deep_x if aside < 0.0 else deep_x
            dx, dz = out_m * box["cos"], -out_m * box["sin"]
        else:
            out_m = -deep_z if ahead < 0.0 else deep_z
            dx, dz = out_m * box["sin"], out_m * box["cos"]
        end = slide_wide(ground, poly, x, z, dx, dz, 0.0)
        if not is_in_box(box, end[1], end[2], end[3]):
            poly, x, y, z = end
    return poly, x, y, z


def slide_wide(
    ground: GroundLike, poly: int, x: float, z: float, dx: float, dz: float, min_gap_m: float
) -> tuple[int, float, float, float]:
    """As `slide`, with gaps narrower than `min_gap_m` for walls."""
    left_x, left_z = dx, dz
    for _ in range(SLIDES_MAX):
        free, wall_x, wall_z, width_m = 1.0, 0.0, 0.0, 1.0
        if box_count(ground):
            free, wall_x, wall_z = first_box(ground, poly, x, z, left_x, left_z)
        to_x, to_z = x + free * left_x, z + free * left_z
        share, poly, index = walk_straight(ground, poly, x, z, to_x, to_z, min_gap_m)
        share *= free
        if index < 0:
            x, z = to_x, to_z
            if free == 1.0:
                break
        else:
            wall = ground.edges[index]
            x, _y, z = closest_on(wall, x + share * left_x, z + share * left_z)
            wall_x, wall_z = wall["x1"] - wall["x0"], wall["z1"] - wall["z0"]
            width_m = wall["width_m"]
        along = (1.0 - share) * (left_x * wall_x + left_z * wall_z) / (width_m * width_m)
        left_x, left_z = along * wall_x, along * wall_z
        # Sliding back out of a nook would shake whoever keeps walking into it.
        if left_x * dx + left_z * dz <= 0.0:
            break
    return poly, x, height(ground, poly, x, z), z


def mark_corners(polys: Any, edges: Any) -> None:
    """Find where walls jut into the ground.

    A corner belongs to one fan of polygons, not to a vertex, so ground that touches itself at a
    single point is not joined there.
    """
    fan = np.empty(len(edges), np.int64)
    for edge in edges:
        edge["corner"] = edge["arrives"] = -1
    for leaves in range(len(edges)):
        if edges[leaves]["twin"] >= 0:
            continue
        count, at, arrives = 0, leaves, leaves
        while at >= 0:
            fan[count] = at
            count += 1
            poly = polys[edges[at]["poly"]]
            arrives = (at if at > poly["first"] else poly["end"]) - 1
            at = edges[arrives]["twin"]
        a, b = edges[arrives], edges[leaves]
        turn = (a["x1"] - a["x0"]) * (b["z1"] - b["z0"]) - (a["z1"] - a["z0"]) * (b["x1"] - b["x0"])
        if turn <= 1e-9 * a["width_m"] * b["width_m"]:
            b["arrives"] = arrives
            for place in range(count):
                edges[fan[place]]["corner"] = leaves


def make_room(ground: GroundLike, player: Record) -> None:
    """For a solid object that has come to where a player stands."""
    if box_count(ground):
        player["poly"], player["x_m"], player["y_m"], player["z_m"] = leave_boxes(
            ground, player["poly"], player["x_m"], player["y_m"], player["z_m"]
        )


def shift(ground: GroundLike, player: Record, dx: float, dz: float) -> None:
    make_room(ground, player)
    slide_player(ground, player, dx, dz)


def slide_player(ground: GroundLike, player: Record, dx: float, dz: float) -> None:
    player["poly"], player["x_m"], player["y_m"], player["z_m"] = slide_wide(
        ground, player["poly"], player["x_m"], player["z_m"], dx, dz, 0.0
    )


def stride(move_x: int, move_z: int, speed_mps: float, dt_s: float) -> tuple[float, float]:
    """The (dx, dz) that one input asks for."""
    x, z = move_x / AXIS_STEPS, move_z / AXIS_STEPS
    step_m = speed_mps * dt_s / max(1.0, length(x, z))
    return x * step_m, z * step_m


def spend_push(player: Record, dt_s: float) -> tuple[float, float]:
    """Take one tick from a player's knockback, and return its (dx, dz)."""
    push_x, push_z, step_s = player["push_x_mps"], player["push_z_mps"], min(dt_s, KNOCKBACK_S)
    kept = 1.0 - step_s / KNOCKBACK_S if length(push_x, push_z) > REST_MPS else 0.0
    player["push_x_mps"], player["push_z_mps"] = push_x * kept, push_z * kept
    return push_x * step_s, push_z * step_s


def drift(ground: GroundLike, player: Record, dt_s: float) -> None:
    """Carry a player by one tick of their knockback."""
    make_room(ground, player)
    if player["push_x_mps"] != 0.0 or player["push_z_mps"] != 0.0:
        dx, dz = spend_push(player, dt_s)
        shift(ground, player, dx, dz)
