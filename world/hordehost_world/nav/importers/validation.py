"""Refusals for geometry that would load, but not as the ground that its author meant."""

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError, area_vectors, selected, weld
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import MapSource

_WALKABLE_COSINE = 0.5
"""Of 60 degrees, the steepest slope that Unity bakes."""
_UPRIGHT_COSINE = 0.01
_WALL_M = 1.0
_WALL_SHARE = 0.02


def require_navmesh(source: MapSource, raw: Polygons, options: MapOptions) -> None:
    """`raw` is already in metres and turned by `options`."""
    normals = area_vectors(raw)
    areas = np.linalg.norm(normals, axis=1)
    level = areas @ (np.abs(normals) >= _WALKABLE_COSINE * areas[:, None])
    axis = int(level.argmax())
    if level[axis] > 0.75 * areas.sum() and level[1] < 0.5 * areas.sum():
        raise _on_its_side(source, options.axes[axis], normals[:, axis].sum(), options)
    if not (source.declared or options.ignore_walls) and _is_solid(raw, normals, areas):
        raise MapError(
            f"{source.path}: has walls, so it looks like a level's model and not its navmesh; "
            "bake a navmesh in your engine and export that. If the file holds one too, name its "
            "object in `walkable`. If it is one, set `ignore_walls`"
        )


def _on_its_side(source: MapSource, axis: str, facing: float, options: MapOptions) -> MapError:
    # Most tools wind a floor so that its normal points up. A mirror reverses that.
    negated = (axis[0] == "-") ^ bool(facing < 0) ^ (options.mirror is not None)
    up, other = (f"-{axis[-1]}", axis[-1]) if negated else (axis[-1], f"-{axis[-1]}")
    return MapError(
        f"{source.path}: the mesh lies on its side; set `up: {up}` in the scenario's map, or pass "
        f"--up={up} ({other} if it then hangs upside down)"
    )


def _is_solid(raw: Polygons, normals: Array, areas: Array) -> bool:
    """Bakers leave a few upright slivers. Models have tall walls, or slabs with undersides."""
    upright = (np.abs(normals[:, 1]) < _UPRIGHT_COSINE * areas) & (areas > 0)
    heights, firsts = raw.vertices[raw.corners, 1], raw.firsts()
    rises = np.maximum.reduceat(heights, firsts) - np.minimum.reduceat(heights, firsts)
    walls = upright & (rises >= _WALL_M)
    sides = np.abs(normals[upright][:, ::2]).sum()
    # Walls that stand round something face every way, so that their normals cancel out.
    encloses = upright.sum() >= 4 and np.abs(normals[upright].sum(axis=0)).sum() < 0.01 * sides
    has_underside = abs(normals[:, 1].sum()) < 0.5 * np.abs(normals[:, 1]).sum()
    if encloses and (has_underside or walls.any()):
        return True
    are_many = walls.sum() > max(3, _WALL_SHARE * len(areas))
    if not (are_many or areas[walls].sum() > _WALL_SHARE * areas.sum()):
        return False
    return has_underside or not _are_ledges(weld(raw), walls, upright)


def _are_ledges(faces: Polygons, walls: Array, upright: Array) -> bool:
    """Whether all walls only lead from one floor to another, as a riser that is too high does."""
    on_floor = np.isin(faces.corners, selected(faces, ~upright).corners)
    return bool(on_floor[walls[faces.owners()]].all())
