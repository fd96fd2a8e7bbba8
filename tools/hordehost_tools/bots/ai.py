"""What bots do on one tick, as one kernel. They see the state table, as any client does.

All of it is in one file, since numba would not notice an edit to a callee in another.
"""

import math

import numpy as np

from hordehost_protocol.wire import state
from hordehost_protocol.wire.state import ID, KIND, STATE, X, Y, Z
from hordehost_protocol.wire.units import ANGLE_STEPS, AXIS_STEPS
from hordehost_world.deterministic_math import direction, heading, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length, nearest, sees, slide
from hordehost_world.nav.sight import EYE_M, NO_POLY, in_sight

NONE = -1
CORNERS_MAX = 16
BOT = np.dtype(
    [
        ("seat", "i8"),
        ("seed", "i8"),
        ("reaction_ticks", "i8"),
        ("aim_error_turns", "f8"),
        ("flee_m", "f8"),
        ("pace", "f8"),
        ("dodge_chance", "f8"),
        ("step_m", "f8"),
        ("revive_m", "f8"),
        ("poses", "i8"),  # It moves itself, and tells the host where it is.
        ("placed", "i8"),  # With poses: its own position is valid.
        ("equipped", "i8"),  # The row of its weapon.
        ("usable", "i8"),  # A bit for each weapon that it carries and has rounds for.
        ("range_m", "f8"),  # The longest range of those.
        ("may_reload", "i8"),
        ("switch_tick", "i8"),
        ("poly", "i8"),  # Where it stands.
        ("x", "f8"),
        ("y", "f8"),
        ("z", "f8"),
        ("target_id", "i8"),
        ("target_row", "i8"),
        ("target_x", "f8"),  # Where that was a tick ago.
        ("target_z", "f8"),
        ("ready_tick", "i8"),  # When it has reacted to that target.
        ("escape_x", "f8"),  # The escape direction that it last chose.
        ("escape_z", "f8"),
        ("escape_tick", "i8"),
        ("goal_row", "i8"),  # The row that it walks to, or NONE to wander.
        ("needs_path", "i8"),  # It wants a route, which `TeamController` then finds.
        ("replan_tick", "i8"),
        ("corners", "i8"),  # The route is the first so many of these, the next one last.
        ("corner_x", "f8", CORNERS_MAX),
        ("corner_z", "f8", CORNERS_MAX),
    ]
)
TELEGRAPH = np.dtype(
    [("x0", "f8"), ("z0", "f8"), ("x1", "f8"), ("z1", "f8"), ("radius_m", "f8"), ("tick", "i8")]
)
"""Covers all within `radius_m` of a line, since `tick`."""
WEAPON_STATS = np.dtype(
    [
        ("range_m", "f8"),
        ("dps", "f8"),  # Damage a second, if all hits.
        ("spread", "f8"),  # How far a shot strays in a metre.
        ("ticks_per_m", "f8"),  # Of a projectile's flight.
        ("drop_m", "f8"),  # How far it falls in its first tick.
    ]
)
MOVE_X, MOVE_Z, YAW, FIRE, PITCH, EQUIP, RELOAD, REVIVE = range(8)
CONTROL_COLUMNS = 8

_GROUNDED_M = 0.05
_ESCAPE_DIRECTIONS, _ESCAPE_M, _ESCAPE_TICKS = 12, 3.0, 3
_TELEGRAPH_MARGIN_M = 0.4
_SIGHT_CHECKS_MAX = 6
_TARGET_HYSTERESIS_M = 1.5
"""It keeps its target unless another is this much nearer."""
_AIM_ERROR_TICKS = 4
_SWITCH_TICKS = 20
_BODY_M = 0.5
_SPACING_M = 1.5
_LEAD_MAX_M = 4.0


