"""What enemies do about solid objects and doors with health: go round, break through, or wait."""

from typing import NamedTuple

from hordehost_world.crowd import SEEK, Workspace
from hordehost_world.crowd.body import CORNER, FLYING, GOAL, UNPLANNED, body_access, set_goal
from hordehost_world.crowd.detours import (
    AT_BARRIER,
    Routes,
    detour_length_m,
    is_walled_off,
    plan_detour,
)
from hordehost_world.crowd.routing import PLAN_TICKS, SPARE_PLANS, has_no_route, is_due
from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import NO_WAY, box_count, height, is_in_any_box, length
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import in_play, is_living
from hordehost_world.sim.kernels.line_of_fire import place, poly_under
from hordehost_world.sim.kernels.objects.attacks import is_free_to_attack, strike_object
from hordehost_world.sim.kernels.objects.ejection import eject_bodies
from hordehost_world.sim.kernels.objects.reach import GONE, can_hit, find_row
from hordehost_world.sim.kernels.objects.targets import TargetArrays, barred_bit, order_attack
from hordehost_world.sim.kernels.progress import can_attack_target
from hordehost_world.sim.records import CHASE, NOBODY, VISIT, WANDER, SimArrays

FIRST_DOOR_ID = 1 << 30
"""To an enemy's attack, a door with health is an object with this id plus the door's number."""
HARMLESS, HURTS, SHOOTS = range(3)
"""What a kind's abilities can do. One that `SHOOTS` has a shot or a shell, and no plain attack."""

_GAIN_M = 0.1


class ObstacleArrays(NamedTuple):
    routes: Routes
    detours: Array
    """A row for each pool slot."""
    powers: Array
    """A row for each kind."""
    objects: TargetArrays
    doors: TargetArrays


