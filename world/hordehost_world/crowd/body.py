"""All the state of one body. To spawn one, zero its row and set the fields that are the owner's."""

from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Record, inline_kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import access

ABSENT = 0
"""A free slot or a corpse: ignored."""
STILL = 1
"""Solid, but neither walks nor is shoved."""
SEEK = 2
"""Walks to its goal or, with no route there, as near as its island allows."""
DRIVEN = 3
"""Solid, and moves straight at the velocity that its owner sets, until a wall zeroes that."""

# What a body's steering point is.
UNPLANNED = 0
CORNER = 1
"""A point on its route."""
LINK = 2
"""The start of its `link_end`."""
GOAL = 3
"""The goal itself, wherever it moves to, since it was last seen in plain view."""
WAIT = 4
"""Where it waits: as near as it can get to its goal, or before what blocks its route."""
FLYING = 5
CROSSING = 6
"""With these two the body is airborne, and its `poly` is the one that it left."""

# Why a body gets no further.
UNBLOCKED = 0
"""It does, or nobody is in its way, or it contests the way with another."""
QUEUED = 1
"""It is behind bodies that go the same way."""
SETTLED = 2
"""It is in the crowd round its goal, where there is no more room."""
OBSTRUCTED = 3
"""It is behind a body that holds its place."""
MAKING_WAY = 4
"""It stands still, and has stepped aside from its `progress_x_m` and `progress_z_m`."""

SQUEEZE_S = 0.7
"""Beyond this `jammed_s`, a body hugs walls and corners, and starts to squeeze past others."""

# Bits of `move_flags`.
RIGID = 1
"""It never squeezes through a gap that is too narrow, even with no other route."""
CAN_FLY = 2

BODY = record(
    mode="u1",
    steer_kind="u1",  # The crowd's own, as are the fields after `stuck_s`.
    move_flags="u1",
    size_class="u1",  # This and the next two come from `Level.fit`.
    min_gap_m="f4",
    margin_m="f4",
    poly="i4",
    x_m="f4",
    y_m="f4",
    z_m="f4",
    vx_mps="f4",
    vz_mps="f4",
    facing="f4",  # In turns. The crowd turns only bodies that seek.
    radius_m="f4",
    speed_mps="f4",
    accel_mps2="f4",
    goal_poly="i4",  # With -1, a body that seeks has no goal and only gives way.
    goal_x_m="f4",
    goal_y_m="f4",
    goal_z_m="f4",
    stop_m="f4",  # It stops this close to the goal, given a clear line there.
    push_x_mps="f4",  # Knockback, which the crowd applies and decays.
    push_z_mps="f4",
    stuck_s="f4",  # Output: for how long it has sought a goal with no route.
    jammed_s="f4",  # Output: it rises until the body makes progress, but slowly in a queue.
    blocked="u1",
    detour="i1",  # Its sign is the side on which it walks round others. It is 2 after turning back.
    is_cramped="u1",  # Whether it walks near a narrow gap, where bodies close up.
    is_touching="u1",  # Whether it had to make room for another on the last tick.
    steer_x_m="f4",
    steer_z_m="f4",
    planned_x_m="f4",  # Where the goal was when the steering point was chosen.
    planned_z_m="f4",
    steer_y_m="f4",  # The fields from here on are seldom read, so they share a cache line.
    steer_poly="i4",
    link_end="i4",
    link_time_s="f4",  # For how long it has been on its link.
    link_m="f4",  # How far along a link with corners it is. It is below 0 on the way to the start.
    link_set="i4",  # The owner's, from `Level.link_set`.
    progress_x_m="f4",  # Where it last made progress.
    progress_z_m="f4",
)


@inline_kernel
def body_access(ground: Ground, body: Record, goal: int) -> int:
    """A body's `access` to a polygon, by the links that it takes."""
    return access(ground, body["poly"], goal, body["link_set"])


@inline_kernel
def set_goal(body: Record, poly: int, x: float, y: float, z: float) -> None:
    body["goal_poly"], body["goal_x_m"], body["goal_y_m"], body["goal_z_m"] = poly, x, y, z


@inline_kernel
def copy_place(source: Record, to: Record) -> None:
    """Between bodies, players, casters, shots and starts."""
    to["poly"], to["x_m"], to["y_m"] = source["poly"], source["x_m"], source["y_m"]
    to["z_m"] = source["z_m"]
