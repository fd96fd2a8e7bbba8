"""How far a body has to walk to a place, by the route that it would take."""

import numpy as np

from hordehost_world.crowd.flow_fields import far_route_m, near_field
from hordehost_world.crowd.funnel import Corridor, walk_m
from hordehost_world.crowd.ledges import choose_link
from hordehost_world.crowd.scratch import Workspace
from hordehost_world.crowd.search import BY_LINK, UNREACHED
from hordehost_world.jit import Record, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import length, sees_wide


@kernel
def route_length(
    ground: Ground, space: Workspace, body: Record, goal: int, goal_x: float, goal_z: float
) -> tuple[float, bool, bool]:
    """The length, whether a gap on the route is too narrow, and whether the length is exact.

    There must be a route, if only through shut doors. From beyond the goal's near field, the
    length is an estimate that changes only from sector to sector.
    """
    poly, x, z = int(body["poly"]), np.float64(body["x_m"]), np.float64(body["z_m"])
    min_gap_m, straight_m = np.float64(body["min_gap_m"]), length(goal_x - x, goal_z - z)
    if poly == goal or sees_wide(ground, poly, x, z, goal, goal_x, goal_z, min_gap_m):
        return straight_m, False, True
    steps = space.fields[near_field(ground, space, body, goal)]
    if steps[poly] == UNREACHED:
        far_m, is_narrow = far_route_m(ground, space, body, goal)
        return max(far_m, straight_m), is_narrow, False
    total_m, is_narrow = 0.0, False
    while True:  # Once for each stretch of ground between links.
        last, edges = poly, 0
        while last != goal and steps[last] < BY_LINK:
            edge = ground.edges[ground.polys[last]["first"] + steps[last]]
            last, edges = edge["beyond"], edges + 1
            is_narrow |= edge["gap_m"] < min_gap_m
        if last == goal:
            place = np.int64(goal), np.float64(goal_x), np.float64(goal_z)
            corridor = Corridor(steps, *place, min_gap_m, np.float64(0.0))
            return total_m + walk_m(ground, corridor, poly, x, z, edges), is_narrow, True
        link = ground.hops[ground.polys[last]["first_hop"] + steps[last] - BY_LINK]
        if total_m == 0.0:  # At later ledges, the field's own link stands for any.
            link = ground.hops[choose_link(ground, steps, body, last, goal_x, goal_z)]
        place = np.int64(link["poly"]), link["x"], link["z"]
        corridor = Corridor(steps, *place, min_gap_m, np.float64(0.0))
        total_m += walk_m(ground, corridor, poly, x, z, edges) + link["length_m"]
        landing = ground.hops[link["twin"]]
        poly, x, z = landing["poly"], landing["x"], landing["z"]
