"""Puts a navmesh on the level's floor, once, when a scenario's map is loaded.

Hosts and clients take every height from the mesh, so nothing else needs to know of it.
"""

from collections.abc import Sequence

import numpy as np

from hordehost_world.nav.bake import Bake, find_bake
from hordehost_world.nav.floors import INSET_M, Floors, inset
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.links import Point
from hordehost_world.nav.mesh import NavMesh
from hordehost_world.nav.refinement import refined

DETAILED_ERROR_M, COARSE_ERROR_M = 0.5, 2.0
"""How far a slope may be from the floor, in a mesh that follows it and in one that need not."""
_WHOLE_SHARE = 0.98
"""With a floor at this share of the vertices, a collision mesh is taken to have every floor."""
_MARKER_M = 0.9
"""A marker that lowering the mesh leaves higher above it than this would be out of its reach."""


def fit_to_floor(mesh: NavMesh, bakes: Sequence[Bake], offset_m: float | None = None) -> NavMesh:
    """Lower the mesh by its bake's offset, and then lay it on its collision mesh, if it has one.

    `bakes` are what its file suggests, and `offset_m` is what the user says.
    """
    bake = find_bake(mesh.ground, bakes)
    if offset_m is None:
        offset_m = round(bake.offset_m, 3) if bake else 0.0
    if not (offset_m or len(mesh.collision) or mesh.ground.polys["rise_m"].any()):
        return mesh
    polygons = mesh._polygons._replace(vertices=mesh._polygons.vertices - [0.0, offset_m, 0.0])
    is_detailed = bool(bake and bake.is_detailed)
    if len(mesh.collision):
        floors = Floors(mesh.collision)
        polygons, found_share = _with_vertices_on(floors, polygons)
        floors.is_whole = found_share >= _WHOLE_SHARE
        polygons = refined(floors, polygons)
        is_detailed |= floors.is_whole
    error_m = DETAILED_ERROR_M if is_detailed else COARSE_ERROR_M
    fitted = NavMesh(polygons, mesh.links, {}, mesh.baked_radius_m, mesh.collision, error_m)
    fitted.markers = {name: _in_reach(at, mesh, fitted) for name, at in mesh.markers.items()}
    return fitted


def _in_reach(marker: Point, before: NavMesh, after: NavMesh) -> Point:
    """A marker is often at the height of a body's middle."""
    x, y, z = marker
    was = before.nearest(marker, 1.0)
    spot = was and after.nearest((was.x, was.y, was.z))
    return (x, spot.y, z) if was and spot and spot.y < min(was.y, y - _MARKER_M) else marker


def _with_vertices_on(floors: Floors, polygons: Polygons) -> tuple[Polygons, float]:
    """Also returns the share of the vertices that have a floor."""
    used, places = np.unique(polygons.corners, return_index=True)
    vertices = polygons.vertices.copy()
    heights = floors.heights(inset(vertices[used], polygons, polygons.owners()[places]))
    is_off = np.abs(heights - vertices[used, 1]) > INSET_M
    vertices[used[is_off], 1] = heights[is_off]
    return polygons._replace(vertices=vertices), float(np.isfinite(heights).mean())
