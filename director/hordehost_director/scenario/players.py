"""The rules for players."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.abilities import Speed
from hordehost_director.scenario.defences import Resistances
from hordehost_director.scenario.fields import (
    Label,
    Metres,
    Number,
    Seconds,
    SecondsOrNever,
    Settings,
    Whole,
    flag_or_block,
)
from hordehost_director.scenario.kinds import Health
from hordehost_director.scenario.weapons import Share, ShareOrFlag, ShortDuration, Weapon
from hordehost_protocol.wire.units import WEAPONS_MAX

SEATS_MAX = 32

Reach = Annotated[Metres, Field(le=100)]
SkillName = Literal["novice", "average", "expert"]


class Poses(Settings):
    """What the game's own controller can do, besides run at `speed`."""

    jump: Reach = 1.5
    """How high it jumps, in metres."""
    leap: Reach = 5.0
    """How far it can be from the last ground while in the air, in metres."""
    perch: Reach | None = None
    """How high above the navmesh it can stand, as on a loose crate, in metres. Default: `jump`."""
    air_time: SecondsOrNever | None = None
    """The longest that it stays in the air. Default: two such jumps on Earth, and a leap."""
    dash: Reach = 0.0
    """How many metres a dash adds."""
    dash_cooldown: ShortDuration = 1.0
    """Seconds from one dash to the next."""
    tolerance: Share = 0.0
    """By what share it may be faster than all that, for good. Lag and rounding need none."""


class Downed(Settings):
    """A player whose health runs out goes down. They cannot shoot, and enemies leave them be."""

    bleed_out: SecondsOrNever = 30.0
    """Seconds until they die. The clock waits while they are being revived, or are away."""
    speed: Speed = 0.0
    """How fast they crawl, in m/s."""
    revive_time: ShortDuration = 3.0
    """Seconds for which a teammate must hold `revive`."""
    revive_range: Reach = 2.0
    """How near the teammate must stay, in metres."""
    revive_health: Annotated[Share, Field(gt=0)] = 0.5
    """The share of their health that they get up with."""


class BotSettings(Settings):
    """[Bots](bots.md) that play beside the people, while at least one client has a seat."""

    fill: Annotated[Whole, Field(ge=0, le=SEATS_MAX)] | None = None
    """Bots bring the party up to this many players. Default: all the seats."""
    skill: SkillName = "average"
    """How well they play."""
    stand_in: bool = True
    """A bot plays for one who has lost their connection, until they are back."""


class Players(Settings):
    """The rules for players."""

    seats: Annotated[Whole, Field(ge=1, le=SEATS_MAX)] = 4
    """How many can play in a room."""
    bots: Annotated[BotSettings | None, flag_or_block(BotSettings)] = None
    """With it, even as `true`, bots fill the empty seats."""
    health: Health = 100.0
    """Hit points."""
    speed: Speed = 5.0
    """Metres per second."""
    movement: Literal["inputs", "poses"] = "inputs"
    """The host moves players by their `inputs`, or the game moves them and reports `poses`."""
    poses: Poses = Poses()
    """What poses are checked against."""
    solid: bool = False
    """Players and enemies [block each other](players.md#body-blocking), so a horde can hold one."""
    catch_up: Annotated[Number, Field(ge=0.25, le=3)] = 1.0
    """Seconds of play that a client can make up at once, after its connection has stalled."""
    rewind: Annotated[Number, Field(ge=0, le=1)] = 0.25
    """The most seconds by which a shot is judged in the past, as its shooter saw enemies."""
    downed: Downed | None = None
    """With it, even as `{}`, players go down and can be revived before they die."""
    respawn: SecondsOrNever = 5.0
    """Seconds from death until the player is back."""
    respawn_on_wave: bool = False
    """The dead are also back whenever a wave starts."""
    respawn_at: Literal["start", "teammate", "body"] = "start"
    """Where. `teammate` is the healthiest one, or the start if none is up."""
    respawns: Annotated[Whole, Field(ge=0, le=10_000)] | None = None
    """How many each player has in a round. Default: no limit."""
    invulnerable: bool = False
    """Enemies attack, but neither hurt, push nor apply statuses."""
    resistances: Resistances = {}
    """By damage type, the share that they ignore. 1 is all, and -1 doubles the damage."""
    friendly_fire: ShareOrFlag = 0.0
    """The share of a weapon's damage that it does to other players. At 0, shots pass through."""
    reconnect_grace: Annotated[Seconds, Field(le=600)] = 30.0
    """Seconds of play for which a seat is kept after its connection is lost."""
    weapon: Weapon = Weapon()
    """What they shoot with, if there is just one weapon. Its name is `weapon`."""
    weapons: Annotated[dict[Label, Weapon], Field(max_length=WEAPONS_MAX)] = {}
    """Several weapons, by name. Players start with the first that is `carried` in hand."""

    @property
    def arsenal(self) -> dict[str, Weapon]:
        return self.weapons or {"weapon": self.weapon}

    def friendly_share(self, weapon: Weapon) -> float:
        return self.friendly_fire if weapon.friendly_fire is None else weapon.friendly_fire

    @model_validator(mode="after")
    def _is_armed(self) -> Self:
        if self.weapons and self.weapon != Weapon():
            raise ValueError("give either weapon or weapons, not both")
        if not any(weapon.carried for weapon in self.arsenal.values()):
            raise ValueError("at least one weapon must be carried")
        if self.bots and (self.bots.fill or 0) > self.seats:
            raise ValueError(f"bots.fill is {self.bots.fill}, but there are {self.seats} seats")
        if self.movement != "poses" and self.poses != Poses():
            raise ValueError("poses has no effect without `movement: poses`")
        return self
