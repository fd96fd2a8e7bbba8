"""glTF 2.0, as text or binary. trimesh decodes the buffers; this picks and places the nodes."""

import io
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import (
    MapSource,
    as_point,
    moved,
    read_bytes,
    refusing_damage,
    require_counts,
    require_names,
)

_TRIANGLE_FAN = 6
_COMPRESSIONS = ("draco", "meshopt")


def read(path: Path, options: MapOptions) -> MapSource:
    """The meshes of the default scene. Its empty nodes are markers."""
    data = read_bytes(path)
    with refusing_damage(path, "glTF 2.0"):
        header = _header(path, data)
        _require_readable(path, header)
        return _source(path, header, _decode(path, data), options)


def _header(path: Path, data: bytes) -> Any:
    if not data.startswith(b"glTF"):
        return json.loads(data)
    length, json_length = (int.from_bytes(data[at : at + 4], "little") for at in (8, 12))
    if len(data) < max(length, 20):
        raise MapError(f"{path}: is cut short, at {len(data):,} bytes; export it again")
    return json.loads(data[20 : 20 + json_length])


def _require_readable(path: Path, header: Any) -> None:
    """Refuse what trimesh would read as zeros, or skip."""
    for extension in header.get("extensionsRequired", []):
        if any(word in extension for word in _COMPRESSIONS):
            raise MapError(f"{path}: uses {extension}; export it again with compression off")
    accessors = header.get("accessors", [])
    require_counts(path, sum(accessor["count"] for accessor in accessors) // 40)
    for mesh in header.get("meshes", []):
        for primitive in mesh["primitives"]:
            positions = accessors[primitive["attributes"]["POSITION"]]
            if "sparse" in positions or positions.get("normalized"):
                raise MapError(f"{path}: has sparse or quantized positions; export plain floats")
            if primitive.get("mode") == _TRIANGLE_FAN:
                raise MapError(f"{path}: has triangle fans; export it as triangles")


class _BufferResolver:
    """Gives trimesh the buffers that lie beside a file."""

    def __init__(self, path: Path) -> None:
        self._folder = path.parent

    def __getitem__(self, uri: str) -> bytes:
        return read_bytes(self._folder / unquote(uri))


def _decode(path: Path, data: bytes) -> Any:
    from trimesh.exchange import gltf

    load: Any = gltf.load_glb if data.startswith(b"glTF") else gltf.load_gltf
    return load(io.BytesIO(data), resolver=_BufferResolver(path), skip_materials=True)


def _source(path: Path, header: Any, scene: Any, options: MapOptions) -> MapSource:
    source = MapSource(path, declared=False)
    empties = {node.get("name") for node in header.get("nodes", []) if _is_empty(node)}
    joints = (joint for skin in header.get("skins", []) for joint in skin["joints"])
    empties -= {None, *(header["nodes"][joint].get("name") for joint in joints)}
    known, parts, names = set(), [], _own_names(header)
    asked = {frame for frame, name in names.items() if name in options.walkable}
    for node, matrix, wanted in _nodes(path, scene, asked | {*options.walkable}):
        name = names.get(node["frame_to"], node["frame_to"])
        known.add(name)
        if "geometry" not in node:
            if name in empties:
                source.markers.append((name, as_point(matrix[:3, 3])))
        elif wanted and "faces" in (mesh := scene["geometry"][node["geometry"]]):
            parts.append((name, matrix, mesh))
    require_counts(path, sum(len(mesh["faces"]) for _, _, mesh in parts))
    for name, matrix, mesh in parts:
        source.add(moved(matrix, mesh["vertices"]), mesh["faces"].tolist(), f"node {name!r}")
    require_names(path, "walkable", options.walkable, known)
    return source


def _is_empty(node: Any) -> bool:
    return all(node.get(key, []) == [] for key in ("mesh", "camera", "children", "extensions"))


def _own_names(header: Any) -> dict[str, str]:
    """The file's name for each of trimesh's, which numbers the nodes that repeat one."""
    from trimesh.util import unique_name

    names: dict[str, str] = {}
    counts: dict[str | None, int] = {}
    for number, node in enumerate(header.get("nodes", [])):
        own = node.get("name", str(number))
        names[unique_name(own, names, counts=counts)] = own
    return names


def _nodes(path: Path, scene: Any, walkable: set[str]) -> Iterator[tuple[Any, Array, bool]]:
    """Each node, its place in the world, and whether it or an ancestor was asked for."""
    children = defaultdict(list)
    for node in scene["graph"]:
        children[node["frame_from"]].append(node)
    pending = [(node, np.eye(4), not walkable) for node in children[scene["base_frame"]]]
    seen = set()
    while pending:
        node, outer, wanted = pending.pop()
        name = node["frame_to"]
        if name in seen:
            raise MapError(f"{path}: node {name!r} has more than one parent")
        seen.add(name)
        matrix, wanted = outer @ node["matrix"], wanted or name in walkable
        yield node, matrix, wanted
        pending += ((child, matrix, wanted) for child in children[name])
