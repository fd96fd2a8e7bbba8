"""Steering: each body's desired velocity and facing, before separation from its neighbours."""

import math

import numpy as np

from hordehost_world.crowd.airborne import flight_mps
from hordehost_world.crowd.blocking import get_past
from hordehost_world.crowd.body import FLYING, GOAL, OBSTRUCTED, SETTLED, SQUEEZE_S, UNPLANNED, WAIT
from hordehost_world.crowd.neighbours import SpatialHash, init_mover
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.crowd.walls import avoid_walls
from hordehost_world.deterministic_math import heading
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.jit.batches import BATCH_SIZE, batch_layout, batch_row, new_batch
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import length, sees

_f4 = np.float32

_SQUEEZE_M = _f4(0.6)
_SQUEEZE = _f4(0.5)
"""The share of what holds it back that a body ignores, that close to a corner."""
_RING, _HOLD = 1.3, 0.9
"""What it ignores at its stopping distance, fading to nothing at that multiple of it."""
_RING_COMFORT = 1.1
"""The multiple of its radius that it keeps clear there, so that more fit round a player."""
_SETTLED_SHARE = _f4(0.6)
"""Of its speed, with which it presses on in the crowd round its goal, which so comes to rest."""
_MARGIN_MIN_M = _f4(0.1)
"""Bodies that overhang the mesh by less are not worth keeping off its walls."""
_CONTEST_MPS, _CONTEST_SHARE = _f4(2.0), _f4(0.6)
"""Bodies that each press on at that speed, or that share of their own, contest a place fully."""
_TURNS_PER_S = _f4(2.0)
_FACING_SLACK = _f4(3.0 / 256.0)

_COURSE = batch_layout(
    [
        ("to_x_m", "f4"),  # From a body to its steering point.
        ("to_z_m", "f4"),
        ("look_x_m", "f4"),  # From it to what it turns toward.
        ("look_z_m", "f4"),
        ("desired_mps", "f4"),
        ("speed_mps", "f4"),
        ("facing", "f4"),
        ("desired_x_mps", "f4"),
        ("desired_z_mps", "f4"),
        ("contest_per_mps", "f4"),
    ]
)


@inline_kernel
def steer(ground: Ground, space: Workspace, grid: SpatialHash, bodies: Array, dt_s: float) -> None:
    """Make a mover of each body that is solid, with its desired velocity, and turn the body."""
    courses = new_batch(_COURSE)
    for first in range(0, grid.movers, BATCH_SIZE):
        places = space.places[first : min(first + BATCH_SIZE, grid.movers)]
        movers = space.movers[first:]
        for index in range(len(places)):
            slot = places[index]["body"]
            init_mover(movers[index], bodies[slot], slot, grid)
            _set_course(ground, bodies[slot], movers[index], batch_row(courses, index), dt_s)
        for index in range(len(places)):
            _desired_velocity(batch_row(courses, index), _f4(dt_s))
        for index in range(len(places)):
            slot = places[index]["body"]
            body = bodies[slot]
            _apply_course(ground, body, movers[index], batch_row(courses, index))
            if (body["blocked"] >= OBSTRUCTED) | (body["jammed_s"] > SQUEEZE_S):
                get_past(ground, space, grid, bodies, slot, movers[index], dt_s)


@inline_kernel
def _set_course(ground: Ground, body: Record, mover: Record, course: Record, dt_s: float) -> None:
    """Write where a mover is going, how fast, and where it looks."""
    kind, speed_mps = body["steer_kind"], body["speed_mps"]
    dx = (body["goal_x_m"] if kind == GOAL else body["steer_x_m"]) - body["x_m"]
    dz = (body["goal_z_m"] if kind == GOAL else body["steer_z_m"]) - body["z_m"]
    gap2 = dx * dx + dz * dz
    course["to_x_m"] = course["look_x_m"] = dx
    course["to_z_m"] = course["look_z_m"] = dz
    course["desired_mps"] = course["speed_mps"] = speed_mps
    course["facing"] = body["facing"]
    # Whoever is at a corner holds up all behind, so it squeezes past rather than waits.
    mover["priority"] = _SQUEEZE if (kind < GOAL) & (gap2 < _SQUEEZE_M * _SQUEEZE_M) else _f4(0)
    braking_m = speed_mps * (speed_mps / body["accel_mps2"] + _f4(dt_s))
    slowing_m = _f4(_RING) * body["stop_m"] + braking_m
    is_arriving = (kind == GOAL) & (gap2 < slowing_m * slowing_m)
    if is_arriving | (kind == UNPLANNED) | (kind > GOAL):
        _fix_course(ground, body, mover, course, dt_s)


