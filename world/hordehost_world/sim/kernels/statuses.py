"""Applying statuses, pulsing their damage and ending them. Rows are as in `status_effects`."""

import numpy as np

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.sim import log
from hordehost_world.sim.kernels import damage
from hordehost_world.sim.kernels.progress import note_progress
from hordehost_world.sim.kernels.status_effects import (
    MULTIPLIER_MAX,
    bits_of,
    can_move,
    multipliers,
)
from hordehost_world.sim.records import DIRTY_NEXT_SPEED, NOBODY, SimArrays
from hordehost_world.sim.status_tables import (
    BOOSTED,
    BURNING,
    EXTEND,
    REFRESH,
    SLOWED,
    SLOWEST,
    STACK,
)
from hordehost_world.sim.tables import NEVER

_SPEED_MAX_MPS = 100.0
_ROUND_TRIP_S = 0.5
"""For this long, a game may go on reporting poses at the speed that its player had."""


@inline_kernel
def apply_all(sim: SimArrays, row: int, applies: int, seat: int, enemy_id: int, tick: int) -> None:
    """Apply all the statuses of an attack, as that seat or that enemy."""
    while sim.config[0]["applied"][applies]["ticks"]:
        applied = sim.config[0]["applied"][applies]
        apply_status(sim, row, applied["status"], applied["ticks"], seat, enemy_id, tick)
        applies += 1


@inline_kernel
def lacks_any(sim: SimArrays, row: int, applies: int) -> bool:
    """Whether an attack would give a body a status that it does not have."""
    while sim.config[0]["applied"][applies]["ticks"]:
        status = sim.config[0]["statuses"][sim.config[0]["applied"][applies]["status"]]
        if not (bits_of(sim, row) | _refused_bits(sim, row)) >> status["column"] & 1:
            return True
        applies += 1
    return False


@kernel
def apply_status(
    sim: SimArrays, row: int, number: int, ticks: int, seat: int, enemy_id: int, tick: int
) -> bool:
    """Returns whether the body has it now. `seat` and `enemy_id` are who applies it, or NOBODY."""
    status = sim.config[0]["statuses"][number]
    column, bits = int(status["column"]), bits_of(sim, row)
    if _refused_bits(sim, row) >> column & 1:
        return False
    held = sim.statuses[row, column]
    if not bits >> column & 1:
        held["stacks"], held["ends_tick"] = 0, tick
        held["pulse_tick"] = tick + status["pulse_ticks"]
        _set_bits(sim, row, bits | int(np.int64(1) << column))  # The last bit is the sign.
    elif status["stacking"] == SLOWEST and status["speed"] > held["speed"] + 1e-6:
        return True
    held["row"], held["status"], held["seat"], held["enemy"] = row, number, seat, enemy_id
    held["ends_tick"] = _ends_tick(status, held["ends_tick"], ticks, tick)
    _add_stack(held, status)
    is_players_attack = seat != NOBODY and row >= len(sim.players)
    boost = sim.players[seat]["damage_boost"] if is_players_attack else 1.0
    held["pulse_damage"] = status["pulse_damage"] * held["stacks"] * boost
    _report(sim, held)
    take_effect(sim, row)
    return True


@inline_kernel
def _refused_bits(sim: SimArrays, row: int) -> int:
    if row < len(sim.players):
        return ~int(sim.config[0]["statuses_past_death"]) if _is_dead(sim.players[row]) else 0
    enemy = sim.enemies[row - len(sim.players)]
    return int(sim.kinds[enemy["kind"]]["immunities"]) if damage.is_living(enemy) else -1


@inline_kernel
def _is_dead(player: Record) -> bool:
    return bool(player["health"] <= 0.0 and not player["downed"])


@inline_kernel
def _set_bits(sim: SimArrays, row: int, bits: int) -> None:
    if row < len(sim.players):
        sim.players[row]["statuses"] = bits
        return
    enemy, body = sim.enemies[row - len(sim.players)], sim.bodies[row - len(sim.players)]
    if not enemy["statuses"]:
        enemy["full_speed_mps"] = body["speed_mps"]
    enemy["statuses"] = bits


