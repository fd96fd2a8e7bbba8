"""Where a scenario's navmesh comes from."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from hordehost_director.scenario.fields import (
    CommaList,
    Coordinate,
    Label,
    Metres,
    Number,
    Point,
    Settings,
    flag_or_block,
)
from hordehost_world import nav
from hordehost_world.nav.links import LinkKind

Ring = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=3, max_length=10_000)]
NameList = Annotated[list[str], Field(max_length=256), CommaList]


def _in_any_base(value: object) -> object:
    with suppress(ValueError):
        return int(value, 0) if isinstance(value, str) else value
    return value


Mask = Annotated[int, Field(ge=0, le=0xFFFF), BeforeValidator(_in_any_base)]
_FOR_FILES = (
    "scale up mirror bake_offset step_height walkable blocking blocking_property tile_shapes "
    "wall_layers"
)
_FOR_GENERATORS = ("generator", "pieces", "baked_radius", "step_height", "auto_links", "holes")


class Link(Settings):
    """A way for enemies between two places that the ground does not join."""

    start: Point
    """[x, y, z], in metres."""
    end: Point
    """[x, y, z], in metres."""
    two_way: bool | None = None
    """Whether it also leads back. Default: yes, unless it is a drop."""
    kind: LinkKind = "jump"
    """It decides which enemies take it. Clients get it, to choose an animation."""
    radius: Metres = 1.0
    """How far from the navmesh an end may be."""

    @property
    def leads_back(self) -> bool:
        return self.kind != "drop" if self.two_way is None else self.two_way

    @property
    def off_mesh(self) -> nav.OffMeshLink:
        return nav.OffMeshLink(self.start, self.end, self.leads_back, self.kind, self.radius)


class AutoLinks(Settings):
    """The limits within which links are found, in metres. `true` stands for the defaults."""

    jump: Annotated[Metres, Field(le=20)] = 4.0
    """The widest gap in the navmesh that is jumped. 0 finds no jumps."""
    jump_height: Annotated[Metres, Field(le=10)] = 1.0
    """The most by which a jump's ends differ in height."""
    drop: Annotated[Metres, Field(le=200)] = 8.0
    """The deepest drop. 0 finds none."""
    climb: Annotated[Metres, Field(le=200)] = 8.0
    """The highest climb. 0 finds none."""
    vault: Annotated[Metres, Field(le=10)] = 1.2
    """The highest parapet or fence that a climb or a drop goes over, above its higher end."""
    spacing: Annotated[Number, Field(ge=0.5, le=100)] = 1.5
    """The distance between links along an edge."""
    min_saving: Annotated[Metres, Field(le=50)] = 3.0
    """A link must be this much shorter than the walk between its ends."""
    width: Annotated[Number, Field(ge=0.1, le=4)] = 0.6
    """The width that must be clear all along a link."""
    headroom: Annotated[Number, Field(ge=0.5, le=10)] = 1.8
    """The height that must be clear all along a link."""


