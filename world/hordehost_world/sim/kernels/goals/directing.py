"""Putting a behaviour and a target in the place of an enemy's own, and taking them away again."""

from hordehost_protocol.wire.state import ENTERING
from hordehost_world.crowd import SEEK, STILL
from hordehost_world.crowd.body import (
    FLYING,
    OBSTRUCTED,
    SETTLED,
    UNBLOCKED,
    UNPLANNED,
    body_access,
    set_goal,
)
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import NO_WAY, height, length
from hordehost_world.sim.kernels.idle import can_walk, goal_gap_m, is_at_goal, move_home
from hordehost_world.sim.records import BUSY, CHASE, FREE, HOLD, NOBODY, VISIT, SimArrays

ANYBODY = -2
"""In place of a seat: it chooses its target itself."""

_STOP_M = 0.5
"""The furthest from a place that a body stops, if there is room."""
_SAME_PLACE_M = 1.0
_TAKEN_M = 2.5
"""A body that others obstruct this near to its place goes no further."""


@inline_kernel
def direct(enemy: Record, target: int, state: int) -> None:
    """Call it before any change of behaviour. `state` shows unless it chases or attacks."""
    if not enemy["is_directed"]:
        enemy["is_directed"], enemy["own_behavior"] = True, enemy["behavior"]
    enemy["keeps_target"], enemy["idle_state"] = target != ANYBODY, state
    if target != ANYBODY:
        enemy["target"] = target


@inline_kernel
def behave(sim: SimArrays, enemy: Record, body: Record, behavior: int) -> None:
    if enemy["behavior"] != behavior:
        _begin(sim, enemy, body, behavior)


@kernel
def _begin(sim: SimArrays, enemy: Record, body: Record, behavior: int) -> None:
    """Nothing of its way to the last goal counts any more. An ability under way goes on."""
    enemy["behavior"], enemy["stall_tick"], enemy["is_stuck"] = behavior, 0, False
    enemy["check_m"] = body["stuck_s"] = body["jammed_s"] = 0.0
    body["blocked"], body["detour"] = UNBLOCKED, 0
    body["progress_x_m"], body["progress_z_m"] = body["x_m"], body["z_m"]
    body["stop_m"] = sim.kinds[enemy["kind"]]["stop_m"]
    if body["steer_kind"] < FLYING:
        body["steer_kind"] = UNPLANNED
    if enemy["ability_control"] != BUSY and enemy["state"] != ENTERING:
        enemy["ability_control"], body["mode"] = FREE, STILL if behavior == HOLD else SEEK


@inline_kernel
def chase(sim: SimArrays, enemy: Record, body: Record, seat: int) -> None:
    direct(enemy, seat, 0)
    behave(sim, enemy, body, CHASE)


@inline_kernel
def visit(sim: SimArrays, enemy: Record, body: Record, place: Record) -> None:
    _visit(sim, enemy, body, place["poly"], place["x_m"], place["y_m"], place["z_m"])


@kernel
def _visit(
    sim: SimArrays, enemy: Record, body: Record, poly: int, x: float, y: float, z: float
) -> None:
    moved_m = length(length(x - body["goal_x_m"], z - body["goal_z_m"]), y - body["goal_y_m"])
    if enemy["behavior"] != VISIT or moved_m > _SAME_PLACE_M:
        _begin(sim, enemy, body, VISIT)
    set_goal(body, poly, x, y, z)
    enemy["stall_tick"], body["stop_m"] = 1, min(body["radius_m"], _STOP_M)


@inline_kernel
def has_arrived(ground: Ground, enemy: Record, body: Record) -> bool:
    """Whether one that visits a place is as near to it as it will get."""
    if body["steer_kind"] >= FLYING:
        return False
    if enemy["is_stuck"] or body["stuck_s"] > 0.0 or not can_walk(enemy, body):
        return True
    is_taken = body["blocked"] == OBSTRUCTED and goal_gap_m(body) < _TAKEN_M
    return bool(is_taken or body["blocked"] == SETTLED or is_at_goal(ground, body))


@kernel
def return_to_post(ground: Ground, sim: SimArrays, enemy: Record, body: Record) -> bool:
    """Visit its home, and then hold. Returns whether it got there just now."""
    if enemy["behavior"] != HOLD:
        poly, x, z = enemy["home_poly"], enemy["home_x_m"], enemy["home_z_m"]
        _visit(sim, enemy, body, poly, x, height(ground, poly, x, z), z)
        if has_arrived(ground, enemy, body):
            _begin(sim, enemy, body, HOLD)
            return True
    return False


@inline_kernel
def leave_lost_home(ground: Ground, enemy: Record, body: Record) -> None:
    """One that was led where there is no way back is at home there."""
    if body_access(ground, body, enemy["home_poly"]) == NO_WAY:
        move_home(enemy, body)


@kernel
def release(ground: Ground, sim: SimArrays, enemy: Record, body: Record) -> None:
    """Give it back its own behaviour. One that holds walks back to its post first."""
    direct(enemy, ANYBODY, 0)
    if enemy["own_behavior"] == HOLD:
        return_to_post(ground, sim, enemy, body)
    else:
        leave_lost_home(ground, enemy, body)
        behave(sim, enemy, body, enemy["own_behavior"])
    if enemy["behavior"] == enemy["own_behavior"]:
        enemy["is_directed"], enemy["target"] = False, NOBODY
