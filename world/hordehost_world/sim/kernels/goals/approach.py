"""Going to an object: to ground beside its box, from where the enemy can hit it."""

import math
from typing import Any

import numpy as np

from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_world.crowd.body import CAN_FLY, FLYING, body_access
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import NO_WAY, OPEN, length, nearest, sees
from hordehost_world.sim.kernels.goals.directing import visit
from hordehost_world.sim.kernels.line_of_fire import place, poly_under
from hordehost_world.sim.kernels.objects import reach
from hordehost_world.sim.kernels.objects.targets import TargetArrays, order_attack
from hordehost_world.sim.records import NOBODY, RawSpot, SimArrays
from hordehost_world.sim.tables import PLAYER_RADIUS_M

CLEAR, BARRED, USELESS = range(3)
"""How good a place is: it has an open route, it needs a door or a flight, or it will not do."""
RANK_M = 1e7
"""Each of those outweighs any distance."""

QUICK_S, SLOW_S = 0.25, 1.0
"""How often an enemy that is near its object thinks again, and how often any other does."""
_NEAR_M = 6.0
_ANYWHERE_M = 1e9
_SIDES = 8
_STRAIGHT, _KEPT, _NEAREST, _OWN_ISLAND, _FIRST_SIDE = range(5)
"""The places that are tried, in order."""


@inline_kernel
def is_turn(sim: SimArrays, slot: int, period_s: float, tick: int) -> bool:
    return (tick + slot) % max(int(period_s / sim.config[0]["dt_s"] + 0.5), 1) == 0


@inline_kernel
def claim(target: Record, enemy: Record) -> bool:
    """Clear what the slot's last enemy left. Returns whether this one is new."""
    if target["id"] == enemy["id"]:
        return False
    target["id"], target["seat"] = enemy["id"], NOBODY
    target["object"] = target["tick"] = target["gave_up"] = target["beside"] = target["barred"] = 0
    return True


@kernel
def approach(
    ground: Ground, sim: SimArrays, objects: TargetArrays, slot: int, at: int, tick: int
) -> None:
    """Send an enemy that is directed to the object in a row, and have it attack that."""
    enemy, body, target = sim.enemies[slot], sim.bodies[slot], objects.targets[slot]
    kind, row = sim.kinds[enemy["kind"]], objects.rows[at]
    shape = objects.types[row["type"]]
    claim(target, enemy)
    is_thorough = target["beside"] != row["id"] or is_turn(sim, slot, SLOW_S, tick)
    away_m = length(row["x_m"] - body["x_m"], row["z_m"] - body["z_m"]) - shape["radius_m"]
    is_near = away_m < kind["stop_m"] + _NEAR_M
    if is_thorough or (is_near and (row["arrives_tick"] or is_turn(sim, slot, QUICK_S, tick))):
        spot = best_place(ground, sim, objects, slot, at, is_thorough)[1]
        target["poly"], target["x_m"], target["y_m"], target["z_m"] = spot
        target["beside"] = row["id"]
        target["stop_m"] = _stop_m(ground, body, kind, target, row, shape)
    target["object"], target["tick"] = row["id"], tick
    visit(sim, enemy, body, target)
    body["stop_m"] = target["stop_m"]
    if row["health"] > 0.0:
        order_attack(objects, slot, row["id"])


@inline_kernel
def reach_m(kind: Record, shape: Record) -> float:
    """How near it must get: to hit a box, to charge into it, or to be with one that it cannot."""
    touch_m = kind["radius_m"] + PLAYER_RADIUS_M
    return float(kind["longest_range_m"] or touch_m) if shape["health"] > 0.0 else 2.0 * touch_m


