"""Solid players stop enemies. Only the enemy gives way, so no crowd can move a player."""

import math

from hordehost_protocol.movement.blockers import PLAYER_RADIUS_M
from hordehost_world.crowd.body import FLYING, RIGID, SEEK
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cross, length, sees, slide_wide
from hordehost_world.sim.kernels.blockers import POSE_SLACK_M, column, is_blocker, is_level
from hordehost_world.sim.kernels.damage import in_play
from hordehost_world.sim.kernels.line_of_fire import feet
from hordehost_world.sim.kernels.progress import note_progress
from hordehost_world.sim.records import SimArrays

_ROUNDING_M = 0.02
"""Players stop at rounded positions. With no allowance for that, they could inch a crowd along."""
_STEP_MAX_M = 3.0
"""An enemy that has come further in one tick was put there."""
_ARRIVAL_M = 0.15
"""So much nearer it may come to a player who stands on its goal, so that it can still arrive."""


@kernel
def hold_off(ground: Ground, sim: SimArrays, history: Array, tick: int) -> None:
    """Take back what this tick's moves have carried enemies into players."""
    before = history[:, column(history, tick - 1)]
    for player in sim.players:
        if not in_play(player):
            continue
        x, _, z = feet(player)
        for slot in range(len(sim.bodies)):
            body = sim.bodies[slot]
            near_m = body["radius_m"] + PLAYER_RADIUS_M + _STEP_MAX_M
            if max(abs(body["x_m"] - x), abs(body["z_m"] - z)) < near_m:
                _hold_off(ground, sim, player, slot, before[slot])


@kernel
def _hold_off(ground: Ground, sim: SimArrays, player: Record, slot: int, before: Record) -> None:
    enemy, body, config = sim.enemies[slot], sim.bodies[slot], sim.config[0]
    kind, (x, y, z) = sim.kinds[enemy["kind"]], feet(player)
    if not is_blocker(enemy, body) or body["steer_kind"] >= FLYING:
        return
    at_x, at_z = float(body["x_m"]) - x, float(body["z_m"]) - z
    was_x, was_z = before["x_cm"] / 100 - x, before["z_cm"] / 100 - z
    if before["radius_cm"] == 0 or length(at_x - was_x, at_z - was_z) > _STEP_MAX_M:
        was_x, was_z = at_x, at_z
    goal_x, goal_z = body["goal_x_m"] - x, body["goal_z_m"] - z
    touch_m = kind["radius_m"] + PLAYER_RADIUS_M - _ROUNDING_M
    if body["stop_m"] == 0.0 and body["goal_poly"] >= 0 and length(goal_x, goal_z) < _ARRIVAL_M:
        touch_m -= _ARRIVAL_M
    if _passes_by_m(was_x, was_z, at_x, at_z) >= touch_m:
        return
    was_m = length(was_x, was_z)
    nx, nz = (was_x / was_m, was_z / was_m) if was_m > 0.01 else direction(enemy["id"] * 0.382)
    depth_m = _room_m(config, body, was_m, touch_m) - (at_x * nx + at_z * nz)
    if depth_m <= 0.0 or not is_level(body["y_m"] + kind["lift_m"] - y, kind["height_m"]):
        return
    if sees(
        ground, body["poly"], body["x_m"], body["z_m"], player["poly"], player["x_m"], player["z_m"]
    ):
        # One whose way lies past the player steps round them.
        passes = body["mode"] == SEEK and goal_x * nx + goal_z * nz < -0.01
        aside_m = min(depth_m, body["speed_mps"] * config["dt_s"]) if passes else 0.0
        _move_out(
            ground, body, nx, nz, depth_m, math.copysign(aside_m, cross(nx, nz, goal_x, goal_z))
        )
        note_progress(enemy, body)


@inline_kernel
def _passes_by_m(x0: float, z0: float, x1: float, z1: float) -> float:
    """How near a step comes to (0, 0)."""
    dx, dz = x1 - x0, z1 - z0
    share = min(max(-(x0 * dx + z0 * dz) / (dx * dx + dz * dz + 1e-12), 0.0), 1.0)
    return length(x0 + share * dx, z0 + share * dz)


@inline_kernel
def _room_m(config: Record, body: Record, was_m: float, touch_m: float) -> float:
    """How far off it must end. One that overlapped already backs out at its own pace."""
    pace_m = body["speed_mps"] * config["dt_s"] if body["mode"] == SEEK else 0.0
    # It does not back away from where a pose may be, or poses could drive it before them.
    clear_m = touch_m - POSE_SLACK_M if config["poses"] else touch_m
    return float(min(touch_m, max(was_m, min(was_m + pace_m, clear_m))))


@inline_kernel
def _move_out(
    ground: Ground, body: Record, nx: float, nz: float, out_m: float, aside_m: float
) -> None:
    dx, dz = out_m * nx - aside_m * nz, out_m * nz + aside_m * nx
    gap_m = float(body["min_gap_m"]) if body["move_flags"] & RIGID else 0.0
    end = slide_wide(ground, body["poly"], body["x_m"], body["z_m"], dx, dz, gap_m)
    body["poly"], body["x_m"], body["y_m"], body["z_m"] = end
    inward_mps = min(body["vx_mps"] * nx + body["vz_mps"] * nz, 0.0)
    body["vx_mps"] -= inward_mps * nx
    body["vz_mps"] -= inward_mps * nz
