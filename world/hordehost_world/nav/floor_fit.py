"""Puts a navmesh on the level's floor, once, when a scenario's map is loaded.

Hosts and clients take every height from the mesh, so nothing else needs to know of it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hordehost_world.nav.bake import find_bake
from hordehost_world.nav.floors import Floors
from hordehost_world.nav.importers import Imported
from hordehost_world.nav.links import OffMeshLink
from hordehost_world.nav.mesh import NavMesh
from hordehost_world.nav.refinement import laid_on

_ERROR_M, _COARSE_ERROR_M = 0.5, 3.0
"""How far a slope may be from the floor, in a mesh that follows it and in one that need not."""


def mesh_on_floor(
    imported: Imported,
    links: Sequence[OffMeshLink] = (),
    collision: ArrayLike = (),
    offset_m: float | None = None,
) -> NavMesh:
    """The mesh lowered by `offset_m` or its bake's own, and then laid on any collision mesh."""
    polygons, radius_m = imported.polygons, imported.baked_radius_m
    bake = find_bake(polygons, imported.bakes, radius_m)
    if offset_m is None:
        offset_m = round(bake.offset_m, 3) if bake else 0.0
    polygons = polygons._replace(vertices=polygons.vertices - [0.0, offset_m, 0.0])
    is_coarse = bool(bake and bake.is_coarse)
    if np.size(collision):
        polygons, follows_floor = laid_on(Floors(np.asarray(collision)), polygons)
        is_coarse &= not follows_floor
    heights = polygons.vertices[polygons.corners, 1]
    if (heights != heights[polygons.following()]).any():
        error_m = _COARSE_ERROR_M if is_coarse else _ERROR_M
    else:
        error_m = offset_m  # No pose uses it here, but places may be given on the bake.
    links = [*imported.links, *links]
    return NavMesh(polygons, links, imported.markers, radius_m, collision, error_m)
