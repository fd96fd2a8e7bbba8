"""The `adaptive` director's arithmetic. Time and randomness come in as arguments."""

from bisect import bisect_right

from hordehost_director.core.rng import Stream
from hordehost_director.directors.adaptive.settings import (
    TIERS,
    AdaptiveSettings,
    Breath,
    Combo,
    Elites,
)


def multiplier(combo: Combo, chain: int) -> int:
    return 1 + min(combo.steps, chain // combo.kills_per_step)


def target_intensity(settings: AdaptiveSettings, run_s: float, combo_multiplier: int) -> float:
    intensity = settings.intensity
    from_time = min(1.0, run_s / intensity.ramp) * intensity.time_share
    from_combo = min(1.0, (combo_multiplier - 1) / settings.combo.steps) * intensity.combo_share
    return min(1.0, from_time + from_combo)


def eased(intensity: float, target: float, dt_s: float, ease_s: float) -> float:
    # Easing alone would stay just short of a threshold that the target sits on.
    if abs(target - intensity) < 1e-4:
        return target
    return intensity + (target - intensity) * dt_s / max(dt_s, ease_s)


def tier(settings: AdaptiveSettings, intensity: float) -> str:
    return TIERS[bisect_right(settings.intensity.tiers, intensity)]


def phase_seconds(settings: AdaptiveSettings, breath: Breath, intensity: float) -> float:
    return breath.seconds * (1.0 - intensity * (1.0 - settings.tightest))


def cost_cap(settings: AdaptiveSettings, intensity: float) -> float:
    least, most = settings.cost_cap
    return least + intensity * (most - least)


def unlocked(settings: AdaptiveSettings, intensity: float) -> dict[str, float]:
    """The kinds that can be picked, with their weights."""
    return {kind: entry.weight for kind, entry in settings.roster.items() if intensity >= entry.at}


def roll_modifiers(elites: Elites, threat_tier: str, stream: Stream) -> tuple[str, ...]:
    if stream.random() >= {"high": elites.high, "critical": elites.critical}.get(threat_tier, 0.0):
        return ()
    left: list[str] = list(dict.fromkeys(elites.modifiers))
    twice = threat_tier == "critical" and len(left) > 1 and stream.random() < elites.second_modifier
    return tuple(left.pop(stream.below(len(left))) for _ in range(1 + twice))


def mini_boss_is_due(settings: AdaptiveSettings, peaks: int, run_s: float) -> bool:
    """`peaks` counts from the last mini-boss."""
    return 0 < settings.mini_boss.peak_gap <= peaks and run_s >= settings.mini_boss.first_time
