"""Finds the strips of floor that bakes left out between pieces.

A baker stands back from the edge of a piece as it does from a wall. So a strip lies between two
borders that face each other, where both pieces' floors reach it and nothing solid stands on it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.links import Point
from hordehost_world.nav.pieces.piece import TOUCH_M
from hordehost_world.nav.seams import STEP_M, facing_pairs

_THIN_M = 0.01
_KNEE_M = 0.7
"""Above the floor, the height at which solid geometry is a wall."""
_SAME_SEAM_COSINE = 0.8

_Axis = tuple[float, float]
_Range = tuple[float, float]


class Strip(NamedTuple):
    near_edge: int
    far_edge: int
    near: tuple[Point, Point]
    """Its two corners on one edge, in that edge's direction."""
    far: tuple[Point, Point]
    """The corners across from those."""
    is_line: bool
    """The two edges touch."""


class _Border(NamedTuple):
    edge: int
    start: Point
    end: Point
    reach_m: float
    climb_m: float

    def along(self, axis: _Axis) -> _Range:
        """Where its start and its end are on an axis."""
        (x0, _, z0), (x1, _, z1) = self.start, self.end
        return x0 * axis[0] + z0 * axis[1], x1 * axis[0] + z1 * axis[1]

    def at(self, axis: _Axis, along_m: float) -> Point:
        (x0, y0, z0), (x1, y1, z1), (first_m, last_m) = self.start, self.end, self.along(axis)
        share = (along_m - first_m) / (last_m - first_m)
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0), z0 + share * (z1 - z0)


class _Gap(NamedTuple):
    """What lies between two borders, from `low_m` to `high_m` on the axis of their seam."""

    near: _Border
    far: _Border
    axis: _Axis
    low_m: float
    high_m: float

    def across(self, along_m: float) -> tuple[float, float]:
        """How far ahead of the near border the far one is, and how far above it."""
        (x0, y0, z0), (x1, y1, z1) = (side.at(self.axis, along_m) for side in (self.near, self.far))
        return (x1 - x0) * self.axis[1] - (z1 - z0) * self.axis[0], y1 - y0

    def widest_m(self) -> float:
        return max(self.across(self.low_m)[0], self.across(self.high_m)[0])

    def strip(self) -> Strip:
        near, far = (
            (side.at(self.axis, self.low_m), side.at(self.axis, self.high_m))
            for side in (self.near, self.far)
        )
        return Strip(self.near.edge, self.far.edge, near, far, self.widest_m() <= TOUCH_M)

    def without(self, ranges: Iterable[_Range]) -> Iterator["_Gap"]:
        low_m = self.low_m
        for first_m, last_m in sorted([*ranges, (self.high_m, self.high_m)]):
            if min(first_m, self.high_m) - low_m >= _THIN_M:
                yield self._replace(low_m=low_m, high_m=min(first_m, self.high_m))
            low_m = max(low_m, last_m)


def find_strips(
    borders: Array, pieces: Array, step_m: float, collision: Array, radius_m: float
) -> list[Strip]:
    """`pieces` has the piece of each border."""
    found = (_within_reach(gap, step_m) for gap in _gaps(borders, pieces, step_m))
    taken: defaultdict[int, list[tuple[Point, Point]]] = defaultdict(list)
    gaps = []
    # Each part of an edge goes to the nearest border across from it.
    for whole in sorted(filter(None, found), key=_Gap.widest_m):
        (x, z), others = whole.axis, [*taken[whole.near.edge], *taken[whole.far.edge]]
        ends = ((a[0] * x + a[2] * z, b[0] * x + b[2] * z) for a, b in others)
        for gap in whole.without((min(pair), max(pair)) for pair in ends):
            strip = gap.strip()
            taken[strip.near_edge].append(strip.near)
            taken[strip.far_edge].append(strip.far)
            gaps.append(gap)
    if gaps and len(collision):
        gaps = [*_between_walls(gaps, collision, radius_m)]
    return [gap.strip() for gap in gaps]


def _gaps(borders: Array, pieces: Array, step_m: float) -> Iterator[_Gap]:
    """The gaps of one seam share the axis of its longest border, so that their strips abut."""
    starts, ends = borders["start"], borders["end"]
    reach_m, rise_m = 2 * borders["reach_m"].max(), step_m + 2 * borders["climb_m"].max()
    pairs = np.hstack([*facing_pairs(starts, ends, reach_m + TOUCH_M, rise_m)])
    pairs = pairs[:, pieces[pairs[0]] != pieces[pairs[1]]]
    runs = (ends - starts)[:, ::2]
    lengths_m = np.sqrt((runs * runs).sum(axis=1))
    pairs = pairs[:, np.lexsort((*pairs, -lengths_m[pairs].min(axis=0)))]
    listed = [*map(_Border, *(borders[field].tolist() for field in _Border._fields))]
    headings, piece_of = (runs / lengths_m[:, None]).tolist(), pieces.tolist()
    seams: defaultdict[tuple[int, int], list[_Axis]] = defaultdict(list)
    for near, far in pairs.T.tolist():
        (x, z), axes = headings[near], seams[piece_of[near], piece_of[far]]
        axis = next((u for u in axes if u[0] * x + u[1] * z >= _SAME_SEAM_COSINE), (x, z))
        (a, b), (d, c) = listed[near].along(axis), listed[far].along(axis)
        if min(b, d) - max(a, c) >= _THIN_M:
            if axis not in axes:
                axes.append(axis)
            yield _Gap(listed[near], listed[far], axis, max(a, c), min(b, d))


