"""What each bot goes to, and how near."""

import math

from hordehost_director.bots.records import NONE
from hordehost_protocol.events import ORDER_GOALS
from hordehost_protocol.wire import state
from hordehost_protocol.wire.state import ID, STATE, X, Y, Z
from hordehost_world.deterministic_math import direction, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import (
    STANDOFF_M,
    box_axes,
    box_depth,
    cast,
    door_count,
    height,
    is_level_with,
    leave_boxes,
    length,
    nearest,
)

IDLE, RESCUE, REVIVE, COLLECT, OBEY, ATTACK, FOLLOW, HUNT, WANDER = range(9)
"""From `RESCUE` on, in the order of their priority."""
_AT_PLAYER, _AT_ENEMY, _AT_OBJECT = map(ORDER_GOALS.index, ("player", "enemy", "object"))

SLACK_M = 0.5
"""An order's place may be this far behind a door or a wall, as a lever or a barricade is."""
TOUCH_M = 0.3
"""It tries to get no nearer to anything than this."""
_ROUNDING_M = 0.05
_FLOOR_M = 1.0
_SETTLE_SHARE = 0.6
"""Once it walks, it goes this deep into where it should be."""
_FOLLOW_M = 6.0
_LEASH_M = 10.0
"""It goes after a pickup or an enemy only if that is so near to a leader."""
_GUARD_M = 5.0
_RESCUE_M = 4.0
_CLOSE_M = 1.5
"""While it has something urgent to do, it evades only enemies that are this near."""
_COLLECT_M, _ON_THE_WAY_M = 12.0, 3.0
_LOOK_S, _COLLECT_S, _WANDER_S = 0.5, 6.0, 4.0
_WALK_CHECKS_MAX = 12
_WANDER_M = 7.0

_Point = tuple[float, float, float]


@kernel
def choose_tasks(
    ground: Ground,
    table: Array,
    objects: Array,
    is_pickup: Array,
    figures: Array,
    bots: Array,
    turns: Array,
    tick: int,
) -> None:
    for index in range(len(bots)):
        bot, turn, own = bots[index], turns[index], figures[0]
        turn["revive"] = bot["uses"]
        if not turn["is_up"]:
            continue
        turn["caution_m"] = min(bot["flee_m"], max(0.6 * bot["range_m"], 0.1))
        if bot["holds_fire"] or not bot["range_m"]:
            turn["caution_m"] = min(bot["flee_m"], 2.0 * _CLOSE_M)
        has_order, place = _ordered_place(table, objects, own["seats"], bot)
        if _help(ground, table, own, bot, turn, has_order, tick):
            continue
        leader = NONE if has_order else turn["leader"]
        # Pickups must be near to the bot, or else to the middle of where it should be.
        near_m, middle, middle_m = _COLLECT_M, (bot["x"], bot["y"], bot["z"]), 0.0
        if has_order:
            is_on_its_way = _gap_m(bot, place) > bot["within_m"] + 2.0 * _ON_THE_WAY_M
            near_m = _ON_THE_WAY_M if is_on_its_way else 0.0
            middle, middle_m = place, bot["within_m"]
        elif leader != NONE:
            near_m, middle, middle_m = _ON_THE_WAY_M, _at(table, leader), _LEASH_M
        look_ticks = max(1, round(_LOOK_S * own["tick_rate"]))
        pickup = _find_object(objects, bot["pickup_id"])
        if pickup != NONE and (tick >= bot["pickup_tick"] or objects[pickup]["seat"] != NONE):
            bot["skipped_id"], pickup = bot["pickup_id"], NONE
        if (tick + bot["seat"]) % look_ticks == 0 or (pickup == NONE and bot["pickup_id"]):
            pickup = _best_pickup(ground, objects, is_pickup, bots, bot, near_m, middle, middle_m)
            wanted = 0 if pickup == NONE else objects[pickup]["id"]
            if wanted != bot["pickup_id"]:
                bot["pickup_id"] = wanted
                bot["pickup_tick"] = tick + round(_COLLECT_S * own["tick_rate"])
        if pickup != NONE:
            _go(ground, bot, turn, COLLECT, _object_at(objects, pickup), TOUCH_M, 1.5)
        elif has_order:
            _obey(ground, bot, turn, place)
        else:
            _use_judgement(ground, table, own, bot, turn, leader, tick)


