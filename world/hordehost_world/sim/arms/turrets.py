"""Turrets."""

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.aim import shows
from hordehost_world.sim.damage import hurt_enemy, is_living, push
from hordehost_world.sim.records import NOBODY, Scene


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
            body = scene.bodies[slot]
            dx, dz = body["x_m"] - turret["x_m"], body["z_m"] - turret["z_m"]
            push(body, dx, dz, turret["knockback_mps"])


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
