"""Navmeshes from files and from outlines.

A reader finds a file's faces, links and markers. The steps from there to a mesh are shared.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.bake import Bake
from hordehost_world.nav.faces import (
    COORDINATE_MAX_M,
    MapError,
    clean_faces,
    pack,
    selected,
    triangulate,
)
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.importers import detour, gltf, godot, obj, tiled
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.signatures import DETOUR_MAGICS
from hordehost_world.nav.importers.source import MapSource, as_point, read_bytes, require_counts
from hordehost_world.nav.importers.validation import require_navmesh
from hordehost_world.nav.links import OffMeshLink, Point
from hordehost_world.nav.mesh import NavMesh
from hordehost_world.nav.seams import SeamLimits, join_seams
from hordehost_world.nav.steps import find_risers

USUAL_RADIUS_M = 0.5
"""What Unity and Godot bake for, unless told otherwise."""
MARKERS_MAX = 2048
MARKER_NAME_MAX = 56


class _Format(NamedTuple):
    name: str
    suffixes: str
    read: Callable[[Path, MapOptions], MapSource]
    settings: str
    """Those that it takes, beside the ones that all do."""


_TILED_SETTINGS = "walkable blocking blocking_property tile_shapes wall_layers"
_DETOUR = _Format("Detour", ".bin .navmesh", detour.read, "disabled_flags")
_FORMATS = (
    _Format("OBJ", ".obj", obj.read, "walkable ignore_walls"),
    _Format("glTF", ".gltf .glb", gltf.read, "walkable ignore_walls"),
    _Format("Godot", ".tscn .tres .escn .res .scn", godot.read, "walkable"),
    _DETOUR,
    _Format("Tiled", ".tmx .tmj .json", tiled.read, _TILED_SETTINGS),
)
_DEFAULTS = MapOptions()


class Imported(NamedTuple):
    """What a file holds, in metres with y up, and how it was read."""

    polygons: Polygons
    links: list[OffMeshLink]
    markers: dict[str, Point]
    baked_radius_m: float
    unjoined: Polygons
    """The polygons before their seams were joined."""
    faces: Polygons
    """As the file has them, upright ones included."""
    upright: Array
    """Which of those are upright."""
    riser_m: float
    """The highest riser that was joined."""
    polygons_read: int
    scale: float
    axes: list[str]
    """The file's axes that became x, y and z. A 2D file has 0 for y."""
    notes: list[str]
    bakes: list[Bake]

    def mesh(self, links: Sequence[OffMeshLink] = ()) -> NavMesh:
        return NavMesh(self.polygons, [*self.links, *links], self.markers, self.baked_radius_m)

    def place(self, point: Array) -> str:
        """A point of the mesh in the file's own axes and units, for its author to find."""
        values = {
            axis[-1]: round(value / self.scale * (-1 if axis[0] == "-" else 1), 2) + 0.0
            for axis, value in zip(self.axes, point.tolist(), strict=True)
        }
        return f"({', '.join(f'{values[axis]:.10g}' for axis in 'xyz' if axis in values)})"


def load_map(
    path: Path, options: MapOptions = _DEFAULTS, links: Sequence[OffMeshLink] = ()
) -> NavMesh:
    """Read the navmesh in a file, whose suffix names its format, and add `links` to its own."""
    return import_map(path, options).mesh(links)


def import_map(path: Path, options: MapOptions = _DEFAULTS) -> Imported:
    source, options, vertices = _read(path, options)
    require_counts(path, links=len(source.links))
    scale = options.scale or 1.0
    raw, count = pack(vertices, source.faces), source.polygon_count or len(source.faces)
    source.faces.clear()  # As lists they are most of the memory in use.
    require_navmesh(source, raw, options)
    limits = _seam_limits(source, vertices, options)
    riser_m = limits.rise_m(has_riser=True)
    faces, upright = find_risers(raw, riser_m)
    numbers = np.flatnonzero(~upright)
    unjoined = selected(faces, ~upright)
    if len(numbers):
        unjoined = clean_faces(unjoined, lambda face: source.where(numbers[face]))
    try:
        risers = selected(faces, upright)
        polygons = join_seams(unjoined, risers, limits) if len(unjoined.sizes) else unjoined
    except MapError as error:
        raise MapError(f"{path}: {error}") from None
    if not len(polygons.sizes):
        raise MapError(f"{path}: no face covers any ground; check `scale` and `up`")
    if len(source.markers) > MARKERS_MAX:
        # A name on every tree is no reason to refuse the ground.
        source.notes.append(f"only the first {MARKERS_MAX:,} markers are read")
        del source.markers[MARKERS_MAX:]

    def place(point: Point) -> Point:
        return as_point(_in_range(path, options.to_world(np.array(point)))[0])

    links = [
        link._replace(start=place(link.start), end=place(link.end), radius=link.radius * scale)
        for link in source.links
    ]
    markers = _named_apart((name, place(at)) for name, at in source.markers)
    radius_m = options.baked_radius
    if radius_m is None:
        radius_m = USUAL_RADIUS_M if source.baked_radius is None else source.baked_radius * scale
    axes = options.axes
    if source.flat:
        axes = [axes[0], "0", axes[2].replace("z", "y")]
    return Imported(
        polygons,
        links,
        markers,
        radius_m,
        unjoined,
        faces,
        upright,
        riser_m,
        count,
        scale,
        axes,
        source.notes,
        [bake.scaled(scale) for bake in source.bakes],
    )


