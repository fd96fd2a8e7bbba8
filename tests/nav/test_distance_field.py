import math
import random

import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_world.nav import from_outline
from hordehost_world.nav.distance_field import DistanceField
from tests.nav.maps import box


@pytest.mark.parametrize("name", ["stress", "campaign", "zones"])
def test_progress_is_a_little_over_the_shortest_walk_and_never_under(name):
    compiled, chance = load_compiled(name), random.Random(1)
    mesh, start = compiled.mesh, compiled.places.starts[0]
    progress = DistanceField(mesh, start)

    for _ in range(200):
        spot = mesh.point_on(0, chance.random(), chance.random(), chance.random())
        shortest = mesh.path(start, spot).length
        assert shortest - 1e-6 <= progress.at(spot) <= 1.05 * shortest + 1


def test_no_walk_leads_to_another_island():
    mesh = from_outline(box(0, 0, 9, 30), [box(-1, 10, 10, 12)])

    assert DistanceField(mesh, mesh.nearest((1, 0, 1))).at(mesh.nearest((1, 0, 20))) == math.inf
