"""Which baker made a navmesh, and so how far above the level's floor it lies.

Recast, which Godot, Unity and Blender bake with, rounds the floor up to a whole cell of its voxel
grid. Its detail mesh, which is what Godot and Blender keep, lies one more cell above that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import area_vectors, reverse_edges
from hordehost_world.nav.ground import Polygons

_ON_GRID_M = 0.002
_ON_GRID_SHARE = 0.9
"""Closing a seam moves a few vertices off the grid."""
_MAIN_FLOOR_SHARE = 0.1
_CORNERS_MIN = 16


class Bake(NamedTuple):
    cell_height_m: float
    cells_above: int
    is_coarse: bool = False
    """It has the floor's height only at its polygons' corners."""

    @property
    def offset_m(self) -> float:
        """At most, over level ground. It is exact for a floor that is itself on the grid."""
        return self.cell_height_m * self.cells_above

    def scaled(self, scale: float) -> "Bake":
        return self._replace(cell_height_m=self.cell_height_m * scale)


class _Grid(NamedTuple):
    """A baker's default cells, by which its work is known in a file that says nothing of it."""

    width_m: float
    bake: Bake
    is_often_moved: bool = False
    """Its users lower the mesh by hand, so the grid alone does not show where the floor is."""


GODOT_BAKES = Bake(0.25, 2), Bake(0.2, 2)
"""The defaults of Godot 4, and of early releases of Godot 3."""
DETOUR_BAKES = tuple(Bake(height_m, 1) for height_m in (0.2, 0.25, 0.15, 0.1, 0.05))
"""A tile does not state its cell height. The first is RecastDemo's default."""


def _default_grids(radius_m: float) -> list[_Grid]:
    return [
        _Grid(0.25, GODOT_BAKES[0]),
        _Grid(0.3, Bake(0.2, 2), is_often_moved=True),  # RecastDemo, and Blender's old baker
        _Grid(radius_m / 3, Bake(radius_m / 6, 1, is_coarse=True)),  # Unity
    ]


def find_bake(polygons: Polygons, stated: Sequence[Bake], radius_m: float) -> Bake | None:
    """The bake that made a mesh, or None if it seems to be modelled on the floor itself.

    A format that is meant for bakes may hold a modelled mesh too, so the heights must fit.
    """
    heights = polygons.vertices[polygons.corners, 1]
    if not heights.any() or (main_y := _main_floor_y(polygons)) == 0.0:
        return None
    rises_m = heights[polygons.following()] - heights
    for grid in [_Grid(0.0, bake) for bake in stated] or _default_grids(radius_m):
        bake = grid.bake
        if not (_ON_GRID_M < bake.cell_height_m < np.inf and _on_grid(rises_m, bake.cell_height_m)):
            continue
        is_over_zero = 0.0 < main_y <= bake.offset_m + _ON_GRID_M
        if not stated and not _has_baked_outline(polygons, grid, is_over_zero):
            continue
        if is_over_zero:  # Most levels have a floor at 0, which gives the offset exactly.
            return bake.scaled(main_y / bake.offset_m)
        return None if grid.is_often_moved else bake
    return None


def _main_floor_y(polygons: Polygons) -> float:
    """Of the heights at which much of the mesh is level, the nearest to 0, or else infinity."""
    areas, ys = np.abs(area_vectors(polygons)[:, 1]), polygons.vertices[polygons.corners, 1]
    low, high = (pick.reduceat(ys, polygons.firsts()) for pick in (np.minimum, np.maximum))
    is_level = high - low < _ON_GRID_M
    heights, which = np.unique(low[is_level].round(3), return_inverse=True)
    main = heights[np.bincount(which, areas[is_level]) >= _MAIN_FLOOR_SHARE * areas.sum()]
    return float(main[np.abs(main).argmin()]) if len(main) else np.inf


def _has_baked_outline(polygons: Polygons, grid: _Grid, is_likely: bool) -> bool:
    """Whether the walls turn only on that grid, in a way that a modelled mesh's would not."""
    walls, flat = reverse_edges(polygons) < 0, polygons.vertices[:, ::2]
    starts, ends = polygons.corners[walls], polygons.corners[polygons.following()][walls]
    runs, arriving = flat[ends] - flat[starts], np.zeros_like(flat)
    arriving[ends] = headings = runs / np.hypot(*runs.T)[:, None]
    is_straight = np.abs(arriving[starts] - headings).max(axis=1) < 0.01
    is_sloping = polygons.vertices[starts, 1] != polygons.vertices[ends, 1]
    corners, samples = flat[starts[~is_straight]], flat[starts[is_straight & is_sloping]]
    if not len(corners) or _on_grid(corners, 1.0):
        return False
    offsets = corners[1:] - corners[0]
    # The detail mesh samples a sloping wall at even steps, which fall between the cells.
    has_samples = not (grid.bake.is_coarse or _on_grid(samples - corners[0], grid.width_m))
    # A few corners may lie on a grid by chance, unless it is one of thirds.
    in_thirds = not _on_grid(offsets, 0.05)
    is_odd = in_thirds or (len(corners) >= _CORNERS_MIN and not _on_grid(corners, 0.5))
    return _on_grid(offsets, grid.width_m) and (is_likely or has_samples or is_odd)


def _on_grid(lengths_m: Array, cell_m: float) -> bool:
    misses_m = np.abs(lengths_m - np.round(lengths_m / cell_m) * cell_m)
    return bool((misses_m <= _ON_GRID_M).sum() >= _ON_GRID_SHARE * misses_m.size)
