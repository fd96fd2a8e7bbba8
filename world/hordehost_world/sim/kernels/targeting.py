"""Which player an enemy goes for."""

import math

from hordehost_protocol.wire.state import ATTACKING
from hordehost_world.crowd import Workspace
from hordehost_world.crowd.airborne import FLIGHT_M
from hordehost_world.crowd.body import CAN_FLY, FLYING, GOAL, RIGID, UNPLANNED, body_access
from hordehost_world.crowd.route_length import route_length
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import BY_SHUT_DOOR, NO_WAY, OPEN, length
from hordehost_world.sim.kernels.damage import in_play
from hordehost_world.sim.kernels.line_of_fire import can_attack, can_strike
from hordehost_world.sim.records import CHASE, NOBODY, SimArrays

_SWITCH_SHARE, _SWITCH_M = 0.2, 0.5
"""Another player must be nearer than the target by that share of its route, and that far."""

# A player's cost is the length of the route plus these, each of which outweighs all before it.
_NARROW_M, _UNASSIGNED_M, _SHUT_M, _NO_ROUTE_M = 1e7, 1e8, 1e9, 1e10

_LIKELY_S_PER_M, _UNLIKELY_S_PER_M = 0.3, 1.5
"""Measuring routes is costly. It is done again after this long for each metre to the nearest other
player: the first if that one looks nearer than the target, and else the second."""


@inline_kernel
def update_target(ground: Ground, space: Workspace, sim: SimArrays, slot: int, tick: int) -> None:
    """Keep the target, or take a better one."""
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    if enemy["assigned"] and tick >= enemy["assigned_tick"]:
        enemy["assigned"], enemy["target"] = 0, NOBODY
    target, target_m, rival, rival_m = enemy["target"], math.inf, NOBODY, math.inf
    for seat in range(len(sim.players)):
        least_m = _least_cost_m(ground, sim, enemy, body, seat)
        if seat == target:
            target_m = least_m
        elif least_m < rival_m:
            rival, rival_m = seat, least_m
    if target_m == math.inf or rival_m < target_m - _UNASSIGNED_M / 2.0:
        enemy["target"] = rival
        if rival != NOBODY and enemy["behavior"] == CHASE and _has_choice(sim):
            _measure(ground, space, sim, slot, NOBODY, tick)
    elif enemy["behavior"] != CHASE:
        if rival_m < target_m - _head_start_m(_straight_m(body, sim.players[target])):
            enemy["target"] = rival
    elif rival_m < target_m + _UNASSIGNED_M / 2.0 and _is_measuring_due(sim, slot, rival, tick):
        _measure(ground, space, sim, slot, target, tick)


@inline_kernel
def _head_start_m(route_m: float) -> float:
    """How much nearer than its target another player must be."""
    return _SWITCH_SHARE * route_m + _SWITCH_M


@inline_kernel
def _is_measuring_due(sim: SimArrays, slot: int, rival: int, tick: int) -> bool:
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    if body["steer_kind"] == UNPLANNED or body["steer_kind"] >= FLYING:
        return False
    if body["move_flags"] & RIGID and body["stuck_s"] > 0.0:
        return True  # `access` knows nothing of gaps, so only measuring finds it a better way.
    player, rival_m = sim.players[enemy["target"]], _straight_m(body, sim.players[rival])
    is_straight = (body["steer_kind"] == GOAL) | (enemy["state"] == ATTACKING)
    x = body["x_m"] if is_straight else body["steer_x_m"]
    z = body["z_m"] if is_straight else body["steer_z_m"]
    least_m = length(x - body["x_m"], z - body["z_m"])
    least_m += length(player["x_m"] - x, player["z_m"] - z)
    looks_nearer = rival_m < least_m - _head_start_m(least_m)
    wait_s = rival_m * (_LIKELY_S_PER_M if looks_nearer else _UNLIKELY_S_PER_M)
    has_waited = (tick - enemy["measured_tick"]) * sim.config[0]["dt_s"] >= wait_s
    return bool(has_waited & (looks_nearer | (not is_straight)))


@inline_kernel
def _has_choice(sim: SimArrays) -> bool:
    count = 0
    for player in sim.players:
        count += in_play(player)
    return count > 1


@inline_kernel
def _straight_m(body: Record, player: Record) -> float:
    return length(player["x_m"] - body["x_m"], player["z_m"] - body["z_m"])


@inline_kernel
def _least_cost_m(ground: Ground, sim: SimArrays, enemy: Record, body: Record, seat: int) -> float:
    """A player's cost if the route were straight. It is infinite for one whom it may not chase."""
    player, spawner = sim.players[seat], sim.spawners[enemy["spawner"]]
    assigned = int(enemy["assigned"])
    preferred = assigned >> seat & 1
    away_m2 = (player["x_m"] - spawner["x_m"]) ** 2 + (player["z_m"] - spawner["z_m"]) ** 2
    if not in_play(player) or (away_m2 > spawner["aggro_m"] ** 2 and not preferred):
        return math.inf
    cost_m = _straight_m(body, player) + (_UNASSIGNED_M if assigned and not preferred else 0.0)
    if enemy["behavior"] != CHASE:
        is_exposed = can_attack(ground, sim.kinds[enemy["kind"]], body, player)
        return cost_m + (0.0 if is_exposed else _NO_ROUTE_M)
    reach = body_access(ground, body, player["poly"])
    if enemy["walled_off"] >> seat & 1:
        reach = min(reach, BY_SHUT_DOOR)
    if reach == OPEN or _can_fly_to(ground, body, player):
        return cost_m
    return cost_m + (_SHUT_M if reach == BY_SHUT_DOOR else _NO_ROUTE_M)


@inline_kernel
def _can_fly_to(ground: Ground, body: Record, player: Record) -> bool:
    is_near = body["move_flags"] & CAN_FLY != 0 and _straight_m(body, player) < FLIGHT_M
    return is_near and can_strike(ground, body, player, FLIGHT_M)


@kernel
def _measure(
    ground: Ground, space: Workspace, sim: SimArrays, slot: int, kept: int, tick: int
) -> None:
    """Take the player of least cost. The one in seat `kept` has a head start."""
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    first, best_m, enemy["measured_tick"] = enemy["target"], math.inf, tick
    for turn in range(len(sim.players)):
        seat = (first + turn) % len(sim.players)
        cost_m = _least_cost_m(ground, sim, enemy, body, seat)
        if cost_m >= best_m:
            continue
        player = sim.players[seat]
        route_m = straight_m = _straight_m(body, player)
        is_hit = seat == kept and enemy["state"] == ATTACKING
        reach = body_access(ground, body, player["poly"])
        if reach != NO_WAY and not is_hit and not _can_fly_to(ground, body, player):
            route = route_length(ground, space, body, player["poly"], player["x_m"], player["z_m"])
            route_m = route.length_m
            cost_m += route_m - straight_m
            cost_m += route.is_narrow * (_NO_ROUTE_M if body["move_flags"] & RIGID else _NARROW_M)
            if route.has_shut_door and reach == OPEN:  # It is rigid, and fits no open way.
                cost_m += _SHUT_M
        if seat == kept:
            cost_m -= _head_start_m(route_m)
        if cost_m < best_m:
            best_m, enemy["target"] = cost_m, seat
