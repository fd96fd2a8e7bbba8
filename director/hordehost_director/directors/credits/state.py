"""All that the `credits` director remembers."""

from dataclasses import dataclass, field

from hordehost_director.core.timeline import NEVER, ThrottledEvent
from hordehost_director.directors.base import Director
from hordehost_director.directors.credits.account import CreditAccount
from hordehost_director.directors.credits.assignments import Assignments
from hordehost_director.directors.credits.composition import EnemyGroup
from hordehost_director.directors.credits.settings import CreditsSettings
from hordehost_director.directors.credits.stages import StageProgress
from hordehost_director.spawning.safe_ring import Footprint
from hordehost_world.nav import Spot


@dataclass
class Arrival:
    """The one group that is pending. Its unborn members are the spawner's orders."""

    group: int
    generation: int
    """Of the bank that paid."""
    expiry_tick: int
    anchors: list[int]
    """Seats, least pressed first. If there is no ground near one, the next has its turn."""
    region: Spot
    """Where it counts as being: at its anchor, until it has a footprint."""
    by_drop: bool
    footprint: Footprint | None = None
    lands_tick: int | None = None
    """Set once its drop is announced."""
    born: int = 0
    failures: int = 0


@dataclass
class Saver:
    """It holds at most one intent, which owns neither credits nor slots."""

    intent: EnemyGroup | None = None
    expiry_tick: int = 0
    owes_ordinary_pass: bool = False
    """An intent was given up, and no ordinary selection has been made since."""


@dataclass
class Stragglers:
    since_ticks: dict[int, int] = field(default_factory=dict)
    """By id, since when each has been far from all players. `NEVER` if it has yet to come near."""


@dataclass
class KeptState:
    """What a restart keeps."""

    groups: int = 0
    birth_tick: int = 0
    """No birth comes before it."""
    stage: ThrottledEvent = field(default_factory=ThrottledEvent)


@dataclass
class CreditsState:
    progress: StageProgress
    account: CreditAccount
    kept: KeptState
    saver: Saver = field(default_factory=Saver)
    arrival: Arrival | None = None
    assignments: Assignments = field(default_factory=Assignments)
    stragglers: Stragglers = field(default_factory=Stragglers)
    entered: str = ""
    """The phase that the bank and the orders were last brought into line with."""
    purchase_tick: int = NEVER
    review_tick: int = 0
    crescendo_tick: int = 0
    """When a crescendo ends."""
    active_s: int = 0
    """How long the run has had players."""


CreditsBase = Director[CreditsSettings, CreditsState]
"""What the director's parts are given: its settings, state and spawner."""
