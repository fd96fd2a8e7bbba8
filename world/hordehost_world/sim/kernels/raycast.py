"""A ray that bodies stop too. Unlike a shot's, it is exact when it is level."""

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import RayHit, cast_ray
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.damage import in_play, is_living
from hordehost_world.sim.kernels.line_of_fire import feet, place, ray_to_cylinder
from hordehost_world.sim.records import SimArrays

ENEMY, PLAYER = -1, -2
"""Surfaces, beside those of the level. Their `number` is an id or a seat."""


@kernel
def cast_at_bodies(
    ground: Ground, sim: SimArrays, poly: int, start: Vector, end: Vector, bodies: bool
) -> RayHit:
    """As `cast_ray`. With `bodies` it also hits the living, except those that it starts in."""
    nearest_m, surface, number = cast_ray(ground, poly, start, end)
    dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    span_m = length(length(dx, dz), dy)
    if not bodies or span_m == 0.0:
        return RayHit(nearest_m, surface, number)
    ray = dx / span_m, dy / span_m if dy else 1e-12, dz / span_m
    for slot in range(len(sim.enemies)):
        enemy = sim.enemies[slot]
        if is_living(enemy):
            gap_m = _gap_m(start, ray, place(sim.bodies[slot]), sim.kinds[enemy["kind"]])
            if 0.0 < gap_m < nearest_m:
                nearest_m, surface, number = gap_m, ENEMY, enemy["id"]
    for seat in range(len(sim.players)):
        gap_m = _gap_m(start, ray, feet(sim.players[seat]), sim.config[0]["player_body"])
        if 0.0 < gap_m < nearest_m and in_play(sim.players[seat]):
            nearest_m, surface, number = gap_m, PLAYER, seat
    return RayHit(nearest_m, surface, number)


@inline_kernel
def _gap_m(start: Vector, ray: Vector, at: Vector, kind: Record) -> float:
    foot = at[0], at[1] + kind["lift_m"], at[2]
    return ray_to_cylinder(start, ray, foot, kind["radius_m"], kind["height_m"])
