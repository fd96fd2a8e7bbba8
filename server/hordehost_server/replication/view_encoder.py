"""Chooses and encodes what one player is told of a tick. `ExtrapolatedTable` is the decoder.

The host keeps a model of the client's table. It corrects the rows that have strayed past a bound,
which grows with distance, and takes the most urgent first if they do not all fit.
"""

import math

import numpy as np

from hordehost_protocol.wire import motion, state
from hordehost_protocol.wire.motion import (
    AXIS_CODES,
    DIGITS,
    FINE,
    PREFIX,
    REACH,
    STEPS_CM,
    WIDE_REACH,
)
from hordehost_protocol.wire.state import COLUMNS, FACING, HEALTH, ID, KIND, STATE, VX, VZ, X, Y, Z
from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_server.replication.state_encoder import put_number, zigzag
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel

WAITED = COLUMNS
MODEL_COLUMNS = COLUMNS + 1
"""A model's row is the table's, with positions and velocities in eighths of a centimetre. Its last
column counts the ticks for which a correction has been due."""

VIEWER = np.dtype(
    [
        ("seat", "i8"),
        ("seats", "i8"),
        ("precision_cm", "f8"),
        ("falloff", "f8"),
        ("range_cm", "f8"),
        ("exact_cm", "f8"),  # Within this, a solid player's prediction needs exact positions.
        ("x", "f8"),  # The kernel works out the rest for each tick.
        ("y", "f8"),
        ("z", "f8"),
        ("aim_x", "f8"),
        ("aim_z", "f8"),
        ("is_up", "i8"),
    ]
)
DUE = np.dtype(
    [
        ("gap_cm2", "f8"),
        ("bound_cm2", "f8"),
        ("urgency", "f4"),
        ("row", "i4"),
        ("turn", "i4"),
        ("words", "i2"),
        ("rank", "i2"),
    ]
)
"""A row that needs correcting."""
RANKS = 64
UNMARKED, HIDDEN, PINNED = range(3)

_NEAR_CM = 1000.0
"""Within this a row is urgent, and a change of its state is sent at once."""
_LAZY_TICKS = 4
"""Further away, that waits for a frame that is sent anyway, but no longer than this."""
_URGENT, _AIMED_AT = 2.0**20, 2.0**10
"""They multiply the square of a row's error, which is what ranks it."""
_AIM_CM, _AIM_SHARE = 150.0, 0.05
"""A row is aimed at if it is this near the line of fire, plus that share of its distance."""
_RANGE_MARGIN = 1.1
"""An enemy leaves a view this much further away than it enters, so that it does not flicker."""
_TELEPORT_CM = 300
_PLAYER_TURN_MIN, _TURN_MIN, _TURN_MAX, _TURN_PER_CM = 2.0, 7.0, 32.0, 0.025
"""By how many 256ths of a turn a facing may be off."""
_LOOK_TICKS = 3.0
"""A correction is chosen for its error now and this much later."""
_WIDE_CM, _WIDE_WAIT_TICKS = 40.0, 4
_ATTEMPTS_MAX = 6
"""At one row's position in a tick."""
_TICKS_PER_RANK = 8
_PLAYER_TURN = ANGLE_STEPS // state.FACING_STEPS