@kernel
def _help(
    ground: Ground, table: Array, own: Record, bot: Record, turn: Record, has_order: bool, tick: int
) -> bool:
    """Go to a teammate who is held or down, if there is one to whom it has a way."""
    barred = bot["barred_task"] if tick < bot["barred_tick"] else IDLE
    if turn["victim"] != NONE and barred != RESCUE:
        near_m = min(_RESCUE_M, max(0.5 * bot["range_m"], TOUCH_M))
        _go(ground, bot, turn, RESCUE, _at(table, turn["victim"]), near_m, 4.0)
        turn["caution_m"] = min(turn["caution_m"], _CLOSE_M)
        return True
    downed, downed_m = NONE, math.inf
    for seat in range(min(own["seats"], len(table))):
        if _is(table, seat, state.PLAYER_DOWNED) and _gap_m(bot, _at(table, seat)) < downed_m:
            downed, downed_m = seat, _gap_m(bot, _at(table, seat))
    turn["revive"] |= downed_m < own["revive_m"]
    if downed == NONE or barred == REVIVE:
        return False
    place, is_nearest = _at(table, downed), True
    for seat in range(min(own["seats"], len(table))):
        if seat != bot["seat"] and bot["fellows"] >> seat & 1:
            is_nearer = _between_m(_at(table, seat), place) < downed_m - _ROUNDING_M
            is_nearest &= not (is_nearer and _is(table, seat, state.PLAYER_ALIVE))
    if is_nearest:
        _go(ground, bot, turn, REVIVE, place, 0.8 * own["revive_m"], 4.0)
        turn["caution_m"] = min(turn["caution_m"], _CLOSE_M)
    elif not has_order:
        _go(ground, bot, turn, REVIVE, place, _GUARD_M, 1.5)
    return is_nearest or not has_order


@kernel
def _obey(ground: Ground, bot: Record, turn: Record, place: _Point) -> None:
    _go(ground, bot, turn, OBEY, place, bot["within_m"], 3.0)
    turn["caution_m"] = min(turn["caution_m"], 2.0 * _CLOSE_M)
    if bot["uses"] or turn["roam_m"] > -_CLOSE_M:
        turn["caution_m"] = min(turn["caution_m"], _CLOSE_M + max(turn["roam_m"], 0.0))


@kernel
def _use_judgement(
    ground: Ground, table: Array, own: Record, bot: Record, turn: Record, leader: int, tick: int
) -> None:
    closest = turn["near_row"][0] if turn["near"] and bot["range_m"] else NONE
    if turn["quarry"] != NONE and turn["target"] != turn["quarry"]:
        _go(ground, bot, turn, ATTACK, _at(table, turn["quarry"]), TOUCH_M, 1.5)
    elif turn["quarry"] != NONE or (leader == NONE and turn["target"] != NONE):
        _stay(bot, turn)
    elif leader != NONE:
        # With a short reach, it steps out to meet an enemy that has come to the party.
        place, is_short = _at(table, leader), bot["range_m"] < _FOLLOW_M and not bot["holds_fire"]
        is_close = closest != NONE and _between_m(_at(table, closest), place) < _FOLLOW_M
        if is_short and is_close and turn["target"] == NONE and _gap_m(bot, place) < _FOLLOW_M:
            _go(ground, bot, turn, HUNT, _at(table, closest), TOUCH_M, 0.0)
        else:
            urge = 3.0 if _gap_m(bot, place) > _LEASH_M else 1.0
            _go(ground, bot, turn, FOLLOW, place, _FOLLOW_M, urge)
    elif closest != NONE and not bot["holds_fire"]:
        _go(ground, bot, turn, HUNT, _at(table, closest), TOUCH_M, 0.0)
    else:
        _wander(ground, own, bot, turn, tick)


