"""Which level a match is in, and where it is going. `scripting/travel.py` takes it there."""

from dataclasses import dataclass, field
from typing import Any

from hordehost_director.core.timeline import NEVER


@dataclass
class TravelOrder:
    level: str
    seed: int
    args: dict[str, Any]
    """This and the seed are for the level's generator, if it has one."""
    fresh: bool = False
    """Players start anew."""


@dataclass(slots=True)
class TravelState:
    level: str = ""
    """Empty until the match has travelled."""
    map: str | None = None
    """The hash of the level as it was generated."""
    visit: int = 0
    arrived_tick: int = 0
    order: TravelOrder | None = None
    awaits_map: bool = False
    """The host is to generate the order's map, and then give the command `MapBuilt`."""
    paused_tick: int = 0
    loading_ends_tick: int = NEVER
    published: list[Any] = field(default_factory=list)
    """The `travel_changed` that clients have."""
