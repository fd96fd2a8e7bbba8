"""What players can see."""

import math

import numpy as np

from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length
from hordehost_world.nav.sight import (
    NO_POLY,
    NOTHING,
    WALL,
    floor_below,
    is_clear,
    surface_between,
)
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.line_of_fire import player_eye, poly_under
from hordehost_world.sim.records import RawSpot

_FOV_TURNS, _ASPECT = 60 / 360, 16 / 9
"""These stand in for the camera of a player who has reported none."""
_OVER_WALLS_M = 3.0
"""A navmesh does not say how high walls are. A camera this far above its player sees over all."""
_SHARES = (1.0, 0.5, 0.1)
"""Of a body's height: where it is looked for, in its middle and at both sides."""


@kernel
def hidden_by_m(
    ground: Ground, players: Array, cameras: Array, spot: RawSpot, kind: Record
) -> float:
    """How far an enemy that stands on a spot is outside the view of every connected player.

    It is negative if someone can see any of it, and infinite if it is behind cover from all.
    """
    least_m, radius_m = math.inf, max(kind["radius_m"], kind["height_m"] / 2)
    middle = spot[1], spot[2] + kind["lift_m"] + kind["height_m"] / 2, spot[3]
    for seat in range(len(players)):
        player, camera = players[seat], cameras[seat]
        if player["seated"] and not player["away"]:
            outside_m = _outside_view_m(player, camera, middle) - radius_m
            if outside_m < least_m and not _is_covered(ground, player, camera, spot, kind):
                least_m = outside_m
    return least_m


@kernel
def is_seen(ground: Ground, players: Array, cameras: Array, body: Record, kind: Record) -> bool:
    """Whether a connected player might see an enemy vanish."""
    x, y, z = np.float64(body["x_m"]), np.float64(body["y_m"]), np.float64(body["z_m"])
    return hidden_by_m(ground, players, cameras, (poly_under(body), x, y, z), kind) <= 0.0


@inline_kernel
def _viewpoint(player: Record, camera: Record) -> Vector:
    if camera["fov"] > 0.0:
        return np.float64(camera["x_m"]), np.float64(camera["y_m"]), np.float64(camera["z_m"])
    return player_eye(player)


@inline_kernel
def _outside_view_m(player: Record, camera: Record, at: Vector) -> float:
    """How far a point is beyond the side of the view's pyramid that it is furthest beyond."""
    x, y, z = _viewpoint(player, camera)
    dx, dy, dz = at[0] - x, at[1] - y, at[2] - z
    if camera["fov"] > 0.0:
        yaw, pitch, fov, aspect = camera["yaw"], camera["pitch"], camera["fov"], camera["aspect"]
    else:
        yaw, pitch, fov, aspect = player["yaw"] / ANGLE_STEPS, 0.0, _FOV_TURNS, _ASPECT
    (face_x, face_z), (rise, run) = direction(yaw), direction(pitch)
    level_m, aside_m = dx * face_x + dz * face_z, dx * face_z - dz * face_x
    ahead_m, up_m = level_m * run + dy * rise, dy * run - level_m * rise
    sin, cos = direction(fov / 2.0)
    beside_m = (abs(aside_m) * cos - ahead_m * sin * aspect) / length(sin * aspect, cos)
    return float(max(abs(up_m) * cos - ahead_m * sin, beside_m))


@kernel
def _is_covered(
    ground: Ground, player: Record, camera: Record, spot: RawSpot, kind: Record
) -> bool:
    """Whether no part of an enemy is in sight, whichever way the player turns."""
    poly, start = int(player["poly"]), _viewpoint(player, camera)
    if camera["fov"] > 0.0:
        poly, _ = floor_below(ground, start[0], start[1], start[2])
        if start[1] - player["y_m"] > _OVER_WALLS_M:
            # A game that has a roof between its camera and its player does not draw roofs.
            if not is_clear(ground, start, player_eye(player)):
                return False
            poly = NO_POLY
    scale = kind["radius_m"] / max(length(spot[1] - start[0], spot[3] - start[2]), 1e-6)
    for side in (0.0, -scale, scale):
        dx, dz = side * (spot[3] - start[2]), side * (start[0] - spot[1])
        its_poly, x, z = _beside(ground, spot, dx, dz)
        its_poly = NO_POLY if poly == NO_POLY else its_poly
        for share in _SHARES:
            end = x, spot[2] + kind["lift_m"] + share * kind["height_m"], z
            surface = surface_between(ground, poly, start, its_poly, end)
            if surface == NOTHING:
                return False
            if surface == WALL:  # It hides at any height.
                break
    return True


@inline_kernel
def _beside(ground: Ground, spot: RawSpot, dx: float, dz: float) -> tuple[int, float, float]:
    """The polygon, x and z of a body's side. It ends at a wall or a shut door."""
    poly, x, _, z = spot
    share = 1.0
    if poly != NO_POLY:
        share, poly = cast(ground, poly, x, z, x + dx, z + dz)
    return poly, x + share * dx, z + share * dz
