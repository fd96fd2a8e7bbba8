"""A Tiled map's layers, and the tilesets and templates that it refers to."""

import base64
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.source import refusing_damage
from hordehost_world.nav.importers.tiled import records
from hordehost_world.nav.importers.tiled.records import Fields, MapObject, Tile

CELLS_MAX = 2048 * 2048
ALL_CELLS_MAX = 8 * CELLS_MAX
GID_BITS = 0x0FFF_FFFF
"""The rest of a tile's number says how it is flipped."""


class Patch(NamedTuple):
    """A block of tile numbers: a whole layer, or a chunk of an infinite one."""

    column: int
    row: int
    columns: int
    rows: int
    gids: Callable[[], Array]
    """Decodes them, which waits until all layers are known to be within the limits."""


class Layer(NamedTuple):
    names: frozenset[str]
    """Its name and class, and those of the groups that it is in."""
    offset: tuple[float, float]
    patches: list[Patch]
    objects: list[MapObject]


class TiledFile:
    def __init__(self, path: Path) -> None:
        self.path, self._cells = path, 0
        root = records.read_document(path)
        if root.get("orientation") is None:
            raise MapError(f"{path}: is not a Tiled map, since it has no `orientation`")
        self.orientation = str(root.get("orientation"))
        self.infinite = bool(int(root.get("infinite", 0)))
        self.columns, self.rows = int(root.get("width")), int(root.get("height"))
        self.tile_size = int(root.get("tilewidth")), int(root.get("tileheight"))
        if min(self.tile_size) <= 0 or max(self.tile_size) > 1 << 16:
            raise MapError(f"{path}: tiles cannot be {self.tile_size} pixels")
        if not self.infinite:
            require_grid(path, self.columns, self.rows)
        entries = map(records.as_fields, _children(root, "tilesets", "tileset"))
        self._entries = sorted(entries, key=lambda entry: int(entry["firstgid"]))
        self._first_gids = [int(entry["firstgid"]) for entry in self._entries]
        self._template = cache(self._read_template)
        self.layers = list(self._layers(root, frozenset(), (0.0, 0.0)))
        self.tilesets = [self._tileset(entry) for entry in self._entries]
        """Or why one cannot be read, which matters only to settings that need its tiles."""

    def tile(self, gid: int, is_needed: bool = True) -> Tile | None:
        place = bisect_right(self._first_gids, gid & GID_BITS) - 1
        lost = MapError(f"{self.path}: tile {gid & GID_BITS} is in no tileset")
        if not isinstance(tiles := self.tilesets[place] if place >= 0 else lost, MapError):
            return tiles.get((gid & GID_BITS) - self._first_gids[place], tiles[None])
        if is_needed:
            raise tiles
        return None

    def _tileset(self, entry: Fields) -> dict[int | None, Tile] | MapError:
        path = self.path.parent / entry["source"] if entry.get("source") else self.path
        try:
            with refusing_damage(path, "a Tiled tileset"):
                raw = records.read_document(path) if entry.get("source") else entry
                return records.parse_tileset(records.as_fields(raw), self.tile_size)
        except MapError as error:
            return error

    def _layers(
        self, holder: Any, names: frozenset[str], offset: tuple[float, float]
    ) -> Iterator[Layer]:
        for raw in _children(holder, "layers", "layer", "objectgroup", "group"):
            kind = raw["type"] if isinstance(raw, dict) else raw.tag
            own = names | {str(raw.get(key)) for key in ("name", "class") if raw.get(key)}
            at = offset[0] + float(raw.get("offsetx", 0)), offset[1] + float(raw.get("offsety", 0))
            if kind == "group":
                yield from self._layers(raw, own, at)
            elif kind == "objectgroup":
                objects = map(self._object, _children(raw, "objects", "object"))
                yield Layer(own, at, [], list(objects))
            elif kind != "imagelayer":
                yield Layer(own, at, list(self._patches(raw)), [])

    def _object(self, raw: Any) -> MapObject:
        own = records.as_fields(raw)
        if not own.get("template"):
            return records.parse_object(own, {})
        return records.parse_object(own, self._template(own["template"], "gid" in own))

    def _read_template(self, name: str, has_own_tile: bool) -> Fields:
        path = self.path.parent / name
        with refusing_damage(path, "a Tiled template"):
            template = records.as_fields(records.read_document(path))
            fields: Fields = template["object"]
            if has_own_tile or "gid" not in fields or "tileset" not in template:
                return fields
            # A template numbers its tile from its own tileset, and not from the map's.
            wanted = (path.parent / template["tileset"]["source"]).resolve()
            number = int(fields["gid"]) - int(template["tileset"]["firstgid"])
        for entry in self._entries:
            if (self.path.parent / (entry.get("source") or "")).resolve() == wanted:
                return fields | {"gid": number + int(entry["firstgid"])}
        raise MapError(f"{self.path}: lacks the tileset of the template {name}")

    def _patches(self, layer: Any) -> Iterator[Patch]:
        holder = layer if isinstance(layer, dict) else layer.find("data")
        chunks = _children(holder, "chunks", "chunk")
        for block in chunks if self.infinite else [layer]:
            columns, rows = (
                int(block.get("width", self.columns)),
                int(block.get("height", self.rows)),
            )
            require_grid(self.path, columns, rows)
            self._cells += columns * rows
            if self._cells > ALL_CELLS_MAX:
                raise MapError(f"{self.path}: its layers have over {ALL_CELLS_MAX:,} cells in all")
            column, row = (int(block.get(axis, 0)) if self.infinite else 0 for axis in "xy")
            data = block if self.infinite else holder
            decode = partial(self._grid, layer.get("name"), holder, data, columns, rows)
            yield Patch(column, row, columns, rows, decode)

    def _grid(self, name: str, holder: Any, block: Any, columns: int, rows: int) -> Array:
        if len(gids := self._gids(holder, block, columns * rows)) != columns * rows:
            raise MapError(f"{self.path}: layer {name!r} is not {columns} x {rows} tiles")
        return gids.reshape(rows, columns)

    def _gids(self, holder: Any, block: Any, count: int) -> Array:
        data = block["data"] if isinstance(block, dict) else block.text
        if holder.get("encoding") == "base64":
            raw, compression = base64.b64decode(data), holder.get("compression")
            if compression in ("zlib", "gzip"):
                raw = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(raw, 4 * count + 4)
            elif compression:
                raise MapError(
                    f"{self.path}: uses {compression} compression; in Map Properties, set Tile "
                    "Layer Format to CSV or zlib"
                )
            return np.frombuffer(raw, "<u4")
        if not isinstance(block, dict):
            tiles = [tile.get("gid", 0) for tile in block.findall("tile")]
            data = tiles or data.split(",")
        return np.fromiter(map(int, data), np.uint32)


def require_grid(path: Path, columns: int, rows: int) -> None:
    if min(columns, rows) < 0 or max(columns, 1) * max(rows, 1) > CELLS_MAX:
        raise MapError(f"{path}: a map may have {CELLS_MAX:,} cells, not {columns:,} x {rows:,}")


def _children(holder: Any, key: str, *tags: str) -> list[Any]:
    if isinstance(holder, dict):
        return list(holder.get(key, []))
    return [child for child in holder if child.tag in tags]
