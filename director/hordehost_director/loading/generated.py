"""Levels whose maps the rules generate."""

from collections.abc import Mapping
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.errors import RulesError
from hordehost_director.state.match import MatchState
from hordehost_protocol.commands import ADMIN, Command, MapBuilt


def generate(level: CompiledScenario, seed: int, args: Mapping[str, Any]) -> CompiledScenario:
    raise RulesError(f"the map of {level.level_name!r} cannot be generated")


def travel_commands(match: MatchState) -> list[Command]:
    """What a host would add to the next tick, for a match that is played without one."""
    travel = match.travel
    if not (travel.awaits_map and travel.order):
        return []
    level = generate(match.root.levels[travel.order.level], travel.order.seed, travel.order.args)
    match.maps[level.hash] = level
    return [(ADMIN, MapBuilt(level.hash))]
