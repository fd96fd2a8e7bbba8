"""Where a scenario's navmesh comes from."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.fields import Coordinate, Metres, Number, Point, Settings

if TYPE_CHECKING:
    from hordehost_world.nav import MapOptions, NavMesh

Ring = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=3, max_length=10_000)]


class Link(Settings):
    """A way for enemies between two places that the ground does not join."""

    start: Point
    """[x, y, z], in metres."""
    end: Point
    """[x, y, z], in metres."""
    two_way: bool | None = None
    """Whether it also leads back. Default: yes, unless it is a drop."""
    kind: Literal["jump", "drop", "ladder"] = "jump"
    """Clients get it, to choose an animation."""
    radius: Metres = 1.0
    """How far from the navmesh an end may be."""

    @property
    def leads_back(self) -> bool:
        return self.kind != "drop" if self.two_way is None else self.two_way


class Map(Settings):
    """A navmesh file, or an outline with obstacles. A bare string is the `file`."""

    short_form = "file"

    file: str | None = None
    """A path relative to the scenario."""
    outline: Ring | None = None
    """The corners of flat, walkable ground, as [x, z]."""
    obstacles: list[Ring] = Field([], max_length=10_000)
    """Outlines to cut out of that ground."""
    scale: Annotated[Number, Field(ge=1e-6, le=1e6)] | None = None
    """Metres for each of the file's units."""
    up: Literal["y", "z", "-z"] | None = None
    """The file's axis that points up. Default: y."""
    mirror: Literal["x", "z"] | None = None
    """An axis to negate, if the file's handedness is not the engine's."""
    baked_radius: Metres | None = None
    """The body radius that the navmesh was baked for, in metres. Default: what the file says."""
    links: list[Link] = Field([], max_length=10_000)
    """Off-mesh links, beside those in the file."""
    fit: bool = False
    """Move the start to the middle of the largest island, and all other places along with it."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.file is None) == (self.outline is None):
            raise ValueError("needs either `file` or `outline`")
        if self.file and self.obstacles:
            raise ValueError("`obstacles` go with an `outline`, not with a `file`")
        return self

    @property
    def options(self) -> "MapOptions":
        from hordehost_world.nav import MapOptions

        return MapOptions(**self.model_dump(include=set(MapOptions.__annotations__)))

    def build(self, folder: Path) -> "NavMesh":
        from hordehost_world import nav

        links = [nav.Link(k.start, k.end, k.leads_back, k.kind, k.radius) for k in self.links]
        if self.file is not None:
            return nav.load_map(folder / self.file, self.options, links)
        assert self.outline is not None
        return nav.from_outline(self.outline, self.obstacles, 0.0, links, self.baked_radius or 0.0)