@watched_kernel
def step_obstacles(
    ground: Ground, space: Workspace, sim: SimArrays, obstacles: ObstacleArrays, tick: int
) -> int:
    """Call it after `advance`, and before attacks on objects. Returns how many rows the log has."""
    if box_count(ground):
        eject_bodies(ground, sim, tick)
    spare = max(SPARE_PLANS // 2, len(sim.bodies) // PLAN_TICKS)
    for slot in range(len(sim.bodies)):
        enemy, body, detour = sim.enemies[slot], sim.bodies[slot], obstacles.detours[slot]
        if body["steer_kind"] >= FLYING:
            continue
        if not is_living(enemy) or body["mode"] != SEEK or body["goal_poly"] < 0:
            body["steer_kind"], body["stuck_s"] = UNPLANNED, 0.0
            continue
        if detour["id"] != enemy["id"]:
            detour["id"], detour["barrier"], detour["is_far"] = enemy["id"], 0, False
            detour["breaks"] = 0
        reach = body_access(ground, body, body["goal_poly"])
        is_turn = (tick + slot) % PLAN_TICKS == 0
        if is_turn or (spare > 0 and _needs_plan(ground, obstacles, body, detour, tick + slot)):
            spare -= 0 if is_turn else 1
            can_break = _can_break(sim, obstacles.powers, enemy)
            plan_detour(ground, space, obstacles.routes, body, detour, reach, can_break)
            if len(obstacles.objects.preferences):
                _note_barred(ground, sim, obstacles.objects, slot, detour, tick)
            if is_turn and body["steer_kind"] < FLYING and reach != NO_WAY:
                _review(ground, sim, obstacles.routes, slot, detour, can_break)
        _count_stuck_time(body, detour, reach, sim.config[0]["dt_s"])
        if detour["breaks"]:
            _attack_barrier(ground, sim, obstacles, slot, tick)
    return log.take(sim)


@inline_kernel
def _needs_plan(
    ground: Ground, obstacles: ObstacleArrays, body: Record, detour: Record, phase: int
) -> bool:
    barrier = detour["barrier"]
    if barrier > 0 and find_row(obstacles.objects.rows, barrier) == GONE:
        return True
    if barrier < 0 and not ground.doors[-1 - barrier]["shut"]:
        return True
    is_walking = body["steer_kind"] == CORNER or body["steer_kind"] == GOAL
    return not (is_walking and phase % 2) and is_due(body, phase, True)


@inline_kernel
def _has_attack(sim: SimArrays, enemy: Record) -> bool:
    return bool(enemy["damage"] > 0.0 and sim.kinds[enemy["kind"]]["range_m"] > 0.0)


@inline_kernel
def _can_break(sim: SimArrays, powers: Array, enemy: Record) -> bool:
    """One that only strolls about does not care to."""
    travels = enemy["waypoint"] >= 0 or sim.spawners[enemy["spawner"]]["goal_poly"] >= 0
    is_idle = enemy["behavior"] == CHASE and enemy["target"] == NOBODY and not travels
    is_able = _has_attack(sim, enemy) or powers[enemy["kind"]] != HARMLESS
    return bool(is_able and enemy["behavior"] != WANDER and not is_idle)


@inline_kernel
def _count_stuck_time(body: Record, detour: Record, reach: int, dt_s: float) -> None:
    """As at a shut door, it has no open route while a barrier stands, and yet is never stuck."""
    if body["steer_kind"] >= FLYING:
        return
    if detour["barrier"] and reach != NO_WAY:
        body["stuck_s"] = dt_s
    else:
        body["stuck_s"] = body["stuck_s"] + dt_s if has_no_route(body, reach) else 0.0


@kernel
def _note_barred(
    ground: Ground, sim: SimArrays, objects: TargetArrays, slot: int, detour: Record, tick: int
) -> None:
    """Have an enemy that has just planned remember whether its object is walled off."""
    enemy, target = sim.enemies[slot], objects.targets[slot]
    if target["id"] != enemy["id"] or target["tick"] != tick or enemy["behavior"] != VISIT:
        return
    target["barred"] &= ~barred_bit(target["object"])
    is_barred = detour["barrier"] > 0 and not detour["breaks"]
    if is_barred and not _reaches(ground, sim, objects, slot, target["object"]):
        target["barred"] |= barred_bit(target["object"])


@kernel
def _review(
    ground: Ground, sim: SimArrays, routes: Routes, slot: int, detour: Record, can_break: bool
) -> None:
    """Tell those parts of the tick that know only the level's own routes what they must know."""
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    if enemy["check_m"] > 0.0:  # A detour may lead away from the goal, and yet be progress.
        route_m = detour_length_m(ground, routes, body, can_break)
        if route_m == 0.0 or route_m < detour["route_m"] - _GAIN_M:
            enemy["check_m"] = 0.0
        detour["route_m"] = min(detour["route_m"], route_m) if detour["route_m"] else route_m
    if enemy["check_m"] == 0.0:
        detour["route_m"] = 0.0
    if enemy["behavior"] == CHASE and (detour["barrier"] or enemy["walled_off"]):
        walled_off = 0
        for seat in range(len(sim.players)):
            player = sim.players[seat]
            if in_play(player) and is_walled_off(ground, routes, body, player, can_break):
                walled_off |= 1 << seat
        enemy["walled_off"] = walled_off
    _skip_covered_waypoints(ground, sim, enemy, body, detour)


@inline_kernel
def _skip_covered_waypoints(
    ground: Ground, sim: SimArrays, enemy: Record, body: Record, detour: Record
) -> None:
    marches = enemy["waypoint"] >= 0 and enemy["stall_tick"] != 0 and enemy["behavior"] != VISIT
    while marches and not sim.waypoints[enemy["waypoint"]]["last"]:
        if not is_in_any_box(ground, body["goal_x_m"], body["goal_y_m"], body["goal_z_m"]):
            break
        enemy["waypoint"] += 1
        point = sim.waypoints[enemy["waypoint"]]
        poly, x, z = point["poly"], point["x_m"], point["z_m"]
        set_goal(body, poly, x, height(ground, poly, x, z), z)
        body["steer_kind"], detour["breaks"] = UNPLANNED, 0


@kernel
def _attack_barrier(
    ground: Ground, sim: SimArrays, obstacles: ObstacleArrays, slot: int, tick: int
) -> None:
    """Unless it can hit what it came for."""
    enemy, body, detour = sim.enemies[slot], sim.bodies[slot], obstacles.detours[slot]
    if obstacles.powers[enemy["kind"]] == SHOOTS and can_attack_target(ground, sim, enemy, body):
        return
    orders = obstacles.objects.targets
    if len(orders) and _reaches(ground, sim, obstacles.objects, slot, orders[slot]["attacks"]):
        return
    is_door = detour["barrier"] < 0
    targets = obstacles.doors if is_door else obstacles.objects
    barrier = FIRST_DOOR_ID - 1 - detour["barrier"] if is_door else int(detour["barrier"])
    order_attack(targets, slot, barrier)
    away_m = length(body["steer_x_m"] - body["x_m"], body["steer_z_m"] - body["z_m"])
    is_there = detour["breaks"] == AT_BARRIER and away_m < body["radius_m"]
    if not (is_there and _has_attack(sim, enemy) and is_free_to_attack(enemy)):
        return
    # It can get no nearer, so it strikes even out of range, as at a ladder whose top is barred.
    if find_row(targets.rows, barrier) != GONE and not _reaches(
        ground, sim, targets, slot, barrier
    ):
        dx, dz = body["goal_x_m"] - body["x_m"], body["goal_z_m"] - body["z_m"]
        strike_object(sim, slot, barrier, dx, dz, tick)


@kernel
def _reaches(ground: Ground, sim: SimArrays, objects: TargetArrays, slot: int, its_id: int) -> bool:
    at, body = find_row(objects.rows, its_id), sim.bodies[slot]
    if at == GONE:
        return False
    kind, row = sim.kinds[sim.enemies[slot]["kind"]], objects.rows[at]
    shape, range_m = objects.types[row["type"]], kind["range_m"] or kind["longest_range_m"]
    return can_hit(ground, poly_under(body), place(body), kind, row, shape, range_m)
