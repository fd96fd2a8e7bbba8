"""Lays a navmesh on the floor of a collision mesh, halving polygons until they follow it."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import Face, pack, unpack
from hordehost_world.nav.floors import Floors, lengths, turns
from hordehost_world.nav.ground import Polygons

TOLERANCE_M = 0.08
"""A polygon is halved if it is further than this from the floor."""
GROWTH_MAX, POLYGONS_SPARE, REFINED_POLYGONS_MAX = 4, 4000, 50_000
"""Routes cost more with each polygon, so halving stops here."""

_WHOLE_SHARE = 0.98
"""With a floor at this share of the vertices, a collision mesh is taken to have every floor."""
_INSET_M = 0.005
"""The floor is looked for this far inside a polygon, whose edge may touch a prop or a drop."""
_SAMPLES_PER_M2, _SAMPLES_MIN, _SAMPLES_MAX = 8, 4, 200
_EDGE_MIN_M, _WIDTH_MIN_M = 0.5, 0.05
"""A polygon that is shorter or narrower, such as a riser's strip, is left as it is."""
_THIN_M = 0.002
_STRETCH_MAX = 1.5

_Edge = frozenset[int]


def laid_on(floors: Floors, polygons: Polygons) -> tuple[Polygons, bool]:
    """Also returns whether the mesh now follows the floor everywhere."""
    polygons, found = _with_vertices_on(floors, polygons)
    floors.is_whole = bool(found.mean() >= _WHOLE_SHARE)
    count = len(polygons.sizes)
    most = min(GROWTH_MAX * count + POLYGONS_SPARE, REFINED_POLYGONS_MAX)
    if count < most:
        polygons = _Refinement(floors, polygons).run(most)
    return polygons, floors.is_whole and len(polygons.sizes) < most


def _with_vertices_on(floors: Floors, polygons: Polygons, first: int = 0) -> tuple[Polygons, Array]:
    """Moves the vertices from `first` on. Also returns which of them have a floor."""
    used, places = np.unique(polygons.corners, return_index=True)
    used, owners = used[used >= first], polygons.owners()[places[used >= first]]
    vertices = polygons.vertices.copy()
    middles = np.add.reduceat(vertices[polygons.corners], polygons.firsts())
    inward = middles[owners] / polygons.sizes[owners, None] - vertices[used]
    inward *= (_INSET_M / np.maximum(lengths(inward), _INSET_M))[:, None]
    heights = floors.heights(vertices[used] + inward)
    is_off = np.abs(heights - vertices[used, 1]) > _INSET_M
    vertices[used[is_off], 1] = heights[is_off]
    return polygons._replace(vertices=vertices), np.isfinite(heights)


def _errors_m(floors: Floors, polygons: Polygons) -> Array:
    """For each polygon that can be halved, the greatest at points spread evenly over its fan."""
    owners, points = polygons.owners(), polygons.vertices[polygons.corners]
    apexes = points[polygons.firsts()][owners]
    a, b = points - apexes, points[polygons.following()] - apexes
    areas = turns(a, b) / 2
    longest_m = np.maximum.reduceat(lengths(b - a), polygons.firsts())
    is_large = (longest_m >= _EDGE_MIN_M) & (np.bincount(owners, areas) >= _WIDTH_MIN_M * longest_m)
    counts = np.clip(areas * _SAMPLES_PER_M2, _SAMPLES_MIN, _SAMPLES_MAX).astype(int)
    counts *= is_large[owners] & (areas > 0)
    fans = np.repeat(np.arange(len(counts)), counts)
    numbers = np.arange(1, len(fans) + 1) - (np.cumsum(counts) - counts)[fans]
    shares = (0.5 + numbers[:, None] * [0.7548777, 0.5698403]) % 1.0  # The R2 sequence.
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1.0, 1.0 - shares, shares)
    points = apexes[fans] + shares[:, :1] * a[fans] + shares[:, 1:] * b[fans]
    errors_m = np.zeros(len(polygons.sizes))
    np.fmax.at(errors_m, owners[fans], np.abs(floors.heights(points) - points[:, 1]))
    return errors_m


class _Refinement:
    """Each round samples the polygons that have changed, and halves the worst first."""

    def __init__(self, floors: Floors, polygons: Polygons) -> None:
        self._floors, self._points, self._faces = floors, list(polygons.vertices), unpack(polygons)
        self._faces_at: defaultdict[_Edge, set[int]] = defaultdict(set)
        for number, face in enumerate(self._faces):
            self._put(number, face)

    def run(self, most: int) -> Polygons:
        changed, laid = set(range(len(self._faces))), len(self._points)
        while changed:
            numbers, changed = sorted(changed), set()
            polygons = pack(np.array(self._points), [self._faces[n] for n in numbers])
            polygons, _ = _with_vertices_on(self._floors, polygons, laid)
            self._points[laid:], laid = list(polygons.vertices[laid:]), len(self._points)
            errors_m = _errors_m(self._floors, polygons)
            for place in np.argsort(-errors_m, kind="stable")[: (errors_m > TOLERANCE_M).sum()]:
                while numbers[place] not in changed and len(self._faces) < most:
                    if not (pieces := self._split(self._edge_to_halve(numbers[place]))):
                        break
                    changed |= pieces
        return pack(np.array(self._points), self._faces)

    def _edge_to_halve(self, number: int) -> _Edge:
        """A face's longest. A much longer one beside that goes first, or slivers would be left."""
        edge = max(_edges_of(self._faces[number]), key=self._length_m)
        while True:
            beside = (self._faces[each] for each in sorted(self._faces_at[edge]))
            longest = max((side for face in beside for side in _edges_of(face)), key=self._length_m)
            if self._length_m(longest) <= _STRETCH_MAX * self._length_m(edge):
                return edge
            edge = longest

    def _length_m(self, edge: _Edge) -> float:
        a, b = (self._points[corner] for corner in edge)
        return float(lengths(a - b))

    def _split(self, edge: _Edge) -> set[int]:
        """Cut the faces on both sides of an edge in two. Returns the pieces' numbers."""
        numbers, (a, b) = sorted(self._faces_at[edge]), edge
        self._points.append((self._points[a] + self._points[b]) / 2)
        halves = [self._halves(self._faces[number], edge) for number in numbers]
        if any(self._is_thin(half) for pair in halves for half in pair):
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

    def _halves(self, face: Face, edge: _Edge) -> tuple[Face, Face]:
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


def _edges_of(face: Face) -> list[_Edge]:
    return [*map(frozenset, pairwise([*face, face[0]]))]
