"""The rules' own telegraphed attacks."""

from collections.abc import Mapping
from typing import Annotated, Any

from hordehost_director.compiled.ability_tables import telegraphs_of
from hordehost_director.scripting.arguments import Check, between, known
from hordehost_director.scripting.context import RulesContext
from hordehost_world.sim import Mark
from hordehost_world.sim.status_tables import APPLIES_MAX

TELEGRAPH_STEPS = 500
TELEGRAPHS_MAX = 256
_SECONDS = between(0, 86_400)


def _timed(value: Any) -> dict[str, float]:
    if not isinstance(value, Mapping) or len(value) > APPLIES_MAX:
        raise TypeError
    return {str.__str__(name): _SECONDS.convert(seconds) for name, seconds in value.items()}


Applies = Annotated[
    Mapping[str, float], Check(f"a dict of up to {APPLIES_MAX} statuses and their seconds", _timed)
]


def name_code(run: RulesContext, name: str) -> int:
    """Of one that the rules declare, or that a kind has."""
    compiled = run.match.compiled
    own = compiled.rules.telegraphs if compiled.rules else ()
    if name not in own:
        known("telegraph", name, dict.fromkeys([*own, *telegraphs_of(compiled.scenario)]))
    return compiled.names[name]


def status_ticks(run: RulesContext, applies: Mapping[str, float]) -> list[tuple[int, int]]:
    """The column and the ticks of each."""
    compiled, period_ticks = run.match.compiled, run.match.timeline.period_ticks
    for name in applies:
        known("status", name, compiled.scenario.statuses)
    return [(compiled.status_columns[name], period_ticks(applies[name])) for name in applies]


def show(run: RulesContext, mark: Mark) -> int:
    """Returns its id."""
    telegraphs = run.match.world.telegraphs
    if len(telegraphs.state.marks) >= TELEGRAPHS_MAX:
        raise ValueError(f"the rules may have {TELEGRAPHS_MAX} telegraphs at once")
    run.meter.spend(TELEGRAPH_STEPS)
    run.match.timeline.emit(telegraphs.add(mark))
    return mark.id
