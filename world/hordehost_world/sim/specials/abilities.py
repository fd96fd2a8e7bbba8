"""An ability's course: choose, wind up, strike, recover. Death cancels it, and lights fuses."""

from hordehost_protocol.wire import state
from hordehost_world.crowd import SEEK, STILL
from hordehost_world.crowd.body import CROSSING, FLYING
from hordehost_world.deterministic_math import direction, heading
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length, sees
from hordehost_world.nav.sight import NO_POLY
from hordehost_world.sim.aim import can_strike
from hordehost_world.sim.arms.records import Arsenal
from hordehost_world.sim.records import BUSY, FREE, HOLD, Scene
from hordehost_world.sim.specials import charge, telegraphs
from hordehost_world.sim.specials.records import (
    BLAST,
    CHARGE,
    CHARGING,
    EXPLOSION,
    FUSED,
    READY,
    RECOVERING,
    SHELL,
    SHOT,
    SPENT,
    WINDING,
)

_NONE = -1


@kernel
def begin(ground: Ground, scene: Scene, actor: Record, abilities: Array, tick: int) -> None:
    """Of the abilities that can reach its target, wind up the one that has been ready longest."""
    enemy, body = scene.enemies[actor["slot"]], scene.bodies[actor["slot"]]
    player = scene.players[enemy["target"]]
    dx, dz = player["x_m"] - body["x_m"], player["z_m"] - body["z_m"]
    gap_m, chosen, ready_tick = length(dx, dz), _NONE, tick + 1
    for form in range(BLAST):
        ability = abilities[form]
        if (
            ability["windup_ticks"]
            and actor["ready_ticks"][form] < ready_tick
            and ability["min_range_m"] <= gap_m <= ability["range_m"]
            and _has_line(ground, enemy, body, player, form, ability["range_m"])
        ):
            chosen, ready_tick = form, actor["ready_ticks"][form]
    if chosen == _NONE:
        return
    if gap_m > 1e-3:
        body["facing"], actor["way_x"], actor["way_z"] = heading(dx, dz), dx / gap_m, dz / gap_m
    else:
        actor["way_x"], actor["way_z"] = direction(body["facing"])
    actor["phase"], actor["form"] = WINDING, chosen
    actor["until_tick"] = tick + abilities[chosen]["windup_ticks"]
    enemy["grip"], enemy["state"], body["mode"], body["stuck_s"] = BUSY, state.WINDING, STILL, 0.0
    _lock(ground, actor, body, player, abilities[chosen], gap_m, scene.rules[0]["dt_s"])
    _warn(scene, actor, abilities[chosen], tick)


@inline_kernel
def _has_line(
    ground: Ground, enemy: Record, body: Record, player: Record, form: int, range_m: float
) -> bool:
    if form != CHARGE:
        return bool(body["aim"] != CROSSING) and can_strike(ground, body, player, range_m)
    if enemy["behavior"] == HOLD or body["aim"] >= FLYING:
        return False
    x, z = player["x_m"], player["z_m"]
    return sees(ground, body["poly"], body["x_m"], body["z_m"], player["poly"], x, z)


@inline_kernel
def _lock(
    ground: Ground,
    actor: Record,
    body: Record,
    player: Record,
    ability: Record,
    gap_m: float,
    dt_s: float,
) -> None:
    """Fix the place. Nothing reads the target again, which is why stepping aside works."""
    telegraphs.copy_place(body, actor)
    if actor["form"] == CHARGE:
        charge.mark_charge(ground, actor, body, ability, gap_m, dt_s)
    elif actor["form"] == SHOT:
        telegraphs.mark_shot(ground, actor, player, gap_m, ability["range_m"])
    elif actor["form"] == SHELL:
        telegraphs.mark(actor, player["poly"], player["x_m"], player["y_m"], player["z_m"])
    else:
        _mark_body(actor, body)


@inline_kernel
def _mark_body(actor: Record, body: Record) -> None:
    poly = NO_POLY if body["aim"] >= FLYING else body["poly"]
    telegraphs.mark(actor, poly, body["x_m"], body["y_m"], body["z_m"])


