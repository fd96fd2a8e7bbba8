"""Level ground, drawn as an outline with obstacles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hordehost_world.nav.faces import MapError, clean_faces, pack, require_in_range, triangulate
from hordehost_world.nav.links import OffMeshLink
from hordehost_world.nav.mesh import NavMesh
from hordehost_world.nav.seams import SeamLimits, join_seams

Ring = Sequence[tuple[float, float]]

_PIECE_M = 8.0


def from_outline(
    outline: Ring,
    obstacles: Sequence[Ring],
    y: float = 0.0,
    links: Sequence[OffMeshLink] = (),
    baked_radius_m: float = 0.0,
) -> NavMesh:
    """The ground inside a ring of (x, z). Obstacles may overlap each other and the outline."""
    import shapely

    from hordehost_world.nav.importers.cutting import HOLES_MAX, cut_holes

    require_in_range(f"the height {y}", y)
    blocked = [ring_shape(ring, f"obstacles[{index}]") for index, ring in enumerate(obstacles)]
    ground = ring_shape(outline, "the outline")
    if are_many := len(blocked) > HOLES_MAX:
        triangles = cut_holes([ground], blocked, _PIECE_M)
    else:
        triangles = triangulate(ground.difference(shapely.union_all(blocked)))
    if len(points := triangles.reshape(-1, 2)):
        raw = pack(np.insert(points, 1, y, axis=1), np.arange(len(points)).reshape(-1, 3).tolist())
        polygons = clean_faces(raw, lambda _: "the outline")
        if len(polygons.sizes):
            if are_many:
                polygons = join_seams(polygons, pack(raw.vertices, []), SeamLimits())
            return NavMesh(polygons, links, baked_radius_m=baked_radius_m)
    raise MapError("no ground is left inside the outline and outside the obstacles")


def ring_shape(ring: Ring, name: str) -> Any:
    """The shapely polygon of a ring. `name` is for errors."""
    import shapely

    if len(ring) < 3:
        raise MapError(f"{name} needs three points or more, not {len(ring)}")
    require_in_range(name, ring)
    shape = shapely.Polygon(ring)
    if not shape.is_valid:
        place = shapely.is_valid_reason(shape).partition("[")[2].removesuffix("]").split()
        near = ", ".join(f"{float(value):.6g}" for value in place)
        raise MapError(f"{name} must enclose ground without crossing itself; see near ({near})")
    return shape
