"""Bodies that get no further: why, and how they get past what holds them up.

A body behind others that go the same way waits its turn. One behind a body that holds its place
walks round. Whatever still holds it up, it squeezes past after a while, so other bodies can delay
it but never stop it.
"""

import math

import numpy as np

from hordehost_protocol.movement.sliding import REST_MPS
from hordehost_world.crowd.body import (
    CORNER,
    FLYING,
    GOAL,
    MAKING_WAY,
    OBSTRUCTED,
    QUEUED,
    SEEK,
    SETTLED,
    SQUEEZE_S,
    STILL,
    UNBLOCKED,
    UNPLANNED,
    WAIT,
)
from hordehost_world.crowd.neighbours import SpatialHash, list_near
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import cast, length, slide

_CHECK_TICKS, _QUEUE_TICKS = 8, 64
_PROGRESS_M, _PROGRESS_S = 0.5, 0.4
"""Progress is that far toward the steering point or, for a slow body, that long a walk."""
_CREEP = 0.5
"""The share of that below which a body has stopped."""
CARRIED_M = 3.0
"""A body that is this far from its last progress measures from where it is."""

_SQUEEZED_S = 2.7
"""From `SQUEEZE_S` to this `jammed_s`, a body goes from heeding its neighbours to ignoring them."""
_SHRINK = 0.8
"""The share of its radius that it gives up by then."""
_QUEUE_RATE = 1 / 60
"""Of `jammed_s` in a queue. It is not 0, since queues that cross can wait for each other."""
_REVIEW_S = 1.0
"""A queue that has stood for this long is looked at again."""
_DETOUR_M, _DETOUR_MAX_S = 16.0, 12.0
"""The longest walk round other bodies."""

_REACHED_M = 0.25
_LOOK_M, _WALL_M = 1.5, 0.4
"""How far ahead a detour must be clear of bodies, and of walls."""
_HEADINGS, _HEADING_TURNS = 8, 1 / 16
_FULL_M = 2.0
"""A body that stops this near its goal leaves no room in front of it."""
_SAME_PLACE_M = 3.0
_DRIFT_M = 0.6
"""No crowd settles round a goal that moves this far between two plans."""
_ASIDE_MPS = 2.0
_NUDGE_M = 0.03
_BRAKING_PER_S, _BRAKED_MPS = 3.0, 0.5


@inline_kernel
def check_progress(
    ground: Ground, space: Workspace, grid: SpatialHash, bodies: Array, tick: int, dt_s: float
) -> None:
    """Update `blocked`, `jammed_s` and `is_cramped` of the bodies whose turn it is."""
    step_s = _CHECK_TICKS * dt_s
    # Just before its turn to plan, a body's plan is old enough to show that its goal moves.
    for slot in range((-1 - tick) % _CHECK_TICKS, len(bodies), _CHECK_TICKS):
        body = bodies[slot]
        if body["mode"] != SEEK:
            continue
        body["is_cramped"] = space.lookup[0, body["poly"]]["is_cramped"] and not is_at_rest(body)
        gain = _progress(body)
        if gain >= 1.0:
            body["progress_x_m"], body["progress_z_m"] = body["x_m"], body["z_m"]
        # Looking at neighbours is costly, so one that creeps among them is taken to queue.
        if gain >= 1.0 and body["blocked"] != OBSTRUCTED:
            creeps = (body["blocked"] == QUEUED) & (body["jammed_s"] > 0.0) & body["is_touching"]
            body["blocked"] = QUEUED if creeps else UNBLOCKED
            body["detour"], body["jammed_s"] = 0, 0.0
        elif _is_queueing(body, gain, (tick + slot + 1) % _QUEUE_TICKS == 0):
            body["blocked"] = max(body["blocked"], QUEUED)
            body["jammed_s"] += step_s * _QUEUE_RATE
        else:
            _update_blocked(space, grid, bodies, slot, gain >= 1.0, step_s)
            if body["blocked"] == UNBLOCKED and body["jammed_s"] > 0.0:
                _leave_corner(ground, body)


