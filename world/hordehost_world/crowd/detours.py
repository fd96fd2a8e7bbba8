"""Planning in a room that has obstacles: solid objects, or shut doors that can be broken.

It takes the place of `routing.plan`, with the same fields and funnel on the room's carved ground.
"""

from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.arrays import record
from hordehost_world.crowd.body import GOAL, LINK, WAIT
from hordehost_world.crowd.flow_fields import near_field, whole_field
from hordehost_world.crowd.route_length import route_length
from hordehost_world.crowd.routing import SHORTCUT_M, first_stop, head_for, replan, takes_off
from hordehost_world.crowd.scratch import CATALOG, Workspace
from hordehost_world.crowd.search import ARRIVED, BY_LINK, REACH, STEP, UNREACHED
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.carving import Carving, carve, open_spot
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import HEAP_ENTRY
from hordehost_world.nav.queries import (
    NO_WAY,
    closest_on,
    free_share,
    is_shut,
    length,
    nearest,
    sees_wide,
    with_doors,
)

_FIELDS_MIN, _FIELD_BYTES = 16, 1 << 19
_INWARD_M = 0.02

ON_THE_WAY, AT_BARRIER = 1, 2

DETOUR = record(
    id="i4",  # It does not apply to any other enemy in the slot.
    barrier="i4",  # The first on its route: an object's id, -1 less a door's row, or 0.
    breaks="i2",  # If it means to break that: whether its steering point is there yet.
    is_far="i2",  # Whether it has met an obstacle from beyond its goal's near field.
    route_m="f4",  # The length of its route when it last made progress.
)
"""What a body's latest plan found."""


class Routes(NamedTuple):
    """It follows from the level, the doors and the boxes alone, so no room saves it."""

    carving: Carving
    unbreakable: Array
    """The carved ground's doors, as they are to a body that breaks nothing."""
    space: Workspace


