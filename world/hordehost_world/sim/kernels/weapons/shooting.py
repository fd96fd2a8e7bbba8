"""A shot: of any weapon from any origin, of the one in hand, or as the game claims it."""

import math
from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol.events import CLAIM_FAULTS
from hordehost_protocol.wire.units import ANGLE_STEPS, TICK_STEPS
from hordehost_world.deterministic_math import direction, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import EYE_M
from hordehost_world.nav.solid import Vector
from hordehost_world.sim import log
from hordehost_world.sim.controls import FRACTION, PITCH, SEAT, SEEN_TICK, SLOT, TARGET, TIMES
from hordehost_world.sim.kernels.damage import is_living
from hordehost_world.sim.kernels.line_of_fire import player_eye
from hordehost_world.sim.kernels.status_effects import can_fire
from hordehost_world.sim.kernels.weapons import magazine, targets
from hordehost_world.sim.kernels.weapons.friendly_fire import find_all_hits
from hordehost_world.sim.kernels.weapons.hits import apply_hit, explode, strike
from hordehost_world.sim.kernels.weapons.projectiles import launch, next_shot, point, travel
from hordehost_world.sim.kernels.weapons.rewind import seen_at
from hordehost_world.sim.records import DIRTY_CLAIM, NOBODY, SimArrays, WeaponArrays
from hordehost_world.sim.tables import HITSCAN, MELEE, PROJECTILE

_WRONG_WEAPON, _TOO_MANY, _TOO_FAR, _HIDDEN = map(
    CLAIM_FAULTS.index, ("weapon", "count", "range", "sight")
)
_DISARMED = CLAIM_FAULTS.index("status")
_CLAIM_SLACK_S = 0.1
_CLAIM_SLACK_M = 0.5
"""A game has its own frame rate and hit boxes, so a claim may be this early and this far."""


class Origin(NamedTuple):
    """Where a shot comes from, and whose it is."""

    poly: int
    at: Vector
    offset_m: tuple[float, float]
    """The x and z from there to where it is aimed from."""
    lag_ticks: float
    seat: int
    seed: int
    """Of its spread."""


class Aim(NamedTuple):
    """In turns. A `pitch` of exactly 0 stands for any height."""

    yaw: float
    pitch: float
    target: int
    """The slot of the enemy that `auto_aim` is to take as the nearest, or `NOBODY`."""


@kernel
def shoot(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    weapon: Record,
    origin: Origin,
    aim: Aim,
    ignored: Array,
    tick: int,
) -> int:
    """Fire any weapon once, through the enemies with the `ignored` ids.

    Returns the id of the first enemy that it hits at once, or `NOBODY`.
    """
    first = NOBODY
    for pellet in range(weapon["pellets"]):
        shot = _new_shot(sim, weapons, weapon, origin)
        for index in range(len(ignored)):
            shot["hit_ids"][index] = ignored[index]
        shot["pierced"], shot["pierce"] = len(ignored), len(ignored) + weapon["pierce"]
        if weapon["auto_aim"]:
            shot["lag_ticks"] = 0.0
        _aim(shot, weapon, aim, origin.seed, pellet)
        if weapon["type"] == HITSCAN or weapon["type"] == MELEE:
            hit = _hit_at_once(ground, sim, weapons, shot, weapon, aim.target, tick)
        else:
            hit = _launch_or_explode(ground, sim, weapons, shot, weapon, aim.target, tick)
        first = hit if first == NOBODY else first
    return first


@kernel
def fire(ground: Ground, sim: SimArrays, weapons: WeaponArrays, row: Array, tick: int) -> None:
    """Shoot the weapon in hand, if it is ready."""
    player = sim.players[row[SEAT]]
    weapon = magazine.in_hand(player, weapons.table)
    if magazine.spend_round(player, weapon, 0.0, tick) != magazine.READY:
        return
    fired = _log_fired(sim, weapon, row, tick)
    origin = origin_of(sim, row[SEAT], _lag_ticks(row, tick), tick)
    aim = Aim(player["yaw"] / ANGLE_STEPS, row[PITCH] / ANGLE_STEPS, NOBODY)
    hit = shoot(ground, sim, weapons, weapon, origin, aim, weapons.counts[:0], tick)
    sim.log[fired, log.FIRED_HIT] = hit


@inline_kernel
def _lag_ticks(row: Array, tick: int) -> float:
    """How far the screen was behind the last tick. A client that names no tick is not behind."""
    seen = row[SEEN_TICK] + row[FRACTION] / TICK_STEPS
    return float(max(tick - 1 - seen, 0.0)) if row[SEEN_TICK] else 0.0


@kernel
def _log_fired(sim: SimArrays, weapon: Record, row: Array, tick: int) -> int:
    """Log a shot that has hit nobody so far. Returns its row of the log."""
    is_late = not weapon["auto_aim"] and _lag_ticks(row, tick) > sim.config[0]["rewind_ticks"]
    log.report(sim, log.FIRED, row[SEAT], NOBODY, weapon["name"], row[PITCH])
    log.append(sim, int(is_late))
    return int(sim.log[0, 0])


