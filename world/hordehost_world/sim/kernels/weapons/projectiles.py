"""Projectiles, of players and of enemies. Each step is swept, so that none skips a wall."""

from hordehost_world.jit import Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import height, length, trace
from hordehost_world.nav.sight import NO_POLY, NOTHING, cast_ray, floor_below, in_sight
from hordehost_world.sim import log
from hordehost_world.sim.kernels.attacks import attack_player
from hordehost_world.sim.kernels.damage import in_play, shove
from hordehost_world.sim.kernels.line_of_fire import ray_to_cylinder
from hordehost_world.sim.kernels.weapons.friendly_fire import find_all_hits
from hordehost_world.sim.kernels.weapons.hits import explode, strike
from hordehost_world.sim.kernels.weapons.rewind import centimetres
from hordehost_world.sim.kernels.weapons.strips import index_enemies
from hordehost_world.sim.kernels.weapons.targets import RAY, ahead, forward, position
from hordehost_world.sim.records import IN_FLIGHT, LAUNCHED, NOBODY, SimArrays, WeaponArrays
from hordehost_world.sim.tables import PLAYER_HEIGHT_M

_STANDOFF_M = 0.02
"""It stops this short of a surface, so that its burst is on the near side."""


@inline_kernel
def next_shot(weapons: WeaponArrays) -> Record:
    """The row in which to make a shot. Its maker must set each field that this does not."""
    shot = weapons.shots[weapons.counts[IN_FLIGHT]]
    shot["offset_x_m"] = shot["offset_z_m"] = shot["lag_ticks"] = shot["dir_y"] = 0.0
    shot["speed_mps"] = shot["gravity_mps2"] = shot["radius_m"] = 0.0
    shot["arc"] = shot["blast_m"] = shot["falloff"] = 0.0
    shot["friendly_share"] = shot["self_share"] = 0.0
    shot["pierce"] = shot["targets"] = shot["through_walls"] = shot["is_aimed"] = 0
    shot["seat"] = shot["enemy"] = shot["weapon"] = NOBODY
    shot["id"] = shot["pierced"] = shot["applies"] = shot["object"] = shot["grab"] = 0
    shot["hit_ids"][:] = 0
    return shot


@kernel
def point(shot: Record, dx: float, dy: float, dz: float) -> float:
    """Send a shot along a vector, and return its length. It is never quite level."""
    size = length(length(dx, dz), dy)
    if size == 0.0:
        shot["dir_x"], shot["dir_y"], shot["dir_z"] = 0.0, -1.0, 0.0
    else:
        shot["dir_x"], shot["dir_y"], shot["dir_z"] = dx / size, (dy or 1e-12) / size, dz / size
    return size


@kernel
def launch(sim: SimArrays, weapons: WeaponArrays) -> None:
    """Set `next_shot` flying from the next tick on."""
    row = weapons.counts[IN_FLIGHT]
    weapons.counts[IN_FLIGHT] += 1
    weapons.counts[LAUNCHED] += 1
    weapons.shots[row]["id"] = weapons.counts[LAUNCHED]
    log.report(sim, log.PROJECTILE_LAUNCHED, row, 0, 0, 0)


@watched_kernel
def step_projectiles(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, first: int, rows_each: int, tick: int
) -> tuple[int, int]:
    """Move projectiles from `first` until the log is full. Returns the next one, and the rows."""
    shots, counts = weapons.shots, weapons.counts
    if len(weapons.strips):
        index_enemies(sim, weapons.strips)
    while first < counts[IN_FLIGHT] and sim.log[0, 0] + rows_each < len(sim.log):
        if _step_projectile(ground, sim, weapons, shots[first], tick):
            first += 1
        else:
            counts[IN_FLIGHT] -= 1
            shots[first] = shots[counts[IN_FLIGHT]]
    return first, log.take(sim)


@inline_kernel
def _step_projectile(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, shot: Record, tick: int
) -> bool:
    dt_s = sim.config[0]["dt_s"]
    # Half of the tick's fall before the step and half after keeps it on the exact parabola.
    _fall(shot, dt_s / 2.0)
    step_m = min(shot["speed_mps"] * dt_s, shot["left_m"])
    if shot["enemy"] != NOBODY:
        stopped = _hit_player(ground, sim, shot, step_m, tick)
    else:
        stopped = travel(ground, sim, weapons, shot, step_m, tick)
    shot["left_m"] -= step_m
    _fall(shot, dt_s / 2.0)
    if not stopped and shot["left_m"] > 0.0:
        return True
    x, y, z = centimetres(shot["x_m"]), centimetres(shot["y_m"]), centimetres(shot["z_m"])
    log.report(sim, log.PROJECTILE_ENDED, shot["id"], x, y, z)
    if shot["blast_m"] > 0.0:
        explode(ground, sim, weapons, shot, tick)
    return False


@inline_kernel
def _fall(shot: Record, seconds: float) -> None:
    if shot["gravity_mps2"] > 0.0:
        speed_mps, (x, y, z) = shot["speed_mps"], forward(shot)
        rise_mps = y * speed_mps - shot["gravity_mps2"] * seconds
        shot["speed_mps"] = point(shot, x * speed_mps, rise_mps, z * speed_mps)


@kernel
def travel(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, shot: Record, step_m: float, tick: int
) -> bool:
    """Carry a weapon's shot on, hitting whom it meets. Returns whether something stopped it."""
    free_m = step_m if shot["through_walls"] else _free_m(ground, shot, step_m)
    most = shot["pierce"] + 1 - shot["pierced"]
    count = find_all_hits(ground, sim, weapons, shot, RAY, free_m, most, tick)
    for index in range(count):
        slot = weapons.hits[index]["slot"]
        shot["hit_ids"][shot["pierced"]] = slot if slot < 0 else sim.enemies[slot]["id"]
        shot["pierced"] += 1
        if shot["blast_m"] == 0.0:
            strike(sim, weapons, shot, slot, 1.0, tick)
    _move(ground, shot, weapons.hits[count - 1]["gap_m"] if count == most else free_m)
    return bool(count == most or free_m < step_m)


@inline_kernel
def _hit_player(ground: Ground, sim: SimArrays, shot: Record, step_m: float, tick: int) -> bool:
    """Carry an enemy's shot on. Returns whether a player or a wall stopped it."""
    first, free_m = NOBODY, _free_m(ground, shot, step_m)
    for seat in range(len(sim.players)):
        player = sim.players[seat]
        foot = (player["x_m"], player["y_m"] + player["offset_y_m"], player["z_m"])
        gap_m = ray_to_cylinder(
            position(shot), forward(shot), foot, shot["radius_m"], PLAYER_HEIGHT_M
        )
        if gap_m < free_m and in_play(player):
            chest = (foot[0], foot[1] + PLAYER_HEIGHT_M / 2.0, foot[2])
            if in_sight(ground, shot["poly"], position(shot), player["poly"], chest):
                first, free_m = seat, gap_m
    _move(ground, shot, free_m)
    by, damage = shot["enemy"], shot["damage"]
    if first != NOBODY and attack_player(sim, shot, shot["look"], by, first, damage, tick):
        shove(sim, first, shot["dir_x"], shot["dir_z"], shot["knockback_mps"])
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


@inline_kernel
def _free_m(ground: Ground, shot: Record, step_m: float) -> float:
    """How much of a step is clear of walls, floors and shut doors."""
    hit = cast_ray(ground, shot["poly"], position(shot), ahead(shot, step_m))
    return step_m if hit.surface == NOTHING else max(hit.distance_m - _STANDOFF_M, 0.0)
