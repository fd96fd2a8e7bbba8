"""Which enemies a shot reaches."""

import math

from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length, slide
from hordehost_world.nav.sight import NO_POLY, in_sight
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.damage import is_living
from hordehost_world.sim.kernels.line_of_fire import is_exposed_from, poly_under, ray_to_cylinder
from hordehost_world.sim.kernels.weapons.rewind import seen_at
from hordehost_world.sim.kernels.weapons.strips import next_near, span
from hordehost_world.sim.records import RawSpot, SimArrays, WeaponArrays

RAY, NEAREST, ARC, BALL = range(4)
"""The shapes of a shot."""
_SLACK_M = 0.01


@inline_kernel
def position(shot: Record) -> Vector:
    return shot["x_m"], shot["y_m"], shot["z_m"]


@inline_kernel
def muzzle(shot: Record) -> Vector:
    return shot["x_m"] + shot["offset_x_m"], shot["y_m"], shot["z_m"] + shot["offset_z_m"]


@inline_kernel
def forward(shot: Record) -> Vector:
    return shot["dir_x"], shot["dir_y"], shot["dir_z"]


@inline_kernel
def ahead(shot: Record, gap_m: float) -> Vector:
    x, y, z = muzzle(shot)
    return x + gap_m * shot["dir_x"], y + gap_m * shot["dir_y"], z + gap_m * shot["dir_z"]


@kernel
def find_hits(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    shot: Record,
    shape: int,
    range_m: float,
    most: int,
    tick: int,
) -> int:
    """Put the nearest enemies that a shot reaches in `hits`, up to `most`. Returns how many."""
    count, rim, lag_ticks = 0, direction(shot["arc"]), shot["lag_ticks"]
    (x, _y, z), margin_m = muzzle(shot), widest_m(sim.kinds) + shot["radius_m"] + _SLACK_M
    strips = weapons.strips[: 0 if lag_ticks else len(weapons.strips)]
    along_x, along_z, slot = span(x, range_m + margin_m), span(z, range_m + margin_m), -1
    across_x, across_z = (shot["dir_z"], -shot["dir_x"]) if shape == RAY else (0.0, 0.0)
    for _ in range(len(sim.enemies)):
        slot = next_near(strips, slot + 1, along_x, along_z)
        if slot >= len(sim.enemies):
            break
        enemy, at = sim.enemies[slot], seen_at(sim, weapons.history, slot, lag_ticks, tick)
        dx, dz = at[0] - x, at[2] - z
        is_aside = abs(dx * across_x + dz * across_z) > margin_m
        if is_aside | (dx * dx + dz * dz > (range_m + margin_m) ** 2) or not is_living(enemy):
            continue
        kind = sim.kinds[enemy["kind"]]
        gap_m = gap_to_hit_m(shot, shape, rim, at, kind)
        if gap_m >= range_m or has_struck(shot, enemy["id"]):
            continue
        along_m = aimed_m(shot, shape, gap_m)
        if shot["through_walls"] or is_exposed(ground, shot, sim.bodies[slot], kind, at, along_m):
            count = min(count + 1, most)
            insert(weapons.hits, count, gap_m, slot)
            if count == most:
                range_m = weapons.hits[count - 1]["gap_m"]
    return count


@inline_kernel
def widest_m(kinds: Array) -> float:
    """The greatest radius."""
    radius_m = 0.0
    for row in range(len(kinds)):
        radius_m = max(radius_m, kinds[row]["radius_m"])
    return radius_m


@inline_kernel
def aimed_m(shot: Record, shape: int, gap_m: float) -> float:
    """The `along_m` for a body at that gap."""
    return gap_m if shape == RAY and shot["dir_y"] != 0.0 else -1.0


@inline_kernel
def insert(hits: Array, count: int, gap_m: float, slot: int) -> None:
    """Sort a hit into the first `count`, in place of the last."""
    at = count - 1
    while at and hits[at - 1]["gap_m"] > gap_m:
        hits[at]["gap_m"], hits[at]["slot"] = hits[at - 1]["gap_m"], hits[at - 1]["slot"]
        at -= 1
    hits[at]["gap_m"], hits[at]["slot"] = gap_m, slot


