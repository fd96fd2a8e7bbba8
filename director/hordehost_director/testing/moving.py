"""A match as another host would have it: from a checkpoint, with its own import of the rules."""

import copy

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_director.scripting.importing import RulesModule, rules_of
from hordehost_director.scripting.runtime import Runtime


def with_fresh_rules(root: CompiledScenario) -> CompiledScenario:
    return _with_rules(root, rules_of(root).fresh())


def moved(match: Match) -> Match:
    root = with_fresh_rules(match.root)
    maps = {key: _with_rules(level, rules_of(root)) for key, level in match.maps.items()}
    return Match.restore(root, match.checkpoint(), maps)


def keep_handles(run: Runtime, match: Match) -> None:
    """Make an earlier match's runtime anew for this one, since a test's handles refer to it."""
    assert match.rules is not None
    game, players, saved = run.game, run.players, match.rules.save()
    Runtime.__init__(run, rules_of(match.root), match)
    run.load(saved)
    for player in players.values():
        player._seated = run.players
    run.players.update(players)
    type(game).__init__(game, run, run.players, run.rules.timer_functions)
    match.rules, run.game = run, game


def _with_rules(level: CompiledScenario, rules: RulesModule) -> CompiledScenario:
    other = copy.copy(level)
    other.rules = rules
    other.further_levels = {
        name: _with_rules(it, rules) for name, it in level.further_levels.items()
    }
    return other
