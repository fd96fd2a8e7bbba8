"""The `clock` director's arithmetic."""

import math
from collections.abc import Mapping

from hordehost_director.directors.budget import Budget
from hordehost_director.directors.clock.settings import ClockSettings, Recruit


def strength(settings: ClockSettings, fleet: int, wave: int) -> float:
    return settings.per_ship * fleet + settings.per_wave * (wave - 1)


def compose_wave(roster: Mapping[str, Recruit], wave_strength: float) -> dict[str, int]:
    """How many of each kind a wave holds, the most expensive first. It is never empty."""
    eligible = [kind for kind, recruit in roster.items() if wave_strength >= recruit.min_strength]
    eligible.sort(key=lambda kind: -roster[kind].cost)
    budget, counts = Budget(wave_strength, wave_strength), {}
    for kind in eligible:
        if count := math.floor(budget.spendable / roster[kind].cost):
            budget.spend(min(count * roster[kind].cost, budget.spendable))
            counts[kind] = count
    return counts or {eligible[-1]: 1}
