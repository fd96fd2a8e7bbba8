"""Which way each bot steps: along its route, out of danger, or clear of its teammates."""

import math

from hordehost_director.bots.records import NONE
from hordehost_protocol.wire import state
from hordehost_protocol.wire.state import ID, STATE, X, Z
from hordehost_protocol.wire.units import AXIS_STEPS
from hordehost_world.deterministic_math import direction, heading, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, height, length, slide

_DIRECTIONS, _ESCAPE_M, _ESCAPE_S = 12, 3.0, 0.15
_EVADING_REPLAN_S = 1.5
"""While it evades it waits this much longer for a new route, which would soon be stale too."""
_OPEN_M = 8.0
"""It prefers a way that is clear for so long, which keeps it out of corners."""
_BRUSH_M = 1.3
"""An enemy that it passes this near gets a hit in."""
_CROWD_CM = 1200
_TELEGRAPH_MARGIN_M = 0.4
_SPACING_M = 1.5
_HURRY_M = 4.0
"""Once it is this far from where it should be, shooting no longer slows it."""
_FLOOR_M = 1.0
_STUCK_M, _STUCK_S, _SIDESTEP_S = 0.3, 1.0, 0.4


@kernel
def steer(
    ground: Ground,
    table: Array,
    telegraphs: Array,
    figures: Array,
    bots: Array,
    turns: Array,
    tick: int,
) -> int:
    """Returns how many of them need a route."""
    needing = 0
    for index in range(len(bots)):
        bot, turn = bots[index], turns[index]
        turn["move_x"] = turn["move_z"] = turn["needs_route"] = 0
        if not turn["is_up"]:
            continue
        dx, dz = _direction(ground, table, telegraphs, figures[0], bot, turn, tick)
        is_shooting = turn["target"] != NONE and bot["usable"] != 0 and not bot["holds_fire"]
        is_late = turn["urge"] > 1.0 and turn["roam_m"] < -_HURRY_M
        pace = bot["pace"] if is_shooting and not is_late else 1.0
        turn["move_x"], turn["move_z"] = (
            round(dx * pace * AXIS_STEPS),
            round(dz * pace * AXIS_STEPS),
        )
        if bot["poses"]:
            step_m, bot["placed"] = pace * bot["step_m"], 1
            bot["poly"], bot["x"], bot["y"], bot["z"] = slide(
                ground, bot["poly"], bot["x"], bot["z"], dx * step_m, dz * step_m
            )
        needing += turn["needs_route"]
    return needing


@kernel
def _direction(
    ground: Ground,
    table: Array,
    telegraphs: Array,
    own: Record,
    bot: Record,
    turn: Record,
    tick: int,
) -> tuple[float, float]:
    x, z, dx, dz = bot["x"], bot["z"], 0.0, 0.0
    if bot["is_walking"]:
        dx, dz = _walk(ground, bot, turn, tick)
    if turn["threat_m"] < turn["caution_m"] or _danger(telegraphs, bot, x, z, tick) > 0.0:
        if not 0 <= tick - bot["escape_tick"] < _ESCAPE_S * own["tick_rate"] - 0.5:
            _choose_escape(ground, table, telegraphs, own["seats"], bot, turn, dx, dz, tick)
        bot["check_tick"] = tick
        turn["needs_route"] &= tick >= bot["replan_tick"] + _EVADING_REPLAN_S * own["tick_rate"]
        return bot["escape_x"], bot["escape_z"]
    if _is_stuck(bot, own["tick_rate"], tick):
        bot["escape_x"], bot["escape_z"] = direction(roll(bot["seed"] + 3, tick))
        bot["sidestep_tick"], bot["corners"] = tick + round(_SIDESTEP_S * own["tick_rate"]), 0
    if tick < bot["sidestep_tick"]:
        dx, dz = bot["escape_x"], bot["escape_z"]
    elif not bot["is_walking"]:
        dx, dz = _spread_out(table, own["seats"], bot, turn)
    if _danger(telegraphs, bot, x + dx * bot["step_m"], z + dz * bot["step_m"], tick) > 0.0:
        bot["check_tick"] = tick
        return 0.0, 0.0
    return dx, dz


