"""The settings of the `credits` director."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.directors.fields import Amount, Share
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import (
    About,
    BlankIsNone,
    CommaList,
    KindName,
    Label,
    Metres,
    Multiplier,
    Number,
    PlaceName,
    Population,
    Seconds,
    Settings,
    Whole,
)
from hordehost_director.scenario.spawning import PatternName, SafeRing
from hordehost_protocol.errors import choices

PHASES = ("exploring", "summoning", "boss", "cleared", "done")
GROUP_MAX = 5
CARDS_MAX = 32

Pair = Annotated[list[KindName], Field(min_length=2, max_length=2), CommaList]
GroupSize = Annotated[Whole, Field(ge=1, le=GROUP_MAX)]


class Card(Settings):
    """A kind that can be bought."""

    cost: Annotated[Whole, Field(ge=1, le=1_000_000)]
    """In credits, for each member."""
    weight: Amount = 1.0
    """How often it is drawn, beside the other cards that are legal."""
    elite: bool = False
    """Whether it is of the elite tier."""
    family: KindName | None = None
    """The kind that it counts as in `specialists`, `exclusions` and `affinities`. Default: its
    own."""
    upgrades: Annotated[list[KindName], Field(max_length=CARDS_MAX), CommaList] = []
    """The elite cards that may replace one member of its single-type group, if in the pool."""
    elite_chance: Share = 0.25
    """How often such a group gets that elite."""


class Template(Settings):
    """An authored group. A bare list is the `members`."""

    short_form = "members"

    members: Annotated[list[KindName], Field(min_length=1, max_length=GROUP_MAX), CommaList]
    """Cards, in the order of their births."""
    weight: Amount = 1.0
    """How often it is drawn, beside the other templates that are legal."""


class Modes(Settings):
    """How often each way of composing a group is drawn."""

    single: Amount = 1.0
    """One to five of one card."""
    template: Amount = 0.0
    """One of the `templates`. It is never drawn if there are none."""
    procedural: Amount = 0.0
    """A mix of cards from the pool."""


class Affinity(Settings):
    """Makes one family more or less likely in a procedural group that has another."""

    given: KindName
    """The family that is in the group. It counts once, however many there are."""
    then: KindName
    """The family whose weight changes."""
    times: Annotated[Number, Field(ge=0.001, le=1000)]
    """Multiplies that weight."""


class Profile(Settings):
    """What is earned and bought during exploration."""

    income: Amount = 4.5
    """Credits a second, before difficulty, party size, stage and time."""
    ceiling: Amount = 100.0
    """The most that the bank holds."""
    initial: Amount = 5.0
    """What the bank opens with."""
    interval: Annotated[Seconds, Field(ge=0.25)] = 6.0
    """Seconds between opportunities to buy."""
    limit: Population | None = None
    """Lowers `population_limit` while this profile is in force."""
    saving_chance: Share = 0.25
    """How often an opportunity looks for a group to save for."""
    saving_lifetime: Seconds = 12.0
    """Seconds for which it may save."""
    modes: Modes = Modes()
    """The weights of the three ways to compose a group."""
    pool: dict[KindName, Amount] = Field({}, max_length=CARDS_MAX)
    """The cards that it draws from, with their weights. Default: all, at their own weights."""
    templates: dict[Label, Template] = Field({}, max_length=64)
    """Authored groups, by name."""
    min_size: GroupSize = 2
    """The fewest members of a procedural group."""
    max_size: GroupSize = GROUP_MAX
    """The most members of any group."""
    exclusions: Annotated[list[Pair], Field(max_length=1024)] = []
    """Pairs of families that are never in one procedural group."""
    affinities: Annotated[list[Affinity], Field(max_length=1024)] = []
    """Preferences within a procedural group."""
    drop_chance: Share = 0.0
    """How often a group of two or more comes by transport."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.initial > self.ceiling:
            raise ValueError("initial is more than ceiling")
        if self.modes.procedural and self.min_size > self.max_size:
            raise ValueError("min_size is more than max_size")
        if not (self.modes.single or self.modes.procedural or self.template_weight):
            raise ValueError("no mode can be drawn; give one a weight, or add templates")
        return self

    @property
    def template_weight(self) -> float:
        return self.modes.template if self.templates else 0.0


