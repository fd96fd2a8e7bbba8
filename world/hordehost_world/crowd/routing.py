"""Choosing the point that each body walks toward."""

import numpy as np

from hordehost_world.crowd.airborne import take_link, try_flight
from hordehost_world.crowd.body import (
    CAN_FLY,
    CORNER,
    FLYING,
    GOAL,
    LINK,
    QUEUED,
    RIGID,
    SEEK,
    SQUEEZE_S,
    UNPLANNED,
    WAIT,
    body_access,
)
from hordehost_world.crowd.flow_fields import clear_far_route, near_field, write_far_route
from hordehost_world.crowd.funnel import LOOK_AHEAD_EDGES, Corridor, next_corner
from hordehost_world.crowd.ledges import choose_link
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.crowd.search import ARRIVED, BY_LINK, UNREACHED
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import queries
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import NO_WAY, OPEN, barred, length, sees, sees_wide

PLAN_TICKS = 16
"""A power of two."""
SPARE_PLANS = 256
"""Plans in one tick beside those whose turn it is. When a whole horde needs one, the rest wait."""
_REACHED_M, _REACHED_S = np.float32(0.45), np.float32(0.12)
_DRIFT_M, _DRIFT_SHARE = np.float32(2.0), np.float32(0.2)
"""A plan stands until its goal has moved both that far and by this share of its distance."""
SHORTCUT_M = 12.0
"""This close to its goal, a body tries the straight line before it asks for a field."""
_FAR_M = np.float32(16.0)
_AT_WAIT_M = 2.0
_AT_LINK_M = 0.5
_SWING_M, _JAMMED_SWING_M = 0.3, 0.02
"""How wide of a corner to steer. That spreads a crowd, but can miss a narrow gap just beyond."""


