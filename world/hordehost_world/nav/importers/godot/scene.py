"""A Godot scene as a tree, with the scenes that it instances, and where each node stands."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.importers.godot.text import File, Section, Value, count_polygons
from hordehost_world.nav.importers.source import read_bytes, read_text, require_counts

REGIONS_3D = {"NavigationRegion3D", "NavigationMeshInstance"}
REGIONS_2D = {"NavigationRegion2D", "NavigationPolygonInstance"}
LINKS = {"NavigationLink3D", "NavigationLink2D"}
MARKERS = {"Marker3D", "Marker2D", "Position3D", "Position2D"}
NESTING_MAX = 64
NODES_MAX = 200_000

_OF_INTEREST = REGIONS_3D | REGIONS_2D | LINKS | MARKERS
_PLACELESS = {"Node", "CanvasLayer", "Viewport", "SubViewport", "WorldEnvironment"}
"""Their children are placed in the world, whatever is above them."""


@dataclass
class Node:
    """Instances share their scene's nodes, so a node is copied before it is changed."""

    type: str = ""
    properties: dict[str, Value] = field(default_factory=dict)
    children: dict[str, "Node"] = field(default_factory=dict)

    def copy(self) -> "Node":
        return replace(self, properties=dict(self.properties), children=dict(self.children))

    def flag(self, name: str, default: bool) -> bool:
        return self.properties[name].text == "true" if name in self.properties else default

    @cached_property
    def types(self) -> frozenset[str]:
        """Those of interest, here and below."""
        own = frozenset({self.type} & _OF_INTEREST)
        return own.union(*(child.types for child in self.children.values()))

    @cached_property
    def counts(self) -> tuple[int, int]:
        """How many nodes a walk from here visits, and how many of those are links."""
        below = [child.counts for child in self.children.values() if child.types]
        is_link = self.type in LINKS and self.flag("enabled", True)
        return 1 + sum(nodes for nodes, _ in below), is_link + sum(links for _, links in below)


class Project:
    """The files that one scene draws on, each read once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: dict[Path, File] = {}
        self._scenes: dict[Path, Node] = {}
        self.models = 0
        """How many instances are of imported models, whose contents are not read."""
        self.missing: dict[str, None] = {}
        """Instanced scenes that were not found. Most are props, which is no reason to refuse."""

    def file(self, path: Path) -> File:
        if path not in self._files:
            self._files[path] = _read(path)
        return self._files[path]

    def find(self, value: Value) -> Path | None:
        """The file that an `ExtResource` names."""
        name, folder = value.reference().get("path"), value.file.path.absolute().parent
        roots = [folder, *folder.parents] if name.startswith("res://") else [folder]
        name = name.removeprefix("res://")
        if projects := [root for root in roots if (root / "project.godot").exists()]:
            candidates = [projects[0] / name]
        else:
            # A level that was copied out of its project, with or without its folders.
            candidates = [*(root / name for root in roots), folder / Path(name).name]
        try:
            return next((path.resolve() for path in candidates if path.is_file()), None)
        except OSError:
            return None

    def walk(self, flat: bool) -> Iterator[tuple[tuple[str, ...], Node, Array]]:
        """The nodes of interest and their ancestors, each with its path and global transform."""
        top = next(_nodes(self.file(self._path))).get("name")
        pending: list[tuple[tuple[str, ...], Node, Array]] = [((top,), self.root, np.eye(4))]
        _require_few(self._path, *self.root.counts)
        while pending:
            names, node, outer = pending.pop()
            if node.type in _PLACELESS or node.flag("top_level", False):
                outer = np.eye(4)
            matrix = outer @ (_transform_2d(node) if flat else _transform_3d(node))
            yield names, node, matrix
            children = reversed(node.children.items())
            pending += (((*names, name), child, matrix) for name, child in children if child.types)

    @cached_property
    def root(self) -> Node:
        return self._tree(self._path, 0)

    def _tree(self, path: Path, depth: int) -> Node:
        if depth > NESTING_MAX:
            raise MapError(f"{path}: instances itself, or is nested over {NESTING_MAX} scenes deep")
        own: dict[tuple[str, ...], Node] = {}
        for section in _nodes(self.file(path)):
            parent = [name for name in section.get("parent").split("/") if name not in ("", ".")]
            names = (*parent, section.get("name")) if own else ()
            if len(names) > NESTING_MAX:
                raise MapError(f"{path}: has nodes nested over {NESTING_MAX} deep")
            base = self._instanced(section, depth) if "instance" in section.attributes else None
            node = _claim(own, names, base)
            node.type = section.get("type") or node.type
            node.properties |= section.properties
        if not own:
            raise MapError(f"{path}: has no nodes")
        if depth and not own[()].types & (REGIONS_3D | REGIONS_2D):
            # Markers in a prop or a character, such as a gun's muzzle, are not places in the level.
            for names, node in own.items():
                if names and node.type in MARKERS:
                    node.type = ""
                vars(node).pop("types", None)
        _ = own[()].counts  # Scene by scene, so that working it out never recurses far.
        return own[()]

    def _instanced(self, section: Section, depth: int) -> Node | None:
        value = section.attributes["instance"]
        name = value.reference().get("path")
        if not name.endswith((".tscn", ".escn", ".scn")):
            self.models += 1
            return None
        if (path := self.find(value)) is None or path.suffix == ".scn":
            self.missing[name] = None
            return None
        if path not in self._scenes:
            self._scenes[path] = self._tree(path, depth + 1)
        return self._scenes[path]


def _read(path: Path) -> File:
    if read_bytes(path, 4) in (b"RSRC", b"RSCC"):
        raise MapError(
            f"{path}: is in Godot's binary format; open it in the editor, choose Save As, and "
            "end the name in .tres (a resource) or .tscn (a scene)"
        )
    text = read_text(path)
    require_counts(path, count_polygons(text))
    types = Counter(re.findall(r' type="((?:Navigation|Marker|Position)\w+)" parent=', text))
    _require_few(
        path, sum(types[name] for name in _OF_INTEREST), sum(types[name] for name in LINKS)
    )
    return File(path, text)


def _require_few(path: Path, nodes: int, links: int) -> None:
    require_counts(path, links=links)
    if nodes > NODES_MAX:
        raise MapError(f"{path}: has more than {NODES_MAX:,} navigation nodes and markers")


def _nodes(file: File) -> Iterator[Section]:
    return (section for section in file.sections if section.tag == "node")


def _claim(own: dict[tuple[str, ...], Node], names: tuple[str, ...], base: Node | None) -> Node:
    """This scene's own copy of the node at a path."""
    if names not in own:
        siblings = _claim(own, names[:-1], None).children if names else {}
        name = names[-1] if names else ""
        own[names] = siblings[name] = (base or siblings.get(name) or Node()).copy()
    return own[names]


