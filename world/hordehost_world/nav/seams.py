"""Joins polygons that meet along an edge without sharing its vertices: T-junctions and steps."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError, clean_faces, components, convex, reverse_edges
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.links import Point
from hordehost_world.nav.steps import LEAN_M, RISER_M, bevel, on_risers

APART_M = 0.002
"""Seen from above, how far apart two edges may run and be one seam."""
OVERLAP_M = 0.01
STEP_M = 0.25
"""With no riser between them, edges further apart in height are on different floors."""

_LEVEL_M = 0.02
_BATCH = 50_000
_PAIRS_AT_ONCE = 8_000_000
_PAIRS_MAX = 60_000_000


class SeamLimits(NamedTuple):
    """What an engine or a user joins beyond the usual."""

    climb_m: float = 0.0
    step_height_m: float | None = None
    """It overrules all other limits on height."""
    gap_m: float = 0.0
    """Allowed only between parts."""
    parts: Mapping[Point, int] = {}
    """The part that each vertex came from."""

    @property
    def uneven_m(self) -> float:
        """Up to this, a difference in height with no riser is the baker's error and not a step."""
        return max(STEP_M, self.climb_m)

    def rise_m(self, has_riser: bool) -> float:
        """The greatest difference in height that is joined."""
        usual_m = max(self.uneven_m, RISER_M if has_riser else 0.0)
        return usual_m if self.step_height_m is None else max(self.step_height_m, _LEVEL_M)


_SEAM = np.dtype(
    [
        ("long", "i8"),  # Two open edges, as places in `corners`.
        ("short", "i8"),
        ("start_m", "f8"),  # Where the short one's ends lie along the long one.
        ("end_m", "f8"),
        ("length_m", "f8"),
        ("apart_m", "f8"),
        ("rise_m", "f8"),
        ("has_riser", "?"),
    ]
)


def join_seams(polygons: Polygons, risers: Polygons, limits: SeamLimits) -> Polygons:
    """Give the two sides of each seam the same vertices, or put a step between them.

    With no seam, returns `polygons`.
    """
    vertices = polygons.vertices
    starts, ends = polygons.corners, polygons.corners[polygons.following()]
    seams = _find(polygons, ends, risers, limits)
    if not len(seams):
        return polygons
    seams = seams[np.lexsort((seams["short"], seams["long"]))]
    # The edges run opposite ways, so at each end of a seam the start of one meets the other's end.
    long, short = np.tile(seams["long"], 2), np.tile(seams["short"], 2)
    of_long = np.concatenate([starts[seams["long"]], ends[seams["long"]]])
    of_short = np.concatenate([ends[seams["short"]], starts[seams["short"]]])
    inside_m = np.concatenate([seams["end_m"], seams["length_m"] - seams["start_m"]])
    meet = np.abs(inside_m) <= np.maximum(OVERLAP_M / 2, np.tile(seams["apart_m"], 2))
    is_step = _are_steps(seams, vertices[:, 1], of_long, of_short, meet, limits.uneven_m)
    stepped = np.tile(is_step, 2)

    # Where one edge ends along the other, the other gains that vertex. At a step, it gains a copy.
    edges, added = np.where(inside_m > 0, [long, of_short], [short, of_long])
    copied = np.flatnonzero(stepped & ~meet)
    copies = _nearest_on(*vertices[[starts[edges[copied]], ends[edges[copied]], added[copied]]])
    added[copied] = len(vertices) + np.arange(len(copied))
    of_long = np.where(~meet & (inside_m > 0), added, of_long)
    of_short = np.where(~meet & (inside_m <= 0), added, of_short)
    grown = polygons._replace(vertices=np.vstack([vertices, copies]))
    grown = inserted(grown, ends, edges[~meet], added[~meet])

    merged = np.hstack([[of_long[~stepped], of_short[~stepped]], _doubles(grown, len(vertices))])
    roots = components(len(grown.vertices), *merged)
    joined = without_repeats(grown._replace(corners=roots[grown.corners]))
    if is_step.any():
        (a, b), (d, c) = (roots[side].reshape(2, -1)[:, is_step] for side in (of_long, of_short))
        joined = without_repeats(bevel(joined, np.column_stack([a << 32 | b, c << 32 | d])))
    return made_convex(joined) if len(joined.sizes) else joined


