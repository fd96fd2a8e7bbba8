"""A map, or a scenario's map, with its places and whatever is wrong with them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hordehost_director.compiled.places import Places
from hordehost_director.directors.zones.settings import ZonesSettings
from hordehost_director.loading import loader
from hordehost_director.loading.markers import marker_faults, start_markers
from hordehost_director.scenario.document import Faults, dotted, validate
from hordehost_director.scenario.map import Map
from hordehost_world.nav import Imported, NavMesh, import_map
from hordehost_world.nav.importers.islands import island_warnings
from hordehost_world.nav.links import LINK_KINDS, Point


@dataclass
class Inspection:
    mesh: NavMesh
    imported: Imported | None
    """None for an outline."""
    starts: list[Point] = field(default_factory=list)
    points: dict[str, Point] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    """What is wrong with each place, by its name."""
    zones: list[ZonesSettings] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        imported = self.imported
        notes = [*imported.notes, *island_warnings(imported, self.mesh)] if imported else []
        places = (f"{name} {fault}" for name, fault in self.faults.items())
        return [*notes, *places, *self._loose_links()]

    def _loose_links(self) -> Iterator[str]:
        for number in self.loose_links:
            start, end = map(show, self.mesh.links[number][:2])
            yield f"the link from {start} to {end} has an end off the navmesh, and is not used"

    @property
    def loose_links(self) -> list[int]:
        return sorted({*range(len(self.mesh.links))} - {*self.mesh.ground.hops["link"].tolist()})

    @property
    def link_counts(self) -> dict[str, int]:
        """Of each kind that the mesh has."""
        counts = Counter(link.kind for link in self.mesh.links)
        return {kind: counts[kind] for kind in LINK_KINDS if kind in counts}

    def facts(self) -> dict[str, Any]:
        """Areas are in the file's units, to compare with the engine's. Positions are in metres."""
        mesh, imported = self.mesh, self.imported
        scale = imported.scale if imported else 1.0
        joined = imported and imported.unjoined is not imported.polygons
        return {
            "polygons": imported.polygons_read if imported else mesh.polygons,
            "mesh_polygons": mesh.polygons,
            "area": mesh.area / scale**2,
            "area_m2": mesh.area,
            "islands": mesh.islands,
            "islands_before_joining": (
                NavMesh(imported.unjoined) if imported and joined else mesh
            ).islands,
            "island_areas": [area / scale**2 for area in mesh.island_areas],
            "bounds": mesh.bounds,
            "scale": scale,
            "axes": imported.axes if imported else ["x", "y", "z"],
            "baked_radius": mesh.baked_radius_m,
            "links": [link.as_stored() for link in mesh.links],
            "link_counts": self.link_counts,
            "points": self.points,
            "warnings": self.warnings,
            "hash": mesh.hash,
        }


def load_scenario(source: str, settings: Mapping[str, Any]) -> loader.LoadedScenario:
    """With its map read. `settings` beat those of the scenario's own `map`."""
    overrides = [f"map.{name}={json.dumps(value)}" for name, value in settings.items()]
    loaded = loader.load_scenario(source, overrides)
    return loaded._replace(mesh=loaded.navmesh())


def inspect(source: str, settings: Mapping[str, Any]) -> Inspection:
    if not loader.is_map(source):
        return inspect_scenario(load_scenario(source, settings))
    map_ = validate(Map, {"file": source, **settings}, {})
    imported = import_map(Path(source), map_.options)
    mesh = map_.build(Path()) if map_.collision or map_.auto_links else imported.mesh()
    starts = start_markers(mesh, mesh.markers)
    faults = marker_faults(mesh, mesh.markers, starts) if mesh.markers else {}
    return Inspection(mesh, imported, starts, mesh.markers, faults)


def inspect_scenario(loaded: loader.LoadedScenario) -> Inspection:
    """Unlike compiling, this takes places that do not fit, so that they can be seen."""
    scenario, mesh = loaded.scenario, loaded.navmesh()
    settings = scenario.map
    file = settings.file and loaded.document.path.parent / settings.file
    found = Inspection(mesh, import_map(file, settings.options) if file else None)
    try:
        places = Places(scenario, mesh)
        found.starts = [spot[1:] for spot in places.starts]
        found.points = {name: spot[1:] for name, spot in places.points.items()}
    except Faults as error:
        found.starts = scenario.start
        found.points = {name: point.position for name, point in scenario.spawn_points.items()}
        for at, text in error.faults:
            found.faults[str(at[1]) if at[0] == "spawn_points" else dotted(at)] = text
    found.zones = [each for each in scenario.directors if isinstance(each, ZonesSettings)]
    unused = {name: at for name, at in mesh.markers.items() if name not in found.points}
    if unused and not found.faults:
        found.faults = marker_faults(mesh, unused, found.starts)
        found.points |= {name: unused[name] for name in found.faults}
    return found


def show(point: Any) -> str:
    return "(" + ", ".join(f"{value:.2f}" for value in point) + ")"