@inline_kernel
def _is_queueing(body: Record, gain: float, is_review_due: bool) -> bool:
    """Whether it can be taken to wait its turn, without a look at its neighbours."""
    if body["blocked"] == UNBLOCKED:
        return bool(body["is_touching"] and body["jammed_s"] == 0.0 and gain > _CREEP)
    if body["blocked"] == OBSTRUCTED or not body["is_touching"]:
        return False
    return not (is_review_due and body["jammed_s"] > _REVIEW_S * _QUEUE_RATE)


@inline_kernel
def _to_point(body: Record) -> tuple[float, float]:
    """From a body to its steering point."""
    if body["steer_kind"] == GOAL:
        return body["goal_x_m"] - body["x_m"], body["goal_z_m"] - body["z_m"]
    return body["steer_x_m"] - body["x_m"], body["steer_z_m"] - body["z_m"]


@inline_kernel
def _progress(body: Record) -> float:
    """What it has gained since its last progress, as a share of the next."""
    dx, dz = body["x_m"] - body["progress_x_m"], body["z_m"] - body["progress_z_m"]
    to_x, to_z = _to_point(body)
    least_m = min(_PROGRESS_M, _PROGRESS_S * min(body["speed_mps"], body["accel_mps2"]))
    if body["detour"] == 0 and dx * dx + dz * dz > CARRIED_M * CARRIED_M:
        return 1.0
    return float((dx * to_x + dz * to_z) / (least_m * length(to_x, to_z) + 1e-9))


@inline_kernel
def is_at_rest(body: Record) -> bool:
    """Whether a body is where it wants to be, or cannot walk."""
    if body["mode"] != SEEK or body["steer_kind"] == UNPLANNED or body["speed_mps"] == 0.0:
        return True
    is_last = body["steer_kind"] == GOAL or body["steer_kind"] == WAIT
    near_m: float = body["stop_m"] or body["radius_m"] + _REACHED_M
    return bool(is_last and length(*_to_point(body)) <= near_m)


@inline_kernel
def is_knocked(body: Record) -> bool:
    return bool(body["push_x_mps"] != 0.0 or body["push_z_mps"] != 0.0)


@inline_kernel
def _update_blocked(
    space: Workspace, grid: SpatialHash, bodies: Array, slot: int, progressed: bool, step_s: float
) -> None:
    body = bodies[slot]
    is_free = is_at_rest(body) or is_knocked(body) or body["steer_kind"] > FLYING
    cause = UNBLOCKED if is_free else _cause(space, grid, bodies, slot)
    if progressed and cause == OBSTRUCTED and body["detour"] == 0:
        # It goes on squeezing until it is past.
        body["jammed_s"] = min(body["jammed_s"], _SQUEEZED_S)
        return
    if is_free or progressed or cause == SETTLED:
        body["blocked"] = SETTLED if cause == SETTLED else UNBLOCKED
        body["detour"], body["jammed_s"] = 0, 0.0
        body["progress_x_m"], body["progress_z_m"] = body["x_m"], body["z_m"]
    elif body["jammed_s"] < SQUEEZE_S and (cause == OBSTRUCTED or body["detour"] != 0):
        body["blocked"] = OBSTRUCTED
        body["jammed_s"] += step_s * SQUEEZE_S / min(_DETOUR_M / body["speed_mps"], _DETOUR_MAX_S)
    else:
        body["blocked"], body["detour"] = cause, 0
        body["jammed_s"] += step_s * (_QUEUE_RATE if cause == QUEUED else 1.0)


@inline_kernel
def _leave_corner(ground: Ground, body: Record) -> None:
    """A hair short of a corner, a body plans as if it were past, and walks square into the wall."""
    if body["steer_kind"] < FLYING and length(body["vx_mps"], body["vz_mps"]) < REST_MPS:
        centre = ground.polys[body["poly"]]
        dx, dz = centre["x"] - body["x_m"], centre["z"] - body["z_m"]
        share = _NUDGE_M / max(length(dx, dz), _NUDGE_M)
        _step(ground, body, dx * share, dz * share)
        body["steer_kind"] = UNPLANNED