@inline_kernel
def _stop_m(
    ground: Ground, body: Record, kind: Record, target: Record, row: Record, shape: Record
) -> float:
    """How far from its place it may stop."""
    off_m = reach.flat_gap_m(row, shape, target["x_m"], target["z_m"])
    wanted_m = kind["stop_m"] if shape["health"] > 0.0 else kind["radius_m"] + PLAYER_RADIUS_M
    spare_m = reach_m(kind, shape) - off_m
    least_m = min(kind["radius_m"], spare_m / 2.0) if spare_m > 0.0 else kind["radius_m"]
    is_there = reach.flat_gap_m(row, shape, body["x_m"], body["z_m"]) <= wanted_m
    # A crest or a prop can hide a box to which the walk is straight, so it closes in.
    if is_there and not reach.sees_box(ground, poly_under(body), place(body), row, shape):
        return float(least_m)
    # It trails behind one that glides, and must do so within its range.
    return float(max(wanted_m - off_m - (PLAYER_RADIUS_M if row["arrives_tick"] else 0.0), least_m))


@kernel
def best_place(
    ground: Ground, sim: SimArrays, objects: TargetArrays, slot: int, at: int, is_thorough: bool
) -> tuple[int, RawSpot]:
    """Where an enemy should go for the object in a row, after how good that place is.

    Unless it can walk straight to the nearest side it keeps its place, since the route to one side
    may lead it nearer to another. Only a search that `is_thorough` tries the other sides.
    """
    body, kind = sim.bodies[slot], sim.kinds[sim.enemies[slot]["kind"]]
    row, target = objects.rows[at], objects.targets[slot]
    shape, (x, _, z) = objects.types[row["type"]], place(body)
    near = best = _ground_beside(ground, row, shape, x, z, -1)
    best_rank, best_m = USELESS, math.inf
    for attempt in range(_FIRST_SIDE + _SIDES if is_thorough else _OWN_ISLAND):
        spot = near
        if attempt == _STRAIGHT:
            if not _is_straight(ground, body, near):
                continue
        elif attempt == _KEPT:
            if target["beside"] != row["id"]:
                continue
            poly: Any = np.int64(target["poly"])
            spot = poly, target["x_m"], target["y_m"], target["z_m"]
        elif attempt != _NEAREST:
            spot = _other_place(ground, body, row, shape, attempt)
        away_m = length(spot[1] - x, spot[3] - z) if attempt > _KEPT else 0.0
        rank = _rank(ground, body, kind, spot, row, shape)
        if rank != USELESS and rank * RANK_M + away_m < best_m:
            best, best_rank, best_m = spot, rank, rank * RANK_M + away_m
        if best_rank == CLEAR and attempt <= _NEAREST:
            break
    return best_rank, best


@inline_kernel
def _is_straight(ground: Ground, body: Record, spot: RawSpot) -> bool:
    start = body["poly"], body["x_m"], body["z_m"]
    return body["steer_kind"] < FLYING and sees(ground, *start, spot[0], spot[1], spot[3])


@inline_kernel
def _other_place(ground: Ground, body: Record, row: Record, shape: Record, attempt: int) -> RawSpot:
    if attempt == _OWN_ISLAND:
        island = ground.polys[body["poly"]]["island"]
        return _ground_beside(ground, row, shape, body["x_m"], body["z_m"], island)
    dx, dz = direction(row["yaw"] / ANGLE_STEPS + attempt / _SIDES)
    out_m = 2.0 * shape["radius_m"]
    return _ground_beside(ground, row, shape, row["x_m"] + dx * out_m, row["z_m"] + dz * out_m, -1)


@kernel
def _ground_beside(
    ground: Ground, row: Record, shape: Record, x: float, z: float, island: int
) -> RawSpot:
    """That which is nearest to the part of a box that faces (x, z)."""
    x, z = reach.nearest_point(row, shape, x, z)
    return nearest(ground, x, row["y_m"], z, _ANYWHERE_M, island)


@inline_kernel
def _rank(
    ground: Ground, body: Record, kind: Record, spot: RawSpot, row: Record, shape: Record
) -> int:
    way = body_access(ground, body, spot[0])
    if way == NO_WAY and not body["move_flags"] & CAN_FLY:
        return USELESS
    at = spot[1], spot[2], spot[3]
    if not reach.can_hit(ground, spot[0], at, kind, row, shape, reach_m(kind, shape)):
        return USELESS
    return CLEAR if way == OPEN else BARRED
