"""Where each bot is, which enemies are near it, and which of them it shoots."""

import math

from hordehost_director.bots.records import NONE
from hordehost_protocol.wire import state
from hordehost_protocol.wire.state import ID, KIND, STATE, X, Y, Z
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length, nearest, slide
from hordehost_world.nav.sight import EYE_M, NO_POLY, in_sight

_GROUNDED_M = 0.05
_FLOOR_M = 2.0
_HEIGHT_WEIGHT = 3
"""So that a crowd on another floor does not hide those on its own."""
_IN_THE_WAY_CM = 400
"""A bot with someone to follow, or an order, leaves unaware enemies be unless they are so near."""
_SURVEY_TICKS = 3
_SIGHT_CHECKS = 3
_TARGET_HYSTERESIS_M = 1.5
"""It keeps its target unless another is this much nearer."""


@kernel
def perceive(
    ground: Ground,
    table: Array,
    marks_m: Array,
    has_senses: Array,
    grabbers: Array,
    bots: Array,
    turns: Array,
    tick: int,
) -> None:
    """`grabbers` has, for each seat, the id of the enemy that holds it or 0."""
    seats = len(grabbers)
    for index in range(len(bots)):
        bot, turn = bots[index], turns[index]
        seat = bot["seat"]
        is_there = seat < len(table) and table[seat, ID] != 0
        turn["is_up"] = is_there and table[seat, STATE] == state.PLAYER_ALIVE and not grabbers[seat]
        if not turn["is_up"]:
            bot["corners"] = bot["target_id"] = bot["placed"] = bot["is_located"] = 0
            continue
        if not bot["placed"]:
            _locate_self(ground, table, bot)
        turn["leader"] = _nearest_of(table, seats, bot, bot["leaders"])
        if turn["leader"] == NONE:
            turn["leader"] = _nearest_of(table, seats, bot, bot["deputies"])
        _list_near(table, has_senses, seats, bot, turn, tick)
        turn["threat_m"] = _threat_m(ground, table, has_senses, bot, turn)
        turn["victim"] = _nearest_victim(table, grabbers, bot)
        turn["quarry"] = _find(table, seats, bot["attack_id"], bot["attack_row"])
        bot["attack_row"] = turn["quarry"]
        if turn["quarry"] == NONE and tick % 16 == 0:
            bot["attack_id"] = 0  # It is dead, and looking for it takes a search of the table.
        turn["target"] = _choose_target(ground, table, marks_m, grabbers, bot, turn, tick)


@kernel
def _locate_self(ground: Ground, table: Array, bot: Record) -> None:
    """It follows its own steps, since rounding can put one who leans on a door beyond it."""
    seat = bot["seat"]
    x, y, z = table[seat, X] / 100.0, table[seat, Y] / 100.0, table[seat, Z] / 100.0
    poly, at_x, at_y, at_z = NO_POLY, math.inf, y, z
    if bot["is_located"]:
        dx, dz = x - bot["x"], z - bot["z"]
        poly, at_x, at_y, at_z = slide(ground, bot["poly"], bot["x"], bot["z"], dx, dz)
    if length(at_x - x, at_z - z) > _GROUNDED_M or abs(at_y - y) > _GROUNDED_M:
        poly, at_x, at_y, at_z = nearest(ground, x, y, z, math.inf, -1)
    bot["poly"], bot["x"], bot["y"], bot["z"], bot["is_located"] = poly, at_x, at_y, at_z, 1


@kernel
def _list_near(
    table: Array, has_senses: Array, seats: int, bot: Record, turn: Record, tick: int
) -> None:
    """In a horde it looks at all only now and then, and in between at those that were nearest."""
    rows, keys, count, furthest = turn["near_row"], turn["near_key"], 0, 2**62
    x_cm, y_cm, z_cm = round(bot["x"] * 100), round(bot["y"] * 100), round(bot["z"] * 100)
    is_led = bot["order_goal"] != 0 or turn["leader"] != NONE
    is_brief = bot["is_crowded"] != 0 and (tick + bot["seat"]) % _SURVEY_TICKS != 0
    for index in range(len(rows) if is_brief else len(table) - seats):
        row = bot["near_row"][index] if is_brief else seats + index
        if row >= len(table):  # A client's table shrinks if its room is rewound.
            continue
        dx, dz = table[row, X] - x_cm, table[row, Z] - z_cm
        key = dx * dx + dz * dz
        if key >= furthest or table[row, ID] == 0 or table[row, STATE] == state.DEAD:
            continue
        dy = _HEIGHT_WEIGHT * (table[row, Y] - y_cm)
        key += dy * dy
        may_sleep = _is_unaware(table, has_senses, bot, row) or table[row, STATE] == state.ENTERING
        if key >= furthest or (is_led and may_sleep and key > _IN_THE_WAY_CM**2):
            continue
        count = min(count + 1, len(rows))
        place = count - 1
        while place and keys[place - 1] > key:
            rows[place], keys[place] = rows[place - 1], keys[place - 1]
            place -= 1
        rows[place], keys[place] = row, key
        furthest = keys[-1] if count == len(rows) else furthest
    turn["near"], bot["is_crowded"] = count, count == len(rows)
    for place in range(count):
        bot["near_row"][place] = rows[place]
        turn["near_x"][place] = table[rows[place], X] / 100.0
        turn["near_z"][place] = table[rows[place], Z] / 100.0


