"""The search for ground on which a whole group can appear safely. No rule is ever relaxed."""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.deterministic_math import direction, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel, slow_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import OPEN, access, cast, clearance, height, length, locate
from hordehost_world.sim.damage import in_play, is_living

CIRCLES, POINTS = 8, 32
FAULTS = ("no_ground", "out_of_bounds", "too_near", "out_of_reach", "no_clearance", "occupied")
NO_GROUND, OUT_OF_BOUNDS, TOO_NEAR, OUT_OF_REACH, NO_CLEARANCE, OCCUPIED, SOUND = range(7)

_SLACK_M = 0.02
"""Each rule is kept by this much, so that it still holds in the centimetres that clients get."""
_ANY_HEIGHT_M = 1e6

Place = tuple[int, float, float, float]


class Safety(NamedTuple):
    """What every spot must keep to. Distances are horizontal."""

    inner_m: float
    """From every living player."""
    outer_m: float
    """From some player to whom it has a way."""
    footprint_m: float
    """The radius of the circle that holds a group."""
    box: tuple[float, float, float, float, float]
    """The bounds: the middle's x and z, the sizes along x and z, and the turns of yaw."""


@slow_kernel
def find_footprint(
    ground: Ground,
    actors: tuple[Array, Array, Array],
    safety: Safety,
    around: Place,
    span_m: tuple[float, float],
    radii_m: Array,
    seed: int,
    faults: Array,
) -> tuple[Place, int]:
    """The centre of a circle that holds bodies of these radii, and the seed that fits them in.

    Centres are drawn uniformly by area, between two distances from `around`, and have a way there.
    The polygon is -1 if all failed. `faults` counts each of FAULTS that turned a spot down.
    """
    near_m, far_m = span_m
    for circle in range(CIRCLES):
        dx, dz = direction(roll(seed, 2 * circle))
        gap_m = math.sqrt(near_m**2 + roll(seed, 2 * circle + 1) * (far_m**2 - near_m**2))
        x, z = around[1] + dx * gap_m, around[3] + dz * gap_m
        poly, y = locate(ground, x, around[2], z, _ANY_HEIGHT_M)
        if poly < 0 or access(ground, poly, around[0]) != OPEN:
            faults[NO_GROUND if poly < 0 else OUT_OF_REACH] += 1
            continue
        centre, its_seed = (poly, x, y, z), seed + 1 + circle
        if fill_footprint(ground, actors, safety, centre, radii_m, its_seed, faults)[0] >= 0:
            return centre, its_seed
    return (-1, 0.0, 0.0, 0.0), 0


@slow_kernel
def fill_footprint(
    ground: Ground,
    actors: tuple[Array, Array, Array],
    safety: Safety,
    centre: Place,
    radii_m: Array,
    seed: int,
    faults: Array,
) -> Place:
    """The first body's spot in a circle, with the polygon -1 unless all of them fit.

    `actors` are the players, the enemies and their bodies.
    """
    players, enemies, bodies = actors
    taken = np.empty((len(bodies) + len(radii_m), 3))
    count = _bodies_near(enemies, bodies, centre, safety.footprint_m + radii_m.max(), taken)
    first = (-1, 0.0, 0.0, 0.0)
    for radius_m in radii_m:
        spot = _find_slot(ground, players, taken[:count], safety, centre, radius_m, seed, faults)
        if spot[0] < 0:
            return spot
        first = spot if first[0] < 0 else first
        taken[count, 0], taken[count, 1], taken[count, 2] = spot[1], spot[3], radius_m
        count += 1
    return first


@kernel
def _bodies_near(enemies: Array, bodies: Array, centre: Place, reach_m: float, into: Array) -> int:
    """List the x, z and radius of each living body that a circle touches. Returns how many."""
    count = 0
    for slot in range(len(bodies)):
        x, z, radius_m = bodies[slot]["x_m"], bodies[slot]["z_m"], bodies[slot]["radius_m"]
        gap_m = length(x - centre[1], z - centre[3]) - radius_m
        if is_living(enemies[slot]) and gap_m < reach_m + _SLACK_M:
            into[count, 0], into[count, 1], into[count, 2] = x, z, radius_m
            count += 1
    return count


@kernel
def _find_slot(
    ground: Ground,
    players: Array,
    taken: Array,
    safety: Safety,
    centre: Place,
    radius_m: float,
    seed: int,
    faults: Array,
) -> Place:
    for point in range(POINTS):
        dx, dz = direction(roll(seed, 2 * point))
        gap_m = (safety.footprint_m - _SLACK_M) * math.sqrt(roll(seed, 2 * point + 1))
        x, z = centre[1] + dx * gap_m, centre[3] + dz * gap_m
        # Walking there keeps a group on one floor, and on one side of a wall.
        share, poly = cast(ground, centre[0], centre[1], centre[3], x, z)
        fault = NO_GROUND if share < 1.0 else _fault(ground, players, safety, poly, x, z, radius_m)
        if fault == SOUND and _is_occupied(taken, x, z, radius_m):
            fault = OCCUPIED
        if fault == SOUND:
            return poly, x, height(ground, poly, x, z), z
        faults[fault] += 1
    return -1, 0.0, 0.0, 0.0


@kernel
def _fault(
    ground: Ground, players: Array, safety: Safety, poly: int, x: float, z: float, radius_m: float
) -> int:
    needed_m = radius_m + _SLACK_M
    if not _is_within(safety.box, x, z, needed_m):
        return OUT_OF_BOUNDS
    reaches = False
    for seat in range(len(players)):
        player: Record = players[seat]
        gap_m = length(player["x_m"] - x, player["z_m"] - z)
        # A player who is away still stands there, and may be back at any moment.
        if player["health"] > 0.0 and gap_m < safety.inner_m + _SLACK_M:
            return TOO_NEAR
        if in_play(player) and gap_m <= safety.outer_m - _SLACK_M:
            reaches |= access(ground, poly, player["poly"]) == OPEN
    if not reaches:
        return OUT_OF_REACH
    return SOUND if clearance(ground, poly, x, z, needed_m) >= needed_m else NO_CLEARANCE


@inline_kernel
def _is_within(
    box: tuple[float, float, float, float, float], x: float, z: float, margin_m: float
) -> bool:
    dx, dz, (sin, cos) = x - box[0], z - box[1], direction(box[4])
    across_m, along_m = abs(dx * cos - dz * sin), abs(dx * sin + dz * cos)
    return across_m + margin_m <= box[2] / 2 and along_m + margin_m <= box[3] / 2


@inline_kernel
def _is_occupied(taken: Array, x: float, z: float, radius_m: float) -> bool:
    for row in range(len(taken)):
        if length(taken[row, 0] - x, taken[row, 1] - z) < taken[row, 2] + radius_m + _SLACK_M:
            return True
    return False