class Reinforcements(Profile):
    """What is earned and bought while the boss lives. It owes nothing to exploration."""

    income: Amount = 3.0
    """Credits a second, before difficulty, party size, stage and time."""
    ceiling: Amount = 60.0
    """The most that the bank holds."""
    initial: Amount = 0.0
    """What the bank opens with, once, at the boss's birth."""
    interval: Annotated[Seconds, Field(ge=0.25)] = 8.0
    """Seconds between opportunities to buy."""
    limit: Population | None = 12
    """Lowers `population_limit` while this profile is in force."""
    modes: Modes = Modes(single=1, template=1, procedural=1)
    """The weights of the three ways to compose a group. Default: 1 each."""


class Boss(Settings):
    """The fight that ends a stage."""

    kind: KindName = "boss"
    """Which kind it is."""
    kills: Annotated[Whole, Field(ge=0, le=1_000_000)] = 40
    """It comes after this many kills of bought enemies and their children. 0 is never."""
    point: Annotated[PlaceName | None, BlankIsNone] = None
    """The spawn point near which it appears. Default: the spawner's `position`."""
    radius: Annotated[Metres, Field(ge=0.5)] = 15.0
    """How far from there it may appear."""
    keep_away: Annotated[Metres, Field(ge=1)] = 6.0
    """Its least distance from every living player."""
    reinforcements: Reinforcements = Reinforcements()
    """The profile that starts at its birth."""


class Pursuit(Settings):
    """How groups follow a party that splits or moves on."""

    split_distance: Annotated[Metres, Field(ge=1)] = 25.0
    """Players within this distance of each other are one part of the party."""
    assignment_time: Annotated[Seconds, Field(ge=1)] = 10.0
    """Seconds for which a group keeps to one part before it is assigned again."""
    reach: Metres = 80.0
    """A group is never assigned to a part that is further away."""
    join_distance: Metres = 20.0
    """A lone elite shares the assignment of a group that is this near."""
    retire_distance: Annotated[Metres, Field(ge=1)] = 90.0
    """An enemy this far from every living player is left behind."""
    retire_after: Seconds = 10.0
    """Seconds for which it must be left behind. Then it retires, once nobody can see it."""


_ROSTER = {
    "shooter": Card(cost=10, upgrades=["shooter_elite", "bombardier"]),
    "shooter_elite": Card(cost=30, weight=0.25, elite=True, family="shooter"),
    "keeper": Card(cost=20, weight=0.25),
    "lancer": Card(cost=15, weight=0.4),
    "bombardier": Card(cost=40, weight=0.15, elite=True),
    "splinterbeast": Card(cost=20, weight=0.4),
}