class _Mesh(Settings):
    """What a map and a piece of one have in common."""

    short_form = "file"

    file: str | None = None
    """A path relative to the scenario."""
    outline: Ring | None = None
    """The corners of flat, walkable ground, as [x, z]."""
    obstacles: list[Ring] = Field([], max_length=10_000)
    """Outlines to cut out of that ground."""
    scale: Annotated[Number, Field(ge=1e-6, le=1e6)] | None = None
    """Metres for each of the file's units. Default: 1, a tile in Tiled, 20 px in Godot 2D."""
    up: Literal["y", "z", "x", "-y", "-z", "-x"] | None = None
    """The file's axis that points up. Default: y."""
    mirror: Literal["x", "z"] | None = None
    """An axis to negate, if the file's handedness is not the engine's."""
    baked_radius: Metres | None = None
    """The body radius that the navmesh was baked for, in metres. Default: what the file says."""
    bake_offset: Annotated[Metres, Field(le=10)] | None = None
    """How far above the floor the navmesh lies, in metres. Default: what its bake leaves."""
    step_height: Annotated[Number, Field(ge=0, le=2)] | None = None
    """The highest step that is walked up, in metres. Default: 0.6 with a riser, 0.25 without."""
    walkable: NameList = []
    """Read only the objects, regions or layers with these names. Default: all."""
    blocking: NameList = []
    """Tiled: the layers, objects and classes of objects or tiles that are walls."""
    blocking_property: str | None = None
    """Tiled: a property that makes a tile or an object a wall."""
    tile_shapes: bool = False
    """Tiled: the shapes in the tiles' collision editor are walls."""
    wall_layers: NameList = []
    """Tiled: the only layers to which `blocking_property` and `tile_shapes` apply. Default: all."""
    disabled_flags: Mask | None = None
    """Detour: leave out polygons with any of these flags. Default: 0x10."""
    ignore_walls: bool = False
    """Accept an OBJ or glTF file that looks like a level's model, and drop its upright faces."""
    markers: NameList = ["*"]
    """Which of the file's markers become spawn points. `*` stands for any text."""
    links: list[Link] = Field([], max_length=10_000)
    """Off-mesh links, beside those in the file."""
    auto_links: Annotated[AutoLinks | None, flag_or_block(AutoLinks)] = None
    """Also find jumps, drops and climbs, from the navmesh's edges and `collision`."""
    collision: str | None = None
    """A file with the level's solid geometry, in the same units and axes. It blocks sight,
    and a navmesh from a file is laid on it."""
    holes: Literal["walls", "pits"] = "walls"
    """What holes in the navmesh are to sight and to flyers, if there is no `collision`."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self._require_one_source()
        return self

    def _require_one_source(self) -> None:
        if (self.file is None) == (self.outline is None):
            raise ValueError("needs either `file` or `outline`")
        if self.file and self.obstacles:
            raise ValueError("`obstacles` go with an `outline`, not with a `file`")
        if self.outline and (given := [n for n in _FOR_FILES.split() if getattr(self, n)]):
            raise ValueError(f"`{given[0]}` goes with a `file`, not with an `outline`")

    @property
    def may_have_markers(self) -> bool:
        return bool(self.file and self.markers) and not str(self.file).lower().endswith(".obj")

    @property
    def options(self) -> nav.MapOptions:
        return nav.MapOptions(**self.model_dump(include=set(nav.MapOptions.__annotations__)))

    def build(self, folder: Path) -> nav.NavMesh:
        return self.with_auto_links(self._as_authored(folder))

    def with_auto_links(self, mesh: nav.NavMesh) -> nav.NavMesh:
        if self.auto_links is None:
            return mesh
        limits = nav.LinkLimits(**{f"{name}_m": value for name, value in self.auto_links})
        return nav.with_auto_links(mesh, limits, self.holes == "pits")

    def _as_authored(self, folder: Path) -> nav.NavMesh:
        links = [link.off_mesh for link in self.links]
        solid = nav.load_triangles(folder / self.collision, self.options) if self.collision else ()
        if self.file is not None:
            imported = nav.import_map(folder / self.file, self.options)
            return nav.mesh_on_floor(imported, links, solid, self.bake_offset)
        assert self.outline is not None
        mesh = nav.from_outline(self.outline, self.obstacles, 0.0, links, self.baked_radius or 0.0)
        return mesh.with_collision(solid) if self.collision else mesh


Width = Annotated[Metres, Field(gt=0)]


class PieceConnector(Settings):
    """A doorway at which a piece is joined to another. A bare [x, y, z] is the `position`."""

    short_form = "position"

    position: Point | None = None
    """The middle of the doorway, where the piece's floor ends. Default: the marker of its name."""
    width: Width | None = None
    """In metres, from wall to wall. Default: the piece's `connector_width`."""
    yaw: Annotated[Number, Field(ge=-360, le=360)] | None = None
    """The heading that leads out, in degrees. Default: that of the nearest edge, rounded."""


def _by_name(value: Any) -> Any:
    is_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
    return {name: {} for name in value} if is_names else value


_Connectors = dict[Label, PieceConnector]


class MapPiece(_Mesh):
    """A navmesh file or an outline that a generator can place. A bare string is the `file`."""

    connectors: Annotated[
        _Connectors,
        Field(max_length=256),
        BeforeValidator(_by_name, json_schema_input_type=list[Label] | _Connectors),
    ] = {}
    """Its doorways by name, or a list of markers. A marker called `connector...` is one too."""
    connector_width: Width = 2.0
    """The width of its doorways, in metres."""
    border: Annotated[Metres, Field(le=5)] | None = None
    """With no connectors: how far its floor may reach beyond its navmesh, in metres.
    Default: `baked_radius` + 0.5, or 0 if that radius is 0."""
    footprint: Ring | None = None
    """The corners of the space that it takes, as [x, z]. Default: taken from its meshes."""


class Map(_Mesh):
    """A navmesh file, an outline with obstacles, or a generator. A bare string is the `file`."""

    generator: str | None = None
    """The name of a function of the rules that [generates the map](generated-maps.md)."""
    pieces: dict[Label, MapPiece] = Field({}, max_length=256)
    """What the generator can place, by name."""
    fit: bool = False
    """Move the start to the middle of the largest island, and all other places along with it."""

    def _require_one_source(self) -> None:
        if self.generator is None:
            if self.pieces:
                raise ValueError("`pieces` need a `generator` to place them")
            return super()._require_one_source()
        for name, field in type(self).model_fields.items():
            if name not in _FOR_GENERATORS and getattr(self, name) != field.default:
                raise ValueError(f"`{name}` does not go with a `generator`")
        return None
