"""Flow fields: for one goal, the step by which to leave each other place.

A field depends only on the level, its goal, the shut doors, and a body's size class, link set and
rigidity, so the cache that holds it changes no result. A near field has the polygons round its
goal. Bodies outside follow a far field, which has sectors. So neither miss visits all polygons of a
large map.
"""

import math

from hordehost_world.crowd.body import RIGID
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.crowd.search import (
    ARRIVED,
    BY_LINK,
    UNREACHED,
    FieldSearch,
    along_link,
    begin,
    is_settled,
    penalty_m,
    through_edge,
)
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import pop, push
from hordehost_world.nav.level import SIZE_CLASSES_MAX
from hordehost_world.nav.queries import is_shut

NEAR_POLYGONS = 1536
FAR_ROUTE_POLYGONS = 26


@inline_kernel
def near_field(ground: Ground, space: Workspace, body: Record, goal: int) -> int:
    """The row of the steps toward a goal from the polygons round it, until the next call."""
    row, cached = _row(ground, space, goal, _variant(body))
    if not cached:
        _grow_near(ground, space, row, goal, body, NEAR_POLYGONS)
    return row


@inline_kernel
def whole_field(ground: Ground, space: Workspace, body: Record, goal: int) -> int:
    """As `near_field`, from every polygon. It is for a workspace that has no far fields."""
    row, cached = _row(ground, space, goal, _variant(body) + 1)
    if not cached:
        _grow_near(ground, space, row, goal, body, len(ground.polys) + 1)
    return row


@inline_kernel
def _far_field(ground: Ground, space: Workspace, body: Record, goal: int) -> int:
    sector = space.lookup[body["size_class"], goal]["sector"]
    row, cached = _row(ground, space, sector, _variant(body) + 1)
    if not cached:
        _grow_far(ground, space, row, sector, body)
    return row


@inline_kernel
def _is_rigid(body: Record) -> bool:
    return bool(body["move_flags"] & RIGID)


@inline_kernel
def _variant(body: Record) -> int:
    """An even number, which bodies share if they share their fields."""
    return int(4 * (SIZE_CLASSES_MAX * body["link_set"] + body["size_class"]) + 2 * _is_rigid(body))


@kernel
def far_route_m(
    ground: Ground, space: Workspace, body: Record, goal: int
) -> tuple[float, bool, bool]:
    """A far body's route between sectors' middles: its length, `is_narrow` and `has_shut_door`."""
    lookup = space.lookup[body["size_class"]]
    steps = space.fields[_far_field(ground, space, body, goal)]
    sector, total_m, is_narrow, has_shut_door = lookup[body["poly"]]["sector"], 0.0, False, False
    while steps[sector] < ARRIVED:
        leaving = space.exits[lookup[sector]["first"] + steps[sector]]
        sector, total_m = leaving["beyond"], total_m + leaving["length_m"]
        is_narrow |= leaving["narrow"] != 0
        has_shut_door |= is_shut(ground, leaving["door"])
    return total_m, is_narrow, has_shut_door


@kernel
def write_far_route(ground: Ground, space: Workspace, body: Record, goal: int) -> None:
    """Write the start of a far body's route into the blank field, which is the last."""
    lookup, poly = space.lookup[body["size_class"]], body["poly"]
    row = _far_field(ground, space, body, goal)
    for _ in range(FAR_ROUTE_POLYGONS):
        entry = lookup[poly]
        step = space.fields[row, entry["sector"]]
        if step >= ARRIVED:
            return
        first = space.exits[lookup[entry["sector"]]["first"] + step]["steps"]
        step = space.fields[-1, poly] = space.exit_steps[first + entry["place"]]
        if step >= BY_LINK:
            return
        poly = ground.edges[ground.polys[poly]["first"] + step]["beyond"]


@inline_kernel
def clear_far_route(ground: Ground, space: Workspace, poly: int) -> None:
    """Make the blank field blank again."""
    while True:
        step, space.fields[-1, poly] = space.fields[-1, poly], UNREACHED
        if step >= BY_LINK:
            return
        poly = ground.edges[ground.polys[poly]["first"] + step]["beyond"]


