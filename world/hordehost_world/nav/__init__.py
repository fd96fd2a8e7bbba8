"""The navmesh: where bodies may stand, and the ways between those places."""

from hordehost_world.nav.doors import Door
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.importers import (
    Imported,
    MapOptions,
    from_outline,
    import_map,
    load_map,
    load_triangles,
)
from hordehost_world.nav.level import Level
from hordehost_world.nav.links import Link
from hordehost_world.nav.mesh import NavMesh, Route, Spot

__all__ = [
    "Door",
    "Ground",
    "Imported",
    "Level",
    "Link",
    "MapError",
    "MapOptions",
    "NavMesh",
    "Route",
    "Spot",
    "from_outline",
    "import_map",
    "load_map",
    "load_triangles",
]
