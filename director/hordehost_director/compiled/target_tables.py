"""The `targets` of kinds and spawners, as the array that kernels read."""

from collections.abc import Iterator

import numpy as np

from hordehost_director.scenario.document import Fault, Faults, Location
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.targets import Targets
from hordehost_world.jit import Array
from hordehost_world.sim.tables import PREFERENCE


def preference_table(scenario: Scenario) -> Array:
    """Raises `Faults` if a target cannot be hurt."""
    if faults := [*_without_health(scenario)]:
        raise Faults(faults)
    table = np.zeros((len(scenario.kinds), len(scenario.directors)), PREFERENCE)
    rows = {name: row for row, name in enumerate(scenario.objects)}
    for cells, kind in zip(table, scenario.kinds.values(), strict=True):
        for cell, spawner in zip(cells, scenario.directors, strict=True):
            if (targets := spawner.targets or kind.targets) and targets.objects:
                cell["has_any"], cell["distraction_m"] = True, targets.distraction
                cell["types"][[rows[name] for name in targets.objects]] = True
    return table if table["has_any"].any() else table[:0]


def _without_health(scenario: Scenario) -> Iterator[Fault]:
    given: dict[Location, Targets | None] = {}
    given |= {("kinds", name): kind.targets for name, kind in scenario.kinds.items()}
    given |= {("directors", n): each.targets for n, each in enumerate(scenario.directors)}
    for at, targets in given.items():
        for name in targets.objects if targets else ():
            if not scenario.objects[name].health:
                text = f"the object {name!r} has no `health`, so nothing can attack it"
                yield Fault((*at, "targets"), text)
