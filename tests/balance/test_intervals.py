import random

import pytest

from hordehost_tools.balance.intervals import paired_means, paired_rates, wilson


@pytest.mark.parametrize(
    ("wins", "matches", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (29, 29, 0.8830, 1)],
)
def test_wilsons_interval_has_the_values_that_newcombe_published(wins, matches, low, high):
    assert wilson(wins, matches)[1:] == pytest.approx((low, high), abs=1e-4)


def test_the_paired_interval_is_that_of_students_sleep_data():
    gains_h = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]

    assert paired_means(gains_h) == pytest.approx((1.58, 0.7001, 2.4599), abs=1e-3)
    assert paired_means([1.0]) is None


def test_a_change_in_win_rate_is_within_its_interval_nineteen_times_in_twenty():
    dice, covered = random.Random(1), 0
    for _ in range(2000):
        flips = dice.choices("+-=", (0.25, 0.1, 0.65), k=30)
        _, low, high = paired_rates(flips.count("+"), flips.count("-"), 30)
        covered += low <= 0.15 <= high

    assert 0.935 < covered / 2000 < 0.975
