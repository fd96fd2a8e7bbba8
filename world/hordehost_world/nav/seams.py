"""Joins polygons that meet along an edge without sharing its vertices: T-junctions and steps."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import Face, MapError, convex, pack, tidy, unpack
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.links import Point

APART_M = 0.002
"""Seen from above, how far apart two edges may run and be one seam."""
OVERLAP_M = 0.01
STEP_M = 0.25
"""Edges further apart in height are on different floors."""

_PAIRS_AT_ONCE = 8_000_000
_PAIRS_MAX = 60_000_000


class Slack(NamedTuple):
    """What an engine joins beyond the usual."""

    step_m: float = 0.0
    gap_m: float = 0.0
    """Allowed only between parts."""
    parts: Mapping[Point, int] = {}
    """The part that each vertex came from."""


class _Seam(NamedTuple):
    """Two open edges, as places in `corners`, and where the short one's ends lie on the long."""

    long: int
    short: int
    start_m: float
    end_m: float
    length_m: float
    apart_m: float


def join_seams(polygons: Polygons, slack: Slack) -> Polygons:
    """Give the two sides of each seam the same vertices. With no seam, returns `polygons`."""
    step_m = max(STEP_M, slack.step_m)
    starts, ends = polygons.corners, polygons.corners[polygons.following()]
    seams = sorted(_find(polygons, ends, slack._replace(step_m=step_m)))
    if not seams:
        return polygons
    merger = _Merger(polygons.vertices[:, 1], step_m)
    extra: dict[int, list[int]] = defaultdict(list)
    for long, short, start_m, end_m, length_m, apart_m in seams:
        # The edges run opposite ways, so the start of each lies toward the end of the other.
        for own, other, inside_m in (
            (int(starts[long]), int(ends[short]), end_m),
            (int(ends[long]), int(starts[short]), length_m - start_m),
        ):
            if abs(inside_m) <= max(OVERLAP_M / 2, apart_m):
                merger.merge(own, other)
            elif inside_m > 0:
                extra[long].append(other)
            else:
                extra[short].append(own)
    return _rebuilt(polygons, ends, merger.stand_ins(), extra)


def _find(polygons: Polygons, ends: Array, slack: Slack) -> Iterator[_Seam]:
    starts, vertices = polygons.corners, polygons.vertices
    edges = np.flatnonzero(~np.isin(starts << 32 | ends, ends << 32 | starts))
    a, b = vertices[starts[edges]], vertices[ends[edges]]
    owners = polygons.owners()[edges]
    parts = np.zeros(len(edges), int)
    if slack.parts:
        parts[:] = [slack.parts.get((x, y, z), -1) for x, y, z in a.tolist()]
    lengths = np.hypot(*(b - a)[:, ::2].T)
    for i, j in _facing_pairs(a, b, slack):
        long, short = np.where(lengths[i] >= lengths[j], [i, j], [j, i])
        run, length = b[long] - a[long], lengths[long]
        start, end = (_beside(at[short] - a[long], run, length) for at in (a, b))
        low, high = np.maximum(end[0], 0.0), np.minimum(start[0], length)
        span = np.maximum(start[0] - end[0], 1e-12)
        misses = [np.abs(end + (start - end) * (at - end[0]) / span) for at in (low, high)]
        _, apart, rise = np.maximum(*misses)
        allowed = np.where(parts[i] == parts[j], APART_M, max(APART_M, slack.gap_m))
        meet = (apart <= allowed) & (rise <= slack.step_m) & (owners[i] != owners[j])
        meet &= high - low >= np.maximum(OVERLAP_M, 2 * apart)
        columns = edges[long], edges[short], start[0], end[0], length, apart
        yield from map(_Seam, *(column[meet].tolist() for column in columns))


def _beside(offsets: Array, runs: Array, lengths: Array) -> Array:
    """Rows of how far points lie along edges, to their side, and above them."""
    along = (offsets[:, 0] * runs[:, 0] + offsets[:, 2] * runs[:, 2]) / lengths
    aside = (offsets[:, 0] * runs[:, 2] - offsets[:, 2] * runs[:, 0]) / lengths
    return np.array([along, aside, offsets[:, 1] - runs[:, 1] * along / lengths])