def load_triangles(path: Path, options: MapOptions = _DEFAULTS) -> Array:
    """Any geometry, walls and all, as an array of [triangle, corner, axis] in metres, y up.

    Of `options`, only the scale and the axes apply.
    """
    source, _, vertices = _read(path, MapOptions(options.scale, options.up, options.mirror))
    if source.declared:
        raise MapError(f"{path}: is a navmesh; export the level's geometry as OBJ or glTF")
    plain = np.array([face for face in source.faces if len(face) == 3], int).reshape(-1, 3)
    others = (_triangulated(vertices[face]) for face in source.faces if len(face) > 3)
    return np.concatenate([vertices[plain], *others])


def _triangulated(corners: Array) -> Array:
    """A face may be concave, like a wall with a doorway, which a fan would close."""
    edges = np.roll(corners, -1, axis=0) - corners
    turns = np.cross(edges, np.roll(edges, -1, axis=0))
    normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
    if (turns @ normal < 0).any():
        import shapely

        axes = np.argsort(np.abs(normal))  # The one that it faces most becomes the height.
        if (face := shapely.Polygon(corners[:, axes])).is_valid:
            return triangulate(face, include_z=True)[:, :, np.argsort(axes)]
    return corners[[(0, n, n + 1) for n in range(1, len(corners) - 1)], :]


def _read(path: Path, options: MapOptions) -> tuple[MapSource, MapOptions, Array]:
    """The file, the options with its format's scale filled in, and its vertices in the world."""
    kind = _format(path)
    for setting in dict.fromkeys(word for other in _FORMATS for word in other.settings.split()):
        given = getattr(options, setting)
        if given not in (getattr(_DEFAULTS, setting), []) and setting not in kind.settings.split():
            raise MapError(f"{path}: `{setting}` does not apply to {kind.name} files")
    # Damaged numbers overflow on their way to the checks that refuse them.
    with np.errstate(all="ignore"):
        source = kind.read(path, options)
        if not source.faces:
            raise MapError(f"{path}: has no walkable ground")
        if source.flat and options.up not in (None, "y"):
            raise MapError(f"{path}: `up` does not apply to a 2D map")
        options = replace(options, scale=options.scale or source.scale)
        return source, options, _in_range(path, options.to_world(np.vstack(source.blocks)))


def _format(path: Path) -> _Format:
    head = read_bytes(path, 4)
    for kind in _FORMATS:
        if path.suffix.lower() in kind.suffixes.split():
            return kind
    # Detour's files have no customary suffix.
    if head in DETOUR_MAGICS:
        return _DETOUR
    known = "; ".join(f"{kind.name} ({kind.suffixes})" for kind in _FORMATS)
    raise MapError(f"{path}: not a known kind of map; export one of: {known}")


def _in_range(path: Path, points: Array) -> Array:
    if (far := ~(np.abs(points) <= COORDINATE_MAX_M).all(axis=1)).any():
        raise MapError(
            f"{path}: {as_point(points[far][0])} is not within {COORDINATE_MAX_M:,.0f} m of the "
            "origin; if the file is not in metres, set `scale`"
        )
    return points


def _seam_limits(source: MapSource, vertices: Array, options: MapOptions) -> SeamLimits:
    scale = options.scale or 1.0
    limits = SeamLimits(source.step * scale, options.step_height)
    if not source.gap or len(source.blocks) == 1:
        return limits
    parts = np.repeat(np.arange(len(source.blocks)), [len(block) for block in source.blocks])
    part_at = dict(zip(map(as_point, vertices.tolist()), parts.tolist(), strict=True))
    return limits._replace(gap_m=source.gap * scale, parts=part_at)


def _named_apart(markers: Iterable[tuple[str, Point]]) -> dict[str, Point]:
    """Markers that share a name are numbered, from NAME_1."""
    cut = [(name[:MARKER_NAME_MAX], at) for name, at in markers]
    counts, numbers = Counter(name for name, _ in cut), Counter[str]()
    named = {}
    for stem, at in cut:
        name = stem
        while counts[name] > (name == stem):
            numbers[stem] += 1
            name = f"{stem}_{numbers[stem]}"
        named[name] = at
    return named
