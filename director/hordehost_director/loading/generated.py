"""Levels whose maps the rules generate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.loading.generators import PLACES, read_pieces, run_generator, unusable
from hordehost_director.scenario.document import Faults, validate
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.vocabulary import vocabulary
from hordehost_director.scripting.importing import RulesModule, rules_of
from hordehost_director.state.match import MatchState
from hordehost_protocol.commands import ADMIN, Command, MapBuilt
from hordehost_world.nav.pieces import Piece

_TEMPLATES: WeakKeyDictionary[CompiledScenario, "Template"] = WeakKeyDictionary()


@dataclass
class Template:
    """All that it takes to generate a level's maps. It can be pickled for another process."""

    name: str
    scenario: Scenario
    words: Sequence[str]
    rules: RulesModule
    piece_meshes: Mapping[str, bytes]

    @cached_property
    def _pieces(self) -> dict[str, Piece]:
        return read_pieces(self.scenario.map, self.piece_meshes)

    def generate(self, seed: int, args: Mapping[str, Any]) -> CompiledScenario:
        settings, rules = self.scenario.map, self.rules
        data = self.scenario.model_dump(mode="json", exclude=set(PLACES))
        try:
            mesh, generated = run_generator(data, settings, rules, self._pieces, seed, args)
            scenario = validate(Scenario, data, vocabulary(data) | {"directors": DIRECTOR_SETTINGS})
            return CompiledScenario(
                scenario, mesh, self.words, rules, name=self.name, generated=generated
            )
        except Faults as error:
            raise unusable(settings, seed, args, error) from None


def template_of(level: CompiledScenario) -> Template:
    """For one of a scenario's `levels` whose map has a generator."""
    assert level.generated is not None
    words, meshes = level.names.words, level.generated.piece_meshes
    return Template(level.level_name, level.scenario, words, rules_of(level), meshes)


def generate(level: CompiledScenario, seed: int, args: Mapping[str, Any]) -> CompiledScenario:
    """The level with a new map, and the same names. Raises `RulesError` if the generator fails."""
    if level not in _TEMPLATES:
        _TEMPLATES[level] = template_of(level)
    return _TEMPLATES[level].generate(seed, args)


def travel_commands(match: MatchState) -> list[Command]:
    """What a host would add to the next tick, for a match that is played without one."""
    travel = match.travel
    if not (travel.awaits_map and travel.order):
        return []
    level = generate(match.root.levels[travel.order.level], travel.order.seed, travel.order.args)
    match.maps[level.hash] = level
    return [(ADMIN, MapBuilt(level.hash))]
