"""Checking the poses of a game that moves its own players.

A player keeps a place on the mesh, which enemies go for and from which sight is judged. A pose may
be offset from it: up in a jump, over a gap, or into the strip that a baker leaves along walls.
"""

import math

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import (
    box_depth,
    door_count,
    length,
    slide,
    trace,
    with_doors,
)
from hordehost_world.nav.sight import NO_POLY, floor_below, in_sight, prism_share
from hordehost_world.nav.solid import Vector, hits_solid
from hordehost_world.sim.controls import PLACEMENT, X_CM, Y_CM, YAW, Z_CM
from hordehost_world.sim.kernels.blockers import hold_pose
from hordehost_world.sim.kernels.damage import note_move
from hordehost_world.sim.kernels.status_effects import can_move
from hordehost_world.sim.records import BLOCKED, TOO_FAST, RawSpot

_STEP_M = 0.6
"""By this much a game's floor may differ from the navmesh."""
_ERROR_PER_RISE = 4.0
"""A polygon that rises a little may hide a hill or a hollow this many times as high."""
_ROUNDING_M = 0.02
_AIRBORNE_M = 0.1
_GAP_S = 0.5
"""One pose may cover this long a run, and a dash."""
_SPARE_TICKS = 2
"""A game's frames do not fall on ticks, so a pose may be worth more than one."""
_JAGGED_M = 0.01
"""Rounding to centimetres makes a straight run zigzag, and so a little longer."""
_LANDING_MPS = 10.0
"""A jump may touch the ground between two poses, at about this speed."""
_FALLING_MPS = 1.0
_APPROACHES = 3
_DETOUR_M = 0.6
_BOX_MARGIN_M, _BOX_STEP_M, _BOX_HEAD_M = 0.1, 0.3, 1.5
"""Feet may not be this near to a solid object, from this far under its top to this far under it."""


@inline_kernel
def _can_dash(config: Record, player: Record) -> bool:
    return bool(player["health"] > 0.0) and can_move(config, player)


@inline_kernel
def _top_speed_mps(config: Record, player: Record) -> float:
    dashing_mps = config["dash_mps"] if _can_dash(config, player) else 0.0
    return float((player["speed_mps"] + dashing_mps) * config["speed_tolerance"])


@inline_kernel
def usual_allowance_m(config: Record, player: Record) -> float:
    dash_m = config["dash_m"] if _can_dash(config, player) else 0.0
    # A game may hitch while its poses go on, so what one pose may cover is always earned back.
    spent_ticks = max(0.0, player["spent_ticks"] - _GAP_S / config["dt_s"])
    seconds = (config["burst_ticks"] - spent_ticks + _SPARE_TICKS) * config["dt_s"]
    return float(_top_speed_mps(config, player) * seconds + dash_m)


@inline_kernel
def refill_allowance(config: Record, player: Record) -> None:
    """One tick's distance. As with inputs, no silence saves up more than the catch-up."""
    if player["shoved_ticks"]:
        player["shoved_ticks"] -= 1
    else:
        player["shoved_m"] = 0.0
    if not player["heard"]:
        player["spent_ticks"] = max(0.0, player["spent_ticks"] - 1.0)
    player["heard"] = False
    if not _is_airborne(config, player, 0.0):
        player["air_ticks"] = 0
    step_m = _top_speed_mps(config, player) * config["dt_s"]
    allowance_m = player["allowance_m"] + length(step_m, min(step_m / 2.0, _JAGGED_M))
    player["allowance_m"] = min(allowance_m, usual_allowance_m(config, player) + player["shoved_m"])
    if step_m > 0.0:
        missing_ticks = config["burst_ticks"] - player["allowance_m"] / step_m
        player["spent_ticks"] = max(player["spent_ticks"], missing_ticks)


@inline_kernel
def height_m(player: Record) -> float:
    return float(player["y_m"] + player["offset_y_m"])


@inline_kernel
def limit_air_time(
    ground: Ground, config: Record, player: Record, took_a_tick: bool, was_y_m: float
) -> None:
    """Overrule a player who hangs in the air. It counts their ticks, so a stall adds nothing."""
    error_m = _floor_error_m(ground, config, player["poly"])
    if not _is_airborne(config, player, error_m) or _is_on_solid(ground, config, player):
        player["air_ticks"] = 0
        return
    is_high = player["offset_y_m"] > config["jump_m"] + _STEP_M
    is_dropping = is_high and was_y_m - height_m(player) >= _FALLING_MPS * config["dt_s"]
    if took_a_tick and not is_dropping:
        player["air_ticks"] += 1
        if player["air_ticks"] > config["air_ticks"]:
            note_move(player, BLOCKED)


