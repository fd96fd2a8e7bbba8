"""Small map files in each format, written as their tools write them."""

import base64
import json
import struct
import zlib

import numpy as np

from hordehost_world.nav import MapOptions, import_map


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, name, content, **options):
    return import_map(write(folder, name, content), MapOptions(**options))


def obj(*faces):
    return "".join(
        "".join(f"v {x} {y} {z}\n" for x, y, z in face)
        + f"f {' '.join(str(n) for n in range(-len(face), 0))}\n"
        for face in faces
    )


def crate(x0, z0, x1, z1, y0, y1):
    """The six faces of a box, facing out."""
    ring = [(x0, z0), (x0, z1), (x1, z1), (x1, z0)]
    top, bottom = ([(x, y, z) for x, z in ring] for y in (y1, y0))
    return [top, bottom[::-1], *([top[n], top[n - 1], bottom[n - 1], bottom[n]] for n in range(4))]


def gltf(nodes, *meshes, uri=None, **extra):
    """A header and its buffer. Each mesh is a list of quads."""
    header = {"asset": {"version": "2.0"}, "nodes": nodes, "meshes": [], **extra}
    children = {child for node in nodes for child in node.get("children", [])}
    header["scenes"] = [{"nodes": [n for n in range(len(nodes)) if n not in children]}]
    buffer = b""
    for number, quads in enumerate(meshes):
        points = np.array(quads, "<f4")[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        view = {"buffer": 0, "byteOffset": len(buffer), "byteLength": points.nbytes}
        accessor = {"bufferView": number, "componentType": 5126, "type": "VEC3"}
        header.setdefault("bufferViews", []).append(view)
        header.setdefault("accessors", []).append(accessor | {"count": len(points)})
        header["meshes"].append({"primitives": [{"attributes": {"POSITION": number}}]})
        buffer += points.tobytes()
    header["buffers"] = [{"byteLength": len(buffer)} | ({"uri": uri} if uri else {})]
    return json.dumps(header), buffer


def glb(*arguments, **extra):
    text, buffer = gltf(*arguments, **extra)
    text = text.encode() + b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(buffer), b"BIN\0") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def detour_tile(faces, flags=None, links=(), hump=None, order="<", bits=32):
    """`links` are (start, end, two_way). `hump` is a detail vertex within the first face."""
    rings = [*faces, *(link[:2] for link in links)]
    points = [point for ring in rings for point in ring]
    polys, first = b"", 0
    for number, ring in enumerate(rings):
        corners = [*range(first, first + len(ring)), 0, 0, 0, 0][:6]
        kind = 0x40 if number >= len(faces) else 0
        flag = flags[number] if flags else 1
        polys += struct.pack(f"{order}I6H12xHBB", 0, *corners, flag, len(ring), kind)
        first += len(ring)
    size = len(faces[0])
    fan = [(n, (n + 1) % size, size, 0) for n in range(size)] if hump else []
    counts = len(rings), len(points), 3, bool(hump), bool(hump), len(fan), 1, len(links), len(faces)
    data = struct.pack(f"{order}II16x9I3f28x", 0x444E4156, 7, *counts, 2.0, 0.6, 0.9)
    data += np.array(points, f"{order}f4").tobytes() + polys + bytes(3 * (8 + bits // 8))
    if hump:
        data += struct.pack(f"{order}IIBB2x3f", 0, 0, 1, size, *hump) + np.uint8(fan).tobytes()
    data += bytes(16)
    for number, (start, end, two_way) in enumerate(links, len(faces)):
        data += struct.pack(f"{order}7fHBBI", *start, *end, 0.5, number, two_way, 255, 0)
    return data


def detour_set(*tiles, order="<", bits=32):
    record = f"{order}II" if bits == 32 else f"{order}QI4x"
    records = (struct.pack(record, 1, len(tile)) + tile for tile in tiles)
    return struct.pack(f"{order}III28x", 0x4D534554, 1, len(tiles)) + b"".join(records)


GODOT_SQUARE = """vertices = PackedVector3Array(0, 0, 0, 4, 0, 0, 4, 0, 4, 0, 0, 4)
polygons = [PackedInt32Array(0, 1, 2), PackedInt32Array(0, 2, 3)]
"""
GODOT_RESOURCE = f'[gd_resource type="NavigationMesh" format=3]\n\n[resource]\n{GODOT_SQUARE}'


def godot_scene(*nodes, resources="", square=GODOT_SQUARE):
    return (
        f'[gd_scene format=3]\n\n{resources}\n[sub_resource type="NavigationMesh" id="m"]\n{square}'
        + '\n[node name="Level" type="Node3D"]\n'
        + "\n".join(nodes)
    )


def godot_node(name, kind, at=(0, 0, 0), more="", parent="."):
    x, y, z = at
    return (
        f'[node name="{name}" type="{kind}" parent="{parent}"]\n'
        f"transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {x}, {y}, {z})\n{more}\n"
    )


def godot_region(name="Region", at=(0, 0, 0), more="", parent="."):
    more = f'navigation_mesh = SubResource("m")\n{more}'
    return godot_node(name, "NavigationRegion3D", at, more, parent)


def tmx(body, columns=4, rows=3, more='orientation="orthogonal" tileheight="10"'):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" width="{columns}" height="{rows}" tilewidth="10" {more}>
 <tileset firstgid="1" name="t" tilewidth="10" tileheight="10" tilecount="4" columns="2">
  <tile id="1">
   <properties>
    <property name="solid" type="bool" value="true"/>
    <property name="tint" type="color" value=""/>
   </properties>
   <objectgroup><object id="1" x="0" y="0" width="2" height="5"/></objectgroup>
  </tile>
 </tileset>
 {body}
</map>"""


def tmx_layer(gids, name="walls", more=""):
    rows = ",\n".join(",".join(map(str, row)) for row in gids)
    return (
        f'<layer name="{name}" width="{len(gids[0])}" height="{len(gids)}" {more}>'
        f'<data encoding="csv">\n{rows}\n</data></layer>'
    )


def packed(gids, compress=zlib.compress):
    return base64.b64encode(compress(np.array(gids, "<u4").tobytes())).decode()


def tmj(*layers, **more):
    size = {"width": 4, "height": 3, "tilewidth": 10, "tileheight": 10}
    return json.dumps({"layers": layers, "orientation": "orthogonal", **size, **more}, indent=1)


def tmj_layer(gids, **more):
    size = {"width": len(gids[0]), "height": len(gids)}
    return {"type": "tilelayer", "name": "walls", "data": np.ravel(gids).tolist(), **size, **more}
