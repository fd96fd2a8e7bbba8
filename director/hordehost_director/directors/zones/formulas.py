"""The `zones` director's arithmetic. Time and randomness come in as arguments."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from hordehost_director.directors.zones.settings import ZonesSettings


class Difficulty(NamedTuple):
    multiplier: float
    elite_chance: float
    relief: bool


def along(curve: Sequence[Sequence[float]], seconds: float) -> float:
    """It is level before the first point and after the last."""
    if seconds <= curve[0][0]:
        return float(curve[0][1])
    for (from_s, low), (to_s, high) in pairwise(curve):
        if seconds < to_s:
            return low + (high - low) * (seconds - from_s) / (to_s - from_s)
    return float(curve[-1][1])


def difficulty(
    settings: ZonesSettings, run_s: float, health_share: float, recent_damage: float, lit_hubs: int
) -> Difficulty:
    multiplier = along(settings.rate_curve, run_s)
    relief = health_share < settings.relief.health and recent_damage > settings.relief.damage
    if relief:
        multiplier = min(multiplier, settings.relief.cap)
    multiplier *= 1.0 + lit_hubs * settings.per_lit_hub
    least, most = settings.rate_limits
    elite_chance = min(along(settings.elite_curve, run_s), settings.elite_limit)
    return Difficulty(min(max(multiplier, least), most), elite_chance, relief)


def should_spawn(rate: float, multiplier: float, dt_s: float, roll: float) -> bool:
    """Whether a stretch of `dt_s` has a spawn. It must be short enough to have at most one."""
    return roll < rate * multiplier * dt_s
