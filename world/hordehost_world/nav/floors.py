"""The height of a collision mesh's floor, at points on or near a navmesh."""

import numpy as np

from hordehost_world.jit import Array

_ABOVE_M, _BELOW_M = 0.6, 1.0
"""The floor is the highest surface this near to the mesh. Ceilings and lower floors are further."""
_FAR_M = 5.0
_UPRIGHT = 0.3
"""A face whose normal has less y is a wall."""
_PAIRS_AT_ONCE = 8_000_000
"""Any face's bounds may hold every point, so only small queries bound memory."""


class Floors:
    """The faces of a collision mesh that can be stood on."""

    def __init__(self, triangles: Array) -> None:
        import shapely

        triangles = triangles.astype(np.float64)
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        self._triangles = triangles[normals[:, 1] ** 2 > _UPRIGHT**2 * (normals**2).sum(axis=1)]
        self.is_whole = False
        """It lacks no floor. So a polygon with none near it cuts through a hill or spans a hollow,
        and the nearest surface within `_FAR_M` is its floor."""
        self._tree = shapely.STRtree(shapely.polygons(self._triangles[:, :, ::2]))

    def heights(self, points: Array) -> Array:
        """Of the floor at each point, to the millimetre, or NaN if there is none near it."""
        import shapely

        found = np.full(len(points), np.nan)
        step = max(16, _PAIRS_AT_ONCE // max(len(self._triangles), 1))
        for first in range(0, len(points), step):
            which, face = self._tree.query(shapely.points(points[first : first + step, ::2]))
            which, (a, b, c) = which + first, self._triangles[face].transpose(1, 0, 2)
            ab, ac, at = b - a, c - a, points[which] - a
            u, v = turns(at, ac) / turns(ab, ac), turns(ab, at) / turns(ab, ac)
            y = a[:, 1] + u * ab[:, 1] + v * ac[:, 1]
            above_m = y - points[which, 1]
            hits = (u >= -1e-9) & (v >= -1e-9) & (u + v <= 1.0 + 1e-9)
            near = hits & (above_m <= _ABOVE_M) & (above_m >= -_BELOW_M)
            np.fmax.at(found, which[near], y[near])
            if self.is_whole:
                far = np.flatnonzero(hits & np.isnan(found[which]) & (np.abs(above_m) <= _FAR_M))
                far = far[np.argsort(np.abs(above_m[far]), kind="stable")]
                lacking, nearest = np.unique(which[far], return_index=True)
                found[lacking] = y[far[nearest]]
        return found.round(3)


def turns(a: Array, b: Array) -> Array:
    """Cross products in the ground plane."""
    turn: Array = a[..., 0] * b[..., 2] - a[..., 2] * b[..., 0]
    return turn


def lengths(runs: Array) -> Array:
    """In the ground plane."""
    flat: Array = np.sqrt(runs[..., 0] ** 2 + runs[..., 2] ** 2)
    return flat
