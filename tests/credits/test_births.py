"""A short run of `bench/run credits`."""

import numpy as np
import pytest

from tests.credits.births import Judge, busy_scenario, play
from tests.nav.maps import REPO, real_map

TOWN = REPO / "bench/peers/maps/town.obj"


@pytest.mark.parametrize("name", [None, "obj/unity_t5c_town.obj"])
def test_no_birth_breaks_a_rule_of_distance_clearance_or_reach(name):
    obj = real_map(name) if name else TOWN

    births, _ = play(busy_scenario(obj), 1000, seed=1)

    assert Judge(obj).faults(births) == {}


def test_the_judge_notices_each_rule_being_broken():
    lax = {"safe_ring": {"inner": 5, "outer": 85, "footprint": 12}}
    births, _ = play(busy_scenario(TOWN, **lax), 300, seed=1)

    bloated = [birth._replace(radius_m=2) for birth in births]
    astray = births[0]._replace(at=np.array([999.0, 0.0]))

    broken = {"too_near", "out_of_reach", "footprint", "clearance", "overlap", "off_ground"}
    assert Judge(TOWN).faults([*bloated, astray]).keys() == broken
