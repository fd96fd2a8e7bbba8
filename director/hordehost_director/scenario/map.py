"""Where a scenario's navmesh comes from."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.fields import Coordinate, Settings

if TYPE_CHECKING:
    from hordehost_world.nav import NavMesh

Ring = Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=3, max_length=10_000)]


class Map(Settings):
    """A navmesh file, or an outline with obstacles. A bare string is the `file`."""

    file: str | None = None
    """A path relative to the scenario."""
    outline: Ring | None = None
    """The corners of flat, walkable ground, as [x, z]."""
    obstacles: list[Ring] = Field([], max_length=10_000)
    """Outlines to cut out of that ground."""
    fit: bool = False
    """Move the start to the middle of the largest island, and all other places along with it."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"file": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.file is None) == (self.outline is None):
            raise ValueError("needs either `file` or `outline`")
        if self.file and self.obstacles:
            raise ValueError("`obstacles` go with an `outline`, not with a `file`")
        return self

    def build(self, folder: Path) -> "NavMesh":
        from hordehost_world import nav

        if self.file is not None:
            return nav.load_map(folder / self.file)
        assert self.outline is not None
        return nav.from_outline(self.outline, self.obstacles)
