"""Searches for a place to spawn. Each returns a polygon, -1 if it failed, and (x, y, z).

There is always a route from a spot to the centre of its search.
"""

import math
from typing import NamedTuple

from hordehost_world.deterministic_math import direction, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.carving import piece_at
from hordehost_world.nav.queries import OPEN, access, cast, clearance, height, locate, trace
from hordehost_world.sim.kernels.damage import in_play
from hordehost_world.sim.kernels.visibility import hidden_by_m
from hordehost_world.sim.records import NOBODY, RawSpot

ATTEMPTS = 48
TIGHT_MARGIN_M = 0.05
"""The last third of the attempts settles for this distance from walls, as a corridor may need."""
_ANY_HEIGHT_M = 1e6
_OFFSCREEN_STRETCH = 3.0
_HEADINGS = 8
_STEPS = 6


class Ring(NamedTuple):
    """Where a search looks: between two radii of a player, or of a stand-in for one."""

    centres: Array
    centre: int
    """With NOBODY, each attempt picks one of `centres`."""
    inner_m: float
    outer_m: float
    keep_away_m: float
    margin_m: float
    seed: int
    link_set: int
    pieces: Array
    """Those of the carved ground, if some are to be avoided."""


@kernel
def on_ring(ground: Ground, players: Array, ring: Ring) -> RawSpot:
    """A spot that is uniform by area."""
    for attempt in range(ATTEMPTS):
        spot = _try_ring(ground, players, ring, ring.inner_m, ring.outer_m, attempt, False)
        if spot[0] >= 0:
            return spot
    return -1, 0.0, 0.0, 0.0


@kernel
def out_of_sight(
    ground: Ground, players: Array, cameras: Array, ring: Ring, kind: Record, past_edge_m: float
) -> tuple[RawSpot, float]:
    """The spot that is least far beyond `past_edge_m` outside all views, or else the best hidden.

    A third of the attempts are at the outer radius. Only if those fail are others tried. Among
    close walls most miss the ground, so the last third stop at a wall while none is hidden.
    Last comes how far outside the views the spot is.
    """
    best, best_m = (-1, 0.0, 0.0, 0.0), -math.inf
    inner_m = outer_m = ring.outer_m
    for attempt in range(ATTEMPTS):
        if attempt == ATTEMPTS // 3:
            if best_m >= past_edge_m:
                break
            inner_m = ring.inner_m
        if attempt >= ATTEMPTS // 3:
            outer_m = ring.outer_m * (_OFFSCREEN_STRETCH if attempt & 1 else 1.0)
        to_wall = attempt >= 2 * ATTEMPTS // 3 and best_m < past_edge_m
        spot = _try_ring(ground, players, ring, inner_m, outer_m, attempt, to_wall)
        if spot[0] < 0:
            continue
        hidden_m = hidden_by_m(ground, players, cameras, spot, kind)
        if past_edge_m <= hidden_m < best_m or best_m < min(hidden_m, past_edge_m):
            best, best_m = spot, hidden_m
    return best, best_m


@kernel
def in_box(
    ground: Ground,
    middle: RawSpot,
    x_m: float,
    z_m: float,
    yaw: float,
    margin_m: float,
    seed: int,
    link_set: int,
) -> RawSpot:
    """A spot in a box of these sizes that is turned by `yaw`, or else the box's middle."""
    sin, cos = direction(yaw)
    for attempt in range(ATTEMPTS):
        across_m = (roll(seed, 2 * attempt) - 0.5) * x_m
        along_m = (roll(seed, 2 * attempt + 1) - 0.5) * z_m
        x = middle[1] + across_m * cos + along_m * sin
        z = middle[3] - across_m * sin + along_m * cos
        poly, y = _clear_floor(ground, (middle[0], link_set), x, middle[2], z, margin_m, attempt)
        if poly >= 0:
            return poly, x, y, z
    return middle


@kernel
def clear_of_walls(ground: Ground, poly: int, x: float, z: float, margin_m: float) -> RawSpot:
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
def _try_ring(
    ground: Ground,
    players: Array,
    ring: Ring,
    inner_m: float,
    outer_m: float,
    attempt: int,
    to_wall: bool,
) -> RawSpot:
    """With `to_wall`, a point that will not do moves in to the first wall on the way to it."""
    centres, chosen, seed = ring.centres, ring.centre, ring.seed
    if chosen == NOBODY:
        chosen = _pick_player(centres, roll(seed, 3 * attempt))
    if chosen == NOBODY:
        return -1, 0.0, 0.0, 0.0
    centre: Record = centres[chosen]
    dx, dz = direction(roll(seed, 3 * attempt + 1))
    gap_m = math.sqrt(inner_m**2 + roll(seed, 3 * attempt + 2) * (outer_m**2 - inner_m**2))
    x, z = centre["x_m"] + dx * gap_m, centre["z_m"] + dz * gap_m
    reaches = centre["poly"], ring.link_set
    poly, y = _clear_floor(ground, reaches, x, centre["y_m"], z, ring.margin_m, attempt)
    if poly < 0 and to_wall:
        share, _ = cast(ground, centre["poly"], centre["x_m"], centre["z_m"], x, z)
        gap_m = share * gap_m - ring.margin_m - TIGHT_MARGIN_M
        x, z = centre["x_m"] + dx * gap_m, centre["z_m"] + dz * gap_m
        if gap_m >= inner_m:
            poly, y = _clear_floor(ground, reaches, x, centre["y_m"], z, ring.margin_m, attempt)
    if poly >= 0 and len(ring.pieces):
        poly = -1 if ring.pieces[piece_at(ring.pieces, poly, x, z)]["is_walled_off"] else poly
    return -1 if _near_a_player(players, x, z, ring.keep_away_m) else poly, x, y, z


@kernel
def _clear_floor(
    ground: Ground,
    reaches: tuple[int, int],
    x: float,
    y: float,
    z: float,
    margin_m: float,
    attempt: int,
) -> tuple[int, float]:
    """The floor at (x, z) nearest to y, if it is clear of walls and leads to a polygon.

    `reaches` has that polygon, and the link set by which it must.
    """
    if attempt >= 2 * ATTEMPTS // 3:
        margin_m = min(margin_m, TIGHT_MARGIN_M)
    poly, y = locate(ground, x, y, z, _ANY_HEIGHT_M)
    if poly < 0 or access(ground, poly, reaches[0], reaches[1]) != OPEN:
        return -1, y
    return poly if clearance(ground, poly, x, z, margin_m) >= margin_m else -1, y


@inline_kernel
def _pick_player(players: Array, share: float) -> int:
    count = 0
    for player in players:
        count += in_play(player)
    skip = int(share * count)
    for seat in range(len(players)):
        if in_play(players[seat]):
            if skip == 0:
                return seat
            skip -= 1
    return NOBODY


@inline_kernel
def _near_a_player(players: Array, x: float, z: float, gap_m: float) -> bool:
    near = False
    for player in players:
        near |= in_play(player) and (player["x_m"] - x) ** 2 + (player["z_m"] - z) ** 2 < gap_m**2
    return near
