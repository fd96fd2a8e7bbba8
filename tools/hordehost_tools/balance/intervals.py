"""Estimates with 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_Z = statistics.NormalDist().inv_cdf(0.975)
_SMALL_T = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447)
"""For 1 to 6 degrees of freedom, below where the series is good to three digits."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def wilson(wins: int, matches: int) -> Estimate:
    """Wilson's score interval, which stays honest at 0% and 100%."""
    rate, pull = wins / matches, _Z * _Z / matches
    middle = (rate + pull / 2) / (1 + pull)
    reach = _Z * math.sqrt((rate * (1 - rate) + pull / 4) / matches) / (1 + pull)
    return Estimate(rate, middle - reach if wins else 0.0, middle + reach if rate < 1 else 1.0)


def paired_rates(gained: int, lost: int, pairs: int) -> Estimate:
    """The change in a win rate, from the pairs that differ, by Agresti and Min's interval."""
    padded, change = pairs + 2, gained - lost
    middle = change / padded
    reach = _Z * math.sqrt(gained + lost + 1 - change * change / padded) / padded
    return Estimate(change / pairs, max(-1.0, middle - reach), min(1.0, middle + reach))


def paired_means(differences: Sequence[float]) -> Estimate | None:
    """Student's interval for their mean. It takes at least two."""
    if (count := len(differences)) < 2:
        return None
    mean = statistics.fmean(differences)
    reach = _student_t(count - 1) * statistics.stdev(differences) / math.sqrt(count)
    return Estimate(mean, mean - reach, mean + reach)


def _student_t(freedom: int) -> float:
    if freedom <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
