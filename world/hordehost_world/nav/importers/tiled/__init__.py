"""Tiled maps. They hold no navmesh, so one is made from what the settings call floor and wall."""

from pathlib import Path

from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import Source, refusing_damage


def read(path: Path, options: MapOptions) -> Source:
    from hordehost_world.nav.importers.tiled.files import TiledFile
    from hordehost_world.nav.importers.tiled.ground import Survey

    with refusing_damage(path, "a Tiled map"):
        return Survey(TiledFile(path), options).source()
