"""The kinds' abilities, as the arrays that kernels read."""

from collections.abc import Iterator

import numpy as np

from hordehost_director.scenario.abilities import Ability, Blast, Charge, Shell, Shot, Slam
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_director.timeline import ticks
from hordehost_protocol.wire.units import Names
from hordehost_world.jit import Record
from hordehost_world.sim.specials.records import ABILITY, EXPLOSION, FORMS, TRAIT, Repertoire

PLAYER_RADIUS_M = 0.4
"""To a charge."""

_Marked = Slam | Charge | Shell | Shot | Blast


def draw_repertoire(scenario: Scenario, names: Names) -> Repertoire:
    kinds = len(scenario.kinds)
    traits, abilities = np.zeros(kinds, TRAIT), np.zeros((kinds, len(FORMS)), ABILITY)
    for row, kind in enumerate(scenario.kinds.values()):
        _write_traits(traits[row], kind, scenario)
        for form, blow in _blows(kind, scenario):
            _write_ability(abilities[row, form], blow, kind, scenario.tick_rate, names)
    return Repertoire(traits, abilities)


def words_of(kind: Kind, scenario: Scenario) -> Iterator[str]:
    """The names that the attacks of a kind put in events."""
    yield kind.attack.damage_type
    for _, blow in _blows(kind, scenario):
        yield from (blow.telegraph, blow.damage_type)


def _blows(kind: Kind, scenario: Scenario) -> list[tuple[int, _Marked]]:
    blast = kind.on_death.blast if kind.on_death else None
    by_form = kind.slam, kind.charge, kind.shell, kind.shot, blast
    own = [(form, blow) for form, blow in enumerate(by_form) if blow]
    return [*own, (EXPLOSION, scenario.modifiers.explosive)]


def _write_traits(trait: Record, kind: Kind, scenario: Scenario) -> None:
    movement, modifiers, rate = kind.movement, scenario.modifiers, scenario.tick_rate
    trait["keep_away_m"], trait["orbit_m"] = movement.keep_away, movement.orbit
    trait["regeneration"] = modifiers.regenerating / rate
    trait["regeneration_max"] = modifiers.regeneration_max / rate
    trait["calm_ticks"] = ticks(modifiers.regeneration_delay, rate)
    if support := kind.support:
        trait["support_m"], trait["allies"] = support.range, support.allies
        trait["heal"], trait["shield"] = support.heal, support.shield
        trait["support_ticks"] = max(1, ticks(support.interval, rate))
    blocks = kind.slam, kind.charge, kind.shell, kind.shot, support, kind.on_death
    trait["special"] = any((*blocks, movement.keep_away, movement.orbit))


def _write_ability(row: Record, blow: _Marked, kind: Kind, rate: int, names: Names) -> None:
    row["damage"], row["knockback_mps"] = blow.damage, blow.knockback
    row["damage_type"], row["telegraph"] = names[blow.damage_type], names[blow.telegraph]
    row["windup_ticks"] = row["warning_ticks"] = max(1, ticks(blow.windup, rate))
    if isinstance(blow, Ability):
        row["range_m"], row["min_range_m"] = blow.range, blow.min_range
        row["recovery_ticks"] = ticks(blow.recovery, rate)
        row["cooldown_ticks"] = ticks(blow.cooldown, rate)
    if isinstance(blow, Shot):
        row["speed_mps"] = blow.speed or 0.0
    if not isinstance(blow, Charge):
        row["radius_m"] = blow.radius
        return
    row["radius_m"], row["speed_mps"] = kind.size / 2 + PLAYER_RADIUS_M, blow.speed
    row["rock_m"], row["sacrifice"] = blow.rock, blow.sacrifice
    row["coast_ticks"] = ticks(blow.coast, rate)
    row["warning_ticks"] = max(1, ticks(min(blow.warning or blow.windup, blow.windup), rate))
