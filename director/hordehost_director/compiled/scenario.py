"""A scenario bound to its navmesh: all that rooms share, ready to play."""

import copy
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hordehost_director.compiled.ability_tables import words_of
from hordehost_director.compiled.body_blocking import blocker_sizes_cm
from hordehost_director.compiled.object_tables import object_words
from hordehost_director.compiled.places import Places
from hordehost_director.compiled.player_tables import weapon_words
from hordehost_director.compiled.rules import LoadedRules, RulesId, check_fit
from hordehost_director.compiled.status_tables import (
    StatusTables,
    named_statuses,
    status_columns,
    status_words,
)
from hordehost_director.compiled.tables import build_tables
from hordehost_director.compiled.terrain import build_level, public_terrain
from hordehost_director.core.timeline import period_ticks
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.spawning import EFFECTS, ENTRANCES, LOOKS
from hordehost_director.scenario.vocabulary import vocabulary
from hordehost_protocol.encoding import pack
from hordehost_protocol.events import DESPAWN_REASONS, ORIGINS
from hordehost_protocol.stored import Format
from hordehost_protocol.wire.units import Names
from hordehost_world import crowd
from hordehost_world.nav import NavMesh, Spot
from hordehost_world.nav.links import LINK_KINDS

FORMAT = Format("scenario")


@dataclass
class GeneratedMap:
    """What a level keeps of its generator's work, beside the mesh and the places."""

    pieces: list[dict[str, Any]] = field(default_factory=list)
    outline: list[list[float]] = field(default_factory=list)
    obstacles: list[dict[str, Any]] = field(default_factory=list)
    """Clients get these three."""
    piece_meshes: dict[str, bytes] = field(default_factory=dict)
    """Only the scenario's own level has them, to generate others from."""


@dataclass
class StoredScenario:
    mesh: str
    names: Sequence[str]
    rules: RulesId | None
    scenario: dict[str, Any]
    level_name: str = ""
    levels: Sequence[bytes] = ()
    """The `bundle` of each further level."""
    generated: GeneratedMap | None = None


class CompiledScenario:
    """Immutable. Raises `Faults` if the scenario's places do not fit the mesh."""

    scenario: Scenario

    def __init__(
        self,
        scenario: Scenario,
        mesh: NavMesh,
        words: Iterable[str] = (),
        rules: LoadedRules | None = None,
        stored: bytes = b"",
        name: str = "",
        levels: Sequence["CompiledScenario"] = (),
        generated: GeneratedMap | None = None,
    ) -> None:
        """A stored scenario comes with its `stored` bytes, and with `words` that keep their codes.

        The first level has the others as its `levels`. Each of those has a `name`, as does a
        level with a map that was generated for a room. All have the same `words`.
        """
        if not name:
            check_fit([scenario, *(each.scenario for each in levels)], rules)
        self.level_name, self._name = name or scenario.name, name
        self.generated = generated
        self.further_levels = {each.level_name: each for each in levels}
        self.scenario, self.rules, self._stored = scenario, rules, stored
        self.mesh = mesh = build_level(scenario, mesh)
        self.names = Names([*words, *shared_words([scenario], rules)])
        self.kind_rows = {kind: row for row, kind in enumerate(scenario.kinds)}
        self.link_sets = {n: mesh.link_set(k.movement.links) for n, k in scenario.kinds.items()}
        self.places = places = Places(scenario, mesh)
        self.status_columns = status_columns(scenario)
        statuses = StatusTables(scenario, self.names, rules)
        self.tables = build_tables(scenario, mesh, places, self.names, statuses)
        crowd.workspace(mesh, 0)  # Its routes take too long to work out in a tick.
        self.layouts = {
            director.name: director.layout(mesh, places.starts[0], places.points)
            for director in scenario.directors
        }
        without_bulk: Any = {"map": True, "directors": {"__all__": {"waves"}}}
        self.vocabulary = vocabulary(scenario.model_dump(exclude=without_bulk))
        """The names that a request may use."""
        if name:
            _ = self.public  # Now, and not in the tick in which a room arrives.

    @property
    def levels(self) -> dict[str, "CompiledScenario"]:
        """By name, starting with itself."""
        return {self.level_name: self, **self.further_levels}

    @cached_property
    def public_level(self) -> dict[str, Any]:
        """The part of `public` that travel changes."""
        scenario, places, cuts = self.scenario, self.places, self.mesh.cuts
        generated = self.generated or GeneratedMap()
        return {
            "level": self.level_name,
            "mesh": self.mesh.hash,
            "pieces": generated.pieces,
            "outline": generated.outline,
            "obstacles": generated.obstacles,
            **public_terrain(scenario),
            "cuts": {**cuts, "doors": dict(zip(self.tables.doors, cuts["doors"], strict=True))},
            "spawners": [director.name for director in scenario.directors],
            "posts": {
                director.name: self._public_spawner(director) for director in scenario.directors
            },
            "spawn_points": {
                name: point.model_dump() | {"position": _metres(places.points[name])}
                for name, point in scenario.spawn_points.items()
            },
            "turrets": {
                name: turret.model_dump()
                | {"position": _metres(places.turrets[name])}
                | {"range": scenario.players.arsenal.get(turret.weapon or "", turret).range}
                for name, turret in scenario.turrets.items()
            },
            "routes": [
                {"id": route.id, "points": [_metres(spot) for spot in route.spots]}
                for route in places.routes.values()
            ],
        }

    @cached_property
    def public(self) -> dict[str, Any]:
        """What clients are told of the scenario. It has nothing on what will spawn, or when."""
        scenario = self.scenario
        return {
            "name": scenario.name,
            "tick_rate": scenario.tick_rate,
            "seats": scenario.players.seats,
            **self.public_level,
            "names": self.names.words,
            "kinds": {name: _public_kind(kind) for name, kind in scenario.kinds.items()},
            "modifiers": scenario.modifiers.model_dump(),
            "statuses": {name: it.model_dump() for name, it in named_statuses(scenario).items()},
            "catch_up_ticks": period_ticks(scenario.players.catch_up, scenario.tick_rate),
            **({"blockers": blocker_sizes_cm(scenario)} if scenario.players.solid else {}),
            "weapons": [
                {"name": name, **weapon.model_dump()}
                for name, weapon in scenario.players.arsenal.items()
            ],
            "objects": {
                name: kind.model_dump(mode="json", exclude={"at"})
                for name, kind in scenario.objects.items()
            },
            "messages": self.rules.public_messages if self.rules else {},
            "options": {name: each.model_dump() for name, each in scenario.options.items()},
            **scenario.model_dump(mode="json", include={"players", "rounds", "sync", "control"}),
        }

    def _public_spawner(self, spawner: DirectorSettings) -> dict[str, Any]:
        places = self.places.spawners[spawner.name]
        return {
            "position": _metres(places.spot),
            "routes": [route.id for route in places.routes],
            **spawner.model_dump(include={"type", "aggro_radius", "health_bars", "show_path"}),
            **getattr(self.layouts[spawner.name], "public", {}),
        }

    def for_strangers(self) -> "CompiledScenario":
        """As a public host plays it: players have only the control that its file grants."""
        if "control" in self.scenario.model_fields_set:
            return self
        other = copy.copy(self)
        other.scenario, other._stored = self.scenario.model_copy(update={"control": "admins"}), b""
        for cached in ("public", "hash"):
            vars(other).pop(cached, None)
        return other

    def to_bytes(self) -> bytes:
        """With the mesh, this is all that another host needs. Every default is written out."""
        if not self._stored:
            rules = self.rules.id if self.rules else None
            fields, words = self.scenario.model_dump(mode="json"), self.names.words
            levels = [each.bundle() for each in self.further_levels.values()]
            stored = StoredScenario(self.mesh.hash, words, rules, fields, self._name, levels)
            generated = self.generated and vars(self.generated)
            self._stored = pack(FORMAT.stamp(vars(stored) | {"generated": generated}))
        return self._stored

    def bundle(self) -> bytes:
        """It and its mesh in one."""
        return pack([self.to_bytes(), self.mesh.to_bytes()])

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:20]