def _within_reach(gap: _Gap, step_m: float) -> _Gap | None:
    """The part that is neither too wide nor too steep, and in which the borders do not cross."""
    reach_m = gap.near.reach_m + gap.far.reach_m + TOUCH_M
    climb_m = gap.near.climb_m + gap.far.climb_m + step_m
    least_m = _THIN_M
    if gap.widest_m() <= TOUCH_M:
        least_m, climb_m = -TOUCH_M, min(step_m, STEP_M)
    margins = [
        (ahead_m - least_m, reach_m - ahead_m, climb_m - rise_m, climb_m + rise_m)
        for ahead_m, rise_m in map(gap.across, (gap.low_m, gap.high_m))
    ]
    if (shares := _all_positive(*margins)) is None:
        return None
    low_m, high_m = (gap.low_m + share * (gap.high_m - gap.low_m) for share in shares)
    return gap._replace(low_m=low_m, high_m=high_m)


def _all_positive(firsts: Iterable[float], lasts: Iterable[float]) -> _Range | None:
    """The shares of the way between which no value, going from first to last, is below 0."""
    low, high = 0.0, 1.0
    for first, last in zip(firsts, lasts, strict=True):
        if first < 0.0 and last < 0.0:
            return None
        if first < 0.0:
            low = max(low, first / (first - last))
        elif last < 0.0:
            high = min(high, first / (first - last))
    return (low, high) if low <= high else None


def _between_walls(gaps: list[_Gap], collision: Array, radius_m: float) -> Iterator[_Gap]:
    """The parts of the gaps that are a body's radius from anything solid in them."""
    import shapely

    corners = np.array([[*strip.near, *strip.far] for strip in map(_Gap.strip, gaps)])
    low, high = corners.min(axis=1), corners.max(axis=1)
    bottom, top = collision.min(axis=1), collision.max(axis=1)
    tree = shapely.STRtree(shapely.box(*low.T[::2] - radius_m, *high.T[::2] + radius_m))
    triangles, numbers = tree.query(shapely.box(*bottom.T[::2], *top.T[::2]))
    is_in_way = top[triangles, 1] >= low[numbers, 1] + _KNEE_M
    is_in_way &= bottom[triangles, 1] <= high[numbers, 1] + _KNEE_M
    blocked: defaultdict[int, list[_Range]] = defaultdict(list)
    for number, triangle in np.column_stack([numbers, triangles])[is_in_way].tolist():
        if wall := _wall_in(gaps[number], collision[triangle].tolist(), radius_m):
            blocked[number].append((min(wall) - radius_m, max(wall) + radius_m))
    for number, gap in enumerate(gaps):
        yield from gap.without(blocked[number])


def _wall_in(gap: _Gap, triangle: list[Point], radius_m: float) -> _Range | None:
    """Where on the gap's axis a triangle is in it or just beside it, at the height of a knee."""
    axis_x, axis_z = gap.axis
    low_m, high_m, corners = gap.low_m - radius_m, gap.high_m + radius_m, []
    for x, y, z in triangle:
        along_m = x * axis_x + z * axis_z
        near, far = gap.near.at(gap.axis, along_m), gap.far.at(gap.axis, along_m)
        past_near_m, past_far_m = ((x - p[0]) * axis_z - (z - p[2]) * axis_x for p in (near, far))
        margins = along_m - low_m, high_m - along_m, past_near_m, -past_far_m
        corners.append((y - (near[1] + far[1]) / 2 - _KNEE_M, margins))
    cut = [
        [p + (q - p) * a_m / (a_m - b_m) for p, q in zip(a, b, strict=True)]
        for (a_m, a), (b_m, b) in zip(corners, [*corners[1:], corners[0]], strict=True)
        if (a_m < 0.0) != (b_m < 0.0)
    ]
    if not cut or (shares := _all_positive(*cut)) is None:
        return None
    first_m, last_m = (low_m + cut[0][0] + share * (cut[1][0] - cut[0][0]) for share in shares)
    return first_m, last_m
