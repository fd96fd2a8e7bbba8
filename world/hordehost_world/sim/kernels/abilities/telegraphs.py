"""Marking a place, and then hitting whoever is still in it."""

import math

import numpy as np

from hordehost_world.crowd.body import copy_place
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length
from hordehost_world.nav.sight import EYE_M, in_sight
from hordehost_world.sim import log
from hordehost_world.sim.kernels.attacks import attack_player
from hordehost_world.sim.kernels.damage import in_play, shove
from hordehost_world.sim.kernels.line_of_fire import can_strike, eye, poly_under
from hordehost_world.sim.kernels.status_effects import damage_dealt
from hordehost_world.sim.kernels.weapons.projectiles import launch, next_shot, point
from hordehost_world.sim.records import NOBODY, RawSpot, SimArrays, WeaponArrays

LEVEL_M = 2.0
"""A line misses a player who is further above or below it."""


@inline_kernel
def show(sim: SimArrays, caster: Record) -> None:
    caster["shown"] = 1
    log.report(sim, log.TELEGRAPHED, caster["id"], 0, 0, 0)


@inline_kernel
def hide(sim: SimArrays, caster: Record, landed: bool) -> None:
    if caster["shown"]:
        caster["shown"] = 0
        log.report(sim, log.TELEGRAPH_ENDED, caster["id"], int(landed), 0, 0)


@inline_kernel
def mark(caster: Record, poly: int, x: float, y: float, z: float) -> None:
    caster["mark_poly"], caster["mark_x_m"], caster["mark_y_m"], caster["mark_z_m"] = poly, x, y, z


@kernel
def mark_shot(ground: Ground, caster: Record, at: RawSpot, gap_m: float, range_m: float) -> None:
    """Draw a line through a spot, and on to the first wall behind."""
    x, z, dx, dz = caster["x_m"], caster["z_m"], caster["dir_x"], caster["dir_z"]
    to_x, to_z, more_m = at[1], at[3], max(range_m - gap_m, 0.0)
    share, poly = cast(ground, at[0], to_x, to_z, to_x + dx * more_m, to_z + dz * more_m)
    line_m = gap_m + share * more_m
    y = caster["y_m"] + (at[2] - caster["y_m"]) * line_m / max(gap_m, 1.0)
    mark(caster, poly, x + dx * line_m, y, z + dz * line_m)


@inline_kernel
def passes(caster: Record, player: Record, line_m: float, radius_m: float) -> float:
    """How far along the caster's line it comes nearest to a player, or infinity if it misses."""
    dx, dz = player["x_m"] - caster["x_m"], player["z_m"] - caster["z_m"]
    along_m = min(max(dx * caster["dir_x"] + dz * caster["dir_z"], 0.0), line_m)
    aside_m = length(dx - caster["dir_x"] * along_m, dz - caster["dir_z"] * along_m)
    return along_m if in_play(player) and aside_m <= radius_m else math.inf


@kernel
def shoot(
    ground: Ground, sim: SimArrays, caster: Record, body: Record, shot: Record, tick: int
) -> None:
    """Hit the first player on the line or, if it pierces, all."""
    line_m = length(caster["mark_x_m"] - caster["x_m"], caster["mark_z_m"] - caster["z_m"])
    slope = (caster["mark_y_m"] - caster["y_m"]) / max(line_m, 1e-6)
    first, first_m = NOBODY, math.inf
    for seat in range(len(sim.players)):
        player = sim.players[seat]
        along_m = passes(caster, player, line_m, shot["radius_m"])
        if (
            along_m < first_m
            and abs(caster["y_m"] + slope * along_m - player["y_m"]) < LEVEL_M
            and can_strike(ground, body, player, shot["range_m"])
        ):
            if shot["pierces"]:
                hit(sim, caster, shot, seat, caster["dir_x"], caster["dir_z"], tick)
            else:
                first, first_m = seat, along_m
    if first != NOBODY:
        hit(sim, caster, shot, first, caster["dir_x"], caster["dir_z"], tick)


@kernel
def launch_projectile(
    sim: SimArrays, weapons: WeaponArrays, caster: Record, body: Record, ability: Record
) -> None:
    """Send a projectile along the line."""
    shot = next_shot(weapons)
    copy_place(caster, shot)
    shot["poly"], shot["y_m"] = poly_under(body), shot["y_m"] + EYE_M
    dx, dz = caster["mark_x_m"] - caster["x_m"], caster["mark_z_m"] - caster["z_m"]
    shot["left_m"] = point(shot, dx, caster["mark_y_m"] - caster["y_m"], dz)
    shot["enemy"], shot["look"] = caster["id"], ability["telegraph"]
    shot["speed_mps"], shot["radius_m"] = ability["speed_mps"], ability["radius_m"]
    shot["damage"], shot["applies"] = _damage(sim, caster, ability), ability["applies"]
    shot["damage_type"], shot["knockback_mps"] = ability["damage_type"], ability["knockback_mps"]
    shot["object"], shot["grab"] = caster["object"], ability["grab"]
    launch(sim, weapons)


@kernel
def hit_circle(ground: Ground, sim: SimArrays, caster: Record, ability: Record, tick: int) -> None:
    """Hit every player in the circle who is in sight of its middle."""
    x, y, z = np.float64(caster["mark_x_m"]), caster["mark_y_m"], np.float64(caster["mark_z_m"])
    poly, top = caster["mark_poly"], (x, y + EYE_M, z)
    for seat in range(len(sim.players)):
        player = sim.players[seat]
        dx, dz = player["x_m"] - x, player["z_m"] - z
        inside = max(length(dx, dz), abs(player["y_m"] - y)) <= ability["radius_m"]
        if in_play(player) and inside and in_sight(ground, poly, top, player["poly"], eye(player)):
            hit(sim, caster, ability, seat, dx, dz, tick)


@kernel
def hit(
    sim: SimArrays, caster: Record, ability: Record, seat: int, dx: float, dz: float, tick: int
) -> None:
    """Hurt a player, and push them along (dx, dz)."""
    damage = _damage(sim, caster, ability)
    caster["hit_seats"] |= 1 << seat
    if attack_player(sim, ability, ability["telegraph"], caster["id"], seat, damage, tick):
        shove(sim, seat, dx, dz, ability["knockback_mps"])


@inline_kernel
def _damage(sim: SimArrays, caster: Record, ability: Record) -> float:
    if caster["slot"] == NOBODY:  # The rules made it.
        return float(ability["damage"])
    return damage_dealt(sim, caster["slot"], ability["damage"] * caster["power"])


@kernel
def land_mark(
    ground: Ground, sim: SimArrays, caster: Record, body: Record, ability: Record, tick: int
) -> None:
    """Land a telegraph of the rules', for which all three records are stand-ins."""
    if ability["pierces"]:
        shoot(ground, sim, caster, body, ability, tick)
    else:
        hit_circle(ground, sim, caster, ability, tick)
