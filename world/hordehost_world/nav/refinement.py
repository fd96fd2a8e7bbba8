"""Splits a navmesh's polygons until they follow the floor of a collision mesh."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import Face, pack, unpack
from hordehost_world.nav.floors import INSET_M, Floors, inset, lengths, turns
from hordehost_world.nav.ground import Polygons

TOLERANCE_M = 0.08
"""A polygon is split where it is further than this from the floor."""
GROWTH_MAX, POLYGONS_SPARE, REFINED_POLYGONS_MAX = 4, 4000, 50_000
"""Routes cost more with each polygon, so splitting stops here."""
_SAMPLE_M, _SAMPLES_MAX = 0.25, 160
_THIN_M, _STRETCH_MAX, _END_SHARE = 0.02, 2.0, 0.2
"""Against slivers: the least width of a piece, how much longer than an edge that is split another
of its polygon may be, and the share of an edge at each end in which it is not split."""
_ROUNDS_MAX = 100


def _samples(counts: Array) -> tuple[Array, Array]:
    """For so many samples of each thing: each sample's thing, and its number there from 1."""
    things = np.repeat(np.arange(len(counts)), counts)
    return things, np.arange(1, len(things) + 1) - (np.cumsum(counts) - counts)[things]


def refined(floors: Floors, polygons: Polygons) -> Polygons:
    count = len(polygons.sizes)
    most = min(GROWTH_MAX * count + POLYGONS_SPARE, REFINED_POLYGONS_MAX)
    return _Refinement(floors, polygons).run(most) if count < most else polygons


