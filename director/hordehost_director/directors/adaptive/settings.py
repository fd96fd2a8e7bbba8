"""The settings of the `adaptive` director."""

from bisect import bisect_right
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from hordehost_director.core.rng import Stream
from hordehost_director.directors.fields import (
    EVERY_MODIFIER,
    Amount,
    Duration,
    ModifierChoices,
    Share,
    Span,
    in_order,
    over_default,
)
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import (
    About,
    CommaList,
    KindName,
    Metres,
    Seconds,
    Settings,
    Whole,
)
from hordehost_director.scenario.spawning import PatternName

TIERS = ("low", "medium", "high", "critical")
CYCLE = ("recovery", "escalation", "pressure", "peak")

Formation = Literal["circle", "wall", "flank", "hunter_pack"]
Steps = Annotated[Whole, Field(ge=1, le=1000)]


class Intensity(Settings):
    """The one number, from 0 to 1, that drives an `adaptive` director."""

    time_share: Share = 0.7
    """How much of it comes from time."""
    ramp: Duration = 180.0
    """Seconds until time gives all of its share."""
    combo_share: Share = 0.3
    """How much of it comes from the combo multiplier."""
    ease: Seconds = 2.0
    """Seconds in which it covers about two thirds of the way to a new value."""
    tiers: Annotated[list[Share], Field(min_length=3, max_length=3)] = [0.25, 0.5, 0.75]
    """Where the tiers `medium`, `high` and `critical` begin."""

    @model_validator(mode="after")
    def _tiers_rise(self) -> Self:
        in_order(self.tiers, "tiers")
        return self

    def tier(self, intensity: float) -> str:
        return TIERS[bisect_right(self.tiers, intensity)]

    def eased(self, intensity: float, target: float, dt_s: float) -> float:
        # Easing alone would stay just short of a threshold that the target sits on.
        if abs(target - intensity) < 1e-4:
            return target
        return intensity + (target - intensity) * dt_s / max(dt_s, self.ease)


class Combo(Settings):
    """The party's chain of kills."""

    window: Duration = 3.0
    """Seconds without a kill that end the chain."""
    kills_per_step: Steps = 3
    """Kills in a chain for each step of the multiplier."""
    steps: Steps = 4
    """The multiplier stops at 1 plus this, where it gives all of its share of intensity."""


class Breath(Settings):
    """One phase of the `adaptive` cycle. A field that is left out keeps that phase's default."""

    seconds: Duration
    """Its length at intensity 0."""
    regen: Amount
    """Budget earned each second."""
    cap_share: Share
    """How much of the cost cap may be on the field."""


class Unlock(Settings):
    """A kind on the `adaptive` roster. Its price is the kind's `cost`."""

    at: Share = 0.0
    """The intensity from which it can be picked."""
    weight: Annotated[Amount, Field(gt=0)] = 1.0
    """Its chance beside the others that can."""


class Elites(Settings):
    """Modifiers, which add danger and no cost."""

    high: Share = 0.14
    """The chance of an elite in the tier `high`."""
    critical: Share = 0.28
    """The chance in the tier `critical`."""
    second_modifier: Share = 0.25
    """In the tier `critical`, the chance that an elite has two."""
    modifiers: ModifierChoices = EVERY_MODIFIER
    """Those to choose from."""

    def roll(self, tier: str, stream: Stream) -> tuple[str, ...]:
        """The modifiers of one enemy."""
        if stream.random() >= {"high": self.high, "critical": self.critical}.get(tier, 0.0):
            return ()
        left: list[str] = list(dict.fromkeys(self.modifiers))
        twice = tier == "critical" and len(left) > 1 and stream.random() < self.second_modifier
        return tuple(left.pop(stream.below(len(left))) for _ in range(1 + twice))


