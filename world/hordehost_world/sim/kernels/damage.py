"""Hurting and healing enemies and players."""

import math

from hordehost_protocol.movement.sliding import KNOCKBACK_S
from hordehost_protocol.wire.state import DEAD, GRABBING
from hordehost_world.crowd import ABSENT
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.queries import length
from hordehost_world.sim import log, records
from hordehost_world.sim.kernels.status_effects import can_move, damage_taken, hundredths
from hordehost_world.sim.records import NEW_STATE, NOBODY, SHOVED, TOO_FAST, SimArrays
from hordehost_world.sim.tables import NEVER

_REWARD_MAX = 10_000_000.0
_SHOVE_S = 1.0
"""A game has this long, and the catch-up, to report where knockback carried its player."""
_SHOVES_KEPT = 3


@inline_kernel
def is_living(enemy: Record) -> bool:
    return bool(enemy["id"] != 0 and enemy["state"] != DEAD)


@inline_kernel
def in_play(player: Record) -> bool:
    """Whether a player can act, and be targeted and hurt."""
    return bool(player["health"] > 0.0 and not player["away"])


@inline_kernel
def push(body: Record, dx: float, dz: float, speed_mps: float) -> None:
    """Knock a player or an enemy back along (dx, dz)."""
    # The latest hit wins. Adding them up would fling a player across the map from a crowd.
    if speed_mps > 0.0:
        share = speed_mps / max(length(dx, dz), 1e-6)
        body["push_x_mps"], body["push_z_mps"] = dx * share, dz * share


@kernel
def note_move(player: Record, reason: int) -> None:
    """Have clients told of a player's exact place, which their own controls no longer give."""
    if reason >= TOO_FAST:
        player["placement"] += 1
        player["offset_x_m"] = player["offset_y_m"] = player["offset_z_m"] = 0.0
    if reason > TOO_FAST:
        player["push_x_mps"] = player["push_z_mps"] = 0.0
    player["move_reason"] = max(player["move_reason"], reason)
    player["dirty"] |= records.DIRTY_MOVEMENT


@inline_kernel
def own_speed_mps(config: Record, player: Record) -> float:
    if player["health"] > 0.0:
        return float(config["player_speed_mps"] * player["speed_boost"])
    return float(config["crawl_mps"]) if player["downed"] and can_move(config, player) else 0.0


@kernel
def set_speed(config: Record, player: Record) -> None:
    """Call it when a player falls or rises, or their statuses change."""
    was_mps = player["speed_mps"]
    player["speed_mps"] = own_speed_mps(config, player)
    # The catch-up that they had is worth more metres now.
    gain_mps = max(player["speed_mps"] - was_mps, 0.0)
    player["allowance_m"] += gain_mps * config["burst_ticks"] * config["dt_s"]
    note_move(player, NEW_STATE)


@kernel
def shove(sim: SimArrays, seat: int, dx: float, dz: float, speed_mps: float) -> None:
    """Knock back a player who is on their feet, and whom no enemy holds."""
    player = sim.players[seat]
    if speed_mps > 0.0 and player["health"] > 0.0 and not player["grabber"]:
        push(player, dx, dz, speed_mps)
        note_move(player, SHOVED)
        if sim.config[0]["poses"]:
            allow_for_shove(sim.config[0], player, speed_mps * KNOCKBACK_S)


@inline_kernel
def allow_for_shove(config: Record, player: Record, far_m: float) -> None:
    """A few can be on their way at once, but a game that ignores them cannot hoard them."""
    shoved_m = player["shoved_m"]
    player["allowance_m"] += far_m
    player["shoved_m"] = max(shoved_m, min(shoved_m + far_m, _SHOVES_KEPT * far_m))
    player["shoved_ticks"] = config["burst_ticks"] + int(_SHOVE_S / config["dt_s"])


@inline_kernel
def hurt_enemy(
    sim: SimArrays, slot: int, amount: float, damage_type: int, by: int, tick: int
) -> None:
    damage_enemy(sim, slot, amount, damage_type, by, NOBODY, True, tick)


@kernel
def damage_enemy(
    sim: SimArrays,
    slot: int,
    amount: float,
    damage_type: int,
    by: int,
    weak_point: int,
    may_wait: bool,
    tick: int,
) -> None:
    """What it does not resist lands now or, if that `may_wait`, once the rules have seen it."""
    enemy, row = sim.enemies[slot], len(sim.players) + slot
    taken = damage_taken(sim, row, sim.kinds[enemy["kind"]], amount, damage_type)
    if taken == 0.0 < amount:
        return
    if may_wait and sim.config[0]["defers_enemy_damage"]:
        log.report(sim, log.ENEMY_DAMAGE_DUE, enemy["id"], hundredths(taken), damage_type, by)
        log.append(sim, weak_point)
    else:
        land_on_enemy(sim, slot, taken, damage_type, by, weak_point, tick)