@inline_kernel
def _ends_tick(status: Record, was_tick: int, ticks: int, tick: int) -> int:
    ends_tick = int(was_tick if status["stacking"] == EXTEND else tick) + int(ticks)
    if status["stacking"] == REFRESH or status["stacking"] == STACK:
        ends_tick = max(ends_tick, was_tick)
    return min(ends_tick, NEVER)


@inline_kernel
def _add_stack(held: Record, status: Record) -> None:
    if held["stacks"] == 0 or status["stacking"] != STACK:
        held["stacks"], held["speed"], held["damage"], held["damage_taken"] = 0, 1.0, 1.0, 1.0
    if held["stacks"] < status["max_stacks"]:
        held["stacks"] += 1
        held["speed"] = min(held["speed"] * status["speed"], MULTIPLIER_MAX)
        held["damage"] = min(held["damage"] * status["damage"], MULTIPLIER_MAX)
        held["damage_taken"] = min(held["damage_taken"] * status["damage_taken"], MULTIPLIER_MAX)


@kernel
def report_all(sim: SimArrays) -> int:
    """Log the statuses of all but corpses, for a snapshot. Returns how many rows that took."""
    for row in range(len(sim.statuses)):
        if row < len(sim.players) or damage.is_living(sim.enemies[row - len(sim.players)]):
            for column in range(sim.statuses.shape[1]):
                if bits_of(sim, row) >> column & 1:
                    _report(sim, sim.statuses[row, column])
    return log.take(sim)


@kernel
def _report(sim: SimArrays, held: Record) -> None:
    """Log a status as it now is. Clients are not told of boosts."""
    status, row = sim.config[0]["statuses"][held["status"]], held["row"]
    ends_tick = held["ends_tick"]
    if status["column"] == BOOSTED:
        return
    if row < len(sim.players):
        log.report(sim, log.PLAYER_STATUS, row, status["name"], held["stacks"], ends_tick)
        log.append(sim, held["enemy"])
        return
    enemy_id = sim.enemies[row - len(sim.players)]["id"]
    if status["column"] == SLOWED:
        log.report(sim, log.SLOWED, enemy_id, round(100.0 * held["speed"]), ends_tick, 0)
    elif status["column"] == BURNING:
        log.report(sim, log.BURNING, enemy_id, status["damage_type"], ends_tick, 0)
    else:
        log.report(sim, log.ENEMY_STATUS, enemy_id, status["name"], held["stacks"], ends_tick)
        log.append(sim, held["seat"])


@kernel
def end_statuses(sim: SimArrays, row: int, ending: int, tick: int) -> None:
    """End those of a body's statuses whose bits are set in `ending`."""
    bits = bits_of(sim, row)
    if not bits & ending:
        return
    for column in range(sim.statuses.shape[1]):
        if (bits & ending) >> column & 1:
            held = sim.statuses[row, column]
            # Clients end a weapon's slow or burn by themselves, once its time is up.
            is_news = column > BURNING or held["ends_tick"] > tick
            held["stacks"], held["ends_tick"] = 0, tick
            if is_news:
                _report(sim, held)
    _set_bits(sim, row, bits & ~ending)
    take_effect(sim, row)


@inline_kernel
def end_with_death(sim: SimArrays, seat: int, tick: int) -> None:
    """It waits for the next tick, or until they rise, so that rules can see what they died with."""
    if _is_dead(sim.players[seat]):
        end_statuses(sim, seat, ~int(sim.config[0]["statuses_past_death"]), tick)


