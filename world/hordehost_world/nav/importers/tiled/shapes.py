"""Tiled's cells and objects as shapes, in the map's pixels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely

from hordehost_world.jit import Array
from hordehost_world.nav.importers.tiled.records import MapObject, Tile

_FLIP_X, _FLIP_Y, _FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_BLOCK = 16
"""Rectangles stay within blocks of this many cells, which bounds their neighbours and holes."""
_LINE_PX = 1.0
_CIRCLE = np.exp(2j * np.pi * np.arange(24) / 24).view(float).reshape(-1, 2)
_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])


class Projection(NamedTuple):
    """From cells to pixels: `cells @ matrix + origin`."""

    matrix: Array
    origin: Array
    object_unit: Array
    """The size of a cell in the coordinates of objects."""

    def of_cells(self, cells: Array) -> Array:
        pixels: Array = cells @ self.matrix + self.origin
        return pixels

    def of_objects(self, points: Array) -> Array:
        return self.of_cells(points / self.object_unit)


PLAIN = Projection(np.eye(2), np.zeros(2), np.ones(2))


def rectangles(mask: Array) -> Array:
    """Few rectangles that cover the true cells, as [rectangle, corner, (column, row)]."""
    found = []
    growing: dict[tuple[int, int], int] = {}
    for row in range(len(mask) + 1):
        runs = dict.fromkeys(_runs(mask[row])) if row < len(mask) else {}
        for run in [run for run in growing if run not in runs or row % _BLOCK == 0]:
            found.append((run[0], growing.pop(run), run[1], row))
        growing |= {run: row for run in runs if run not in growing}
    return np.array(found, float).reshape(-1, 4)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]


def least_rectangles(mask: Array) -> int:
    """A quick lower bound on how many `rectangles` gives: one for each top left corner."""
    padded = np.pad(mask, ((1, 0), (1, 0)))
    starts = padded[:, 1:] & ~padded[:, :-1]
    return int((starts[1:] & ~starts[:-1]).sum())


def _runs(cells: Array) -> Iterator[tuple[int, int]]:
    seams = np.arange(len(cells) + 1) % _BLOCK == 0
    before, after = np.append(False, cells), np.append(cells, False)
    starts, ends = after & (seams | ~before), before & (seams | ~after)
    return zip(np.flatnonzero(starts).tolist(), np.flatnonzero(ends).tolist(), strict=True)


def object_shape(thing: MapObject, projection: Projection, alignment: str = "unspecified") -> Any:
    """A polygon, or a point if the object has no extent. A polyline is a thin wall."""
    at, size = np.array(thing.position, float), np.array(thing.size, float)
    pivot = projection.of_objects(at)
    if thing.shape in ("polygon", "polyline"):
        points = projection.of_objects(at + np.array(thing.points, float).reshape(-1, 2))
    elif thing.gid:
        points = pivot + (_SQUARE - _anchor(alignment, projection)) * size
    elif thing.shape == "ellipse":
        points = projection.of_objects(at + (_CIRCLE + 1) / 2 * size)
    else:
        points = projection.of_objects(at + _SQUARE * size)
    points = _turned(thing, points, pivot)
    if thing.shape == "polyline" and len(points) > 1:
        line = shapely.LineString(points)
        return line.buffer(_LINE_PX / 2, cap_style="square", join_style="mitre")
    if len(points) > 2:
        drawn = shapely.Polygon(points)
        shape = shapely.make_valid(drawn, method="structure", keep_collapsed=False)
        if not shape.is_empty:
            return shape
    return shapely.Point(pivot)


def _turned(thing: MapObject, points: Array, pivot: Array) -> Array:
    cos, sin = np.cos(np.radians(thing.rotation)), np.sin(np.radians(thing.rotation))
    turned: Array = (pivot + (points - pivot) @ np.array([[cos, sin], [-sin, cos]])).round(6)
    if not (np.abs(turned) < 1e9).all():
        raise ValueError(f"object {thing.id} has a position or size that is out of range")
    return turned


def prop_shapes(thing: MapObject, tile: Tile, projection: Projection) -> list[Any]:
    """The collision shape of a tile that was placed as an object, if it has one."""
    if (shape := collision_shape(thing.gid, tile)) is None or min(thing.size) <= 0:
        return []
    size, pivot = np.array(thing.size, float), projection.of_objects(np.array(thing.position))
    stretch = size / tile.size
    bottom_left = pivot + (np.array([0, 1]) - _anchor(tile.alignment, projection)) * size
    return [shapely.transform(shape, lambda xy: _turned(thing, bottom_left + xy * stretch, pivot))]


def _anchor(alignment: str, projection: Projection) -> Array:
    """Where in a tile object its position is, as shares of its size."""
    if alignment == "unspecified":
        alignment = "bottom" if projection.origin.any() else "bottomleft"
    across = 0.0 if "left" in alignment else 1.0 if "right" in alignment else 0.5
    down = 0.0 if "top" in alignment else 1.0 if "bottom" in alignment else 0.5
    return np.array([across, down])


def collision_shape(gid: int, tile: Tile) -> Any:
    """What the tile's collision editor holds, flipped as `gid` says, from its bottom left."""
    shapes = [object_shape(thing, PLAIN) for thing in tile.shapes]
    if not (shapes := [shape for shape in shapes if shape.area]):
        return None
    size = np.array(tile.size)
    order = [1, 0] if gid & _FLIP_DIAGONAL else [0, 1]
    flipped = np.array([gid & _FLIP_X, gid & _FLIP_Y], bool)
    shift = np.array(tile.offset) - [0, size[order][1]]
    return shapely.transform(
        shapely.union_all(shapes),
        lambda xy: np.where(flipped, (size - xy)[:, order], xy[:, order]) + shift,
    )


def shifted(shape: Any, offset: Any) -> Any:
    return shapely.transform(shape, lambda points: points + offset)


def repeated(shape: Any, offsets: Array) -> Any:
    """A shifted copy for each offset."""
    each_point = np.repeat(offsets, shapely.get_num_coordinates(shape), axis=0)
    return shifted(np.full(len(offsets), shape), each_point)