class CreditsSettings(DirectorSettings):
    """Earns credits, buys groups with them, and ends each stage with a boss."""

    about = About(
        family="budgeted",
        description="Buys groups from a capped bank, places them safely, and ends with a boss.",
        tags=["credits", "groups", "boss", "split-party"],
        genres=["roguelike", "coop", "boss"],
    )
    words = PHASES

    type: Literal["credits"]
    """Which director this is."""
    cards: dict[KindName, Card] = Field(_ROSTER, min_length=1, max_length=CARDS_MAX)
    """What can be bought, by kind. Default: the six cards in [credits.md](credits.md#cards)."""
    specialists: dict[KindName, Population] = Field(
        {"keeper": 2, "lancer": 2}, max_length=CARDS_MAX
    )
    """The most of a family that may be living or pending. Default: 2 `keeper` and 2 `lancer`."""
    population_limit: Population = 16
    """No purchase takes living and pending enemies past this. The boss is not counted."""
    difficulty: Multiplier = 1.0
    """Multiplies all income."""
    exploration: Profile = Profile()
    """The profile with which each stage begins."""
    boss: Boss = Boss()
    """The fight that ends each stage."""
    first_stage: Annotated[Whole, Field(ge=1, le=1_000_000)] = 1
    """The number of the stage that it starts on."""
    last_stage: Annotated[Whole, Field(ge=0, le=1_000_000)] = 0
    """It is done when this stage's boss is dead. 0 is no end."""
    stage_pause: Seconds = 5.0
    """Seconds from a boss's death to the next stage."""
    stagger: Annotated[Seconds, Field(le=60)] = 0.4
    """The least time between two births, in seconds."""
    pending_lifetime: Annotated[Seconds, Field(ge=1)] = 20.0
    """Seconds from a purchase until its unborn members are cancelled and refunded."""
    drop_warning: Annotated[Seconds, Field(le=60)] = 2.0
    """Seconds from the announcement of a transport to its first birth."""
    safe_ring: SafeRing = SafeRing()
    """Where groups may appear."""
    pursuit: Pursuit = Pursuit()
    """How groups follow the party."""
    pattern: PatternName = "ring"
    """It gives groups their entrance and effect. They appear at any `points` that it lists,
    unless it is `ring` or `offscreen`, and otherwise on the `safe_ring`."""
    entrance_time: Annotated[Seconds, Field(le=60)] | None = 1.25
    """Seconds from `spawned` to `arrived`."""

    def family(self, card: str) -> str:
        """The family of a card, or of a kind that has none."""
        return (self.cards[card].family if card in self.cards else None) or card

    def limit(self, profile: Profile) -> int:
        own = self.population_limit if profile.limit is None else profile.limit
        return min(own, self.population_limit)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        for name, card in self.cards.items():
            for upgrade in card.upgrades:
                if card.elite or not self._card(f"cards.{name}.upgrades", upgrade).elite:
                    raise ValueError(f"cards.{name}.upgrades: must go from normal to elite cards")
        self._check_profile("exploration", self.exploration)
        self._check_profile("boss.reinforcements", self.boss.reinforcements)
        if 0 < self.last_stage < self.first_stage:
            raise ValueError("last_stage is before first_stage")
        if self.drop_warning >= self.pending_lifetime and (
            self.exploration.drop_chance or self.boss.reinforcements.drop_chance
        ):
            raise ValueError("drop_warning should be less than pending_lifetime")
        if self.pursuit.retire_distance <= self.safe_ring.outer:
            raise ValueError("pursuit.retire_distance should be more than safe_ring.outer")
        return self

    def _card(self, at: str, name: str) -> Card:
        if name not in self.cards:
            raise ValueError(f"{at}: {name!r} is not one of the cards; {choices(name, self.cards)}")
        return self.cards[name]

    def _check_profile(self, at: str, profile: Profile) -> None:
        is_default = profile.limit == type(profile).model_fields["limit"].default
        if not is_default and (profile.limit or 0) > self.population_limit:
            raise ValueError(f"{at}.limit: can only be lower than population_limit")
        for name in profile.pool:
            self._card(f"{at}.pool", name)
        families = {self.family(name) for name in self.cards}
        pairs = [*profile.exclusions, *([rule.given, rule.then] for rule in profile.affinities)]
        for name in (name for pair in pairs for name in pair if name not in families):
            raise ValueError(f"{at}: no card is of the family {name!r}; {choices(name, families)}")
        for name, template in profile.templates.items():
            self._check_template(f"{at}.templates.{name}", template.members, profile)

    def _check_template(self, at: str, members: list[str], profile: Profile) -> None:
        if (cost := sum(self._card(at, name).cost for name in members)) > profile.ceiling:
            raise ValueError(f"{at}: costs {cost}, and the ceiling is {profile.ceiling:g}")
        if len(members) > (most := min(profile.max_size, self.limit(profile))):
            raise ValueError(f"{at}: has {len(members)} members, and at most {most} fit")
        for family, count in Counter(map(self.family, members)).items():
            if count > (most := self.specialists.get(family, count)):
                raise ValueError(f"{at}: has {count} of {family}, and `specialists` allows {most}")