def _are_steps(
    seams: Array, heights: Array, of_long: Array, of_short: Array, meet: Array, uneven_m: float
) -> Array:
    """Which seams keep their two heights. Treads round a post must, or they would all merge."""
    is_step = seams["has_riser"] | (seams["rise_m"] > uneven_m)
    merged = meet & ~np.tile(is_step, 2)
    roots = components(len(heights), of_long[merged], of_short[merged])
    lowest, highest = heights.copy(), heights.copy()
    np.minimum.at(lowest, roots, heights)
    np.maximum.at(highest, roots, heights)
    at_post = merged & ((highest - lowest)[roots[of_long]] > 2 * uneven_m)
    steps: Array = (is_step | at_post.reshape(2, -1).any(axis=0)) & (seams["rise_m"] > _LEVEL_M)
    return steps


def _find(polygons: Polygons, ends: Array, risers: Polygons, limits: SeamLimits) -> Array:
    edges = np.flatnonzero(reverse_edges(polygons) < 0)
    a, b = polygons.vertices[polygons.corners[edges]], polygons.vertices[ends[edges]]
    owners = polygons.owners()[edges]
    parts = np.zeros(len(edges), int)
    if limits.parts:
        parts[:] = [limits.parts.get((x, y, z), -1) for x, y, z in a.tolist()]
    lengths = np.hypot(*(b - a)[:, ::2].T)
    # A riser of exactly the step height must not fail by the rounding of its file.
    riser_m = limits.rise_m(has_riser=True) + APART_M
    reach_m = max(LEAN_M if len(risers.sizes) else APART_M, limits.gap_m)
    found, middles, loose = [np.empty(0, _SEAM)], [np.empty((0, 3))], [np.empty(0, bool)]
    for i, j in facing_pairs(a, b, reach_m, riser_m):
        long, short = np.where(lengths[i] >= lengths[j], [i, j], [j, i])
        run, length = b[long] - a[long], lengths[long]
        start, end = (_beside(at[short] - a[long], run, length) for at in (a, b))
        low, high = np.maximum(end[0], 0.0), np.minimum(start[0], length)
        span = np.maximum(start[0] - end[0], 1e-12)
        misses = [end + (start - end) * (at - end[0]) / span for at in (low, high)]
        _, apart, rise = np.abs(misses).max(axis=0)
        meet = (apart <= reach_m) & (rise <= riser_m) & (owners[i] != owners[j])
        meet &= high - low >= np.maximum(OVERLAP_M, 2 * apart)
        allowed = np.where(parts[i] == parts[j], APART_M, max(APART_M, limits.gap_m))
        loose.append(((apart <= allowed) & (rise <= limits.rise_m(has_riser=False)))[meet])
        unknown = np.zeros(len(meet), bool)
        columns = edges[long], edges[short], start[0], end[0], length, apart, rise, unknown
        found.append(np.rec.fromarrays([column[meet] for column in columns], _SEAM))
        middle = a[long] + run * ((low + high) / 2 / length)[:, None]
        middle[:, 1] += (misses[0][2] + misses[1][2]) / 4
        middles.append(middle[meet])
    seams = np.concatenate(found)
    seams["has_riser"] = on_risers(risers, np.vstack(middles))
    return np.compress(seams["has_riser"] | np.concatenate(loose), seams)


def _nearest_on(starts: Array, ends: Array, points: Array) -> Array:
    """The point of each edge that is nearest to a point, seen from above."""
    runs = ends - starts
    shares = ((points - starts) * runs)[:, ::2].sum(axis=1) / (runs * runs)[:, ::2].sum(axis=1)
    nearest: Array = starts + shares[:, None] * runs
    return nearest


