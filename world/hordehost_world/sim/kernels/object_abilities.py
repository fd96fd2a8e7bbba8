"""Enemies' abilities against objects: beginning them, and what they do to objects as they land.

Each of these kernels runs just before the one that plays the same casters or projectiles, which
knows only of players. A circle hurts every object in it, and a line only the one that it is for.
"""

import math

import numpy as np

from hordehost_world.crowd.body import CROSSING, FLYING, copy_place
from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length
from hordehost_world.nav.sight import EYE_M, floor_below
from hordehost_world.nav.solid import Vector
from hordehost_world.sim import log, records
from hordehost_world.sim.kernels.abilities.charge import mark_charge
from hordehost_world.sim.kernels.abilities.phases import can_use, wind_up
from hordehost_world.sim.kernels.abilities.telegraphs import LEVEL_M, mark
from hordehost_world.sim.kernels.damage import die, is_living
from hordehost_world.sim.kernels.line_of_fire import place, poly_under
from hordehost_world.sim.kernels.objects import reach
from hordehost_world.sim.kernels.objects.attacks import ordered_row
from hordehost_world.sim.kernels.objects.overlap import gap_m
from hordehost_world.sim.kernels.objects.reach import GONE
from hordehost_world.sim.kernels.objects.targets import BLAST_OBJECTS_MAX, TargetArrays, hit_object
from hordehost_world.sim.kernels.status_effects import damage_dealt
from hordehost_world.sim.records import HOLD, NOBODY, SimArrays
from hordehost_world.sim.tables import AIMED_SHOT, CHARGE, DEATH_BLAST, SLAM

_NONE = -1


@watched_kernel
def cast_at_objects(
    ground: Ground,
    sim: SimArrays,
    objects: TargetArrays,
    abilities: Array,
    casters: Array,
    first: int,
    tick: int,
) -> tuple[int, int]:
    """Go through the casters from `first` until the log is full. Returns the next, and the rows."""
    while first < len(casters) and sim.log[0, 0] + BLAST_OBJECTS_MAX < len(sim.log):
        caster = casters[first]
        enemy = sim.enemies[caster["slot"]]
        own, phase, first = abilities[enemy["kind"]], caster["phase"], first + 1
        if phase == records.READY:
            at = ordered_row(sim, objects, caster["slot"])
            if at != GONE:
                row = objects.rows[at]
                _begin(ground, sim, caster, own, row, objects.types[row["type"]], tick)
        elif _is_landing(sim.config[0], caster, enemy, tick):
            _land(ground, sim, objects, caster, own[caster["ability"]], tick)
    return first, log.take(sim)


@inline_kernel
def _is_landing(config: Record, caster: Record, enemy: Record, tick: int) -> bool:
    is_due = tick >= caster["until_tick"]
    if caster["phase"] == records.FUSED:
        return bool(is_due)
    strikes = caster["phase"] == records.WINDING and is_due and caster["ability"] != CHARGE
    is_able = is_living(enemy) and can_use(config, enemy, caster["ability"])
    return bool(is_able and (strikes or caster["phase"] == records.CHARGING))


@kernel
def _begin(
    ground: Ground,
    sim: SimArrays,
    caster: Record,
    abilities: Array,
    row: Record,
    shape: Record,
    tick: int,
) -> None:
    """Of the abilities that can reach a box, wind up the one that has been ready longest."""
    enemy, body = sim.enemies[caster["slot"]], sim.bodies[caster["slot"]]
    kind, at = sim.kinds[enemy["kind"]], place(body)
    chosen, ready_tick = _NONE, tick + 1
    for number in range(DEATH_BLAST):
        ability = abilities[number]
        is_ready = ability["windup_ticks"] and caster["ready_ticks"][number] < ready_tick
        if ability["is_manual"] or not (is_ready and can_use(sim.config[0], enemy, number)):
            continue
        # An object does not step back, so one with no plain attack would wait beside it for ever.
        least_m = ability["min_range_m"] if kind["range_m"] > 0.0 else 0.0
        away_m = reach.body_gap_m(row, shape, kind, at, ability["range_m"])
        is_in_range = least_m <= away_m <= ability["range_m"]
        if is_in_range and _has_line(ground, enemy, body, row, shape, number, ability["radius_m"]):
            chosen, ready_tick = number, caster["ready_ticks"][number]
    if chosen == _NONE:
        return
    x, y, z = reach.aim_point(row, shape, at)
    dx, dz = x - at[0], z - at[2]
    wind_up(sim, caster, chosen, abilities[chosen], dx, dz, tick)
    copy_place(body, caster)
    caster["object"] = row["id"]
    if chosen == CHARGE:
        mark_charge(ground, caster, body, abilities[CHARGE], length(dx, dz), sim.config[0]["dt_s"])
    elif chosen == SLAM:
        mark(caster, poly_under(body), at[0], at[1], at[2])
    else:
        level_y = min(max(at[1], row["y_m"]), y)
        mark(caster, floor_below(ground, x, y, z)[0], x, level_y, z)


@inline_kernel
def _has_line(
    ground: Ground,
    enemy: Record,
    body: Record,
    row: Record,
    shape: Record,
    number: int,
    radius_m: float,
) -> bool:
    at = place(body)
    if body["steer_kind"] == CROSSING or not reach.sees_box(
        ground, poly_under(body), at, row, shape
    ):
        return False
    if number != CHARGE:
        return True
    if enemy["behavior"] == HOLD or body["steer_kind"] >= FLYING:
        return False
    x, z = reach.nearest_point(row, shape, at[0], at[2])
    share, _ = cast(ground, body["poly"], at[0], at[2], x, z)
    return bool((1.0 - share) * length(x - at[0], z - at[2]) < radius_m)


