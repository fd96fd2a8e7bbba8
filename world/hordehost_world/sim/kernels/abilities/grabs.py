"""One tick of a grab: whether it still holds, and how it moves and hurts its victim."""

import math

from hordehost_protocol.events import RELEASE_REASONS
from hordehost_world.crowd.body import FLYING, copy_place
from hordehost_world.crowd.step import sweep
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length, shift
from hordehost_world.sim.kernels.damage import hurt_player, in_play, is_living
from hordehost_world.sim.kernels.line_of_fire import can_strike
from hordehost_world.sim.kernels.status_effects import can_fire, can_move, damage_dealt
from hordehost_world.sim.records import NOBODY, SimArrays
from hordehost_world.sim.status_tables import FIRST_NAMED

HOLDS = -1
_DAMAGE, _SHOVE, _KILLED, _STUNNED, _TIME, _LINE, _FELL, _AWAY = range(8)
"""Places in `RELEASE_REASONS`."""
_RULES = RELEASE_REASONS.index("rules")
_SLACK_M = 0.05
_STRETCH_M = 1.0
"""A grab ends once a solid object has pushed its victim this much further away."""


@kernel
def step_grab(ground: Ground, sim: SimArrays, held: Record, grabs: Array, tick: int) -> int:
    """Returns `HOLDS`, or the reason for which it must end."""
    config, grab, player = sim.config[0], grabs[held["grab"]], sim.players[held["seat"]]
    enemy, body = sim.enemies[held["slot"]], sim.bodies[held["slot"]]
    held["alone_ticks"] = 0 if _can_anyone_help(sim.players) else held["alone_ticks"] + 1
    reason = _reason_to_end(config, grab, held, enemy, player, tick)
    if reason != HOLDS:
        return reason
    player["rescuer"] = NOBODY
    # It is braced against whatever is too weak to free its victim.
    body["push_x_mps"] = body["push_z_mps"] = 0.0
    copy_place(held, body)
    dx, dz = body["x_m"] - player["x_m"], body["z_m"] - player["z_m"]
    gap_m, step_m = length(dx, dz), grab["speed_mps"] * config["dt_s"]
    held["nearest_m"] = min(held["nearest_m"], gap_m)
    if gap_m > held["nearest_m"] + _STRETCH_M or not can_strike(ground, body, player, math.inf):
        return _LINE
    if step_m > 0.0 and gap_m > grab["reach_m"] + _SLACK_M:
        share = min(step_m, gap_m - grab["reach_m"]) / gap_m
        shift(ground, player, dx * share, dz * share)
    elif held["carry_m"] > 0.0 and can_move(config, enemy) and body["steer_kind"] < FLYING:
        _carry(ground, held, body, player, min(step_m, held["carry_m"]))
    if tick >= held["pulse_tick"] and held["damage"] > 0.0:
        held["pulse_tick"] = tick + grab["pulse_ticks"]
        damage = damage_dealt(sim, held["slot"], held["damage"])
        hurt_player(sim, held["seat"], damage, grab["damage_type"], held["id"], tick)
    return HOLDS if in_play(player) else _FELL


@inline_kernel
def _can_anyone_help(players: Array) -> bool:
    helpers = 0
    for player in players:
        helpers += in_play(player) and not player["grabber"]
    return helpers > 0


@inline_kernel
def _reason_to_end(
    config: Record, grab: Record, held: Record, enemy: Record, player: Record, tick: int
) -> int:
    if not is_living(enemy):
        return _KILLED
    if not in_play(player):
        return _AWAY if player["health"] > 0.0 else _FELL
    if not player["statuses"] >> FIRST_NAMED + config["named_statuses"] & 1:  # It was removed.
        return _RULES
    if not can_fire(config, enemy):
        return _STUNNED
    if player["rescue_mps"] > 0.0 and player["rescue_mps"] >= grab["break_mps"] - 1e-4:
        return _SHOVE
    if player["rescue_damage"] >= grab["break_damage"] - 1e-3:
        return _DAMAGE
    is_over = tick >= held["ends_tick"] or held["alone_ticks"] >= grab["alone_ticks"]
    return _TIME if is_over else HOLDS


@inline_kernel
def _carry(ground: Ground, held: Record, body: Record, player: Record, step_m: float) -> None:
    """Both go the way that the enemy faces, until either meets a wall."""
    dx, dz = direction(body["facing"])
    x, z = player["x_m"], player["z_m"]
    share, _ = cast(ground, player["poly"], x, z, x + dx * step_m, z + dz * step_m)
    body["vx_mps"], body["vz_mps"] = dx * step_m * share, dz * step_m * share
    sweep(ground, body, 1.0)
    is_free = share == 1.0 and (body["vx_mps"] != 0.0 or body["vz_mps"] != 0.0)
    body["vx_mps"] = body["vz_mps"] = 0.0
    shift(ground, player, body["x_m"] - held["x_m"], body["z_m"] - held["z_m"])
    held["carry_m"] = held["carry_m"] - step_m if is_free else 0.0
    copy_place(body, held)