@inline_kernel
def _floor_error_m(ground: Ground, config: Record, poly: int) -> float:
    """How much more than a step the game's floor may be off a polygon. A baker evens out slopes."""
    return float(min(config["floor_error_m"], _ERROR_PER_RISE * ground.polys[poly]["rise_m"]))


@inline_kernel
def _is_airborne(config: Record, player: Record, error_m: float) -> bool:
    """Just off the mesh's edge, they may be on a prop that the baker cut out."""
    overhang_m = length(player["offset_x_m"], player["offset_z_m"])
    if player["away"] or not (player["health"] > 0.0 or player["downed"]):
        return False
    if overhang_m > _ROUNDING_M:
        return bool(overhang_m > config["margin_m"])
    return bool(player["offset_y_m"] > config["perch_m"] + _underfoot_m(config) + error_m)


@kernel
def _is_on_solid(ground: Ground, config: Record, player: Record) -> bool:
    x, z = player["x_m"] + player["offset_x_m"], player["z_m"] + player["offset_z_m"]
    down = (0.0, -_STEP_M - _underfoot_m(config), 0.0)
    for box in ground.doors[door_count(ground) :]:
        is_near_top = -_STEP_M <= height_m(player) - box["high_m"] <= _underfoot_m(config)
        if is_near_top and box_depth(box, x, z) > -_STEP_M:
            return True
    return hits_solid(ground.solid, (x, height_m(player) + _STEP_M, z), down)


@kernel
def is_in_object(ground: Ground, at: Vector) -> bool:
    """Whether no pose can have its feet there."""
    for box in ground.doors[door_count(ground) :]:
        is_level = box["low_m"] - _BOX_HEAD_M < at[1] < box["high_m"] - _BOX_STEP_M
        if is_level and box_depth(box, at[0], at[2]) > -_BOX_MARGIN_M:
            return True
    return False


@kernel
def _enters_object(ground: Ground, start: Vector, to: Vector) -> bool:
    for box in ground.doors[door_count(ground) :]:
        low_m, high_m = box["low_m"] - _BOX_HEAD_M, box["high_m"] - _BOX_STEP_M
        if prism_share(box, _BOX_MARGIN_M, low_m, high_m, start, to) <= 1.0:
            return True
    return False


@inline_kernel
def _underfoot_m(config: Record) -> float:
    return float(_STEP_M + _LANDING_MPS * config["dt_s"] / 2.0)


@inline_kernel
def spend_allowance(player: Record, gap_m: float) -> bool:
    if gap_m > player["allowance_m"]:
        return False
    player["allowance_m"] -= gap_m
    return True


@kernel
def apply_pose(
    ground: Ground, config: Record, player: Record, blockers: Array, row: Array, tick: int
) -> None:
    """Put a player at their pose, or overrule it."""
    if player["away"] or not (player["health"] > 0.0 or player["downed"]):
        return
    player["yaw"] = row[YAW]
    if not config["poses"] or row[PLACEMENT] != player["placement"] or player["grabber"]:
        return
    to = (row[X_CM] / 100.0, row[Y_CM] / 100.0, row[Z_CM] / 100.0)
    from_x, from_z = player["x_m"] + player["offset_x_m"], player["z_m"] + player["offset_z_m"]
    gap_m = length(to[0] - from_x, to[2] - from_z)
    dash_m = config["dash_m"] if can_move(config, player) else 0.0
    most_m = player["speed_mps"] * _GAP_S + dash_m + player["shoved_m"]
    if gap_m > most_m + _ROUNDING_M or not spend_allowance(player, gap_m):
        if gap_m > _ROUNDING_M:  # One who cannot move is not exactly on a centimetre.
            note_move(player, TOO_FAST)
        return
    is_near = True
    if len(blockers):
        to, is_near = hold_pose(ground, player, blockers, row, to, tick)
        player["allowance_m"] += max(gap_m - length(to[0] - from_x, to[2] - from_z), 0.0)
    # A game lets its players jump onto solid objects, so those are judged apart from the ground.
    bare = with_doors(ground, ground.doors[: door_count(ground)])
    poly, x, y, z = _spot_for_pose(bare, config, player, to)
    if poly < 0 or not is_near or _enters_object(ground, (from_x, height_m(player), from_z), to):
        note_move(player, BLOCKED)
        return
    fall_m = max(0.0, player["fall_m"] + player["y_m"] - y)
    player["fall_m"] = fall_m if to[1] - y > _STEP_M else 0.0
    player["poly"], player["x_m"], player["y_m"], player["z_m"] = poly, x, y, z
    player["offset_x_m"], player["offset_z_m"] = to[0] - x, to[2] - z
    player["offset_y_m"] = to[1] - y


