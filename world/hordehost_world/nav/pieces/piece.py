"""A navmesh as a piece of a larger one: where it may be joined, and the room that it takes."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hordehost_world.deterministic_math import direction, exact_heading
from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.outline import Ring, ring_shape
from hordehost_world.nav.links import Point
from hordehost_world.nav.mesh import NavMesh

TOUCH_M = 0.05
"""Edges that are this far apart, or overlap by this much, count as touching."""
_CELL_SLACK_M = 0.5
"""A baker works in cells, so it stands back from a piece's edge by up to this beyond its radius."""

_CONNECTOR_REACH_M = 2.5
_RAGGED_M = 0.35
"""How much further from an opening than its nearest edge the others of it may be."""
_FACING_COSINE = 0.7
_SQUARE_DEGREES, _STEP_DEGREES = 20, 15
_BORDER_SLOPE = 0.2
_TRIM_M = 0.1
"""How far a room's solid geometry may jut into its neighbour."""
_DOORSTEP_M = 0.5

BORDER = np.dtype(
    [
        ("edge", "i8"),  # An open edge, as a place in `corners`.
        ("start", "f8", 3),  # The part of it that may be joined.
        ("end", "f8", 3),
        ("reach_m", "f8"),  # How far the floor goes on beyond it.
        ("climb_m", "f8"),  # How far the floor may rise or fall on the way.
    ]
)


class Pose(NamedTuple):
    position: Point
    yaw: float
    """In degrees. At 90, the piece's +z points along +x."""

    def apply(self, points: ArrayLike) -> Array:
        """From the piece's own coordinates to the map's. The last axis is (x, y, z)."""
        sin, cos = direction(self.yaw / 360)
        x, y, z = np.moveaxis(np.asarray(points, np.float64), -1, 0)
        turned = np.stack([x * cos + z * sin, y, z * cos - x * sin], axis=-1)
        moved: Array = turned + self.position + 0.0  # No -0.0 may reach the mesh's hash.
        return moved

    def point(self, point: Point) -> Point:
        (sin, cos), (x, y, z), (dx, dy, dz) = direction(self.yaw / 360), point, self.position
        return x * cos + z * sin + dx + 0.0, y + dy + 0.0, z * cos - x * sin + dz + 0.0

    def inverse(self) -> "Pose":
        x, y, z = Pose((0.0, 0.0, 0.0), -self.yaw).point(self.position)
        return Pose((-x, -y, -z), -self.yaw)


class Opening(NamedTuple):
    """A place on a piece's outer edge at which another piece may be joined."""

    position: Point
    width_m: float
    """A doorway in a thin wall leaves no trace in a bake, so the mesh cannot tell."""
    yaw: float | None = None
    """The heading that leads out of the piece. None leaves it to the nearest edge."""


class Piece:
    """With openings, it is joined across a gap only at those. Otherwise, at any of its edges."""

    def __init__(
        self,
        mesh: NavMesh,
        openings: Mapping[str, Opening],
        border_m: float | None = None,
        footprint: Ring | None = None,
    ) -> None:
        self.mesh = mesh
        self._footprint = ring_shape(footprint, "the footprint") if footprint else None
        self._eroded_m = mesh.baked_radius_m
        """How far the floor surely goes on beyond the mesh."""
        edges = mesh.ground.edges
        walls = np.zeros(np.count_nonzero(is_open := edges["beyond"] < 0), BORDER)
        walls["edge"] = np.flatnonzero(is_open)
        for end, number in ("start", "0"), ("end", "1"):
            walls[end] = np.column_stack([edges[axis + number][is_open] for axis in "xyz"])
        self.exits: dict[str, tuple[Point, float, float]] = {}
        """Each opening's position and width, and the heading that leads out of it."""
        parts = []
        for name, opening in openings.items():
            try:
                yaw, part = _opening_in(walls, opening, mesh.baked_radius_m)
            except MapError as error:
                raise MapError(f"the connector {name!r} {error}") from None
            self.exits[name] = opening.position, opening.width_m, yaw
            self._eroded_m = min(self._eroded_m, float(part["reach_m"].min()))
            parts.append(part)
        if border_m is None:
            border_m = mesh.baked_radius_m and mesh.baked_radius_m + _CELL_SLACK_M
        walls["reach_m"], walls["climb_m"] = border_m, border_m * _BORDER_SLOPE
        self.borders: Array = np.concatenate(parts) if parts else walls

    @cached_property
    def footprint(self) -> Any:
        """Seen from above, all that it encloses, less the rim that a neighbour may overlap."""
        import shapely

        if self._footprint is not None:
            return self._footprint.buffer(-TOUCH_M / 2, join_style="mitre")
        edges = self.mesh.ground.edges
        rings = shapely.linearrings(np.c_[edges["x0"], edges["z0"]], indices=edges["poly"])
        shape = _filled(shapely.polygons(rings))
        if self.exits:  # So it is a room, whose walls need their space too.
            shape = shape.buffer(self._eroded_m, join_style="mitre", mitre_limit=1.5)
            shape = _filled([shape, self._solid_beyond(shape)])
            shape = shape.difference(shapely.union_all(shapely.polygons(self._doorsteps())))
        return shape.buffer(-TOUCH_M / 2, join_style="mitre")

    def _solid_beyond(self, shape: Any) -> Any:
        import shapely

        triangles: Any = shapely.polygons(self.mesh.collision[:, :, ::2].astype(np.float64))
        shapely.prepare(shape)
        triangles = triangles[(shapely.area(triangles) > 1e-4) & ~shapely.covers(shape, triangles)]
        return shapely.union_all([shape, *triangles]).buffer(-_TRIM_M, join_style="mitre")

    def _doorsteps(self) -> list[Array]:
        """The ground just outside each opening is the neighbour's, whatever juts out over it."""
        corners = np.array([[-1, 0, 0], [1, 0, 0], [1, 0, 1], [-1, 0, 1]])
        return [
            Pose(at, yaw).apply(corners * [width_m / 2 + _DOORSTEP_M, 0, _DOORSTEP_M])[:, ::2]
            for at, width_m, yaw in self.exits.values()
        ]