def _doubles(polygons: Polygons, first_copy: int) -> Array:
    """Pairs of vertices at one place on an edge, where a step ends and another seam begins."""
    pairs = np.array([polygons.corners, polygons.corners[polygons.following()]])
    pairs = pairs[:, pairs.max(axis=0) >= first_copy]
    gaps = np.subtract(*polygons.vertices[pairs])[:, ::2]
    return pairs[:, np.abs(gaps).max(axis=1) <= OVERLAP_M / 2]


def _beside(offsets: Array, runs: Array, lengths: Array) -> Array:
    """Rows of how far points lie along edges, to their side, and above them."""
    along = (offsets[:, 0] * runs[:, 0] + offsets[:, 2] * runs[:, 2]) / lengths
    aside = (offsets[:, 0] * runs[:, 2] - offsets[:, 2] * runs[:, 0]) / lengths
    return np.array([along, aside, offsets[:, 1] - runs[:, 1] * along / lengths])


def facing_pairs(a: Array, b: Array, apart_m: float, rise_m: float) -> Iterator[Array]:
    """Batches of edges whose bounds touch and that run in opposite directions."""
    import shapely

    margin = np.array([apart_m, rise_m, apart_m])
    low, high = np.minimum(a, b) - margin / 2, np.maximum(a, b) + margin / 2
    boxes = shapely.box(low[:, 0], low[:, 2], high[:, 0], high[:, 2])
    headings = (b - a)[:, 0] + 1j * (b - a)[:, 2]
    headings /= np.abs(headings)
    for pairs in touching(boxes):
        i, j = pairs = pairs[:, pairs[0] < pairs[1]]
        facing = np.abs(headings[i] + headings[j]) < 0.5
        yield pairs[:, facing & (low[i, 1] <= high[j, 1]) & (low[j, 1] <= high[i, 1])]


def touching(boxes: Array) -> Iterator[Array]:
    """Batches of pairs. Any box might touch all others, so only small queries bound memory."""
    import shapely

    tree, step = shapely.STRtree(boxes), max(16, _PAIRS_AT_ONCE // max(len(boxes), 1))
    found, seen, sent = [], 0, 0
    # A sample shows a hopeless case at once. Its median is not misled by a few large boxes.
    sample = [len(tree.query(box)) for box in boxes[:: len(boxes) // 15 + 1]]
    expected = np.median(sample or 0) * len(boxes)
    for first in range(0, len(boxes), step):
        pairs = tree.query(boxes[first : first + step])
        pairs[0] += first
        found.append(pairs)
        if max(seen := seen + pairs.shape[1], expected / 2) > _PAIRS_MAX:
            raise MapError("too many loose edges lie over each other for this to be a navmesh")
        if seen - sent > _BATCH or first + step >= len(boxes):
            yield np.hstack(found)
            found, sent = [], seen


def inserted(polygons: Polygons, ends: Array, edges: Array, added: Array) -> Polygons:
    """The polygons with each of the `added` vertices in its place along its edge."""
    vertices, corners = polygons.vertices, polygons.corners
    edges, added = np.append(np.arange(len(corners)), edges), np.append(corners, added)
    flat = vertices[:, ::2]
    origins = flat[corners[edges]]
    along = ((flat[added] - origins) * (flat[ends[edges]] - origins)).sum(axis=1)
    sizes = np.bincount(polygons.owners()[edges])
    return Polygons(vertices, sizes, added[np.lexsort((along, edges))])


def without_repeats(polygons: Polygons) -> Polygons:
    fresh = polygons.corners != polygons.corners[polygons.following()]
    sizes = np.bincount(polygons.owners()[fresh])
    return Polygons(polygons.vertices, sizes[sizes > 0], polygons.corners[fresh])


def made_convex(rings: Polygons) -> Polygons:
    """A vertex a hair off its edge dents a polygon. A fan from the middle has no such trouble."""
    vertices = rings.vertices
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
