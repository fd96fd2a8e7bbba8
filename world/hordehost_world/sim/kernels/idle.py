"""What an enemy does while it chases nobody: march a route, head for a goal, wander or hold."""

import math

from hordehost_world.crowd.body import FLYING, body_access, set_goal
from hordehost_world.deterministic_math import direction, roll
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import NO_WAY, cast, height, length, sees, slide
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import in_play
from hordehost_world.sim.kernels.progress import can_attack_target
from hordehost_world.sim.records import CHASE, HOLD, MARCH, VISIT, SimArrays

_REACHED_M = 0.3
"""From the edge of the body, so that two who press toward one spot cannot keep each other off."""
_SAME_FLOOR_M = 1.5
_LEAD_MIN_M, _LEAD_MAX_M = 0.9, 6.0
_CARRIED_M = 3.0
_PAUSE_MAX_S = 1.0
_WALK_MAX_S = 30.0


@kernel
def update_idle(ground: Ground, sim: SimArrays, enemy: Record, body: Record, tick: int) -> bool:
    """Set the body's goal. Returns False, having reported why, if the enemy is to leave."""
    if enemy["behavior"] == VISIT:
        return True
    spawner, config = sim.spawners[enemy["spawner"]], sim.config[0]
    begins = enemy["stall_tick"] == 0
    if begins:
        enemy["until_tick"], body["goal_poly"], body["stop_m"] = tick, -1, 0.0
    if enemy["waypoint"] >= 0:
        escaped, stays = _march(ground, sim, enemy, body), _travels(enemy, body)
    elif spawner["goal_poly"] >= 0 and (enemy["behavior"] == CHASE or enemy["behavior"] == MARCH):
        escaped, stays = _head_for_goal(ground, spawner, body), _travels(enemy, body)
    else:
        if enemy["behavior"] != HOLD and tick >= enemy["until_tick"]:
            home = enemy["home_poly"], enemy["home_x_m"], enemy["home_z_m"]
            wander(ground, enemy, body, *home, spawner["wander_m"], tick, config["dt_s"])
        escaped = False
        stays = enemy["is_directed"] != 0 or not _is_stranded(ground, sim, enemy, body)
    if begins or stays:
        enemy["stall_tick"] = tick + math.ceil(config["stuck_s"] / config["dt_s"])
    if escaped or tick >= enemy["stall_tick"]:
        log.report(sim, log.DESPAWN_DUE, enemy["id"], log.ESCAPED if escaped else log.EXPIRED, 0, 0)
        return False
    return True


@inline_kernel
def goal_gap_m(body: Record) -> float:
    return length(body["goal_x_m"] - body["x_m"], body["goal_z_m"] - body["z_m"])


@inline_kernel
def is_at_goal(ground: Ground, body: Record) -> bool:
    """Near it, and with no wall or shut door between."""
    if goal_gap_m(body) >= body["radius_m"] + _REACHED_M:
        return False
    if body["steer_kind"] >= FLYING:
        return bool(abs(body["goal_y_m"] - body["y_m"]) < _SAME_FLOOR_M)
    goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    return sees(ground, body["poly"], body["x_m"], body["z_m"], goal, goal_x, goal_z)


@inline_kernel
def _march(ground: Ground, sim: SimArrays, enemy: Record, body: Record) -> bool:
    """Keep the goal far enough along the route that the body need not brake. True at the end."""
    braking_m = body["speed_mps"] * (body["speed_mps"] / body["accel_mps2"] + 0.1)
    lead_m = min(max(braking_m, _LEAD_MIN_M), _LEAD_MAX_M) + body["radius_m"]
    if body["goal_poly"] < 0:
        _head_for_waypoint(ground, sim.waypoints[enemy["waypoint"]], enemy["lane_m"], body)
    while not sim.waypoints[enemy["waypoint"]]["last"]:
        if goal_gap_m(body) > lead_m and not _is_past(sim, enemy["waypoint"], body):
            return False
        enemy["waypoint"] += 1
        _head_for_waypoint(ground, sim.waypoints[enemy["waypoint"]], enemy["lane_m"], body)
    return is_at_goal(ground, body)


@inline_kernel
def _is_past(sim: SimArrays, waypoint: int, body: Record) -> bool:
    """A body that the crowd has carried past a waypoint must not turn back against it."""
    here, onward = sim.waypoints[waypoint], sim.waypoints[waypoint + 1]
    dx, dz = body["x_m"] - here["x_m"], body["z_m"] - here["z_m"]
    step_x, step_z = onward["x_m"] - here["x_m"], onward["z_m"] - here["z_m"]
    return bool(dx * step_x + dz * step_z > 0.0 and length(dx, dz) < _CARRIED_M)


@kernel
def _head_for_waypoint(ground: Ground, point: Record, lane_m: float, body: Record) -> None:
    aside_x, aside_z = point["side_x"] * lane_m, point["side_z"] * lane_m
    set_goal(body, *slide(ground, point["poly"], point["x_m"], point["z_m"], aside_x, aside_z))


@inline_kernel
def _head_for_goal(ground: Ground, spawner: Record, body: Record) -> bool:
    body["goal_poly"], body["goal_y_m"] = spawner["goal_poly"], spawner["goal_y_m"]
    body["goal_x_m"], body["goal_z_m"] = spawner["goal_x_m"], spawner["goal_z_m"]
    return is_at_goal(ground, body)


@inline_kernel
def _travels(enemy: Record, body: Record) -> bool:
    """Bring its home along. Returns whether it can go on."""
    move_home(enemy, body)
    return can_walk(enemy, body)


@inline_kernel
def move_home(enemy: Record, body: Record) -> None:
    if body["steer_kind"] < FLYING:  # Its home must stay on the ground.
        enemy["home_poly"] = body["poly"]
        enemy["home_x_m"], enemy["home_z_m"] = body["x_m"], body["z_m"]


@inline_kernel
def can_walk(enemy: Record, body: Record) -> bool:
    """Now, or once a slow has worn off."""
    return bool(enemy["can_walk"] or body["speed_mps"] > 0.0)


@kernel
def wander(
    ground: Ground,
    enemy: Record,
    body: Record,
    poly: int,
    x: float,
    z: float,
    radius_m: float,
    tick: int,
    dt_s: float,
) -> None:
    """Set out for a spot in plain view of a place, and allow time to get there and to pause."""
    dx, dz = direction(roll(enemy["id"], 3 * tick))
    reach_m = radius_m * math.sqrt(roll(enemy["id"], 3 * tick + 1))
    share, poly = cast(ground, poly, x, z, x + dx * reach_m, z + dz * reach_m)
    x, z = x + dx * reach_m * share, z + dz * reach_m * share
    set_goal(body, poly, x, height(ground, poly, x, z), z)
    walk_s = min(goal_gap_m(body) / max(body["speed_mps"], 1e-3), _WALK_MAX_S)
    pause_s = _PAUSE_MAX_S * roll(enemy["id"], 3 * tick + 2)
    enemy["until_tick"] = tick + math.ceil((walk_s + pause_s) / dt_s)


@inline_kernel
def _is_stranded(ground: Ground, sim: SimArrays, enemy: Record, body: Record) -> bool:
    """Whether there are players, and it can neither attack one nor walk to one by any door."""
    stranded = False
    for player in sim.players:
        if in_play(player):
            if body_access(ground, body, player["poly"]) != NO_WAY:
                return False
            stranded = True
    return stranded and not can_attack_target(ground, sim, enemy, body)
