"""The settings of the `clock` director."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from hordehost_director.directors.budget import Budget
from hordehost_director.directors.fields import Amount, Duration, Pool, Span
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import (
    About,
    KindName,
    Number,
    Population,
    Seconds,
    Settings,
    Whole,
)
from hordehost_director.scenario.spawning import PatternName


def _no_digits(text: str) -> str:
    if any(character.isdigit() for character in text):
        raise ValueError("may hold no digits, so that it cannot be read as a countdown")
    return text


Fleet = Annotated[Whole, Field(ge=0, le=10_000)]


class Recruit(Settings):
    """A kind that a `clock` wave can hold."""

    cost: Annotated[Amount, Field(ge=0.01)] = 1.0
    """How much of a wave's strength one takes."""
    min_strength: Amount = 0.0
    """Weaker waves have none."""


class ClockSettings(DirectorSettings):
    """A long quiet, a warning, an attack, and quiet again once the wave is dead."""

    about = About(
        family="rhythmic",
        description="Quiet, warning, attack, in waves as strong as the party's fleet.",
        tags=["waves", "warning", "fleet", "no-timer"],
        genres=["survival", "tower_defense", "coop"],
    )
    words = ("quiet", "warning", "attack")

    type: Literal["clock"]
    """Which director this is."""
    pattern: PatternName = "ring"
    """Where enemies appear."""
    quiet: Span[Duration] = [45.0, 75.0]
    """Seconds from the end of a wave to the next warning."""
    warning: Duration = 8.0
    """Seconds from the warning to the attack."""
    alert: Annotated[str, Field(max_length=200), AfterValidator(_no_digits)] = "Hostiles inbound"
    """What clients show during a warning. It may hold no digits."""
    throb: Annotated[Number, Field(ge=0.1, le=60)] = 1.2
    """The period of the warning's throb, in seconds."""
    fleet: Fleet | None = None
    """The party's ships, until a `set_fleet` request. Default: one for each player."""
    per_ship: Amount = 2.0
    """The strength that each ship adds to a wave."""
    per_wave: Amount = 0.75
    """The strength that each earlier wave adds."""
    roster: Annotated[dict[KindName, Recruit], Field(min_length=1, max_length=256)] = {
        "chaser": Recruit(),
        "lancer": Recruit(cost=3, min_strength=10),
    }
    """Who a wave can hold, by kind."""
    gap: Seconds = 0.4
    """Seconds between the spawns of a wave."""
    max_alive: Population = 60
    """The most of its enemies alive at once. The rest of a wave waits. 0 is no limit."""
    roamers: Pool = {"chaser": 3.0, "lancer": 1.0}
    """The kinds that come alone during the quiet, with their weights."""
    roam_every: Span[Duration] = [12.0, 24.0]
    """Seconds between them."""
    max_roamers: Population = 3
    """No roamer comes while this many of its enemies are alive. 0 is no roamers."""

    @model_validator(mode="after")
    def _any_wave_has_a_kind(self) -> Self:
        if all(recruit.min_strength for recruit in self.roster.values()):
            raise ValueError("roster needs a kind with no min_strength, for the weakest waves")
        return self

    def strength(self, fleet: int, wave: int) -> float:
        return self.per_ship * fleet + self.per_wave * (wave - 1)

    def compose_wave(self, strength: float) -> dict[str, int]:
        """How many of each kind a wave holds, the most expensive first. It is never empty."""
        costs = {kind: r.cost for kind, r in self.roster.items() if strength >= r.min_strength}
        dearest_first = sorted(costs, key=lambda kind: -costs[kind])
        budget, counts = Budget(strength, strength), {}
        for kind in dearest_first:
            if count := math.floor(budget.spendable / costs[kind]):
                budget.spend(min(count * costs[kind], budget.spendable))
                counts[kind] = count
        return counts or {dearest_first[-1]: 1}
