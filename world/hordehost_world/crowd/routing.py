"""Choosing the point that each body walks toward."""

import numpy as np

from hordehost_world.crowd.body import BRINK, CORNER, GOAL, SEEK, UNPLANNED
from hordehost_world.crowd.fields import field_from
from hordehost_world.crowd.funnel import Route, next_aim
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import length, nearest, sees

_PLAN_TICKS = 16
_REACHED_M = 0.45
_REACHED_S = 0.12
_DRIFT_M = 2.0
_DRIFT_SHARE = 0.2
"""A plan stands until its goal has moved both that far and by this share of its distance."""
_SHORTCUT_M = 12.0
"""This close to its goal, a body tries the straight line before it asks for a field."""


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
        if changed or _due(body, tick + index):
            _aim(ground, space, body, cut_off)


@inline_kernel
def _due(body: Record, phase: int) -> bool:
    """Whether an aim needs renewing. Phases differ from body to body, to spread the work."""
    if phase % _PLAN_TICKS == 0 or body["aim"] == UNPLANNED:
        return True
    x, z, goal_x, goal_z = body["x_m"], body["z_m"], body["goal_x_m"], body["goal_z_m"]
    gap2 = (goal_x - x) ** 2 + (goal_z - z) ** 2
    drift2 = (goal_x - body["planned_x_m"]) ** 2 + (goal_z - body["planned_z_m"]) ** 2
    if drift2 > max(_DRIFT_M**2, _DRIFT_SHARE**2 * gap2):
        return True
    if body["aim"] != CORNER:
        return False
    reached_m = max(_REACHED_M, _REACHED_S * body["speed_mps"])
    reached = (body["aim_x_m"] - x) ** 2 + (body["aim_z_m"] - z) ** 2 < reached_m**2
    # Within its stopping distance, it must notice soon when the goal comes into view.
    return bool(reached or (gap2 < body["stop_m"] ** 2 and phase % 2 == 0))


@kernel
def _aim(ground: Ground, space: Workspace, body: Record, cut_off: bool) -> None:
    poly, x, z = body["poly"], body["x_m"], body["z_m"]
    goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    body["planned_x_m"], body["planned_z_m"] = goal_x, goal_z
    if cut_off:
        island = ground.polys[poly]["island"]
        goal, goal_x, _, goal_z = nearest(ground, goal_x, body["goal_y_m"], goal_z, 1e9, island)
    near = poly == goal or length(goal_x - x, goal_z - z) < _SHORTCUT_M + body["stop_m"]
    clear, aim_x, aim_z = True, goal_x, goal_z
    if not ((near or body["aim"] == GOAL) and sees(ground, poly, x, z, goal, goal_x, goal_z)):
        ways = space.fields[field_from(ground, space, poly, goal)]
        route = Route(ways, np.int64(goal), np.float64(goal_x), np.float64(goal_z))
        clear, aim_x, aim_z = next_aim(ground, route, poly, x, z)
    body["aim"] = (BRINK if cut_off else GOAL) if clear else CORNER
    body["aim_x_m"], body["aim_z_m"] = aim_x, aim_z