@inline_kernel
def _row(ground: Ground, space: Workspace, goal: int, variant: int) -> tuple[int, bool]:
    """The row of a field, and whether it is in there already."""
    key = variant ^ ground.doors[0]["key"] if len(ground.doors) else variant
    row = space.catalog[goal]["first"]
    while row >= 0 and space.catalog[row]["key"] != key:
        row = space.catalog[row]["next"]
    return (int(row), True) if row >= 0 else (_claim(space, goal, key), False)


@kernel
def _claim(space: Workspace, goal: int, key: int) -> int:
    """Clear the oldest row for a new field."""
    catalog = space.catalog
    row: int = catalog[-1]["next"]
    catalog[-1]["next"] = (row + 1) % (len(space.fields) - 1)
    entry = catalog[row]
    # Lists have their newest row first, so the oldest of all is the last of its list.
    if entry["goal"] >= 0 and catalog[entry["goal"]]["first"] == row:
        catalog[entry["goal"]]["first"] = -1
    elif entry["goal"] >= 0:
        newer = catalog[catalog[entry["goal"]]["first"]]
        while newer["next"] != row:
            newer = catalog[newer["next"]]
        newer["next"] = -1
    entry["goal"], entry["key"], entry["next"] = goal, key, catalog[goal]["first"]
    catalog[goal]["first"] = row
    steps = space.fields[row]
    for poly in range(len(steps)):
        steps[poly] = UNREACHED
    return row


@kernel
def _grow_near(
    ground: Ground, space: Workspace, row: int, goal: int, body: Record, left: int
) -> None:
    search = FieldSearch(space.fields[row], space.reach, space.heap)
    lookup, min_gap_m, rigid = space.lookup[body["size_class"]], body["min_gap_m"], _is_rigid(body)
    # Far fields end at the goal's sector, so this one takes in all of that whatever the limit.
    queued, sector = begin(ground, search, goal), lookup[goal]["sector"]
    while queued:
        poly, queued = pop(search.heap, queued)
        left -= 1
        if left < 0 and lookup[poly]["sector"] != sector:
            search.steps[poly] = UNREACHED
            continue
        shape, view = ground.polys[poly], search.reach[poly]
        for index in range(shape["first"], shape["end"]):
            edge = ground.edges[index]
            beyond = edge["beyond"]
            if beyond < 0 or is_settled(search, beyond):
                continue
            if left > 0 or lookup[beyond]["sector"] == sector:
                penalty = penalty_m(ground, edge["door"], edge["gap_m"] < min_gap_m, rigid)
                queued = through_edge(ground, search, queued, view, edge, penalty)
        for index in range(shape["first_hop"], shape["end_hop"]):
            end = ground.hops[ground.hops[index]["twin"]]
            is_taken = end["usable"] >> body["link_set"] & 1
            if left > 0 and is_taken and not is_settled(search, end["poly"]):
                queued = along_link(ground, search, queued, view, ground.hops[index])


@kernel
def _grow_far(ground: Ground, space: Workspace, row: int, goal: int, body: Record) -> None:
    """Here a step is the place of an exit among those of its sector."""
    steps, reach, lookup = space.fields[row], space.reach, space.lookup[body["size_class"]]
    steps[goal], reach[goal]["total_m"] = ARRIVED, 0.0
    queued = push(space.heap, 0, goal, 0.0)
    while queued:
        sector, queued = pop(space.heap, queued)
        for leaving in space.exits[lookup[sector]["first"] : lookup[sector]["end"]]:
            other, entering = leaving["beyond"], space.exits[leaving["twin"]]
            if entering["barred"] >> body["link_set"] & 1:
                continue
            total_m = reach[sector]["total_m"] + entering["length_m"]
            total_m += penalty_m(ground, entering["door"], entering["narrow"] != 0, _is_rigid(body))
            if total_m < (math.inf if steps[other] == UNREACHED else reach[other]["total_m"]):
                steps[other] = leaving["twin"] - lookup[other]["first"]
                reach[other]["total_m"] = total_m
                queued = push(space.heap, queued, other, total_m)
