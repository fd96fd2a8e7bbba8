"""Choosing the point that each body walks toward."""

from hordehost_world.crowd.body import BRINK, CORNER, GOAL, SEEK, UNPLANNED
from hordehost_world.crowd.fields import ARRIVED, field_from
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import closest_on, cross, inside, length, nearest, sees

_PLAN_TICKS = 16
_LOOK_AHEAD_EDGES = 24
_BERTH_M = 0.35
"""How wide of a corner to aim. The mesh already keeps bodies clear; this spreads a crowd."""
_REACHED_M = 0.45
_GOAL_DRIFT_M = 1.5
_SHORTCUT_M = 12.0


@kernel
def plan(ground: Ground, space: Workspace, bodies: Array, tick: int, dt_s: float) -> None:
    """Renew the aims that are reached, stale or due. Writes aims and `stuck_s`."""
    for index in range(len(bodies)):
        body = bodies[index]
        if body["mode"] != SEEK or body["goal_poly"] < 0:
            body["aim"], body["stuck_s"] = UNPLANNED, 0.0
            continue
        cut_off = ground.polys[body["poly"]]["island"] != ground.polys[body["goal_poly"]]["island"]
        changed = cut_off != (body["stuck_s"] > 0.0)
        body["stuck_s"] = body["stuck_s"] + dt_s if cut_off else 0.0
        if changed or (tick + index) % _PLAN_TICKS == 0 or _spent(body):
            _aim(ground, space, body, cut_off)


@inline_kernel
def _spent(body: Record) -> bool:
    if body["aim"] == CORNER:
        dx, dz = body["aim_x_m"] - body["x_m"], body["aim_z_m"] - body["z_m"]
        return bool(dx * dx + dz * dz < _REACHED_M**2)
    if body["aim"] == GOAL:
        dx, dz = body["aim_x_m"] - body["goal_x_m"], body["aim_z_m"] - body["goal_z_m"]
        return bool(dx * dx + dz * dz > _GOAL_DRIFT_M**2)
    return bool(body["aim"] == UNPLANNED)


@inline_kernel
def _aim(ground: Ground, space: Workspace, body: Record, cut_off: bool) -> None:
    poly, x, z = body["poly"], body["x_m"], body["z_m"]
    goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    if cut_off:
        island = ground.polys[poly]["island"]
        goal, goal_x, _, goal_z = nearest(ground, goal_x, body["goal_y_m"], goal_z, 1e9, island)
    # A field leads to the middle of the goal's polygon, which may be round the other side of
    # a pillar from the goal itself.
    try_straight = body["aim"] == GOAL or length(goal_x - x, goal_z - z) < _SHORTCUT_M
    clear, aim_x, aim_z = True, goal_x, goal_z
    if not (try_straight and sees(ground, poly, x, z, goal, goal_x, goal_z)):
        ways = space.fields[field_from(ground, space, poly, goal)]
        clear, aim_x, aim_z = _funnel(ground, ways, poly, x, z, goal, goal_x, goal_z)
    body["aim"] = (BRINK if cut_off else GOAL) if clear else CORNER
    body["aim_x_m"], body["aim_z_m"] = aim_x, aim_z


@inline_kernel
def _funnel(
    ground: Ground,
    ways: Array,
    poly: int,
    x: float,
    z: float,
    goal: int,
    goal_x: float,
    goal_z: float,
) -> tuple[bool, float, float]:
    """Look along a field until the view closes. Returns whether the goal is in it, and an aim."""
    # The view's right and left bounds, from (x, z). Zero is no bound.
    rx = rz = lx = lz = 0.0
    for _ in range(_LOOK_AHEAD_EDGES):
        if poly == goal:
            ax, az = bx, bz = goal_x - x, goal_z - z
        elif ways[poly] == ARRIVED:
            break
        else:
            edge = ground.edges[ground.polys[poly]["first"] + ways[poly]]
            ax, az, bx, bz = edge["x0"] - x, edge["z0"] - z, edge["x1"] - x, edge["z1"] - z
            if rx == 0.0 and rz == 0.0 and _stands_on(edge, x, z):
                poly = edge["beyond"]
                continue
        past_left, past_right = cross(ax, az, lx, lz) < 0.0, cross(rx, rz, bx, bz) < 0.0
        if past_left and past_right:
            # The way turns right round, behind us, and so about the nearer bound.
            past_left = lx * lx + lz * lz < rx * rx + rz * rz
        if past_left or past_right:
            dx, dz = _wide_of(lx, lz, rx, rz, -1.0) if past_left else _wide_of(rx, rz, lx, lz, 1.0)
            return False, x + dx, z + dz
        if poly == goal:
            return True, goal_x, goal_z
        if cross(rx, rz, ax, az) >= 0.0:
            rx, rz = ax, az
        if cross(bx, bz, lx, lz) >= 0.0:
            lx, lz = bx, bz
        poly = ground.edges[ground.polys[poly]["first"] + ways[poly]]["beyond"]
    return False, x + (rx + lx) / 2.0, z + (rz + lz) / 2.0


@inline_kernel
def _stands_on(edge: Record, x: float, z: float) -> bool:
    if inside(edge, x, z) > 0.005 * edge["width_m"]:
        return False
    at_x, _, at_z = closest_on(edge, x, z)
    return length(at_x - x, at_z - z) <= 0.005


@inline_kernel
def _wide_of(
    x: float, z: float, other_x: float, other_z: float, side: float
) -> tuple[float, float]:
    """A point beside one bound of the view (to its left if `side` is 1), short of the other."""
    share = side * _BERTH_M / length(x, z)
    ahead = x * other_x + z * other_z
    if ahead > 0.0 and abs(cross(x, z, other_x, other_z)) < 2.0 * abs(share) * ahead:
        share = 0.5 * cross(x, z, other_x, other_z) / ahead
    return x - share * z, z + share * x
