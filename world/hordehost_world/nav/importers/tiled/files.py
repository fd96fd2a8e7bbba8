"""Tiled's XML and JSON. pytiled-parser reads the objects, templates and tilesets.

Its parser for whole maps rejects files from before Tiled 1.2, needs every tileset to be present and
inflates layers without limit, so the layers are walked here.
"""

import base64
import json
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from pytiled_parser import Tileset
from pytiled_parser.parsers.json import tiled_object as json_object
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import tiled_object as xml_object
from pytiled_parser.parsers.tmx import tileset as xml_tileset
from pytiled_parser.tiled_object import TiledObject

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.source import read_text, refusing_damage

CELLS_MAX = 2048 * 2048
ALL_CELLS_MAX = 8 * CELLS_MAX

_ENCODING = "utf-8-sig"


class Patch(NamedTuple):
    """A block of tile numbers: a whole layer, or a chunk of an infinite one."""

    column: int
    row: int
    gids: Array


class Layer(NamedTuple):
    names: frozenset[str]
    """Its name and class, and those of the groups that it is in."""
    offset: tuple[float, float]
    patches: list[Patch]
    objects: list[TiledObject]


class TiledFile:
    def __init__(self, path: Path) -> None:
        self.path, self._cells = path, 0
        self._root = root = _document(path)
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
        self.layers = list(self._layers(root, frozenset(), (0.0, 0.0)))

    @cached_property
    def tilesets(self) -> list[Tileset]:
        """Read only when needed, so that a map of plain layers loads without them."""
        tilesets = []
        for entry in _children(self._root, "tilesets", "tileset"):
            path = self.path.parent / entry.get("source") if entry.get("source") else self.path
            with refusing_damage(path, "a Tiled tileset"):
                raw = _document(path) if entry.get("source") else entry
                parse = json_tileset.parse if isinstance(raw, dict) else xml_tileset.parse
                tilesets.append(parse(raw, int(entry.get("firstgid")), _ENCODING, path.parent))
        return sorted(tilesets, key=lambda tileset: tileset.firstgid)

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

    def _object(self, raw: Any) -> Any:
        if not (template := raw.get("template")):
            return self._parsed(raw, None)
        base = _document(self.path.parent / template)
        if isinstance(base, dict) != isinstance(raw, dict):
            raise MapError(f"{self.path}: save the template {template} in the map's format")
        thing: Any = self._parsed(raw, base)
        own = base.get("tileset") if isinstance(base, dict) else base.find("tileset")
        if own is None or raw.get("gid") is not None or not hasattr(thing, "gid"):
            return thing
        # A template numbers its tile from its own tileset, and not from the map's.
        wanted = ((self.path.parent / template).parent / own.get("source")).resolve()
        for entry in _children(self._root, "tilesets", "tileset"):
            if (self.path.parent / (entry.get("source") or "")).resolve() == wanted:
                thing.gid += int(entry.get("firstgid")) - int(own.get("firstgid"))
                return thing
        raise MapError(f"{self.path}: lacks the tileset of the template {template}")

    def _parsed(self, raw: Any, base: Any) -> TiledObject:
        if not isinstance(raw, dict):
            return xml_object.parse(raw, _ENCODING, self.path.parent)
        if base:
            # The library would let a template overrule the size and rotation of its instance.
            properties = [*base["object"].get("properties", []), *raw.get("properties", [])]
            raw = base["object"] | raw | {"template": None, "properties": properties}
        blank: Any = {"id": 0, "name": "", "visible": True, "width": 0, "height": 0, "rotation": 0}
        return json_object.parse(blank | raw, _ENCODING)

    def _patches(self, layer: Any) -> Iterator[Patch]:
        holder = layer if isinstance(layer, dict) else layer.find("data")
        chunks = _children(holder, "chunks", "chunk")
        for block in chunks if self.infinite else [layer]:
            columns, rows = int(block.get("width")), int(block.get("height"))
            require_grid(self.path, columns, rows)
            self._cells += columns * rows
            if self._cells > ALL_CELLS_MAX:
                raise MapError(f"{self.path}: its layers have over {ALL_CELLS_MAX:,} cells in all")
            gids = self._gids(holder, block if self.infinite else holder, columns * rows)
            if len(gids) != columns * rows:
                name = layer.get("name")
                raise MapError(f"{self.path}: layer {name!r} is not {columns} x {rows} tiles")
            column, row = (int(block.get(axis, 0)) if self.infinite else 0 for axis in "xy")
            yield Patch(column, row, gids.reshape(rows, columns))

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


def _document(path: Path) -> Any:
    """A JSON object or an XML element. Both answer `get`."""
    text = read_text(path).strip()
    if not text.startswith("<"):
        return json.loads(text, object_hook=_without_colour)
    if "<!ENTITY" in text:
        raise MapError(f"{path}: declares XML entities, which Tiled never does")
    root = ElementTree.fromstring(text)
    for element in root.iter():
        _without_colour(element.attrib)
        if element.tag == "object" and {"width", "height"} & {*element.attrib}:
            element.attrib = {"width": "0", "height": "0"} | element.attrib
    return root


def _without_colour(fields: dict[str, Any]) -> dict[str, Any]:
    """The library fails on a colour property that is unset."""
    if fields.get("type") == "color" and "value" in fields:
        fields["type"] = "string"
    return fields


def _children(holder: Any, key: str, *tags: str) -> list[Any]:
    if isinstance(holder, dict):
        return list(holder.get(key, []))
    return [child for child in holder if child.tag in tags]