@kernel
def _wander(ground: Ground, own: Record, bot: Record, turn: Record, tick: int) -> None:
    if not bot["has_home"]:
        bot["home_x"], bot["home_y"], bot["home_z"] = _here(bot)
        bot["has_home"] = 1
    x, y, z = bot["goal_x"], bot["goal_y"], bot["goal_z"]
    if bot["task"] != WANDER or not bot["is_walking"] or tick >= bot["wander_tick"]:
        dx, dz = direction(roll(bot["seed"] + 2, tick))
        x, z = bot["home_x"] + dx * _WANDER_M, bot["home_z"] + dz * _WANDER_M
        island = ground.polys[bot["poly"]]["island"]
        _, x, y, z = nearest(ground, x, bot["home_y"], z, math.inf, island)
        bot["wander_tick"] = tick + round(_WANDER_S * own["tick_rate"])
    _go(ground, bot, turn, WANDER, (x, y, z), 1.0, 0.0)


@inline_kernel
def _stay(bot: Record, turn: Record) -> None:
    bot["task"], bot["is_walking"], bot["corners"] = IDLE, 0, 0
    turn["roam_m"], turn["urge"] = math.inf, 0.0


@kernel
def _go(
    ground: Ground,
    bot: Record,
    turn: Record,
    task: int,
    place: _Point,
    within_m: float,
    urge: float,
) -> None:
    """Have it walk to a place, unless it is within reach of that and nothing is between."""
    if task != bot["task"]:
        bot["task"], bot["corners"], bot["is_walking"] = task, 0, 0
    goal = approach(ground, place, bot["x"], bot["z"])
    bot["place_x"], bot["place_y"], bot["place_z"] = place
    _, bot["goal_x"], bot["goal_y"], bot["goal_z"] = goal
    turn["slack_m"] = SLACK_M if task == OBEY else _ROUNDING_M
    reach_m = within_m * _SETTLE_SHARE if bot["is_walking"] else within_m
    here = bot["poly"], bot["x"], bot["y"], bot["z"]
    bot["is_walking"] = not is_within(ground, here, goal, max(reach_m, TOUCH_M), turn["slack_m"])
    turn["roam_m"], turn["urge"] = within_m - length(goal[1] - here[1], goal[3] - here[3]), urge


@kernel
def approach(
    ground: Ground, place: _Point, from_x: float, from_z: float
) -> tuple[int, float, float, float]:
    """The ground nearest to a place. For one in a solid object, that is beside its near side."""
    x, y, z = place
    for box in ground.doors[door_count(ground) :]:
        if box_depth(box, x, z) > 0.0 and is_level_with(box, y):
            aside, ahead = box_axes(box, from_x - box["x"], from_z - box["z"])
            half_x, half_z = box["half_x_m"] + STANDOFF_M, box["half_z_m"] + STANDOFF_M
            aside, ahead = min(max(aside, -half_x), half_x), min(max(ahead, -half_z), half_z)
            x = box["x"] + aside * box["cos"] + ahead * box["sin"]
            z = box["z"] - aside * box["sin"] + ahead * box["cos"]
            break
    poly, x, y, z = nearest(ground, x, y, z, math.inf, -1)
    return leave_boxes(ground, poly, x, y, z)


@kernel
def is_within(
    ground: Ground,
    here: tuple[int, float, float, float],
    goal: tuple[int, float, float, float],
    reach_m: float,
    slack_m: float,
) -> bool:
    """Whether a goal is so near, and a straight walk ends within `slack_m` of it, on its floor."""
    poly, x, _, z = here
    dx, dz = goal[1] - x, goal[3] - z
    if length(dx, dz) > reach_m:
        return False
    share, last = cast(ground, poly, x, z, goal[1], goal[3])
    rise_m = height(ground, last, x + share * dx, z + share * dz) - goal[2]
    return (1.0 - share) * length(dx, dz) <= slack_m and abs(rise_m) < _FLOOR_M


