"""How far above the level's floor a baker has left a navmesh.

Recast, which Godot, Unity and Blender bake with, rounds the floor up to a whole cell of its voxel
grid. Its detail mesh, which is what Godot and Blender keep, lies one more cell above that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.ground import Ground, fan_areas

_ON_GRID_M = 0.002
_MOST = 0.9
"""Closing a seam moves a few vertices off the grid."""
_MAIN_FLOOR_SHARE = 0.1
_CORNERS_MIN = 16
"""Fewer corners than this may lie on a grid by chance."""


class Bake(NamedTuple):
    cell_height_m: float
    is_detailed: bool
    """Whether it is the detail mesh, which follows uneven ground between the walls."""

    @property
    def offset_m(self) -> float:
        """At most, over level ground. It is exact for a floor that is itself on the grid."""
        return self.cell_height_m * (2 if self.is_detailed else 1)

    def scaled(self, scale: float) -> "Bake":
        return Bake(self.cell_height_m * scale, self.is_detailed)


class _Grid(NamedTuple):
    """A baker's default cells, by which its work is known in a file that says nothing of it."""

    width_m: float
    bake: Bake
    is_often_moved: bool = False
    """Its users lower the mesh by hand, so the grid alone does not show where the floor is."""


GODOT_BAKES = Bake(0.25, True), Bake(0.2, True)
"""The defaults of Godot 4, and of early releases of Godot 3."""
DETOUR_BAKES = tuple(Bake(height_m, False) for height_m in (0.2, 0.25, 0.15, 0.1, 0.05))
"""A tile does not state its cell height. The first is RecastDemo's default."""
_DEFAULT_GRIDS = (
    _Grid(0.25, Bake(0.25, True)),  # Godot 4
    _Grid(0.3, Bake(0.2, True), is_often_moved=True),  # Blender's old baker, and RecastDemo
    _Grid(1 / 6, Bake(1 / 12, False)),  # Unity
)


def find_bake(ground: Ground, stated: Sequence[Bake]) -> Bake | None:
    """The bake that made a mesh, or None if it seems to be modelled on the floor itself.

    A format that is meant for bakes may hold a modelled mesh too, so the heights must fit.
    """
    edges, main_y = ground.edges, _main_floor_y(ground)
    if main_y == 0.0:
        return None
    for width_m, bake, is_often_moved in [_Grid(0.0, each) for each in stated] or _DEFAULT_GRIDS:
        if bake.cell_height_m <= 0 or not _on_grid(edges["y1"] - edges["y0"], bake.cell_height_m):
            continue
        is_over_zero = 0.0 < main_y <= bake.offset_m + _ON_GRID_M
        if not stated and not _has_baked_outline(edges, width_m, is_over_zero):
            continue
        if is_over_zero:  # Most levels have a floor at 0, which gives the offset exactly.
            return bake.scaled(main_y / bake.offset_m)
        return None if is_often_moved else bake
    return None


def _main_floor_y(ground: Ground) -> float:
    """Of the heights at which much of the mesh is level, the nearest to 0, or else infinity."""
    areas = np.bincount(ground.edges["poly"], fan_areas(ground.polys, ground.edges))
    is_level = ground.polys["rise_m"] < _ON_GRID_M
    heights, which = np.unique(ground.polys["y"][is_level].round(3), return_inverse=True)
    main = heights[np.bincount(which, areas[is_level]) >= _MAIN_FLOOR_SHARE * areas.sum()]
    return float(main[np.abs(main).argmin()]) if len(main) else np.inf


def _has_baked_outline(edges: Array, cell_m: float, is_likely: bool) -> bool:
    """Whether the walls turn only on that grid, in a way that a modelled mesh's would not."""
    walls = edges[edges["twin"] < 0]
    starts, ends = np.c_[walls["x0"], walls["z0"]], np.c_[walls["x1"], walls["z1"]]
    headings = ((ends - starts) / walls["width_m"][:, None]).round(2)
    # Where a wall runs straight on, one edge leaves a point just as another arrives.
    arrivals = set(map(tuple, np.c_[ends, headings].tolist()))
    is_straight = np.array([tuple(row) in arrivals for row in np.c_[starts, headings].tolist()])
    corners, samples = starts[~is_straight], starts[is_straight]
    if _on_grid(corners, 1.0) or not _on_grid(corners - corners[0], cell_m):
        return False
    # The detail mesh samples a wall's height at even steps, which fall between the cells.
    has_samples = len(samples) > 0 and not _on_grid(samples - corners[0], cell_m)
    has_many_corners = len(corners) >= _CORNERS_MIN and not _on_grid(corners, 0.5)
    return is_likely or has_samples or has_many_corners


def _on_grid(lengths_m: Array, cell_m: float) -> bool:
    misses_m = np.abs(lengths_m - np.round(lengths_m / cell_m) * cell_m)
    return bool((misses_m <= _ON_GRID_M).mean() >= _MOST)