def _numbers(node: Node, name: str, default: list[float]) -> Array:
    value = node.properties.get(name)
    return value.numbers(len(default)) if value else np.array(default)


def _angles(node: Node, count: int) -> Array:
    degrees = _numbers(node, "rotation_degrees", [0.0] * count)
    return _numbers(node, "rotation", np.radians(degrees).tolist())


def _is_of_other_space(node: Node, constructor: str) -> bool:
    placed = (node.properties.get(name) for name in ("position", "scale"))
    return any(value and not value.text.startswith(constructor) for value in placed)


def _transform_3d(node: Node) -> Array:
    """The editor writes `transform`, but the engine also takes its parts."""
    matrix = np.eye(4)
    if "transform" in node.properties:
        numbers = node.properties["transform"].numbers(12)
        matrix[:3, :3], matrix[:3, 3] = numbers[:9].reshape(3, 3), numbers[9:]
    elif not _is_of_other_space(node, "Vector3"):
        angles = _angles(node, 3)
        for axis in 1, 0, 2:
            matrix = matrix @ _turn((axis + 1) % 3, (axis + 2) % 3, angles[axis])
        matrix[:3, :3] *= _numbers(node, "scale", [1, 1, 1])
        origin = _numbers(node, "translation", [0, 0, 0]).tolist()
        matrix[:3, 3] = _numbers(node, "position", origin)
    return matrix


def _transform_2d(node: Node) -> Array:
    """In the plane of x and z."""
    matrix = np.eye(4)
    if "transform" in node.properties:
        matrix[np.ix_([0, 2], [0, 2, 3])] = node.properties["transform"].numbers(6).reshape(3, 2).T
    elif not _is_of_other_space(node, "Vector2"):
        [angle], [skew] = _angles(node, 1), _numbers(node, "skew", [0])
        wide, tall = _numbers(node, "scale", [1, 1])
        matrix[:, 0] = _turn(0, 2, angle)[:, 0] * wide
        matrix[:, 2] = _turn(0, 2, angle + skew)[:, 2] * tall
        matrix[[0, 2], 3] = _numbers(node, "position", [0, 0])
    return matrix


def _turn(first: int, second: int, angle: float) -> Array:
    """A rotation from one axis toward another."""
    matrix = np.eye(4)
    cos, sin = (math.cos(angle), math.sin(angle)) if math.isfinite(angle) else (math.nan,) * 2
    matrix[np.ix_([first, second], [first, second])] = [[cos, -sin], [sin, cos]]
    return matrix
