"""One tick of the crowd."""

import math

import numpy as np

from hordehost_world.crowd.aloft import cross_link, flight_mps, fly
from hordehost_world.crowd.body import (
    ABSENT,
    BRINK,
    CROSSING,
    DRIVEN,
    FLYING,
    GOAL,
    RIGID,
    SEEK,
    STILL,
    UNPLANNED,
)
from hordehost_world.crowd.routing import plan
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.crowd.spacing import gather, separate
from hordehost_world.crowd.walls import off_walls
from hordehost_world.exact import heading
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import (
    closest_on,
    contains,
    height,
    length,
    sees,
    slide_wide,
    trace_wide,
)

KNOCKBACK_S = 0.2
"""A push of v m/s carries a body v times this far."""

_f4 = np.float32

_RESPONSE = _f4(0.5)
"""The share of a change of velocity that a body makes in one tick."""
_HELD = _f4(0.7)
_SIDESTEP = _f4(0.2)
"""Both are shares of the speed that a body wishes for."""
_SQUARE = _f4(0.1)
"""Radians."""
_SQUEEZE_M = _f4(0.6)
_SQUEEZE = _f4(0.5)
"""The share of what holds it back that a body ignores, that close to a corner."""
_JAM_M, _JAM, _PATIENCE_S, _SHRINK = 4.0, 0.1, 3.0, 0.8
"""That near a corner, below that share of its speed for so long, it gives up that much room."""
_RING, _HOLD = 1.3, 0.9
"""What it ignores at its stopping distance, fading to nothing at that multiple of it."""
_MARGIN_MIN_M = 0.1
"""Bodies that overhang the mesh by less are not worth keeping off its walls."""
_TURNS_PER_S = 2.0
_FACING_SLACK = 3.0 / 256.0
_REST_MPS = 0.05


@kernel
def step_crowd(ground: Ground, space: Workspace, bodies: Array, tick: int, dt_s: float) -> int:
    """Move every body by one tick. Returns how many took a link: their `aloft_s` is one tick."""
    if len(bodies) > len(space.movers):
        raise ValueError("the workspace is too small for these bodies")
    taken = plan(ground, space, bodies, tick, dt_s)
    grid = gather(space, bodies)
    movers = space.movers[: grid.movers]
    _steer(ground, movers, bodies, dt_s)
    separate(space, grid)
    _accelerate(movers, bodies, dt_s)
    _move(ground, bodies, dt_s)
    return taken


@inline_kernel
def _steer(ground: Ground, movers: Array, bodies: Array, dt_s: float) -> None:
    """Write each mover's wish, and turn bodies to face it."""
    for mover in movers:
        body = bodies[mover["body"]]
        mover["wish_x_mps"] = mover["wish_z_mps"] = mover["insists"] = 0.0
        if body["aim"] == UNPLANNED:
            continue
        x, z = body["x_m"], body["z_m"]
        if body["aim"] == GOAL:
            dx, dz = body["goal_x_m"] - x, body["goal_z_m"] - z
        else:
            dx, dz = body["aim_x_m"] - x, body["aim_z_m"] - z
        gap_m, speed_mps = length(dx, dz), body["speed_mps"]
        if body["aim"] == FLYING:
            flight = flight_mps(body)
            speed_mps = length(flight[0], flight[2])
        elif body["aim"] >= GOAL:
            speed_mps = _approach(ground, body, gap_m, dt_s)
            # Latecomers would else wedge the whole ring of attackers out of range.
            if gap_m < _RING * body["stop_m"]:
                beyond = max(gap_m / body["stop_m"] - 1.0, 0.0) / (_RING - 1.0)
                mover["insists"] = _HOLD * (1.0 - beyond * beyond)
        else:
            # Whoever is at a corner holds up all behind, so it squeezes past rather than waits.
            mover["insists"] = _SQUEEZE * (gap_m < _SQUEEZE_M)
            if body["margin_m"] > _MARGIN_MIN_M and gap_m < _JAM_M:
                _ease_jam(mover, body, dt_s)
        if gap_m > 1e-3:
            mover["wish_x_mps"] = dx * (speed_mps / gap_m)
            mover["wish_z_mps"] = dz * (speed_mps / gap_m)
        if body["margin_m"] > _MARGIN_MIN_M and body["aim"] != FLYING:
            off_walls(ground, body, mover)
        if body["aim"] == BRINK and gap_m < 1.0:
            dx, dz = body["goal_x_m"] - x, body["goal_z_m"] - z
        if abs(dx) + abs(dz) > 0.05:
            _turn(body, heading(dx, dz), dt_s)


