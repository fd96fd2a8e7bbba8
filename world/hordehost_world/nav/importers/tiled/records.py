"""Tiled's objects and tilesets, from the XML or JSON of any of its versions.

Tiled leaves out what has its default value, and old versions lack many attributes. So only those
that shape the ground are read, and none that has a default is required.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.source import read_text

Fields = dict[str, Any]
Pair = tuple[float, float]

_OUTLINES = ("polygon", "polyline")
_SHAPES = (*_OUTLINES, "ellipse", "point", "text")


class MapObject(NamedTuple):
    id: str
    name: str
    class_name: str
    properties: Fields
    shape: str
    """One of `_SHAPES`, or "rectangle"."""
    position: Pair
    size: Pair
    rotation: float
    points: list[Pair]
    gid: int
    """Its tile, or 0."""


class Tile(NamedTuple):
    class_name: str
    properties: Fields
    size: Pair
    shapes: list[MapObject]
    """What was drawn in the collision editor."""
    offset: Pair
    alignment: str


def read_document(path: Path) -> Any:
    """A JSON object or an XML element. Both answer `get`."""
    text = read_text(path).strip()
    if not text.startswith("<"):
        return json.loads(text)
    if "<!ENTITY" in text:
        raise MapError(f"{path}: declares XML entities, which Tiled never does")
    return ElementTree.fromstring(text)


def as_fields(element: Any) -> Fields:
    """An object, a tileset or a template, as JSON would have it."""
    if isinstance(element, dict):
        return element
    fields: Fields = dict(element.attrib)
    for child in element:
        if child.tag == "properties":
            fields[child.tag] = {each.get("name"): each.get("value", each.text) for each in child}
        elif child.tag in _OUTLINES:
            pairs = (point.split(",") for point in child.get("points", "").split())
            fields[child.tag] = [{"x": x, "y": y} for x, y in pairs]
        elif child.tag in _SHAPES:
            fields[child.tag] = True
        elif child.tag == "image":
            fields |= {f"image{key}": value for key, value in child.attrib.items()}
        elif child.tag in ("tile", "object") and element.tag != "template":
            fields.setdefault(f"{child.tag}s", []).append(as_fields(child))
        else:
            fields[child.tag] = as_fields(child)
    return fields


def parse_object(own: Fields, template: Fields) -> MapObject:
    """What an object says overrules its template."""
    fields = template | own
    shape = next((name for each in (own, template) for name in _SHAPES if each.get(name)), None)
    return MapObject(
        id=str(fields.get("id", "without an id")),
        name=str(fields.get("name") or ""),
        class_name=_class_name(own) or _class_name(template),
        properties=_properties(template) | _properties(own),
        shape=shape or "rectangle",
        position=_pair(fields, "x", "y"),
        size=_pair(fields, "width", "height"),
        rotation=float(fields.get("rotation", 0)),
        points=[_pair(point, "x", "y") for point in (fields[shape] if shape in _OUTLINES else ())],
        gid=int(fields.get("gid", 0)),
    )


def parse_tileset(fields: Fields, cell_size: Pair) -> dict[int | None, Tile]:
    """The tiles that it says something about, by their ids. Under None is what all others are."""
    size = _pair(fields, "tilewidth", "tileheight", cell_size)
    offset = _pair(fields.get("tileoffset", {}), "x", "y")
    plain = Tile("", {}, size, [], offset, str(fields.get("objectalignment", "unspecified")))
    # Before 1.2, JSON had tiles by id, and their properties in a table of their own.
    listed = fields.get("tiles", [])
    by_id = dict(listed) if isinstance(listed, dict) else {tile["id"]: tile for tile in listed}
    for key, properties in fields.get("tileproperties", {}).items():
        by_id[key] = by_id.get(key, {}) | {"properties": properties}
    tiles: dict[int | None, Tile] = {None: plain}
    for key, tile in by_id.items():
        group = tile.get("objectgroup", {})
        tiles[int(key)] = plain._replace(
            class_name=_class_name(tile),
            # Before 1.1, the collision editor had properties too, which Tiled now gives the tile.
            properties=_properties(group) | _properties(tile),
            size=_pair(tile, "width", "height", _pair(tile, "imagewidth", "imageheight", size)),
            shapes=[parse_object(each, {}) for each in group.get("objects", [])],
        )
    return tiles


def _class_name(fields: Fields) -> str:
    """Only Tiled 1.9 wrote it as `class`."""
    return str(fields.get("class") or fields.get("type") or "")


def _properties(fields: Fields) -> Fields:
    given = fields.get("properties") or {}
    return given if isinstance(given, dict) else {each["name"]: each.get("value") for each in given}


def _pair(fields: Fields, x: str, y: str, default: Pair = (0, 0)) -> Pair:
    return float(fields.get(x, default[0])), float(fields.get(y, default[1]))
