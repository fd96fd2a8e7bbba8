"""Joins polygons that meet along an edge without sharing its vertices: T-junctions and steps."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError, clean_faces, convex
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.links import Point

APART_M = 0.002
"""Seen from above, how far apart two edges may run and be one seam."""
OVERLAP_M = 0.01
STEP_M = 0.25
"""Edges further apart in height are on different floors."""

_BATCH = 50_000
_PAIRS_AT_ONCE = 8_000_000
_PAIRS_MAX = 60_000_000


class SeamLimits(NamedTuple):
    """What an engine joins beyond the usual."""

    step_m: float = 0.0
    gap_m: float = 0.0
    """Allowed only between parts."""
    parts: Mapping[Point, int] = {}
    """The part that each vertex came from."""


_SEAM = np.dtype(
    [
        ("long", "i8"),  # Two open edges, as places in `corners`.
        ("short", "i8"),
        ("start_m", "f8"),  # Where the short one's ends lie along the long one.
        ("end_m", "f8"),
        ("length_m", "f8"),
        ("apart_m", "f8"),
    ]
)


def join_seams(polygons: Polygons, limits: SeamLimits) -> Polygons:
    """Give the two sides of each seam the same vertices. With no seam, returns `polygons`."""
    limits = limits._replace(step_m=max(STEP_M, limits.step_m))
    starts, ends = polygons.corners, polygons.corners[polygons.following()]
    seams = np.concatenate([np.empty(0, _SEAM), *_find(polygons, ends, limits)])
    if not len(seams):
        return polygons
    seams = seams[np.lexsort((seams["short"], seams["long"]))]
    # The edges run opposite ways, so at each end of a seam the start of one meets the other's end.
    long, short = np.tile(seams["long"], 2), np.tile(seams["short"], 2)
    of_long = np.concatenate([starts[seams["long"]], ends[seams["long"]]])
    of_short = np.concatenate([ends[seams["short"]], starts[seams["short"]]])
    inside_m = np.concatenate([seams["end_m"], seams["length_m"] - seams["start_m"]])
    level = np.abs(inside_m) <= np.maximum(OVERLAP_M / 2, np.tile(seams["apart_m"], 2))

    pairs = np.column_stack([of_long, of_short])[level & (of_long != of_short)]
    roots = _merged(polygons.vertices[:, 1], pairs, limits.step_m)
    edges, added = np.where(inside_m > 0, [long, of_short], [short, of_long])[:, ~level]
    grown = _inserted(polygons, ends, edges, added)
    return _made_convex(grown._replace(corners=roots[grown.corners]))


def _find(polygons: Polygons, ends: Array, limits: SeamLimits) -> Iterator[Array]:
    starts, vertices = polygons.corners, polygons.vertices
    forward, backward = np.sort(starts << 32 | ends), ends << 32 | starts
    edges = np.flatnonzero(forward.take(forward.searchsorted(backward), mode="clip") != backward)
    a, b = vertices[starts[edges]], vertices[ends[edges]]
    owners = polygons.owners()[edges]
    parts = np.zeros(len(edges), int)
    if limits.parts:
        parts[:] = [limits.parts.get((x, y, z), -1) for x, y, z in a.tolist()]
    lengths = np.hypot(*(b - a)[:, ::2].T)
    for i, j in _facing_pairs(a, b, limits):
        long, short = np.where(lengths[i] >= lengths[j], [i, j], [j, i])
        run, length = b[long] - a[long], lengths[long]
        start, end = (_beside(at[short] - a[long], run, length) for at in (a, b))
        low, high = np.maximum(end[0], 0.0), np.minimum(start[0], length)
        span = np.maximum(start[0] - end[0], 1e-12)
        misses = [np.abs(end + (start - end) * (at - end[0]) / span) for at in (low, high)]
        _, apart, rise = np.maximum(*misses)
        allowed = np.where(parts[i] == parts[j], APART_M, max(APART_M, limits.gap_m))
        meet = (apart <= allowed) & (rise <= limits.step_m) & (owners[i] != owners[j])
        meet &= high - low >= np.maximum(OVERLAP_M, 2 * apart)
        columns = edges[long], edges[short], start[0], end[0], length, apart
        yield np.rec.fromarrays([column[meet] for column in columns], _SEAM)


def _beside(offsets: Array, runs: Array, lengths: Array) -> Array:
    """Rows of how far points lie along edges, to their side, and above them."""
    along = (offsets[:, 0] * runs[:, 0] + offsets[:, 2] * runs[:, 2]) / lengths
    aside = (offsets[:, 0] * runs[:, 2] - offsets[:, 2] * runs[:, 0]) / lengths
    return np.array([along, aside, offsets[:, 1] - runs[:, 1] * along / lengths])


def _facing_pairs(a: Array, b: Array, limits: SeamLimits) -> Iterator[Array]:
    """Batches of edges whose bounds touch and that run in opposite directions."""
    import shapely

    margin = np.array([1, 0, 1]) * max(APART_M, limits.gap_m) + [0, limits.step_m, 0]
    low, high = np.minimum(a, b) - margin / 2, np.maximum(a, b) + margin / 2
    boxes = shapely.box(low[:, 0], low[:, 2], high[:, 0], high[:, 2])
    headings = (b - a)[:, 0] + 1j * (b - a)[:, 2]
    headings /= np.abs(headings)
    for pairs in _touching(boxes):
        i, j = pairs = pairs[:, pairs[0] < pairs[1]]
        facing = np.abs(headings[i] + headings[j]) < 0.5
        yield pairs[:, facing & (low[i, 1] <= high[j, 1]) & (low[j, 1] <= high[i, 1])]


def _touching(boxes: Array) -> Iterator[Array]:
    """Batches of pairs. Any box might touch all others, so only small queries bound memory."""
    import shapely

    tree, step = shapely.STRtree(boxes), max(16, _PAIRS_AT_ONCE // max(len(boxes), 1))
    found, seen, sent = [], 0, 0
    for first in range(0, len(boxes), step):
        pairs = tree.query(boxes[first : first + step])
        pairs[0] += first
        found.append(pairs)
        if (seen := seen + pairs.shape[1]) > _PAIRS_MAX:
            raise MapError("too many loose edges lie over each other for this to be a navmesh")
        if seen - sent > _BATCH or first + step >= len(boxes):
            yield np.hstack(found)
            found, sent = [], seen


def _merged(heights: Array, pairs: Array, step_m: float) -> Array:
    """The vertex that each becomes. Steps round one point must not pull floors together."""
    parents, lowest, highest = list(range(len(heights))), heights.tolist(), heights.tolist()

    def root(vertex: int) -> int:
        while (parent := parents[vertex]) != vertex:
            parents[vertex] = vertex = parents[parent]
        return vertex

    for pair in pairs.tolist():
        a, b = sorted(map(root, pair))
        low, high = min(lowest[a], lowest[b]), max(highest[a], highest[b])
        if high - low <= 2 * step_m:
            parents[b], lowest[a], highest[a] = a, low, high
    return np.fromiter(map(root, range(len(parents))), np.int64)


def _inserted(polygons: Polygons, ends: Array, edges: Array, added: Array) -> Polygons:
    """The polygons with each of the `added` vertices in its place along its edge."""
    vertices, corners = polygons.vertices, polygons.corners
    edges, added = np.append(np.arange(len(corners)), edges), np.append(corners, added)
    flat = vertices[:, ::2]
    origins = flat[corners[edges]]
    along = ((flat[added] - origins) * (flat[ends[edges]] - origins)).sum(axis=1)
    sizes = np.bincount(polygons.owners()[edges])
    return Polygons(vertices, sizes, added[np.lexsort((along, edges))])


def _made_convex(polygons: Polygons) -> Polygons:
    """A vertex a hair off its edge dents a polygon. A fan from the middle has no such trouble."""
    vertices, corners = polygons.vertices, polygons.corners
    fresh = corners != corners[polygons.following()]
    sizes = np.bincount(polygons.owners()[fresh])
    rings = Polygons(vertices, sizes[sizes > 0], corners[fresh])
    if not fresh.any():
        return rings
    whole, owners = convex(rings), rings.owners()
    sums = np.add.reduceat(vertices[rings.corners], rings.firsts())
    middles = len(vertices) + np.cumsum(~whole) - 1
    fans = np.column_stack([middles[owners], rings.corners, rings.corners[rings.following()]])
    fans = fans[~whole[owners]]
    pieces = Polygons(
        np.vstack([vertices, (sums / rings.sizes[:, None])[~whole]]),
        np.append(rings.sizes[whole], np.full(len(fans), 3)),
        np.append(rings.corners[whole[owners]], fans),
    )
    return clean_faces(pieces, lambda _: "a seam")
