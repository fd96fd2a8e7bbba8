"""Which parts of a Tiled map can be walked on, as the settings name them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.cutting import cut_holes
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import MapSource, require_counts, require_names
from hordehost_world.nav.importers.tiled import shapes
from hordehost_world.nav.importers.tiled.files import Layer, TiledFile, require_grid
from hordehost_world.nav.importers.tiled.records import Fields, MapObject, Tile
from hordehost_world.nav.importers.tiled.shapes import Projection

_PIECE_PX = 256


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
        if options.wall_layers and not (options.blocking_property or options.tile_shapes):
            raise MapError(f"{path}: `wall_layers` goes with `blocking_property` or `tile_shapes`")
        require_names(path, "wall_layers", options.wall_layers, names)
        asked = {*options.walkable, *options.blocking} - names
        unread = [each for each in self._file.tilesets if isinstance(each, MapError)]
        holders: list[Tile | MapObject] = [*things]
        for tiles in self._file.tilesets:
            holders += () if isinstance(tiles, MapError) else tiles.values()
        names.update((thing.name for thing in things), (each.class_name for each in holders))
        if unread and (options.blocking_property or asked - names):
            raise unread[0]
        for error in unread if asked else ():
            self._source.notes.append(f"{error}; so its tiles' classes are unknown")
        require_names(path, "walkable", options.walkable, names)
        require_names(path, "blocking", options.blocking, names)
        if options.blocking_property:
            known = {name for holder in holders for name in holder.properties}
            require_names(path, "blocking_property", [options.blocking_property], known)

    def _add_tiles(self, layer: Layer) -> None:
        options, gids = self._options, np.zeros(self._size, np.uint32)
        for column, row, columns, rows, decode in layer.patches:
            top, left = row - self._corner[1], column - self._corner[0]
            gids[top : top + rows, left : left + columns] = decode()
        floors, walls, shaped = [], [], {}
        is_all_floor = self._file.infinite and not options.walkable
        for gid in np.unique(gids[gids != 0]).tolist():
            names, is_wall = layer.names, bool(layer.names & {*options.blocking})
            has_walls = self._has_walls(layer) and not is_wall
            if tile := self._file.tile(gid, is_needed=has_walls):
                names |= {tile.class_name}
                is_wall |= has_walls and self._is_solid(tile.properties)
            if is_all_floor or names & {*options.walkable}:
                floors.append(gid)
            if is_wall or names & {*options.blocking}:
                walls.append(gid)
            if tile and has_walls and options.tile_shapes:
                shaped[gid] = shapes.collision_shape(gid, tile)
        self._mark(np.isin(gids, floors), layer, self._free, self._floors)
        self._mark(np.isin(gids, walls), layer, self._blocked, self._walls)
        self._stamp({gid: shape for gid, shape in shaped.items() if shape}, gids, layer)

    def _mark(self, cells: Array, layer: Layer, mask: Array, off_grid: list[Any]) -> None:
        if layer.offset == (0, 0):
            mask |= cells
        else:
            off_grid += map(shapely.Polygon, self._rectangles(cells) + layer.offset)

    def _stamp(self, shaped: dict[int, Any], gids: Array, layer: Layer) -> None:
        """A tile's picture is drawn up from the bottom left of its cell's bounds."""
        require_counts(self._file.path, len(self._walls) + int(np.isin(gids, [*shaped]).sum()))
        width, height = self._file.tile_size
        for gid, shape in shaped.items():
            cells = np.argwhere(gids == gid)[:, ::-1]
            middles = self._projection.of_cells(cells + self._corner + 0.5) + layer.offset
            self._walls.extend(shapes.repeated(shape, middles + np.array([-width, height]) / 2))

    def _add_object(self, layer: Layer, thing: MapObject) -> None:
        options, has_walls = self._options, self._has_walls(layer)
        names = layer.names | {thing.name, thing.class_name}
        is_needed = has_walls or bool(names & {*options.blocking, *options.walkable})
        if tile := self._file.tile(thing.gid, is_needed) if thing.gid else None:
            # An object inherits from its tile whatever it does not set. Old ones set no size.
            names |= {thing.class_name or tile.class_name}
            size = thing.size if any(thing.size) else tile.size
            thing = thing._replace(size=size, properties=tile.properties | thing.properties)
            if has_walls and options.tile_shapes:
                solids = shapes.prop_shapes(thing, tile, self._projection)
                self._walls += (shapes.shifted(solid, layer.offset) for solid in solids)
        is_solid = has_walls and self._is_solid(thing.properties)
        blocks, walkable = is_solid or names & {*options.blocking}, names & {*options.walkable}
        if not (blocks or walkable or thing.name):
            return
        alignment = tile.alignment if tile else "unspecified"
        shape = shapes.object_shape(thing, self._projection, alignment)
        shape = shapes.shifted(shape, layer.offset)
        if shape.area and (blocks or walkable):
            (self._walls if blocks else self._floors).append(shape)
        elif thing.name:
            self._source.markers.append((thing.name, (shape.centroid.x, 0, shape.centroid.y)))

    def _has_walls(self, layer: Layer) -> bool:
        """Whether `blocking_property` or `tile_shapes` applies to a layer."""
        options = self._options
        is_chosen = not options.wall_layers or layer.names & {*options.wall_layers}
        return bool(is_chosen and (options.blocking_property or options.tile_shapes))

    def _is_solid(self, properties: Fields) -> bool:
        value = properties.get(self._options.blocking_property or "")
        return bool(value) and str(value).lower() not in ("false", "0", "0.0", "no")

    def _rectangles(self, cells: Array) -> Array:
        require_counts(self._file.path, shapes.least_rectangles(cells))
        rings = shapes.rectangles(cells)
        require_counts(self._file.path, len(rings))
        return self._projection.of_cells(rings + self._corner)

    def _ground(self) -> Iterator[Array]:
        """Arrays of [polygon, corner, (x, y)]. They meet in T-junctions, which are joined later."""
        rings = self._rectangles(self._free & ~self._blocked)
        if self._walls:
            boxes = np.asarray(shapely.polygons(rings))
            cut = np.unique(shapely.STRtree(self._walls).query(boxes, "intersects")[0])
            yield cut_holes(boxes[cut], self._walls, _PIECE_PX)
            rings = np.delete(rings, cut, axis=0)
        yield rings
        if self._floors:
            taken = shapely.polygons(self._rectangles(self._free | self._blocked))
            floors = shapely.get_parts(shapely.union_all(self._floors))
            yield cut_holes(floors, [*self._walls, *np.asarray(taken)], _PIECE_PX)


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
    columns = max(p.column + p.columns for p in patches) - left
    rows = max(p.row + p.rows for p in patches) - top
    require_grid(file.path, columns, rows)
    return np.array([left, top]), (rows, columns)