@inline_kernel
def origin_of(sim: SimArrays, seat: int, lag_ticks: float, tick: int) -> Origin:
    player = sim.players[seat]
    poly: Any = np.int64(player["poly"])
    offset_m = player["offset_x_m"], player["offset_z_m"]
    lag_ticks = min(lag_ticks, float(sim.config[0]["rewind_ticks"]))
    seed = (tick << 32) + (int(seat) << 24) + int(player["shots"])
    return Origin(poly, player_eye(player), offset_m, lag_ticks, seat, seed)


@kernel
def _new_shot(sim: SimArrays, weapons: WeaponArrays, weapon: Record, origin: Origin) -> Record:
    """A shot with no direction yet."""
    shot, seat = next_shot(weapons), origin.seat
    shot["seat"], shot["weapon"], shot["look"] = seat, weapon["number"], weapon["name"]
    shot["poly"], shot["lag_ticks"] = origin.poly, origin.lag_ticks
    shot["x_m"], shot["y_m"], shot["z_m"] = origin.at
    shot["offset_x_m"], shot["offset_z_m"] = origin.offset_m
    boost = 1.0 if seat == NOBODY else sim.players[seat]["damage_boost"]
    shot["damage"] = weapon["damage"] * boost
    shot["damage_type"], shot["knockback_mps"] = weapon["damage_type"], weapon["knockback_mps"]
    shot["arc"], shot["through_walls"] = weapon["arc"], weapon["through_walls"]
    shot["blast_m"], shot["falloff"] = weapon["blast_m"], weapon["falloff"]
    shot["friendly_share"], shot["self_share"] = weapon["friendly_share"], weapon["self_share"]
    shot["targets"] = weapon["targets"]
    return shot


@inline_kernel
def _aim(shot: Record, weapon: Record, aim: Aim, seed: int, pellet: int) -> None:
    """Pellets fall evenly in a cone. A level aim stays level, since it stands for any height."""
    yaw = aim.yaw + weapon["fan"] * (pellet - (weapon["pellets"] - 1) / 2)
    rise = 0.0 if weapon["type"] == MELEE else aim.pitch
    if weapon["spread"] > 0.0:
        aside, up = direction(roll(seed, 2 * pellet))
        turns = weapon["spread"] * math.sqrt(roll(seed, 2 * pellet + 1))
        yaw, rise = yaw + aside * turns, rise + up * turns * (aim.pitch != 0.0)
    (x, z), (y, run) = direction(yaw), direction(rise)
    shot["dir_x"], shot["dir_y"], shot["dir_z"] = run * x, y, run * z
    is_assisted = weapon["auto_aim"] or weapon["type"] == MELEE or weapon["blast_m"] > 0.0
    shot["is_aimed"] = aim.pitch != 0.0 and not is_assisted


@inline_kernel
def _takes_target(sim: SimArrays, weapons: WeaponArrays, weapon: Record, target: int) -> bool:
    """Put the enemy that was chosen for `auto_aim` first in `hits`, if there is one."""
    weapons.hits[0]["slot"] = target
    return bool(weapon["auto_aim"] and target != NOBODY and is_living(sim.enemies[target]))


@inline_kernel
def _hit_at_once(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    shot: Record,
    weapon: Record,
    target: int,
    tick: int,
) -> int:
    """Hit at once, along a ray or in an arc. Returns the id of the first enemy, or `NOBODY`."""
    shape, most = (targets.ARC, weapon["targets"]) if weapon["type"] == MELEE else (targets.RAY, 1)
    shape = targets.NEAREST if weapon["auto_aim"] else shape
    most += weapon["pierce"]
    count, first = 1, NOBODY
    if most > 1 or not _takes_target(sim, weapons, weapon, target):
        count = find_all_hits(ground, sim, weapons, shot, shape, weapon["range_m"], most, tick)
    for hit in weapons.hits[:count]:
        strike(sim, weapons, shot, hit["slot"], 1.0, tick)
        if first == NOBODY and hit["slot"] >= 0:
            first = int(sim.enemies[hit["slot"]]["id"])
    return first


@kernel
def _launch_or_explode(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    shot: Record,
    weapon: Record,
    target: int,
    tick: int,
) -> int:
    """Launch a projectile, or burst where the aim lands. Returns the id of whom that met."""
    if weapon["auto_aim"] or (shot["dir_y"] == 0.0 and _may_tilt(sim, weapon, shot)):
        _assist_aim(ground, sim, weapons, shot, weapon, target, tick)
    shot["offset_x_m"] = shot["offset_z_m"] = 0.0  # An offset might reach through a wall.
    if weapon["type"] == PROJECTILE:
        shot["speed_mps"], shot["gravity_mps2"] = weapon["speed_mps"], weapon["gravity_mps2"]
        shot["radius_m"], shot["left_m"] = weapon["radius_m"], weapon["range_m"]
        launch(sim, weapons)
        return NOBODY
    first = int(shot["pierced"])
    travel(ground, sim, weapons, shot, weapon["range_m"], tick)
    hit = int(shot["hit_ids"][first])
    explode(ground, sim, weapons, shot, tick)
    return hit if hit > 0 else NOBODY