class _Refinement:
    """Each round samples the polygons that have changed, and splits the worst first."""

    def __init__(self, floors: Floors, polygons: Polygons) -> None:
        self._floors, self._points, self._faces = floors, list(polygons.vertices), unpack(polygons)
        self._faces_at: defaultdict[frozenset[int], set[int]] = defaultdict(set)
        for number, face in enumerate(self._faces):
            self._put(number, face)

    def run(self, most: int) -> Polygons:
        unchecked = set(range(len(self._faces)))
        for _ in range(_ROUNDS_MAX):
            if not unchecked:
                break
            polygons = pack(np.array(self._points), [self._faces[n] for n in sorted(unchecked)])
            unchecked = set()
            for edge, point in self._wanted_splits(polygons):
                if (beside := self._faces_at[edge]) & unchecked:
                    unchecked |= beside
                elif beside and len(self._faces) < most:
                    unchecked |= self._split_evenly(edge, point)
        return pack(np.array(self._points), self._faces)

    def _wanted_splits(self, polygons: Polygons) -> list[tuple[frozenset[int], Array]]:
        """For each polygon that is off the floor: an edge, and the point to split it at."""
        vertices, corners, owners = polygons.vertices, polygons.corners, polygons.owners()
        ends = corners[polygons.following()]
        starts, runs = vertices[corners], vertices[ends] - vertices[corners]
        # An odd number of samples has one in the middle.
        counts = np.minimum(lengths(runs) // (2 * _SAMPLE_M), _SAMPLES_MAX // 2).astype(int)
        counts = np.maximum(2 * counts - 1, 0)
        edges, numbers = _samples(counts)
        shares = numbers / (counts[edges] + 1)
        points = starts[edges] + runs[edges] * shares[:, None]
        heights = self._floors.heights(inset(points, polygons, owners[edges]))
        errors_m = np.nan_to_num(np.abs(heights - points[:, 1]))
        points[:, 1] = np.where(errors_m > INSET_M, heights, points[:, 1])

        # A polygon that is off the floor only inside is split in the middle of its longest edge.
        inside_m = self._errors_inside_m(polygons)[owners[edges]]
        is_halving = (shares == 0.5) & (inside_m > TOLERANCE_M)
        is_central = np.abs(shares - 0.5) <= 0.5 - _END_SHARE
        off_m = np.zeros(len(corners))
        np.maximum.at(off_m, edges, errors_m)
        is_off = (off_m[edges] > TOLERANCE_M) & is_central
        is_wanted = is_off | is_halving
        # The greatest errors come first, and then the halvings of the longest edges.
        worth = np.where(is_off, errors_m, -1.0 / lengths(runs)[edges])
        order = np.flatnonzero(is_wanted)[np.argsort(-worth[is_wanted], kind="stable")]
        best = order[np.sort(np.unique(owners[edges[order]], return_index=True)[1])]
        pairs = np.c_[corners, ends][edges[best]].tolist()
        return list(zip(map(frozenset, pairs), points[best], strict=True))

    def _errors_inside_m(self, polygons: Polygons) -> Array:
        """For each polygon, the greatest at points that are spread evenly over its fan."""
        owners, points = polygons.owners(), polygons.vertices[polygons.corners]
        apexes = points[polygons.firsts()][owners]
        a, b = points - apexes, points[polygons.following()] - apexes
        fans, numbers = _samples(np.ceil(np.clip(turns(a, b) - 1e-6, 0, _SAMPLES_MAX)).astype(int))
        shares = (0.5 + numbers[:, None] * [0.7548777, 0.5698403]) % 1.0  # The R2 sequence.
        shares = np.where(shares.sum(axis=1, keepdims=True) > 1.0, 1.0 - shares, shares)
        points = apexes[fans] + shares[:, :1] * a[fans] + shares[:, 1:] * b[fans]
        errors_m = np.zeros(len(polygons.sizes))
        np.fmax.at(errors_m, owners[fans], np.abs(self._floors.heights(points) - points[:, 1]))
        return errors_m

    def _split_evenly(self, edge: frozenset[int], point: Array) -> set[int]:
        """Or first halve a much longer edge beside it, since that split would leave slivers.

        Returns the numbers of the faces to look at again.
        """
        wanting, longer = set(self._faces_at[edge]), edge
        while True:
            beside = (self._faces[number] for number in sorted(self._faces_at[longer]))
            sides = [side for face in beside for side in _edges_of(face)]
            longest = max(sides, key=self._length_m)
            if self._length_m(longest) <= _STRETCH_MAX * self._length_m(longer):
                break
            longer = longest
        if longer != edge:
            point = np.mean([self._points[corner] for corner in longer], axis=0)
            point[1] = np.nan_to_num(self._floors.heights(point[None])[0], nan=point[1])
        pieces = self._split(longer, point)
        return pieces and pieces | wanting

    def _length_m(self, edge: frozenset[int]) -> float:
        a, b = (self._points[corner] for corner in edge)
        return float(lengths(a - b))

    def _split(self, edge: frozenset[int], point: Array) -> set[int]:
        """Cut the faces on both sides of an edge in two. Returns the pieces' numbers."""
        numbers = sorted(self._faces_at[edge])
        self._points.append(point)
        halves = [self._halves(self._faces[number], edge) for number in numbers]
        if not halves or any(self._is_thin(half) for pair in halves for half in pair):
            self._points.pop()
            return set()
        first = len(self._faces)
        for number, (kept, added) in zip(numbers, halves, strict=True):
            for side in _edges_of(self._faces[number]):
                self._faces_at[side].discard(number)
            self._faces.append(added)
            self._put(number, kept)
            self._put(len(self._faces) - 1, added)
        return {*numbers, *range(first, len(self._faces))}

    def _halves(self, face: Face, edge: frozenset[int]) -> tuple[Face, Face]:
        """Cut from the newest point, which is on that edge, to the corner furthest from it."""
        after, middle = _edges_of(face).index(edge) + 1, len(self._points) - 1
        ring = face[after:] + face[:after]
        points = np.array([self._points[corner] for corner in ring])
        far = int(turns(points[0] - points[-1], points - points[-1]).argmax())
        return [middle, *ring[: far + 1]], [middle, *ring[far:]]

    def _is_thin(self, face: Face) -> bool:
        points = np.array([self._points[corner] for corner in face]) - self._points[face[0]]
        return bool(turns(points[:-1], points[1:]).sum() < _THIN_M * lengths(points).max())

    def _put(self, number: int, face: Face) -> None:
        self._faces[number] = face
        for edge in _edges_of(face):
            self._faces_at[edge].add(number)


def _edges_of(face: Face) -> list[frozenset[int]]:
    return [*map(frozenset, pairwise([*face, face[0]]))]
