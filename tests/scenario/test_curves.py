import pytest

from hordehost_director.directors.waves.curves import CURVES, scale_at
from hordehost_director.directors.waves.plan import plan_wave
from hordehost_director.directors.waves.table import WaveTable

COUNT_AND_HEALTH = {
    # wave: steady, steep, stepped, breather, flat
    1: [(1.00, 1.00), (1.00, 1.00), (1.00, 1.00), (1.00, 1.00), (1, 1)],
    2: [(1.15, 1.12), (1.32, 1.28), (1.00, 1.00), (1.20, 1.15), (1, 1)],
    3: [(1.30, 1.24), (1.74, 1.64), (1.00, 1.00), (1.40, 1.30), (1, 1)],
    4: [(1.45, 1.36), (2.30, 2.10), (1.60, 1.50), (0.65, 1.14), (1, 1)],
    5: [(1.60, 1.48), (3.04, 2.68), (1.60, 1.50), (1.80, 1.60), (1, 1)],
    8: [(2.05, 1.84), (6.98, 5.63), (2.20, 2.00), (0.85, 1.46), (1, 1)],
    10: [(2.35, 2.08), (12.00, 9.22), (2.80, 2.50), (2.80, 2.35), (1, 1)],
}


def multipliers(*args):
    return [round(value, 2) for value in scale_at(*args).multipliers().values()]


def plan(*waves, number=1, spawners="steady", **table):
    return plan_wave(WaveTable.model_validate({"waves": waves, **table}), number, spawners)


@pytest.mark.parametrize("wave", COUNT_AND_HEALTH)
def test_count_and_health_of_each_curve(wave):
    assert [tuple(multipliers(curve, wave)[::3]) for curve in CURVES] == COUNT_AND_HEALTH[wave]
    assert [c for c in CURVES if scale_at(c, wave).rest] == ["breather"] * (wave in (4, 8))


@pytest.mark.parametrize(
    ("curve", "wave", "pace", "speed", "damage"),
    [
        ("steady", 2, 1.06, 1.04, 1.05),
        ("steep", 3, 1.25, 1.12, 1.32),
        ("stepped", 4, 1.25, 1.12, 1.2),
        ("breather", 2, 1.08, 1.05, 1.06),
        ("breather", 4, 0.7, 1, 1),
    ],
)
def test_pace_speed_and_damage_of_each_curve(curve, wave, pace, speed, damage):
    scale = multipliers(curve, wave)

    assert (scale[1], scale[2], scale[4]) == (pace, speed, damage)


def test_strength_zero_is_flat_and_two_is_twice_as_steep():
    assert {tuple(multipliers(curve, 8, 0.0)) for curve in CURVES} == {(1, 1, 1, 1, 1)}
    assert multipliers("steady", 2, 2.0) == multipliers("steady", 3)
    assert multipliers("stepped", 4, 2.0) == multipliers("stepped", 7)


@pytest.mark.parametrize("curve", ["steady", "steep", "stepped", "breather"])
def test_multipliers_stop_at_their_limits(curve):
    assert multipliers(curve, 999_999, 100.0) == [12, 12, 4, 24, 12]


def test_counts_are_rounded_up_exactly():
    assert scale_at("steady", 9).times(25) == 55
    assert [scale_at("breather", 4).times(count) for count in (0, 1)] == [0, 1]


def test_a_waves_curve_beats_the_tables_which_beats_the_spawners():
    wave = {"enemies": [{"kind": "grunt"}]}

    assert plan(wave, curve="", spawners="flat").curve == "flat"
    assert plan(wave, curve="steep", spawners="flat").curve == "steep"
    assert plan(wave | {"curve": "stepped"}, curve="steep").curve == "stepped"


def test_mixed_takes_one_of_each_entry_in_turn_and_an_entry_can_have_its_own_points():
    entries = [{"kind": "a", "count": 3}, {"kind": "b", "count": 2, "points": ["Z"]}]
    spawns = plan({"order": "mixed", "points": ["X", "Y"], "enemies": entries}).spawns()

    assert [(spawn.t, spawn.kind + spawn.point) for spawn in spawns] == [
        (0, "aX"),
        (0.8, "bZ"),
        (1.6, "aY"),
        (2.4, "bZ"),
        (3.2, "aX"),
    ]
