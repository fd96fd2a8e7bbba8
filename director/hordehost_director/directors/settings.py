"""What the settings of all directors have in common."""

import builtins
from abc import abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field

from hordehost_director.scenario.fields import About, KindName, Label, Population, Seed, Whole
from hordehost_director.spawning.settings import Conduct, Placement

if TYPE_CHECKING:
    from hordehost_director.directors.base import Director


class DirectorSettings(Conduct, Placement):
    """What every director has, whatever its `type`."""

    about: ClassVar[About] = About()

    type: str
    """Which director this is."""
    name: Label
    """Its `spawner` in events. Default: its type."""
    auto_start: bool = True
    """Start with the room, or with each round. Otherwise it waits for a `start` request."""
    in_rounds: bool = True
    """If the scenario has `rounds`, start and reset with them."""
    enemy: KindName = "grunt"
    """The kind for a trickle, and for a `spawn` request that names none."""
    prewarm: Population = 0
    """How many of its first kind the pool holds once it has started."""
    seed: Seed | None = None
    """The seed of its random choices. Default: the room's."""

    priority: Annotated[Whole, Field(ge=-1000, le=1000)] = 0
    """Under a `threat_cap`, room goes first to the spawners with the highest."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("name") is None:
            return {**data, "name": data.get("type")}
        return data

    def ordered_points(self) -> Iterable[str]:
        """The points and groups that its orders can name, so that their routes are laid."""
        return ()

    @staticmethod
    @abstractmethod
    def director_class() -> "builtins.type[Director[Any, Any]]":
        """Imported on demand, so that reading a scenario does not load the kernels."""
