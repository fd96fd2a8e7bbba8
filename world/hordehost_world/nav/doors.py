"""Cutting a mesh so that each door stands on edges of its own."""

import hashlib
from collections.abc import Collection, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from hordehost_protocol.movement.floor import Cuts
from hordehost_world.jit import Array
from hordehost_world.nav.faces import Face, MapError, pack, subdivided, unpack
from hordehost_world.nav.ground import DOOR, Ground, Polygons, build_ground, mark_corners, read_only
from hordehost_world.nav.links import Point
from hordehost_world.nav.queries import length, locate, trace

FLOOR_M = 1.0
"""How far above or below a door's foot the ground that it stands on may be."""
_STRETCH_M = 0.5
"""A door that stops this short of a wall is taken to meet it, since a body is only a point."""
_ON_LINE_M = 1e-3
_SHEET = ["x0", "z0", "x1", "z1", "low_m", "high_m", "either"]


class DoorSegment(NamedTuple):
    """A door as an upright rectangle, given by the two ends of its bottom edge."""

    start: Point
    end: Point
    height_m: float = 3.0


class DoorError(MapError):
    """A door that cannot stand where it was put."""

    def __init__(self, door: int, message: str) -> None:
        super().__init__(message)
        self.door = door


def cut_doors(
    polygons: Polygons, ground: Ground, doors: Sequence[DoorSegment]
) -> tuple[Ground, Cuts]:
    """The ground of these polygons with open doors in it and no links, and how it was cut."""
    lines = [_Line(ground, door) for door in doors]
    cutter = _Cutter(polygons, ground)
    for line in lines:
        cutter.cut(line)
    polygons, cuts = cutter.result()
    ground = build_ground(polygons)
    edges, rows = ground.edges.copy(), np.zeros(len(doors), DOOR)
    for number, (door, line) in enumerate(zip(doors, lines, strict=True)):
        under = line.edges_under(ground)
        if (edges["door"][under] >= 0).any():
            raise DoorError(number, "overlaps another door")
        edges["door"][under] = number
        cuts["doors"].append(under.tolist())
        low_m, high_m = sorted((door.start[1], door.end[1]))
        rows[_SHEET][number] = (*line.ends(), low_m - FLOOR_M, high_m + door.height_m, (-1, -1))
    return read_only(ground._replace(edges=edges, doors=rows)), cuts


def require_use(ground: Ground) -> None:
    """Raises `DoorError` for a door that has neither ground under it nor a link through it."""
    used = [ground.edges["door"], ground.hops["door"], ground.doors["either"].ravel()]
    for number in np.setdiff1d(np.arange(len(ground.doors)), np.concatenate(used)).tolist():
        raise DoorError(number, "crosses no ground and no link; give the two ends of its foot")


def with_shut(doors: Array, shut: Collection[int]) -> Array:
    """A copy of a ground's doors, in which just these are shut."""
    doors, is_shut = doors.copy(), [door in shut for door in range(len(doors))]
    for door, (one, other) in enumerate(doors["either"].tolist()):
        is_shut[door] |= one >= 0 and (is_shut[one] or is_shut[other])
    doors["shut"] = is_shut
    digest = hashlib.sha256(doors["shut"].tobytes()).digest()
    doors["key"] = int.from_bytes(digest[:8], signed=True)
    return doors


def walled(ground: Ground) -> Ground:
    """The ground with a wall for each shut door."""
    edges, hops = ground.edges.copy(), ground.hops.copy()
    shut = np.append(ground.doors["shut"], 0) != 0
    under = np.flatnonzero(shut[edges["door"]])
    under = np.concatenate([under, edges["twin"][under]])
    edges["beyond"][under] = edges["twin"][under] = -1
    hops["usable"][shut[hops["door"]]] = 0
    mark_corners(ground.polys.copy(), edges)
    return read_only(ground._replace(edges=edges, hops=hops))