@kernel
def think(
    ground: Ground,
    table: Array,
    seats: int,
    middles_m: Array,
    weapons: Array,
    telegraphs: Array,
    bots: Array,
    all_controls: Array,
    tick: int,
) -> int:
    """Write a row of `all_controls` for each bot. Returns how many need a path.

    `middles_m` has how far above its position each kind's middle is, by the code of its name.
    """
    needing_paths = 0
    for index in range(len(bots)):
        bot, controls = bots[index], all_controls[index]
        yaw = controls[YAW]
        controls[:] = bot["needs_path"] = 0
        controls[YAW] = yaw
        if bot["seat"] >= len(table) or table[bot["seat"], STATE] != state.PLAYER_ALIVE:
            bot["corners"] = bot["target_id"] = bot["placed"] = 0
            continue
        if not bot["placed"]:
            bot["poly"], bot["x"], bot["y"], bot["z"] = locate(ground, table, bot["seat"])
        closest, gap_m = _next_nearest(table, seats, bot["x"], bot["z"], -1.0, NONE)
        target = _choose_target(ground, table, seats, middles_m, bot, closest, gap_m)
        dx, dz = _move(ground, table, seats, telegraphs, bot, controls, closest, target, tick)
        _step(ground, bot, controls, dx, dz, 1.0 if target == NONE else bot["pace"])
        if target != NONE:
            _equip(weapons, bot, controls, _gap_m(table, target, bot["x"], bot["z"]), tick)
            _shoot(table, middles_m, weapons[bot["equipped"]], bot, controls, target, tick)
        else:
            bot["target_id"], controls[RELOAD] = 0, bot["may_reload"]
            controls[YAW] = _steps(heading(dx, dz)) if dx or dz else yaw
        needing_paths += bot["needs_path"]
    return needing_paths


@kernel
def locate(ground: Ground, table: Array, row: int) -> tuple[int, float, float, float]:
    """Where a row's body is on the mesh, from which rounding may have moved it a little."""
    x, y, z = table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0
    return nearest(ground, x, y, z, math.inf, -1)


@kernel
def _choose_target(
    ground: Ground, table: Array, seats: int, middles_m: Array, bot: Record, row: int, gap_m: float
) -> int:
    """The nearest enemy that it can shoot, starting with the nearest of all."""
    x, z, old = bot["x"], bot["z"], bot["target_row"]
    if (
        0 < bot["target_id"] == table[min(old, len(table) - 1), ID]
        and table[old, STATE] != state.DEAD
        and _gap_m(table, old, x, z) < min(gap_m + _TARGET_HYSTERESIS_M, bot["range_m"])
        and _is_visible(ground, table, middles_m, bot, old)
    ):
        return int(old)
    for _ in range(_SIGHT_CHECKS_MAX):
        if row == NONE or gap_m > bot["range_m"]:
            break
        if _is_visible(ground, table, middles_m, bot, row):
            return row
        row, gap_m = _next_nearest(table, seats, x, z, gap_m, row)
    return NONE


@kernel
def _is_visible(ground: Ground, table: Array, middles_m: Array, bot: Record, row: int) -> bool:
    poly, at_x, at_y, at_z = locate(ground, table, row)
    x, y, z = table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0
    if length(length(x - at_x, z - at_z), y - at_y) > _GROUNDED_M:
        poly, at_x, at_y, at_z = NO_POLY, x, y, z
    eye, middle_y = (bot["x"], bot["y"] + EYE_M, bot["z"]), at_y + middles_m[table[row, KIND]]
    return in_sight(ground, bot["poly"], eye, poly, (at_x, middle_y, at_z))


@kernel
def _equip(weapons: Array, bot: Record, controls: Array, gap_m: float, tick: int) -> None:
    """Ask for the weapon that does the most at this range."""
    if 0 <= tick - bot["switch_tick"] < _SWITCH_TICKS and bot["usable"] >> bot["equipped"] & 1:
        return
    best, most = bot["equipped"], -1.0
    for index in range(len(weapons)):
        weapon = weapons[index]
        dps = weapon["dps"] * _BODY_M / max(_BODY_M, gap_m * weapon["spread"])
        if bot["usable"] >> index & 1 and gap_m <= weapon["range_m"] and dps > most:
            best, most = index, dps
    if best != bot["equipped"]:
        controls[EQUIP], bot["switch_tick"] = best + 1, tick


