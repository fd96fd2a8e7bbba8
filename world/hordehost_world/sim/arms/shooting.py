"""A player's shot, as the host judges it or as the game claims it."""

import math

from hordehost_protocol.events import CLAIM_FAULTS
from hordehost_protocol.wire.units import ANGLE_STEPS, TICK_STEPS
from hordehost_world.deterministic_math import direction, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import EYE_M
from hordehost_world.sim import log
from hordehost_world.sim.arms import magazine
from hordehost_world.sim.arms.flight import launch, next_shot, point, travel
from hordehost_world.sim.arms.reach import (
    ARC,
    NEAREST,
    RAY,
    gap_to_body_m,
    gather,
    is_exposed,
    muzzle,
)
from hordehost_world.sim.arms.records import HITSCAN, MELEE, PROJECTILE, Arsenal
from hordehost_world.sim.arms.rewind import depth, seen_at
from hordehost_world.sim.arms.wounds import explode, wound
from hordehost_world.sim.controls import FRACTION, PITCH, SEAT, SEEN_TICK, SLOT, TARGET, TIMES
from hordehost_world.sim.damage import is_living
from hordehost_world.sim.records import NOBODY, REFUSED, Scene

_WRONG_WEAPON, _TOO_MANY, _TOO_FAR, _HIDDEN = map(
    CLAIM_FAULTS.index, ("weapon", "count", "range", "sight")
)
_CLAIM_SLACK_S = 0.1
_CLAIM_SLACK_M = 0.5
"""A game has its own frame rate and hit boxes, so a claim may be this early and this far."""


@kernel
def fire(ground: Ground, scene: Scene, arsenal: Arsenal, row: Array, tick: int) -> None:
    """Shoot the weapon in hand, if it is ready."""
    player = scene.players[row[SEAT]]
    weapon = arsenal.weapons[player["weapon"]]
    if magazine.spend_round(player, weapon, 0.0, tick) != magazine.READY:
        return
    fired = _announce(scene, arsenal, row, tick)
    for pellet in range(weapon["pellets"]):
        shot = _draw(scene, arsenal, row, tick)
        if weapon["auto_aim"]:
            shot["lag_ticks"] = 0.0
        _aim(shot, player, weapon, row[PITCH], pellet, tick)
        if weapon["type"] == HITSCAN or weapon["type"] == MELEE:
            hit = _strike(ground, scene, arsenal, shot, tick)
        else:
            hit = _throw(ground, scene, arsenal, shot, tick)
        if scene.log[fired, 2] == NOBODY:
            scene.log[fired, 2] = hit


@inline_kernel
def _lag_ticks(row: Array, tick: int) -> float:
    """How far the screen was behind the last tick. A client that names no tick is not behind."""
    seen = row[SEEN_TICK] + row[FRACTION] / TICK_STEPS
    return float(max(tick - 1 - seen, 0.0)) if row[SEEN_TICK] else 0.0


@kernel
def _announce(scene: Scene, arsenal: Arsenal, row: Array, tick: int) -> int:
    """Log a shot that has hit nobody so far. Returns its row of the log."""
    weapon = arsenal.weapons[scene.players[row[SEAT]]["weapon"]]
    log.report(scene, log.FIRED, row[SEAT], NOBODY, weapon["name"], row[PITCH])
    log.append(scene, int(not weapon["auto_aim"] and _lag_ticks(row, tick) > depth(arsenal.trails)))
    return int(scene.log[0, 0])


@kernel
def _draw(scene: Scene, arsenal: Arsenal, row: Array, tick: int) -> Record:
    """A shot at the player's eye, with no way yet."""
    player, shot = scene.players[row[SEAT]], next_shot(arsenal)
    weapon = arsenal.weapons[player["weapon"]]
    shot["seat"], shot["weapon"], shot["look"] = row[SEAT], player["weapon"], weapon["name"]
    shot["poly"], shot["x_m"], shot["z_m"] = player["poly"], player["x_m"], player["z_m"]
    shot["y_m"] = player["y_m"] + max(player["lean_y_m"], 0.0) + EYE_M
    shot["lean_x_m"], shot["lean_z_m"] = player["lean_x_m"], player["lean_z_m"]
    shot["lag_ticks"] = min(_lag_ticks(row, tick), depth(arsenal.trails))
    shot["damage"] = weapon["damage"] * player["damage_boost"]
    shot["damage_type"], shot["knockback_mps"] = weapon["damage_type"], weapon["knockback_mps"]
    return shot


@inline_kernel
def _aim(shot: Record, player: Record, weapon: Record, pitch: int, pellet: int, tick: int) -> None:
    """Pellets fall evenly in a cone. A level aim stays level, since it stands for any height."""
    yaw, rise = player["yaw"] / ANGLE_STEPS, 0.0 if weapon["type"] == MELEE else pitch / ANGLE_STEPS
    if weapon["spread"] > 0.0:
        stream = (tick << 32) + (shot["seat"] << 24) + player["shots"]
        aside, up = direction(roll(stream, 2 * pellet))
        turns = weapon["spread"] * math.sqrt(roll(stream, 2 * pellet + 1))
        yaw, rise = yaw + aside * turns, rise + up * turns * (pitch != 0)
    (x, z), (y, run) = direction(yaw), direction(rise)
    shot["way_x"], shot["way_y"], shot["way_z"] = run * x, y, run * z


