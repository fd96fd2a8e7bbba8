"""Levels whose maps the rules generate."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.loading.generators import PLACES, read_pieces, run_generator, unusable
from hordehost_director.scenario.document import Faults, validate
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.vocabulary import vocabulary
from hordehost_director.scripting.importing import rules_of
from hordehost_director.state.match import MatchState
from hordehost_protocol.commands import ADMIN, Command, MapBuilt
from hordehost_world.nav.pieces import Piece

_PIECES: WeakKeyDictionary[CompiledScenario, dict[str, Piece]] = WeakKeyDictionary()


def generate(level: CompiledScenario, seed: int, args: Mapping[str, Any]) -> CompiledScenario:
    """The level with a new map, and the same names. Raises `RulesError` if the generator fails."""
    settings, rules, name = level.scenario.map, rules_of(level), level.level_name
    data = level.scenario.model_dump(mode="json", exclude=set(PLACES))
    try:
        mesh, generated = run_generator(data, settings, rules, _pieces(level), seed, args)
        scenario = validate(Scenario, data, vocabulary(data) | {"directors": DIRECTOR_SETTINGS})
        words = level.names.words
        return CompiledScenario(scenario, mesh, words, rules, name=name, generated=generated)
    except Faults as error:
        raise unusable(settings, seed, args, error) from None


def _pieces(level: CompiledScenario) -> dict[str, Piece]:
    assert level.generated is not None
    if level not in _PIECES:
        _PIECES[level] = read_pieces(level.scenario.map, level.generated.piece_meshes)
    return _PIECES[level]


def travel_commands(match: MatchState) -> list[Command]:
    """What a host would add to the next tick, for a match that is played without one."""
    travel = match.travel
    if not (travel.awaits_map and travel.order):
        return []
    level = generate(match.root.levels[travel.order.level], travel.order.seed, travel.order.args)
    match.maps[level.hash] = level
    return [(ADMIN, MapBuilt(level.hash))]
