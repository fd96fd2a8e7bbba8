"""The players' hitscan weapon, and turrets."""

import math

from hordehost_protocol.units import ANGLE_STEPS
from hordehost_world.exact import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.aim import eye, ray_to_body, shot_lands, shows
from hordehost_world.sim.damage import hurt_enemy, is_living, push
from hordehost_world.sim.records import NOBODY, Scene


@kernel
def fire(ground: Ground, scene: Scene, seat: int, pitch: int, tick: int) -> None:
    rules, player = scene.rules[0], scene.players[seat]
    slot = _first_hit(ground, scene, player, pitch)
    if slot == NOBODY:
        log.report(scene, log.FIRED, seat, NOBODY, 0, 0)
        return
    log.report(scene, log.FIRED, seat, scene.enemies[slot]["id"], 0, 0)
    hurt_enemy(scene, slot, rules["weapon_damage"], rules["weapon_damage_type"], seat, tick)
    _push_from(player, scene.bodies[slot], rules["weapon_knockback_mps"])


@kernel
def fire_turrets(
    ground: Ground, scene: Scene, turrets: Array, ready_ticks: Array, tick: int
) -> None:
    """Each turret that is ready shoots the nearest enemy that it may."""
    for index in range(len(turrets)):
        turret = turrets[index]
        slot = _nearest_prey(ground, scene, turret) if tick >= ready_ticks[index] else NOBODY
        if slot != NOBODY:
            ready_ticks[index] = tick + turret["interval_ticks"]
            log.report(scene, log.TURRET_FIRED, turret["name"], scene.enemies[slot]["id"], 0, 0)
            hurt_enemy(scene, slot, turret["damage"], turret["damage_type"], NOBODY, tick)
            _push_from(turret, scene.bodies[slot], turret["knockback_mps"])


@inline_kernel
def _push_from(shooter: Record, body: Record, speed_mps: float) -> None:
    push(body, body["x_m"] - shooter["x_m"], body["z_m"] - shooter["z_m"], speed_mps)


@inline_kernel
def _nearest_prey(ground: Ground, scene: Scene, turret: Record) -> int:
    x, z = turret["x_m"], turret["z_m"]
    prey, nearest_m2 = NOBODY, turret["range_m"] ** 2
    for slot in range(len(scene.enemies)):
        enemy, body = scene.enemies[slot], scene.bodies[slot]
        gap_m2 = (body["x_m"] - x) ** 2 + (body["z_m"] - z) ** 2
        if gap_m2 > nearest_m2 or not is_living(enemy):
            continue
        if (turret["only"] < 0 or turret["only"] == enemy["post"]) and (
            turret["through_walls"] or shows(ground, turret, body, scene.kinds[enemy["kind"]])
        ):
            prey, nearest_m2 = slot, gap_m2
    return prey


@inline_kernel
def _first_hit(ground: Ground, scene: Scene, player: Record, pitch: int) -> int:
    """The slot of the nearest enemy that the shot can reach."""
    rules = scene.rules[0]
    x, z = player["x_m"], player["z_m"]
    aim_x, aim_z = direction(player["yaw"] / ANGLE_STEPS)
    rise, run = direction(pitch / ANGLE_STEPS)
    ray = (run * aim_x, rise, run * aim_z)
    hit, nearest_m = NOBODY, rules["weapon_range_m"]
    for slot in range(len(scene.enemies)):
        body = scene.bodies[slot]
        dx, dz = body["x_m"] - x, body["z_m"] - z
        gap2 = dx * dx + dz * dz
        if gap2 > (nearest_m + body["radius_m"]) ** 2 or not is_living(scene.enemies[slot]):
            continue
        kind = scene.kinds[scene.enemies[slot]["kind"]]
        gap_m = math.sqrt(gap2) if rules["auto_aim"] else ray_to_body(eye(player), ray, body, kind)
        if gap_m < nearest_m and (
            rules["through_walls"]
            or (
                shows(ground, player, body, kind)
                if rules["auto_aim"] or rise == 0.0
                else shot_lands(ground, player, body, ray, gap_m)
            )
        ):
            hit, nearest_m = slot, gap_m
    return hit
