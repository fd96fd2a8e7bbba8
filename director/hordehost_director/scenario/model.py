"""The fields of a scenario."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SerializeAsAny,
    ValidationInfo,
)

from hordehost_director.directors import DIRECTOR_SETTINGS
from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.scenario.fields import (
    Label,
    Metres,
    Number,
    Point,
    Seconds,
    Settings,
    Whole,
)
from hordehost_director.scenario.kinds import Damage, Health, Kind, Speed
from hordehost_director.scenario.map import Map
from hordehost_protocol.errors import choices

SEATS_MAX = 32
ENEMIES_MAX = 50_000


class Weapon(Settings):
    """The players' weapon. It hits at once, and hits the first enemy in its way."""

    damage: Damage = 20.0
    """For each hit."""
    interval: Annotated[Seconds, Field(gt=0)] = 0.25
    """The least time between shots, in seconds."""
    range: Metres = 30.0
    """In metres."""
    damage_type: Label = "physical"
    """Any id. Clients get it with the damage."""
    auto_aim: bool = False
    """Hit the nearest enemy in range, wherever the player faces."""
    through_walls: bool = False
    """Ignore walls and floors."""


class Players(Settings):
    """The rules for players."""

    seats: Annotated[Whole, Field(ge=1, le=SEATS_MAX)] = 4
    """How many can play in a room."""
    health: Health = 100.0
    """Hit points."""
    speed: Speed = 5.0
    """Metres per second."""
    respawn: Seconds | Literal["never"] = 5.0
    """Seconds from death until the player is back at the start."""
    invulnerable: bool = False
    """Enemies attack, but neither hurt nor push."""
    reconnect_grace: Annotated[Seconds, Field(le=600)] = 30.0
    """Seconds of play for which a seat is kept after its connection is lost."""
    weapon: Weapon = Weapon()
    """What they shoot with."""


class Sync(Settings):
    """The check that every player sees the same enemies."""

    enabled: bool = True
    """Whether digests are sent."""
    interval: Annotated[Seconds, Field(ge=0.25, le=60)] = 2.0
    """Seconds between digests."""
    grace: Annotated[Seconds, Field(le=60)] = 1.5
    """Seconds for which a game may lag behind a change."""
    tolerance: Annotated[Number, Field(ge=0.02, le=1000)] = 1.5
    """Metres by which a shown enemy may be off."""


class SpawnPoint(Settings):
    """A named place. A bare [x, y, z] is the `position`."""

    position: Point
    """[x, y, z], within a metre of the navmesh."""
    group: Label | None = None
    """A name that stands for all the points that have it."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"position": data} if isinstance(data, list) else data


def _director(data: Any, info: ValidationInfo) -> DirectorSettings:
    if isinstance(data, DirectorSettings):
        return data
    kind = data.get("type") if isinstance(data, dict) else None
    if not isinstance(kind, str) or kind not in DIRECTOR_SETTINGS:
        fault = "needs a `type`" if kind is None else f"type {kind!r} is not known"
        raise ValueError(f"{fault}; {choices(kind, DIRECTOR_SETTINGS)}")
    return DIRECTOR_SETTINGS[kind].model_validate(data, context=info.context)


def _named_apart(directors: list[DirectorSettings]) -> list[DirectorSettings]:
    names = [director.name for director in directors]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"more than one is called {twice[0]!r}; give each its own `name`")
    return directors


def _one_or_more(value: Any) -> Any:
    single = isinstance(value, list) and value and not isinstance(value[0], list | tuple)
    return [value] if single else value


AnyDirector = SerializeAsAny[Annotated[DirectorSettings, PlainValidator(_director)]]


class Scenario(Settings):
    """All that defines a match, apart from its seed and its players."""

    name: Label
    """What clients ask for. Default: the file's name without its ending."""
    map: Map
    """The navmesh."""
    start: Annotated[list[Point], Field(max_length=SEATS_MAX), BeforeValidator(_one_or_more)] = []
    """Where players begin: a point, or one for each seat. Default: mid-map."""
    spawn_points: dict[Label, SpawnPoint] = Field({}, max_length=4096)
    """Places to spawn at, by name."""
    kinds: dict[Label, Kind] = Field({}, max_length=256)
    """Kinds of enemy, by name, beside the built-in ones."""
    directors: Annotated[list[AnyDirector], Field(max_length=64), AfterValidator(_named_apart)] = []
    """What decides which enemies spawn, and when."""
    players: Players = Players()
    """The rules for players."""
    control: Literal["leader", "anyone", "admins"] = "leader"
    """Who may control the spawners. Admins always may."""
    sync: Sync = Sync()
    """The check that every player sees the same enemies."""
    tick_rate: Annotated[Whole, Field(ge=5, le=120)] = 20
    """Ticks per second."""
    max_enemies: Annotated[Whole, Field(ge=1, le=ENEMIES_MAX)] = 4096
    """The most enemies in a room at once, bodies included. Further spawns wait."""
    stuck_timeout: Annotated[Seconds, Field(gt=0)] = 10.0
    """Seconds after which an enemy with no route to any player expires."""
    seed: Annotated[Whole, Field(ge=0, lt=2**53)] | None = None
    """The seed of every room. Default: a new one for each."""
