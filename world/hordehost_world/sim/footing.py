"""Keeping new enemies out of walls, and telling clients when one leaves the ground."""

from hordehost_world.crowd.airborne import crossing_s
from hordehost_world.crowd.body import CROSSING
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import clearance, height, trace
from hordehost_world.sim import log
from hordehost_world.sim.damage import is_living
from hordehost_world.sim.records import Scene

_HEADINGS = 8
_STEPS = 6


@kernel
def stand_clear(
    ground: Ground, poly: int, x: float, z: float, margin_m: float
) -> tuple[int, float, float, float]:
    """The spot if it is `margin_m` from walls, or else one nearby that is as clear as any."""
    clear_m = clearance(ground, poly, x, z, margin_m)
    for _ in range(_STEPS):
        if clear_m >= margin_m:
            break
        from_poly, from_x, from_z, step_m = poly, x, z, 1.1 * (margin_m - clear_m) + 0.01
        for heading in range(_HEADINGS):
            dx, dz = direction(heading / _HEADINGS)
            to_x, to_z = from_x + step_m * dx, from_z + step_m * dz
            _, to_poly, wall = trace(ground, from_poly, from_x, from_z, to_x, to_z)
            there_m = clearance(ground, to_poly, to_x, to_z, margin_m) if wall < 0 else 0.0
            if there_m > clear_m:
                poly, x, z, clear_m = to_poly, to_x, to_z, there_m
    return poly, x, height(ground, poly, x, z), z


@kernel
def report_links(ground: Ground, scene: Scene) -> None:
    """Log the enemies that took a link on this tick."""
    rules = scene.rules[0]
    for slot in range(len(scene.bodies)):
        enemy, body = scene.enemies[slot], scene.bodies[slot]
        if body["aim"] == CROSSING and body["aloft_s"] < 1.5 * rules["dt_s"] and is_living(enemy):
            hop = ground.hops[body["hop"]]
            kind, hundredths = rules["link_names"][hop["kind"]], round(100 * crossing_s(body, hop))
            log.report(scene, log.LINK_TAKEN, enemy["id"], hop["link"], kind, hundredths)
