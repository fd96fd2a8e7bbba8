"""Which weapon each bot holds, where it aims, and whether it fires."""

from hordehost_director.bots.records import NONE
from hordehost_protocol.wire import state
from hordehost_protocol.wire.state import ID, STATE, X, Y, Z
from hordehost_protocol.wire.units import ANGLE_STEPS, AXIS_STEPS
from hordehost_world.deterministic_math import direction, heading, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import EYE_M

_AIM_ERROR_TICKS = 4
_SWITCH_TICKS = 20
_BODY_M = 0.5
_LEAD_MAX_M = 4.0
_SURE_M = 0.2
"""A ray that passes this near to its target's middle ends there."""
_MATE_M = 0.75
"""A player's radius, and a step that they or the bot may take before the shot is judged."""
_FLOOR_M = 3.0


@kernel
def aim(
    table: Array,
    weapons: Array,
    figures: Array,
    bots: Array,
    turns: Array,
    tick: int,
) -> None:
    for index in range(len(bots)):
        bot, turn = bots[index], turns[index]
        turn["fire"] = turn["pitch"] = turn["equip"] = turn["reload"] = bot["is_masked"] = 0
        if turn["is_up"] and turn["target"] != NONE:
            row = turn["target"]
            gap_m = length(table[row, X] / 100.0 - bot["x"], table[row, Z] / 100.0 - bot["z"])
            _equip(weapons, bot, turn, gap_m, tick)
            weapon = weapons[bot["equipped"]]
            _track(table, weapon, bot, turn, tick)
            may_fire = bot["usable"] != 0 and not bot["holds_fire"] and not turn["equip"]
            if may_fire and gap_m <= bot["ranges_m"][bot["equipped"]]:
                if weapon["hurts_mates"]:
                    bot["is_masked"] = 1 + _mate_in_the_way(table, figures[0], weapon, bot, row)
                is_safe = not bot["is_masked"] and not _hurts_self(weapon, gap_m)
                turn["fire"] = is_safe and tick >= bot["ready_tick"]
        elif turn["is_up"]:
            bot["target_id"], turn["reload"] = 0, bot["may_reload"]
            if turn["move_x"] or turn["move_z"]:
                bot["yaw"] = _steps(heading(turn["move_x"], turn["move_z"]))
        turn["yaw"] = bot["yaw"]


@kernel
def _equip(weapons: Array, bot: Record, turn: Record, gap_m: float, tick: int) -> None:
    """Ask for the weapon that does the most at this range."""
    if 0 <= tick - bot["switch_tick"] < _SWITCH_TICKS and bot["usable"] >> bot["equipped"] & 1:
        return
    best, most = bot["equipped"], -1.0
    for index in range(len(weapons)):
        weapon = weapons[index]
        dps = weapon["dps"] * _BODY_M / max(_BODY_M, gap_m * weapon["spread"])
        dps = 0.0 if _hurts_self(weapon, gap_m) else dps
        if bot["usable"] >> index & 1 and gap_m <= bot["ranges_m"][index] and dps > most:
            best, most = index, dps
    if best != bot["equipped"]:
        turn["equip"], bot["switch_tick"] = best + 1, tick


@inline_kernel
def _hurts_self(weapon: Record, gap_m: float) -> bool:
    is_in_blast = gap_m < weapon["blast_m"] + _MATE_M and not weapon["is_swung"]
    return bool(weapon["hurts_self"] and is_in_blast)


@kernel
def _track(table: Array, weapon: Record, bot: Record, turn: Record, tick: int) -> None:
    row = turn["target"]
    x, z = table[row, X] / 100.0, table[row, Z] / 100.0
    if table[row, ID] != bot["target_id"]:
        # A bot that is already fighting turns to the next enemy sooner, and never starts over.
        if not bot["target_id"]:
            bot["ready_tick"] = tick + bot["reaction_ticks"]
        elif tick > bot["ready_tick"]:
            bot["ready_tick"] = tick + bot["reaction_ticks"] // 2
        bot["target_id"], bot["target_row"] = table[row, ID], row
        bot["target_x"], bot["target_z"] = x, z
    flight_ticks = length(x - bot["x"], z - bot["z"]) * weapon["ticks_per_m"]
    step_x, step_z = x - bot["target_x"], z - bot["target_z"]
    lead = min(flight_ticks, _LEAD_MAX_M / max(length(step_x, step_z), 1e-9))
    dx, dz = x + lead * step_x - bot["x"], z + lead * step_z - bot["z"]
    bot["target_x"], bot["target_z"] = x, z
    if not bot["poses"]:  # It shoots from where this tick's step takes it.
        share = bot["step_m"] / AXIS_STEPS
        dx, dz = dx - share * turn["move_x"], dz - share * turn["move_z"]
    rise_m = table[row, Y] / 100.0 + turn["mark_m"] - bot["y"] - EYE_M
    rise_m += weapon["drop_m"] * (length(dx, dz) * weapon["ticks_per_m"]) ** 2
    draw = 2 * (tick // _AIM_ERROR_TICKS)
    error = (roll(bot["seed"], draw) - roll(bot["seed"], draw + 1)) * bot["aim_error_turns"]
    bot["yaw"] = _steps(heading(dx, dz) + error)
    turn["pitch"] = _steps(heading(rise_m, length(dx, dz)))


@kernel
def _mate_in_the_way(table: Array, own: Record, weapon: Record, bot: Record, row: int) -> int:
    """The seat of a teammate whom a shot along its yaw could hurt, or NONE."""
    dx, dz = direction(bot["yaw"] / ANGLE_STEPS)
    at_x, at_z = table[row, X] / 100.0 - bot["x"], table[row, Z] / 100.0 - bot["z"]
    target_m = length(at_x, at_z)
    miss_m = abs(at_x * dz - at_z * dx) + weapon["spread"] * target_m
    is_sure = miss_m < _SURE_M and not (weapon["pierces"] or weapon["ticks_per_m"])
    # What misses flies on.
    reach_m = target_m if is_sure else weapon["carry_m"]
    for seat in range(min(own["seats"], len(table))):
        y = table[seat, Y] / 100.0
        is_apart = min(abs(y - bot["y"]), abs(y - table[row, Y] / 100.0)) > _FLOOR_M
        is_up = table[seat, ID] != 0 and table[seat, STATE] == state.PLAYER_ALIVE
        if seat == bot["seat"] or not is_up or is_apart:
            continue
        x, z = table[seat, X] / 100.0 - bot["x"], table[seat, Z] / 100.0 - bot["z"]
        ahead_m, aside_m = x * dx + z * dz, abs(x * dz - z * dx)
        if weapon["is_swung"]:
            is_hit = length(x, z) < max(weapon["carry_m"], weapon["blast_m"]) + _MATE_M
            is_hit &= weapon["blast_m"] > 0.0 or ahead_m > -_MATE_M
        else:
            # Bodies move while a projectile flies, by about this much for each of its metres.
            drift = bot["step_m"] * weapon["ticks_per_m"]
            wide_m = _MATE_M + ahead_m * (weapon["spread"] + drift / 2.0)
            is_hit = 0.0 < ahead_m < reach_m and aside_m < wide_m
            if weapon["blast_m"]:
                is_hit |= (
                    length(x - at_x, z - at_z) < weapon["blast_m"] + _MATE_M + drift * target_m
                )
        if is_hit:
            return seat
    return NONE


@inline_kernel
def _steps(turns: float) -> int:
    return round(turns * ANGLE_STEPS) % ANGLE_STEPS
