"""Bodies off the ground: on a link, or flying. Their steering point is where they will land."""

import math

import numpy as np

from hordehost_world.crowd.body import CROSSING, FLYING, UNPLANNED
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.links import LINK_KINDS
from hordehost_world.nav.queries import is_in_any_box, length, locate, nearest, sees
from hordehost_world.nav.sight import EYE_M, in_sight, is_clear
from hordehost_world.nav.solid import Vector

_LADDER, _CLIMB = LINK_KINDS.index("ladder"), LINK_KINDS.index("climb")
_GRAVITY_MPS2 = 9.8
_LEAP_MPS = 5.0
"""The least speed of a jump or a drop."""
_CLIMB_MPS = 1.0
"""The least speed on a ladder or a climb."""
_ARC_M = 2.0
"""The most by which a jump rises above a straight line."""
FLIGHT_M = 60.0
"""The longest flight that is taken as a short cut."""
_LANDED_M = 0.1


@inline_kernel
def crossing_s(body: Record, link: Record) -> float:
    """How long a body takes over a link."""
    if link["has_via"]:
        left_m = link["length_m"] - body["link_m"]
        return float(body["link_time_s"] + left_m / _crossing_mps(body, link))
    return max(float(link["length_m"] / _crossing_mps(body, link)), 0.3)


@inline_kernel
def _crossing_mps(body: Record, link: Record) -> float:
    climbs = link["kind"] == _LADDER or link["kind"] == _CLIMB
    return float(max(body["speed_mps"], _CLIMB_MPS if climbs else _LEAP_MPS))


@kernel
def take_link(ground: Ground, body: Record) -> None:
    link = ground.hops[body["link_end"]]
    end = ground.hops[link["twin"]]
    _leave_for(body, CROSSING, end["poly"], end["x"], end["y"], end["z"])
    body["link_time_s"] = 0.0
    body["link_m"] = -length(link["x"] - body["x_m"], link["z"] - body["z_m"])
    body["vx_mps"] = body["vz_mps"] = 0.0


@inline_kernel
def _leave_for(body: Record, kind: int, poly: int, x: float, y: float, z: float) -> None:
    body["steer_kind"], body["steer_poly"], body["stuck_s"] = kind, poly, 0.0
    body["steer_x_m"], body["steer_y_m"], body["steer_z_m"] = x, y, z


@kernel
def cross_link(ground: Ground, body: Record, dt_s: float) -> None:
    """Carry a body on along its link: by its corners, straight on a ladder, or else in an arc."""
    link = ground.hops[body["link_end"]]
    if link["has_via"]:
        _follow_corners(body, link, ground.hops[link["twin"]], dt_s)
        return
    whole_s = crossing_s(body, link)
    left_s = whole_s - body["link_time_s"]
    if left_s <= 1.001 * dt_s:
        land(body)
        return
    body["link_time_s"] += dt_s
    share = dt_s / left_s
    pull_mps2 = 0.0 if link["kind"] == _LADDER else min(_GRAVITY_MPS2, 8.0 * _ARC_M / whole_s**2)
    body["x_m"] += share * (body["steer_x_m"] - body["x_m"])
    rise_m = pull_mps2 * dt_s * (left_s - dt_s) / 2.0
    body["y_m"] += share * (body["steer_y_m"] - body["y_m"]) + rise_m
    body["z_m"] += share * (body["steer_z_m"] - body["z_m"])


