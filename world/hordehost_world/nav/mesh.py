"""The navmesh as Python code uses it."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hordehost_protocol import encoding
from hordehost_protocol.stored import Format, restored
from hordehost_world.jit import Array
from hordehost_world.nav import queries
from hordehost_world.nav.connectivity import connect
from hordehost_world.nav.faces import (
    COORDINATE_MAX_M,
    MapError,
    convex,
    pack,
    require_in_range,
    unpack,
)
from hordehost_world.nav.ground import Ground, Polygons, build_ground, fan_areas
from hordehost_world.nav.links import LINK_KINDS, OffMeshLink, Point
from hordehost_world.nav.paths import shortest_path

FORMAT = Format("mesh", key="version")


@dataclass
class StoredMesh:
    vertices: list[float]
    polygons: list[list[int]]
    links: list[dict[str, Any]]
    markers: dict[str, Point]
    baked_radius: float
    collision: list[float]
    floor_error: float = 0.0


class Spot(NamedTuple):
    """A point on the mesh. The polygon says which floor it is on."""

    poly: int
    x: float
    y: float
    z: float


class ShortestPath(NamedTuple):
    """A shortest walk: its horizontal length, and its ends with the corners between them."""

    length: float
    points: list[Point]


class NavMesh:
    """Convex polygons, joined where they share an edge. It never changes, so rooms share it."""

    def __init__(
        self,
        polygons: Polygons,
        links: Iterable[OffMeshLink] = (),
        markers: Mapping[str, Point] | None = None,
        baked_radius_m: float = 0.0,
        collision: ArrayLike = (),
        floor_error_m: float = 0.0,
    ) -> None:
        self._polygons = polygons
        self.links = tuple(map(_checked_link, links))
        self.markers = {name: _checked_point(at) for name, at in (markers or {}).items()}
        """Places that the level's author named. They need not be on the mesh."""
        self.baked_radius_m = float(baked_radius_m)
        """How far the mesh's edges already stand back from the level's walls."""
        self.floor_error_m = float(floor_error_m)
        """How far the real floor may be from a slope of the mesh, beyond a step."""
        self.collision: Array = np.array(collision, np.float32).reshape(-1, 3, 3)
        """The corners of the triangles that block sight, if the level's own are known."""
        require_in_range("the collision mesh", self.collision)
        self.ground = connect(build_ground(polygons), self.links)
        polys, edges = self.ground.polys, self.ground.edges
        areas = np.bincount(polys["island"][edges["poly"]], fan_areas(polys, edges))
        self.polygons = len(polys)
        self.island_areas: tuple[float, ...] = tuple(areas.tolist())
        """In the ground plane, largest first."""
        self.islands = len(areas)
        self.area = math.fsum(self.island_areas)

    @property
    def bounds(self) -> tuple[Point, Point]:
        """The lowest and the highest (x, y, z)."""
        root = self.ground.boxes[1]
        return tuple(root["low"][:3].tolist()), tuple(root["high"][:3].tolist())

    @cached_property
    def hash(self) -> str:
        """The SHA-256 of `to_bytes()`, in hex."""
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def to_bytes(self) -> bytes:
        """The mesh as it travels to other hosts and to clients. docs/maps.md has the format."""
        return self._bytes

    @cached_property
    def _bytes(self) -> bytes:
        stored = StoredMesh(
            vertices=self._polygons.vertices.ravel().tolist(),
            polygons=unpack(self._polygons),
            links=[link.as_stored() for link in self.links],
            markers=self.markers,
            baked_radius=self.baked_radius_m,
            collision=self.collision.ravel().tolist(),
            floor_error=self.floor_error_m,
        )
        fields = FORMAT.stamp(vars(stored))
        if not self.floor_error_m:
            del fields["floor_error"]  # So an exact mesh has the same hash in every release.
        return encoding.pack(fields)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The mesh that wrote these bytes, bit for bit."""
        try:
            stored = restored(StoredMesh, FORMAT.upgrade(encoding.unpack(data)))
            vertices = np.array(stored.vertices, np.float64).reshape(-1, 3)
            polygons = pack(vertices, stored.polygons)
            if not (
                np.abs(vertices).max() <= COORDINATE_MAX_M
                and polygons.sizes.min() >= 3
                and polygons.corners.min() >= 0
                and convex(polygons).all()
            ):
                raise ValueError("its polygons are not convex and in range")
            links = [OffMeshLink(**link) for link in stored.links]
            radius_m, error_m = stored.baked_radius, stored.floor_error
            mesh = cls(polygons, links, stored.markers, radius_m, stored.collision, error_m)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise MapError(f"the mesh's bytes are damaged: {error!s:.200}") from error
        mesh._bytes = data  # Its hash names it in the store, whichever release wrote it.
        return mesh

    def nearest(
        self, point: Point, reach_m: float = math.inf, island: int | None = None
    ) -> Spot | None:
        """The spot nearest in 3D, if one is within reach. Over a slope, it is straight below."""
        x, y, z = map(float, point)
        only = -1 if island is None else int(island)
        spot = Spot(*queries.nearest(self.ground, x, y, z, float(reach_m), only))
        return spot if spot.poly >= 0 else None

    def is_near(self, point: Point, reach_m: float) -> bool:
        """Whether the mesh is within reach of a point, or the real floor may be."""
        spot = self.nearest(point)
        assert spot is not None
        rise_m = max(0.0, abs(point[1] - spot.y) - self.floor_error_m)
        return math.hypot(point[0] - spot.x, rise_m, point[2] - spot.z) <= reach_m

    def island(self, spot: Spot) -> int:
        """Spots on one island can walk to each other. Island 0 is the largest."""
        return int(self.ground.polys["island"][spot.poly])

    def reaches(self, a: Spot, b: Spot, link_set: int = 0) -> bool:
        """Whether an enemy can get from a to b, by ground, open doors and a set's links."""
        return queries.access(self.ground, int(a.poly), int(b.poly), link_set) == queries.OPEN

    def path(self, a: Spot, b: Spot, links: bool = True) -> ShortestPath | None:
        """The shortest way, for a point that may touch walls, if there is one."""
        if not self.reaches(a, b) or not (links or self.island(a) == self.island(b)):
            return None
        start, goal = (a.x, a.y, a.z), (b.x, b.y, b.z)
        if queries.sees(self.ground, *_flat(a), *_flat(b)):
            return ShortestPath(queries.length(float(b.x - a.x), float(b.z - a.z)), [start, goal])
        ground = self._walled()
        ground = ground if links else ground._replace(hops=ground.hops[:0])
        found = shortest_path(ground, int(a.poly), start, int(b.poly), goal)
        return ShortestPath(*found) if found else None

    def with_collision(self, triangles: ArrayLike) -> "NavMesh":
        return NavMesh(self._polygons, self.links, self.markers, self.baked_radius_m, triangles)

    def with_links(self, links: Iterable[OffMeshLink]) -> "NavMesh":
        """With these after its own."""
        rest = self.markers, self.baked_radius_m, self.collision, self.floor_error_m
        return NavMesh(self._polygons, [*self.links, *links], *rest)

    def _walled(self) -> Ground:
        """The ground with a wall for each shut door."""
        return self.ground

    def raycast(self, spot: Spot, x: float, z: float) -> Spot:
        """Where a straight walk toward (x, z) stops."""
        x, z = float(x), float(z)
        poly, from_x, from_z = _flat(spot)
        share, poly, wall = queries.trace(self.ground, poly, from_x, from_z, x, z)
        if wall >= 0:
            x, z = from_x + share * (x - from_x), from_z + share * (z - from_z)
        return Spot(poly, x, queries.height(self.ground, poly, x, z), z)

    def clearance(self, spot: Spot, limit_m: float) -> float:
        """The distance to the nearest wall, or `limit_m` if that is less."""
        return queries.clearance(self.ground, *_flat(spot), float(limit_m))

    def point_on(self, island: int, u: float, v: float, w: float) -> Spot:
        """A spot on an island, uniform by area if the three rolls are uniform in [0, 1)."""
        order, running, starts = self._fans
        first, end = starts[island], starts[island + 1]
        area = running[first] + u * (running[end] - running[first])
        edge = self.ground.edges[order[min(np.searchsorted(running, area, "right"), end) - 1]]
        centre = self.ground.polys[edge["poly"]]
        if v + w > 1.0:
            v, w = 1.0 - v, 1.0 - w
        x, z = (
            float(centre[a] + v * (edge[a + "0"] - centre[a]) + w * (edge[a + "1"] - centre[a]))
            for a in "xz"
        )
        poly = int(edge["poly"])
        return Spot(poly, x, queries.height(self.ground, poly, x, z), z)

    @cached_property
    def _fans(self) -> tuple[Array, Array, Array]:
        """The edges by island, the area that precedes each, and where each island starts."""
        polys, edges = self.ground.polys, self.ground.edges
        islands = polys["island"][edges["poly"]]
        order = np.argsort(islands, kind="stable")
        running = np.concatenate([[0.0], np.cumsum(fan_areas(polys, edges)[order])])
        return order, running, np.searchsorted(islands[order], np.arange(self.islands + 1))


def _checked_point(point: Point) -> Point:
    x, y, z = map(float, point)
    if not abs(x) + abs(y) + abs(z) <= COORDINATE_MAX_M:  # The full check is slow for many links.
        require_in_range((x, y, z), (x, y, z))
    return x, y, z


def _checked_link(link: OffMeshLink) -> OffMeshLink:
    """The link in plain Python types, so that equal links give equal bytes."""
    if link.kind not in LINK_KINDS or not 0.0 <= link.radius <= COORDINATE_MAX_M:
        raise MapError(f"a link cannot have kind {link.kind!r} and radius {link.radius}")
    start, end = _checked_point(link.start), _checked_point(link.end)
    via = (_checked_point(link.via[0]), _checked_point(link.via[1])) if link.via else None
    two_way, radius, ledge = bool(link.two_way), float(link.radius), int(link.ledge)
    return OffMeshLink(start, end, two_way, link.kind, radius, via, ledge)


def _flat(spot: Spot) -> tuple[int, float, float]:
    """A spot as kernels take it. Numbers of any other type would compile them again."""
    return int(spot.poly), float(spot.x), float(spot.z)
