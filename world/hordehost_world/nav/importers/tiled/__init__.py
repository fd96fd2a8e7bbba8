"""Tiled maps. They hold no navmesh, so one is made from what the settings call floor and wall."""

from pathlib import Path

from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import MapSource, refusing_damage


def read(path: Path, options: MapOptions) -> MapSource:
    from hordehost_world.nav.importers.tiled.files import TiledFile
    from hordehost_world.nav.importers.tiled.walkable import WalkableArea

    with refusing_damage(path, "a Tiled map"):
        return WalkableArea(TiledFile(path), options).source()
