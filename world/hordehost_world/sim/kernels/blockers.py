"""Enemies stop solid players where those saw them, which a client can predict exactly.

`history` has a row for each pool slot, and a column for each recent tick, in a ring.
"""

import math

from hordehost_protocol.movement import blockers
from hordehost_protocol.wire import state
from hordehost_world.crowd.arrays import record
from hordehost_world.crowd.body import CROSSING
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.jit.shared import shared_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.controls import FRACTION, SEEN_TICK
from hordehost_world.sim.kernels.damage import note_move
from hordehost_world.sim.kernels.line_of_fire import feet
from hordehost_world.sim.records import NEW_STATE

BLOCKER = record(x_cm="i4", y_cm="i4", z_cm="i4", radius_cm="i2", height_cm="i2")

POSE_SLACK_M = 0.15
"""By this much a game's own controller may be slimmer than a player."""
_POSE_ERROR_M = 0.5
"""A pose that bodies have kept the player further from than this is overruled."""
_POSE_STEP_M = 0.25

is_level = shared_kernel(blockers.is_level, inline_kernel)
is_unwalled = shared_kernel(blockers.is_unwalled, inline_kernel)
first_touch = shared_kernel(blockers.first_touch, kernel)
deflect = shared_kernel(blockers.deflect, kernel)
shift_among = shared_kernel(blockers.shift_among, kernel)
drift_among = shared_kernel(blockers.drift_among, inline_kernel)


@inline_kernel
def is_blocker(enemy: Record, body: Record) -> bool:
    """A charge runs through everyone on its line."""
    doing = enemy["state"]
    is_passable = doing == state.ENTERING or doing == state.DEAD or doing == state.CHARGING
    return bool(enemy["id"] != 0 and not is_passable and body["steer_kind"] != CROSSING)


@inline_kernel
def column(history: Array, tick: int) -> int:
    return int(tick % history.shape[1])


@kernel
def record_blockers(
    enemies: Array, bodies: Array, rows: Array, sizes: Array, history: Array, tick: int
) -> None:
    """Keep what the enemies' `rows` of the state table show of this tick."""
    now = history[:, column(history, tick)]
    for slot in range(len(enemies)):
        blocker, kind = now[slot], enemies[slot]["kind"]
        if is_blocker(enemies[slot], bodies[slot]):
            blocker["x_cm"], blocker["z_cm"] = rows[slot, state.X], rows[slot, state.Z]
            blocker["y_cm"] = rows[slot, state.Y] + sizes[kind, 1]
            blocker["radius_cm"], blocker["height_cm"] = sizes[kind, 0], sizes[kind, 2]
        else:
            blocker["radius_cm"] = 0


@inline_kernel
def _named_tick(row: Array, tick: int) -> int:
    """The later of the two ticks between which the screen was."""
    named = int(row[SEEN_TICK]) + int(row[FRACTION] > 0)
    return min(named, tick - 1) if named else tick - 1


@kernel
def walk_among(
    ground: Ground, player: Record, history: Array, row: Array, dx: float, dz: float, tick: int
) -> None:
    """Take an input's step."""
    named, oldest = _named_tick(row, tick), tick - history.shape[1]
    if named < oldest and (dx != 0.0 or dz != 0.0):
        note_move(player, NEW_STATE)  # The client predicted it among other bodies.
    shift_among(ground, player, history[:, column(history, max(named, oldest))], dx, dz)


@kernel
def hold_pose(
    ground: Ground, player: Record, history: Array, row: Array, to: Vector, tick: int
) -> tuple[Vector, bool]:
    """As near to a pose as bodies let the player get, and whether that is near enough.

    Since its last pose, a game has drawn the enemies somewhere among three ticks. The best counts.
    """
    named, oldest = _named_tick(row, tick), tick - history.shape[1]
    best, least_m = to, math.inf
    for back in range(3):
        seen = history[:, column(history, max(named - back, oldest))]
        end = _approach(ground, player, seen, to)
        short_m = length(to[0] - end[0], to[2] - end[2])
        if short_m < 1e-6:
            return to, True
        if short_m < least_m:
            best, least_m = end, short_m
    return best, least_m <= _POSE_ERROR_M


@inline_kernel
def _approach(ground: Ground, player: Record, bodies: Array, to: Vector) -> Vector:
    """In short steps, since the line between two poses may cut a body that the player rounded."""
    x, y, z = feet(player)
    y, radius_m = max(y, to[1]), blockers.PLAYER_RADIUS_M - POSE_SLACK_M
    for _ in range(2 + int(1.5 * length(to[0] - x, to[2] - z) / _POSE_STEP_M)):
        dx, dz = to[0] - x, to[2] - z
        gap_m = length(dx, dz)
        if gap_m < 1e-6:
            break
        share = min(_POSE_STEP_M / gap_m, 1.0)
        made = deflect(ground, player, bodies, (x, y, z), radius_m, (dx * share, dz * share))
        x, z = x + made[0], z + made[1]
    return x, to[1], z
