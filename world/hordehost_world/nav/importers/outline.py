"""Level ground, drawn as an outline with obstacles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hordehost_world.nav.faces import MapError, clean_faces, pack, require_in_range, triangulate
from hordehost_world.nav.links import OffMeshLink
from hordehost_world.nav.mesh import NavMesh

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

    require_in_range(f"the height {y}", y)
    blocked = [_shape(ring, f"obstacles[{index}]") for index, ring in enumerate(obstacles)]
    free = _shape(outline, "the outline").difference(shapely.union_all(blocked))
    if len(points := triangulate(free).reshape(-1, 2)):
        raw = pack(np.insert(points, 1, y, axis=1), np.arange(len(points)).reshape(-1, 3).tolist())
        polygons = clean_faces(raw, lambda _: "the outline")
        if len(polygons.sizes):
            return NavMesh(polygons, links, baked_radius_m=baked_radius_m)
    raise MapError("no ground is left inside the outline and outside the obstacles")


def _shape(ring: Ring, name: str) -> Any:
    import shapely

    if len(ring) < 3:
        raise MapError(f"{name} needs three points or more, not {len(ring)}")
    require_in_range(name, ring)
    shape = shapely.Polygon(ring)
    if not shape.is_valid:
        reason = shapely.is_valid_reason(shape)
        raise MapError(f"{name} must enclose ground without crossing itself: {reason}")
    return shape
