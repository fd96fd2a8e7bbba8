"""Level ground, drawn as an outline with obstacles."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hordehost_world.nav.faces import COORDINATE_MAX_M, MapError, clean_faces, pack
from hordehost_world.nav.links import OffMeshLink
from hordehost_world.nav.mesh import NavMesh

if TYPE_CHECKING:
    import shapely

Ring = Sequence[tuple[float, float]]


def from_outline(
    outline: Ring,
    obstacles: Sequence[Ring],
    y: float = 0.0,
    links: Sequence[OffMeshLink] = (),
    baked_radius_m: float = 0.0,
) -> NavMesh:
    """The ground inside a ring of (x, z). Obstacles may overlap each other and the outline."""
    import shapely

    if not abs(y) <= COORDINATE_MAX_M:
        raise MapError(f"the height {y} is not within {COORDINATE_MAX_M:,.0f} m of the origin")
    blocked = [_shape(ring, f"obstacles[{index}]") for index, ring in enumerate(obstacles)]
    free = _shape(outline, "the outline").difference(shapely.union_all(blocked))
    x, z = shapely.get_coordinates(shapely.constrained_delaunay_triangles(free)).T
    # Each triangle comes as a closed ring of four points.
    faces = [[first, first + 1, first + 2] for first in range(0, len(x), 4)]
    if faces:
        raw = pack(np.column_stack([x, np.full(len(x), y), z]), faces)
        polygons = clean_faces(raw, lambda _: "the outline")
        if len(polygons.sizes):
            return NavMesh(polygons, links, baked_radius_m=baked_radius_m)
    raise MapError("no ground is left inside the outline and outside the obstacles")


def _shape(ring: Ring, name: str) -> "shapely.Polygon":
    import shapely

    if len(ring) < 3:
        raise MapError(f"{name} needs three points or more, not {len(ring)}")
    if not np.all(np.abs(ring) <= COORDINATE_MAX_M):
        raise MapError(f"{name} is not within {COORDINATE_MAX_M:,.0f} m of the origin")
    shape = shapely.Polygon(ring)
    if not shape.is_valid:
        reason = shapely.is_valid_reason(shape)
        raise MapError(f"{name} must enclose ground without crossing itself: {reason}")
    return shape
