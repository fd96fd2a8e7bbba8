"""The fields of a scenario."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SerializeAsAny,
    SkipValidation,
    ValidationInfo,
    model_validator,
)

from hordehost_director.scenario.abilities import Modifiers
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import (
    ENEMIES_MAX,
    About,
    Label,
    Number,
    Point,
    Seconds,
    Seed,
    Settings,
    Whole,
)
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.map import Map
from hordehost_director.scenario.objects import OBJECTS_MAX, SOLIDS_MAX, ObjectType, Placements
from hordehost_director.scenario.options import Option
from hordehost_director.scenario.places import DOORS_MAX, Door, SpawnPoint, Turret
from hordehost_director.scenario.players import SEATS_MAX, Players
from hordehost_director.scenario.room import Lobby, Rounds, Sync
from hordehost_director.scenario.saves import Saves
from hordehost_director.scenario.statuses import Statuses
from hordehost_director.scenario.view import ViewSettings
from hordehost_protocol.errors import choices


def read_director(data: Any, info: ValidationInfo) -> DirectorSettings:
    """The validation context gives the settings of each `type`, as `directors`."""
    if isinstance(data, DirectorSettings):
        return data
    models: dict[str, type[DirectorSettings]] = (info.context or {})["directors"]
    kind = data.get("type") if isinstance(data, dict) else None
    if not isinstance(kind, str) or kind not in models:
        fault = "needs a `type`" if kind is None else f"type {kind!r} is not known"
        raise ValueError(f"{fault}; {choices(kind or '', models)}")
    return models[kind].model_validate(data, context=info.context)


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
    return {n: about or {} for n, about in value.items()} if isinstance(value, dict) else value


OwnIds = Annotated[
    dict[Label, About],
    Field(max_length=64),
    BeforeValidator(_labelled, json_schema_input_type=list[Label] | dict[Label, About]),
]
_ByType = PlainValidator(read_director, json_schema_input_type=DirectorSettings)
AnyDirector = SerializeAsAny[Annotated[DirectorSettings, _ByType]]


_Starts = Annotated[list[Point], Field(max_length=SEATS_MAX), _OneOrMore]
LEVELS_MAX = 64


class LevelObjects(Settings):
    """The objects of one type in a level."""

    at: Placements = []
    """Where they stand."""


class LevelSettings(Settings):
    """A further level. All that is not listed here is the same in every level."""

    map: Map
    """Its navmesh."""
    start: _Starts = []
    """Where players arrive."""
    spawn_points: dict[Label, SpawnPoint] = {}
    """Its places to spawn at."""
    doors: dict[Label, Door] = {}
    """Its doors."""
    turrets: dict[Label, Turret] = {}
    """Its turrets."""
    objects: dict[Label, LevelObjects] = {}
    """What it places of the scenario's types of object."""
    directors: list[AnyDirector] | None = None
    """Default: the same as the first level's."""


class Scenario(Settings):
    """All that defines a match, apart from its seed and its players."""

    name: Label
    """What clients ask for. Default: the file's name without its ending."""
    about: About = About()
    """How the catalog lists it."""
    map: Map
    """The navmesh."""
    start: _Starts = []
    """Where players begin: a point, or one for each seat. Default: mid-map."""
    spawn_points: dict[Label, SpawnPoint] = Field({}, max_length=4096)
    """Places to spawn at, by name."""
    kinds: dict[Label, Kind] = Field({}, max_length=256)
    """Kinds of enemy, by name, beside the built-in ones."""
    modifiers: Modifiers = Modifiers()
    """What `fast`, `shielded`, `explosive` and `regenerating` do."""
    statuses: Statuses = {}
    """Timed effects on players and enemies, by name."""
    effects: OwnIds = {}
    """The game's own spawn effects: a list of ids, or ids with their labels."""
    looks: OwnIds = {}
    """The game's own looks, in the same form."""
    doors: dict[Label, Door] = Field({}, max_length=DOORS_MAX)
    """Doors and barricades, by name."""
    turrets: dict[Label, Turret] = Field({}, max_length=256)
    """Turrets, by name."""
    objects: dict[Label, ObjectType] = Field({}, max_length=256)
    """Types of [object](objects.md), by name: walls, traps, pickups and the like."""
    directors: Annotated[list[AnyDirector], Field(max_length=64), AfterValidator(_named_apart)] = []
    """What decides which enemies spawn, and when."""
    rules: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """The game's own [rules](rules.md): the path of a Python file, or of a package's folder."""
    # The loader makes a scenario of each, and validates that.
    levels: SkipValidation[dict[Label, LevelSettings | str]] = Field({}, exclude=True)
    """The [levels](travel.md) to which the rules can travel: each a block, or a file with one."""
    load_timeout: Annotated[Seconds, Field(gt=0, le=600)] = 30.0
    """Seconds for which a room that has travelled waits for its players to load."""
    options: dict[Label, Option] = Field({}, max_length=16)
    """What can be [chosen](lobbies.md#options) when a room is created, by name."""
    saves: Saves = Saves()
    """How a match that the rules suspend is kept."""
    players: Players = Players()
    """The rules for players."""
    rounds: Rounds | None = None
    """With this, even as `{}`, the match is played in rounds."""
    lobby: Lobby = Lobby()
    """Spectators and late joins."""
    control: Literal["leader", "anyone", "admins"] = "leader"
    """Who may control spawners and doors. With `rules` or `rounds`, or on a host that other
    machines can reach, the default is `admins`."""
    sync: Sync = Sync()
    """The check that every player sees the same enemies."""
    view: ViewSettings = ViewSettings()
    """What each player is sent."""
    tick_rate: Annotated[Whole, Field(ge=5, le=120)] = 20
    """Ticks per second."""
    max_enemies: Annotated[Whole, Field(ge=1, le=ENEMIES_MAX)] = 4096
    """The most enemies in a room at once, bodies included. Further spawns wait."""
    max_objects: Annotated[Whole, Field(ge=1, le=OBJECTS_MAX)] = 10_000
    """The most objects in a room at once. A further one replaces the oldest pickup."""
    threat_cap: Annotated[Number, Field(gt=0, le=1_000_000)] | None = None
    """The most that the `cost` of all living enemies may add up to. Further spawns wait."""
    stuck_timeout: Annotated[Seconds, Field(gt=0)] = 10.0
    """Seconds after which a stuck enemy expires. One in a queue or at a shut door is not stuck."""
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
    def _objects_fit(self) -> Self:
        if sum(len(kind.at) for kind in self.objects.values()) > self.max_objects:
            raise ValueError("`objects` places more than `max_objects`")
        if sum(len(kind.at) for kind in self.objects.values() if kind.solid) > SOLIDS_MAX:
            raise ValueError(f"`objects` places more than {SOLIDS_MAX} that are `solid`")
        return self

    @model_validator(mode="after")
    def _directors_have_their_rules(self) -> Self:
        if not self.rules and any(director.type == "rules" for director in self.directors):
            raise ValueError("a director of type `rules` needs the scenario to name its `rules`")
        return self
