"""The figures of a weapon that rules can change, for one player or for one shot."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypedDict, get_type_hints

from hordehost_director.scripting.arguments import Check, check_of, known
from hordehost_director.scripting.context import RulesContext

FIGURES_STEPS = 400
"""What it costs to work out a weapon with other figures."""


class Figures(TypedDict, total=False):
    """Each is the field of a scenario's weapon that has its name, and has the same limits."""

    damage: float
    interval: float
    range: float
    damage_type: str
    knockback: float
    auto_aim: bool
    through_walls: bool
    spread: float
    fan: float
    pellets: int
    pierce: int
    speed: float
    gravity: float
    size: float
    arc: float
    radius: float
    falloff: float
    targets: int
    magazine: int | None
    reload: float
    friendly_fire: float
    self_damage: float


@cache
def _checks() -> dict[str, Check]:
    return {name: check_of(hint) for name, hint in get_type_hints(Figures).items()}


def weapon_name(run: RulesContext, name: str) -> str:
    return known("weapon", name, run.match.compiled.tables.weapon_names)


def checked_figures(run: RulesContext, given: Mapping[str, object]) -> dict[str, Any]:
    """Plain values of the right types. Whether they suit a weapon is the scenario's to say."""
    checks = _checks()
    figures = {name: checks[known("figure", name, checks)](name, given[name]) for name in given}
    if "damage_type" in figures:
        weapons = run.match.compiled.scenario.players.arsenal.values()
        types = dict.fromkeys([*(weapon.damage_type for weapon in weapons), *run.damage_types])
        known("damage type", figures["damage_type"], types)
    run.meter.spend(FIGURES_STEPS if figures else 0)
    return figures


def usual_figures(run: RulesContext, name: str) -> dict[str, Any]:
    """The scenario's, for one weapon."""
    players = run.match.compiled.scenario.players
    weapon = players.arsenal[name]
    fields = vars(weapon) | {"friendly_fire": players.friendly_share(weapon)}
    return {figure: fields[figure] for figure in _checks()}
