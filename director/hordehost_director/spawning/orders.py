"""An enemy that a director wants, and the place that is found for it."""

from dataclasses import dataclass
from typing import NamedTuple

from hordehost_director.compiled.routes import MarchRoute
from hordehost_director.scenario.spawning import Entrance
from hordehost_world.nav import Spot


@dataclass(slots=True)
class Order:
    """One enemy that a director wants. It holds its place in the population until it spawns."""

    kind: str
    wave: int = 0
    point: str | None = None
    look: str | None = None
    health: float = 1.0
    speed: float = 1.0
    damage: float = 1.0
    """These three multiply the kind's figures."""
    due_tick: int = 0
    """It is not placed before this tick."""
    modifiers: tuple[str, ...] = ()
    """Any of `hordehost_protocol.wire.units.MODIFIERS`."""
    group: int = 0
    cost: float = 0.0
    origin: str = "purchase"
    """`spawned` carries these three. `cost` is what was paid, which need not be the kind's."""


class Site(NamedTuple):
    """Where an enemy appears and, if it marches, along what and how far to the side."""

    spot: Spot
    route: MarchRoute | None = None
    lane_m: float = 0.0
    entrance: Entrance | None = None
    """How it enters, if not as its spawner's pattern has it."""
    waypoint: int = 0
    """The spot of its route from which it marches."""
    fallback: str = ""
    """Why it is not the place that was wanted first, if it is not."""