def _facing_pairs(a: Array, b: Array, slack: Slack) -> Iterator[Array]:
    """Batches of edges whose bounds touch and that run in opposite directions."""
    import shapely

    margin = np.array([1, 0, 1]) * max(APART_M, slack.gap_m) + [0, slack.step_m, 0]
    low, high = np.minimum(a, b) - margin / 2, np.maximum(a, b) + margin / 2
    boxes = shapely.box(low[:, 0], low[:, 2], high[:, 0], high[:, 2])
    tree = shapely.STRtree(boxes)
    headings = (b - a)[:, 0] + 1j * (b - a)[:, 2]
    headings /= np.abs(headings)
    # Any edge might touch all others, so only small batches keep memory bounded.
    batch, seen = max(16, _PAIRS_AT_ONCE // max(len(a), 1)), 0
    for first in range(0, len(a), batch):
        pairs = tree.query(boxes[first : first + batch])
        pairs[0] += first
        if (seen := seen + pairs.shape[1]) > _PAIRS_MAX:
            raise MapError("too many loose edges lie over each other for this to be a navmesh")
        i, j = pairs = pairs[:, pairs[0] < pairs[1]]
        facing = np.abs(headings[i] + headings[j]) < 0.5
        facing &= (low[i, 1] <= high[j, 1]) & (low[j, 1] <= high[i, 1])
        if facing.any():
            yield pairs[:, facing]


class _Merger:
    """Vertices that become one. A run of steps round one point must not pull floors together."""

    def __init__(self, heights: Array, step_m: float) -> None:
        self._parents = list(range(len(heights)))
        self._lowest, self._highest = heights.tolist(), heights.tolist()
        self._step_m = step_m

    def merge(self, a: int, b: int) -> None:
        a, b = sorted((self._root(a), self._root(b)))
        lowest = min(self._lowest[a], self._lowest[b])
        highest = max(self._highest[a], self._highest[b])
        if highest - lowest <= 2 * self._step_m:
            self._parents[b], self._lowest[a], self._highest[a] = a, lowest, highest

    def stand_ins(self) -> list[int]:
        return [self._root(vertex) for vertex in range(len(self._parents))]

    def _root(self, vertex: int) -> int:
        while (parent := self._parents[vertex]) != vertex:
            self._parents[vertex] = vertex = self._parents[parent]
        return vertex


def _rebuilt(
    polygons: Polygons, ends: Array, stand_ins: list[int], extra: Mapping[int, list[int]]
) -> Polygons:
    """Insert the `extra` vertices into their edges."""
    vertices, corners = polygons.vertices, polygons.corners
    edges = np.array([*range(len(corners)), *(e for e, more in extra.items() for _ in more)])
    added = np.concatenate([corners, *extra.values()])
    origins = vertices[corners[edges]]
    along = ((vertices[added] - origins) * (vertices[ends[edges]] - origins))[:, ::2].sum(axis=1)
    order = np.lexsort((along, edges))
    sizes = np.bincount(polygons.owners()[edges])
    rings = unpack(Polygons(vertices, sizes, np.array(stand_ins)[added[order]]))
    rings = [list(dict.fromkeys(ring)) for ring in rings]

    # A vertex a hair off its edge dents the polygon. A fan from the middle needs no convexity.
    faces: list[Face] = []
    middles: list[Array] = []
    for ring, whole in zip(rings, convex(pack(vertices, rings)).tolist(), strict=True):
        if whole:
            faces.append(ring)
        elif len(ring) > 2:
            middle = len(vertices) + len(middles)
            faces += ([middle, ring[n - 1], ring[n]] for n in range(len(ring)))
            middles.append(vertices[ring].mean(axis=0))
    return tidy(np.vstack([vertices, *middles]), faces, lambda _: "a seam")
