"""Navmeshes from files and from outlines. An importer finds faces; `faces.tidy` does the rest."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import Face, MapError, tidy
from hordehost_world.nav.importers.obj import read_obj
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.outline import from_outline
from hordehost_world.nav.links import Link
from hordehost_world.nav.mesh import NavMesh

__all__ = ["MapOptions", "from_outline", "load_map", "load_triangles"]

FILE_BYTES_MAX = 256 << 20
USUAL_RADIUS_M = 0.5
"""What Unity and Godot bake for, unless told otherwise."""

_READERS = {".obj": read_obj}
_DEFAULTS = MapOptions()


def load_map(path: Path, options: MapOptions = _DEFAULTS, links: Sequence[Link] = ()) -> NavMesh:
    """Read the navmesh in a file, whose suffix names its format, and add `links` to its own."""
    polygons = tidy(*_read(path, options))
    if not len(polygons.sizes):
        raise MapError(f"{path}: no face covers any ground; export the navmesh with y up")
    radius_m = USUAL_RADIUS_M if options.baked_radius is None else options.baked_radius
    return NavMesh(polygons, links, baked_radius_m=radius_m)


def load_triangles(path: Path, options: MapOptions = _DEFAULTS) -> Array:
    """Any geometry, walls and all, as an array of [triangle, corner, axis] in metres, y up."""
    vertices, faces, _ = _read(path, options)
    fans = [(face[0], *face[n : n + 2]) for face in faces for n in range(1, len(face) - 1)]
    return vertices[np.array(fans)]


def _read(path: Path, options: MapOptions) -> tuple[Array, list[Face], Callable[[int], str]]:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise MapError(f"{path}: not a known kind of map; use one of: {', '.join(_READERS)}")
    try:
        if path.stat().st_size > FILE_BYTES_MAX:
            raise MapError(f"{path}: a map may be at most {FILE_BYTES_MAX >> 20} MB")
        vertices, faces, where = reader(path)
    except OSError as error:
        raise MapError(f"{path}: {error.strerror}") from error
    return options.to_world(vertices), faces, where
