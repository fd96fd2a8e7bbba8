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
from hordehost_world.sim.controls import FRACTION, PITCH, SEAT, SEEN_TICK, SLOT, TARGET, TIMES
from hordehost_world.sim.kernels.damage import is_living
from hordehost_world.sim.kernels.status_effects import can_fire
from hordehost_world.sim.kernels.weapons import magazine, targets
from hordehost_world.sim.kernels.weapons.hits import apply_hit, explode
from hordehost_world.sim.kernels.weapons.projectiles import launch, next_shot, point, travel
from hordehost_world.sim.kernels.weapons.rewind import depth, seen_at
from hordehost_world.sim.records import DIRTY_CLAIM, NOBODY, SimArrays, WeaponArrays
from hordehost_world.sim.tables import HITSCAN, MELEE, PROJECTILE

_WRONG_WEAPON, _TOO_MANY, _TOO_FAR, _HIDDEN = map(
    CLAIM_FAULTS.index, ("weapon", "count", "range", "sight")
)
_DISARMED = CLAIM_FAULTS.index("status")
_CLAIM_SLACK_S = 0.1
_CLAIM_SLACK_M = 0.5
"""A game has its own frame rate and hit boxes, so a claim may be this early and this far."""


@kernel
def fire(ground: Ground, sim: SimArrays, weapons: WeaponArrays, row: Array, tick: int) -> None:
    """Shoot the weapon in hand, if it is ready."""
    player = sim.players[row[SEAT]]
    weapon = weapons.table[player["weapon"]]
    if magazine.spend_round(player, weapon, 0.0, tick) != magazine.READY:
        return
    fired = _log_fired(sim, weapons, row, tick)
    for pellet in range(weapon["pellets"]):
        shot = _new_shot(sim, weapons, row, tick)
        if weapon["auto_aim"]:
            shot["lag_ticks"] = 0.0
        _aim(shot, player, weapon, row[PITCH], pellet, tick)
        if weapon["type"] == HITSCAN or weapon["type"] == MELEE:
            hit = _hit_at_once(ground, sim, weapons, shot, tick)
        else:
            hit = _launch_or_explode(ground, sim, weapons, shot, tick)
        if sim.log[fired, log.FIRED_HIT] == NOBODY:
            sim.log[fired, log.FIRED_HIT] = hit


@inline_kernel
def _lag_ticks(row: Array, tick: int) -> float:
    """How far the screen was behind the last tick. A client that names no tick is not behind."""
    seen = row[SEEN_TICK] + row[FRACTION] / TICK_STEPS
    return float(max(tick - 1 - seen, 0.0)) if row[SEEN_TICK] else 0.0


@kernel
def _log_fired(sim: SimArrays, weapons: WeaponArrays, row: Array, tick: int) -> int:
    """Log a shot that has hit nobody so far. Returns its row of the log."""
    weapon = weapons.table[sim.players[row[SEAT]]["weapon"]]
    log.report(sim, log.FIRED, row[SEAT], NOBODY, weapon["name"], row[PITCH])
    log.append(sim, int(not weapon["auto_aim"] and _lag_ticks(row, tick) > depth(weapons.history)))
    return int(sim.log[0, 0])


@kernel
def _new_shot(sim: SimArrays, weapons: WeaponArrays, row: Array, tick: int) -> Record:
    """A shot at the player's eye, with no direction yet."""
    player, shot = sim.players[row[SEAT]], next_shot(weapons)
    weapon = weapons.table[player["weapon"]]
    shot["seat"], shot["weapon"], shot["look"] = row[SEAT], player["weapon"], weapon["name"]
    shot["poly"], shot["x_m"], shot["z_m"] = player["poly"], player["x_m"], player["z_m"]
    shot["y_m"] = player["y_m"] + max(player["offset_y_m"], 0.0) + EYE_M
    shot["offset_x_m"], shot["offset_z_m"] = player["offset_x_m"], player["offset_z_m"]
    shot["lag_ticks"] = min(_lag_ticks(row, tick), depth(weapons.history))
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
    shot["dir_x"], shot["dir_y"], shot["dir_z"] = run * x, y, run * z


@inline_kernel
def _hit_at_once(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, shot: Record, tick: int
) -> int:
    """Hit at once, along a ray or in an arc. Returns the id of the first enemy, or `NOBODY`."""
    weapon = weapons.table[shot["weapon"]]
    shape, most = (targets.ARC, weapon["targets"]) if weapon["type"] == MELEE else (targets.RAY, 1)
    shape = targets.NEAREST if weapon["auto_aim"] else shape
    most += weapon["pierce"]
    count = targets.find_hits(ground, sim, weapons, shot, shape, weapon["range_m"], most, tick)
    for hit in weapons.hits[:count]:
        apply_hit(sim, weapons, shot, hit["slot"], 1.0, tick)
    return int(sim.enemies[weapons.hits[0]["slot"]]["id"]) if count else NOBODY


@kernel
def _launch_or_explode(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, shot: Record, tick: int
) -> int:
    """Launch a projectile, or burst where the aim lands. Returns the id of whom that met."""
    weapon = weapons.table[shot["weapon"]]
    if weapon["auto_aim"] or shot["dir_y"] == 0.0:
        _assist_aim(ground, sim, weapons, shot, tick)
    shot["offset_x_m"] = shot["offset_z_m"] = 0.0  # An offset might reach through a wall.
    if weapon["type"] == PROJECTILE:
        shot["speed_mps"], shot["gravity_mps2"] = weapon["speed_mps"], weapon["gravity_mps2"]
        shot["radius_m"], shot["left_m"] = weapon["radius_m"], weapon["range_m"]
        launch(sim, weapons)
        return NOBODY
    travel(ground, sim, weapons, shot, weapon["range_m"], tick)
    hit = int(shot["hit_ids"][0]) or NOBODY
    explode(ground, sim, weapons, shot, tick)
    return hit


@inline_kernel
def _assist_aim(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, shot: Record, tick: int
) -> None:
    """Aim at the middle of the enemy that a ray would hit, unless a level flight will do."""
    weapon = weapons.table[shot["weapon"]]
    shape = targets.NEAREST if weapon["auto_aim"] else targets.RAY
    if not targets.find_hits(ground, sim, weapons, shot, shape, weapon["range_m"], 1, tick):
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
    weapon = weapons.table[player["weapon"]]
    fault = _WRONG_WEAPON if not weapon["claims"] else magazine.READY
    fault = fault if can_fire(sim.config[0], player) else _DISARMED
    if fault == magazine.READY and _is_too_many(weapon, hits):
        fault = _TOO_MANY
    if fault == magazine.READY:
        fault = magazine.spend_round(player, weapon, _CLAIM_SLACK_S / sim.config[0]["dt_s"], tick)
    if fault != magazine.READY:
        _refuse(player, fault)
        return
    fired, shot = _log_fired(sim, weapons, row, tick), _new_shot(sim, weapons, row, tick)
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
    weapon, player = weapons.table[shot["weapon"]], sim.players[shot["seat"]]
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