@kernel
def land_on_enemy(
    sim: SimArrays, slot: int, amount: float, damage_type: int, by: int, weak_point: int, tick: int
) -> None:
    enemy = sim.enemies[slot]
    enemy["hurt_by"] = by + records.HURT_BY_SEAT
    if enemy["state"] == GRABBING and by != NOBODY:
        help_victim(sim.players, enemy["id"], by, amount, 0.0)
    if enemy["shield"] > 0.0:
        absorbed = min(amount, enemy["shield"])
        set_shield(sim, enemy, enemy["shield"] - absorbed)
        amount -= absorbed
        if amount <= 0.0:
            return
    amount = min(amount, enemy["health"])
    enemy["health"] -= amount
    if weak_point != NOBODY:
        log.report(sim, log.WEAK_POINT_HIT, enemy["id"], weak_point, 0, 0)
    log.report(sim, log.ENEMY_DAMAGED, enemy["id"], round(amount * 100.0), damage_type, by)
    if by != NOBODY:
        sim.players[by]["damage"] += amount
    if enemy["health"] <= 0.0:
        reward = sim.kinds[enemy["kind"]]["reward"]
        for _ in range(enemy["modifiers"]):
            reward *= sim.config[0]["modifier_reward"]
        die(sim, enemy, sim.bodies[slot], by, min(reward, _REWARD_MAX), tick)


@kernel
def help_victim(players: Array, grabber: int, by: int, damage: float, shove_mps: float) -> None:
    """Count a hit on a grabber toward freeing its victim, unless it is the victim's own."""
    for seat in range(len(players)):
        player = players[seat]
        if player["grabber"] == grabber and seat != by:
            player["rescue_damage"] += damage
            player["rescue_mps"], player["rescuer"] = max(player["rescue_mps"], shove_mps), by


@kernel
def set_shield(sim: SimArrays, enemy: Record, points: float) -> None:
    enemy["shield"] = points
    log.report(sim, log.SHIELDED, enemy["id"], math.ceil(enemy["shield"]), 0, 0)


@kernel
def die(sim: SimArrays, enemy: Record, body: Record, by: int, reward: float, tick: int) -> None:
    enemy["state"], enemy["health"], enemy["shield"] = DEAD, 0.0, 0.0
    enemy["until_tick"] = tick + sim.config[0]["corpse_ticks"]
    body["mode"] = ABSENT
    log.report(sim, log.ENEMY_DIED, enemy["id"], by, round(reward * 100.0), 0)
    if by != NOBODY:
        player = sim.players[by]
        player["kills"] += 1
        player["score"] += reward
        player["dirty"] |= records.DIRTY_SCORE


@inline_kernel
def hurt_player(
    sim: SimArrays, seat: int, amount: float, damage_type: int, by: int, tick: int
) -> None:
    damage_player(sim, seat, amount, damage_type, by, NOBODY, True, tick)


@kernel
def damage_player(
    sim: SimArrays,
    seat: int,
    amount: float,
    damage_type: int,
    by: int,
    teammate: int,
    may_wait: bool,
    tick: int,
) -> None:
    """As `damage_enemy`. `by` is an enemy's id, and `teammate` a seat."""
    taken = damage_taken(sim, seat, sim.config[0], amount, damage_type)
    if taken == 0.0:
        return
    if may_wait and sim.config[0]["defers_player_damage"]:
        log.report(sim, log.PLAYER_DAMAGE_DUE, seat, hundredths(taken), damage_type, by)
        log.append(sim, teammate)
    else:
        land_on_player(sim, seat, taken, damage_type, by, teammate, tick)


@kernel
def land_on_player(
    sim: SimArrays, seat: int, amount: float, damage_type: int, by: int, teammate: int, tick: int
) -> None:
    player = sim.players[seat]
    amount = min(amount, player["health"])
    player["health"] -= amount
    if teammate != NOBODY:
        log.report(sim, log.FRIENDLY_FIRE, seat, teammate, 0, 0)
    log.report(sim, log.PLAYER_DAMAGED, seat, round(amount * 100.0), damage_type, by)
    player["damage_taken"] += amount
    if player["health"] > 0.0:
        return
    if sim.config[0]["bleed_ticks"]:
        player["downs"] += 1
        _fall(sim, player, 1, tick + sim.config[0]["bleed_ticks"])
        log.report(sim, log.PLAYER_DOWNED, seat, by, 0, 0)
    else:
        kill_player(sim, seat, by, tick)


@kernel
def kill_player(sim: SimArrays, seat: int, by: int, tick: int) -> None:
    player = sim.players[seat]
    player["deaths"] += 1
    _fall(sim, player, 0, tick + sim.config[0]["respawn_ticks"] if player["respawns"] else NEVER)
    log.report(sim, log.PLAYER_DIED, seat, by, 0, 0)


@kernel
def _fall(sim: SimArrays, player: Record, downed: int, ends_tick: int) -> None:
    player["downed"], player["ends_tick"] = downed, min(ends_tick, NEVER)
    player["reviver"], player["reviving_tick"] = NOBODY, 0
    player["push_x_mps"] = player["push_z_mps"] = player["shoved_m"] = 0.0
    player["offset_x_m"] = player["offset_y_m"] = player["offset_z_m"] = 0.0
    player["placement"] += 1
    player["dirty"] |= records.DIRTY_LIFE
    config = sim.config[0]
    set_speed(config, player)
    player["allowance_m"] = player["speed_mps"] * config["burst_ticks"] * config["dt_s"]


def heal(body: Record, amount: float, most: float) -> float:
    """Returns what a player or an enemy gained. Only Python calls this."""
    gained = max(min(amount, most - float(body["health"])), 0.0) if amount > 0 else 0.0
    body["health"] += gained
    return gained
