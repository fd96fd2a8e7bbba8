"""What players can see."""

import math

import numpy as np

from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length, locate
from hordehost_world.sim.kernels.line_of_fire import is_exposed_to

_EYE_M = 1.6
_FOV_TURNS, _ASPECT = 60 / 360, 16 / 9
"""These three stand in for the camera of a player who has reported none."""
_OVER_WALLS_M = 3.0
"""A navmesh does not say how high walls are. A camera this far above its player sees over all."""
_LEVEL_M = 1.0
"""Between ground that differs in height by more, a gap in the mesh is more likely a ledge."""


@kernel
def hidden_by_m(
    ground: Ground, players: Array, cameras: Array, x: float, y: float, z: float, radius_m: float
) -> float:
    """How far a ball that rests on (x, y, z) is outside the view of every connected player.

    It is negative if someone can see the ball, and infinite if it is behind cover from all.
    """
    least_m = math.inf
    for seat in range(len(players)):
        player, camera = players[seat], cameras[seat]
        if player["seated"] and not player["away"]:
            outside_m = _outside_view_m(player, camera, x, y + radius_m, z) - radius_m
            if outside_m < least_m and not _is_covered(ground, player, camera, x, y, z, radius_m):
                least_m = outside_m
    return least_m


@kernel
def is_seen(ground: Ground, players: Array, cameras: Array, body: Record, kind: Record) -> bool:
    """Whether a connected player might see an enemy vanish. Cover that it shows over is none."""
    x, y, z = np.float64(body["x_m"]), body["y_m"] + kind["lift_m"], np.float64(body["z_m"])
    radius_m = max(kind["radius_m"], kind["height_m"] / 2)
    for seat in range(len(players)):
        player, camera = players[seat], cameras[seat]
        if not player["seated"] or player["away"]:
            continue
        if _outside_view_m(player, camera, x, y + radius_m, z) <= radius_m and (
            not _is_covered(ground, player, camera, x, y, z, radius_m)
            or is_exposed_to(ground, player, body, kind)
        ):
            return True
    return False


@inline_kernel
def _outside_view_m(player: Record, camera: Record, x: float, y: float, z: float) -> float:
    """How far a point is beyond the side of the view's pyramid that it is furthest beyond."""
    if camera["fov"] > 0.0:
        dx, dy, dz = x - camera["x_m"], y - camera["y_m"], z - camera["z_m"]
        yaw, pitch, fov, aspect = camera["yaw"], camera["pitch"], camera["fov"], camera["aspect"]
    else:
        dx, dy, dz = x - player["x_m"], y - player["y_m"] - _EYE_M, z - player["z_m"]
        yaw, pitch, fov, aspect = player["yaw"] / ANGLE_STEPS, 0.0, _FOV_TURNS, _ASPECT
    (face_x, face_z), (rise, run) = direction(yaw), direction(pitch)
    level_m, aside_m = dx * face_x + dz * face_z, dx * face_z - dz * face_x
    ahead_m, up_m = level_m * run + dy * rise, dy * run - level_m * rise
    sin, cos = direction(fov / 2.0)
    beside_m = (abs(aside_m) * cos - ahead_m * sin * aspect) / length(sin * aspect, cos)
    return float(max(abs(up_m) * cos - ahead_m * sin, beside_m))


@inline_kernel
def _is_covered(
    ground: Ground, player: Record, camera: Record, x: float, y: float, z: float, radius_m: float
) -> bool:
    if abs(y - player["y_m"]) > _LEVEL_M:
        return False
    poly, from_x, from_z = player["poly"], player["x_m"], player["z_m"]
    if camera["fov"] > 0.0:
        from_x, from_z = camera["x_m"], camera["z_m"]
        poly, _ = locate(ground, from_x, player["y_m"], from_z, _LEVEL_M)
        if poly < 0 or camera["y_m"] - player["y_m"] > _OVER_WALLS_M:
            return False
    gap_m = max(length(x - from_x, z - from_z), 1e-6)
    side_x, side_z = (z - from_z) / gap_m * radius_m, (from_x - x) / gap_m * radius_m
    for side in range(-1, 2):
        share, _ = cast(ground, poly, from_x, from_z, x + side * side_x, z + side * side_z)
        if share * gap_m >= gap_m - radius_m:
            return False
    return True
