"""What bots do on one tick, as one kernel. They see the state table, as any client does.

All of it is in one file, since numba would not notice an edit to a callee in another.
"""

import math

import numpy as np

from hordehost_protocol.wire.state import (
    DEAD,
    ID,
    KIND,
    PLAYER_ALIVE,
    PLAYER_DOWNED,
    STATE,
    X,
    Y,
    Z,
)
from hordehost_protocol.wire.units import ANGLE_STEPS, AXIS_STEPS
from hordehost_world.exact import direction, heading, roll
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length, nearest, sees, slide
from hordehost_world.nav.sight import ALOFT, EYE_M, in_sight

NONE = -1
CORNERS_MAX = 16
MIND = np.dtype(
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
        ("placed", "i8"),  # With poses: its own idea of where it stands is good.
        ("hand", "i8"),  # The row of its weapon.
        ("usable", "i8"),  # A bit for each weapon that it carries and has rounds for.
        ("range_m", "f8"),  # The longest of theirs.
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
        ("way_x", "f8"),  # The way out that it last chose.
        ("way_z", "f8"),
        ("way_tick", "i8"),
        ("quarry", "i8"),  # The row that it walks to, or NONE to stroll.
        ("lost", "i8"),  # It wants a route, which `Squad` then finds.
        ("replan_tick", "i8"),
        ("corners", "i8"),  # The route is the first so many of these, the next one last.
        ("corner_x", "f8", CORNERS_MAX),
        ("corner_z", "f8", CORNERS_MAX),
    ]
)
MARK = np.dtype(
    [("x0", "f8"), ("z0", "f8"), ("x1", "f8"), ("z1", "f8"), ("radius_m", "f8"), ("tick", "i8")]
)
"""A telegraph: all within `radius_m` of a line, since `tick`."""
ARM = np.dtype(
    [
        ("range_m", "f8"),
        ("worth", "f8"),  # Damage a second, if all hits.
        ("spread", "f8"),  # How far a shot strays in a metre.
        ("ticks_per_m", "f8"),  # Of a projectile's flight.
        ("drop_m", "f8"),  # How far it falls in its first tick.
    ]
)
MOVE_X, MOVE_Z, YAW, FIRE, PITCH, EQUIP, RELOAD, REVIVE = range(8)
ACT_COLUMNS = 8

_GROUNDED_M = 0.05
_WAYS, _WAY_M, _WAY_TICKS = 12, 3.0, 3
_MARK_MARGIN_M = 0.4
_SIGHT_CHECKS_MAX = 6
_LOYALTY_M = 1.5
"""It keeps its target unless another is this much nearer."""
_WOBBLE_TICKS = 4
_SWITCH_TICKS = 20
_BODY_M = 0.5
_ELBOW_ROOM_M = 1.5
_LEAD_MAX_M = 4.0


@kernel
def think(
    ground: Ground,
    table: Array,
    seats: int,
    middles_m: Array,
    arms: Array,
    marks: Array,
    minds: Array,
    acts: Array,
    tick: int,
) -> int:
    """Write a row of `acts` for each mind. Returns how many are `lost`.

    `middles_m` has how far above its position each kind's middle is, by the code of its name.
    """
    lost = 0
    for index in range(len(minds)):
        mind, act = minds[index], acts[index]
        yaw = act[YAW]
        act[:] = mind["lost"] = 0
        act[YAW] = yaw
        if mind["seat"] >= len(table) or table[mind["seat"], STATE] != PLAYER_ALIVE:
            mind["corners"] = mind["target_id"] = mind["placed"] = 0
            continue
        if not mind["placed"]:
            mind["poly"], mind["x"], mind["y"], mind["z"] = stand(ground, table, mind["seat"])
        closest, gap_m = _next_nearest(table, seats, mind["x"], mind["z"], -1.0, NONE)
        target = _choose_target(ground, table, seats, middles_m, mind, closest, gap_m)
        dx, dz = _move(ground, table, seats, marks, mind, act, closest, target, tick)
        _step(ground, mind, act, dx, dz, 1.0 if target == NONE else mind["pace"])
        if target != NONE:
            _equip(arms, mind, act, _gap_m(table, target, mind["x"], mind["z"]), tick)
            _shoot(table, middles_m, arms[mind["hand"]], mind, act, target, tick)
        else:
            mind["target_id"], act[RELOAD] = 0, mind["may_reload"]
            act[YAW] = _steps(heading(dx, dz)) if dx or dz else yaw
        lost += mind["lost"]
    return lost


