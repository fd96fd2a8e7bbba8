"""One tick of the crowd."""

import numpy as np

from hordehost_protocol.movement.sliding import KNOCKBACK_S, REST_MPS
from hordehost_world.crowd.airborne import cross_link, fly
from hordehost_world.crowd.blocking import check_progress
from hordehost_world.crowd.body import ABSENT, DRIVEN, FLYING, RIGID, SEEK, STILL
from hordehost_world.crowd.neighbours import separate, sort
from hordehost_world.crowd.routing import plan
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.crowd.steering import steer
from hordehost_world.crowd.velocity import MOTION, accelerate, load_motion
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.jit.batches import BATCH_SIZE, batch_row, new_batch
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import (
    box_count,
    closest_on,
    contains,
    free_share,
    height,
    length,
    slide_wide,
    trace_wide,
)


@kernel
def step_crowd(ground: Ground, space: Workspace, bodies: Array, tick: int, dt_s: float) -> int:
    """Move every body by one tick. Returns how many took a link, with one tick of `link_time_s`."""
    if len(bodies) > len(space.places):
        raise ValueError("the workspace is too small for these bodies")
    taken = plan(ground, space, bodies, tick, dt_s)
    grid = sort(space, bodies)
    check_progress(ground, space, grid, bodies, tick, dt_s)
    steer(ground, space, grid, bodies, dt_s)
    separate(space, grid)
    _move(ground, space, grid.movers, bodies, dt_s)
    return taken


@inline_kernel
def _move(ground: Ground, space: Workspace, count: int, bodies: Array, dt_s: float) -> None:
    """Settle the velocity of each of `count` movers, and carry all bodies on."""
    motions = new_batch(MOTION)
    for first in range(0, count, BATCH_SIZE):
        places, movers = space.places[first : min(first + BATCH_SIZE, count)], space.movers[first:]
        for index in range(len(places)):
            load_motion(batch_row(motions, index), bodies[places[index]["body"]], movers[index])
        for index in range(len(places)):
            accelerate(batch_row(motions, index), np.float32(dt_s))
        for index in range(len(places)):
            _integrate(ground, bodies[places[index]["body"]], batch_row(motions, index), dt_s)
    for place in space.places[count : len(bodies)]:
        if bodies[place["body"]]["mode"] != ABSENT:
            cross_link(ground, bodies[place["body"]], dt_s)


@inline_kernel
def _integrate(ground: Ground, body: Record, motion: Record, dt_s: float) -> None:
    """Move a body by its velocity and its knockback."""
    if body["mode"] == SEEK:
        body["vx_mps"], body["vz_mps"] = motion["vx_mps"], motion["vz_mps"]
        body["is_touching"] = motion["contacts"] != 0
    if body["steer_kind"] == FLYING:
        if body["mode"] == SEEK:
            fly(ground, body, dt_s)
        return
    if body["mode"] == SEEK:
        _walk(ground, body, dt_s)
    elif body["mode"] == DRIVEN:
        sweep(ground, body, dt_s)
    elif body["mode"] == STILL:
        body["vx_mps"] = body["vz_mps"] = 0.0
    if body["push_x_mps"] != 0.0 or body["push_z_mps"] != 0.0:
        _knock_back(ground, body, dt_s)


@inline_kernel
def _rigid_m(body: Record) -> float:
    """The narrowest gap into which a body can be forced."""
    return float(body["min_gap_m"]) if body["move_flags"] & RIGID else 0.0


@inline_kernel
def _walk(ground: Ground, body: Record, dt_s: float) -> None:
    poly, x, z = body["poly"], body["x_m"], body["z_m"]
    dx, dz = body["vx_mps"] * dt_s, body["vz_mps"] * dt_s
    if contains(ground, poly, x + dx, z + dz, 0.0) and not box_count(ground):
        body["x_m"], body["y_m"], body["z_m"] = x + dx, height(ground, poly, x + dx, z + dz), z + dz
        return
    body["poly"], to_x, body["y_m"], to_z = slide_wide(ground, poly, x, z, dx, dz, _rigid_m(body))
    body["x_m"], body["z_m"] = to_x, to_z
    body["vx_mps"], body["vz_mps"] = (to_x - x) / dt_s, (to_z - z) / dt_s


@kernel
def sweep(ground: Ground, body: Record, dt_s: float) -> None:
    x, z = body["x_m"], body["z_m"]
    dx, dz = body["vx_mps"] * dt_s, body["vz_mps"] * dt_s
    free = free_share(ground, body["poly"], x, z, dx, dz)
    dx, dz = free * dx, free * dz
    share, poly, wall = trace_wide(ground, body["poly"], x, z, x + dx, z + dz, _rigid_m(body))
    x, z = x + share * dx, z + share * dz
    if wall >= 0:
        x, _, z = closest_on(ground.edges[wall], x, z)
    if wall >= 0 or free < 1.0:
        body["vx_mps"] = body["vz_mps"] = 0.0
    body["poly"], body["x_m"], body["y_m"], body["z_m"] = poly, x, height(ground, poly, x, z), z


@kernel
def _knock_back(ground: Ground, body: Record, dt_s: float) -> None:
    push_x, push_z = body["push_x_mps"], body["push_z_mps"]
    step_s = min(dt_s, KNOCKBACK_S)
    dx, dz = push_x * step_s, push_z * step_s
    end = slide_wide(ground, body["poly"], body["x_m"], body["z_m"], dx, dz, _rigid_m(body))
    body["poly"], body["x_m"], body["y_m"], body["z_m"] = end
    kept = 1.0 - step_s / KNOCKBACK_S if length(push_x, push_z) > REST_MPS else 0.0
    body["push_x_mps"], body["push_z_mps"] = push_x * kept, push_z * kept
