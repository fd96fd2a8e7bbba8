"""Marking a place, and then hitting whoever is still in it."""

import math

import numpy as np

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length
from hordehost_world.nav.sight import EYE_M, in_sight
from hordehost_world.sim import log
from hordehost_world.sim.aim import can_strike, eye, poly_under
from hordehost_world.sim.arms.flight import launch, next_shot, point
from hordehost_world.sim.arms.records import Arsenal
from hordehost_world.sim.damage import hurt_player, in_play, shove
from hordehost_world.sim.records import NOBODY, Scene

LEVEL_M = 2.0
"""A line misses a player who is further above or below it."""


@inline_kernel
def show(scene: Scene, actor: Record) -> None:
    actor["shown"] = 1
    log.report(scene, log.TELEGRAPHED, actor["id"], 0, 0, 0)


@inline_kernel
def hide(scene: Scene, actor: Record, landed: bool) -> None:
    if actor["shown"]:
        actor["shown"] = 0
        log.report(scene, log.TELEGRAPH_ENDED, actor["id"], int(landed), 0, 0)


@inline_kernel
def copy_place(source: Record, to: Record) -> None:
    to["poly"], to["x_m"], to["y_m"] = source["poly"], source["x_m"], source["y_m"]
    to["z_m"] = source["z_m"]


@inline_kernel
def mark(actor: Record, poly: int, x: float, y: float, z: float) -> None:
    actor["mark_poly"], actor["mark_x_m"], actor["mark_y_m"], actor["mark_z_m"] = poly, x, y, z


@kernel
def mark_shot(ground: Ground, actor: Record, player: Record, gap_m: float, range_m: float) -> None:
    """Draw a line through a player, and on to the first wall behind."""
    x, z, way_x, way_z = actor["x_m"], actor["z_m"], actor["way_x"], actor["way_z"]
    to_x, to_z = player["x_m"], player["z_m"]
    more_m = range_m - gap_m
    share, poly = cast(
        ground, player["poly"], to_x, to_z, to_x + way_x * more_m, to_z + way_z * more_m
    )
    line_m = gap_m + share * more_m
    y = actor["y_m"] + (player["y_m"] - actor["y_m"]) * line_m / max(gap_m, 1.0)
    mark(actor, poly, x + way_x * line_m, y, z + way_z * line_m)


@inline_kernel
def passes(actor: Record, player: Record, line_m: float, radius_m: float) -> float:
    """How far along the actor's line it comes nearest to a player, or infinity if it misses."""
    dx, dz = player["x_m"] - actor["x_m"], player["z_m"] - actor["z_m"]
    along_m = min(max(dx * actor["way_x"] + dz * actor["way_z"], 0.0), line_m)
    aside_m = length(dx - actor["way_x"] * along_m, dz - actor["way_z"] * along_m)
    return along_m if in_play(player) and aside_m <= radius_m else math.inf


@kernel
def shoot(
    ground: Ground, scene: Scene, actor: Record, body: Record, shot: Record, tick: int
) -> None:
    """Hit the first player on the line."""
    line_m = length(actor["mark_x_m"] - actor["x_m"], actor["mark_z_m"] - actor["z_m"])
    slope = (actor["mark_y_m"] - actor["y_m"]) / max(line_m, 1e-6)
    first, first_m = NOBODY, math.inf
    for seat in range(len(scene.players)):
        player = scene.players[seat]
        along_m = passes(actor, player, line_m, shot["radius_m"])
        if (
            along_m < first_m
            and abs(actor["y_m"] + slope * along_m - player["y_m"]) < LEVEL_M
            and can_strike(ground, body, player, shot["range_m"])
        ):
            first, first_m = seat, along_m
    if first != NOBODY:
        hit(scene, actor, shot, first, actor["way_x"], actor["way_z"], tick)


@kernel
def loose(scene: Scene, arsenal: Arsenal, actor: Record, body: Record, blow: Record) -> None:
    """Send a projectile along the line."""
    shot = next_shot(arsenal)
    copy_place(actor, shot)
    shot["poly"], shot["y_m"] = poly_under(body), shot["y_m"] + EYE_M
    dx, dz = actor["mark_x_m"] - actor["x_m"], actor["mark_z_m"] - actor["z_m"]
    shot["left_m"] = point(shot, dx, actor["mark_y_m"] - actor["y_m"], dz)
    shot["enemy"], shot["look"] = actor["id"], blow["telegraph"]
    shot["speed_mps"], shot["radius_m"] = blow["speed_mps"], blow["radius_m"]
    shot["damage"], shot["damage_type"] = blow["damage"] * actor["power"], blow["damage_type"]
    shot["knockback_mps"] = blow["knockback_mps"]
    launch(scene, arsenal)


@kernel
def burst(ground: Ground, scene: Scene, actor: Record, blow: Record, tick: int) -> None:
    """Hit every player in the circle who is in sight of its middle."""
    x, y, z = np.float64(actor["mark_x_m"]), actor["mark_y_m"], np.float64(actor["mark_z_m"])
    for seat in range(len(scene.players)):
        player = scene.players[seat]
        dx, dz = player["x_m"] - x, player["z_m"] - z
        if (
            in_play(player)
            and max(length(dx, dz), abs(player["y_m"] - y)) <= blow["radius_m"]
            and in_sight(ground, actor["mark_poly"], (x, y + EYE_M, z), player["poly"], eye(player))
        ):
            hit(scene, actor, blow, seat, dx, dz, tick)


@kernel
def hit(
    scene: Scene, actor: Record, blow: Record, seat: int, dx: float, dz: float, tick: int
) -> None:
    """Hurt a player, and push them along (dx, dz)."""
    if not scene.rules[0]["invulnerable"]:
        damage = blow["damage"] * actor["power"]
        if damage > 0.0:
            hurt_player(scene, seat, damage, blow["damage_type"], actor["id"], tick)
        shove(scene, seat, dx, dz, blow["knockback_mps"])