@inline_kernel
def has_struck(shot: Record, enemy_id: int) -> bool:
    struck = False
    for index in range(shot["pierced"]):
        struck |= shot["hit_ids"][index] == enemy_id
    return struck


@inline_kernel
def gap_to_hit_m(
    shot: Record, shape: int, rim: tuple[float, float], at: Vector, kind: Record
) -> float:
    """How far the shot must go, or infinity. `rim` has the sine and cosine of half of an arc."""
    start, pad_m = muzzle(shot), shot["radius_m"]
    dx, dz = at[0] - start[0], at[2] - start[2]
    if shape == NEAREST:
        return length(dx, dz)
    if shape == RAY:
        foot = (at[0], at[1] + kind["lift_m"] - pad_m, at[2])
        height_m = kind["height_m"] + 2.0 * pad_m
        return ray_to_cylinder(start, forward(shot), foot, kind["radius_m"] + pad_m, height_m)
    if shape == ARC and length(dx, dz) > kind["radius_m"]:
        ahead_m = dx * shot["dir_x"] + dz * shot["dir_z"]
        aside_m = abs(dx * shot["dir_z"] - dz * shot["dir_x"])
        if aside_m * rim[1] - ahead_m * rim[0] > kind["radius_m"] or ahead_m < 0.0 < rim[1]:
            return math.inf
    return gap_to_body_m(start, at, kind)


@inline_kernel
def gap_to_body_m(start: Vector, at: Vector, kind: Record) -> float:
    low_m = at[1] + kind["lift_m"] - start[1]
    level_m = length(at[0] - start[0], at[2] - start[2]) - kind["radius_m"]
    return length(max(level_m, 0.0), max(low_m, -low_m - kind["height_m"], 0.0))


@kernel
def is_exposed(
    ground: Ground, shot: Record, body: Record, kind: Record, at: Vector, along_m: float
) -> bool:
    """Whether a shot gets to an enemy at `at`: that far along its line or, with -1, by any line."""
    poly, (x, y, z) = poly_under(body), at
    if poly != NO_POLY and (x != body["x_m"] or z != body["z_m"]):
        # Rounding may have put a remembered place just inside a wall.
        poly, x, y, z = walked_back(ground, body, at)
    return gets_to(ground, shot, poly, (x, y, z), kind, along_m)


@inline_kernel
def gets_to(
    ground: Ground, shot: Record, poly: int, at: Vector, kind: Record, along_m: float
) -> bool:
    """As `is_exposed`, for any body whose polygon is known."""
    x, y, z = at
    if along_m < 0.0:
        return is_exposed_from(ground, shot["poly"], position(shot), poly, (x, y, z), kind)
    end = ahead(shot, along_m)
    if shot["radius_m"] > 0.0:  # A wide projectile touches what its middle cannot get to.
        end = _nearest_on_body(end, (x, y, z), kind)
    if len(ground.solid):
        # Otherwise it is judged by the navmesh, which is only where centres may be.
        x, z = end[0], end[2]
    return in_sight(ground, shot["poly"], position(shot), poly, (x, max(end[1], y + 0.01), z))


@inline_kernel
def _nearest_on_body(point: Vector, at: Vector, kind: Record) -> Vector:
    dx, dz, low_m = point[0] - at[0], point[2] - at[2], at[1] + kind["lift_m"]
    share = min(kind["radius_m"] / max(length(dx, dz), 1e-9), 1.0)
    y = min(max(point[1], low_m), low_m + kind["height_m"])
    return at[0] + share * dx, y, at[2] + share * dz


@inline_kernel
def walked_back(ground: Ground, body: Record, at: Vector) -> RawSpot:
    x, z = body["x_m"], body["z_m"]
    spot = slide(ground, body["poly"], x, z, at[0] - x, at[2] - z)
    if length(spot[1] - at[0], spot[3] - at[2]) < 0.02:
        return spot
    return body["poly"], at[0], at[1], at[2]  # It has since gone round a corner or over a link.