@inline_kernel
def _cause(space: Workspace, grid: SpatialHash, bodies: Array, slot: int) -> int:
    """What the bodies that it walks into make of a body. It is `UNBLOCKED` in a contest."""
    body, cause = bodies[slot], UNBLOCKED
    to_x, to_z = _to_point(body)
    for near in space.pairs[: list_near(space, grid, bodies, slot, 0.0)]:
        other = bodies[near["b"]]
        dx, dz = other["x_m"] - body["x_m"], other["z_m"] - body["z_m"]
        if dx * to_x + dz * to_z <= 0.0:
            continue
        its_x, its_z = _to_point(other)
        leads = dx * its_x + dz * its_z > 0.0
        if _fills_goal(body, other, leads):
            return SETTLED if _is_goal_still(body) else QUEUED
        if _holds_place(other):
            cause = OBSTRUCTED if cause == UNBLOCKED else cause
        elif leads:
            cause = QUEUED
    return cause


@inline_kernel
def _is_goal_still(body: Record) -> bool:
    dx, dz = body["goal_x_m"] - body["planned_x_m"], body["goal_z_m"] - body["planned_z_m"]
    return bool(body["stuck_s"] > 0.0 or length(dx, dz) < _DRIFT_M)


@inline_kernel
def _holds_place(body: Record) -> bool:
    return is_at_rest(body) or body["blocked"] == SETTLED


@inline_kernel
def _fills_goal(body: Record, other: Record, leads: bool) -> bool:
    """Whether another body is at this one's goal, or in the crowd round it, so that it is full."""
    if other["mode"] != SEEK or other["steer_kind"] == UNPLANNED:
        return False
    is_cut_off = body["stuck_s"] > 0.0
    if is_cut_off != (other["stuck_s"] > 0.0):
        return False
    apart_m = length(other["goal_x_m"] - body["goal_x_m"], other["goal_z_m"] - body["goal_z_m"])
    if not is_cut_off and apart_m > (_SAME_PLACE_M if other["stop_m"] > 0.0 else 0.0):
        return False
    if other["blocked"] == SETTLED and leads:
        return True
    if is_cut_off:
        return is_at_rest(other)
    if other["steer_kind"] != GOAL or other["stop_m"] > _FULL_M + other["radius_m"]:
        return False
    its_m = length(*_to_point(other))
    is_nearer = body["steer_kind"] != GOAL or its_m < length(*_to_point(body))
    return is_at_rest(other) or (is_nearer and its_m < other["stop_m"] + other["radius_m"])


@kernel
def get_past(
    ground: Ground,
    space: Workspace,
    grid: SpatialHash,
    bodies: Array,
    slot: int,
    mover: Record,
    dt_s: float,
) -> None:
    """Change the mover of a body that is jammed, or that has made way."""
    body = bodies[slot]
    if body["mode"] != SEEK:
        if body["blocked"] == MAKING_WAY:
            _return_to_place(ground, body, dt_s)
        return
    if body["blocked"] == OBSTRUCTED and body["jammed_s"] < SQUEEZE_S:
        near = space.pairs[: list_near(space, grid, bodies, slot, _LOOK_M)]
        if body["steer_kind"] != FLYING and _walk_round(ground, bodies, near, body, mover):
            return
        body["detour"], body["jammed_s"] = 0, _SQUEEZED_S
    share = min((body["jammed_s"] - SQUEEZE_S) / (_SQUEEZED_S - SQUEEZE_S), 1.0)
    if share > 0.0:
        mover["priority"] = 1.0 + share
        mover["comfort_m"] *= 1.0 - _SHRINK * share
        mover["near_m"] = min(mover["near_m"], mover["comfort_m"])
        if body["steer_kind"] == CORNER and not body["is_touching"]:
            _brake(body, mover)
        if body["blocked"] == OBSTRUCTED:
            for pair in space.pairs[: list_near(space, grid, bodies, slot, 0.0)]:
                _make_way(ground, bodies[pair["b"]], body, dt_s)


@inline_kernel
def _brake(body: Record, mover: Record) -> None:
    """A fast body can overshoot a narrow gap, one way and then the other."""
    speed_mps = max(_BRAKING_PER_S * length(*_to_point(body)), _BRAKED_MPS)
    share = speed_mps / max(body["speed_mps"], speed_mps)
    mover["desired_x_mps"] *= share
    mover["desired_z_mps"] *= share


