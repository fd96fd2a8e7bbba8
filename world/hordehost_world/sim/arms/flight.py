"""Projectiles, of players and of enemies. Each step is swept, so that none skips a wall."""

import math

from hordehost_world.jit import Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import height, length, trace
from hordehost_world.nav.sight import NO_POLY, floor_below, in_sight, is_clear
from hordehost_world.nav.solid import Vector
from hordehost_world.sim import log
from hordehost_world.sim.aim import ray_to_cylinder
from hordehost_world.sim.arms.reach import RAY, ahead, gather, place, way
from hordehost_world.sim.arms.records import FLYING, LAUNCHED, Arsenal
from hordehost_world.sim.arms.rewind import centimetres
from hordehost_world.sim.arms.wounds import explode, wound
from hordehost_world.sim.damage import hurt_player, in_play, shove
from hordehost_world.sim.records import NOBODY, Scene

PLAYER_HEIGHT_M = 2.0
_LEDGE_M = 3.0
"""How far past the mesh's rim it looks for a lower floor, to tell a ledge from a wall."""
_STANDOFF_M = 0.02
"""It stops this short of a surface, so that its burst is on the near side."""


@inline_kernel
def next_shot(arsenal: Arsenal) -> Record:
    """The row in which to make a shot. Its maker must set each field that this does not."""
    shot = arsenal.shots[arsenal.counts[FLYING]]
    shot["lean_x_m"] = shot["lean_z_m"] = shot["lag_ticks"] = 0.0
    shot["speed_mps"] = shot["gravity_mps2"] = shot["radius_m"] = 0.0
    shot["seat"] = shot["enemy"] = shot["weapon"] = NOBODY
    shot["id"] = shot["pierced"] = 0
    shot["struck"][:] = 0
    return shot


@kernel
def point(shot: Record, dx: float, dy: float, dz: float) -> float:
    """Send a shot along a vector, and return its length. It is never quite level."""
    size = length(length(dx, dz), dy)
    if size == 0.0:
        shot["way_x"], shot["way_y"], shot["way_z"] = 0.0, -1.0, 0.0
    else:
        shot["way_x"], shot["way_y"], shot["way_z"] = dx / size, (dy or 1e-12) / size, dz / size
    return size


@kernel
def launch(scene: Scene, arsenal: Arsenal) -> None:
    """Set `next_shot` flying from the next tick on."""
    row = arsenal.counts[FLYING]
    arsenal.counts[FLYING] += 1
    arsenal.counts[LAUNCHED] += 1
    arsenal.shots[row]["id"] = arsenal.counts[LAUNCHED]
    log.report(scene, log.PROJECTILE_LAUNCHED, row, 0, 0, 0)


@watched_kernel
def fly(
    ground: Ground, scene: Scene, arsenal: Arsenal, first: int, rows_each: int, tick: int
) -> tuple[int, int]:
    """Move projectiles from `first` until the log is full. Returns the next one, and the rows."""
    shots, counts = arsenal.shots, arsenal.counts
    while first < counts[FLYING] and scene.log[0, 0] + rows_each < len(scene.log):
        if _flies_on(ground, scene, arsenal, shots[first], tick):
            first += 1
        else:
            counts[FLYING] -= 1
            shots[first] = shots[counts[FLYING]]
    return first, log.take(scene)


@inline_kernel
def _flies_on(ground: Ground, scene: Scene, arsenal: Arsenal, shot: Record, tick: int) -> bool:
    dt_s = scene.rules[0]["dt_s"]
    # Half of the tick's fall before the step and half after keeps it on the exact parabola.
    _fall(shot, dt_s / 2.0)
    step_m = min(shot["speed_mps"] * dt_s, shot["left_m"])
    if shot["enemy"] != NOBODY:
        stopped = _hit_player(ground, scene, shot, step_m, tick)
    else:
        stopped = travel(ground, scene, arsenal, shot, step_m, tick)
    shot["left_m"] -= step_m
    _fall(shot, dt_s / 2.0)
    if not stopped and shot["left_m"] > 0.0:
        return True
    x, y, z = centimetres(shot["x_m"]), centimetres(shot["y_m"]), centimetres(shot["z_m"])
    log.report(scene, log.PROJECTILE_ENDED, shot["id"], x, y, z)
    if shot["enemy"] == NOBODY and arsenal.weapons[shot["weapon"]]["blast_m"] > 0.0:
        explode(ground, scene, arsenal, shot, tick)
    return False


@inline_kernel
def _fall(shot: Record, seconds: float) -> None:
    if shot["gravity_mps2"] > 0.0:
        speed_mps, (x, y, z) = shot["speed_mps"], way(shot)
        rise_mps = y * speed_mps - shot["gravity_mps2"] * seconds
        shot["speed_mps"] = point(shot, x * speed_mps, rise_mps, z * speed_mps)


