"""Stairs: finding their risers, and joining the ground above and below each one.

A navmesh has no upright polygons. So a riser is dropped, both treads are drawn back a little, and a
steep strip fills the gap. The treads stay level, as they would not if they shared their vertices.
"""

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import (
    WELD_M,
    Face,
    area_vectors,
    components,
    edge_keys,
    find_keys,
    pack,
    reverse_edges,
    selected,
    weld,
)
from hordehost_world.nav.ground import Polygons

RISER_M = 0.6
"""The highest riser that is climbed, unless the map says otherwise."""
LEAN_M = 0.015
"""Seen from above, how far the top of an upright riser may be from its foot."""

_UPRIGHT_COSINE = 0.02
_STEEP_COSINE = 0.6
_SETBACK_M = 0.01


def _upright(faces: Polygons) -> Array:
    """Which faces are walls or risers. One that is as thin as a line has no direction."""
    normals, points = area_vectors(faces), faces.vertices[faces.corners]
    areas = np.linalg.norm(normals, axis=1)
    rims_m = np.bincount(faces.owners(), np.linalg.norm(points[faces.following()] - points, axis=1))
    upright: Array = (np.abs(normals[:, 1]) < _UPRIGHT_COSINE * areas) & (areas > WELD_M * rims_m)
    return upright


def find_risers(faces: Polygons, riser_m: float) -> tuple[Polygons, Array]:
    """The faces with their overhanging risers stood up, and which of them are then upright."""
    normals = area_vectors(faces)
    steep = np.abs(normals[:, 1]) < _STEEP_COSINE * np.linalg.norm(normals, axis=1)
    if not steep.any():
        return faces, steep
    faces = _without_overhangs(weld(faces), steep, riser_m)
    return faces, _upright(faces)


def _without_overhangs(faces: Polygons, steep: Array, riser_m: float) -> Polygons:
    """Stand up each riser that leans out over the tread below."""
    leaning = selected(faces, steep & ~_upright(faces))
    if not len(leaning.sizes):
        return faces
    adjoins = np.bincount(faces.owners(), np.isin(faces.corners, leaning.corners)) > 0
    middles = np.add.reduceat(faces.vertices[leaning.corners], leaning.firsts())
    folded = _near(selected(faces, adjoins & ~steep), middles / leaning.sizes[:, None], 0, riser_m)
    vertices, starts = faces.vertices.copy(), leaning.corners
    ends = starts[leaning.following()]
    riser_at = components(len(vertices), starts, ends)
    risers = riser_at[starts]
    overhangs = np.isin(risers, risers[leaning.firsts()[folded]])
    feet, tops = np.append(starts, ends), np.append(ends, starts)
    x, rise_m, z = (vertices[tops] - vertices[feet]).T
    run_m = np.sqrt(x * x + z * z)
    above = np.arange(len(vertices))
    upward = np.flatnonzero(np.tile(overhangs, 2) & (run_m < rise_m))
    upward = upward[np.argsort(run_m[upward], kind="stable")]
    nearest = upward[np.unique(feet[upward], return_index=True)[1]]
    above[feet[nearest]] = tops[nearest]
    while (above != above[above]).any():
        above = above[above]
    is_step = vertices[above, 1] - vertices[:, 1] <= riser_m + WELD_M
    # The floor's edge follows a foot only if both its ends do. Otherwise the top goes back.
    is_foot = np.isin(np.arange(len(vertices)), np.setdiff1d(feet[nearest], tops[nearest]))
    treads = selected(faces, ~steep)
    on_edge = treads.corners[is_foot[treads.corners] & is_foot[treads.corners[treads.following()]]]
    loose = is_foot & is_step & ~np.isin(riser_at, riser_at[on_edge])
    vertices[above[loose], ::2] = vertices[loose, ::2]
    vertices[is_step, ::2] = vertices[above[is_step], ::2]
    return faces._replace(vertices=vertices)


def on_risers(risers: Polygons, points: Array) -> Array:
    """Which points are on one of these upright faces."""
    return _near(risers, points, LEAN_M, WELD_M)


