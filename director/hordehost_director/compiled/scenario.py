"""A scenario bound to its navmesh: all that rooms share, ready to play."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from hordehost_director import catalog
from hordehost_director.armament import catch_up_ticks, weapon_words
from hordehost_director.blueprint import draw_blueprint
from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.places import Places
from hordehost_director.repertoire import words_of
from hordehost_director.scenario.document import validate
from hordehost_director.scenario.loading import vocabulary
from hordehost_director.scenario.model import Scenario
from hordehost_director.scripting.rulebook import Rulebook, check_fit, pick
from hordehost_director.spawning.settings import EFFECTS, ENTRIES, LOOKS
from hordehost_director.terrain import lay_level, public_terrain
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.events import DESPAWN_REASONS, ORIGINS
from hordehost_protocol.stored import Format
from hordehost_protocol.wire.units import Names
from hordehost_world import crowd
from hordehost_world.nav import Level, NavMesh, Spot
from hordehost_world.nav.links import LINK_KINDS

FORMAT = Format("scenario")


class CompiledScenario:
    """Immutable. Raises `Faults` if the scenario's places do not fit the mesh."""

    def __init__(
        self,
        scenario: Scenario,
        mesh: NavMesh,
        words: Iterable[str] = (),
        rulebook: Rulebook | None = None,
        level: Level | None = None,
    ) -> None:
        """`words` must keep the first codes. `level` is what `lay_level` gives, if that is done."""
        check_fit(scenario, rulebook)
        self.scenario, self.rulebook = scenario, rulebook
        self.mesh = mesh = level or lay_level(scenario, mesh)
        self.names = Names([*words, *_words(scenario), *(rulebook.words if rulebook else ())])
        self.kind_rows = {kind: row for row, kind in enumerate(scenario.kinds)}
        self.places: Places = Places(scenario, mesh)
        self.blueprint = draw_blueprint(scenario, mesh, self.places, self.names)
        crowd.workspace(mesh, 0)  # Its routes take too long to work out in a tick.
        self.layouts = {
            director.name: director.director_class().lay_out(director, self.places, mesh)
            for director in scenario.directors
        }
        without_bulk: Any = {"map": True, "directors": {"__all__": {"waves"}}}
        self.vocabulary = vocabulary(scenario.model_dump(exclude=without_bulk))
        """The names that a request may use."""

    @cached_property
    def catalog(self) -> list[catalog.Entry]:
        return catalog.entries_for(self.scenario)

    @cached_property
    def public(self) -> dict[str, Any]:
        """What clients are told of the scenario. It has nothing on what will spawn, or when."""
        scenario, places, cuts = self.scenario, self.places, self.mesh.cuts
        return {
            "name": scenario.name,
            "tick_rate": scenario.tick_rate,
            "seats": scenario.players.seats,
            "mesh": self.mesh.hash,
            "names": self.names.words,
            "kinds": {
                name: kind.model_dump(exclude={"about"}, exclude_none=True)
                for name, kind in scenario.kinds.items()
            },
            "modifiers": scenario.modifiers.model_dump(),
            **public_terrain(scenario),
            "cuts": {**cuts, "doors": dict(zip(self.blueprint.doors, cuts["doors"], strict=True))},
            "catch_up_ticks": catch_up_ticks(scenario.players, scenario.tick_rate),
            "weapons": [
                {"name": name, **weapon.model_dump()}
                for name, weapon in scenario.players.arsenal.items()
            ],
            "spawners": [director.name for director in scenario.directors],
            "posts": {director.name: self._post(director) for director in scenario.directors},
            "spawn_points": {
                name: point.model_dump() | {"position": _metres(places.points[name])}
                for name, point in scenario.spawn_points.items()
            },
            "turrets": {
                name: turret.model_dump() | {"position": _metres(places.turrets[name])}
                for name, turret in scenario.turrets.items()
            },
            "messages": self.rulebook.rules.public_messages if self.rulebook else {},
            "routes": [
                {"id": route.id, "points": [_metres(spot) for spot in route.spots]}
                for route in places.routes.values()
            ],
            **scenario.model_dump(mode="json", include={"players", "rounds", "sync", "control"}),
        }

    def _post(self, spawner: DirectorSettings) -> dict[str, Any]:
        post = self.places.posts[spawner.name]
        return {
            "position": _metres(post.spot),
            "routes": [route.id for route in post.routes],
            **spawner.model_dump(include={"type", "aggro_radius", "health_bars", "show_path"}),
            **getattr(self.layouts[spawner.name], "public", {}),
        }

    def to_bytes(self) -> bytes:
        """With the mesh, this is all that another host needs. Every default is spelt out."""
        return self._bytes

    @cached_property
    def _bytes(self) -> bytes:
        return pack(
            {
                "format": FORMAT.number,
                "mesh": self.mesh.hash,
                "names": self.names.words,
                "rules": self.rulebook and self.rulebook.edition,
                "scenario": self.scenario.model_dump(mode="json"),
            }
        )

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:20]

    @staticmethod
    def mesh_hash(data: bytes) -> str:
        """Which mesh `from_bytes` needs."""
        return str(_fields(data)["mesh"])

    @staticmethod
    def scenario_in(data: bytes) -> Scenario:
        return validate(Scenario, _fields(data)["scenario"], {})

    @classmethod
    def from_bytes(
        cls,
        data: bytes,
        mesh: NavMesh,
        rulebooks: Iterable[Rulebook] = (),
        level: Level | None = None,
    ) -> "CompiledScenario":
        """It imports nothing: any rules that it needs must be among `rulebooks`."""
        fields, scenario = _fields(data), cls.scenario_in(data)
        # Checkpoints and clients hold codes, so a later release may only add names at the end.
        stage = cls(scenario, mesh, fields["names"], pick(fields.get("rules"), rulebooks), level)
        stage._bytes = data
        return stage


def _fields(data: bytes) -> dict[str, Any]:
    return FORMAT.upgrade(unpack(data))


def _metres(spot: Spot) -> list[float]:
    return [round(value, 2) for value in spot[1:]]


def _words(scenario: Scenario) -> Iterator[str]:
    """Every name that an event can carry. The first 128 take one byte."""
    yield from (*DESPAWN_REASONS, *ORIGINS)
    yield from ("idle", "stopped", "auto", *weapon_words(scenario.players))
    for pattern, entry in ENTRIES.items():
        yield from (pattern, entry.entrance, entry.telegraph)
    yield from (*EFFECTS, *scenario.effects, *LOOKS, *scenario.looks)
    for director in scenario.directors:
        yield from (director.name, *director.director_class().words)
    for name, turret in scenario.turrets.items():
        yield from (name, turret.damage_type)
    yield from LINK_KINDS
    # Any kind can be asked for in play, but those that the directors name get the short codes.
    named = json.dumps([director.model_dump(mode="json") for director in scenario.directors])
    for name in sorted(scenario.kinds, key=lambda name: json.dumps(name) not in named):
        yield from (name, *words_of(scenario.kinds[name], scenario))
