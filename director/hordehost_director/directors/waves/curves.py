"""The five difficulty curves.

They are computed in decimal. In floats, 25 x (1 + 0.15 x 8) is a little over 55 and rounds up to
56, and a power may differ between platforms.
"""

import math
from decimal import Context, Decimal, localcontext
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

CurveName = Literal["steady", "steep", "stepped", "breather", "flat"]
CURVES: tuple[CurveName, ...] = get_args(CurveName)
FLAT = dict.fromkeys(("count", "pace", "speed", "health", "damage"), 1.0)
"""The multipliers of a wave that follows no curve."""

# In the order count, pace, speed, health, damage.
_SLOPES = {
    "steady": "0.15 0.06 0.04 0.12 0.05",
    "stepped": "0.6 0.25 0.12 0.5 0.2",
    "breather": "0.2 0.08 0.05 0.15 0.06",
    "flat": "0 0 0 0 0",
}
_STEEP_BASES = "1.32 1.12 1.06 1.28 1.15"
_REST_STARTS, _REST_SLOPES = "0.5 0.7 1 0.9 1", "0.05 0 0 0.08 0"
_FLOOR, _CEILINGS = Decimal("0.1"), "12 12 4 24 12"
_STEEP_LEVEL_MAX = Decimal(100)
"""Every multiplier has long reached its ceiling here, and an endless run cannot overflow."""


class Scale(NamedTuple):
    """A wave's multipliers. Gaps are divided by `pace`."""

    count_exact: Decimal
    pace: float
    speed: float
    health: float
    damage: float
    rest: bool

    def times(self, count: int) -> int:
        """An entry's count on this wave, rounded up."""
        numerator, denominator = self.count_exact.as_integer_ratio()
        return -(-count * numerator // denominator)

    def multipliers(self) -> dict[str, float]:
        rest = {name: getattr(self, name) for name in ("pace", "speed", "health", "damage")}
        return {"count": float(self.count_exact), **rest}


def _decimals(figures: str) -> list[Decimal]:
    return [Decimal(figure) for figure in figures.split()]


@lru_cache(maxsize=1024)
def scale_at(curve: CurveName, wave: int, strength: float = 1.0) -> Scale:
    """The multipliers of a wave, counted from 1. Strength 0 makes every curve flat."""
    rest = curve == "breather" and wave % 4 == 0 and strength > 0
    with localcontext(Context(prec=40)):
        steps = math.floor((wave - 1) / 3) if curve == "stepped" else wave - 1
        level = steps * Decimal(repr(strength))
        if curve == "steep":
            raw = [base ** min(level, _STEEP_LEVEL_MAX) for base in _decimals(_STEEP_BASES)]
        elif rest:
            lines = zip(_decimals(_REST_STARTS), _decimals(_REST_SLOPES), strict=True)
            raw = [start + slope * level for start, slope in lines]
        else:
            raw = [1 + slope * level for slope in _decimals(_SLOPES[curve])]
    count, pace, speed, health, damage = (
        min(max(value, _FLOOR), ceiling)
        for value, ceiling in zip(raw, _decimals(_CEILINGS), strict=True)
    )
    return Scale(count, float(pace), float(speed), float(health), float(damage), rest)