@kernel
def _walk(ground: Ground, bot: Record, turn: Record, tick: int) -> tuple[float, float]:
    """Straight to its goal if it can, and else along its route."""
    x, z, to_x, to_z = bot["x"], bot["z"], bot["goal_x"], bot["goal_z"]
    gap_m = length(to_x - x, to_z - z)
    share, last = cast(ground, bot["poly"], x, z, to_x, to_z)
    rise_m = height(ground, last, x + share * (to_x - x), z + share * (to_z - z)) - bot["goal_y"]
    if (1.0 - share) * gap_m <= turn["slack_m"] and abs(rise_m) < _FLOOR_M:
        bot["corners"] = 0
        return _toward(bot, to_x, to_z)
    while bot["corners"] and _has_rounded(ground, bot):
        bot["corners"] -= 1
    has_moved = length(to_x - bot["end_x"], to_z - bot["end_z"]) > max(2.0, 0.25 * gap_m)
    is_stale = not bot["corners"] or has_moved or tick >= bot["expiry_tick"]
    if not is_stale and tick % 4 == 0:  # A door may have shut, or it may have been driven aside.
        is_stale = not _sees_corner(ground, bot, bot["corners"] - 1, 0.5)
    turn["needs_route"] = is_stale and tick >= bot["replan_tick"]
    if not bot["corners"]:
        return 0.0, 0.0
    return _toward(bot, bot["corner_x"][bot["corners"] - 1], bot["corner_z"][bot["corners"] - 1])


@inline_kernel
def _has_rounded(ground: Ground, bot: Record) -> bool:
    """It turns a little short of each corner, which forgives some lag."""
    corner = bot["corners"] - 1
    gap_m = length(bot["corner_x"][corner] - bot["x"], bot["corner_z"][corner] - bot["z"])
    if gap_m <= 0.6 * bot["step_m"]:
        return True
    return corner > 0 and gap_m < 1.0 and _sees_corner(ground, bot, corner - 1, 0.0)


@kernel
def _sees_corner(ground: Ground, bot: Record, corner: int, slack_m: float) -> bool:
    x, z = bot["corner_x"][corner], bot["corner_z"][corner]
    share = cast(ground, bot["poly"], bot["x"], bot["z"], x, z)[0]
    return (1.0 - share) * length(x - bot["x"], z - bot["z"]) <= slack_m


@inline_kernel
def _toward(bot: Record, x: float, z: float) -> tuple[float, float]:
    dx, dz = x - bot["x"], z - bot["z"]
    gap_m = max(length(dx, dz), bot["step_m"], 1e-9)
    return dx / gap_m, dz / gap_m


@inline_kernel
def _is_stuck(bot: Record, tick_rate: int, tick: int) -> bool:
    """One that waits at what bars its way is not."""
    is_waiting = bot["task"] == bot["barred_task"] and tick < bot["barred_tick"]
    moved_m = length(bot["x"] - bot["check_x"], bot["z"] - bot["check_z"])
    is_fine = is_waiting or not bot["is_walking"] or moved_m >= min(_STUCK_M, bot["step_m"] * 3.0)
    is_due = tick - bot["check_tick"] >= _STUCK_S * tick_rate
    if is_fine or is_due:
        bot["check_x"], bot["check_z"], bot["check_tick"] = bot["x"], bot["z"], tick
    return is_due and not is_fine


@kernel
def _spread_out(table: Array, seats: int, bot: Record, turn: Record) -> tuple[float, float]:
    """A step away from a teammate, so that one shell hits just one, or to get a clear shot."""
    x, z, target = bot["x"], bot["z"], turn["target"]
    mate, mate_m = NONE, math.inf
    for seat in range(min(seats, len(table))):
        gap_m = length(table[seat, X] / 100.0 - x, table[seat, Z] / 100.0 - z)
        is_up = table[seat, ID] != 0 and table[seat, STATE] == state.PLAYER_ALIVE
        if is_up and seat != bot["seat"] and gap_m < mate_m:
            mate, mate_m = seat, gap_m
    if bot["is_masked"] and target != NONE:
        mate = bot["is_masked"] - 1
    elif mate_m > _SPACING_M or turn["roam_m"] < _SPACING_M:
        return 0.0, 0.0
    away_x, away_z = x - table[mate, X] / 100.0, z - table[mate, Z] / 100.0
    if target == NONE:
        return direction(heading(away_x, away_z) if mate_m > 0.1 else roll(bot["seed"], 0))
    dx, dz = direction(heading(table[target, X] / 100.0 - x, table[target, Z] / 100.0 - z) + 0.25)
    side_m = away_x * dx + away_z * dz + 0.02 * (bot["seat"] - mate)
    return (dx, dz) if side_m > 0.0 else (-dx, -dz)