@inline_kernel
def _spot_for_pose(ground: Ground, config: Record, player: Record, to: Vector) -> RawSpot:
    """The place on the mesh that goes with a pose. Its polygon is -1 if the pose cannot be."""
    near = poly, x, y, z = _approach(ground, player, to)
    nowhere, was_y = (-1, x, y, z), height_m(player)
    error_m = _floor_error_m(ground, config, poly)
    error_m = max(error_m, _floor_error_m(ground, config, player["poly"]))
    highest_y = max(y, player["y_m"]) + config["jump_m"] + _STEP_M
    if to[1] > max(highest_y + error_m, was_y + 1e-6):
        return nowhere
    gap_m, rise_m = _gap_m(near, to), to[1] - y
    below, floor_y, end_y = _floor_under_pose(ground, config, to, gap_m > config["margin_m"])
    # A slope's error brings no roof within reach, and lifts nobody over a wall or a door.
    top_y = highest_y + player["fall_m"] if config["floor_error_m"] > 0.0 else math.inf
    if floor_y > top_y + _STEP_M:
        return nowhere
    if floor_y < y - _STEP_M and to[1] - floor_y < -rise_m:
        error_m = 0.0  # Nor does it let anyone sink toward another floor.
    is_over_floor = rise_m >= -_STEP_M - error_m
    if gap_m <= _ROUNDING_M and is_over_floor and floor_y < y + _STEP_M:
        return near
    start = (x, min(max(y, was_y, to[1]), top_y) + _STEP_M, z)
    end = (to[0], min(end_y, top_y) + _STEP_M, to[2])
    reach_m = config["leap_m"] + config["margin_m"]
    if below >= 0 and (floor_y > y - _STEP_M or rise_m < -_AIRBORNE_M - error_m):
        grounded = max(rise_m, was_y - y) < _AIRBORNE_M and abs(floor_y - y) < _AIRBORNE_M
        if gap_m <= (config["margin_m"] if grounded else reach_m) and in_sight(
            ground, poly, start, below, end
        ):
            return below, to[0], floor_y, to[2]
        if floor_y > y - _STEP_M:
            return nowhere  # A wall or a door parts the two floors.
    if gap_m <= config["margin_m"] and is_over_floor:
        return near
    airborne = abs(rise_m) > _AIRBORNE_M or abs(was_y - y) > _AIRBORNE_M
    if airborne and _ROUNDING_M < gap_m <= reach_m and rise_m > -reach_m:
        return near if in_sight(ground, poly, start, NO_POLY, end) else nowhere
    return nowhere


@inline_kernel
def _floor_under_pose(
    ground: Ground, config: Record, to: Vector, has_left: bool
) -> tuple[int, float, float]:
    """The polygon or -1, its height, and the pose's height as the mesh would have it.

    One who `has_left` their polygon may land on a slope that the mesh has well above their feet.
    """
    x, y, z = to
    below, floor_y = floor_below(ground, x, y + _STEP_M, z)
    if below < 0 and has_left and config["floor_error_m"] > 0.0:
        slope, slope_y = floor_below(ground, x, y + _STEP_M + config["floor_error_m"], z)
        if slope >= 0 and slope_y - y <= _STEP_M + _floor_error_m(ground, config, slope):
            return slope, slope_y, slope_y
    return below, floor_y, y


@kernel
def _approach(ground: Ground, player: Record, to: Vector) -> RawSpot:
    """As near as a walk gets. A line between two poses may cut a corner that the player rounded."""
    stuck = _walk(ground, (int(player["poly"]), player["x_m"], player["y_m"], player["z_m"]), to)
    poly, x, _, z = stuck
    index = trace(ground, poly, x, z, to[0], to[2])[2] if _gap_m(stuck, to) > _ROUNDING_M else -1
    if index < 0:
        return stuck
    # Sliding does not get round a corner that is sharper than square.
    wall = ground.edges[index]
    for share in (-_ROUNDING_M / wall["width_m"], 1.0 + _ROUNDING_M / wall["width_m"]):
        dx = wall["x0"] + share * (wall["x1"] - wall["x0"]) - x
        dz = wall["z0"] + share * (wall["z1"] - wall["z0"]) - z
        if length(dx, dz) <= _DETOUR_M:
            around = _walk(ground, slide(ground, poly, x, z, dx, dz), to)
            if _gap_m(around, to) <= _ROUNDING_M:
                return around
    return stuck


@kernel
def _walk(ground: Ground, spot: RawSpot, to: Vector) -> RawSpot:
    for _ in range(_APPROACHES):
        poly, x, _y, z = spot
        spot = slide(ground, poly, x, z, to[0] - x, to[2] - z)
        if _gap_m(spot, to) <= _ROUNDING_M:
            break
    return spot


@inline_kernel
def _gap_m(spot: RawSpot, to: Vector) -> float:
    return length(to[0] - spot[1], to[2] - spot[3])