@kernel
def take_effect(sim: SimArrays, row: int) -> None:
    """Bring all that is worked out from a body's statuses up to date."""
    config, (speed, dealt, _) = sim.config[0], multipliers(sim, row, 0)
    if row < len(sim.players):
        player = sim.players[row]
        player["speed_boost"], player["damage_boost"] = speed, dealt
        lost_mps = player["speed_mps"] - damage.own_speed_mps(config, player)
        if lost_mps != 0.0:
            damage.set_speed(config, player)
        if config["poses"] and lost_mps > 0.0 and player["speed_mps"] > 0.0:
            damage.allow_for_shove(config, player, lost_mps * _ROUND_TRIP_S)
        _note_next_speed(sim, row)
        return
    enemy, body = sim.enemies[row - len(sim.players)], sim.bodies[row - len(sim.players)]
    was_mps = body["speed_mps"]
    body["speed_mps"] = min(enemy["full_speed_mps"] * speed, _SPEED_MAX_MPS)
    if body["speed_mps"] > was_mps:  # Its route so far was not walked at this speed.
        enemy["check_m"] = 0.0
    if not can_move(config, enemy):
        body["vx_mps"] = body["vz_mps"] = 0.0


@kernel
def _note_next_speed(sim: SimArrays, seat: int) -> None:
    """Work out the next change of a player's speed, so that their client can predict it."""
    player, after_tick, speed_mps = sim.players[seat], NEVER, 0.0
    for column in range(sim.statuses.shape[1]):
        held = sim.statuses[seat, column]
        if player["statuses"] >> column & 1 and held["speed"] != 1.0:
            after_tick = min(after_tick, held["ends_tick"])
    if after_tick == NEVER or player["health"] <= 0.0:
        after_tick = 0
    else:
        speed_mps = sim.config[0]["player_speed_mps"] * multipliers(sim, seat, after_tick)[0]
    if after_tick != player["next_speed_tick"] or speed_mps != player["next_speed_mps"]:
        player["next_speed_tick"], player["next_speed_mps"] = after_tick, speed_mps
        player["dirty"] |= DIRTY_NEXT_SPEED


@inline_kernel
def update_statuses(sim: SimArrays, tick: int) -> None:
    """One tick for each body that has any. A corpse keeps its own, for rules to read."""
    seats = len(sim.players)
    for seat in range(seats):
        if sim.players[seat]["statuses"]:
            end_with_death(sim, seat, tick)
            _run_down(sim, seat, tick)
            _note_next_speed(sim, seat)
    for slot in range(len(sim.statuses) - seats):
        enemy = sim.enemies[slot]
        if enemy["statuses"] and damage.is_living(enemy):
            if not can_move(sim.config[0], enemy):
                _excuse_standing(enemy, sim.bodies[slot], sim.config[0]["dt_s"])
            _run_down(sim, seats + slot, tick)


@inline_kernel
def _excuse_standing(enemy: Record, body: Record, dt_s: float) -> None:
    """An enemy that cannot move is not stuck."""
    enemy["stall_tick"] += enemy["stall_tick"] != 0
    body["stuck_s"] = min(body["stuck_s"], dt_s)
    note_progress(enemy, body)


@kernel
def _run_down(sim: SimArrays, row: int, tick: int) -> None:
    """Pulse a body's damage over time, and then end the statuses whose time is up."""
    bits, ending = bits_of(sim, row), 0
    for column in range(sim.statuses.shape[1]):
        if not bits >> column & 1:
            continue
        held = sim.statuses[row, column]
        status = sim.config[0]["statuses"][held["status"]]
        if status["pulse_ticks"] and tick >= held["pulse_tick"]:
            held["pulse_tick"] = tick + status["pulse_ticks"]
            if _pulse_kills(sim, held, status["damage_type"], tick):
                return
        if tick >= held["ends_tick"]:
            ending |= 1 << column
    end_statuses(sim, row, ending, tick)


@inline_kernel
def _pulse_kills(sim: SimArrays, held: Record, damage_type: int, tick: int) -> bool:
    """Hurt the body. Returns whether that killed an enemy."""
    row, amount, seat = held["row"], held["pulse_damage"], held["seat"]
    if row >= len(sim.players):
        damage.hurt_enemy(sim, row - len(sim.players), amount, damage_type, seat, tick)
        return not damage.is_living(sim.enemies[row - len(sim.players)])
    if damage.in_play(sim.players[row]):
        damage.damage_player(sim, row, amount, damage_type, held["enemy"], seat, True, tick)
    return False
