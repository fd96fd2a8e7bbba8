"""When a player's weapon can fire: its rate, its rounds, reloading and switching.

These go by the player's `weapon_clock`, so that controls which a stall has bunched up count as if
they had come on time.
"""

from hordehost_protocol.events import CLAIM_FAULTS
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.sim.records import DIRTY_WEAPON
from hordehost_world.sim.tables import UNLIMITED

READY = -1
TOO_SOON, EMPTY = map(CLAIM_FAULTS.index, ("rate", "ammo"))
_CARRY_TICKS = 0.999
"""What a shot is late by, up to this, comes off the next wait. So an interval need not be whole."""


@inline_kernel
def advance_clock(player: Record, config: Record, seen_tick: int, step: int, tick: int) -> None:
    """It follows the player's own time, but never passes the match's nor falls far behind."""
    oldest = tick - config["burst_ticks"] + 1
    player["weapon_clock"] = min(tick, max(player["weapon_clock"] + step, seen_tick, oldest))


@inline_kernel
def weapon_of(player: Record, table: Array, number: int) -> Record:
    """A weapon with this player's figures."""
    return table[player["first_weapon"] + number]


@inline_kernel
def in_hand(player: Record, table: Array) -> Record:
    return weapon_of(player, table, player["weapon"])


@inline_kernel
def next_ready(weapon: Record, ready: float, now: float) -> float:
    """When it can fire again, if it fires now and has been able to since `ready`."""
    return float(max(ready, now - _CARRY_TICKS) + weapon["interval_ticks"])


@kernel
def equip(player: Record, table: Array, number: int, tick: int) -> None:
    """Switching breaks off a reload, and does not cut short the wait after a shot."""
    if number != player["weapon"] and player["carried"] >> number & 1:
        player["weapon"], player["reloaded_tick"] = number, 0
        player["dirty"] |= DIRTY_WEAPON
        if not player["loaded"][number]:
            begin_reload(player, in_hand(player, table), tick)


@kernel
def begin_reload(player: Record, weapon: Record, tick: int) -> None:
    held = player["weapon"]
    wanted = player["loaded"][held] < weapon["magazine"] and player["spare"][held] != 0
    if wanted and not player["reloaded_tick"]:
        player["reloaded_clock"] = player["weapon_clock"] + weapon["reload_ticks"]
        player["reloaded_tick"] = tick + weapon["reload_ticks"]
        player["dirty"] |= DIRTY_WEAPON


@inline_kernel
def finish_reload(player: Record, weapon: Record, clock: float) -> None:
    if not player["reloaded_tick"] or clock < player["reloaded_clock"]:
        return
    held = player["weapon"]
    rounds = weapon["magazine"] - player["loaded"][held]
    if player["spare"][held] != UNLIMITED:
        rounds = min(rounds, player["spare"][held])
        player["spare"][held] -= rounds
    player["loaded"][held] += rounds
    player["reloaded_tick"] = 0
    player["dirty"] |= DIRTY_WEAPON


@kernel
def spend_round(player: Record, weapon: Record, slack_ticks: float, tick: int) -> int:
    """Count a shot and return `READY`, or else say why there can be none."""
    clock, held = player["weapon_clock"], player["weapon"]
    if clock + slack_ticks < player["ready_clock"]:
        return TOO_SOON
    finish_reload(player, weapon, clock + slack_ticks)
    rounds = player["loaded"] if weapon["magazine"] else player["spare"]
    if player["reloaded_tick"] or not rounds[held]:
        begin_reload(player, weapon, tick)
        return EMPTY
    player["ready_clock"] = next_ready(weapon, player["ready_clock"], clock)
    player["shots"] += 1
    if rounds[held] != UNLIMITED:
        rounds[held] -= 1
        player["dirty"] |= DIRTY_WEAPON
        if not rounds[held]:
            begin_reload(player, weapon, tick)
    return READY
