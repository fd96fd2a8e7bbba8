"""From faces as tools write them to the welded, convex, left-turning polygons of a navmesh."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hordehost_protocol.errors import UserError
from hordehost_world.jit import Array, kernel, slow_kernel
from hordehost_world.nav.ground import Polygons

WELD_M = 0.001
COORDINATE_MAX_M = 50_000.0
"""Bodies hold 32-bit positions, which are good to 2 mm this far out."""
POLYGONS_MAX = 1_000_000
CORNERS_MAX = 250
"""Of one polygon, so that a route can name an edge in a byte. Larger faces are split."""

_THIN_M = 1e-6

Face = list[int]


class MapError(UserError):
    """A map that cannot be used."""


def require_in_range(name: object, coordinates: ArrayLike, advice: str = "") -> None:
    if not np.all(np.abs(coordinates) <= COORDINATE_MAX_M):
        raise MapError(f"{name} is not within {COORDINATE_MAX_M:,.0f} m of the origin{advice}")


def triangulate(shapes: Any, include_z: bool = False) -> Array:
    """Shapely's polygons as [triangle, corner, axis]."""
    import shapely

    triangles = shapely.constrained_delaunay_triangles(shapes)
    rings = shapely.get_coordinates(triangles, include_z=include_z)
    return rings.reshape(-1, 4, rings.shape[1])[:, :3]


def subdivided(
    face: Face, middles: Mapping[tuple[int, int], Face], limit: float = math.inf
) -> Face:
    """A face with the vertices that lie within its edges, until it has `limit` corners."""
    ring, place = [*face, face[0]], 0
    while place < len(ring) - 1 and len(ring) <= limit:
        if middle := middles.get((ring[place], ring[place + 1])):
            ring[place + 1 : place + 1] = middle
        else:
            place += 1
    return ring[:-1]


def pack(vertices: Array, faces: Sequence[Sequence[int]]) -> Polygons:
    sizes = np.fromiter(map(len, faces), np.int64, len(faces))
    return Polygons(vertices, sizes, np.fromiter(chain.from_iterable(faces), np.int64))


def unpack(polygons: Polygons) -> list[Face]:
    corners = polygons.corners.tolist()
    return [corners[a:b] for a, b in pairwise([0, *np.cumsum(polygons.sizes).tolist()])]


def selected(polygons: Polygons, mask: Array) -> Polygons:
    corners = polygons.corners[mask[polygons.owners()]]
    return Polygons(polygons.vertices, polygons.sizes[mask], corners)


def edge_keys(polygons: Polygons) -> Array:
    """A number for the edge that starts at each corner, made of its two vertices in order."""
    keys: Array = polygons.corners << 32 | polygons.corners[polygons.following()]
    return keys


def find_keys(keys: Array, wanted: Array) -> Array:
    """Where in `keys` each of `wanted` first is, or -1."""
    order = np.argsort(keys, kind="stable")
    found = order.take(np.searchsorted(keys[order], wanted), mode="clip")
    return np.where(keys[found] == wanted, found, -1)


def reverse_edges(polygons: Polygons) -> Array:
    """For each edge, the first that runs back along it, or -1."""
    keys = edge_keys(polygons)
    return find_keys(keys, keys << 32 | keys >> 32)


def components(count: int, ones: Array, others: Array) -> Array:
    """For each number below `count`, the least of those that the pairs join it to."""
    roots = np.arange(count)
    while ((a := roots[ones]) != (b := roots[others])).any():
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return roots


def area_vectors(polygons: Polygons) -> Array:
    """Each face's normal, as long as twice its area."""
    points, firsts = polygons.vertices[polygons.corners], polygons.firsts()
    spokes = points - points[firsts][polygons.owners()]
    return np.add.reduceat(np.cross(spokes, spokes[polygons.following()]), firsts)


def convex(polygons: Polygons) -> Array:
    """Which polygons go once round to the left, enclosing some ground."""
    owners, following = polygons.owners(), polygons.following()
    x, _, z = polygons.vertices[polygons.corners].T
    dx, dz = x[following] - x, z[following] - z
    width = np.sqrt(dx * dx + dz * dz)
    turn = dx * dz[following] - dz * dx[following]
    flawed = (turn < -1e-9 * width * width[following]) | (width < _THIN_M)
    flawed |= (turn <= 0.0) & (dx * dx[following] + dz * dz[following] < 0.0)
    laps = np.bincount(owners, (dz <= 0.0) & (dz[following] > 0.0))
    thick = _twice_areas(polygons) > _THIN_M * np.bincount(owners, width)
    result: Array = (np.bincount(owners, flawed) == 0) & (laps == 1) & thick
    return result & (polygons.sizes <= CORNERS_MAX)


def clean_faces(raw: Polygons, where: Callable[[int], str]) -> Polygons:
    """Weld, wind and split faces, and drop repeats and those that cover no ground.

    `where` names a face's place in its file, for errors.
    """
    vertices = raw.vertices
    wound = turn_left(weld(raw))
    whole: list[Face] = []
    slivers: list[Face] = []
    for index, (face, ready) in enumerate(zip(unpack(wound), convex(wound).tolist(), strict=True)):
        if ready:
            whole.append(face)
            continue
        face = [a for a, b in pairwise([*face, face[0]]) if a != b]
        if len(set(face)) < 3:
            continue
        if _in_line(vertices[face][:, ::2]):
            slivers.append(face)
        else:
            whole.extend(_split(vertices, face, where(index)))
    unique = list({tuple(sorted(face)): face for face in whole}.values())
    _merge_slivers(vertices, unique, slivers)
    polygons = pack(vertices, unique)
    used, corners = np.unique(polygons.corners, return_inverse=True)
    vertices, sizes = vertices[used], polygons.sizes
    return Polygons(vertices, sizes, _smoothest_fans(vertices, sizes, corners))


