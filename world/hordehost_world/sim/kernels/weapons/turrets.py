"""Turrets."""

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import hurt_enemy, is_living, push
from hordehost_world.sim.kernels.line_of_fire import is_exposed_to
from hordehost_world.sim.records import NOBODY, SimArrays


@kernel
def fire_turrets(
    ground: Ground, sim: SimArrays, turrets: Array, ready_ticks: Array, tick: int
) -> None:
    """Each turret that is ready shoots the nearest enemy that it may."""
    for index in range(len(turrets)):
        turret = turrets[index]
        slot = _nearest_target(ground, sim, turret) if tick >= ready_ticks[index] else NOBODY
        if slot != NOBODY:
            ready_ticks[index] = tick + turret["interval_ticks"]
            log.report(sim, log.TURRET_FIRED, turret["name"], sim.enemies[slot]["id"], 0, 0)
            hurt_enemy(sim, slot, turret["damage"], turret["damage_type"], NOBODY, tick)
            body = sim.bodies[slot]
            dx, dz = body["x_m"] - turret["x_m"], body["z_m"] - turret["z_m"]
            push(body, dx, dz, turret["knockback_mps"])


@inline_kernel
def _nearest_target(ground: Ground, sim: SimArrays, turret: Record) -> int:
    x, z = turret["x_m"], turret["z_m"]
    target, nearest_m2 = NOBODY, turret["range_m"] ** 2
    for slot in range(len(sim.enemies)):
        enemy, body = sim.enemies[slot], sim.bodies[slot]
        gap_m2 = (body["x_m"] - x) ** 2 + (body["z_m"] - z) ** 2
        if gap_m2 > nearest_m2 or not is_living(enemy):
            continue
        if (turret["spawner"] < 0 or turret["spawner"] == enemy["spawner"]) and (
            turret["through_walls"] or is_exposed_to(ground, turret, body, sim.kinds[enemy["kind"]])
        ):
            target, nearest_m2 = slot, gap_m2
    return target