@kernel
def stand(ground: Ground, table: Array, row: int) -> tuple[int, float, float, float]:
    """Where a row's body is on the mesh, from which rounding may have moved it a little."""
    x, y, z = table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0
    return nearest(ground, x, y, z, math.inf, -1)


@kernel
def _choose_target(
    ground: Ground, table: Array, seats: int, middles_m: Array, mind: Record, row: int, gap_m: float
) -> int:
    """The nearest enemy that it can shoot, starting with the nearest of all."""
    x, z, old = mind["x"], mind["z"], mind["target_row"]
    if (
        0 < mind["target_id"] == table[min(old, len(table) - 1), ID]
        and table[old, STATE] != DEAD
        and _gap_m(table, old, x, z) < min(gap_m + _LOYALTY_M, mind["range_m"])
        and _shows(ground, table, middles_m, mind, old)
    ):
        return int(old)
    for _ in range(_SIGHT_CHECKS_MAX):
        if row == NONE or gap_m > mind["range_m"]:
            break
        if _shows(ground, table, middles_m, mind, row):
            return row
        row, gap_m = _next_nearest(table, seats, x, z, gap_m, row)
    return NONE


@kernel
def _shows(ground: Ground, table: Array, middles_m: Array, mind: Record, row: int) -> bool:
    poly, at_x, at_y, at_z = stand(ground, table, row)
    x, y, z = table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0
    if length(length(x - at_x, z - at_z), y - at_y) > _GROUNDED_M:
        poly, at_x, at_y, at_z = ALOFT, x, y, z
    eye, middle_y = (mind["x"], mind["y"] + EYE_M, mind["z"]), at_y + middles_m[table[row, KIND]]
    return in_sight(ground, mind["poly"], eye, poly, (at_x, middle_y, at_z))


@kernel
def _equip(arms: Array, mind: Record, act: Array, gap_m: float, tick: int) -> None:
    """Ask for the weapon that does the most at this range."""
    if 0 <= tick - mind["switch_tick"] < _SWITCH_TICKS and mind["usable"] >> mind["hand"] & 1:
        return
    best, most = mind["hand"], -1.0
    for index in range(len(arms)):
        arm = arms[index]
        worth = arm["worth"] * _BODY_M / max(_BODY_M, gap_m * arm["spread"])
        if mind["usable"] >> index & 1 and gap_m <= arm["range_m"] and worth > most:
            best, most = index, worth
    if best != mind["hand"]:
        act[EQUIP], mind["switch_tick"] = best + 1, tick


