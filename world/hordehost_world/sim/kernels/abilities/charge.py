"""A charge: the rocking, the run and the coasting. Each step is swept, so it skips nothing."""

import math

from hordehost_world.crowd.body import copy_place
from hordehost_world.crowd.step import sweep
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, height, length, sees
from hordehost_world.sim.kernels.abilities.telegraphs import LEVEL_M, hit, mark, passes
from hordehost_world.sim.kernels.damage import die
from hordehost_world.sim.records import NOBODY, SimArrays

_ROCKS = 3
"""How often it goes back and forth in one windup."""


@kernel
def mark_charge(
    ground: Ground, caster: Record, body: Record, charge: Record, gap_m: float, dt_s: float
) -> None:
    """Draw the line to where it will stop."""
    caster["run_m"], caster["hit_seats"] = gap_m, 0
    coast_m = charge["speed_mps"] * dt_s * charge["coast_ticks"] / 2.0
    _glide(ground, caster, body, gap_m + coast_m)
    mark(caster, body["poly"], body["x_m"], body["y_m"], body["z_m"])
    copy_place(caster, body)


@kernel
def rock(ground: Ground, caster: Record, body: Record, charge: Record, tick: int) -> None:
    """It draws back and returns, so that it never nears its target before the line shows."""
    _, cosine = direction(_ROCKS * (caster["until_tick"] - tick) / charge["windup_ticks"])
    _glide(ground, caster, body, charge["rock_m"] * (cosine - 1.0) / 2.0)


@kernel
def run(
    ground: Ground, sim: SimArrays, caster: Record, body: Record, charge: Record, tick: int
) -> bool:
    """Go one tick further. Returns whether the charge is over."""
    step_m = charge["speed_mps"] * sim.config[0]["dt_s"]
    if caster["run_m"] > 0.0:
        caster["run_m"] -= step_m
        caster["until_tick"] = tick + charge["coast_ticks"]
    else:
        step_m *= (caster["until_tick"] - tick + 0.5) / charge["coast_ticks"]
    left_m = length(caster["mark_x_m"] - caster["x_m"], caster["mark_z_m"] - caster["z_m"])
    free = _glide(ground, caster, body, min(step_m, left_m))
    free &= not _hit_players_passed(ground, sim, caster, body, charge, tick)
    copy_place(body, caster)
    return not free or left_m <= step_m or (caster["run_m"] <= 0.0 and tick >= caster["until_tick"])


@kernel
def _glide(ground: Ground, caster: Record, body: Record, along_m: float) -> bool:
    """Put the body that far along the line from the caster's place. False if it meets a wall."""
    copy_place(caster, body)
    body["vx_mps"], body["vz_mps"] = caster["dir_x"] * along_m, caster["dir_z"] * along_m
    sweep(ground, body, 1.0)
    free = body["vx_mps"] != 0.0 or body["vz_mps"] != 0.0
    body["vx_mps"] = body["vz_mps"] = 0.0
    return bool(free)


@inline_kernel
def _hit_players_passed(
    ground: Ground, sim: SimArrays, caster: Record, body: Record, charge: Record, tick: int
) -> bool:
    """Hit in turn the players between the caster and its body. Returns whether one stopped it."""
    line_m = length(body["x_m"] - caster["x_m"], body["z_m"] - caster["z_m"])
    while True:
        first, first_m = NOBODY, math.inf
        for seat in range(len(sim.players)):
            player = sim.players[seat]
            along_m = passes(caster, player, line_m, charge["radius_m"])
            fresh = not caster["hit_seats"] >> seat & 1
            if fresh and along_m < first_m and _touches(ground, caster, player, along_m):
                first, first_m = seat, along_m
        if first == NOBODY:
            return False
        hit(sim, caster, charge, first, caster["dir_x"], caster["dir_z"], tick)
        if charge["sacrifice"]:
            _glide(ground, caster, body, first_m)
            die(sim, sim.enemies[caster["slot"]], body, NOBODY, 0.0, tick)
            return True
        if sim.players[first]["grabber"] == caster["id"]:
            _glide(ground, caster, body, first_m)
            return True


@kernel
def _touches(ground: Ground, caster: Record, player: Record, along_m: float) -> bool:
    """Whether no wall or floor parts a player from that point of the line."""
    x, z = caster["x_m"] + caster["dir_x"] * along_m, caster["z_m"] + caster["dir_z"] * along_m
    _, poly = cast(ground, caster["poly"], caster["x_m"], caster["z_m"], x, z)
    level = abs(height(ground, poly, x, z) - player["y_m"]) < LEVEL_M
    return level and sees(ground, poly, x, z, player["poly"], player["x_m"], player["z_m"])
