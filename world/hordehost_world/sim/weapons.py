"""The players' hitscan weapon."""

import math

from hordehost_protocol.units import ANGLE_STEPS
from hordehost_world.exact import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import sees
from hordehost_world.sim import log
from hordehost_world.sim.damage import hurt_enemy, is_living
from hordehost_world.sim.records import NOBODY, Scene


@kernel
def fire(ground: Ground, scene: Scene, seat: int, tick: int) -> None:
    rules = scene.rules[0]
    slot = _first_hit(ground, scene, scene.players[seat])
    if slot == NOBODY:
        log.report(scene, log.FIRED, seat, NOBODY, 0, 0)
        return
    log.report(scene, log.FIRED, seat, scene.enemies[slot]["id"], 0, 0)
    hurt_enemy(scene, slot, rules["weapon_damage"], rules["weapon_damage_type"], seat, tick)


@inline_kernel
def _first_hit(ground: Ground, scene: Scene, player: Record) -> int:
    """The slot of the nearest enemy that the shot can reach."""
    rules = scene.rules[0]
    x, z = player["x_m"], player["z_m"]
    aim_x, aim_z = direction(player["yaw"] / ANGLE_STEPS)
    hit, nearest_m = NOBODY, rules["weapon_range_m"]
    for slot in range(len(scene.enemies)):
        body = scene.bodies[slot]
        dx, dz = body["x_m"] - x, body["z_m"] - z
        gap2 = dx * dx + dz * dz
        if gap2 > (nearest_m + body["radius_m"]) ** 2 or not is_living(scene.enemies[slot]):
            continue
        if rules["auto_aim"]:
            gap_m = math.sqrt(gap2)
        else:
            gap_m = _ray_to_circle(dx * aim_x + dz * aim_z, gap2, body["radius_m"])
        if gap_m < nearest_m and (
            rules["through_walls"]
            or sees(ground, player["poly"], x, z, body["poly"], body["x_m"], body["z_m"])
        ):
            hit, nearest_m = slot, gap_m
    return hit


@inline_kernel
def _ray_to_circle(ahead_m: float, gap2: float, radius_m: float) -> float:
    """How far a ray goes before it is in a circle whose centre is `ahead_m` along it."""
    half_chord2 = radius_m * radius_m - (gap2 - ahead_m * ahead_m)
    if half_chord2 < 0.0:
        return math.inf
    half_chord_m = math.sqrt(half_chord2)
    return max(0.0, ahead_m - half_chord_m) if ahead_m + half_chord_m >= 0.0 else math.inf