@kernel
def travel(
    ground: Ground, scene: Scene, arsenal: Arsenal, shot: Record, step_m: float, tick: int
) -> bool:
    """Carry a player's shot on, hitting whom it meets. Returns whether something stopped it."""
    weapon = arsenal.weapons[shot["weapon"]]
    free_m = step_m if weapon["through_walls"] else _free_m(ground, shot, step_m)
    most = weapon["pierce"] + 1 - shot["pierced"]
    count = gather(ground, scene, arsenal, shot, RAY, free_m, most, tick)
    for index in range(count):
        slot = arsenal.hits[index]["slot"]
        shot["struck"][shot["pierced"]] = scene.enemies[slot]["id"]
        shot["pierced"] += 1
        if weapon["blast_m"] == 0.0:
            wound(scene, arsenal, shot, slot, 1.0, tick)
    _move(ground, shot, arsenal.hits[count - 1]["gap_m"] if count == most else free_m)
    return bool(count == most or free_m < step_m)


@inline_kernel
def _hit_player(ground: Ground, scene: Scene, shot: Record, step_m: float, tick: int) -> bool:
    """Carry an enemy's shot on. Returns whether a player or a wall stopped it."""
    first, free_m = NOBODY, _free_m(ground, shot, step_m)
    for seat in range(len(scene.players)):
        player = scene.players[seat]
        foot = (player["x_m"], player["y_m"] + player["lean_y_m"], player["z_m"])
        gap_m = ray_to_cylinder(place(shot), way(shot), foot, shot["radius_m"], PLAYER_HEIGHT_M)
        if gap_m < free_m and in_play(player):
            chest = (foot[0], foot[1] + PLAYER_HEIGHT_M / 2.0, foot[2])
            if in_sight(ground, shot["poly"], place(shot), player["poly"], chest):
                first, free_m = seat, gap_m
    _move(ground, shot, free_m)
    if first != NOBODY and not scene.rules[0]["invulnerable"]:
        if shot["damage"] > 0.0:
            hurt_player(scene, first, shot["damage"], shot["damage_type"], shot["enemy"], tick)
        shove(scene, first, shot["way_x"], shot["way_z"], shot["knockback_mps"])
    return free_m < step_m


@inline_kernel
def _move(ground: Ground, shot: Record, gap_m: float) -> None:
    x, y, z = ahead(shot, gap_m)
    poly, floor_y = floor_below(ground, x, y, z)
    if len(ground.doors) and shot["poly"] != NO_POLY:
        # Right at a door, both sides are below it. It is on the one that it came from.
        _, traced, wall = trace(ground, shot["poly"], shot["x_m"], shot["z_m"], x, z)
        if wall < 0 and abs(height(ground, traced, x, z) - floor_y) < _STANDOFF_M:
            poly = traced
    shot["poly"], shot["x_m"], shot["y_m"], shot["z_m"] = poly, x, y, z


@kernel
def _free_m(ground: Ground, shot: Record, step_m: float) -> float:
    """How much of a step is clear of walls, floors and shut doors."""
    start, free_m = place(shot), step_m
    if not len(ground.solid) and shot["poly"] != NO_POLY:
        end = ahead(shot, step_m)
        share, _, wall = trace(ground, shot["poly"], start[0], start[2], end[0], end[2])
        if wall >= 0 and not _is_ledge(ground, shot, max(step_m, share * step_m + _LEDGE_M)):
            free_m = max(share * step_m - _STANDOFF_M, 0.0)
    if is_clear(ground, start, ahead(shot, free_m)):
        return free_m
    clear_m = 0.0
    while free_m - clear_m > _STANDOFF_M:
        middle_m = (clear_m + free_m) / 2.0
        if is_clear(ground, start, ahead(shot, middle_m)):
            clear_m = middle_m
        else:
            free_m = middle_m
    return max(clear_m - _STANDOFF_M, 0.0)


@inline_kernel
def _is_ledge(ground: Ground, shot: Record, far_m: float) -> bool:
    """Whether the rim that a shot is about to cross has open air beyond it."""
    run = max(length(shot["way_x"], shot["way_z"]), 1e-9)
    x, z = shot["x_m"] + far_m * shot["way_x"] / run, shot["z_m"] + far_m * shot["way_z"] / run
    far: Vector = (x, max(shot["y_m"], shot["y_m"] + far_m * shot["way_y"]), z)
    poly, floor_y = floor_below(ground, x, far[1], z)
    return floor_y > -math.inf and in_sight(ground, shot["poly"], place(shot), poly, far)
