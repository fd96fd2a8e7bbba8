"""Searches for a place to spawn."""

import math

from hordehost_world.exact import direction, roll
from hordehost_world.jit import Array, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import clearance, locate
from hordehost_world.sim.damage import in_play
from hordehost_world.sim.records import NOBODY

_ANY_HEIGHT_M = 1e6


@kernel
def on_ring(
    ground: Ground,
    players: Array,
    seat: int,
    inner_m: float,
    outer_m: float,
    keep_away_m: float,
    margin_m: float,
    seed: int,
    attempts: int,
) -> tuple[int, float, float, float]:
    """A spot between two radii of a player, uniform by area, from which that player is reachable.

    With NOBODY as `seat`, each attempt picks a player. The polygon is -1 if all attempts fail.
    """
    for attempt in range(attempts):
        chosen = seat if seat != NOBODY else _pick_player(players, roll(seed, 3 * attempt))
        if chosen == NOBODY:
            break
        player = players[chosen]
        dx, dz = direction(roll(seed, 3 * attempt + 1))
        gap_m = math.sqrt(inner_m**2 + roll(seed, 3 * attempt + 2) * (outer_m**2 - inner_m**2))
        x, z = player["x_m"] + dx * gap_m, player["z_m"] + dz * gap_m
        if _near_a_player(players, x, z, keep_away_m):
            continue
        poly, y = locate(ground, x, player["y_m"], z, _ANY_HEIGHT_M)
        if (
            poly >= 0
            and ground.polys[poly]["island"] == ground.polys[player["poly"]]["island"]
            and clearance(ground, poly, x, z, margin_m) >= margin_m
        ):
            return poly, x, y, z
    return -1, 0.0, 0.0, 0.0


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