@kernel
def _shoot(
    table: Array, middles_m: Array, arm: Record, mind: Record, act: Array, row: int, tick: int
) -> None:
    x, z = table[row, X] / 100.0, table[row, Z] / 100.0
    if table[row, ID] != mind["target_id"]:
        # One who is already fighting turns to the next enemy sooner, and never starts over.
        if not mind["target_id"]:
            mind["ready_tick"] = tick + mind["reaction_ticks"]
        elif tick > mind["ready_tick"]:
            mind["ready_tick"] = tick + mind["reaction_ticks"] // 2
        mind["target_id"], mind["target_row"] = table[row, ID], row
        mind["target_x"], mind["target_z"] = x, z
    gap_m = length(x - mind["x"], z - mind["z"])
    flight_ticks = gap_m * arm["ticks_per_m"]
    step_x, step_z = x - mind["target_x"], z - mind["target_z"]
    lead = min(flight_ticks, _LEAD_MAX_M / max(length(step_x, step_z), 1e-9))
    dx, dz = x + lead * step_x - mind["x"], z + lead * step_z - mind["z"]
    mind["target_x"], mind["target_z"] = x, z
    rise_m = table[row, Y] / 100.0 + middles_m[table[row, KIND]] - mind["y"] - EYE_M
    rise_m += arm["drop_m"] * (length(dx, dz) * arm["ticks_per_m"]) ** 2
    draw = 2 * (tick // _WOBBLE_TICKS)
    stray = (roll(mind["seed"], draw) - roll(mind["seed"], draw + 1)) * mind["aim_error_turns"]
    act[YAW], act[PITCH] = _steps(heading(dx, dz) + stray), _steps(heading(rise_m, length(dx, dz)))
    act[FIRE] = tick >= mind["ready_tick"] and gap_m <= arm["range_m"] and not act[EQUIP]


@kernel
def _step(ground: Ground, mind: Record, act: Array, dx: float, dz: float, pace: float) -> None:
    act[MOVE_X], act[MOVE_Z] = round(dx * pace * AXIS_STEPS), round(dz * pace * AXIS_STEPS)
    if mind["poses"]:
        step_m, mind["placed"] = pace * mind["step_m"], 1
        mind["poly"], mind["x"], mind["y"], mind["z"] = slide(
            ground, mind["poly"], mind["x"], mind["z"], dx * step_m, dz * step_m
        )


@kernel
def _move(
    ground: Ground,
    table: Array,
    seats: int,
    marks: Array,
    mind: Record,
    act: Array,
    closest: int,
    target: int,
    tick: int,
) -> tuple[float, float]:
    """Where to go. Its own skin comes first, then a teammate's, and then the hunt."""
    x, z = mind["x"], mind["z"]
    fallen, fallen_m = _nearest_mate(table, seats, mind, PLAYER_DOWNED)
    act[REVIVE] = fallen_m < mind["revive_m"]
    flee_m = min(mind["flee_m"], 0.6 * mind["range_m"])
    pressed = target != NONE and _gap_m(table, target, x, z) < flee_m
    if pressed or _danger(marks, mind, x, z, tick) > 0.0:
        return _way_out(ground, table, seats, marks, mind, tick)
    if fallen_m < 0.5 * mind["revive_m"]:
        return 0.0, 0.0
    if fallen == NONE and target != NONE:
        dx, dz = _make_room(table, seats, mind, target)
    else:
        dx, dz = _walk(ground, table, mind, closest if fallen == NONE else fallen, tick)
    if _danger(marks, mind, x + dx * mind["step_m"], z + dz * mind["step_m"], tick) > 0.0:
        return 0.0, 0.0
    return dx, dz


@kernel
def _make_room(table: Array, seats: int, mind: Record, target: int) -> tuple[float, float]:
    """A step across the line of fire and away from a teammate, so that one shell hits just one."""
    mind["corners"] = 0
    mate, gap_m = _nearest_mate(table, seats, mind, PLAYER_ALIVE)
    if gap_m > _ELBOW_ROOM_M:
        return 0.0, 0.0
    x, z = mind["x"], mind["z"]
    dx, dz = direction(heading(table[target, X] / 100.0 - x, table[target, Z] / 100.0 - z) + 0.25)
    side_m = (x - table[mate, X] / 100.0) * dx + (z - table[mate, Z] / 100.0) * dz
    return (dx, dz) if side_m + 0.02 * (mind["seat"] - mate) > 0.0 else (-dx, -dz)


@kernel
def _way_out(
    ground: Ground, table: Array, seats: int, marks: Array, mind: Record, tick: int
) -> tuple[float, float]:
    """The direction of the short walk that leaves the marks soonest, and then the enemies."""
    if not 0 <= tick - mind["way_tick"] < _WAY_TICKS:
        x, z, best = mind["x"], mind["z"], -math.inf
        mind["way_tick"], mind["corners"] = tick, 0
        for way in range(_WAYS):
            dx, dz = direction(way / _WAYS)
            walk_m = _WAY_M * cast(ground, mind["poly"], x, z, x + dx * _WAY_M, z + dz * _WAY_M)[0]
            _, gap_m = _next_nearest(table, seats, x + dx * walk_m, z + dz * walk_m, -1.0, NONE)
            merit = min(gap_m, 100.0)
            for share in (0.33, 1.0):
                along_m = share * walk_m
                merit -= 10.0 * _danger(marks, mind, x + dx * along_m, z + dz * along_m, tick)
            if merit > best:
                mind["way_x"], mind["way_z"], best = dx, dz, merit
    return mind["way_x"], mind["way_z"]


@kernel
def _danger(marks: Array, mind: Record, x: float, z: float, tick: int) -> float:
    """How deep a point is in the marks that this bot has noticed, in metres."""
    depth_m = 0.0
    for index in range(len(marks)):
        mark = marks[index]
        if tick < mark["tick"] + mind["reaction_ticks"]:
            continue
        if roll(mind["seed"] + 1, mark["tick"]) < mind["dodge_chance"]:
            dx, dz = mark["x1"] - mark["x0"], mark["z1"] - mark["z0"]
            to_x, to_z = x - mark["x0"], z - mark["z0"]
            along = min(max((to_x * dx + to_z * dz) / max(dx * dx + dz * dz, 1e-9), 0.0), 1.0)
            gap_m = length(to_x - along * dx, to_z - along * dz)
            depth_m += max(0.0, mark["radius_m"] + _MARK_MARGIN_M - gap_m)
    return depth_m


@kernel
def _walk(
    ground: Ground, table: Array, mind: Record, quarry: int, tick: int
) -> tuple[float, float]:
    """Toward a row, or with NONE on a stroll."""
    if tick >= mind["replan_tick"] and (quarry != NONE or not mind["corners"]):
        mind["quarry"], mind["lost"] = quarry, 1
    if quarry != NONE and (mind["lost"] or not mind["corners"]):
        poly, x, _, z = stand(ground, table, quarry)
        if sees(ground, mind["poly"], mind["x"], mind["z"], poly, x, z):
            mind["corner_x"][0], mind["corner_z"][0] = x, z
            mind["corners"], mind["lost"] = 1, 0
    # It turns just short of each corner and slides round it, which forgives some lag.
    while mind["corners"]:
        corner = mind["corners"] - 1
        dx, dz = mind["corner_x"][corner] - mind["x"], mind["corner_z"][corner] - mind["z"]
        gap_m = length(dx, dz)
        if gap_m > 0.6 * mind["step_m"]:
            return dx / gap_m, dz / gap_m
        mind["corners"] = corner
    return 0.0, 0.0


@inline_kernel
def _next_nearest(
    table: Array, seats: int, x: float, z: float, beyond_m: float, after_row: int
) -> tuple[int, float]:
    """The living enemy that follows another, in the order of their gaps and then their rows."""
    found, found_m = NONE, math.inf
    for row in range(seats, len(table)):
        if table[row, ID] != 0 and table[row, STATE] != DEAD:
            gap_m = _gap_m(table, row, x, z)
            if gap_m < found_m and (gap_m > beyond_m or (gap_m == beyond_m and row > after_row)):
                found, found_m = row, gap_m
    return found, found_m


@inline_kernel
def _nearest_mate(table: Array, seats: int, mind: Record, state: int) -> tuple[int, float]:
    found, found_m = NONE, math.inf
    for seat in range(min(seats, len(table))):
        if seat != mind["seat"] and table[seat, ID] != 0 and table[seat, STATE] == state:
            gap_m = _gap_m(table, seat, mind["x"], mind["z"])
            if gap_m < found_m:
                found, found_m = seat, gap_m
    return found, found_m


@inline_kernel
def _gap_m(table: Array, row: int, x: float, z: float) -> float:
    return length(table[row, X] / 100.0 - x, table[row, Z] / 100.0 - z)


@inline_kernel
def _steps(turns: float) -> int:
    return round(turns * ANGLE_STEPS) % ANGLE_STEPS