@kernel
def encode_view(
    table: Array,
    model: Array,
    viewers: Array,
    marks: Array,
    tick: int,
    has_events: bool,
    budget_bytes: int,
    due: Array,
    ranks: Array,
    cells: Array,
    words: Array,
) -> tuple[int, int]:
    """Advance `model` by a tick. Returns how many bytes of `cells` and how many `words` it wrote.

    `table` is the exact one, with velocities. `marks` has rows of an id and a mark, sorted.
    """
    viewer = viewers[0]
    _look_from(table, viewer)
    is_thorough = has_events or tick % _LAZY_TICKS == 0
    nibble, place, count, wanted, last = 0, -1, 0, 0, 0
    for index in range(_find_strays(table, model, viewer, marks, due)):
        row, gap_cm2 = due[index]["row"], due[index]["gap_cm2"]
        real, held = table[row], model[row]
        mark = _mark_of(marks, real[ID]) if row >= viewer["seats"] else PINNED
        if not _is_shown(viewer["range_cm"], real[ID], held[ID], gap_cm2, mark):
            held[ID] = 0
            nibble, place = _write(cells, nibble, place, row, ID, 0)
            continue
        if real[ID] != held[ID] or _has_jumped(real):
            nibble, place = _place(real, held, row, cells, nibble, place)
            continue
        is_near = gap_cm2 < _NEAR_CM * _NEAR_CM or mark == PINNED
        for column in range(ID + 1, X):
            if real[column] != held[column] and (is_near or is_thorough):
                held[column] = real[column]
                nibble, place = _write(cells, nibble, place, row, column, real[column])
        if _assess(viewer, real, held, row, gap_cm2, is_near, due[count]):
            wanted += due[count]["words"] + (row - last >= PREFIX)
            count, last = count + 1, row
    for row in range(len(table), len(model)):  # A new level begins with a smaller table.
        if model[row, ID] != 0:
            model[row, ID] = 0
            nibble, place = _write(cells, nibble, place, row, ID, 0)
    size = (put_number(cells, nibble, 0) + 1) >> 1 if nibble else 0
    most = min(max(budget_bytes - size, budget_bytes // 4) // 2, len(words))
    if wanted > most:
        count, wanted = _keep_most_urgent(model, due, count, ranks, most)
    return size, _correct(table, model, viewer, due[:count], words, most - wanted)


@inline_kernel
def _find_strays(table: Array, model: Array, viewer: Record, marks: Array, due: Array) -> int:
    """Extrapolate the model as the client does, and list in `due` the rows that differ too much.

    Which rows those are cannot be foreseen, so the loop does not branch on it.
    """
    count, seats, range_cm, own = 0, viewer["seats"], viewer["range_cm"], viewer["seat"]
    for axis in range(3):  # Each motion gives the player's own position as it is.
        model[own, X + axis], model[own, VX + axis] = table[own, X + axis] * FINE, 0
    for row in range(len(table)):
        real, held = table[row], model[row]
        for axis in range(3):
            held[X + axis] += held[VX + axis]
        gap_cm2 = _gap_cm2(table, viewer, real)
        mark = _mark_of(marks, real[ID]) if row >= seats else PINNED
        turn = _turn(real, held, row < seats)
        changes = (real[KIND] ^ held[KIND]) | (real[STATE] ^ held[STATE])
        changes |= real[HEALTH] ^ held[HEALTH]
        strays = (changes != 0) | (_error_cm2(real, held) > _bound_cm2(viewer, gap_cm2))
        strays |= turn * turn > _turn_bound2(gap_cm2, row < seats)
        shown_id = real[ID] * _is_shown(range_cm, real[ID], held[ID], gap_cm2, mark)
        due[count]["row"], due[count]["gap_cm2"] = row, gap_cm2
        count += (shown_id != held[ID]) | (strays & (shown_id != 0))
    return count


# Who sees what.


@inline_kernel
def _look_from(table: Array, viewer: Record) -> None:
    own = table[viewer["seat"]]
    viewer["x"], viewer["y"], viewer["z"] = own[X], own[Y], own[Z]
    viewer["aim_x"], viewer["aim_z"] = direction(own[FACING] / ANGLE_STEPS)
    viewer["is_up"] = own[STATE] != state.PLAYER_DEAD


@inline_kernel
def _gap_cm2(table: Array, viewer: Record, real: Array) -> float:
    """The square of its distance from the viewer. The dead may be watching any teammate."""
    dx, dy, dz = real[X] - viewer["x"], real[Y] - viewer["y"], real[Z] - viewer["z"]
    gap_cm2 = dx * dx + dy * dy + dz * dz
    for seat in range(0 if viewer["is_up"] else viewer["seats"]):
        if table[seat, ID] != 0:
            mate = table[seat]
            dx, dy, dz = (
                float(real[X] - mate[X]),
                float(real[Y] - mate[Y]),
                float(real[Z] - mate[Z]),
            )
            gap_cm2 = min(gap_cm2, dx * dx + dy * dy + dz * dz)
    return float(gap_cm2)


@inline_kernel
def _mark_of(marks: Array, enemy_id: int) -> int:
    low, high = 0, len(marks)
    while low < high:
        middle = (low + high) >> 1
        if marks[middle, 0] == enemy_id:
            return int(marks[middle, 1])
        low, high = (middle + 1, high) if marks[middle, 0] < enemy_id else (low, middle)
    return UNMARKED


@inline_kernel
def _is_shown(range_cm: float, body_id: int, held_id: int, gap_cm2: float, mark: int) -> bool:
    range_cm *= _RANGE_MARGIN if body_id == held_id else 1.0
    return (body_id != 0) & (mark != HIDDEN) & ((mark == PINNED) | (gap_cm2 <= range_cm * range_cm))


@kernel
def hide_rows(table: Array, viewers: Array, marks: Array) -> None:
    """Empty the rows of a snapshot's table that are not in the view."""
    viewer = viewers[0]
    _look_from(table, viewer)
    for row in range(viewer["seats"], len(table)):
        real = table[row]
        gap_cm2, mark = _gap_cm2(table, viewer, real), _mark_of(marks, real[ID])
        if not _is_shown(viewer["range_cm"], real[ID], real[ID], gap_cm2, mark):
            real[:] = 0


# Cells, which are written as they are.


@inline_kernel
def _has_jumped(real: Array) -> bool:
    return bool(abs(real[VX]) + abs(real[VX + 1]) + abs(real[VZ]) > _TELEPORT_CM)


@inline_kernel
def _write(
    cells: Array, nibble: int, last: int, row: int, column: int, value: int
) -> tuple[int, int]:
    place = row * COLUMNS + column
    return put_number(cells, put_number(cells, nibble, place - last), zigzag(value)), place


@kernel
def _place(
    real: Array, held: Array, row: int, cells: Array, nibble: int, place: int
) -> tuple[int, int]:
    """Write a whole row. That also voids the corrections to it that are still on their way."""
    for column in range(ID + (real[ID] == held[ID]), COLUMNS):
        value = 0 if column >= VX and _has_jumped(real) else real[column]
        held[column] = value * FINE if X <= column < FACING or column >= VX else value
        nibble, place = _write(cells, nibble, place, row, column, value)
    held[WAITED] = 0
    return nibble, place


# Which rows are corrected.


@inline_kernel
def _error_cm(real: Array, held: Array, column: int) -> float:
    return float(real[column] - ((held[column] + FINE // 2) >> 3))


@inline_kernel
def _error_cm2(real: Array, held: Array) -> float:
    ex, ey, ez = _error_cm(real, held, X), _error_cm(real, held, Y), _error_cm(real, held, Z)
    return ex * ex + ey * ey + ez * ez


@inline_kernel
def _bound_cm2(viewer: Record, gap_cm2: float) -> float:
    bound_cm2 = max(viewer["precision_cm"] ** 2, viewer["falloff"] ** 2 * gap_cm2)
    return float(bound_cm2 * (gap_cm2 >= viewer["exact_cm"] ** 2))


@inline_kernel
def _turn(real: Array, held: Array, is_player: bool) -> int:
    """From the facing that the client has to the real one, in 256ths of a turn."""
    turn = real[FACING] - held[FACING] >> 8 * is_player
    return int((turn + 128 & 255) - 128)


@inline_kernel
def _turn_bound2(gap_cm2: float, is_player: bool) -> float:
    least = _PLAYER_TURN_MIN if is_player else _TURN_MIN
    return min(max(least * least, _TURN_PER_CM**2 * gap_cm2), _TURN_MAX**2)


@inline_kernel
def _assess(
    viewer: Record, real: Array, held: Array, row: int, gap_cm2: float, is_near: bool, due: Record
) -> bool:
    """Whether a row's position or facing has strayed. If so, it fills `due`."""
    error_cm2, bound_cm2 = _error_cm2(real, held), _bound_cm2(viewer, gap_cm2)
    is_player = row < viewer["seats"]
    turn, turn_bound2 = _turn(real, held, is_player), _turn_bound2(gap_cm2, is_player)
    is_off, is_turned = error_cm2 > bound_cm2, turn * turn > turn_bound2
    urgency = max(error_cm2 / max(bound_cm2, 1.0), turn * turn / turn_bound2)
    urgency *= _AIMED_AT if _is_aimed_at(viewer, real) else 1.0
    is_urgent = is_near | (real[STATE] == state.ATTACKING)
    due["row"], due["turn"], due["bound_cm2"] = row, turn * is_turned, bound_cm2
    due["urgency"] = urgency * (_URGENT if is_urgent else 1.0)
    due["words"] = is_turned + is_off * (3 if _is_wide(error_cm2, held) else 1)
    return is_off | is_turned


@inline_kernel
def _is_wide(error_cm2: float, held: Array) -> bool:
    """An ordinary correction cannot reach that far, nor set a velocity well enough to last."""
    return bool((error_cm2 > _WIDE_CM * _WIDE_CM) | (held[WAITED] > _WIDE_WAIT_TICKS))


@inline_kernel
def _is_aimed_at(viewer: Record, real: Array) -> bool:
    dx, dz = real[X] - viewer["x"], real[Z] - viewer["z"]
    ahead_cm = dx * viewer["aim_x"] + dz * viewer["aim_z"]
    aside_cm = abs(dx * viewer["aim_z"] - dz * viewer["aim_x"])
    return bool((ahead_cm > 0.0) & (aside_cm < _AIM_CM + _AIM_SHARE * ahead_cm))


@kernel
def _keep_most_urgent(
    model: Array, due: Array, count: int, ranks: Array, most: int
) -> tuple[int, int]:
    """Leave in `due` the rows that fit in `most` words. Returns how many, and their most words."""
    ranks[:] = 0
    for index in range(count):
        each = due[index]
        # However small its error, a row that waits will in the end outrank all that do not.
        rank = math.frexp(each["urgency"])[1] + model[each["row"], WAITED] // _TICKS_PER_RANK
        each["rank"] = min(rank, RANKS - 1)
        ranks[each["rank"]] += _words_alone(each)
    left, lowest = most - len(model) // motion.SKIP_MAX, RANKS - 1
    while lowest > 0 and ranks[lowest] <= left:
        left, lowest = left - ranks[lowest], lowest - 1
    kept = 0
    for index in range(count):
        each = due[index]
        fits = each["rank"] == lowest and _words_alone(each) <= left
        left -= _words_alone(each) * fits
        if fits or each["rank"] > lowest:
            due[kept] = each
            kept += 1
        else:
            model[each["row"], WAITED] += 1
    return kept, most - max(left, 0)


@inline_kernel
def _words_alone(due: Record) -> int:
    """With a prefix, which a wide correction has anyway."""
    return int(due["words"] + (due["words"] < 3))


# Corrections.


@kernel
def _correct(
    table: Array, model: Array, viewer: Record, due: Array, words: Array, spare: int
) -> int:
    """Write the words, and apply them to the model. `spare` more than were counted will fit."""
    count = last = 0
    for index in range(len(due)):
        row, turn, bound_cm2 = due[index]["row"], due[index]["turn"], due[index]["bound_cm2"]
        real, held = table[row], model[row]
        for attempt in range(_ATTEMPTS_MAX):
            error_cm2 = _error_cm2(real, held)
            if error_cm2 <= bound_cm2 or (attempt > 0 and spare < 3):
                break
            is_vertical, before = 2 * _error_cm(real, held, Y) ** 2 > error_cm2, count
            if _is_wide(error_cm2, held):
                count = _move_wide(real, held, is_vertical, words, count, row - last)
            else:
                code = _move(real, held, is_vertical, bound_cm2 == 0.0)
                count = _emit(words, count, row - last, code, 0)
            spare -= (count - before) * (attempt > 0)
            last, held[WAITED] = row, 0
        if turn:
            steps = (turn + 1 >> 1) & motion.TURNS - 1
            unit = _PLAYER_TURN if row < viewer["seats"] else 1
            held[FACING] = held[FACING] + steps * motion.TURN_STEP * unit & 256 * unit - 1
            count, last = _emit(words, count, row - last, motion.FIRST_TURN + steps, 0), row
        held[WAITED] = 0
    return count


@inline_kernel
def _emit(words: Array, count: int, gap: int, code: int, scale: int) -> int:
    while gap >= PREFIX or scale:
        skip = min(gap, motion.SKIP_MAX)
        gap -= skip
        shift = scale if gap < PREFIX else 0
        words[count] = PREFIX << motion.GAP_SHIFT | shift << motion.SKIP_BITS | skip
        count, scale = count + 1, scale - shift
    words[count] = gap << motion.GAP_SHIFT | code
    return count + 1


@inline_kernel
def _move(real: Array, held: Array, is_vertical: bool, is_exact: bool) -> int:
    """Apply the best ordinary correction of a row's x and z, or of its y. Returns its code."""
    first, second = (Y, Y) if is_vertical else (X, Z)
    most = max(abs(real[first] * FINE - held[first]), abs(real[second] * FINE - held[second]))
    best = least = _least_step(most, REACH * FINE + FINE // 2)
    best_cost = math.inf
    for index in range(least, least + 1 if is_exact else min(least + 2, len(STEPS_CM))):
        step = STEPS_CM[index]
        cost = _digits(real, held, first, step)[2] + _digits(real, held, second, step)[2]
        best, best_cost = (index, cost) if cost < best_cost else (best, best_cost)
    code = best * AXIS_CODES + _apply(real, held, first, STEPS_CM[best])
    if is_vertical:
        return motion.FIRST_VERTICAL + code
    return code * AXIS_CODES + _apply(real, held, second, STEPS_CM[best])


@inline_kernel
def _least_step(most: int, reach: int) -> int:
    """The index of the smallest step that, `reach` times, covers `most`. Or else the largest."""
    index = 0
    for step in STEPS_CM[:-1]:
        index += most > reach * step
    return index


@kernel
def _move_wide(
    real: Array, held: Array, is_vertical: bool, words: Array, count: int, gap: int
) -> int:
    """Apply and write a wide correction: a word for the position, and one for the velocity."""
    first, second = (Y, Y) if is_vertical else (X, Z)
    most = max(abs(real[first] * FINE - held[first]), abs(real[second] * FINE - held[second]))
    scale = 1
    while most > WIDE_REACH * STEPS_CM[-1] * FINE << scale - 1 and scale < motion.SCALE_MAX:
        scale += 1
    code = _add_wide(real, held, first, second, FINE << scale - 1)
    count = _emit(words, count, gap, code, scale)
    words[count] = _add_wide(real, held, first + VX - X, second + VX - X, motion.WIDE_VELOCITY)
    return count + 1


@inline_kernel
def _add_wide(real: Array, held: Array, first: int, second: int, unit: int) -> int:
    """Bring two columns as near as one code can, or one that is given twice."""
    most = max(abs(real[first] * FINE - held[first]), abs(real[second] * FINE - held[second]))
    code = index = _least_step(most, WIDE_REACH * unit)
    step = STEPS_CM[index] * unit
    for column in range(first, second + 1, 2):
        steps = math.floor((real[column] * FINE - held[column]) / step + 0.5)
        steps = min(max(steps, -WIDE_REACH), WIDE_REACH)
        held[column] += steps * step
        code = code * AXIS_CODES + steps + WIDE_REACH
    return code + motion.FIRST_VERTICAL * (first == second)


@inline_kernel
def _digits(real: Array, held: Array, column: int, step: int) -> tuple[int, int, float]:
    """The two digits for one axis, and the squares of the errors that they leave."""
    error = float(real[column] * FINE - held[column])
    move = min(max(math.ceil(error / (step * FINE) - 0.5), -REACH), REACH)
    error -= move * step * FINE
    lag = real[column + VX - X] * FINE - held[column + VX - X] + error / _LOOK_TICKS
    lag -= move * step * motion.VELOCITY_BY_MOVE
    digit = min(max(math.floor(lag / (step * motion.VELOCITY_BY_DIGIT) + 0.5), -REACH), REACH)
    later = _LOOK_TICKS * (lag - digit * step * motion.VELOCITY_BY_DIGIT)
    return move, digit, error * error + later * later


@inline_kernel
def _apply(real: Array, held: Array, column: int, step: int) -> int:
    move, digit, _ = _digits(real, held, column, step)
    held[column] += move * step * FINE
    change = move * motion.VELOCITY_BY_MOVE + digit * motion.VELOCITY_BY_DIGIT
    held[column + VX - X] += change * step
    return (move + REACH) * DIGITS + digit + REACH