@kernel
def _ordered_place(table: Array, objects: Array, seats: int, bot: Record) -> tuple[bool, _Point]:
    """Whether it has a goal that is still there, and where that is."""
    goal, wanted = bot["order_goal"], bot["order_id"]
    place = bot["order_x"], bot["order_y"], bot["order_z"]
    if goal == _AT_OBJECT:
        row = _find_object(objects, wanted)
        return row != NONE, place if row == NONE else _object_at(objects, row)
    if goal == _AT_PLAYER:
        is_there = wanted < len(table) and table[wanted, ID] != 0
        return is_there, _at(table, wanted) if is_there else place
    if goal != _AT_ENEMY:
        return goal != 0, place
    row = bot["order_row"]
    if not (seats <= row < len(table) and table[row, ID] == wanted):
        row = seats
        while row < len(table) and table[row, ID] != wanted:
            row += 1
        bot["order_row"] = row
    is_there = row < len(table) and table[row, STATE] != state.DEAD
    return is_there, _at(table, row) if is_there else place


@kernel
def _best_pickup(
    ground: Ground,
    objects: Array,
    is_pickup: Array,
    bots: Array,
    bot: Record,
    near_m: float,
    middle: _Point,
    middle_m: float,
) -> int:
    """The nearest to which it can walk straight, and that no other of these bots is after."""
    found, found_m, checks = NONE, _COLLECT_M, 0
    here = bot["poly"], bot["x"], bot["y"], bot["z"]
    for row in range(len(objects) - 1, -1, -1):
        item = objects[row]
        if abs(item["x_m"] - bot["x"]) >= found_m or abs(item["z_m"] - bot["z"]) >= found_m:
            continue
        place, kind = _object_at(objects, row), item["type"]
        gap_m = _gap_m(bot, place)
        if gap_m >= found_m or (gap_m > near_m and _between_m(place, middle) > middle_m):
            continue
        is_free = is_pickup[kind] != 0 and not item["is_gone"] and item["seat"] == NONE
        is_free &= item["id"] != bot["skipped_id"] and not bot["ignored"][kind >> 3] >> kind % 8 & 1
        for other in bots:
            is_free &= other["pickup_id"] != item["id"] or other["seat"] == bot["seat"]
        if not is_free:
            continue
        if is_within(ground, here, (NONE, place[0], place[1], place[2]), math.inf, TOUCH_M):
            found, found_m = row, gap_m
        elif (checks := checks + 1) == _WALK_CHECKS_MAX:
            break
    return found


@kernel
def _find_object(objects: Array, object_id: int) -> int:
    """The row of one that exists, or NONE."""
    low, high = 0, len(objects) if object_id else 0
    while low < high:
        middle = (low + high) // 2
        if objects[middle]["id"] == object_id:
            return NONE if objects[middle]["is_gone"] else middle
        low, high = (middle + 1, high) if objects[middle]["id"] < object_id else (low, middle)
    return NONE


@inline_kernel
def _object_at(objects: Array, row: int) -> _Point:
    """To the centimetre, as clients have it."""
    item = objects[row]
    x, y, z = round(item["x_m"] * 100.0), round(item["y_m"] * 100.0), round(item["z_m"] * 100.0)
    return x / 100.0, y / 100.0, z / 100.0


@inline_kernel
def _is(table: Array, seat: int, wanted: int) -> bool:
    return bool(table[seat, ID] != 0 and table[seat, STATE] == wanted)


@inline_kernel
def _at(table: Array, row: int) -> _Point:
    return table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0


@inline_kernel
def _here(bot: Record) -> _Point:
    return bot["x"], bot["y"], bot["z"]


@inline_kernel
def _gap_m(bot: Record, place: _Point) -> float:
    return _between_m(_here(bot), place)


@inline_kernel
def _between_m(a: _Point, b: _Point) -> float:
    return length(length(a[0] - b[0], a[2] - b[2]), a[1] - b[1])
