"""The search for ground on which a whole group can appear safely. No rule is ever relaxed."""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.deterministic_math import direction, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel, slow_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import OPEN, access, cast, clearance, height, length, locate
from hordehost_world.sim.kernels.damage import in_play, is_living
from hordehost_world.sim.records import RawSpot, SimArrays

CIRCLES, POINTS = 8, 32
REJECTIONS = ("no_ground", "out_of_bounds", "too_near", "out_of_reach", "no_clearance", "occupied")
NO_GROUND, OUT_OF_BOUNDS, TOO_NEAR, OUT_OF_REACH, NO_CLEARANCE, OCCUPIED, VALID = range(7)

_SLACK_M = 0.02
"""Each rule is kept by this much, so that it still holds in the centimetres that clients get."""
_ANY_HEIGHT_M = 1e6

Bounds = tuple[float, float, float, float, float]
"""A box: the middle's x and z, the sizes along x and z, and the turns of yaw."""
UNBOUNDED: Bounds = (0.0, 0.0, math.inf, math.inf, 0.0)


class GroupLimits(NamedTuple):
    """What every spot must keep to. Distances are horizontal."""

    inner_m: float
    """From every living player."""
    outer_m: float
    """From some player to whom it has a route."""
    footprint_m: float
    """The radius of the circle that holds a group."""
    box: Bounds
    access: int = OPEN
    """The least that it must have to that player."""
    link_sets: int = 1
    """A bit for each link set that must have that access."""


@slow_kernel
def find_footprint(
    ground: Ground,
    sim: SimArrays,
    limits: GroupLimits,
    around: RawSpot,
    radii_m: Array,
    seed: int,
    rejections: Array,
) -> tuple[RawSpot, int]:
    """The centre of a circle that holds bodies of these radii, and the seed that fits them in.

    Centres are drawn uniformly by area, on the ring around `around`, and have a route there.
    The polygon is -1 if all failed. `rejections` counts the spots turned down, by cause.
    """
    near_m, far_m = limits.inner_m, limits.outer_m
    for circle in range(CIRCLES):
        dx, dz = direction(roll(seed, 2 * circle))
        gap_m = math.sqrt(near_m**2 + roll(seed, 2 * circle + 1) * (far_m**2 - near_m**2))
        x, z = around[1] + dx * gap_m, around[3] + dz * gap_m
        poly, y = locate(ground, x, around[2], z, _ANY_HEIGHT_M)
        if poly < 0 or _group_access(ground, limits, poly, around[0]) != OPEN:
            rejections[NO_GROUND if poly < 0 else OUT_OF_REACH] += 1
            continue
        centre, its_seed = (poly, x, y, z), seed + 1 + circle
        if fill_footprint(ground, sim, limits, centre, radii_m, its_seed, rejections)[0] >= 0:
            return centre, its_seed
    return (-1, 0.0, 0.0, 0.0), 0


@slow_kernel
def fill_footprint(
    ground: Ground,
    sim: SimArrays,
    limits: GroupLimits,
    centre: RawSpot,
    radii_m: Array,
    seed: int,
    rejections: Array,
) -> RawSpot:
    """The first body's spot in a circle, with the polygon -1 unless all of them fit."""
    taken = np.empty((len(sim.bodies) + len(radii_m), 3))
    count = _bodies_near(sim, centre, limits.footprint_m + radii_m.max(), taken)
    first = (-1, 0.0, 0.0, 0.0)
    for radius_m in radii_m:
        others = taken[:count]
        spot = _find_spot(ground, sim.players, others, limits, centre, radius_m, seed, rejections)
        if spot[0] < 0:
            return spot
        first = spot if first[0] < 0 else first
        taken[count, 0], taken[count, 1], taken[count, 2] = spot[1], spot[3], radius_m
        count += 1
    return first


@kernel
def _bodies_near(sim: SimArrays, centre: RawSpot, reach_m: float, into: Array) -> int:
    """List the x, z and radius of each living body that a circle touches. Returns how many."""
    count, enemies, bodies = 0, sim.enemies, sim.bodies
    for slot in range(len(bodies)):
        x, z, radius_m = bodies[slot]["x_m"], bodies[slot]["z_m"], bodies[slot]["radius_m"]
        gap_m = length(x - centre[1], z - centre[3]) - radius_m
        if is_living(enemies[slot]) and gap_m < reach_m + _SLACK_M:
            into[count, 0], into[count, 1], into[count, 2] = x, z, radius_m
            count += 1
    return count


@kernel
def _find_spot(
    ground: Ground,
    players: Array,
    taken: Array,
    limits: GroupLimits,
    centre: RawSpot,
    radius_m: float,
    seed: int,
    rejections: Array,
) -> RawSpot:
    for point in range(POINTS):
        dx, dz = direction(roll(seed, 2 * point))
        gap_m = (limits.footprint_m - _SLACK_M) * math.sqrt(roll(seed, 2 * point + 1))
        x, z = centre[1] + dx * gap_m, centre[3] + dz * gap_m
        # Walking there keeps a group on one floor, and on one side of a wall.
        share, poly = cast(ground, centre[0], centre[1], centre[3], x, z)
        spot = poly, x, height(ground, poly, x, z), z
        cause = NO_GROUND if share < 1.0 else _check(ground, players, limits, spot, radius_m)
        if cause == VALID and _is_occupied(taken, x, z, radius_m):
            cause = OCCUPIED
        if cause == VALID:
            return spot
        rejections[cause] += 1
    return -1, 0.0, 0.0, 0.0


@kernel
def _check(
    ground: Ground, players: Array, limits: GroupLimits, spot: RawSpot, radius_m: float
) -> int:
    (poly, x, _, z), needed_m = spot, radius_m + _SLACK_M
    if not is_within(limits.box, x, z, needed_m):
        return OUT_OF_BOUNDS
    reaches = False
    for seat in range(len(players)):
        player: Record = players[seat]
        gap_m = length(player["x_m"] - x, player["z_m"] - z)
        # A player who is away still stands there, and may be back at any moment.
        if player["health"] > 0.0 and gap_m < limits.inner_m + _SLACK_M:
            return TOO_NEAR
        if in_play(player) and gap_m <= limits.outer_m - _SLACK_M:
            reaches |= _group_access(ground, limits, poly, player["poly"]) >= limits.access
    if not reaches:
        return OUT_OF_REACH
    return VALID if clearance(ground, poly, x, z, needed_m) >= needed_m else NO_CLEARANCE


@inline_kernel
def _group_access(ground: Ground, limits: GroupLimits, poly: int, goal: int) -> int:
    least, link_set = OPEN, 0
    while limits.link_sets >> link_set:
        if limits.link_sets >> link_set & 1:
            least = min(least, access(ground, poly, goal, link_set))
        link_set += 1
    return least


@inline_kernel
def is_within(box: Bounds, x: float, z: float, margin_m: float) -> bool:
    dx, dz, (sin, cos) = x - box[0], z - box[1], direction(box[4])
    across_m, along_m = abs(dx * cos - dz * sin), abs(dx * sin + dz * cos)
    return across_m + margin_m <= box[2] / 2 and along_m + margin_m <= box[3] / 2


@inline_kernel
def _is_occupied(taken: Array, x: float, z: float, radius_m: float) -> bool:
    for row in range(len(taken)):
        if length(taken[row, 0] - x, taken[row, 1] - z) < taken[row, 2] + radius_m + _SLACK_M:
            return True
    return False