@kernel
def _land(
    ground: Ground,
    sim: SimArrays,
    objects: TargetArrays,
    caster: Record,
    ability: Record,
    tick: int,
) -> None:
    damage = damage_dealt(sim, caster["slot"], ability["damage"] * caster["power"])
    x, y, z = caster["mark_x_m"], caster["mark_y_m"], caster["mark_z_m"]
    marked = np.float64(x), np.float64(y), np.float64(z)
    if caster["ability"] != CHARGE and caster["ability"] != AIMED_SHOT:
        circle = caster["mark_poly"], marked, ability["radius_m"]
        hit_objects_within(ground, sim, objects, *circle, caster["id"], damage)
        return
    at = reach.find_row(objects.rows, caster["object"])
    if at == GONE:
        return
    row, body = objects.rows[at], sim.bodies[caster["slot"]]
    shape = objects.types[row["type"]]
    if caster["ability"] == CHARGE:
        _run_into(ground, sim, caster, ability, row, shape, damage, tick)
    elif ability["speed_mps"] == 0.0:
        is_there = gap_m(row, shape, marked, 0.0, LEVEL_M) <= ability["radius_m"]
        if is_there and reach.sees_box(ground, poly_under(body), place(body), row, shape):
            hit_object(sim, row["id"], caster["id"], damage)


@kernel
def hit_objects_within(
    ground: Ground,
    sim: SimArrays,
    objects: TargetArrays,
    poly: int,
    middle: Vector,
    radius_m: float,
    enemy_id: int,
    damage: float,
) -> None:
    """Hurt the objects that reach into a circle and are in sight of its middle, oldest first."""
    count = 0
    for row in objects.rows:
        if row["health"] <= 0.0 or row["is_gone"] or count == BLAST_OBJECTS_MAX:
            continue
        shape = objects.types[row["type"]]
        is_inside = gap_m(row, shape, middle, 0.0, radius_m) <= radius_m
        if is_inside and reach.sees_box(ground, poly, middle, row, shape):
            hit_object(sim, row["id"], enemy_id, damage)
            count += 1


@inline_kernel
def _run_into(
    ground: Ground,
    sim: SimArrays,
    caster: Record,
    charge: Record,
    row: Record,
    shape: Record,
    damage: float,
    tick: int,
) -> None:
    """If this tick's step of a charge meets the box, it hits it and goes no further."""
    step_m = charge["speed_mps"] * sim.config[0]["dt_s"]
    along_m = _meets_m(caster, place(caster), step_m, charge["radius_m"], row, shape)
    if along_m > step_m or not reach.sees_box(ground, caster["poly"], place(caster), row, shape):
        return
    hit_object(sim, row["id"], caster["id"], damage)
    caster["object"] = 0
    caster["mark_x_m"] = caster["x_m"] + caster["dir_x"] * along_m
    caster["mark_z_m"] = caster["z_m"] + caster["dir_z"] * along_m
    if charge["sacrifice"]:
        die(sim, sim.enemies[caster["slot"]], sim.bodies[caster["slot"]], NOBODY, 0.0, tick)


@kernel
def _meets_m(
    mover: Record, at: Vector, step_m: float, radius_m: float, row: Record, shape: Record
) -> float:
    """How far a charge or a projectile goes in a step until it touches a box, or infinity."""
    x, z = reach.nearest_point(row, shape, at[0], at[2])
    ahead_m = (x - at[0]) * mover["dir_x"] + (z - at[2]) * mover["dir_z"]
    along_m = min(max(ahead_m, 0.0), step_m)
    there = at[0] + mover["dir_x"] * along_m, at[1], at[2] + mover["dir_z"] * along_m
    if gap_m(row, shape, there, 0.0, LEVEL_M) > radius_m:
        return math.inf
    return float(min(max(ahead_m - radius_m, 0.0), step_m))


@watched_kernel
def fly_at_objects(
    ground: Ground, sim: SimArrays, objects: TargetArrays, shots: Array, first: int
) -> tuple[int, int]:
    """Have each projectile that meets its object in this tick hit it, and end there.

    It goes from `first` until the log is full. Returns the next one, and the rows.
    """
    config = sim.config[0]
    while first < len(shots) and sim.log[0, 0] + 1 < len(sim.log):
        shot, first = shots[first], first + 1
        at = reach.find_row(objects.rows, shot["object"]) if shot["object"] else GONE
        if at == GONE:
            continue
        row, under = objects.rows[at], (shot["x_m"], shot["y_m"] - EYE_M, shot["z_m"])
        shape = objects.types[row["type"]]
        step_m = min(shot["speed_mps"] * config["dt_s"], shot["left_m"])
        # The navmesh may end short of the box, and its rim would stop the projectile.
        radius_m = max(shot["radius_m"], config["margin_m"])
        along_m = _meets_m(shot, under, step_m, radius_m, row, shape)
        if along_m <= step_m and reach.sees_box(ground, shot["poly"], under, row, shape):
            hit_object(sim, row["id"], shot["enemy"], shot["damage"])
            shot["object"], shot["left_m"] = 0, min(along_m + radius_m, step_m)
    return first, log.take(sim)
