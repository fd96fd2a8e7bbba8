"""Who can hit whom, in 3D. To a shot, an enemy is an upright cylinder."""

import math

import numpy as np

from hordehost_world.crowd.body import FLYING
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length, sees
from hordehost_world.nav.sight import EYE_M, NO_POLY, in_sight
from hordehost_world.nav.solid import Vector

_CLOSE_M = 2.5
"""Ground that can be walked in a line for this far has no room for a crest."""
_HEAD = 0.9
"""The share of its height at which a body shows over low cover."""


@inline_kernel
def eye(stands: Record) -> Vector:
    """Of a player, a turret or a body."""
    return np.float64(stands["x_m"]), stands["y_m"] + EYE_M, np.float64(stands["z_m"])


@inline_kernel
def player_eye(player: Record) -> Vector:
    """It rises with a jump, and stays over the mesh so that leaning into a wall gains nothing."""
    y = player["y_m"] + max(player["offset_y_m"], 0.0) + EYE_M
    return np.float64(player["x_m"]), np.float64(y), np.float64(player["z_m"])


@inline_kernel
def place(body: Record) -> Vector:
    return np.float64(body["x_m"]), np.float64(body["y_m"]), np.float64(body["z_m"])


@inline_kernel
def feet(player: Record) -> Vector:
    """Where clients draw them, which a pose may have put off the mesh."""
    x, z = player["x_m"] + player["offset_x_m"], player["z_m"] + player["offset_z_m"]
    return x, player["y_m"] + player["offset_y_m"], z


@inline_kernel
def poly_under(body: Record) -> int:
    return NO_POLY if body["steer_kind"] >= FLYING else int(body["poly"])


@inline_kernel
def can_strike(ground: Ground, body: Record, player: Record, range_m: float) -> bool:
    """Whether an enemy has a line to a player who is in range, seen from above."""
    if abs(player["y_m"] - body["y_m"]) > range_m:
        return False
    poly, x, z = poly_under(body), body["x_m"], body["z_m"]
    is_close = poly != NO_POLY and length(player["x_m"] - x, player["z_m"] - z) < _CLOSE_M
    if is_close and sees(ground, poly, x, z, player["poly"], player["x_m"], player["z_m"]):
        return True
    return in_sight(ground, poly, eye(body), player["poly"], eye(player))


@kernel
def can_attack(ground: Ground, kind: Record, body: Record, player: Record) -> bool:
    """Whether an enemy has a player in sight, and in range of its attack or of an ability."""
    range_m = kind["longest_range_m"]
    is_in_range = length(player["x_m"] - body["x_m"], player["z_m"] - body["z_m"]) < range_m
    return bool(is_in_range and can_strike(ground, body, player, range_m))


@kernel
def is_exposed_from(
    ground: Ground, poly: int, start: Vector, its_poly: int, at: Vector, kind: Record
) -> bool:
    """Whether a shooter who aims well can hit the head or the middle of an enemy at a place."""
    for share in (_HEAD, 0.5):
        y = at[1] + kind["lift_m"] + share * kind["height_m"]
        if in_sight(ground, poly, start, its_poly, (at[0], y, at[2])):
            return True
    return False


@inline_kernel
def ray_to_cylinder(
    start: Vector, ray: Vector, foot: Vector, radius_m: float, height_m: float
) -> float:
    """How far a unit vector goes before it is inside. A level one meets it at any height."""
    dx, dz = foot[0] - start[0], foot[2] - start[2]
    run = max(length(ray[0], ray[2]), 1e-9)
    ahead_m = (dx * ray[0] + dz * ray[2]) / run
    half_chord2 = radius_m * radius_m - (dx * dx + dz * dz - ahead_m * ahead_m)
    if half_chord2 < 0.0:
        return math.inf
    half_chord_m = math.sqrt(half_chord2)
    enters_m, leaves_m = max(0.0, (ahead_m - half_chord_m) / run), (ahead_m + half_chord_m) / run
    if ray[1] != 0.0:
        feet_m = foot[1] - start[1]
        one_m, other_m = feet_m / ray[1], (feet_m + height_m) / ray[1]
        enters_m, leaves_m = max(enters_m, min(one_m, other_m)), min(leaves_m, max(one_m, other_m))
    return enters_m if enters_m <= leaves_m else math.inf
