"""Route fields: for one goal polygon, the edge by which to leave each other polygon.

A field depends on the mesh and its goal alone, so the cache that holds it changes no result.
A near field covers the goal's surroundings, which bounds the work of the frequent miss, when a
goal enters a new polygon. Bodies outside it follow the far field of the goal's hub, which covers
the island and serves a whole neighbourhood of goals.
"""

from hordehost_world.crowd.scratch import Workspace
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.heap import offer, take
from hordehost_world.nav.queries import cross, length

NEAR_POLYGONS = 1536

# A field holds the place of an edge within its polygon, or one of these.
ARRIVED = 254
UNREACHED = 255


@inline_kernel
def field_from(ground: Ground, space: Workspace, poly: int, goal: int) -> int:
    """The row of a field that leads from a polygon toward a goal on its island."""
    row = space.catalog[goal]
    if row < 0:
        row = _fill(ground, space, goal)
    if space.fields[row, poly] == UNREACHED:
        far = len(ground.polys) + ground.polys[goal]["hub"]
        row = space.catalog[far]
        if row < 0:
            row = _fill(ground, space, far)
    return int(row)


@kernel
def _fill(ground: Ground, space: Workspace, field: int) -> int:
    """Grow a field in place of the oldest. Far fields are numbered after all the near ones."""
    polygons, catalog = len(ground.polys), space.catalog
    row = catalog[-1]
    catalog[-1] = (row + 1) % len(space.fields)
    evicted = catalog[2 * polygons + row]
    if evicted >= 0:
        catalog[evicted] = -1
    catalog[2 * polygons + row], catalog[field] = field, row
    _grow(ground, space, row, field % polygons, NEAR_POLYGONS if field < polygons else polygons)
    return int(row)


@kernel
def _grow(ground: Ground, space: Workspace, row: int, goal: int, limit: int) -> None:
    """Dijkstra's search between polygons' centres, along lines that bend only where they must."""
    ways, reach, heap = space.fields[row], space.reach, space.heap
    for poly in range(len(ways)):
        ways[poly] = UNREACHED
    ways[goal] = ARRIVED
    start = reach[goal]
    start["x"], start["z"] = ground.polys[goal]["x"], ground.polys[goal]["z"]
    start["walked_m"] = start["rx"] = start["rz"] = start["lx"] = start["lz"] = 0.0
    queued, hub = offer(heap, 0, goal, 0.0), ground.polys[goal]["hub"]
    # The far field ends at the hub, so the near field must take over by then.
    while queued and (limit > 0 or ways[hub] == UNREACHED):
        poly, queued = take(heap, queued)
        limit -= 1
        for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
            edge = ground.edges[index]
            beyond = edge["beyond"]
            if beyond < 0 or (ways[beyond] != UNREACHED and heap[beyond]["place"] == 0):
                continue
            centre, best = ground.polys[beyond], reach[beyond]
            x, z, walked_m, rx, rz, lx, lz = _look_through(
                reach[poly], edge, centre["x"], centre["z"]
            )
            total_m = walked_m + length(centre["x"] - x, centre["z"] - z)
            if ways[beyond] == UNREACHED or total_m < best["total_m"]:
                best["x"], best["z"], best["walked_m"], best["total_m"] = x, z, walked_m, total_m
                best["rx"], best["rz"], best["lx"], best["lz"] = rx, rz, lx, lz
                ways[beyond] = edge["twin"] - centre["first"]
                queued = offer(heap, queued, beyond, total_m)
    for place in range(queued):
        heap[heap[place]["node"]]["place"] = 0


@inline_kernel
def _look_through(
    view: Record, edge: Record, to_x: float, to_z: float
) -> tuple[float, float, float, float, float, float, float]:
    """Narrow a view to an edge, and move its bend to the bound that hides a point, if one does.

    Returns the first fields of a `REACH`.
    """
    x, z, rx, rz, lx, lz = view["x"], view["z"], view["rx"], view["rz"], view["lx"], view["lz"]
    if cross(rx, rz, edge["x0"] - x, edge["z0"] - z) >= 0.0:
        rx, rz = edge["x0"] - x, edge["z0"] - z
    if cross(edge["x1"] - x, edge["z1"] - z, lx, lz) >= 0.0:
        lx, lz = edge["x1"] - x, edge["z1"] - z
    past_right, past_left = cross(rx, rz, to_x - x, to_z - z), cross(to_x - x, to_z - z, lx, lz)
    if past_right >= 0.0 and past_left >= 0.0:
        return x, z, view["walked_m"], rx, rz, lx, lz
    right_m, left_m = length(rx, rz), length(lx, lz)
    if past_right < 0.0 and (past_left >= 0.0 or right_m < left_m):
        return x + rx, z + rz, view["walked_m"] + right_m, 0.0, 0.0, 0.0, 0.0
    return x + lx, z + lz, view["walked_m"] + left_m, 0.0, 0.0, 0.0, 0.0