def new_routes(ground: Ground, doors: Array, space: Workspace) -> Routes:
    """For a level's ground and workspace, and a room's doors and boxes with their `detour_m`."""
    doors.setflags(write=False)
    carving = carve(ground._replace(doors=doors))
    unbreakable = np.frombuffer(bytearray(doors.tobytes()), doors.dtype)
    unbreakable["detour_m"] = 0.0
    unbreakable["key"] ^= 1 << 40
    unbreakable.setflags(write=False)
    count = len(carving.pieces)
    rows = max(_FIELDS_MIN, min(count, _FIELD_BYTES // (count * STEP().nbytes)))
    catalog = np.full((max(count, rows) + 1) * CATALOG.itemsize, 0xFF, np.uint8).view(CATALOG)
    catalog[-1]["next"] = 0
    own = space._replace(
        fields=np.empty((rows + 1, count), STEP),
        catalog=catalog,
        lookup=space.lookup.take(carving.pieces["poly"], axis=1),
        reach=np.zeros(count, REACH),
        heap=np.zeros(count, HEAP_ENTRY),
    )
    return Routes(carving, unbreakable, own)


@inline_kernel
def _carved(routes: Routes, can_break: bool) -> Ground:
    carved = routes.carving.ground
    return with_doors(carved, carved.doors if can_break else routes.unbreakable)


@kernel
def plan_detour(
    ground: Ground,
    space: Workspace,
    routes: Routes,
    body: Record,
    detour: Record,
    reach: int,
    can_break: bool,
) -> None:
    """Renew a body's steering point, and note the first barrier on its route."""
    poly, carved = body["poly"], _carved(routes, can_break)
    goal, goal_x, goal_z = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    body["planned_x_m"], body["planned_z_m"] = goal_x, goal_z
    detour["barrier"] = detour["breaks"] = 0
    if takes_off(ground, body, reach):
        return
    kind = GOAL
    if reach == NO_WAY:
        island, kind = ground.polys[poly]["island"], WAIT
        goal, goal_x, _, goal_z = nearest(ground, goal_x, body["goal_y_m"], goal_z, 1e9, island)
    piece, x, z = open_spot(ground, routes.carving, poly, body["x_m"], body["z_m"], False)
    if x != body["x_m"] or z != body["z_m"]:
        x, z = _inward(carved.polys[piece], x, z)
    goal, to_x, to_z = open_spot(ground, routes.carving, goal, goal_x, goal_z, True)
    near = length(to_x - x, to_z - z) < SHORTCUT_M + body["stop_m"] or body["steer_kind"] == GOAL
    gap_m = body["min_gap_m"]
    if piece == goal or (near and sees_wide(carved, piece, x, z, goal, to_x, to_z, gap_m)):
        body["steer_kind"], body["steer_x_m"], body["steer_z_m"] = kind, to_x, to_z
        detour["is_far"] = False
        return
    steps = routes.space.fields[near_field(carved, routes.space, body, goal)]
    if steps[piece] != UNREACHED:
        detour["is_far"] = False
    elif detour["is_far"] or not _goes_by_sectors(ground, space, body, reach):
        detour["is_far"] = True
        steps = routes.space.fields[whole_field(carved, routes.space, body, goal)]
    else:
        return
    door, before = _first_barrier(carved, steps, piece)
    if door >= 0:
        row = carved.doors[door]
        detour["barrier"] = row["object"] if row["object"] else -1 - door
        detour["breaks"] = ON_THE_WAY if row["detour_m"] > 0.0 else 0
    body["poly"] = piece
    kind, goal, to_x, to_z = first_stop(carved, steps, body, kind, goal, to_x, to_z)
    is_there = kind == WAIT and goal == before
    if is_there and detour["breaks"] and steps[goal] < BY_LINK:
        # Each takes the nearest place, so that a crowd attacks all along it.
        to_x, _, to_z = closest_on(carved.edges[carved.polys[goal]["first"] + steps[goal]], x, z)
    if kind == LINK:
        body["link_end"] = routes.carving.hops[body["link_end"]]
    head_for(carved, steps, body, x, z, kind, goal, to_x, to_z)
    body["poly"] = poly
    if is_there and detour["breaks"] and body["steer_kind"] == WAIT:
        detour["breaks"] = AT_BARRIER


@inline_kernel
def _inward(piece: Record, x: float, z: float) -> tuple[float, float]:
    """From the very corner of a box and a wall, a line would slip between the two."""
    dx, dz = piece["x"] - x, piece["z"] - z
    share = _INWARD_M / max(length(dx, dz), _INWARD_M)
    return x + share * dx, z + share * dz


@inline_kernel
def _goes_by_sectors(ground: Ground, space: Workspace, body: Record, reach: int) -> bool:
    """Plan as if there were no obstacles. Returns whether that meets none for now."""
    replan(ground, space, body, reach)
    x, z, poly = body["x_m"], body["z_m"], body["poly"]
    is_free = free_share(ground, poly, x, z, body["steer_x_m"] - x, body["steer_z_m"] - z) == 1.0
    return bool(is_free and body["steer_kind"] != WAIT)


@kernel
def _first_barrier(carved: Ground, steps: Array, piece: int) -> tuple[int, int]:
    """The first shut door or box on a route, and the piece before it, or else -1 for both."""
    while steps[piece] < ARRIVED:
        shape, before = carved.polys[piece], piece
        if steps[piece] < BY_LINK:
            index = shape["first"] + steps[piece]
            door, piece = carved.edges[index]["door"], carved.edges[index]["beyond"]
        else:
            hop = carved.hops[shape["first_hop"] + steps[piece] - BY_LINK]
            door, piece = hop["door"], carved.hops[hop["twin"]]["poly"]
        if is_shut(carved, door):
            while carved.doors[door]["either"][0] >= 0:
                one, other = carved.doors[door]["either"][0], carved.doors[door]["either"][1]
                door = one if is_shut(carved, one) else other
            return door, before
    return -1, -1


@kernel
def is_walled_off(ground: Ground, routes: Routes, body: Record, at: Record, breaks: bool) -> bool:
    """Whether a body's route to a player, if it is not far, leads through a barrier."""
    carving, carved = routes.carving, _carved(routes, breaks)
    piece = open_spot(ground, carving, body["poly"], body["x_m"], body["z_m"], False)[0]
    goal = open_spot(ground, carving, at["poly"], at["x_m"], at["z_m"], True)[0]
    steps = routes.space.fields[near_field(carved, routes.space, body, goal)]
    return _first_barrier(carved, steps, piece)[0] >= 0


@kernel
def detour_length_m(ground: Ground, routes: Routes, body: Record, can_break: bool) -> float:
    """Of a body's route round the obstacles. It is 0 from beyond its goal's near field."""
    carving, carved, poly = routes.carving, _carved(routes, can_break), body["poly"]
    piece = open_spot(ground, carving, poly, body["x_m"], body["z_m"], False)[0]
    at = body["goal_poly"], body["goal_x_m"], body["goal_z_m"]
    goal, x, z = open_spot(ground, carving, at[0], at[1], at[2], True)
    if routes.space.fields[near_field(carved, routes.space, body, goal), piece] == UNREACHED:
        return 0.0
    body["poly"] = piece
    length_m = route_length(carved, routes.space, body, goal, x, z).length_m
    body["poly"] = poly
    return length_m