@inline_kernel
def _strike(ground: Ground, scene: Scene, arsenal: Arsenal, shot: Record, tick: int) -> int:
    """Hit at once, along a ray or in an arc. Returns the id of the first enemy, or `NOBODY`."""
    weapon = arsenal.weapons[shot["weapon"]]
    shape, most = (ARC, weapon["targets"]) if weapon["type"] == MELEE else (RAY, 1)
    shape = NEAREST if weapon["auto_aim"] else shape
    most += weapon["pierce"]
    count = gather(ground, scene, arsenal, shot, shape, weapon["range_m"], most, tick)
    for hit in arsenal.hits[:count]:
        wound(scene, arsenal, shot, hit["slot"], 1.0, tick)
    return int(scene.enemies[arsenal.hits[0]["slot"]]["id"]) if count else NOBODY


@kernel
def _throw(ground: Ground, scene: Scene, arsenal: Arsenal, shot: Record, tick: int) -> int:
    """Launch a projectile, or burst where the aim lands. Returns the id of whom that met."""
    weapon = arsenal.weapons[shot["weapon"]]
    if weapon["auto_aim"] or shot["way_y"] == 0.0:
        _assist(ground, scene, arsenal, shot, tick)
    shot["lean_x_m"] = shot["lean_z_m"] = 0.0  # A lean might reach through a wall.
    if weapon["type"] == PROJECTILE:
        shot["speed_mps"], shot["gravity_mps2"] = weapon["speed_mps"], weapon["gravity_mps2"]
        shot["radius_m"], shot["left_m"] = weapon["radius_m"], weapon["range_m"]
        launch(scene, arsenal)
        return NOBODY
    travel(ground, scene, arsenal, shot, weapon["range_m"], tick)
    hit = int(shot["struck"][0]) or NOBODY
    explode(ground, scene, arsenal, shot, tick)
    return hit


@inline_kernel
def _assist(ground: Ground, scene: Scene, arsenal: Arsenal, shot: Record, tick: int) -> None:
    """Aim at the middle of the enemy that a ray would hit, unless a level flight will do."""
    weapon = arsenal.weapons[shot["weapon"]]
    shape = NEAREST if weapon["auto_aim"] else RAY
    if not gather(ground, scene, arsenal, shot, shape, weapon["range_m"], 1, tick):
        return
    slot = arsenal.hits[0]["slot"]
    kind = scene.kinds[scene.enemies[slot]["kind"]]
    x, y, z = seen_at(scene, arsenal.trails, slot, shot["lag_ticks"], tick)
    dx, dz = x - shot["x_m"], z - shot["z_m"]
    dy = y + kind["lift_m"] + kind["height_m"] / 2.0 - shot["y_m"]
    if weapon["auto_aim"]:
        point(shot, dx, dy, dz)
    elif weapon["type"] != PROJECTILE or abs(dy) > EYE_M:
        point(shot, shot["way_x"], dy / max(length(dx, dz), 1e-3), shot["way_z"])


@kernel
def claim(
    ground: Ground, scene: Scene, arsenal: Arsenal, row: Array, hits: Array, tick: int
) -> None:
    """Take a shot that the game judged, with each of its `hits` that could have happened."""
    player = scene.players[row[SEAT]]
    weapon = arsenal.weapons[player["weapon"]]
    fault = _WRONG_WEAPON if not weapon["claims"] else magazine.READY
    if fault == magazine.READY and _is_too_many(weapon, hits):
        fault = _TOO_MANY
    if fault == magazine.READY:
        fault = magazine.spend_round(player, weapon, _CLAIM_SLACK_S / scene.rules[0]["dt_s"], tick)
    if fault != magazine.READY:
        _refuse(player, fault)
        return
    fired, shot = _announce(scene, arsenal, row, tick), _draw(scene, arsenal, row, tick)
    for index in range(len(hits)):
        slot, enemy_id = hits[index, SLOT], hits[index, TARGET]
        # One that is gone may well have been alive on the shooter's screen.
        if slot == NOBODY or scene.enemies[slot]["id"] != enemy_id:
            continue
        if not is_living(scene.enemies[slot]) or not _may_hit(
            ground, scene, arsenal, shot, slot, tick
        ):
            continue
        if scene.log[fired, 2] == NOBODY:
            scene.log[fired, 2] = enemy_id
        for _ in range(hits[index, TIMES]):
            if is_living(scene.enemies[slot]):
                wound(scene, arsenal, shot, slot, 1.0, tick)


@inline_kernel
def _is_too_many(weapon: Record, hits: Array) -> bool:
    total, most = 0, 0
    for index in range(len(hits)):
        total, most = total + hits[index, TIMES], max(most, hits[index, TIMES])
    each = weapon["targets"] if weapon["type"] == MELEE else weapon["pierce"] + 1
    return bool(most > weapon["pellets"] or total > weapon["pellets"] * each)


@inline_kernel
def _may_hit(
    ground: Ground, scene: Scene, arsenal: Arsenal, shot: Record, slot: int, tick: int
) -> bool:
    weapon, player = arsenal.weapons[shot["weapon"]], scene.players[shot["seat"]]
    kind = scene.kinds[scene.enemies[slot]["kind"]]
    at = seen_at(scene, arsenal.trails, slot, shot["lag_ticks"], tick)
    if gap_to_body_m(muzzle(shot), at, kind) > weapon["range_m"] + _CLAIM_SLACK_M:
        _refuse(player, _TOO_FAR)
    elif weapon["through_walls"] or is_exposed(ground, shot, scene.bodies[slot], kind, at, -1.0):
        return True
    else:
        _refuse(player, _HIDDEN)
    return False


@inline_kernel
def _refuse(player: Record, fault: int) -> None:
    player["claim_fault"] = fault
    player["news"] |= REFUSED
