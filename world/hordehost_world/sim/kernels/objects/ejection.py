"""Getting bodies out of solid objects."""

from hordehost_world.crowd.body import ABSENT, FLYING, UNPLANNED
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import (
    door_count,
    is_in_any_box,
    is_in_box,
    leave_boxes,
    length,
    locate,
    slide,
)
from hordehost_world.nav.sight import EYE_M, box_share
from hordehost_world.sim.kernels.damage import note_move
from hordehost_world.sim.kernels.line_of_fire import feet, place
from hordehost_world.sim.kernels.poses import is_in_object
from hordehost_world.sim.records import BLOCKED, DOOR_MOVED, RawSpot, SimArrays

_HEADINGS = 16
_FIRST_M, _GROWTH = 0.25, 1.4
_SEARCH_TICKS = 8
"""An enemy that cannot simply step out searches this seldom, as there may be no way at all."""
_AHEAD_M, _DROP_M = 1.0, 2.0


@kernel
def free_spot(ground: Ground, poly: int, x: float, y: float, z: float, searches: bool) -> RawSpot:
    """A spot that is in no solid object: this one, or one a short walk away. Else this one.

    The walk may lead through the objects that it starts in, but through no other and no wall.
    """
    end = leave_boxes(ground, poly, x, y, z)
    if not is_in_any_box(ground, end[1], end[2], end[3]):
        return end
    away_m, most_m = _FIRST_M, 0.0
    for box in ground.doors[door_count(ground) :]:
        if searches and is_in_box(box, x, y, z):
            most_m = max(most_m, 4.0 * (box["half_x_m"] + box["half_z_m"] + 1.0))
    while away_m < most_m:
        for heading in range(_HEADINGS):
            dx, dz = direction(heading / _HEADINGS)
            end = slide(ground, poly, x, z, dx * away_m, dz * away_m)
            if not is_in_any_box(ground, end[1], end[2], end[3]):
                return end
        away_m *= _GROWTH
    return poly, x, y, z


@kernel
def eject_bodies(ground: Ground, sim: SimArrays, tick: int) -> None:
    for player in sim.players:
        if player["seated"]:
            _eject_player(ground, player, sim.config[0]["poses"] != 0)
    for slot in range(len(sim.bodies)):
        body = sim.bodies[slot]
        if body["mode"] == ABSENT or body["steer_kind"] > FLYING:
            continue
        x, y, z = place(body)
        if body["steer_kind"] == FLYING:
            _land_before_box(ground, body)
        elif is_in_any_box(ground, x, y, z):
            spot = free_spot(ground, body["poly"], x, y, z, (tick + slot) % _SEARCH_TICKS == 0)
            body["poly"], body["x_m"], body["y_m"], body["z_m"] = spot


@inline_kernel
def _eject_player(ground: Ground, player: Record, has_poses: bool) -> None:
    """One who sends inputs has already stepped out, as their client did, if that was enough."""
    x, y, z = player["x_m"], player["y_m"], player["z_m"]
    if is_in_object(ground, feet(player)) if has_poses else is_in_any_box(ground, x, y, z):
        spot = free_spot(ground, player["poly"], x, y, z, True)
        if not is_in_any_box(ground, spot[1], spot[2], spot[3]):
            player["poly"], player["x_m"], player["y_m"], player["z_m"] = spot
            note_move(player, BLOCKED if has_poses else DOOR_MOVED)


@inline_kernel
def _land_before_box(ground: Ground, body: Record) -> None:
    """For a flyer whose line was clear when it took off."""
    x, y, z = place(body)
    dx, dy, dz = body["steer_x_m"] - x, body["steer_y_m"] - y, body["steer_z_m"] - z
    share = min(1.0, _AHEAD_M / max(length(dx, dz), 1e-6))
    eye, ahead = (x, y + EYE_M, z), (x + share * dx, y + EYE_M + share * dy, z + share * dz)
    for box in ground.doors[door_count(ground) :]:
        if box_share(box, eye, ahead, False) <= 1.0:
            poly, floor_y = locate(ground, x, y, z, _DROP_M)
            if poly >= 0:
                body["poly"], body["y_m"], body["steer_kind"] = poly, floor_y, UNPLANNED
            return
