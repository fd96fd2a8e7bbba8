"""Every enemy with a route gets to attack in time. `bench/run arrival` tries many more seeds."""

import pytest

from hordehost_director.match import Match
from hordehost_world.crowd.scratch import new_workspace
from tests.crowd.arrivals import Trial, generated

RUN_MPS = 5


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_every_enemy_attacks_in_time_and_none_expires(first):
    outcomes = {seed: Trial(generated(seed), seed).play() for seed in range(first, first + 20)}

    assert {seed: each.faults for seed, each in outcomes.items() if each.faults} == {}
    assert sum(each.enemies for each in outcomes.values()) > 100


@pytest.mark.parametrize("seed", range(12))
def test_neither_restoring_nor_a_cache_of_one_field_changes_the_future(seed):
    compiled = generated(seed)
    steady, disturbed = Trial(compiled, seed), Trial(compiled, seed)

    for tick in range(700):
        if tick % 37 == 0:
            disturbed.match = Match.restore(compiled, disturbed.match.checkpoint())
            world = disturbed.match.world
            world._space = new_workspace(compiled.mesh, len(world._pool), field_bytes=1)
        steady.step(RUN_MPS * (tick < 200))
        disturbed.step(RUN_MPS * (tick < 200))

    assert disturbed.match.checkpoint() == steady.match.checkpoint()