def _metres(spot: Spot) -> list[float]:
    return [round(value, 2) for value in spot[1:]]


def _public_kind(kind: Kind) -> dict[str, Any]:
    """The bots of 0.1.0 refuse any newer field, so none is sent unless a client needs it."""
    effects = {"applies", "grab", "automatic"}
    hidden: Any = {
        **dict.fromkeys(("about", "base", "drops", "targets", "resistances", "immune_to"), True),
        **dict.fromkeys(("attack", "shot", "shell", "slam", "charge", "support"), effects),
        "on_death": {"blast": effects},
        "movement": {"links"},
        **({} if kind.weak_points else {"weak_points": True}),
    }
    return kind.model_dump(exclude=hidden, exclude_none=True)


def shared_words(levels: Sequence[Scenario], rules: LoadedRules | None) -> list[str]:
    """One vocabulary for all of a scenario's levels, so that no event's meaning depends on one."""
    own = (*rules.words, *rules.telegraphs) if rules else ()
    return [*(word for level in levels for word in _words(level)), *own]


def _words(scenario: Scenario) -> Iterator[str]:
    """Every name that an event can carry. The first 128 take one byte."""
    yield from (*DESPAWN_REASONS, *ORIGINS)
    yield from ("idle", "stopped", "auto", *weapon_words(scenario.players))
    for pattern, entrance in ENTRANCES.items():
        yield from (pattern, entrance.style, entrance.telegraph)
    yield from (*EFFECTS, *scenario.effects, *LOOKS, *scenario.looks)
    for director in scenario.directors:
        yield from (director.name, *director.words)
    for name, turret in scenario.turrets.items():
        yield from (name, turret.damage_type)
    yield from object_words(scenario.objects)
    yield from LINK_KINDS
    # Any kind can be asked for in play, but those that the directors name get the short codes.
    named = json.dumps([director.model_dump(mode="json") for director in scenario.directors])
    for name in sorted(scenario.kinds, key=lambda name: json.dumps(name) not in named):
        yield from (name, *words_of(scenario.kinds[name], scenario))
    yield from status_words(scenario)