@kernel
def _nearest_of(table: Array, seats: int, bot: Record, wanted: int) -> int:
    """Of the seats that have a bit in `wanted`, and are standing or down."""
    found, found_m = NONE, math.inf
    for seat in range(min(seats, len(table))):
        is_there = table[seat, STATE] in (state.PLAYER_ALIVE, state.PLAYER_DOWNED)
        if is_there and table[seat, ID] != 0 and wanted >> seat & 1:
            gap_m = length(_gap_m(table, seat, bot), table[seat, Y] / 100.0 - bot["y"])
            found, found_m = (seat, gap_m) if gap_m < found_m else (found, found_m)
    return found


@inline_kernel
def _is_unaware(table: Array, has_senses: Array, bot: Record, row: int) -> bool:
    if table[row, STATE] == state.IDLE:
        # One that holds its post is also idle between attacks, so a bot keeps to its target.
        return bool(has_senses[table[row, KIND]] and table[row, ID] != bot["target_id"])
    return bool(table[row, STATE] == state.SLEEPING or table[row, STATE] == state.PATROLLING)


@kernel
def _threat_m(ground: Ground, table: Array, has_senses: Array, bot: Record, turn: Record) -> float:
    for place in range(min(turn["near"], _SIGHT_CHECKS)):
        row, x, z = turn["near_row"][place], turn["near_x"][place], turn["near_z"][place]
        gap_m = length(x - bot["x"], z - bot["z"])
        is_level = abs(table[row, Y] / 100.0 - bot["y"]) < _FLOOR_M
        if gap_m < bot["flee_m"] and is_level and not _is_unaware(table, has_senses, bot, row):
            share = cast(ground, bot["poly"], bot["x"], bot["z"], x, z)[0]
            if (1.0 - share) * gap_m < _GROUNDED_M:
                return gap_m
    return math.inf


@inline_kernel
def _nearest_victim(table: Array, grabbers: Array, bot: Record) -> int:
    found, found_m = NONE, math.inf
    for seat in range(min(len(grabbers), len(table))):
        if grabbers[seat] and _gap_m(table, seat, bot) < found_m:
            found, found_m = seat, _gap_m(table, seat, bot)
    return found


@kernel
def _find(table: Array, seats: int, enemy_id: int, likely_row: int) -> int:
    """The row of a living enemy, or NONE."""
    if enemy_id == 0:
        return NONE
    row = likely_row
    if not (seats <= row < len(table) and table[row, ID] == enemy_id):
        row = seats
        while row < len(table) and table[row, ID] != enemy_id:
            row += 1
    return row if row < len(table) and table[row, STATE] != state.DEAD else NONE


@kernel
def _choose_target(
    ground: Ground,
    table: Array,
    marks_m: Array,
    grabbers: Array,
    bot: Record,
    turn: Record,
    tick: int,
) -> int:
    """Of those that it can shoot: one that holds a teammate, its quarry, or the nearest."""
    seats, count = len(grabbers), turn["near"]
    if turn["victim"] != NONE:
        grabber = _find(table, seats, grabbers[turn["victim"]], bot["target_row"])
        if _can_shoot(ground, table, marks_m, bot, turn, grabber):
            return grabber
    if _can_shoot(ground, table, marks_m, bot, turn, turn["quarry"]):
        return int(turn["quarry"])
    if not count:
        return NONE
    old = _find(table, seats, bot["target_id"], bot["target_row"])
    keep_m = _gap_m(table, turn["near_row"][0], bot) + _TARGET_HYSTERESIS_M
    is_near = old != NONE and _gap_m(table, old, bot) < keep_m
    if is_near and _can_shoot(ground, table, marks_m, bot, turn, old):
        return old
    for place in range(min(count, _SIGHT_CHECKS)):
        if _can_shoot(ground, table, marks_m, bot, turn, turn["near_row"][place]):
            return int(turn["near_row"][place])
    if _can_shoot(ground, table, marks_m, bot, turn, old):
        return old
    # The nearest are hidden. It looks at a few of the others on each tick.
    others = count - _SIGHT_CHECKS
    for check in range(min(others, _SIGHT_CHECKS)):
        row = turn["near_row"][_SIGHT_CHECKS + (tick * _SIGHT_CHECKS + check) % others]
        if _can_shoot(ground, table, marks_m, bot, turn, row):
            return int(row)
    return NONE


@kernel
def _can_shoot(
    ground: Ground, table: Array, marks_m: Array, bot: Record, turn: Record, row: int
) -> bool:
    """If it can, `mark_m` is where: over a barricade, that may be only the head."""
    if row == NONE or _gap_m(table, row, bot) > bot["range_m"]:
        return False
    x, y, z = table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0
    poly, x, y, z = nearest(ground, x, y, z, _GROUNDED_M, -1)
    eye = bot["x"], bot["y"] + EYE_M, bot["z"]
    for mark_m in marks_m[table[row, KIND]]:
        if in_sight(ground, bot["poly"], eye, poly, (x, y + mark_m, z)):
            turn["mark_m"] = mark_m
            return True
    return False


@inline_kernel
def _gap_m(table: Array, row: int, bot: Record) -> float:
    return length(table[row, X] / 100.0 - bot["x"], table[row, Z] / 100.0 - bot["z"])
