"""The fields of a scenario."""

import functools
import operator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SerializeAsAny,
    ValidationInfo,
    model_validator,
)

from hordehost_director.directors import DIRECTOR_SETTINGS
from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.scenario.abilities import Damage, Modifiers, Speed
from hordehost_director.scenario.doors import DOORS_MAX, Door
from hordehost_director.scenario.fields import (
    ENEMIES_MAX,
    About,
    BlankIsNone,
    Label,
    Metres,
    Number,
    Point,
    Seconds,
    Seed,
    Settings,
    SpawnerName,
    Whole,
)
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.lobby import Lobby
from hordehost_director.scenario.map import Map
from hordehost_director.scenario.players import SEATS_MAX, Players
from hordehost_director.scenario.rounds import Rounds
from hordehost_protocol.errors import choices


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

    short_form = "position"

    position: Point
    """[x, y, z], within a metre of the navmesh."""
    group: Annotated[Label | None, BlankIsNone] = None
    """A name that stands for all the points that have it. They also make a route."""
    order: Number = 0.0
    """Its place in its group, lowest first. Ties keep the order of the file."""
    size_x: Metres = 0.0
    """The width of the box in which `area`, `sky` and `burrow` pick a spot."""
    size_z: Metres = 0.0
    """The depth of that box."""
    yaw: Annotated[Number, Field(ge=-360, le=360)] = 0.0
    """Degrees by which the box is turned. At 90 its depth lies along x."""
    marker: Literal["point", "area", "portal", "path", "none"] = "point"
    """What clients draw there. Every pattern can use every point."""
    color: Label = "orange"
    """The marker's colour, for clients."""


class Turret(Settings):
    """A gun that shoots the nearest enemy by itself. Enemies ignore it."""

    position: Point
    """[x, y, z], within a metre of the navmesh."""
    range: Metres = 10.0
    """In metres."""
    interval: Annotated[Seconds, Field(gt=0)] = 0.7
    """Seconds between shots."""
    damage: Damage = 15.0
    """For each shot."""
    damage_type: Label = "electric"
    """Any id. Clients get it with the damage."""
    knockback: Speed = 0.0
    """The speed in m/s at which a shot pushes the enemy away."""
    only: Annotated[SpawnerName | None, BlankIsNone] = None
    """Shoot only this spawner's enemies."""
    through_walls: bool = False
    """Ignore walls and floors."""
    color: Label = "cyan"
    """Its colour, for clients."""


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


_OneOrMore = BeforeValidator(_one_or_more, json_schema_input_type=Point | list[Point])


def _labelled(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        value = dict.fromkeys(value)
    return (
        {name: about or {} for name, about in value.items()} if isinstance(value, dict) else value
    )


OwnIds = Annotated[
    dict[Label, About],
    Field(max_length=64),
    BeforeValidator(_labelled, json_schema_input_type=list[Label] | dict[Label, About]),
]
_ANY_SETTINGS: Any = functools.reduce(operator.or_, DIRECTOR_SETTINGS.values())
AnyDirector = SerializeAsAny[
    Annotated[DirectorSettings, PlainValidator(_director, json_schema_input_type=_ANY_SETTINGS)]
]


class Scenario(Settings):
    """All that defines a match, apart from its seed and its players."""

    name: Label
    """What clients ask for. Default: the file's name without its ending."""
    about: About = About()
    """How the catalog lists it."""
    map: Map
    """The navmesh."""
    start: Annotated[list[Point], Field(max_length=SEATS_MAX), _OneOrMore] = []
    """Where players begin: a point, or one for each seat. Default: mid-map."""
    spawn_points: dict[Label, SpawnPoint] = Field({}, max_length=4096)
    """Places to spawn at, by name."""
    kinds: dict[Label, Kind] = Field({}, max_length=256)
    """Kinds of enemy, by name, beside the built-in ones."""
    modifiers: Modifiers = Modifiers()
    """What `fast`, `shielded`, `explosive` and `regenerating` do."""
    effects: OwnIds = {}
    """The game's own spawn effects: a list of ids, or ids with their labels."""
    looks: OwnIds = {}
    """The game's own looks, in the same form."""
    doors: dict[Label, Door] = Field({}, max_length=DOORS_MAX)
    """Doors and barricades, by name."""
    turrets: dict[Label, Turret] = Field({}, max_length=256)
    """Turrets, by name."""
    directors: Annotated[list[AnyDirector], Field(max_length=64), AfterValidator(_named_apart)] = []
    """What decides which enemies spawn, and when."""
    rules: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """The game's own [rules](rules.md): the path of a Python file, or of a package's folder."""
    players: Players = Players()
    """The rules for players."""
    rounds: Rounds | None = None
    """With this, even as `{}`, the match is played in rounds."""
    lobby: Lobby = Lobby()
    """Spectators and late joins."""
    control: Literal["leader", "anyone", "admins"] = "leader"
    """Who may control spawners and doors. With `rules` or `rounds`, the default is `admins`."""
    sync: Sync = Sync()
    """The check that every player sees the same enemies."""
    tick_rate: Annotated[Whole, Field(ge=5, le=120)] = 20
    """Ticks per second."""
    max_enemies: Annotated[Whole, Field(ge=1, le=ENEMIES_MAX)] = 4096
    """The most enemies in a room at once, bodies included. Further spawns wait."""
    threat_cap: Annotated[Number, Field(gt=0, le=1_000_000)] | None = None
    """The most that the `cost` of all living enemies may add up to. Further spawns wait."""
    stuck_timeout: Annotated[Seconds, Field(gt=0)] = 10.0
    """Seconds after which an enemy that is cut off, or gets no further on its march, expires."""
    seed: Seed | None = None
    """The seed of every room. Default: a new one for each."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        """Where there is loot or a result to be had, a leader must not be able to arrange it."""
        if not isinstance(data, dict) or data.get("control") is not None:
            return data
        has_stakes = data.get("rules") is not None or data.get("rounds") is not None
        return data | {"control": "admins"} if has_stakes else data

    @model_validator(mode="after")
    def _rounds_can_start(self) -> Self:
        if self.rounds and self.rounds.min_players > self.players.seats:
            raise ValueError("rounds.min_players is more than players.seats")
        return self

    @model_validator(mode="after")
    def _directors_have_their_rules(self) -> Self:
        if not self.rules and any(director.type == "rules" for director in self.directors):
            raise ValueError("a director of type `rules` needs the scenario to name its `rules`")
        return self