class MiniBoss(Settings):
    """The fight that a peak can lead to."""

    kind: KindName = "mini_boss"
    """Who it is."""
    first_time: Seconds = 120.0
    """Seconds into the run before there can be one."""
    peak_gap: Annotated[Whole, Field(ge=0, le=1000)] = 3
    """Peaks before the first, and from each to the next. 0 is no mini-boss."""

    def is_due(self, peaks: int, run_s: float) -> bool:
        """`peaks` counts from the last mini-boss."""
        return 0 < self.peak_gap <= peaks and run_s >= self.first_time


class AdaptiveSettings(DirectorSettings):
    """Spends a budget in a cycle of recovery, escalation, pressure and peak."""

    about = About(
        family="reactive",
        description="Breathes between calm and peak, and leans in as time and combos build.",
        tags=["intensity", "combo", "budget", "formations", "elites"],
        genres=["arena", "wave_shooter", "bullet_hell", "survival"],
    )
    words = (*CYCLE, "mini_boss", *TIERS)

    type: Literal["adaptive"]
    """Which director this is."""
    pattern: PatternName = "ring"
    """Where enemies appear. Formations drop around a player, unless it lists `points`."""
    intensity: Intensity = Intensity()
    """How time and combos become intensity."""
    combo: Combo = Combo()
    """How kills become the multiplier."""
    recovery: Breath = Breath(seconds=7, regen=0.1, cap_share=0)
    """The calm. Default: 7 s, 0.1 a second, none of the cap."""
    escalation: Breath = Breath(seconds=12, regen=0.8, cap_share=0.4)
    """A trickle. Default: 12 s, 0.8 a second, 0.4 of the cap."""
    pressure: Breath = Breath(seconds=16, regen=1.8, cap_share=0.6)
    """A thicker one. Default: 16 s, 1.8 a second, 0.6 of the cap."""
    peak: Breath = Breath(seconds=8, regen=12, cap_share=1)
    """One formation. Default: 8 s, 12 a second, all of the cap."""
    tightest: Annotated[Share, Field(gt=0)] = 0.55
    """The share of its length that a phase has at intensity 1."""
    max_budget: Amount = 26.0
    """The most that it can save."""
    cost_cap: Span[Amount] = [5.0, 26.0]
    """The cost that may be on the field, at intensity 0 and at 1."""
    roster: Annotated[dict[KindName, Unlock], Field(min_length=1, max_length=256)] = {
        "hunter": Unlock(),
        "swarm": Unlock(at=0.15, weight=0.9),
        "charger": Unlock(at=0.3, weight=0.7),
        "splitter": Unlock(at=0.5, weight=0.5),
        "orbiter": Unlock(at=0.65, weight=0.6),
    }
    """Who can appear, by kind."""
    formations: Annotated[list[Formation], Field(min_length=1, max_length=16), CommaList] = [
        "circle",
        "wall",
        "flank",
        "hunter_pack",
    ]
    """Each peak takes one at random. A `hunter_pack` is all of the roster's first kind."""
    formation_distance: Annotated[Metres, Field(ge=2)] = 10.0
    """How far from a player a formation drops."""
    elites: Elites = Elites()
    """How often enemies get modifiers."""
    mini_boss: MiniBoss = MiniBoss()
    """When a peak leads to a mini-boss."""

    _phases = field_validator(*CYCLE, mode="before")(over_default)

    def target_intensity(self, run_s: float, multiplier: int) -> float:
        from_time = min(1.0, run_s / self.intensity.ramp) * self.intensity.time_share
        from_combo = min(1.0, (multiplier - 1) / self.combo.steps) * self.intensity.combo_share
        return min(1.0, from_time + from_combo)

    def cost_cap_at(self, intensity: float) -> float:
        least, most = self.cost_cap
        return least + intensity * (most - least)

    def unlocked(self, intensity: float) -> dict[str, float]:
        """The kinds that can be picked, with their weights."""
        return {kind: entry.weight for kind, entry in self.roster.items() if intensity >= entry.at}