@kernel
def plan(ground: Ground, space: Workspace, bodies: Array, tick: int, dt_s: float) -> int:
    """Renew the steering points that are reached, stale or due. Returns how many took a link."""
    if len(ground.doors) and ground.doors[-1]["has_obstacles"]:
        return _take_links(ground, bodies)  # `detours.py` has planned for them.
    taken, spare = 0, max(SPARE_PLANS, len(bodies) // PLAN_TICKS)
    for index in range(len(bodies)):
        body = bodies[index]
        if body["steer_kind"] >= FLYING:
            continue
        if body["mode"] != SEEK or body["goal_poly"] < 0:
            body["steer_kind"], body["stuck_s"] = UNPLANNED, 0.0
            continue
        is_walking = (body["steer_kind"] == CORNER) | (body["steer_kind"] == GOAL)
        if is_walking & (body["stuck_s"] == 0.0) & ((tick + index) % 2 == 1):
            continue  # Every other tick is soon enough.
        reach = body_access(ground, body, body["goal_poly"])
        stuck = has_no_route(body, reach)
        changed = stuck != (body["stuck_s"] > 0.0)
        body["stuck_s"] = body["stuck_s"] + dt_s if stuck else 0.0
        if changed or is_due(body, tick + index, len(ground.doors) > 0):
            its_turn = (tick + index) % PLAN_TICKS == 0
            if its_turn or spare > 0:
                spare -= 0 if its_turn else 1
                replan(ground, space, body, reach)
            elif changed:
                body["steer_kind"] = UNPLANNED
        if body["steer_kind"] == LINK and _at_link(ground, body):
            take_link(ground, body)
            taken += 1
    return taken


@kernel
def _take_links(ground: Ground, bodies: Array) -> int:
    taken = 0
    for body in bodies:
        if body["steer_kind"] == LINK and body["mode"] == SEEK and _at_link(ground, body):
            take_link(ground, body)
            taken += 1
    return taken


@inline_kernel
def has_no_route(body: Record, reach: int) -> bool:
    return reach != OPEN if not body["move_flags"] else _is_stuck(body, reach)


@inline_kernel
def _is_stuck(body: Record, reach: int) -> bool:
    """A flyer with no route may yet find one, and a rigid body with a route may not fit it."""
    if reach != OPEN and not body["move_flags"] & CAN_FLY:
        return True
    gap_m = length(body["goal_x_m"] - body["x_m"], body["goal_z_m"] - body["z_m"])
    return is_waiting(body) and (reach != OPEN or gap_m > body["stop_m"] + body["margin_m"])


@inline_kernel
def _to_point_m(body: Record) -> float:
    return length(body["steer_x_m"] - body["x_m"], body["steer_z_m"] - body["z_m"])


@inline_kernel
def is_waiting(body: Record) -> bool:
    return bool(body["steer_kind"] == WAIT and _to_point_m(body) < _AT_WAIT_M + body["radius_m"])


@inline_kernel
def _at_link(ground: Ground, body: Record) -> bool:
    end = ground.hops[body["link_end"]]
    if queries.is_shut(ground, end["door"]) or body["speed_mps"] == 0.0:
        return False
    return _to_point_m(body) < _AT_LINK_M + body["radius_m"] and sees(
        ground, body["poly"], body["x_m"], body["z_m"], end["poly"], end["x"], end["z"]
    )


@inline_kernel
def is_due(body: Record, phase: int, has_doors: bool) -> bool:
    """Whether a steering point needs renewing. Phases differ between bodies, to spread the work."""
    x, z, goal_x, goal_z = body["x_m"], body["z_m"], body["goal_x_m"], body["goal_z_m"]
    gap2 = (goal_x - x) ** 2 + (goal_z - z) ** 2
    drift2 = (goal_x - body["planned_x_m"]) ** 2 + (goal_z - body["planned_z_m"]) ** 2
    drifted = (drift2 > _DRIFT_M * _DRIFT_M) & (drift2 > _DRIFT_SHARE * _DRIFT_SHARE * gap2)
    reached_m = max(_REACHED_M, _REACHED_S * body["speed_mps"])
    reached = (body["steer_x_m"] - x) ** 2 + (body["steer_z_m"] - z) ** 2 < reached_m * reached_m
    # Within its stopping distance, it must notice soon when the goal comes into view.
    may_see_goal = (gap2 < body["stop_m"] ** 2) & (phase % 2 == 0)
    at_corner = (body["steer_kind"] == CORNER) & (reached | may_see_goal)
    # One that is shoved past a corner from its link must notice.
    on_link = (body["steer_kind"] == LINK) & (phase % 4 == 0)
    # In a queue or far from its goal, little but a door can spoil a plan unnoticed.
    is_calm = (body["blocked"] == QUEUED) | (gap2 > _FAR_M * _FAR_M) & (body["jammed_s"] == 0.0)
    period = 2 * PLAN_TICKS if is_calm & (not has_doors) else PLAN_TICKS
    its_turn = (phase & (period - 1) == 0) | (body["steer_kind"] == UNPLANNED)
    return bool(its_turn | drifted | at_corner | on_link)


@kernel
def replan(ground: Ground, space: Workspace, body: Record, reach: int) -> None:
    poly, x, z = body["poly"], body["x_m"], body["z_m"]
    goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    body["planned_x_m"], body["planned_z_m"] = goal_x, goal_z
    if takes_off(ground, body, reach):
        return
    kind = GOAL
    if reach == NO_WAY:
        island, kind = ground.polys[poly]["island"], WAIT
        goal, goal_x, _, goal_z = queries.nearest(
            ground, goal_x, body["goal_y_m"], goal_z, 1e9, island
        )
    near = length(goal_x - x, goal_z - z) < SHORTCUT_M + body["stop_m"]
    near |= body["steer_kind"] == GOAL
    min_gap_m = body["min_gap_m"]
    if poly == goal or (near and sees_wide(ground, poly, x, z, goal, goal_x, goal_z, min_gap_m)):
        body["steer_kind"], body["steer_x_m"], body["steer_z_m"] = kind, goal_x, goal_z
        return
    steps = space.fields[near_field(ground, space, body, goal)]
    far = steps[poly] == UNREACHED
    if far:
        write_far_route(ground, space, body, goal)
        steps = space.fields[-1]
    if len(ground.hops) or len(ground.doors) or body["move_flags"] & RIGID:
        kind, goal, goal_x, goal_z = first_stop(ground, steps, body, kind, goal, goal_x, goal_z)
    head_for(ground, steps, body, x, z, kind, goal, goal_x, goal_z)
    if far:
        clear_far_route(ground, space, poly)


@inline_kernel
def takes_off(ground: Ground, body: Record, reach: int) -> bool:
    """Have a flyer fly, if it cannot walk straight to its goal."""
    goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    if not body["move_flags"] & CAN_FLY:
        return False
    if sees(ground, body["poly"], body["x_m"], body["z_m"], goal, goal_x, goal_z):
        return False
    return try_flight(ground, body, reach == NO_WAY and is_waiting(body))


@inline_kernel
def head_for(
    ground: Ground,
    steps: Array,
    body: Record,
    x: float,
    z: float,
    kind: int,
    goal: int,
    goal_x: float,
    goal_z: float,
) -> None:
    """Steer from (x, z) for a place that a field leads to, or for the next corner on the way."""
    poly, min_gap_m = body["poly"], body["min_gap_m"]
    clear, to_x, to_z = True, goal_x, goal_z
    if poly != goal:
        place = np.int64(goal), np.float64(goal_x), np.float64(goal_z)
        swing_m = _JAMMED_SWING_M if body["jammed_s"] > SQUEEZE_S else _SWING_M + body["margin_m"]
        corridor = Corridor(steps, *place, np.float64(min_gap_m), np.float64(swing_m))
        clear, to_x, to_z = next_corner(ground, corridor, poly, x, z)
    body["steer_kind"] = kind if clear else CORNER
    body["steer_x_m"], body["steer_z_m"] = to_x, to_z


@kernel
def first_stop(
    ground: Ground, steps: Array, body: Record, kind: int, goal: int, goal_x: float, goal_z: float
) -> tuple[int, int, float, float]:
    """The kind, polygon and place of a route's first link or obstacle, or else the goal's."""
    poly, min_gap_m = body["poly"], body["min_gap_m"] if body["move_flags"] & RIGID else 0.0
    for _ in range(LOOK_AHEAD_EDGES + 1):
        step = steps[poly]
        if step >= ARRIVED:
            break
        if step >= BY_LINK:
            body["link_end"] = choose_link(ground, steps, body, poly, goal_x, goal_z)
            end = ground.hops[body["link_end"]]
            kind = WAIT if queries.is_shut(ground, end["door"]) else LINK
            return kind, end["poly"], end["x"], end["z"]
        edge = ground.edges[ground.polys[poly]["first"] + step]
        if barred(ground, edge, min_gap_m):
            x, _y, z = queries.closest_on(edge, goal_x, goal_z)
            return WAIT, poly, x, z
        poly = edge["beyond"]
    return kind, goal, goal_x, goal_z