@kernel
def _shoot(
    table: Array, middles_m: Array, stats: Record, bot: Record, controls: Array, row: int, tick: int
) -> None:
    x, z = table[row, X] / 100.0, table[row, Z] / 100.0
    if table[row, ID] != bot["target_id"]:
        # A bot that is already fighting turns to the next enemy sooner, and never starts over.
        if not bot["target_id"]:
            bot["ready_tick"] = tick + bot["reaction_ticks"]
        elif tick > bot["ready_tick"]:
            bot["ready_tick"] = tick + bot["reaction_ticks"] // 2
        bot["target_id"], bot["target_row"] = table[row, ID], row
        bot["target_x"], bot["target_z"] = x, z
    gap_m = length(x - bot["x"], z - bot["z"])
    flight_ticks = gap_m * stats["ticks_per_m"]
    step_x, step_z = x - bot["target_x"], z - bot["target_z"]
    lead = min(flight_ticks, _LEAD_MAX_M / max(length(step_x, step_z), 1e-9))
    dx, dz = x + lead * step_x - bot["x"], z + lead * step_z - bot["z"]
    bot["target_x"], bot["target_z"] = x, z
    rise_m = table[row, Y] / 100.0 + middles_m[table[row, KIND]] - bot["y"] - EYE_M
    rise_m += stats["drop_m"] * (length(dx, dz) * stats["ticks_per_m"]) ** 2
    draw = 2 * (tick // _AIM_ERROR_TICKS)
    error = (roll(bot["seed"], draw) - roll(bot["seed"], draw + 1)) * bot["aim_error_turns"]
    controls[YAW] = _steps(heading(dx, dz) + error)
    controls[PITCH] = _steps(heading(rise_m, length(dx, dz)))
    in_range = gap_m <= stats["range_m"]
    controls[FIRE] = tick >= bot["ready_tick"] and in_range and not controls[EQUIP]


@kernel
def _step(ground: Ground, bot: Record, controls: Array, dx: float, dz: float, pace: float) -> None:
    controls[MOVE_X] = round(dx * pace * AXIS_STEPS)
    controls[MOVE_Z] = round(dz * pace * AXIS_STEPS)
    if bot["poses"]:
        step_m, bot["placed"] = pace * bot["step_m"], 1
        bot["poly"], bot["x"], bot["y"], bot["z"] = slide(
            ground, bot["poly"], bot["x"], bot["z"], dx * step_m, dz * step_m
        )


@kernel
def _move(
    ground: Ground,
    table: Array,
    seats: int,
    telegraphs: Array,
    bot: Record,
    controls: Array,
    closest: int,
    target: int,
    tick: int,
) -> tuple[float, float]:
    """Where to go. In order of priority: escape, revive a teammate, chase an enemy."""
    x, z = bot["x"], bot["z"]
    downed, downed_m = _nearest_mate(table, seats, bot, state.PLAYER_DOWNED)
    controls[REVIVE] = downed_m < bot["revive_m"]
    flee_m = min(bot["flee_m"], 0.6 * bot["range_m"])
    is_too_close = target != NONE and _gap_m(table, target, x, z) < flee_m
    if is_too_close or _danger(telegraphs, bot, x, z, tick) > 0.0:
        return _escape(ground, table, seats, telegraphs, bot, tick)
    if downed_m < 0.5 * bot["revive_m"]:
        return 0.0, 0.0
    if downed == NONE and target != NONE:
        dx, dz = _spread_out(table, seats, bot, target)
    else:
        dx, dz = _walk(ground, table, bot, closest if downed == NONE else downed, tick)
    if _danger(telegraphs, bot, x + dx * bot["step_m"], z + dz * bot["step_m"], tick) > 0.0:
        return 0.0, 0.0
    return dx, dz


@kernel
def _spread_out(table: Array, seats: int, bot: Record, target: int) -> tuple[float, float]:
    """A step across the line of fire and away from a teammate, so that one shell hits just one."""
    bot["corners"] = 0
    mate, gap_m = _nearest_mate(table, seats, bot, state.PLAYER_ALIVE)
    if gap_m > _SPACING_M:
        return 0.0, 0.0
    x, z = bot["x"], bot["z"]
    dx, dz = direction(heading(table[target, X] / 100.0 - x, table[target, Z] / 100.0 - z) + 0.25)
    side_m = (x - table[mate, X] / 100.0) * dx + (z - table[mate, Z] / 100.0) * dz
    return (dx, dz) if side_m + 0.02 * (bot["seat"] - mate) > 0.0 else (-dx, -dz)


@kernel
def _escape(
    ground: Ground, table: Array, seats: int, telegraphs: Array, bot: Record, tick: int
) -> tuple[float, float]:
    """The direction that best leaves the telegraphs and, second to that, the enemies."""
    if not 0 <= tick - bot["escape_tick"] < _ESCAPE_TICKS:
        x, z, best = bot["x"], bot["z"], -math.inf
        bot["escape_tick"], bot["corners"] = tick, 0
        for index in range(_ESCAPE_DIRECTIONS):
            dx, dz = direction(index / _ESCAPE_DIRECTIONS)
            to_x, to_z = x + dx * _ESCAPE_M, z + dz * _ESCAPE_M
            walk_m = _ESCAPE_M * cast(ground, bot["poly"], x, z, to_x, to_z)[0]
            _, gap_m = _next_nearest(table, seats, x + dx * walk_m, z + dz * walk_m, -1.0, NONE)
            score = min(gap_m, 100.0)
            for share in (0.33, 1.0):
                along_m = share * walk_m
                score -= 10.0 * _danger(telegraphs, bot, x + dx * along_m, z + dz * along_m, tick)
            if score > best:
                bot["escape_x"], bot["escape_z"], best = dx, dz, score
    return bot["escape_x"], bot["escape_z"]


@kernel
def _danger(telegraphs: Array, bot: Record, x: float, z: float, tick: int) -> float:
    """How deep a point is in the telegraphs that this bot has noticed, in metres."""
    depth_m = 0.0
    for index in range(len(telegraphs)):
        telegraph = telegraphs[index]
        if tick < telegraph["tick"] + bot["reaction_ticks"]:
            continue
        if roll(bot["seed"] + 1, telegraph["tick"]) < bot["dodge_chance"]:
            dx, dz = telegraph["x1"] - telegraph["x0"], telegraph["z1"] - telegraph["z0"]
            to_x, to_z = x - telegraph["x0"], z - telegraph["z0"]
            along = min(max((to_x * dx + to_z * dz) / max(dx * dx + dz * dz, 1e-9), 0.0), 1.0)
            gap_m = length(to_x - along * dx, to_z - along * dz)
            depth_m += max(0.0, telegraph["radius_m"] + _TELEGRAPH_MARGIN_M - gap_m)
    return depth_m


@kernel
def _walk(
    ground: Ground, table: Array, bot: Record, goal_row: int, tick: int
) -> tuple[float, float]:
    """Toward a row, or with NONE to wander."""
    if tick >= bot["replan_tick"] and (goal_row != NONE or not bot["corners"]):
        bot["goal_row"], bot["needs_path"] = goal_row, 1
    if goal_row != NONE and (bot["needs_path"] or not bot["corners"]):
        poly, x, _, z = locate(ground, table, goal_row)
        if sees(ground, bot["poly"], bot["x"], bot["z"], poly, x, z):
            bot["corner_x"][0], bot["corner_z"][0] = x, z
            bot["corners"], bot["needs_path"] = 1, 0
    # It turns just short of each corner and slides round it, which forgives some lag.
    while bot["corners"]:
        corner = bot["corners"] - 1
        dx, dz = bot["corner_x"][corner] - bot["x"], bot["corner_z"][corner] - bot["z"]
        gap_m = length(dx, dz)
        if gap_m > 0.6 * bot["step_m"]:
            return dx / gap_m, dz / gap_m
        bot["corners"] = corner
    return 0.0, 0.0


@inline_kernel
def _next_nearest(
    table: Array, seats: int, x: float, z: float, beyond_m: float, after_row: int
) -> tuple[int, float]:
    """The living enemy that follows another, in the order of their gaps and then their rows."""
    found, found_m = NONE, math.inf
    for row in range(seats, len(table)):
        if table[row, ID] != 0 and table[row, STATE] != state.DEAD:
            gap_m = _gap_m(table, row, x, z)
            if gap_m < found_m and (gap_m > beyond_m or (gap_m == beyond_m and row > after_row)):
                found, found_m = row, gap_m
    return found, found_m


@inline_kernel
def _nearest_mate(table: Array, seats: int, bot: Record, wanted: int) -> tuple[int, float]:
    found, found_m = NONE, math.inf
    for seat in range(min(seats, len(table))):
        if seat != bot["seat"] and table[seat, ID] != 0 and table[seat, STATE] == wanted:
            gap_m = _gap_m(table, seat, bot["x"], bot["z"])
            if gap_m < found_m:
                found, found_m = seat, gap_m
    return found, found_m


@inline_kernel
def _gap_m(table: Array, row: int, x: float, z: float) -> float:
    return length(table[row, X] / 100.0 - x, table[row, Z] / 100.0 - z)


@inline_kernel
def _steps(turns: float) -> int:
    return round(turns * ANGLE_STEPS) % ANGLE_STEPS
