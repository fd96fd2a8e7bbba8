"""Detour's navmesh sets, and single tiles. Both are its C structs, as they lie in memory."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array, Record
from hordehost_world.nav.bake import DETOUR_BAKES
from hordehost_world.nav.faces import Face, MapError
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.signatures import DETOUR_MAGICS
from hordehost_world.nav.importers.source import (
    MapSource,
    as_point,
    engine_link,
    read_bytes,
    require_counts,
)

DISABLED_FLAG = 0x10
"""As RecastDemo uses it."""

_SET_HEADER_BYTES = 40
_TILE_VERSION = 7
_RELIEF = 0.5
"""How far the detailed surface may stray from a polygon before it is used instead."""
_CLIMB_MAX = 1.0
"""Beyond this, a climb setting would join floors."""

_COUNTS = "polys vertices links details detail_vertices triangles nodes connections"
_HEADER = np.dtype(
    [
        ("magic", "V4"),
        ("version", "u4"),
        ("place", "i4", 4),
        *((count, "u4") for count in _COUNTS.split()),
        ("first_connection", "u4"),
        ("height", "f4"),
        ("radius", "f4"),
        ("climb", "f4"),
        ("bounds", "f4", 7),
    ]
)
_HEADERS = {b"DNAV": _HEADER.newbyteorder(">"), b"VAND": _HEADER.newbyteorder("<")}
_POLY = np.dtype(
    [
        ("first_link", "u4"),
        ("corners", "u2", 6),
        ("neighbours", "u2", 6),
        ("flags", "u2"),
        ("size", "u1"),
        ("type_and_area", "u1"),
    ]
)
_DETAIL = np.dtype(
    [("first_vertex", "u4"), ("first", "u4"), ("vertices", "u1"), ("triangles", "u1")], align=True
)
_CONNECTION = np.dtype(
    [
        ("ends", "f4", (2, 3)),
        ("radius", "f4"),
        ("poly", "u2"),
        ("flags", "u1"),
        ("side", "u1"),
        ("user_id", "u4"),
    ]
)


class _Tile(NamedTuple):
    """The sections of a tile, in the order in which they are stored."""

    vertices: Array
    polys: Array
    links: Array
    details: Array
    detail_vertices: Array
    triangles: Array
    nodes: Array
    connections: Array


def read(path: Path, options: MapOptions) -> MapSource:
    data = read_bytes(path)
    disabled = DISABLED_FLAG if options.disabled_flags is None else options.disabled_flags
    source, left_out = MapSource(path, bakes=DETOUR_BAKES), 0
    blobs = list(_blobs(path, data))
    headers = [_header(blob, f"{path}: tile {number}") for number, blob in enumerate(blobs)]
    polys, links = (sum(int(each[count]) for each in headers) for count in ("polys", "connections"))
    if max(polys, links) * _POLY.itemsize <= len(data):  # Or else a count is damaged.
        require_counts(path, polys - links, links)
    for number, (header, blob) in enumerate(zip(headers, blobs, strict=True)):
        name = f"tile {number}"
        tile = _parse(header, blob, f"{path}: {name}")
        # Detour's own filter never passes a polygon that has no flags.
        enabled = (tile.polys["flags"] != 0) & (tile.polys["flags"] & disabled == 0)
        left_out += int((~enabled).sum())
        vertices = np.vstack([tile.vertices, tile.detail_vertices]).astype(float)
        source.add(vertices, list(_faces(tile, enabled, vertices)), name)
        source.polygon_count += int((enabled & _is_ground(tile)).sum())
        for connection in tile.connections[enabled[tile.connections["poly"]]]:
            start, end = map(as_point, connection["ends"])
            two_way = bool(connection["flags"] & 1)
            source.links.append(engine_link(start, end, two_way, float(connection["radius"])))
        source.baked_radius = round(float(header["radius"]), 6)
        source.step = min(max(float(header["climb"]), _RELIEF), _CLIMB_MAX)
    if left_out:
        reason = f"polygons have no flags or one of `disabled_flags` ({disabled:#x})"
        if not source.faces:
            raise MapError(f"{path}: all {reason}")
        source.notes.append(f"{left_out:,} {reason}, and are left out")
    return source


def _blobs(path: Path, data: bytes) -> Iterator[bytes]:
    """The bytes of each tile."""
    magic = data[:4]
    if magic not in DETOUR_MAGICS:
        raise MapError(f"{path}: is not a Detour navmesh, which starts with MSET or DNAV")
    if magic in (b"TSET", b"TEST"):
        raise MapError(
            f"{path}: is a tile cache, which holds no polygons; export the navmesh without it, "
            "as with exportNavMesh(navMesh) or from RecastDemo's Tile Mesh sample"
        )
    if magic in _HEADERS:
        yield data
        return

    def number(at: int) -> int:
        if at + 4 > len(data):
            raise MapError(f"{path}: is cut short, at {len(data):,} bytes; export it again")
        return int.from_bytes(data[at : at + 4], "big" if magic == b"MSET" else "little")

    if (version := number(4)) != 1:
        raise MapError(
            f"{path}: is a set of version {version:#x}, not 1; from recast4j or DotRecast, "
            "write it with cCompatibility on"
        )
    at = _SET_HEADER_BYTES
    # A tile follows its reference and size. Nothing says if references have 32 or 64 bits.
    size_at, tile_at = (4, 8) if data[at + 8 : at + 12] in DETOUR_MAGICS else (8, 16)
    for _ in range(number(8)):
        start, at = at + tile_at, at + tile_at + number(at + size_at)
        number(at - 4)
        yield data[start:at]


def _header(blob: bytes, place: str) -> Record:
    if blob[:4] not in _HEADERS or len(blob) < _HEADER.itemsize:
        raise MapError(f"{place} is damaged, or in an engine's own variant of the format")
    header = np.frombuffer(blob, _HEADERS[blob[:4]], 1)[0]
    if header["version"] != _TILE_VERSION:
        raise MapError(f"{place} has version {header['version']}, not {_TILE_VERSION}")
    return header


def _parse(header: Record, blob: bytes, place: str) -> _Tile:
    order = header.dtype["version"].byteorder
    counts = [int(header[section]) for section in _Tile._fields]
    for link in "V12", "V16":
        kinds = "3f4", _POLY, link, _DETAIL, "3f4", "4u1", "V16", _CONNECTION
        dtypes = [np.dtype(kind).newbyteorder(order) for kind in kinds]
        sizes = [dtype.itemsize * count for dtype, count in zip(dtypes, counts, strict=True)]
        *starts, end = np.cumsum([_HEADER.itemsize, *sizes]).tolist()
        if end == len(blob):
            sections = zip(dtypes, counts, starts, strict=True)
            tile = _Tile(*(np.frombuffer(blob, *section) for section in sections))
            if not _is_sound(header, tile):
                raise MapError(f"{place} is damaged: it has an index or a size out of range")
            return tile
    raise MapError(f"{place} is cut short or damaged, or has more than 6 vertices to a polygon")


def _is_sound(header: Record, tile: _Tile) -> bool:
    sizes = np.array([header["radius"], header["climb"], *tile.connections["radius"]])
    details = tile.details
    return bool(
        ((sizes >= 0) & (sizes < 1e4)).all()
        and (tile.polys["size"] <= 6).all()
        and (tile.connections["poly"] < len(tile.polys)).all()
        and (details["first"].astype(int) + details["triangles"] <= len(tile.triangles)).all()
        and len(details) <= len(tile.polys)
    )


def _is_ground(tile: _Tile) -> Array:
    """Each off-mesh connection has a polygon too, of another type."""
    ground: Array = tile.polys["type_and_area"] >> 6 == 0
    return ground


def _faces(tile: _Tile, enabled: Array, vertices: Array) -> Iterator[Face]:
    """The ground polygons, or on uneven ground the triangles that follow it."""
    corners, sizes = tile.polys["corners"].tolist(), tile.polys["size"].tolist()
    details, points = tile.details.tolist(), vertices.tolist()
    for poly in np.flatnonzero(enabled & _is_ground(tile)).tolist():
        face = corners[poly][: sizes[poly]]
        first_vertex, first, count, triangles = details[poly] if poly < len(details) else (0,) * 4
        extra = range(len(tile.vertices) + first_vertex, len(tile.vertices) + first_vertex + count)
        ring = [points[n] for n in face if n < len(points)]
        if any(_off_surface(ring, point) > _RELIEF for point in points[extra.start : extra.stop]):
            # An index past the end becomes -1, which is refused with the polygon.
            numbers = np.array([*face, *extra, -1])
            yield from numbers.take(tile.triangles[first:][:triangles, :3], mode="clip").tolist()
        else:
            yield face


def _off_surface(ring: list[list[float]], point: list[float]) -> float:
    """How far a point is above or below the triangle of a polygon's fan that it is most within."""
    best = (-math.inf, 0.0)
    for b, c in pairwise(ring[1:]):
        (bx, by, bz), (cx, cy, cz), (x, y, z) = (
            [p - a for p, a in zip(at, ring[0], strict=True)] for at in (b, c, point)
        )
        if twice_area := bx * cz - bz * cx:
            u, v = (x * cz - z * cx) / twice_area, (bx * z - bz * x) / twice_area
            best = max(best, (min(u, v, 1 - u - v), abs(y - u * by - v * cy)))
    return best[1]