def _filled(shapes: Any) -> Any:
    import shapely

    parts = shapely.get_parts(shapely.union_all(shapes))
    return shapely.union_all(shapely.polygons(shapely.get_exterior_ring(parts)))


class Placement(NamedTuple):
    piece: Piece
    pose: Pose

    def footprint(self) -> Any:
        import shapely

        def placed(flat: Array) -> Array:
            return self.pose.apply(np.insert(flat, 1, 0.0, axis=1))[:, ::2]

        return shapely.transform(self.piece.footprint, placed)

    def heights(self) -> tuple[float, float]:
        """Of its lowest and its highest ground."""
        low, high = self.piece.mesh.bounds
        return low[1] + self.pose.position[1], high[1] + self.pose.position[1]


def _opening_in(walls: Array, opening: Opening, radius_m: float) -> tuple[float, Array]:
    """The heading that leads out, and the borders that are the opening."""
    yaw, distance_m = _way_out(walls, opening)
    way_out = Pose(opening.position, yaw)
    # Seen from the opening, +z leads out. A wall that faces that way runs toward -x.
    starts, ends = way_out.inverse().apply([walls["start"], walls["end"]])
    facing = _outward(ends - starts)[:, 1] >= _FACING_COSINE
    part, starts, runs = walls[facing], starts[facing], (ends - starts)[facing]
    half_m = opening.width_m / 2 - radius_m
    shares = np.clip(([[half_m], [-half_m]] - starts[:, 0]) / runs[:, 0], 0.0, 1.0)
    within = starts + shares[:, :, None] * runs
    part["start"], part["end"] = way_out.apply(within)
    part["reach_m"] = np.maximum(-within[:, :, 2].min(axis=0), 0.0)
    part["climb_m"] = np.abs(within[:, :, 1]).max(axis=0)
    is_near = np.sqrt((within[:, :, 1:] ** 2).sum(axis=2)).min(axis=0) <= distance_m + _RAGGED_M
    if not (is_part := is_near & (shares[1] - shares[0] > 1e-6)).any():
        raise MapError(f"is too narrow at {opening.width_m:g} m, or has no edge straight behind it")
    return yaw, part[is_part]


def _way_out(walls: Array, opening: Opening) -> tuple[float, float]:
    """The heading that leads out of an opening, and how far it is from the mesh."""
    starts, runs = walls["start"] - opening.position, walls["end"] - walls["start"]
    shares = np.clip(-(starts * runs).sum(axis=1) / (runs * runs).sum(axis=1), 0.0, 1.0)
    nearest, outward = starts + shares[:, None] * runs, _outward(runs)
    distances_m = np.sqrt((nearest * nearest).sum(axis=1))
    if opening.yaw is not None:
        distances_m[(outward * direction(opening.yaw / 360)).sum(axis=1) < _FACING_COSINE] = np.inf
    # Of two edges that are nearest at their corner, it is the one that faces the opening.
    ahead_m = -(nearest[:, ::2] * outward).sum(axis=1)
    wall = int(np.argmin(distances_m - 1e-3 * ahead_m))
    if distances_m[wall] > _CONNECTOR_REACH_M:
        raise MapError(f"is not within {_CONNECTOR_REACH_M} m of an edge that it could lead out of")
    if ahead_m[wall] < -TOUCH_M / 2:
        raise MapError(
            f"is {-ahead_m[wall]:.2f} m inside the navmesh; put it where the piece's floor ends"
        )
    yaw = _rounded_heading(*outward[wall].tolist()) if opening.yaw is None else opening.yaw
    return yaw, float(distances_m[wall])


def _outward(runs: Array) -> Array:
    """The unit (x, z) that leads off the mesh across each open edge."""
    outward: Array = runs[:, ::-2] * [1, -1] / np.sqrt((runs * runs)[:, ::2].sum(axis=1))[:, None]
    return outward


def _rounded_heading(x: float, z: float) -> float:
    """A baked edge is seldom quite straight, and pieces mostly meet at right angles."""
    yaw = exact_heading(x, z) * 360
    step = 90 if abs(yaw - 90 * round(yaw / 90)) <= _SQUARE_DEGREES else _STEP_DEGREES
    return float(step * round(yaw / step) % 360)
