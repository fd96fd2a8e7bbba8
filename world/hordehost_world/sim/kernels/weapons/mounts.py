"""Weapons that fire by themselves: from a place, as a turret does, an object or a player."""

import math
from typing import Any

import numpy as np

from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_world.deterministic_math import exact_heading
from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.sight import NO_POLY, floor_below
from hordehost_world.nav.solid import Vector
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import in_play, is_living
from hordehost_world.sim.kernels.line_of_fire import eye, is_exposed_from, place, poly_under
from hordehost_world.sim.kernels.objects.reach import nearest_point
from hordehost_world.sim.kernels.status_effects import can_fire
from hordehost_world.sim.kernels.weapons.magazine import next_ready, weapon_of
from hordehost_world.sim.kernels.weapons.shooting import Aim, Origin, origin_of, shoot
from hordehost_world.sim.kernels.weapons.targets import widest_m
from hordehost_world.sim.records import IN_FLIGHT, NOBODY, SimArrays, WeaponArrays

_FIRST_RING_M, _RING_GROWTH = 4.0, 1.5
_NO_SEAT, _ON_OBJECT = 255, 254
"""In the seed of a shot's spread."""


@watched_kernel
def fire_mounts(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    mounts: Array,
    ready_ticks: Array,
    first: int,
    log_rows: int,
    shot_rows: int,
    tick: int,
) -> tuple[int, int]:
    """Fire those that are ready, from `first` for as long as that many rows are free.

    Returns the next one, and the rows of the log.
    """
    log_end, shots_end = len(sim.log) - log_rows, len(weapons.shots) - shot_rows
    while (
        first < len(mounts) and sim.log[0, 0] < log_end and weapons.counts[IN_FLIGHT] <= shots_end
    ):
        mount, ready = mounts[first], ready_ticks[first]
        if tick >= ready and mount["object"]:
            ready_ticks[first] = _fire_from_object(ground, sim, weapons, mount, ready, tick)
        elif tick >= ready and mount["seat"] == NOBODY:
            ready_ticks[first] = _fire_placed(ground, sim, weapons, mount, first, ready, tick)
        elif tick >= ready:
            ready_ticks[first] = _fire_carried(ground, sim, weapons, mount, ready, tick)
        first += 1
    return first, log.take(sim)


@inline_kernel
def _fire_placed(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    mount: Record,
    row: int,
    ready: float,
    tick: int,
) -> float:
    """Returns the tick on which to try again."""
    weapon, seed = weapons.table[mount["weapon"]], (tick << 32) + (_NO_SEAT << 24) + row
    origin = Origin(mount["poly"], eye(mount), (0.0, 0.0), 0.0, NOBODY, seed)
    aim = _aim_at_nearest(ground, sim, weapon, origin, mount)
    if aim.target == NOBODY:
        return ready
    log.report(sim, log.TURRET_FIRED, mount["name"], sim.enemies[aim.target]["id"], 0, 0)
    shoot(ground, sim, weapons, weapon, origin, aim, weapons.counts[:0], tick)
    return next_ready(weapon, ready, tick)


@inline_kernel
def _fire_from_object(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, mount: Record, ready: float, tick: int
) -> float:
    """Returns the tick on which to try again. The shot is its owner's, with their figures."""
    seat: Any = np.int64(mount["owner"])
    weapon = weapons.table[mount["weapon"]]
    if seat != NOBODY:
        weapon = weapon_of(sim.players[seat], weapons.table, mount["weapon"])
    seed = (tick << 32) + (_ON_OBJECT << 24) + (int(mount["object"]) & 0xFFFFFF)
    origin = Origin(NO_POLY, eye(mount), (0.0, 0.0), 0.0, seat, seed)
    aim = _aim_at_nearest(ground, sim, weapon, origin, mount)
    if aim.target == NOBODY:
        return float(tick + min(weapon["interval_ticks"], mount["search_ticks"]))
    body = sim.bodies[aim.target]
    poly, (x, y, z) = _muzzle(ground, weapon, mount, body)
    origin = Origin(poly, (x, y, z), (0.0, 0.0), 0.0, seat, seed)
    if x != body["x_m"] or z != body["z_m"]:
        aim = Aim(exact_heading(body["x_m"] - x, body["z_m"] - z), 0.0, aim.target)
    if seat != NOBODY:
        sim.players[seat]["shots"] += 1
    target_id = sim.enemies[aim.target]["id"]
    log.report(sim, log.OBJECT_FIRED, mount["object"], target_id, seat, weapon["name"])
    log.append(sim, _steps(aim.yaw))
    shoot(ground, sim, weapons, weapon, origin, aim, weapons.counts[:0], tick)
    return next_ready(weapon, ready, tick)


