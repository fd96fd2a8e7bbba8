"""What the settings of all directors have in common."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field

from hordehost_director.scenario.fields import About, KindName, Label, Population, Seed, Whole
from hordehost_director.scenario.spawning import Behavior, Placement
from hordehost_world.nav import NavMesh, Spot


class DirectorSettings(Behavior, Placement):
    """What every director has, whatever its `type`."""

    about: ClassVar[About] = About()
    words: ClassVar[tuple[str, ...]] = ()
    """Its phases, and any other names that its events carry."""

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
        """The points and groups that its orders can name, so that their routes are built."""
        return ()

    def layout(self, mesh: NavMesh, start: Spot, points: Mapping[str, Spot]) -> Any:
        """What it works out from the map, once for all rooms. Clients get any `public` of it."""
        return None
