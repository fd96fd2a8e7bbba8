"""Godot 3 and 4: a NavigationMesh or NavigationPolygon, or a scene with regions and links."""

from pathlib import Path

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.bake import GODOT_BAKES, Bake
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.godot import scene
from hordehost_world.nav.importers.godot.scene import REGIONS_2D, REGIONS_3D, Node, Project
from hordehost_world.nav.importers.godot.text import File, Section, Value, count_polygons
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import (
    MapSource,
    as_point,
    engine_link,
    moved,
    require_counts,
    require_names,
)

PIXEL_M = 0.05
"""At this scale, Godot's default agents in 2D (10 px) and in 3D (0.5 m) are the same size."""

_RESOURCES = ("NavigationMesh", "NavigationPolygon")
_MESH_PROPERTIES = ("navigation_mesh", "navmesh", "navigation_polygon", "navpoly")
_BAKE = "select the region in the editor, press Bake, and save"


def read(path: Path, options: MapOptions) -> MapSource:
    project = Project(path)
    file = project.file(path)
    if file.sections[0].tag == "gd_scene":
        return _read_scene(path, project, options)
    require_names(path, "walkable", options.walkable, [])
    source = _source(path, flat=file.sections[0].get("type") == "NavigationPolygon")
    _add_mesh(source, _main_resource(file), np.eye(4), "the resource")
    return source


def _source(path: Path, flat: bool) -> MapSource:
    """The gaps are the engine's default `edge_connection_margin`."""
    return MapSource(path, scale=PIXEL_M, flat=True, gap=1.0) if flat else MapSource(path, gap=0.25)


def _read_scene(path: Path, project: Project, options: MapOptions) -> MapSource:
    source = _source(path, flat=not project.root.types & REGIONS_3D)
    regions, space = (REGIONS_2D, "2D") if source.flat else (REGIONS_3D, "3D")
    known: set[str] = set()
    chosen = []
    for names, node, matrix in project.walk(source.flat) if project.root.types & regions else ():
        if not node.flag("enabled", True):
            continue
        if node.type in regions:
            known.update(names)
            if not options.walkable or set(names) & set(options.walkable):
                chosen.append((node, matrix, f"region {names[-1]!r}"))
        elif node.type in scene.LINKS and node.type.endswith(space):
            start, end = (_link_end(node, end, matrix, source.flat) for end in ("start", "end"))
            two_way = node.flag("bidirectional", True)
            source.links.append(engine_link(start, end, two_way, 1 / source.scale, names[-1]))
        elif node.type in scene.MARKERS and node.type.endswith(space):
            source.markers.append((names[-1], as_point(matrix[:3, 3])))
    _add_regions(source, project, chosen)
    if project.models:
        source.notes.append("imported models are not read, so any navmesh inside one is left out")
    source.notes += (
        f"the instanced scene {name} is missing or binary, so any regions in it are left out"
        for name in project.missing
    )
    require_names(path, "walkable", options.walkable, known)
    if not source.faces:
        advice = f"has no enabled navigation region with a baked mesh; add one, {_BAKE}"
        raise MapError("; ".join([f"{path}: {advice}", *source.notes[:3]]))
    return source


def _add_regions(
    source: MapSource, project: Project, regions: list[tuple[Node, Array, str]]
) -> None:
    """Instances may repeat a mesh many times, so all are counted before any is parsed."""
    meshes, count = [], 0
    for node, matrix, name in regions:
        value = next((node.properties[k] for k in _MESH_PROPERTIES if k in node.properties), None)
        if value is None or value.text == "null":
            source.notes.append(f"{name} has no mesh")
            continue
        meshes.append((resource := _resource(project, value, name), matrix, name))
        if polygons := resource.properties.get("polygons"):
            require_counts(source.path, count := count + count_polygons(polygons.text))
    for mesh in meshes:
        _add_mesh(source, *mesh)


def _resource(project: Project, value: Value, name: str) -> Section:
    resource = value.reference()
    if resource.tag == "ext_resource":
        if (path := project.find(value)) is None:
            raise value.error(
                f"{name} uses {resource.get('path')}, which is not there; keep the scene in its "
                "project, or put that file beside it"
            )
        resource = _main_resource(project.file(path))
    return resource


def _main_resource(file: File) -> Section:
    if (kind := file.sections[0].get("type")) not in _RESOURCES:
        raise MapError(f"{file.path}: holds a {kind or 'scene'}, not a {' or '.join(_RESOURCES)}")
    return file.resources.get(("resource", ""), Section("resource", {}, {}))


def _add_mesh(source: MapSource, resource: Section, matrix: Array, name: str) -> None:
    properties = resource.properties
    faces = properties["polygons"].polygons() if "polygons" in properties else []
    if not faces or "vertices" not in properties:
        raise MapError(f"{source.path}: {name} has no polygons; {_BAKE}")
    source.add(moved(matrix, _points(properties["vertices"], source.flat)), faces, name)
    # Godot leaves out a setting that has its default value.
    radius = 0.5 / source.scale
    if value := properties.get("agent_radius") or properties.get("agent/radius"):
        radius = max(0.0, float(value.numbers(1)[0]))
    source.baked_radius = max(radius, source.baked_radius or 0.0)
    value = properties.get("cell_height") or properties.get("cell/height")
    source.bakes = [Bake(float(value.numbers(1)[0]), 2)] if value else GODOT_BAKES


def _link_end(node: Node, end: str, matrix: Array, flat: bool) -> tuple[float, float, float]:
    value = node.properties.get(f"{end}_position") or node.properties.get(f"{end}_location")
    return as_point(moved(matrix, _points(value, flat, 1) if value else np.zeros((1, 3)))[0])


def _points(value: Value, flat: bool, count: int | None = None) -> Array:
    width = 2 if flat else 3
    numbers = value.numbers(count and count * width)
    if len(numbers) % width:
        raise value.error(f"{len(numbers):,} numbers do not make whole {width}D points")
    return np.insert(numbers.reshape(-1, 2), 1, 0.0, axis=1) if flat else numbers.reshape(-1, 3)