@kernel
def _muzzle(ground: Ground, weapon: Record, mount: Record, body: Record) -> tuple[int, Vector]:
    """Above the edge of its object that faces an enemy, so that the box never hides that enemy.

    A weapon that bursts on the spot does so above the middle.
    """
    x, y, z = eye(mount)
    if weapon["range_m"] > 0.0:
        x, z = nearest_point(mount, mount, body["x_m"], body["z_m"])
    return floor_below(ground, x, y, z)[0], (x, y, z)


@inline_kernel
def _fire_carried(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, mount: Record, ready: float, tick: int
) -> float:
    """Returns the tick on which to try again."""
    seat, player = mount["seat"], sim.players[mount["seat"]]
    is_carried = player["automatic"] >> mount["weapon"] & 1
    if not (is_carried and in_play(player) and can_fire(sim.config[0], player)):
        return ready
    weapon = weapon_of(player, weapons.table, mount["weapon"])
    origin = origin_of(sim, seat, 0.0, tick)
    if weapon["follows_aim"]:
        aim = Aim(player["yaw"] / ANGLE_STEPS, player["pitch"] / ANGLE_STEPS, NOBODY)
    else:
        aim = _aim_at_nearest(ground, sim, weapon, origin, mount)
        if aim.target == NOBODY:
            return float(tick + min(weapon["interval_ticks"], mount["search_ticks"]))
    player["shots"] += 1
    log.report(sim, log.AUTOMATIC_FIRED, seat, NOBODY, weapon["name"], _steps(aim.yaw))
    log.append(sim, _steps(aim.pitch))
    fired = sim.log[0, 0]
    hit = shoot(ground, sim, weapons, weapon, origin, aim, weapons.counts[:0], tick)
    sim.log[fired, log.FIRED_HIT] = hit
    return next_ready(weapon, ready, tick)


@inline_kernel
def _steps(turns: float) -> int:
    return round(turns * ANGLE_STEPS) % ANGLE_STEPS


@kernel
def _aim_at_nearest(
    ground: Ground, sim: SimArrays, weapon: Record, origin: Origin, mount: Record
) -> Aim:
    """A level aim at the nearest enemy that a weapon can hit, of those that its mount aims at.

    It looks in widening rings, so that it casts few rays at a crowd behind a wall.
    """
    (x, _, z), spawner = origin.at, mount["spawner"]
    range_m = weapon["range_m"] if weapon["range_m"] > 0.0 else weapon["blast_m"]
    # `auto_aim` measures to an enemy's middle. All else reaches its rim.
    rim = 0.0 if weapon["auto_aim"] else 1.0
    reach_m2 = (range_m + rim * widest_m(sim.kinds)) ** 2
    target, inner_m2, outer_m2 = NOBODY, -1.0, min(_FIRST_RING_M**2, reach_m2)
    while True:
        beyond_m2 = math.inf
        for slot in range(len(sim.enemies)):
            enemy, body = sim.enemies[slot], sim.bodies[slot]
            gap_m2 = (body["x_m"] - x) ** 2 + (body["z_m"] - z) ** 2
            if gap_m2 > outer_m2:
                beyond_m2 = min(beyond_m2, gap_m2)
            elif gap_m2 > inner_m2 and is_living(enemy) and not 0 <= spawner != enemy["spawner"]:
                kind = sim.kinds[enemy["kind"]]
                in_range = gap_m2 <= (range_m + rim * kind["radius_m"]) ** 2
                if in_range and _is_exposed(ground, weapon, origin, mount, body, kind):
                    target, outer_m2 = slot, gap_m2
        if target != NOBODY:
            body = sim.bodies[target]
            return Aim(exact_heading(body["x_m"] - x, body["z_m"] - z), 0.0, target)
        if beyond_m2 > reach_m2:
            return Aim(0.0, 0.0, target)
        inner_m2, outer_m2 = outer_m2, min(_RING_GROWTH**2 * beyond_m2, reach_m2)


@inline_kernel
def _is_exposed(
    ground: Ground, weapon: Record, origin: Origin, mount: Record, body: Record, kind: Record
) -> bool:
    if weapon["through_walls"]:
        return True
    poly, at = _muzzle(ground, weapon, mount, body) if mount["object"] else (origin.poly, origin.at)
    return is_exposed_from(ground, poly, at, poly_under(body), place(body), kind)