@slow_kernel
def _smoothest_fans(vertices: Array, sizes: Array, corners: Array) -> Array:
    """Start each polygon at the vertex from which its fan of triangles has the least area.

    Bakers merge the foot of a ramp with the floor, and any other fan lifts that floor.
    """
    turned, first = corners.copy(), 0
    for size in sizes:
        ring, best, least = corners[first : first + size], 0, np.inf
        for start in range(size):
            area = 0.0
            for step in range(start + 1, start + size - 1):
                b, c = vertices[ring[step % size]], vertices[ring[(step + 1) % size]]
                area += _twice_area_3d(vertices[ring[start]], b, c)
            if area < least * (1.0 - 1e-9):
                best, least = start, area
        for place in range(size):
            turned[first + place] = ring[(best + place) % size]
        first += size
    return turned


@kernel
def _twice_area_3d(a: Array, b: Array, c: Array) -> float:
    total = 0.0
    for i in range(3):
        j = (i + 1) % 3
        total += ((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])) ** 2
    return math.sqrt(total)


def _twice_areas(polygons: Polygons) -> Array:
    owners, following = polygons.owners(), polygons.following()
    points = polygons.vertices[polygons.corners]
    x, _, z = (points - points[np.cumsum(polygons.sizes) - 1][owners]).T
    return np.bincount(owners, x * z[following] - z * x[following])


def turn_left(polygons: Polygons) -> Polygons:
    owners, places = polygons.owners(), np.arange(len(polygons.corners))
    mirrored = (2 * np.cumsum(polygons.sizes) - polygons.sizes - 1)[owners] - places
    backward = (_twice_areas(polygons) < 0.0)[owners]
    return polygons._replace(corners=polygons.corners[np.where(backward, mirrored, places)])


def weld(polygons: Polygons) -> Polygons:
    """The polygons with one vertex standing for all within `WELD_M` of it."""
    vertices = polygons.vertices
    # Sweep along a skew unit vector, since levels line their vertices up on the axes.
    depth = vertices[:, 0] * 0.5377 + vertices[:, 1] * 0.4164 + vertices[:, 2] * 0.7331
    roots = _sweep(vertices, depth, np.argsort(depth, kind="stable"))
    return polygons._replace(corners=roots[polygons.corners])


@slow_kernel
def _sweep(vertices: Array, depth: Array, order: Array) -> Array:
    roots = np.empty(len(order), np.int64)
    kept = np.empty(len(order), np.int64)
    oldest = count = 0
    for vertex in order:
        while oldest < count and depth[vertex] - depth[kept[oldest]] > WELD_M:
            oldest += 1
        for place in range(oldest, count):
            gap2 = 0.0
            for axis in range(3):
                gap2 += (vertices[vertex, axis] - vertices[kept[place], axis]) ** 2
            if gap2 <= WELD_M * WELD_M:
                roots[vertex] = kept[place]
                break
        else:
            roots[vertex] = kept[count] = vertex
            count += 1
    return roots


def _along(points: Array) -> Array:
    """The points' coordinates on the axis that they span most of."""
    return points[:, np.ptp(points, axis=0).argmax()]


def _in_line(points: Array, tolerance_m: float = 4 * _THIN_M) -> bool:
    along = _along(points)
    if np.ptp(along) <= tolerance_m:
        return True
    start, end = points[along.argmin()], points[along.argmax()]
    shares = (along - along.min()) / np.ptp(along)
    return bool(np.abs(start + shares[:, None] * (end - start) - points).max() <= tolerance_m)


def _split(vertices: Array, face: Face, place: str) -> list[Face]:
    """The face itself if it is convex, or else its triangles."""
    if convex(pack(vertices, [face]))[0]:
        return [face]
    import shapely

    shape = shapely.Polygon(vertices[face][:, ::2])
    # An outline may run in to a hole and back along the same line, which repair keeps whole.
    repaired = shapely.make_valid(shape, method="structure", keep_collapsed=False)
    vertex_at = dict(zip(map(tuple, vertices[face][:, ::2].tolist()), face, strict=True))
    try:
        rings = [[vertex_at[x, z] for x, z in ring] for ring in triangulate(repaired).tolist()]
    except KeyError:
        problem = "seen from above, this face crosses itself; reorder or split it"
        raise MapError(f"{place}: {problem}") from None
    triangles = turn_left(pack(vertices, rings))
    return list(compress(unpack(triangles), convex(triangles))) if rings else []


def _merge_slivers(vertices: Array, faces: list[Face], slivers: list[Face]) -> None:
    """Give the middle vertices of faces with no width to the face along their long side.

    Tools stitch one edge to several with such faces, so dropping them would cut the mesh.
    Upright faces are walls, and join nothing.
    """
    seams = {}
    for sliver in slivers:
        if _in_line(vertices[sliver], WELD_M):
            line = [sliver[i] for i in np.argsort(_along(vertices[sliver]), kind="stable")]
            first, *middle, last = dict.fromkeys(line)
            seams[first, last], seams[last, first] = middle, middle[::-1]
    for index, face in enumerate(faces if seams else []):
        if (ring := subdivided(face, seams, CORNERS_MAX)) != face:
            faces[index], *rest = _split(vertices, ring, "a stitched face") or [face]
            faces.extend(rest)