@inline_kernel
def _may_tilt(sim: SimArrays, weapon: Record, shot: Record) -> bool:
    """Whether `_assist_aim` could change a level shot. This is far cheaper than its ray."""
    if weapon["type"] != PROJECTILE or shot["lag_ticks"]:
        return True
    (x, y, z), margin_m = targets.muzzle(shot), targets.widest_m(sim.kinds) + 0.01
    for slot in range(len(sim.enemies)):
        body = sim.bodies[slot]
        if abs((body["x_m"] - x) * shot["dir_z"] - (body["z_m"] - z) * shot["dir_x"]) < margin_m:
            kind = sim.kinds[sim.enemies[slot]["kind"]]
            if abs(body["y_m"] + kind["lift_m"] + kind["height_m"] / 2.0 - y) > EYE_M - 0.01:
                return True
    return False


@inline_kernel
def _assist_aim(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    shot: Record,
    weapon: Record,
    target: int,
    tick: int,
) -> None:
    """Aim at the middle of the enemy that a ray would hit, unless a level flight will do."""
    shape = targets.NEAREST if weapon["auto_aim"] else targets.RAY
    if not (
        _takes_target(sim, weapons, weapon, target)
        or targets.find_hits(ground, sim, weapons, shot, shape, weapon["range_m"], 1, tick) > 0
    ):
        return
    slot = weapons.hits[0]["slot"]
    kind = sim.kinds[sim.enemies[slot]["kind"]]
    x, y, z = seen_at(sim, weapons.history, slot, shot["lag_ticks"], tick)
    dx, dz = x - shot["x_m"], z - shot["z_m"]
    dy = y + kind["lift_m"] + kind["height_m"] / 2.0 - shot["y_m"]
    if weapon["auto_aim"]:
        point(shot, dx, dy, dz)
    elif weapon["type"] != PROJECTILE or abs(dy) > EYE_M:
        point(shot, shot["dir_x"], dy / max(length(dx, dz), 1e-3), shot["dir_z"])


@kernel
def claim(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, row: Array, hits: Array, tick: int
) -> None:
    """Take a shot that the game judged, with each of its `hits` that could have happened."""
    player = sim.players[row[SEAT]]
    weapon = magazine.in_hand(player, weapons.table)
    fault = magazine.READY if weapon["claims"] and player["carried"] else _WRONG_WEAPON
    fault = fault if can_fire(sim.config[0], player) else _DISARMED
    if fault == magazine.READY and _is_too_many(weapon, hits):
        fault = _TOO_MANY
    if fault == magazine.READY:
        fault = magazine.spend_round(player, weapon, _CLAIM_SLACK_S / sim.config[0]["dt_s"], tick)
    if fault != magazine.READY:
        _refuse(player, fault)
        return
    fired = _log_fired(sim, weapon, row, tick)
    shot = _new_shot(sim, weapons, weapon, origin_of(sim, row[SEAT], _lag_ticks(row, tick), tick))
    for index in range(len(hits)):
        slot, enemy_id = hits[index, SLOT], hits[index, TARGET]
        # One that is gone may well have been alive on the shooter's screen.
        if slot == NOBODY or sim.enemies[slot]["id"] != enemy_id:
            continue
        if not is_living(sim.enemies[slot]) or not _may_hit(ground, sim, weapons, shot, slot, tick):
            continue
        if sim.log[fired, log.FIRED_HIT] == NOBODY:
            sim.log[fired, log.FIRED_HIT] = enemy_id
        for _ in range(hits[index, TIMES]):
            if is_living(sim.enemies[slot]):
                apply_hit(sim, weapons, shot, slot, 1.0, tick)


@inline_kernel
def _is_too_many(weapon: Record, hits: Array) -> bool:
    total, most = 0, 0
    for index in range(len(hits)):
        total, most = total + hits[index, TIMES], max(most, hits[index, TIMES])
    each = weapon["targets"] if weapon["type"] == MELEE else weapon["pierce"] + 1
    return bool(most > weapon["pellets"] or total > weapon["pellets"] * each)


@inline_kernel
def _may_hit(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, shot: Record, slot: int, tick: int
) -> bool:
    player = sim.players[shot["seat"]]
    weapon = magazine.in_hand(player, weapons.table)
    kind = sim.kinds[sim.enemies[slot]["kind"]]
    at = seen_at(sim, weapons.history, slot, shot["lag_ticks"], tick)
    if targets.gap_to_body_m(targets.muzzle(shot), at, kind) > weapon["range_m"] + _CLAIM_SLACK_M:
        _refuse(player, _TOO_FAR)
    elif weapon["through_walls"] or targets.is_exposed(
        ground, shot, sim.bodies[slot], kind, at, -1.0
    ):
        return True
    else:
        _refuse(player, _HIDDEN)
    return False


@inline_kernel
def _refuse(player: Record, fault: int) -> None:
    player["claim_fault"] = fault
    player["dirty"] |= DIRTY_CLAIM
