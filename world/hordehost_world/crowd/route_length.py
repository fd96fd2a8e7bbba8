"""How far a body has to walk to a place, by the route that it would take."""

from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.flow_fields import far_route_m, near_field
from hordehost_world.crowd.funnel import Corridor, walk_m
from hordehost_world.crowd.ledges import choose_link
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.crowd.search import BY_LINK, UNREACHED
from hordehost_world.jit import Record, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import is_shut, length, sees_wide


class RouteLength(NamedTuple):
    length_m: float
    is_narrow: bool
    """Whether a gap on the route is too narrow for the body."""
    has_shut_door: bool
    is_exact: bool
    """From beyond the goal's near field, the length changes only from sector to sector."""


@kernel
def route_length(
    ground: Ground, space: Workspace, body: Record, goal: int, goal_x: float, goal_z: float
) -> RouteLength:
    """There must be a route, if only through shut doors."""
    poly, x, z = int(body["poly"]), np.float64(body["x_m"]), np.float64(body["z_m"])
    min_gap_m, straight_m = np.float64(body["min_gap_m"]), length(goal_x - x, goal_z - z)
    if poly == goal or sees_wide(ground, poly, x, z, goal, goal_x, goal_z, min_gap_m):
        return RouteLength(straight_m, False, False, True)
    steps = space.fields[near_field(ground, space, body, goal)]
    if steps[poly] == UNREACHED:
        far_m, is_narrow, has_shut_door = far_route_m(ground, space, body, goal)
        return RouteLength(max(far_m, straight_m), is_narrow, has_shut_door, False)
    total_m, is_narrow, has_shut_door = 0.0, False, False
    while True:  # Once for each stretch of ground between links.
        last, edges = poly, 0
        while last != goal and steps[last] < BY_LINK:
            edge = ground.edges[ground.polys[last]["first"] + steps[last]]
            last, edges = edge["beyond"], edges + 1
            is_narrow |= edge["gap_m"] < min_gap_m
            has_shut_door |= is_shut(ground, edge["door"])
        if last == goal:
            place = np.int64(goal), np.float64(goal_x), np.float64(goal_z)
            corridor = Corridor(steps, *place, min_gap_m, np.float64(0.0))
            total_m += walk_m(ground, corridor, poly, x, z, edges)
            return RouteLength(total_m, is_narrow, has_shut_door, True)
        link = ground.hops[ground.polys[last]["first_hop"] + steps[last] - BY_LINK]
        if total_m == 0.0:  # At later ledges, the field's own link stands for any.
            link = ground.hops[choose_link(ground, steps, body, last, goal_x, goal_z)]
        place = np.int64(link["poly"]), link["x"], link["z"]
        corridor = Corridor(steps, *place, min_gap_m, np.float64(0.0))
        total_m += walk_m(ground, corridor, poly, x, z, edges) + link["length_m"]
        has_shut_door |= is_shut(ground, link["door"])
        landing = ground.hops[link["twin"]]
        poly, x, z = landing["poly"], landing["x"], landing["z"]
