"""Which of a ledge's links a body takes.

A field has one step for each polygon, so by itself it would send a whole crowd to one link.
"""

import math

from hordehost_world.crowd.search import ARRIVED, BY_LINK, UNREACHED
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import barred, is_shut, length

_ONWARD_SHARE = 0.3
"""What a metre after the link counts for. At 1, a crowd would close up on a goal near the ledge."""


@inline_kernel
def choose_link(
    ground: Ground, steps: Array, body: Record, last: int, goal_x: float, goal_z: float
) -> int:
    """The link end to head for, given the polygon that a body's route first leaves by a link."""
    planned = int(ground.polys[last]["first_hop"] + steps[last] - BY_LINK)
    if ground.hops[planned]["ledge"] == 0 or is_shut(ground, ground.hops[planned]["door"]):
        return planned
    return _nearest_on_ledge(ground, steps, body, planned, goal_x, goal_z)


@kernel
def _nearest_on_ledge(
    ground: Ground, steps: Array, body: Record, planned: int, goal_x: float, goal_z: float
) -> int:
    """Of those in the polygons on its way, if the route goes on from it as from the planned one."""
    hops, poly, best, best_m = ground.hops, int(body["poly"]), planned, math.inf
    while True:
        for index in range(ground.polys[poly]["first_hop"], ground.polys[poly]["end_hop"]):
            start = hops[index]
            if start["ledge"] == hops[planned]["ledge"] and not is_shut(ground, start["door"]):
                end = hops[start["twin"]]
                cost_m = length(start["x"] - body["x_m"], start["z"] - body["z_m"])
                cost_m += _ONWARD_SHARE * length(goal_x - end["x"], goal_z - end["z"])
                if cost_m < best_m:
                    best, best_m = index, cost_m
        if steps[poly] >= BY_LINK:
            break
        poly = ground.edges[ground.polys[poly]["first"] + steps[poly]]["beyond"]
    landing, usual = hops[hops[best]["twin"]]["poly"], hops[hops[planned]["twin"]]["poly"]
    if landing == usual:
        return best
    end_a, ledge_a = _walk_ends(ground, steps, landing, body["min_gap_m"])
    end_b, ledge_b = _walk_ends(ground, steps, usual, body["min_gap_m"])
    return best if (end_a >= 0 and end_a == end_b) or (ledge_a and ledge_a == ledge_b) else planned


@kernel
def _walk_ends(ground: Ground, steps: Array, poly: int, min_gap_m: float) -> tuple[int, int]:
    """The polygon where a walk along a field ends or -1 if it is held up, and any ledge there."""
    while steps[poly] < BY_LINK:
        edge = ground.edges[ground.polys[poly]["first"] + steps[poly]]
        if barred(ground, edge, min_gap_m):
            return -1, 0
        poly = edge["beyond"]
    if steps[poly] >= ARRIVED:
        return -1 if steps[poly] == UNREACHED else poly, 0
    return poly, ground.hops[ground.polys[poly]["first_hop"] + steps[poly] - BY_LINK]["ledge"]