@inline_kernel
def _warn(scene: Scene, actor: Record, ability: Record, tick: int) -> None:
    if not actor["shown"] and tick >= actor["until_tick"] - ability["warning_ticks"]:
        telegraphs.show(scene, actor)


@kernel
def carry_on(
    ground: Ground, scene: Scene, arsenal: Arsenal, actor: Record, ability: Record, tick: int
) -> None:
    """One tick of the ability that it has begun."""
    enemy, body = scene.enemies[actor["slot"]], scene.bodies[actor["slot"]]
    enemy["stall_tick"] += enemy["stall_tick"] != 0  # Its errand waits.
    if actor["phase"] == RECOVERING:
        if tick >= actor["until_tick"]:
            actor["phase"], enemy["grip"] = READY, FREE
            body["mode"] = STILL if enemy["behavior"] == HOLD else SEEK
        return
    # It is braced: knockback would take it off the line that players were shown.
    body["push_x_mps"] = body["push_z_mps"] = 0.0
    telegraphs.copy_place(actor, body)
    if actor["phase"] == CHARGING:
        if charge.run(ground, scene, actor, body, ability, tick) and enemy["state"] != state.DEAD:
            _recover(actor, enemy, ability, tick)
    elif tick < actor["until_tick"]:
        _warn(scene, actor, ability, tick)
        if ability["rock_m"] > 0.0:
            charge.rock(ground, actor, body, ability, tick)
    else:
        _release(ground, scene, arsenal, actor, ability, tick)


@inline_kernel
def _release(
    ground: Ground, scene: Scene, arsenal: Arsenal, actor: Record, ability: Record, tick: int
) -> None:
    enemy, body = scene.enemies[actor["slot"]], scene.bodies[actor["slot"]]
    telegraphs.hide(scene, actor, True)
    if actor["form"] == CHARGE:
        actor["phase"], enemy["state"] = CHARGING, state.CHARGING
        actor["run_m"] = max(actor["run_m"], 1e-3)
        return
    if actor["form"] == SHOT and ability["speed_mps"] > 0.0:
        telegraphs.loose(scene, arsenal, actor, body, ability)
    elif actor["form"] == SHOT:
        telegraphs.shoot(ground, scene, actor, body, ability, tick)
    else:
        telegraphs.burst(ground, scene, actor, ability, tick)
    _recover(actor, enemy, ability, tick)


@inline_kernel
def _recover(actor: Record, enemy: Record, ability: Record, tick: int) -> None:
    actor["phase"], enemy["state"] = RECOVERING, state.RECOVERING
    actor["until_tick"] = tick + ability["recovery_ticks"]
    actor["ready_ticks"][actor["form"]] = tick + ability["cooldown_ticks"]


@kernel
def lie_dead(ground: Ground, scene: Scene, actor: Record, abilities: Array, tick: int) -> None:
    """Call off what it had begun, then set off its kind's blast and its modifier's in turn."""
    if actor["phase"] != FUSED:
        telegraphs.hide(scene, actor, False)
        _light_fuse(scene, actor, abilities, BLAST, tick)
    elif tick >= actor["until_tick"]:
        telegraphs.hide(scene, actor, True)
        telegraphs.burst(ground, scene, actor, abilities[actor["form"]], tick)
        _light_fuse(scene, actor, abilities, actor["form"] + 1, tick)


@inline_kernel
def _light_fuse(scene: Scene, actor: Record, abilities: Array, form: int, tick: int) -> None:
    if form == BLAST and not abilities[BLAST]["windup_ticks"]:
        form = EXPLOSION
    if form > EXPLOSION or (form == EXPLOSION and not actor["explosive"]):
        actor["phase"] = SPENT
        return
    enemy, body = scene.enemies[actor["slot"]], scene.bodies[actor["slot"]]
    actor["phase"], actor["form"] = FUSED, form
    actor["until_tick"] = tick + abilities[form]["windup_ticks"]
    enemy["until_tick"] = max(enemy["until_tick"], actor["until_tick"] + 1)
    telegraphs.copy_place(body, actor)
    _mark_body(actor, body)
    telegraphs.show(scene, actor)
