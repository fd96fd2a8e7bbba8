"""How enemies stop a solid player. As with `sliding`, hosts compile this and clients run it.

A blocker is an enemy's cylinder at one tick, in the centimetres that clients have, with `x_cm`,
`y_cm`, `z_cm`, `radius_cm` and `height_cm`. One without a radius blocks nothing. No result depends
on the order of the blockers, or on those that are out of reach.
"""

from typing import Any

from hordehost_protocol.movement.sliding import (
    GroundLike,
    Record,
    cross,
    length,
    make_room,
    slide_player,
    slide_wide,
    spend_push,
)

PLAYER_RADIUS_M = 0.4
HISTORY_S = 0.6
"""An input may name a tick that is this old, and still meet the enemies as they were then."""
OVERHEAD_M, UNDERFOOT_M = 1.5, 1.8
"""A body that begins this far above or below a player's feet is on another level."""
TOUCHES_MAX = 3

Point = tuple[float, float, float]


def is_level(rise_m: float, height_m: float) -> bool:
    """Whether a body of this height, which begins that far above a player's feet, can meet them."""
    return -min(height_m, UNDERFOOT_M) < rise_m < OVERHEAD_M


def is_unwalled(ground: GroundLike, player: Record, x: float, z: float) -> bool:
    """It slides, since rounding can put an enemy who stands by a wall a little inside it."""
    from_x, from_z = player["x_m"], player["z_m"]
    end = slide_wide(ground, player["poly"], from_x, from_z, x - from_x, z - from_z, 0.0)
    return length(end[1] - x, end[3] - z) < 0.01


def first_touch(
    ground: GroundLike,
    player: Record,
    blockers: Any,
    feet: Point,
    radius_m: float,
    done: tuple[float, float],
    left: tuple[float, float],
) -> tuple[float, float, float]:
    """The share of `left` that is free after `done`, and the direction of the body that ends it.

    Each body is a straight wall, square to the line from `feet`, where the two would touch. If they
    overlap already, that wall is at `feet`, so a player can always walk out.
    """
    least, least_side, hit_x, hit_z = 1.0, 0.0, 0.0, 0.0
    far_m = radius_m + length(done[0], done[1]) + length(left[0], left[1])
    for blocker in blockers:
        x, z, its_m = blocker["x_cm"] / 100, blocker["z_cm"] / 100, blocker["radius_cm"] / 100
        if its_m == 0.0 or max(abs(x - feet[0]), abs(z - feet[2])) > far_m + its_m:
            continue
        apart_m = length(x - feet[0], z - feet[2])
        level = is_level(blocker["y_cm"] / 100 - feet[1], blocker["height_cm"] / 100)
        if apart_m < 0.01 or not level:
            continue
        nx, nz = (x - feet[0]) / apart_m, (z - feet[2]) / apart_m
        free_m = max(max(apart_m - its_m - radius_m, 0.0) - (done[0] * nx + done[1] * nz), 0.0)
        toward_m = left[0] * nx + left[1] * nz
        if toward_m <= free_m + 1e-6:
            continue
        # Of several that they touch, this takes the one that is most in the way.
        share, side = (free_m + 1e-9) / toward_m, cross(left[0], left[1], nx, nz)
        is_first = share < least or (share == least and side < least_side)
        if is_first and is_unwalled(ground, player, x, z):
            least, least_side, hit_x, hit_z = share, side, nx, nz
    return least, hit_x, hit_z


def deflect(
    ground: GroundLike,
    player: Record,
    blockers: Any,
    feet: Point,
    radius_m: float,
    step: tuple[float, float],
) -> tuple[float, float]:
    """What is left of a step that slides along the bodies in its way."""
    done, left = (0.0, 0.0), step
    for _ in range(TOUCHES_MAX):
        share, nx, nz = first_touch(ground, player, blockers, feet, radius_m, done, left)
        done = done[0] + share * left[0], done[1] + share * left[1]
        along_m = (1.0 - share) * cross(nx, nz, left[0], left[1])
        left = -along_m * nz, along_m * nx
        if left[0] * step[0] + left[1] * step[1] <= 0.0:
            break
    return done


def shift_among(ground: GroundLike, player: Record, blockers: Any, dx: float, dz: float) -> None:
    """As `shift`, with bodies in the way."""
    make_room(ground, player)
    poly, feet = player["poly"], (player["x_m"], player["y_m"], player["z_m"])
    dx, dz = deflect(ground, player, blockers, feet, PLAYER_RADIUS_M, (dx, dz))
    for _ in range(2):
        slide_player(ground, player, dx, dz)
        # A wall may have turned the step back into a body.
        made = player["x_m"] - feet[0], player["z_m"] - feet[2]
        share = first_touch(ground, player, blockers, feet, PLAYER_RADIUS_M, (0.0, 0.0), made)[0]
        if share == 1.0:
            return
        player["poly"] = poly
        player["x_m"], player["y_m"], player["z_m"] = feet
        dx, dz = share * made[0], share * made[1]


def drift_among(ground: GroundLike, player: Record, blockers: Any, dt_s: float) -> None:
    """As `drift`, with bodies in the way."""
    make_room(ground, player)
    if player["push_x_mps"] != 0.0 or player["push_z_mps"] != 0.0:
        dx, dz = spend_push(player, dt_s)
        shift_among(ground, player, blockers, dx, dz)