def _near(faces: Polygons, points: Array, aside_m: float, above_m: float) -> Array:
    """Which points are this near to a face, seen from above, and to the heights that it spans."""
    import shapely

    if not len(faces.sizes):
        return np.zeros(len(points), bool)
    corners, firsts = faces.vertices[faces.corners], faces.firsts()
    low, high = (pick.reduceat(corners[:, 1], firsts) for pick in (np.minimum, np.maximum))
    hulls = shapely.convex_hull(shapely.linestrings(corners[:, ::2], indices=faces.owners()))
    tree = shapely.STRtree(np.asarray(hulls))
    point, face = tree.query(shapely.points(points[:, ::2]), "dwithin", aside_m)
    heights = points[point, 1]
    within = (low[face] - above_m <= heights) & (heights <= high[face] + above_m)
    return np.bincount(point[within], minlength=len(points)) > 0


def bevel(polygons: Polygons, steps: Array) -> Polygons:
    """Put a strip between each pair of edges. A row of `steps` has the `edge_keys` of a pair."""
    keys, following = edge_keys(polygons), polygons.following()
    twins, edges = reverse_edges(polygons), find_keys(keys, steps)
    edges = edges[((edges >= 0) & (twins[edges] < 0)).all(axis=1)]
    for side in range(2):
        edges = edges[np.unique(edges[:, side], return_index=True)[1]]
    # Each fan of joined polygons round a vertex is drawn back on its own.
    joined = np.flatnonzero(twins >= 0)
    fans = components(len(keys), joined, following[twins[joined]])
    (a, c), (b, d) = fans[edges].T, fans[following[edges]].T
    # The polygons' edges are a to b and c to d. A step may run out, where a is d or b is c.
    moved = np.concatenate([a, d, b, c])[apart := np.r_[a != d, a != d, b != c, b != c]]
    along = np.concatenate([*edges.T, *edges.T])[apart]
    points = polygons.vertices[polygons.corners]
    points[:, ::2] += _setbacks(polygons, fans, moved, along)
    strips = np.column_stack([b, a, d, c]).tolist()
    added = pack(points, strips + _loops(np.append(d, b), np.append(a, c)))
    return Polygons(points, np.append(polygons.sizes, added.sizes), np.append(fans, added.corners))


def _setbacks(polygons: Polygons, fans: Array, moved: Array, edges: Array) -> Array:
    """The (dx, dz) for each fan, which takes each of `moved` back from its one of `edges`."""
    flat, owners = polygons.vertices[polygons.corners, ::2], polygons.owners()
    following = polygons.following()
    runs = flat[following] - flat
    widths_m = np.sqrt((runs * runs).sum(axis=1))
    inward = np.zeros_like(flat)
    np.add.at(inward, moved, runs[edges, ::-1] * [-1, 1] / widths_m[edges, None])
    # At a corner the vertex goes further, so that both of its edges move back alike.
    size = np.maximum(np.sqrt((inward * inward).sum(axis=1)), 1e-9)
    wanted_m = _SETBACK_M * np.bincount(moved, minlength=len(flat)) / size
    # No polygon may be turned over, however small it is.
    thick_m = np.abs(area_vectors(polygons)[:, 1]) / np.bincount(owners, widths_m)
    room_m = np.minimum(widths_m, thick_m[owners]) / 3
    for ends in fans, fans[following]:
        np.minimum.at(wanted_m, ends, room_m)
    setbacks: Array = inward * (wanted_m / size)[:, None]
    return setbacks


def _loops(starts: Array, ends: Array) -> list[Face]:
    """The holes that strips leave where three or more of them meet away from any wall."""
    onward = {a: b for a, b in zip(starts.tolist(), ends.tolist(), strict=True) if a != b}
    loops = []
    for first in list(onward):
        loop = [first]
        while loop[-1] in onward:
            loop.append(onward.pop(loop[-1]))
        if len(loop) > 3 and loop[-1] == first:
            loops.append(loop[1:])
    return loops