@inline_kernel
def _follow_corners(body: Record, link: Record, end: Record, dt_s: float) -> None:
    """It walks to the very start first, since only the link's own path is known to be clear."""
    step_m = _crossing_mps(body, link) * dt_s
    body["link_time_s"] += dt_s
    body["link_m"] += step_m
    left_m, at = np.float64(body["link_m"]), _vector(link["x"], link["y"], link["z"])
    if left_m < 0.0:
        here = _vector(body["x_m"], body["y_m"], body["z_m"])
        _put_between(body, here, at, step_m / (step_m - left_m))
        return
    for to in (
        _vector(link["via_x"], link["via_y"], link["via_z"]),
        _vector(end["via_x"], end["via_y"], end["via_z"]),
        _vector(end["x"], end["y"], end["z"]),
    ):
        leg_m = length(length(to[0] - at[0], to[2] - at[2]), to[1] - at[1])
        if left_m < leg_m:
            _put_between(body, at, to, left_m / leg_m)
            return
        left_m, at = left_m - leg_m, to
    land(body)


@inline_kernel
def _put_between(body: Record, a: Vector, b: Vector, share: float) -> None:
    body["x_m"], body["y_m"] = a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
    body["z_m"] = a[2] + share * (b[2] - a[2])


@inline_kernel
def land(body: Record) -> None:
    """Put a body that is airborne where it was going."""
    body["poly"], body["steer_kind"] = body["steer_poly"], UNPLANNED
    body["x_m"], body["y_m"], body["z_m"] = body["steer_x_m"], body["steer_y_m"], body["steer_z_m"]
    body["push_x_mps"] = body["push_z_mps"] = 0.0


@inline_kernel
def _vector(x: float, y: float, z: float) -> Vector:
    return x, y, z


@kernel
def try_flight(ground: Ground, body: Record, is_waiting: bool) -> bool:
    """Fly straight to a goal in sight. A waiting body flies to the goal's island even unseen."""
    x, y, z = _vector(body["x_m"], body["y_m"], body["z_m"])
    to_x, to_y, to_z = _vector(body["goal_x_m"], body["goal_y_m"], body["goal_z_m"])
    poly, here, there = body["goal_poly"], (x, y + EYE_M, z), (to_x, to_y + EYE_M, to_z)
    near = is_waiting or length(to_x - x, to_z - z) < FLIGHT_M
    if not (near and in_sight(ground, body["poly"], here, poly, there)):
        if not is_waiting:
            return False
        poly, to_x, to_y, to_z = nearest(ground, x, y, z, math.inf, ground.polys[poly]["island"])
        if not is_clear(ground, here, (to_x, to_y + EYE_M, to_z)):
            return False
    _leave_for(body, FLYING, poly, to_x, to_y, to_z)
    return True


@inline_kernel
def flight_mps(body: Record) -> tuple[float, float, float]:
    """The velocity that takes a flyer to its landing."""
    dx, dy = body["steer_x_m"] - body["x_m"], body["steer_y_m"] - body["y_m"]
    dz = body["steer_z_m"] - body["z_m"]
    scale = body["speed_mps"] / max(length(length(dx, dz), dy), _LANDED_M)
    return dx * scale, dy * scale, dz * scale


@kernel
def fly(ground: Ground, body: Record, dt_s: float) -> None:
    """Carry a flyer on, and set it down on the first ground from which its landing is a walk."""
    to_x, to_z, dy = body["steer_x_m"], body["steer_z_m"], body["steer_y_m"] - body["y_m"]
    step_m = body["speed_mps"] * dt_s
    if abs(dy) <= step_m and length(to_x - body["x_m"], to_z - body["z_m"]) <= step_m + _LANDED_M:
        land(body)
        return
    x, z = body["x_m"] + body["vx_mps"] * dt_s, body["z_m"] + body["vz_mps"] * dt_s
    y = body["y_m"] + math.copysign(min(abs(flight_mps(body)[1]) * dt_s, abs(dy)), dy)
    body["x_m"], body["y_m"], body["z_m"] = x, y, z
    poly, floor_y = locate(ground, x, y, z, _LANDED_M)
    is_free = poly >= 0 and not is_in_any_box(ground, x, floor_y, z)
    if is_free and sees(ground, poly, x, z, body["steer_poly"], to_x, to_z):
        body["poly"], body["y_m"], body["steer_kind"] = poly, floor_y, UNPLANNED
