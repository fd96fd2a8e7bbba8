"""Enemies with `targets`: which object each goes for, and when a player distracts it."""

import math

from hordehost_protocol.wire.state import CHASING
from hordehost_world.crowd.body import FLYING
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length, sees
from hordehost_world.sim.kernels.damage import in_play
from hordehost_world.sim.kernels.goals import approach
from hordehost_world.sim.kernels.goals.approach import (
    BARRED,
    QUICK_S,
    RANK_M,
    SLOW_S,
    USELESS,
    is_turn,
)
from hordehost_world.sim.kernels.goals.directing import chase, direct
from hordehost_world.sim.kernels.idle import can_walk
from hordehost_world.sim.kernels.line_of_fire import can_attack, place, poly_under
from hordehost_world.sim.kernels.objects import reach
from hordehost_world.sim.kernels.objects.reach import GONE
from hordehost_world.sim.kernels.objects.targets import TargetArrays, barred_bit, order_attack
from hordehost_world.sim.records import CHASE, MARCH, NOBODY, SimArrays

_KEPT_SHARE, _KEPT_M = 0.8, 0.5
"""The object that it has counts as this much of its distance away, less that far."""
_LOST_SHARE = 1.5
"""A player who has distracted it does so up to this multiple of the distance."""
_RETRY_S = 10 * SLOW_S
"""How often one that has found all of its objects walled off tries the others again."""


@kernel
def list_targets(objects: TargetArrays) -> int:
    """Put the rows of those that some enemy may prefer in `listed`. Returns how many."""
    count = 0
    for at in range(len(objects.rows) if len(objects.preferences) else 0):
        row = objects.rows[at]
        if row["health"] > 0.0 and objects.types[row["type"]]["is_target"] and not row["is_gone"]:
            objects.listed[count] = at
            count += 1
    return count


@kernel
def go_for_targets(
    ground: Ground,
    sim: SimArrays,
    objects: TargetArrays,
    listed: Array,
    slot: int,
    is_unaware: bool,
    tick: int,
) -> bool:
    """Returns whether that decides its behaviour. One that `is_unaware` notices no player."""
    enemy, body, target = sim.enemies[slot], sim.bodies[slot], objects.targets[slot]
    wanted = objects.preferences[enemy["kind"], enemy["spawner"]]
    if not wanted["has_any"]:
        return False
    is_new, walks = approach.claim(target, enemy), _may_leave(sim, enemy, body)
    if target["gave_up"] or (is_unaware and not walks):
        return False
    at = reach.find_row(objects.rows, target["object"])
    at = at if at != GONE and wanted["types"][objects.rows[at]["type"]] else GONE
    is_lost = at == GONE and target["object"] != 0
    if is_new or is_lost or is_turn(sim, slot, SLOW_S if walks else QUICK_S, tick):
        at = _choose(ground, sim, objects, listed, slot, at, walks)
        target["object"] = 0 if at == GONE else objects.rows[at]["id"]
    if at == GONE:
        return False
    if target["barred"] & barred_bit(target["object"]) and is_turn(sim, slot, _RETRY_S, tick):
        target["barred"] = barred_bit(target["object"])
    target["tick"] = tick
    if not walks:
        order_attack(objects, slot, target["object"])
        return False
    if is_unaware or not _is_distracted(ground, sim, target, slot, wanted["distraction_m"], tick):
        direct(enemy, NOBODY, CHASING)
        approach.approach(ground, sim, objects, slot, at, tick)
    else:
        chase(sim, enemy, body, target["seat"])
    target["gave_up"] = enemy["is_stuck"]
    return True


@inline_kernel
def _may_leave(sim: SimArrays, enemy: Record, body: Record) -> bool:
    """Whether it walks to its object. A marcher does so in place of the last leg of its route."""
    own = enemy["own_behavior"] if enemy["is_directed"] else enemy["behavior"]
    has_marched = enemy["waypoint"] < 0 or sim.waypoints[enemy["waypoint"]]["last"]
    return bool((own == CHASE or (own == MARCH and has_marched)) and can_walk(enemy, body))


@kernel
def _choose(
    ground: Ground,
    sim: SimArrays,
    objects: TargetArrays,
    listed: Array,
    slot: int,
    kept: int,
    walks: bool,
) -> int:
    """The row of the nearest that it can get to or, unless it `walks`, hit from where it is."""
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    kind, wanted = sim.kinds[enemy["kind"]], objects.preferences[enemy["kind"], enemy["spawner"]]
    best, best_m, nearest_m = GONE, math.inf, math.inf
    for index in range(-1, len(listed)):
        at = kept if index < 0 else listed[index]
        if at == GONE or (index >= 0 and at == kept):
            continue
        row = objects.rows[at]
        shape = objects.types[row["type"]]
        least_m = length(row["x_m"] - body["x_m"], row["z_m"] - body["z_m"]) - shape["radius_m"]
        if not wanted["types"][row["type"]] or least_m >= best_m:
            continue
        cost_m = reach.flat_gap_m(row, shape, body["x_m"], body["z_m"])
        cost_m = _KEPT_SHARE * cost_m - _KEPT_M if at == kept else cost_m
        if cost_m >= best_m:
            continue
        if walks:
            rank = approach.best_place(ground, sim, objects, slot, at, cost_m < nearest_m)[0]
            if rank == USELESS:
                continue
            rank = BARRED if objects.targets[slot]["barred"] & barred_bit(row["id"]) else rank
            nearest_m, cost_m = min(nearest_m, cost_m), cost_m + rank * RANK_M
        elif not reach.can_hit(
            ground, poly_under(body), place(body), kind, row, shape, kind["longest_range_m"]
        ):
            continue
        if cost_m < best_m:
            best, best_m = at, cost_m
    return best


@inline_kernel
def _is_distracted(
    ground: Ground, sim: SimArrays, target: Record, slot: int, within_m: float, tick: int
) -> bool:
    """By the nearest player that close whom it can hit, or walk straight to."""
    if not is_turn(sim, slot, QUICK_S, tick):
        return bool(target["seat"] != NOBODY and in_play(sim.players[target["seat"]]))
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    spawner, found, found_m = sim.spawners[enemy["spawner"]], NOBODY, within_m
    for seat in range(len(sim.players)):
        player = sim.players[seat]
        x, z = player["x_m"], player["z_m"]
        gap_m = length(x - body["x_m"], z - body["z_m"])
        gap_m /= _LOST_SHARE if seat == target["seat"] else 1.0
        is_ignored = length(x - spawner["x_m"], z - spawner["z_m"]) > spawner["aggro_m"]
        if gap_m >= found_m or is_ignored or not in_play(player):
            continue
        start = body["poly"], body["x_m"], body["z_m"]
        is_straight = body["steer_kind"] < FLYING and sees(ground, *start, player["poly"], x, z)
        if is_straight or can_attack(ground, sim.kinds[enemy["kind"]], body, player):
            found, found_m = seat, gap_m
    target["seat"] = found
    return found != NOBODY
