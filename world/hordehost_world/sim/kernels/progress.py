"""Noticing an enemy that will never arrive: it has no route, cannot move, or walks in circles."""

import math

from hordehost_protocol.wire.state import ATTACKING
from hordehost_world.crowd import Workspace
from hordehost_world.crowd.blocking import is_at_rest, is_knocked
from hordehost_world.crowd.body import FLYING, UNBLOCKED, body_access
from hordehost_world.crowd.route_length import route_length
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import BY_SHUT_DOOR, OPEN
from hordehost_world.sim.records import FREE, SimArrays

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
        if body["goal_poly"] < 0 or body_access(ground, body, body["goal_poly"]) == BY_SHUT_DOOR:
            body["stuck_s"] = min(body["stuck_s"], config["dt_s"])
        return bool(body["stuck_s"] > config["stuck_s"])
    if body["jammed_s"] > max(config["stuck_s"], _JAMMED_MIN_S):
        return not _is_busy(enemy, body)
    if enemy["check_m"] > 0.0 and not _walks_freely(enemy, body):
        enemy["check_m"] = 0.0
    if tick >= enemy["check_tick"] and body["steer_kind"] < FLYING:
        return _is_circling(ground, space, config, enemy, body, tick)
    return False


@inline_kernel
def note_progress(enemy: Record, body: Record) -> None:
    """For an enemy that does what it means to, though that brings it no nearer to its goal."""
    enemy["check_m"] = body["jammed_s"] = 0.0


@inline_kernel
def _is_busy(enemy: Record, body: Record) -> bool:
    return enemy["state"] == ATTACKING or enemy["ability_control"] != FREE or is_knocked(body)


@inline_kernel
def _walks_freely(enemy: Record, body: Record) -> bool:
    return body["blocked"] == UNBLOCKED and not (is_at_rest(body) or _is_busy(enemy, body))


@kernel
def _is_circling(
    ground: Ground, space: Workspace, config: Record, enemy: Record, body: Record, tick: int
) -> bool:
    """At the end of each window in which its goal and the doors stayed put, measure its route."""
    goal, x, z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    key = int(goal) + 8191 * (math.floor(x) + 8191 * math.floor(z))
    key = (key ^ int(ground.doors[0]["key"]) if len(ground.doors) else key) & 0x7FFFFFFF
    is_same, was_m = enemy["check_key"] == key, enemy["check_m"]
    window_s = max(config["stuck_s"], _WINDOW_MIN_S)
    enemy["check_tick"] = tick + math.ceil(window_s / config["dt_s"])
    enemy["check_key"], enemy["check_m"] = key, 0.0
    if not (is_same and _walks_freely(enemy, body)):
        return False
    if goal < 0 or body_access(ground, body, goal) != OPEN:
        return False
    route_m, _, is_exact = route_length(ground, space, body, goal, x, z)
    enemy["check_m"] = route_m if is_exact else 0.0
    gain_m = min(_GAIN_M, _GAIN_S * body["speed_mps"])
    return bool(is_exact and was_m > 0.0 and route_m > was_m - gain_m)
