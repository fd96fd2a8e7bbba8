"""Noticing an enemy that will never arrive: it has no route, cannot move, or walks in circles."""

import math

from hordehost_protocol.wire.state import ATTACKING
from hordehost_world.crowd import Workspace
from hordehost_world.crowd.blocking import CARRIED_M, is_at_rest, is_knocked
from hordehost_world.crowd.body import FLYING, RIGID, UNBLOCKED, body_access
from hordehost_world.crowd.route_length import route_length
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import BY_SHUT_DOOR, OPEN
from hordehost_world.sim.kernels.line_of_fire import can_attack
from hordehost_world.sim.records import FREE, NOBODY, SimArrays

_JAMMED_MIN_S = 6.0
"""By then a body has squeezed past any other, however short `stuck_timeout` is."""
_WINDOW_MIN_S = 10.0
_GAIN_M, _GAIN_S = 0.5, 1.0
"""In a window, a route must get that much shorter or, for a slow enemy, by that long a walk."""


@inline_kernel
def is_stuck(ground: Ground, space: Workspace, sim: SimArrays, slot: int, tick: int) -> bool:
    """Whether it has got nowhere for `stuck_timeout`, other than in a queue or at a shut door."""
    enemy, body, config = sim.enemies[slot], sim.bodies[slot], sim.config[0]
    if body["stuck_s"] > 0.0:
        enemy["check_m"] = 0.0
        if _may_wait(ground, space, sim, enemy, body):
            body["stuck_s"] = min(body["stuck_s"], config["dt_s"])
        return bool(body["stuck_s"] > config["stuck_s"])
    if body["jammed_s"] > config["stuck_s"] and _has_had_time_to_pass(body):
        return not _is_busy(enemy, body)
    if enemy["check_m"] > 0.0 and not _is_undisturbed(ground, enemy, body):
        enemy["check_m"] = 0.0
    if tick >= enemy["check_tick"] and body["steer_kind"] < FLYING:
        return _is_circling(ground, space, config, enemy, body, tick)
    return False


@kernel
def _may_wait(
    ground: Ground, space: Workspace, sim: SimArrays, enemy: Record, body: Record
) -> bool:
    """Whether one that has no open route waits for a door, or can attack from where it is."""
    goal = body["goal_poly"]
    if goal < 0 or can_attack_target(ground, sim, enemy, body):
        return True
    reach = body_access(ground, body, goal)
    if reach != OPEN or not body["move_flags"] & RIGID:
        return reach == BY_SHUT_DOOR
    route = route_length(ground, space, body, goal, body["goal_x_m"], body["goal_z_m"])
    return route.has_shut_door and not route.is_narrow


@inline_kernel
def can_attack_target(ground: Ground, sim: SimArrays, enemy: Record, body: Record) -> bool:
    seat = enemy["target"]
    return seat != NOBODY and can_attack(ground, sim.kinds[enemy["kind"]], body, sim.players[seat])


@inline_kernel
def _has_had_time_to_pass(body: Record) -> bool:
    """To squeeze past any other, and to regain the ground by which a crowd has pushed it back."""
    return bool((body["jammed_s"] - _JAMMED_MIN_S) * body["speed_mps"] > CARRIED_M)


@inline_kernel
def note_progress(enemy: Record, body: Record) -> None:
    """For an enemy that does what it means to, though that brings it no nearer to its goal."""
    enemy["check_m"] = body["jammed_s"] = 0.0


@inline_kernel
def _is_busy(enemy: Record, body: Record) -> bool:
    return enemy["state"] == ATTACKING or enemy["ability_control"] != FREE or is_knocked(body)


@inline_kernel
def _is_undisturbed(ground: Ground, enemy: Record, body: Record) -> bool:
    """Whether it walks freely, with its goal and the doors as they were at the last check."""
    is_free = body["blocked"] == UNBLOCKED and not (is_at_rest(body) or _is_busy(enemy, body))
    return is_free and enemy["check_key"] == _check_key(ground, body)


@inline_kernel
def _check_key(ground: Ground, body: Record) -> int:
    x, z = math.floor(body["goal_x_m"]), math.floor(body["goal_z_m"])
    key = int(body["goal_poly"]) + 8191 * (x + 8191 * z)
    return int(key ^ int(ground.doors[0]["key"]) if len(ground.doors) else key) & 0x7FFFFFFF


@kernel
def _is_circling(
    ground: Ground, space: Workspace, config: Record, enemy: Record, body: Record, tick: int
) -> bool:
    """At the end of each window in which its goal and the doors stayed put, measure its route."""
    goal, was_m = body["goal_poly"], enemy["check_m"]
    is_undisturbed = _is_undisturbed(ground, enemy, body)
    window_s = max(config["stuck_s"], _WINDOW_MIN_S)
    enemy["check_tick"] = tick + math.ceil(window_s / config["dt_s"])
    enemy["check_key"], enemy["check_m"] = _check_key(ground, body), 0.0
    if not is_undisturbed or goal < 0 or body_access(ground, body, goal) != OPEN:
        return False
    route = route_length(ground, space, body, goal, body["goal_x_m"], body["goal_z_m"])
    enemy["check_m"] = route.length_m if route.is_exact else 0.0
    gain_m = min(_GAIN_M, _GAIN_S * body["speed_mps"])
    return bool(route.is_exact and was_m > 0.0 and route.length_m > was_m - gain_m)
