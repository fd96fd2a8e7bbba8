"""Makes one mesh of placed pieces."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import (
    Face,
    area_vectors,
    components,
    pack,
    require_in_range,
    reverse_edges,
)
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.links import OffMeshLink, Point
from hordehost_world.nav.mesh import NavMesh
from hordehost_world.nav.pieces.piece import TOUCH_M, Placement
from hordehost_world.nav.pieces.strips import Strip, find_strips
from hordehost_world.nav.seams import (
    STEP_M,
    SeamLimits,
    inserted,
    join_seams,
    made_convex,
    without_repeats,
)

_JUNCTION_EDGES_MAX = 16
_JUNCTION_SHARE = 0.6
"""Of a hole's rim. With less of it along strips, the hole is round something in the pieces."""


def stitch(
    placed: Sequence[Placement],
    links: Sequence[OffMeshLink] = (),
    markers: Mapping[str, Point] | None = None,
    step_height_m: float | None = None,
) -> NavMesh:
    """The pieces, joined where they touch or only their bakes' borders are between them.

    It has their collision, and their links before `links`.
    """
    meshes = [piece.mesh for piece, _ in placed]
    radius_m = min(mesh.baked_radius_m for mesh in meshes)
    collision = np.concatenate([pose.apply(piece.mesh.collision) for piece, pose in placed])
    polygons, borders = _gathered(placed)
    require_in_range("a piece", polygons.vertices)
    limits = SeamLimits(step_height_m=step_height_m)
    step_m = limits.rise_m(has_riser=False)
    owners = np.repeat(np.arange(len(placed)), [len(piece.borders) for piece, _ in placed])
    if strips := find_strips(borders, owners, step_m, collision, radius_m):
        polygons = _with_strips(polygons, strips)
    joined = made_convex(polygons)
    if step_m > STEP_M:
        joined = join_seams(joined, pack(joined.vertices, []), limits)
    error_m = max(mesh.floor_error_m for mesh in meshes)
    return NavMesh(joined, [*_links(placed), *links], markers, radius_m, collision, error_m)


def _gathered(placed: Sequence[Placement]) -> tuple[Polygons, Array]:
    """All the pieces' polygons and borders, where they are placed."""
    parts, borders, vertices, corners = [], [], 0, 0
    for piece, pose in placed:
        own, border = piece.mesh._polygons, piece.borders.copy()
        parts.append(Polygons(pose.apply(own.vertices), own.sizes, own.corners + vertices))
        border["edge"] += corners
        border["start"], border["end"] = pose.apply([border["start"], border["end"]])
        borders.append(border)
        vertices, corners = vertices + len(own.vertices), corners + len(own.corners)
    return Polygons(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(borders)


def _links(placed: Sequence[Placement]) -> Iterator[OffMeshLink]:
    """Each piece's ledges get numbers of their own."""
    ledges = 0
    for piece, pose in placed:
        for link in piece.mesh.links:
            yield link._replace(
                start=pose.point(link.start),
                end=pose.point(link.end),
                via=link.via and (pose.point(link.via[0]), pose.point(link.via[1])),
                ledge=link.ledge and link.ledge + ledges,
            )
        ledges += max((link.ledge for link in piece.mesh.links), default=0)


def _with_strips(polygons: Polygons, strips: Sequence[Strip]) -> Polygons:
    """Both edges get the vertices of a strip, which becomes a polygon. A line merges them."""
    starts, ends = polygons.corners, polygons.corners[polygons.following()]
    points: list[Point] = polygons.vertices.tolist()
    added: defaultdict[int, list[int]] = defaultdict(list)

    def vertex(edge: int, point: Point) -> int:
        for known in int(starts[edge]), int(ends[edge]), *added[edge]:
            if max(abs(points[known][0] - point[0]), abs(points[known][2] - point[2])) <= TOUCH_M:
                return known
        added[edge].append(len(points))
        points.append(point)
        return len(points) - 1

    faces, merged = [], list[tuple[int, int]]()
    for near_edge, far_edge, near, far, is_line in strips:
        a, b = (vertex(near_edge, at) for at in near)
        d, c = (vertex(far_edge, at) for at in far)
        if is_line:
            merged += (a, d), (b, c)
        elif a != b or c != d:
            faces.append([b, a, d, c])
    edges = np.array([edge for edge, own in added.items() for _ in own], np.int64)
    vertices = np.array([vertex for own in added.values() for vertex in own], np.int64)
    grown = inserted(polygons._replace(vertices=np.array(points)), ends, edges, vertices)
    bridged = _with_faces(grown, faces)
    roots = components(len(points), *np.array(merged, np.int64).reshape(-1, 2).T)
    bridged = bridged._replace(corners=roots[bridged.corners])
    is_strip = np.arange(len(bridged.corners)) >= len(grown.corners)
    is_strip = is_strip[bridged.corners != bridged.corners[bridged.following()]]
    bridged = without_repeats(bridged)
    return _with_faces(bridged, [*_junctions(bridged, is_strip)])


def _with_faces(polygons: Polygons, faces: Sequence[Face]) -> Polygons:
    _, sizes, corners = pack(polygons.vertices, faces)
    return Polygons(
        polygons.vertices, np.append(polygons.sizes, sizes), np.append(polygons.corners, corners)
    )


def _junctions(polygons: Polygons, is_strip: Array) -> Iterator[Face]:
    """The holes that strips leave between their ends, where three or more pieces meet."""
    edges = np.flatnonzero(reverse_edges(polygons) < 0)
    starts, ends = polygons.corners[edges], polygons.corners[polygons.following()][edges]
    runs = (polygons.vertices[ends] - polygons.vertices[starts])[:, ::2]
    lengths_m, of_strip = np.sqrt((runs * runs).sum(axis=1)), is_strip[edges]
    backward = {end: number for number, end in enumerate(ends.tolist())}
    for first in ends[of_strip].tolist():
        rim, at = list[int](), first
        while at in backward and len(rim) < _JUNCTION_EDGES_MAX and (at != first or not rim):
            rim.append(backward[at])
            at = int(starts[rim[-1]])
        if at != first or of_strip[rim].sum() < 3:
            continue
        face: Face = ends[rim].tolist()
        is_hole = area_vectors(pack(polygons.vertices, [face]))[0, 1] < 0.0
        if is_hole and np.average(of_strip[rim], weights=lengths_m[rim]) >= _JUNCTION_SHARE:
            yield face
        for corner in face:
            del backward[corner]