@kernel
def _choose_escape(
    ground: Ground,
    table: Array,
    telegraphs: Array,
    seats: int,
    bot: Record,
    turn: Record,
    wanted_x: float,
    wanted_z: float,
    tick: int,
) -> None:
    """The direction that best leaves the telegraphs, then the enemies, and keeps to its task."""
    x, z, best = bot["x"], bot["z"], -math.inf
    last_x, last_z, bot["escape_tick"] = bot["escape_x"], bot["escape_z"], tick
    crowd_x, crowd_z = _crowd(table, seats, bot)
    for index in range(_DIRECTIONS):
        dx, dz = direction(index / _DIRECTIONS)
        open_m = _OPEN_M * cast(ground, bot["poly"], x, z, x + dx * _OPEN_M, z + dz * _OPEN_M)[0]
        walk_m = min(open_m, _ESCAPE_M)
        to_x, to_z = x + dx * walk_m, z + dz * walk_m
        score = _safety(turn, x, z, dx, dz, walk_m) + 0.15 * open_m
        pull = turn["urge"] * (dx * wanted_x + dz * wanted_z) - (dx * crowd_x + dz * crowd_z)
        score += (pull + 0.3 * (dx * last_x + dz * last_z)) * walk_m / _ESCAPE_M
        if not bot["is_walking"] and turn["urge"]:
            further_m = length(to_x - bot["goal_x"], to_z - bot["goal_z"]) - turn["roam_m"]
            further_m -= length(x - bot["goal_x"], z - bot["goal_z"])
            score -= 0.3 * turn["urge"] * max(further_m, 0.0)
        for share in (0.33, 1.0):
            along_m = share * walk_m
            score -= 10.0 * _danger(telegraphs, bot, x + dx * along_m, z + dz * along_m, tick)
        if score > best:
            bot["escape_x"], bot["escape_z"], best = dx, dz, score


@inline_kernel
def _safety(turn: Record, x: float, z: float, dx: float, dz: float, walk_m: float) -> float:
    """The gap to the nearest enemy at the end of a walk, less much for each that it brushes."""
    least, brushes = 100.0 * 100.0, 0.0
    for place in range(turn["near"]):
        to_x, to_z = turn["near_x"][place] - x, turn["near_z"][place] - z
        ahead_m, aside_m = to_x * dx + to_z * dz, abs(to_x * dz - to_z * dx)
        least = min(least, (ahead_m - walk_m) ** 2 + aside_m**2)
        if 0.0 < ahead_m < walk_m + _BRUSH_M:
            brushes += max(0.0, _BRUSH_M - aside_m)
    return math.sqrt(least) - 2.0 * brushes


@kernel
def _crowd(table: Array, seats: int, bot: Record) -> tuple[float, float]:
    """Where most of the enemies around it are. Its length nears 3 as they grow one-sided."""
    x_cm, z_cm = round(bot["x"] * 100), round(bot["z"] * 100)
    sum_x = sum_z = total = 0.0
    for row in range(seats, len(table)):
        dx, dz = table[row, X] - x_cm, table[row, Z] - z_cm
        key = dx * dx + dz * dz
        if key < _CROWD_CM**2 and table[row, ID] != 0 and table[row, STATE] != state.DEAD:
            weight = 1.0 - key / _CROWD_CM**2
            sum_x, sum_z, total = sum_x + dx * weight, sum_z + dz * weight, total + weight
    scale = 3.0 / (0.5 * _CROWD_CM * (total + 4.0))
    return sum_x * scale, sum_z * scale


@kernel
def _danger(telegraphs: Array, bot: Record, x: float, z: float, tick: int) -> float:
    """How deep a point is in the telegraphs that this bot has noticed, in metres."""
    depth_m = 0.0
    for telegraph in telegraphs:
        if tick < telegraph["tick"] + bot["reaction_ticks"]:
            continue
        dx, dz = telegraph["x1"] - telegraph["x0"], telegraph["z1"] - telegraph["z0"]
        to_x, to_z = x - telegraph["x0"], z - telegraph["z0"]
        along = min(max((to_x * dx + to_z * dz) / max(dx * dx + dz * dz, 1e-9), 0.0), 1.0)
        gap_m = length(to_x - along * dx, to_z - along * dz)
        inside_m = telegraph["radius_m"] + _TELEGRAPH_MARGIN_M - gap_m
        if inside_m > 0.0 and roll(bot["seed"] + 1, telegraph["tick"]) < bot["dodge_chance"]:
            depth_m += inside_m
    return depth_m
