"""What a player's hit does to an enemy, at once and over time."""

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.arms.reach import BALL, gather
from hordehost_world.sim.arms.records import Arsenal
from hordehost_world.sim.arms.rewind import centimetres, seen_at
from hordehost_world.sim.damage import hurt_enemy, is_living, push
from hordehost_world.sim.records import NOBODY, Scene


@kernel
def wound(scene: Scene, arsenal: Arsenal, shot: Record, slot: int, share: float, tick: int) -> None:
    """Hit an enemy with that share of a shot's damage and knockback."""
    enemy, body, weapon = scene.enemies[slot], scene.bodies[slot], arsenal.weapons[shot["weapon"]]
    if shot["seat"] != NOBODY:
        scene.players[shot["seat"]]["hits"] += 1
    hurt_enemy(scene, slot, shot["damage"] * share, shot["damage_type"], shot["seat"], tick)
    x, _, z = seen_at(scene, arsenal.trails, slot, shot["lag_ticks"], tick)
    push(body, x - shot["x_m"], z - shot["z_m"], shot["knockback_mps"] * share)
    if not (is_living(enemy) and len(arsenal.ailments)):
        return
    ailment = arsenal.ailments[slot]
    if ailment["id"] != enemy["id"]:
        ailment["id"], ailment["slow_tick"], ailment["burn_tick"] = enemy["id"], 0, 0
    if weapon["slow_ticks"]:
        _slow(scene, ailment, body, weapon, tick)
    if weapon["burn_ticks"]:
        _ignite(scene, ailment, shot, weapon, tick)


@kernel
def explode(ground: Ground, scene: Scene, arsenal: Arsenal, shot: Record, tick: int) -> None:
    """Burst where the shot is."""
    weapon = arsenal.weapons[shot["weapon"]]
    x, y, z = centimetres(shot["x_m"]), centimetres(shot["y_m"]), centimetres(shot["z_m"])
    log.report(scene, log.EXPLODED, shot["seat"], x, y, z)
    log.append(scene, shot["weapon"])
    shot["pierced"], blast_m = 0, weapon["blast_m"]
    count = gather(ground, scene, arsenal, shot, BALL, blast_m, weapon["targets"], tick)
    for hit in arsenal.hits[:count]:
        share = 1.0 - weapon["falloff"] * hit["gap_m"] / blast_m
        wound(scene, arsenal, shot, hit["slot"], share, tick)


@inline_kernel
def _slow(scene: Scene, ailment: Record, body: Record, weapon: Record, tick: int) -> None:
    """Slows do not add up. One that is at least as strong takes the place of the last."""
    if not ailment["slow_tick"]:
        ailment["full_speed_mps"] = body["speed_mps"]
    elif weapon["slow_share"] > ailment["slow_share"] + 1e-6:
        return
    ailment["slow_tick"], ailment["slow_share"] = tick + weapon["slow_ticks"], weapon["slow_share"]
    body["speed_mps"] = ailment["full_speed_mps"] * weapon["slow_share"]
    share = round(100.0 * weapon["slow_share"])
    log.report(scene, log.SLOWED, ailment["id"], share, ailment["slow_tick"], 0)


@inline_kernel
def _ignite(scene: Scene, ailment: Record, shot: Record, weapon: Record, tick: int) -> None:
    """The latest burn takes the place of the last, and keeps its beat."""
    if not ailment["burn_tick"]:
        ailment["pulse_tick"] = tick + weapon["pulse_ticks"]
    boost = 1.0 if shot["seat"] == NOBODY else scene.players[shot["seat"]]["damage_boost"]
    ailment["burn_tick"] = tick + weapon["burn_ticks"]
    ailment["burn_damage"] = weapon["burn_damage"] * boost
    ailment["burn_weapon"], ailment["burn_seat"] = shot["weapon"], shot["seat"]
    log.report(scene, log.BURNING, ailment["id"], weapon["burn_type"], ailment["burn_tick"], 0)


@kernel
def fester(scene: Scene, arsenal: Arsenal, tick: int) -> None:
    """Pulse the burns, and end the slows and burns whose time is up."""
    for slot in range(len(arsenal.ailments)):
        ailment, enemy = arsenal.ailments[slot], scene.enemies[slot]
        if ailment["id"] != enemy["id"] or not is_living(enemy):
            continue
        if 0 < ailment["slow_tick"] <= tick:
            ailment["slow_tick"], scene.bodies[slot]["speed_mps"] = 0, ailment["full_speed_mps"]
        if ailment["burn_tick"] and tick >= ailment["pulse_tick"]:
            weapon = arsenal.weapons[ailment["burn_weapon"]]
            ailment["pulse_tick"] = tick + weapon["pulse_ticks"]
            damage, seat = ailment["burn_damage"], ailment["burn_seat"]
            hurt_enemy(scene, slot, damage, weapon["burn_type"], seat, tick)
        if tick >= ailment["burn_tick"]:
            ailment["burn_tick"] = 0