@inline_kernel
def _walk_round(ground: Ground, bodies: Array, near: Array, body: Record, mover: Record) -> bool:
    """Turn the desired velocity until it is clear. False if walls leave no room on either side.

    It keeps to one side, so that it follows a row of bodies to its end. At a wall it turns back,
    once.
    """
    side = 1 if body["detour"] >= 0 else -1
    turns = _clear_turn(ground, bodies, near, body, side)
    if body["detour"] == 0 or (turns == math.inf and abs(body["detour"]) == 1):
        back = _clear_turn(ground, bodies, near, body, -side)
        tries = abs(body["detour"]) + 1
        if back < turns:
            side, turns = -side, back
        body["detour"] = side * tries
    if turns == math.inf:
        return False
    x, z = _turned(mover["desired_x_mps"], mover["desired_z_mps"], side * turns)
    mover["desired_x_mps"], mover["desired_z_mps"] = x, z
    return True


@inline_kernel
def _turned(x: float, z: float, turns: float) -> tuple[float, float]:
    sin, cos = direction(turns)
    return x * cos + z * sin, z * cos - x * sin


@kernel
def _clear_turn(ground: Ground, bodies: Array, near: Array, body: Record, side: int) -> float:
    """The least turn to one side that clears those who hold their places, or else infinity."""
    x, z, (to_x, to_z) = np.float64(body["x_m"]), np.float64(body["z_m"]), _to_point(body)
    gap_m = max(length(to_x, to_z), 1e-6)
    for step in range(_HEADINGS):
        way_x, way_z = _turned(to_x / gap_m, to_z / gap_m, side * step * _HEADING_TURNS)
        is_clear = True
        for pair in near:
            other = bodies[pair["b"]]
            dx, dz = other["x_m"] - x, other["z_m"] - z
            along_m = min(dx * way_x + dz * way_z, _LOOK_M, gap_m)
            miss_m = length(dx - along_m * way_x, dz - along_m * way_z)
            if along_m > 0.0 and miss_m < body["radius_m"] + other["radius_m"]:
                is_clear &= not _holds_place(other)
        if is_clear:
            share, _ = cast(ground, body["poly"], x, z, x + _WALL_M * way_x, z + _WALL_M * way_z)
            return step * _HEADING_TURNS if share == 1.0 or step == 0 else math.inf
    return math.inf


@inline_kernel
def _make_way(ground: Ground, guard: Record, body: Record, dt_s: float) -> None:
    """Have a body that stands still with no goal step out of another's line."""
    if guard["mode"] != STILL or guard["goal_poly"] >= 0:
        return
    if guard["blocked"] != MAKING_WAY:
        guard["progress_x_m"], guard["progress_z_m"] = guard["x_m"], guard["z_m"]
    guard["blocked"], guard["jammed_s"] = MAKING_WAY, 2.0 * SQUEEZE_S
    to_x, to_z = _to_point(body)
    gap_m = max(length(to_x, to_z), 1e-6)
    aside_m = (to_x * (guard["z_m"] - body["z_m"]) - to_z * (guard["x_m"] - body["x_m"])) / gap_m
    room_m = guard["radius_m"] + body["radius_m"]
    if max(abs(aside_m), length(*_to_place(guard))) < room_m:
        share = math.copysign(_ASIDE_MPS * dt_s / gap_m, aside_m)
        _step(ground, guard, -to_z * share, to_x * share)


@inline_kernel
def _return_to_place(ground: Ground, guard: Record, dt_s: float) -> None:
    guard["jammed_s"] -= dt_s
    if guard["jammed_s"] <= 0.0:
        dx, dz = _to_place(guard)
        was_m = length(dx, dz)
        share = min(_ASIDE_MPS * dt_s / max(was_m, 1e-6), 1.0)
        _step(ground, guard, dx * share, dz * share)
        is_back = share == 1.0 or length(*_to_place(guard)) >= was_m
        guard["blocked"], guard["jammed_s"] = UNBLOCKED if is_back else MAKING_WAY, 0.0


@inline_kernel
def _to_place(guard: Record) -> tuple[float, float]:
    return guard["progress_x_m"] - guard["x_m"], guard["progress_z_m"] - guard["z_m"]


@inline_kernel
def _step(ground: Ground, body: Record, dx: float, dz: float) -> None:
    end = slide(ground, body["poly"], body["x_m"], body["z_m"], dx, dz)
    body["poly"], body["x_m"], body["y_m"], body["z_m"] = end