@inline_kernel
def _ease_jam(mover: Record, body: Record, dt_s: float) -> None:
    """Bodies wider than a map was made for can lock each other in, so in time they give up room."""
    held = body["vx_mps"] ** 2 + body["vz_mps"] ** 2 < (_JAM * body["speed_mps"]) ** 2
    jammed_s = body["jammed_s"] + (dt_s if held and body["stuck_s"] == 0.0 else -dt_s)
    body["jammed_s"] = min(max(jammed_s, 0.0), 2.0 * _PATIENCE_S)
    if jammed_s > _PATIENCE_S:
        share = 1.0 - _SHRINK * (body["jammed_s"] / _PATIENCE_S - 1.0)
        mover["room_m"] *= share
        mover["near_m"] *= share


@inline_kernel
def _approach(ground: Ground, body: Record, gap_m: float, dt_s: float) -> float:
    """The speed from which a body can still halt at its stopping distance."""
    full_mps: float = body["speed_mps"]
    # Halting a little inside leaves it within `stop_m` however the last step rounds.
    left_m = max(gap_m - (0.98 * body["stop_m"] if body["aim"] == GOAL else 0.0), 0.0)
    speed_mps = min(math.sqrt(body["accel_mps2"] * left_m), left_m / dt_s)
    if speed_mps >= full_mps:
        return full_mps
    if body["aim"] == GOAL:
        goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
        if not sees(ground, body["poly"], body["x_m"], body["z_m"], goal, goal_x, goal_z):
            body["aim"] = UNPLANNED
            return full_mps
    return speed_mps


@inline_kernel
def _turn(body: Record, toward: float, dt_s: float) -> None:
    turns = toward - body["facing"]
    turns -= math.floor(turns + 0.5)
    # Each small change would cost bytes on the wire, and show as a tremor.
    turns = turns if abs(turns) > _FACING_SLACK else 0.0
    facing = body["facing"] + min(max(turns, -_TURNS_PER_S * dt_s), _TURNS_PER_S * dt_s)
    body["facing"] = facing - math.floor(facing)


@inline_kernel
def _accelerate(movers: Array, bodies: Array, dt_s: float) -> None:
    """Bring the velocity of each body that seeks toward its wish and its dodge."""
    for mover in movers:
        body = bodies[mover["body"]]
        if body["mode"] != SEEK:
            continue
        vx, vz = _compromise(mover)
        share = _capped(vx, vz, body["speed_mps"], _f4(1))
        dvx, dvz = vx * share - body["vx_mps"], vz * share - body["vz_mps"]
        # Springs overshoot when many press at once, so a body in a crush responds more gently.
        share = _RESPONSE / (_f4(1) + mover["pressure"])
        share = _capped(dvx, dvz, body["accel_mps2"] * _f4(dt_s), share)
        body["vx_mps"] += dvx * share
        body["vz_mps"] += dvz * share


@inline_kernel
def _compromise(mover: Record) -> tuple[np.float32, np.float32]:
    """The sum of a wish and a dodge, with two exceptions that keep a crowd moving."""
    wish_x, wish_z = mover["wish_x_mps"], mover["wish_z_mps"]
    dodge_x, dodge_z = mover["dodge_x_mps"], mover["dodge_z_mps"]
    wish2 = wish_x * wish_x + wish_z * wish_z + _f4(1e-12)
    against, aside = -(wish_x * dodge_x + wish_z * dodge_z), wish_x * dodge_z - wish_z * dodge_x
    # Held dead square by one neighbour, a body has no side to slip to until it picks one.
    square = (against > _HELD * wish2) & (abs(aside) < _SQUARE * against) & (mover["contacts"] == 1)
    left = _SIDESTEP if square else _f4(0)
    ahead = _f4(1) + mover["insists"] * max(against, _f4(0)) / wish2
    return ahead * wish_x - left * wish_z + dodge_x, ahead * wish_z + left * wish_x + dodge_z


