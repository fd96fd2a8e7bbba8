"""Enemy kinds: a way to move, ways to attack and a way to die, with numbers."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.scenario import abilities
from hordehost_director.scenario.abilities import Damage, Speed
from hordehost_director.scenario.defences import Resistances, WeakPoints
from hordehost_director.scenario.fields import (
    About,
    CommaList,
    KindName,
    Label,
    Metres,
    Number,
    Seconds,
    Settings,
)
from hordehost_director.scenario.grabs import Grab
from hordehost_director.scenario.objects import Drops
from hordehost_director.scenario.senses import Senses
from hordehost_director.scenario.statuses import Applies, Immunities
from hordehost_director.scenario.targets import Targets
from hordehost_world.nav.links import LINK_KINDS, LinkKind

Health = Annotated[Number, Field(gt=0, le=100_000)]

MELEE_REACH_M = 0.7


class Movement(Settings):
    """How a kind gets about."""

    short_form = "type"

    type: Literal["walk", "hover", "fly"] = "walk"
    """The first two follow the navmesh. `fly` also goes straight over ledges and gaps."""
    height: Metres = 0.0
    """How far above its position the body is drawn and can be hit, in metres."""
    squeeze: bool = True
    """Whether it goes through a gap that is too narrow for it, when there is no other way."""
    links: Annotated[list[LinkKind], Field(max_length=16), CommaList] = list(LINK_KINDS)
    """The kinds of link that it takes. With `[]` it keeps to the ground."""
    acceleration: Annotated[Number, Field(gt=0, le=1000)] = 20.0
    """Metres per second squared."""
    stop_at: Metres | None = None
    """How close it comes to its target. Default: its range if ranged, or else 80% of the range of
    its attack or, if that is `none`, of its shot, shell or support."""
    keep_away: Metres = 0.0
    """It backs off from a target in sight that is nearer than this."""
    orbit: Metres = 0.0
    """If above 0, it circles a target in sight at this distance, and turns round at walls."""


class Attack(Settings):
    """How a kind hurts a player. It needs a clear line to the player."""

    short_form = "type"

    type: Literal["melee", "ranged", "none"] = "melee"
    """It decides the defaults of `range` and `stop_at`. With `none` it has only its abilities."""
    range: Metres | None = None
    """From centre to centre. Default: 8 if ranged, or 0.7 more than the body's radius."""
    interval: Annotated[Seconds, Field(gt=0)] = 1.0
    """Seconds between hits."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""
    knockback: Speed = 4.0
    """The speed in m/s at which a hit pushes the player away. It carries a fifth as many metres."""
    sacrifice: bool = False
    """It dies of its first hit, and nobody is rewarded."""
    applies: Applies = {}
    """The seconds of each [status](statuses.md) that a hit applies."""
    grab: Grab | None = None
    """It takes hold of the player whom it hits."""

    @model_validator(mode="after")
    def _lives_to_grab(self) -> Self:
        if self.sacrifice and self.grab:
            raise ValueError("with `sacrifice` it dies of the hit, so it cannot `grab`")
        return self


class Kind(Settings):
    """One kind of enemy. A built-in kind's name with some fields changes just those."""

    base: KindName | None = None
    """Another kind, whose fields it has unless it gives its own."""
    health: Health = 40.0
    """Hit points."""
    speed: Speed = 2.6
    """Metres per second."""
    damage: Damage = 10.0
    """For each hit."""
    size: Annotated[Number, Field(ge=0.1, le=20)] = 0.9
    """The body's width in metres."""
    body_height: Annotated[Number, Field(ge=0.1, le=100)] | None = None
    """How tall it is to a shot, in metres. Default: its size, or twice that if it walks."""
    movement: Movement = Movement()
    """How it gets about."""
    senses: Senses | None = None
    """What it notices. Without this, it always knows where every player is."""
    targets: Targets | None = None
    """The objects that it attacks rather than players, unless its spawner has `targets`."""
    attack: Attack = Attack()
    """How it hurts players without warning."""
    shot: abilities.Shot | None = None
    """A telegraphed shot."""
    shell: abilities.Shell | None = None
    """A telegraphed shell."""
    slam: abilities.Slam | None = None
    """A telegraphed blow all around it."""
    charge: abilities.Charge | None = None
    """A telegraphed charge."""
    support: abilities.Support | None = None
    """How it helps its allies."""
    on_death: abilities.Death | None = None
    """What follows its death."""
    drops: Drops = []
    """The [objects](objects.md#drops) that it leaves when it dies."""
    resistances: Resistances = {}
    """By damage type, the share that it ignores. 1 is all, and -1 doubles the damage."""
    weak_points: WeakPoints = {}
    """Places such as its head, by name. The first that a shot goes through counts."""
    immune_to: Immunities = []
    """The statuses that it never gets. A weapon's slow is `slowed`, and its burn `burning`."""
    cost: Annotated[Number, Field(gt=0, le=10_000)] = 1.0
    """Its threat, for directors that spend a budget or keep under a cap."""
    reward: Annotated[Number, Field(ge=0, le=100_000)] = 1.0
    """What `enemy_died` reports for killing it. The game decides what that buys."""
    about: About = About()
    """How the catalog lists it."""

    @property
    def height_m(self) -> float:
        return self.body_height or self.size * (2 if self.movement.type == "walk" else 1)

    @property
    def range_m(self) -> float:
        if self.attack.range is not None:
            return self.attack.range
        return 8.0 if self.attack.type == "ranged" else self.size / 2 + MELEE_REACH_M

    @property
    def longest_range_m(self) -> float:
        """From how far it can hurt a player to whom it cannot walk."""
        ranges_m = [a.range for a in (self.shot, self.shell, self.slam) if a and a.automatic]
        return max([0.0 if self.attack.type == "none" else self.range_m, *ranges_m])

    @property
    def stop_m(self) -> float:
        if self.movement.stop_at is not None:
            return self.movement.stop_at
        reaches = [a.range for a in (self.shot, self.shell) if a and a.automatic]
        reaches += [self.support.range] if self.support else []
        if self.attack.type == "none" and reaches:
            return max(0.8 * min(reaches), self.movement.keep_away)
        stop_m = self.range_m if self.attack.type == "ranged" else 0.8 * self.range_m
        return max(stop_m, self.movement.keep_away)
