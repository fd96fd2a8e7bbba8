"""Which parts of a Tiled map can be walked on, as the settings name them."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from hordehost_world.jit import Array
from hordehost_world.nav.faces import POLYGONS_MAX, MapError
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import MapSource, require_names, too_many_faces
from hordehost_world.nav.importers.tiled import shapes
from hordehost_world.nav.importers.tiled.files import Layer, TiledFile, require_grid
from hordehost_world.nav.importers.tiled.shapes import GID_BITS, Projection


class WalkableArea:
    """Cells are kept as masks, which is fast. All that is off the grid is kept as shapes."""

    def __init__(self, file: TiledFile, options: MapOptions) -> None:
        self._file, self._options = file, options
        self._projection = _projection(file)
        self._corner, self._size = _extent(file)
        self._free, self._blocked = np.zeros((2, *self._size), bool)
        self._floors: list[Any] = []
        self._walls: list[Any] = []
        # One tile is a metre, and nothing has been cut back from the walls.
        self._source = MapSource(file.path, scale=1 / file.tile_size[0], flat=True, baked_radius=0)

    def source(self) -> MapSource:
        self._require_settings()
        if not self._options.walkable and not self._file.infinite:
            self._free[:] = True
        for layer in self._file.layers:
            if layer.patches:
                self._add_tiles(layer)
            for thing in layer.objects:
                self._add_object(layer, thing)
        for rings in self._ground():
            count, size, _ = rings.shape
            faces = np.arange(count * size).reshape(count, size).tolist()
            self._source.add(np.insert(rings.reshape(-1, 2), 1, 0.0, axis=1), faces, "the map")
        return self._source

    def _require_settings(self) -> None:
        options, path, layers = self._options, self._file.path, self._file.layers
        things = [thing for layer in layers for thing in layer.objects]
        names = {name for layer in layers for name in layer.names}
        if not (
            options.walkable or options.blocking or options.blocking_property or options.tile_shapes
        ):
            raise MapError(
                f"{path}: say where the walls are: set `blocking` or `walkable` to layers' names, "
                "`blocking_property` to a tile property, or `tile_shapes` (or pass --blocking and "
                f"so on); its layers are {', '.join(sorted(names))}"
            )
        names.update(*map(_names, things))
        require_names(path, "walkable", options.walkable, names)
        require_names(path, "blocking", options.blocking, names)
        if options.blocking_property:
            tiles = [tile for each in self._file.tilesets for tile in (each.tiles or {}).values()]
            holders: list[Any] = [*tiles, *things]
            known = {name for holder in holders for name in holder.properties or ()}
            require_names(path, "blocking_property", [options.blocking_property], known)

    def _add_tiles(self, layer: Layer) -> None:
        options, gids = self._options, np.zeros(self._size, np.uint32)
        for column, row, block in layer.patches:
            top, left = row - self._corner[1], column - self._corner[0]
            gids[top : top + len(block), left : left + block.shape[1]] = block
        if layer.names & {*options.walkable} or (self._file.infinite and not options.walkable):
            self._mark(gids != 0, layer, self._free, self._floors)
        if layer.names & {*options.blocking}:
            self._mark(gids != 0, layer, self._blocked, self._walls)
            return
        used = np.unique(gids[gids != 0]).tolist()
        if options.blocking_property:
            solid = [gid for gid in used if self._has_property(self._tile(gid)[0])]
            self._mark(np.isin(gids, solid), layer, self._blocked, self._walls)
        for gid in used if options.tile_shapes else ():
            if (shape := shapes.collision_shape(gid, *self._tile(gid))) is not None:
                self._stamp(shape, np.argwhere(gids == gid)[:, ::-1], layer)

    def _mark(self, cells: Array, layer: Layer, mask: Array, off_grid: list[Any]) -> None:
        if layer.offset == (0, 0):
            mask |= cells
        else:
            off_grid += map(shapely.Polygon, self._rectangles(cells) + layer.offset)

    def _stamp(self, shape: Any, cells: Array, layer: Layer) -> None:
        """A tile's picture is drawn up from the bottom left of its cell's bounds."""
        if len(self._walls) + len(cells) > POLYGONS_MAX:
            raise too_many_faces(self._file.path)
        middles = self._projection.of_cells(cells + self._corner + 0.5) + layer.offset
        width, height = self._file.tile_size
        corners = middles + np.array([-width, height]) / 2
        self._walls += (shapes.shifted(shape, corner) for corner in corners)

    def _add_object(self, layer: Layer, thing: Any) -> None:
        names = layer.names | _names(thing)
        blocks = bool(names & {*self._options.blocking}) or self._has_property(thing)
        walkable = bool(names & {*self._options.walkable})
        alignment = None
        by_tile = self._options.blocking_property or self._options.tile_shapes
        if hasattr(thing, "gid") and (blocks or walkable or by_tile):
            tile, tileset = self._tile(thing.gid)
            blocks, alignment = blocks or self._has_property(tile), tileset.alignment
            if self._options.tile_shapes:
                solids = shapes.prop_shapes(thing, tile, tileset, self._projection)
                self._walls += (shapes.shifted(solid, layer.offset) for solid in solids)
        if not (blocks or walkable or thing.name):
            return
        shape = shapes.object_shape(thing, self._projection, alignment)
        shape = shapes.shifted(shape, layer.offset)
        if shape.area and (blocks or walkable):
            (self._walls if blocks else self._floors).append(shape)
        elif thing.name:
            self._source.markers.append((str(thing.name), (shape.centroid.x, 0, shape.centroid.y)))

    def _tile(self, gid: int) -> tuple[Any, Any]:
        """A tile, if its tileset says anything about it, and that tileset."""
        tilesets = self._file.tilesets
        place = bisect_right(tilesets, gid & GID_BITS, key=lambda tileset: tileset.firstgid)
        if not place:
            raise MapError(f"{self._file.path}: tile {gid & GID_BITS} is in no tileset")
        tileset = tilesets[place - 1]
        return (tileset.tiles or {}).get((gid & GID_BITS) - tileset.firstgid), tileset

    def _has_property(self, holder: Any) -> bool:
        value = ((holder and holder.properties) or {}).get(self._options.blocking_property)
        return bool(value) and str(value).lower() not in ("false", "0", "no")

    def _rectangles(self, cells: Array) -> Array:
        rings = shapes.rectangles(cells)
        if len(rings) > POLYGONS_MAX:
            raise too_many_faces(self._file.path)
        return self._projection.of_cells(rings + self._corner)

    def _ground(self) -> Iterator[Array]:
        """Arrays of [polygon, corner, (x, y)]. They meet in T-junctions, which are joined later."""
        rings = self._rectangles(self._free & ~self._blocked)
        if self._walls:
            boxes = np.asarray(shapely.polygons(rings))
            cut = np.unique(shapely.STRtree(self._walls).query(boxes, "intersects")[0])
            yield shapes.triangles(boxes[cut], self._walls)
            rings = np.delete(rings, cut, axis=0)
        yield rings
        if self._floors:
            taken = shapely.polygons(self._rectangles(self._free | self._blocked))
            floors = shapely.get_parts(shapely.union_all(self._floors))
            yield shapes.triangles(floors, [*self._walls, *np.asarray(taken)])


def _names(thing: Any) -> set[str]:
    return {str(name) for name in (thing.name, thing.class_) if name}


def _projection(file: TiledFile) -> Projection:
    width, height = file.tile_size
    if file.orientation == "orthogonal":
        return Projection(np.diag([width, height]), np.zeros(2), np.array([width, height]))
    if file.orientation == "isometric":
        matrix = np.array([[width, height], [-width, height]]) / 2
        return Projection(matrix, np.array([file.rows * width / 2, 0]), np.array([height, height]))
    raise MapError(f"{file.path}: is {file.orientation}; only orthogonal and isometric are read")


def _extent(file: TiledFile) -> tuple[Array, tuple[int, int]]:
    """The grid's first (column, row), and its rows and columns."""
    patches = [patch for layer in file.layers for patch in layer.patches]
    if not (file.infinite and patches):
        return np.zeros(2, int), (file.rows, file.columns)
    left, top = min(p.column for p in patches), min(p.row for p in patches)
    columns = max(p.column + p.gids.shape[1] for p in patches) - left
    rows = max(p.row + len(p.gids) for p in patches) - top
    require_grid(file.path, columns, rows)
    return np.array([left, top]), (rows, columns)