class _Line:
    """A door's foot. A place on it is measured from the door's start."""

    def __init__(self, ground: Ground, door: DoorSegment) -> None:
        (self.x, self.y, self.z), (x, y, z) = map(float, door.start), map(float, door.end)
        span_m = max(length(x - self.x, z - self.z), 1e-9)
        self.dx, self.dy, self.dz = (d / span_m for d in (x - self.x, y - self.y, z - self.z))
        self.first_m = self._stretched(ground, 0.0, -_STRETCH_M)
        self.last_m = self._stretched(ground, span_m, _STRETCH_M)

    def _stretched(self, ground: Ground, place_m: float, by_m: float) -> float:
        (x, z), (to_x, to_z) = self.at(place_m), self.at(place_m + by_m)
        poly, _ = locate(ground, x, self.y + self.dy * place_m, z, FLOOR_M)
        if poly < 0:
            return place_m
        share, _, wall = trace(ground, poly, x, z, to_x, to_z)
        return place_m + share * by_m if wall >= 0 else place_m

    def at(self, place_m: float) -> tuple[float, float]:
        return self.x + self.dx * place_m, self.z + self.dz * place_m

    def ends(self) -> tuple[float, float, float, float]:
        return *self.at(self.first_m), *self.at(self.last_m)

    def measure(self, x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
        """How far points are along the line, to its left and above it."""
        along_m = (x - self.x) * self.dx + (z - self.z) * self.dz
        left_m = (z - self.z) * self.dx - (x - self.x) * self.dz
        above_m = y - self.y - self.dy * np.clip(along_m, self.first_m, self.last_m)
        return along_m, np.where(np.abs(left_m) <= _ON_LINE_M, 0.0, left_m), above_m

    def polygons_near(self, ground: Ground) -> list[int]:
        x0, z0, x1, z1 = self.ends()
        low = np.array([min(x0, x1), min(z0, z1)]) - 2 * _ON_LINE_M
        high = np.array([max(x0, x1), max(z0, z1)]) + 2 * _ON_LINE_M
        boxes, found = ground.boxes, np.array([1])
        while True:
            meets = (boxes["low"][found, ::2] <= high) & (boxes["high"][found, ::2] >= low)
            found = found[meets.all(axis=1)]
            if not len(found) or 2 * found[0] >= len(boxes):
                return sorted(boxes["poly"][found].tolist())
            found = np.concatenate([2 * found, 2 * found + 1])

    def edges_under(self, ground: Ground) -> Array:
        spans = ground.polys[["first", "end"]][self.polygons_near(ground)].tolist()
        near = np.array([index for span in spans for index in range(*span)], np.int64)
        edges = ground.edges[near]
        (a_m, a_left, a_up), (b_m, b_left, b_up) = (
            self.measure(edges["x" + end], edges["y" + end], edges["z" + end]) for end in "01"
        )
        middle_m = (a_m + b_m) / 2.0
        under = (a_left == 0.0) & (b_left == 0.0) & (np.abs(a_up + b_up) <= 2.0 * FLOOR_M)
        under &= (self.first_m < middle_m) & (middle_m < self.last_m) & (edges["beyond"] >= 0)
        return np.union1d(near[under], edges["twin"][under])


class _Cutter:
    """Faces that are split one by one, and that stay joined to their neighbours throughout."""

    def __init__(self, polygons: Polygons, ground: Ground) -> None:
        self._ground = ground
        self._vertices: list[list[float]] = polygons.vertices.tolist()
        self._uncut = len(self._vertices), unpack(polygons)
        self._pieces = [[face] for face in self._uncut[1]]
        self._middles: dict[tuple[int, int], Face] = {}
        """The vertex that has been put into an edge."""

    def result(self) -> tuple[Polygons, Cuts]:
        """The polygons as they are now, and how they were cut. It lists no doors yet."""
        vertices, faces = self._uncut
        now = [[subdivided(face, self._middles) for face in pieces] for pieces in self._pieces]
        return pack(np.array(self._vertices), list(chain(*now))), {
            "vertices": list(chain(*self._vertices[vertices:])),
            "pieces": [(poly, parts) for poly, parts in enumerate(now) if parts != [faces[poly]]],
            "doors": [],
        }

    def cut(self, line: _Line) -> None:
        for poly in line.polygons_near(self._ground):
            faces = self._pieces[poly]
            self._pieces[poly] = [part for face in faces for part in self._split(face, line)]

    def _measure(self, face: Face, line: _Line) -> tuple[Array, Array, Array]:
        return line.measure(*np.array([self._vertices[vertex] for vertex in face]).T)

    def _divide(self, a: int, b: int, share: float) -> None:
        ends = zip(self._vertices[a], self._vertices[b], strict=True)
        self._vertices.append([float(start + share * (end - start)) for start, end in ends])
        self._middles[a, b] = self._middles[b, a] = [len(self._vertices) - 1]

    def _split(self, face: Face, line: _Line) -> list[Face]:
        face = subdivided(face, self._middles)
        along_m, left_m, above_m = self._measure(face, line)
        crossings = [
            (a, b, left_m[a] / (left_m[a] - left_m[b]))
            for a, b in pairwise([*range(len(face)), 0])
            if left_m[a] * left_m[b] < 0.0
        ]
        meetings = [(along_m[a], above_m[a]) for a in np.flatnonzero(left_m == 0.0)]
        for a, b, share in crossings:
            meetings.append(tuple(v[a] + share * (v[b] - v[a]) for v in (along_m, above_m)))
        if not _stands_on(line, meetings):
            return [face]
        for a, b, share in crossings:
            self._divide(face[a], face[b], share)
        face = subdivided(face, self._middles)
        left_m = self._measure(face, line)[1]
        parts = [face]
        if left_m.min() < 0.0 < left_m.max():
            parts = [np.compress(side * left_m >= 0.0, face).tolist() for side in (1.0, -1.0)]
        for part in parts:
            self._mark_ends(part, line)
        return parts

    def _mark_ends(self, face: Face, line: _Line) -> None:
        """Put a vertex where a door ends in open ground."""
        for end_m in line.first_m, line.last_m:
            face = subdivided(face, self._middles)
            along_m, left_m, _ = self._measure(face, line)
            for a, b in pairwise([*range(len(face)), 0]):
                low_m, high_m = sorted((along_m[a], along_m[b]))
                is_on_line = left_m[a] == left_m[b] == 0.0
                if is_on_line and low_m + _ON_LINE_M < end_m < high_m - _ON_LINE_M:
                    self._divide(face[a], face[b], (end_m - along_m[a]) / (along_m[b] - along_m[a]))


def _stands_on(line: _Line, meetings: list[tuple[float, float]]) -> bool:
    """Whether a door is on a face whose rim its line meets at these places and heights."""
    if len(meetings) < 2:
        return False
    (near_m, near_up_m), (far_m, far_up_m) = min(meetings), max(meetings)
    first_m, last_m = max(near_m, line.first_m), min(far_m, line.last_m)
    if last_m <= first_m:
        return False
    share = ((first_m + last_m) / 2.0 - near_m) / (far_m - near_m)
    return abs(near_up_m + share * (far_up_m - near_up_m)) <= FLOOR_M
