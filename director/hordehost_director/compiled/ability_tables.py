"""The kinds' abilities, as the arrays that kernels read."""

from collections.abc import Iterator

import numpy as np

from hordehost_director.compiled.grab_tables import grab_rows, grabs_of
from hordehost_director.compiled.status_tables import StatusTables
from hordehost_director.core.timeline import period_ticks, ticks
from hordehost_director.scenario.abilities import Ability, Blast, Charge, Shell, Shot, Slam
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.wire.units import Names
from hordehost_world.jit import Record
from hordehost_world.sim.tables import (
    ABILITY,
    ABILITY_TYPES,
    MODIFIER_BLAST,
    PLAYER_RADIUS_M,
    TRAIT,
    AbilityTable,
)

_Telegraphed = Slam | Charge | Shell | Shot | Blast


def ability_tables(scenario: Scenario, names: Names, statuses: StatusTables) -> AbilityTable:
    kinds = len(scenario.kinds)
    traits, abilities = np.zeros(kinds, TRAIT), np.zeros((kinds, len(ABILITY_TYPES)), ABILITY)
    grabs = grab_rows(scenario)
    for row, (name, kind) in enumerate(scenario.kinds.items()):
        _write_traits(traits[row], kind, scenario)
        traits[row]["applies"] = statuses.applies(kind.support.applies if kind.support else {})
        for column, attack in _attacks(kind, scenario):
            _write_ability(abilities[row, column], attack, kind, scenario.tick_rate, names)
            abilities[row, column]["applies"] = statuses.applies(attack.applies)
            abilities[row, column]["grab"] = grabs.get((name, column), 0)
    return AbilityTable(traits, abilities)


def words_of(kind: Kind, scenario: Scenario) -> Iterator[str]:
    """The names that the attacks of a kind put in events."""
    yield kind.attack.damage_type
    for _, attack in _attacks(kind, scenario):
        yield from (attack.telegraph, attack.damage_type)
    yield from (grab.damage_type for _, grab in grabs_of(kind))


def telegraphs_of(scenario: Scenario) -> list[str]:
    kinds = scenario.kinds.values()
    return [attack.telegraph for kind in kinds for _, attack in _attacks(kind, scenario)]


def _attacks(kind: Kind, scenario: Scenario) -> list[tuple[int, _Telegraphed]]:
    blast = kind.on_death.blast if kind.on_death else None
    by_type = kind.slam, kind.charge, kind.shell, kind.shot, blast
    own = [(column, attack) for column, attack in enumerate(by_type) if attack]
    return [*own, (MODIFIER_BLAST, scenario.modifiers.explosive)]


def _write_traits(trait: Record, kind: Kind, scenario: Scenario) -> None:
    movement, modifiers, rate = kind.movement, scenario.modifiers, scenario.tick_rate
    trait["keep_away_m"], trait["orbit_m"] = movement.keep_away, movement.orbit
    trait["regeneration"] = modifiers.regenerating / rate
    trait["regeneration_max"] = modifiers.regeneration_max / rate
    trait["regeneration_delay_ticks"] = ticks(modifiers.regeneration_delay, rate)
    if support := kind.support:
        trait["support_m"], trait["allies"] = support.range, support.allies
        trait["heal"], trait["shield"] = support.heal, support.shield
        trait["support_ticks"] = period_ticks(support.interval, rate)
    blocks = kind.slam, kind.charge, kind.shell, kind.shot, support, kind.on_death, kind.attack.grab
    trait["has_abilities"] = any((*blocks, movement.keep_away, movement.orbit))


def _write_ability(row: Record, attack: _Telegraphed, kind: Kind, rate: int, names: Names) -> None:
    row["damage"], row["knockback_mps"] = attack.damage, attack.knockback
    row["damage_type"], row["telegraph"] = names[attack.damage_type], names[attack.telegraph]
    row["windup_ticks"] = row["warning_ticks"] = period_ticks(attack.windup, rate)
    if isinstance(attack, Ability):
        row["range_m"], row["min_range_m"] = attack.range, attack.min_range
        row["recovery_ticks"] = ticks(attack.recovery, rate)
        row["cooldown_ticks"] = ticks(attack.cooldown, rate)
        row["is_manual"] = not attack.automatic
    if isinstance(attack, Shot):
        row["speed_mps"] = attack.speed or 0.0
    if not isinstance(attack, Charge):
        row["radius_m"] = attack.radius
        return
    row["radius_m"], row["speed_mps"] = kind.size / 2 + PLAYER_RADIUS_M, attack.speed
    row["rock_m"], row["sacrifice"] = attack.rock, attack.sacrifice
    row["coast_ticks"] = ticks(attack.coast, rate)
    row["warning_ticks"] = period_ticks(min(attack.warning or attack.windup, attack.windup), rate)