@inline_kernel
def _capped(x: np.float32, z: np.float32, limit: np.float32, share: np.float32) -> np.float32:
    """That share of a vector, or less if the result would be longer than the limit."""
    return min(share, _f4(limit / np.sqrt(x * x + z * z + _f4(1e-18))))


@inline_kernel
def _move(ground: Ground, bodies: Array, dt_s: float) -> None:
    """Carry bodies along the mesh by their velocity and their knockback."""
    for body in bodies:
        if body["aim"] >= FLYING:
            _move_aloft(ground, body, dt_s)
            continue
        if body["mode"] == SEEK:
            _walk(ground, body, dt_s)
        elif body["mode"] == DRIVEN:
            sweep(ground, body, dt_s)
        elif body["mode"] == STILL:
            body["vx_mps"] = body["vz_mps"] = 0.0
        else:
            continue
        if body["push_x_mps"] != 0.0 or body["push_z_mps"] != 0.0:
            _knock_back(ground, body, dt_s)


@inline_kernel
def _move_aloft(ground: Ground, body: Record, dt_s: float) -> None:
    if body["mode"] != ABSENT and body["aim"] == CROSSING:
        cross_link(ground, body, dt_s)
    elif body["mode"] == SEEK:
        fly(ground, body, dt_s)


@inline_kernel
def _rigid_m(body: Record) -> float:
    """The narrowest gap into which a body can be forced."""
    return float(body["girth_m"]) if body["gait"] & RIGID else 0.0


@inline_kernel
def _walk(ground: Ground, body: Record, dt_s: float) -> None:
    poly, x, z = body["poly"], body["x_m"], body["z_m"]
    dx, dz = body["vx_mps"] * dt_s, body["vz_mps"] * dt_s
    if contains(ground, poly, x + dx, z + dz, 0.0):
        body["x_m"], body["y_m"], body["z_m"] = x + dx, height(ground, poly, x + dx, z + dz), z + dz
        return
    body["poly"], to_x, body["y_m"], to_z = slide_wide(ground, poly, x, z, dx, dz, _rigid_m(body))
    body["x_m"], body["z_m"] = to_x, to_z
    body["vx_mps"], body["vz_mps"] = (to_x - x) / dt_s, (to_z - z) / dt_s


@kernel
def sweep(ground: Ground, body: Record, dt_s: float) -> None:
    x, z = body["x_m"], body["z_m"]
    dx, dz = body["vx_mps"] * dt_s, body["vz_mps"] * dt_s
    share, poly, wall = trace_wide(ground, body["poly"], x, z, x + dx, z + dz, _rigid_m(body))
    x, z = x + share * dx, z + share * dz
    if wall >= 0:
        x, _, z = closest_on(ground.edges[wall], x, z)
        body["vx_mps"] = body["vz_mps"] = 0.0
    body["poly"], body["x_m"], body["y_m"], body["z_m"] = poly, x, height(ground, poly, x, z), z


@kernel
def _knock_back(ground: Ground, body: Record, dt_s: float) -> None:
    push_x, push_z = body["push_x_mps"], body["push_z_mps"]
    step_s = min(dt_s, KNOCKBACK_S)
    body["poly"], body["x_m"], body["y_m"], body["z_m"] = slide_wide(
        ground,
        body["poly"],
        body["x_m"],
        body["z_m"],
        push_x * step_s,
        push_z * step_s,
        _rigid_m(body),
    )
    kept = 1.0 - step_s / KNOCKBACK_S if length(push_x, push_z) > _REST_MPS else 0.0
    body["push_x_mps"], body["push_z_mps"] = push_x * kept, push_z * kept
