"""A charge: the rocking, the run and the coasting. Each step is swept, so it skips nothing."""

import math

from hordehost_world.crowd.step import sweep
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, height, length, sees
from hordehost_world.sim.damage import die
from hordehost_world.sim.records import NOBODY, Scene
from hordehost_world.sim.specials.telegraphs import LEVEL_M, copy_place, hit, mark, passes

_ROCKS = 3
"""How often it goes back and forth in one windup."""


@kernel
def mark_charge(
    ground: Ground, actor: Record, body: Record, charge: Record, gap_m: float, dt_s: float
) -> None:
    """Draw the line to where it will stop."""
    actor["run_m"], actor["struck"] = gap_m, 0
    coast_m = charge["speed_mps"] * dt_s * charge["coast_ticks"] / 2.0
    _glide(ground, actor, body, gap_m + coast_m)
    mark(actor, body["poly"], body["x_m"], body["y_m"], body["z_m"])
    copy_place(actor, body)


@kernel
def rock(ground: Ground, actor: Record, body: Record, charge: Record, tick: int) -> None:
    """It draws back and returns, so that it never nears its target before the line shows."""
    _, cosine = direction(_ROCKS * (actor["until_tick"] - tick) / charge["windup_ticks"])
    _glide(ground, actor, body, charge["rock_m"] * (cosine - 1.0) / 2.0)


@kernel
def run(
    ground: Ground, scene: Scene, actor: Record, body: Record, charge: Record, tick: int
) -> bool:
    """Go one tick further. Returns whether the charge is over."""
    step_m = charge["speed_mps"] * scene.rules[0]["dt_s"]
    if actor["run_m"] > 0.0:
        actor["run_m"] -= step_m
        actor["until_tick"] = tick + charge["coast_ticks"]
    else:
        step_m *= (actor["until_tick"] - tick + 0.5) / charge["coast_ticks"]
    left_m = length(actor["mark_x_m"] - actor["x_m"], actor["mark_z_m"] - actor["z_m"])
    free = _glide(ground, actor, body, min(step_m, left_m))
    _trample(ground, scene, actor, body, charge, tick)
    copy_place(body, actor)
    return not free or left_m <= step_m or (actor["run_m"] <= 0.0 and tick >= actor["until_tick"])


@kernel
def _glide(ground: Ground, actor: Record, body: Record, along_m: float) -> bool:
    """Put the body that far along the line from the actor's place. False if it meets a wall."""
    copy_place(actor, body)
    body["vx_mps"], body["vz_mps"] = actor["way_x"] * along_m, actor["way_z"] * along_m
    sweep(ground, body, 1.0)
    free = body["vx_mps"] != 0.0 or body["vz_mps"] != 0.0
    body["vx_mps"] = body["vz_mps"] = 0.0
    return bool(free)


@inline_kernel
def _trample(
    ground: Ground, scene: Scene, actor: Record, body: Record, charge: Record, tick: int
) -> None:
    """Hit, in the order that it met them, the players between the actor and its body."""
    line_m = length(body["x_m"] - actor["x_m"], body["z_m"] - actor["z_m"])
    while True:
        first, first_m = NOBODY, math.inf
        for seat in range(len(scene.players)):
            player = scene.players[seat]
            along_m = passes(actor, player, line_m, charge["radius_m"])
            fresh = not actor["struck"] >> seat & 1
            if fresh and along_m < first_m and _touches(ground, actor, player, along_m):
                first, first_m = seat, along_m
        if first == NOBODY:
            return
        actor["struck"] |= 1 << first
        hit(scene, actor, charge, first, actor["way_x"], actor["way_z"], tick)
        if charge["sacrifice"]:
            _glide(ground, actor, body, first_m)
            die(scene, scene.enemies[actor["slot"]], body, NOBODY, 0.0, tick)
            return


@kernel
def _touches(ground: Ground, actor: Record, player: Record, along_m: float) -> bool:
    """Whether no wall or floor parts a player from that point of the line."""
    x, z = actor["x_m"] + actor["way_x"] * along_m, actor["z_m"] + actor["way_z"] * along_m
    _, poly = cast(ground, actor["poly"], actor["x_m"], actor["z_m"], x, z)
    level = abs(height(ground, poly, x, z) - player["y_m"]) < LEVEL_M
    return level and sees(ground, poly, x, z, player["poly"], player["x_m"], player["z_m"])