@kernel
def _fix_course(ground: Ground, body: Record, mover: Record, course: Record, dt_s: float) -> None:
    """For the few that do not simply walk on at full speed."""
    gap_m = length(course["to_x_m"], course["to_z_m"])
    if body["steer_kind"] == UNPLANNED:
        course["to_x_m"] = course["to_z_m"] = course["look_x_m"] = course["look_z_m"] = 0.0
        mover["priority"] = 0.0
    elif body["steer_kind"] == FLYING:
        flight = flight_mps(body)
        course["desired_mps"] = length(flight[0], flight[2])
    else:
        course["desired_mps"] = _approach(ground, body, gap_m, dt_s)
        # Latecomers would else wedge the whole ring of attackers out of range.
        if gap_m < _RING * body["stop_m"]:
            beyond = max(gap_m / body["stop_m"] - 1.0, 0.0) / (_RING - 1.0)
            mover["priority"] = _HOLD * (1.0 - beyond * beyond)
            mover["comfort_m"] = min(mover["comfort_m"], _RING_COMFORT * body["radius_m"])
            mover["near_m"] = min(mover["near_m"], mover["comfort_m"])
        if body["steer_kind"] == WAIT and gap_m < 1.0:
            course["look_x_m"] = body["goal_x_m"] - body["x_m"]
            course["look_z_m"] = body["goal_z_m"] - body["z_m"]


@inline_kernel
def _approach(ground: Ground, body: Record, gap_m: float, dt_s: float) -> float:
    """The speed from which a body can still halt at its stopping distance."""
    full_mps: float = body["speed_mps"]
    # Halting a little inside leaves it within `stop_m` however the last step rounds.
    left_m = max(gap_m - (0.98 * body["stop_m"] if body["steer_kind"] == GOAL else 0.0), 0.0)
    speed_mps = min(math.sqrt(body["accel_mps2"] * left_m), left_m / dt_s)
    if speed_mps >= full_mps:
        return full_mps
    if body["steer_kind"] == GOAL:
        goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
        if not sees(ground, body["poly"], body["x_m"], body["z_m"], goal, goal_x, goal_z):
            body["steer_kind"] = UNPLANNED
            return full_mps
    return speed_mps


@inline_kernel
def _desired_velocity(course: Record, dt_s: np.float32) -> None:
    """Write the desired velocity and the facing. It is vectorised, so it must have no branches."""
    dx, dz = course["to_x_m"], course["to_z_m"]
    per_s = course["desired_mps"] / np.sqrt(dx * dx + dz * dz + _f4(1e-6))
    course["desired_x_mps"], course["desired_z_mps"] = dx * per_s, dz * per_s
    contest_mps = min(_CONTEST_MPS, _CONTEST_SHARE * course["speed_mps"] + _f4(1e-3))
    course["contest_per_mps"] = _f4(1) / contest_mps
    _turn(course, _TURNS_PER_S * dt_s)


@inline_kernel
def _turn(course: Record, most: np.float32) -> None:
    dx, dz = course["look_x_m"], course["look_z_m"]
    turns = heading(dx, dz) - course["facing"]
    turns -= np.floor(turns + _f4(0.5))
    # Each small change would cost bytes on the wire, and show as a tremor.
    turns = turns if (abs(turns) > _FACING_SLACK) & (abs(dx) + abs(dz) > _f4(0.05)) else _f4(0)
    facing = course["facing"] + min(max(turns, -most), most)
    course["facing"] = facing - np.floor(facing)


@inline_kernel
def _apply_course(ground: Ground, body: Record, mover: Record, course: Record) -> None:
    """Copy what was worked out to the mover and its body."""
    share = _SETTLED_SHARE if body["blocked"] == SETTLED else _f4(1)
    mover["desired_x_mps"] = share * course["desired_x_mps"]
    mover["desired_z_mps"] = share * course["desired_z_mps"]
    mover["contest_per_mps"], body["facing"] = course["contest_per_mps"], course["facing"]
    keeps_clear = body["margin_m"] > _MARGIN_MIN_M and body["jammed_s"] <= SQUEEZE_S
    if keeps_clear and UNPLANNED < body["steer_kind"] < FLYING:
        avoid_walls(ground, body, mover)
