"""Navmeshes from files and from outlines. An importer finds faces; `faces.tidy` does the rest."""

from collections.abc import Callable
from pathlib import Path

from hordehost_world.nav.faces import MapError
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.importers.obj import read_obj
from hordehost_world.nav.importers.outline import from_outline
from hordehost_world.nav.mesh import NavMesh

__all__ = ["from_outline", "load_map"]

FILE_BYTES_MAX = 256 << 20

_READERS: dict[str, Callable[[Path], Polygons]] = {".obj": read_obj}


def load_map(path: Path) -> NavMesh:
    """Read the navmesh in a file, whose suffix names its format."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise MapError(f"{path}: not a known kind of map; use one of: {', '.join(_READERS)}")
    try:
        if path.stat().st_size > FILE_BYTES_MAX:
            raise MapError(f"{path}: a map may be at most {FILE_BYTES_MAX >> 20} MB")
        polygons = reader(path)
    except OSError as error:
        raise MapError(f"{path}: {error.strerror}") from error
    if not len(polygons.sizes):
        raise MapError(f"{path}: no face covers any ground; export the navmesh with y up")
    return NavMesh(polygons)
