"""The compiled crowd steps bodies in batches, which must change nothing."""

import json

import numpy as np
import pytest

from hordehost_world.crowd import ABSENT, DRIVEN, SEEK, STILL
from hordehost_world.crowd.scratch import PAIR, new_workspace
from hordehost_world.jit.batches import BATCH_SIZE
from tests.crowd.herd import Herd
from tests.crowd.test_moving import field
from tests.rig.processes import python

UNCOMPILED = """
import os
os.environ["NUMBA_DISABLE_JIT"] = "1"
from tests.crowd.test_batches import crush
print(crush().tolist())
"""


def crush():
    """More than two batches of bodies, and of contacts, three ticks on."""
    spots = np.random.default_rng(1).uniform(1, 7, (2 * BATCH_SIZE + 7, 3)) * [1, 0, 1]
    herd = Herd(field(), spots.tolist(), goal=(9, 0, 9)).run(0.15)
    return np.column_stack([herd.at, herd["vx_mps"], herd["vz_mps"], herd["facing"]])


async def test_a_crush_moves_as_it_does_when_python_steps_one_body_after_another():
    np.testing.assert_allclose(crush(), json.loads(await python(UNCOMPILED)), atol=1e-3)


def motley(seed):
    """Bodies of extreme sizes and paces in every mode, on one spot or near it."""
    pick = np.random.default_rng(seed)
    count = pick.choice([BATCH_SIZE, BATCH_SIZE + 1, 10 * BATCH_SIZE])
    spots = pick.uniform(0, pick.choice([0, 0.5, 4]), (count, 3)) * [1, 0, 1]
    options = {
        "radius_m": [0.05, 0.4, 0.4, 1.5, 10],
        "speed_mps": [0, 3.5, 30],
        "accel_mps2": [0, 20, 1000],
        "stop_m": [0, 1, 8],
        "mode": [ABSENT, STILL, DRIVEN, SEEK, SEEK],
    }
    fields = {name: pick.choice(values, count) for name, values in options.items()}
    return Herd(field(), spots.tolist(), goal=(5, 0, 2), **fields)


@pytest.mark.parametrize("seed", range(8))
def test_neither_the_size_of_a_workspace_nor_what_it_last_held_changes_a_bit(seed):
    clean, other = motley(seed), motley(seed)
    used = new_workspace(other.level, 3 * len(other.bodies))._replace(pairs=np.zeros(128, PAIR))
    for array in used.movers, used.places, used.cells, used.pairs:
        array.view(np.uint8).fill(255)

    assert np.isfinite(clean.run(1).at).all()
    assert other.run(1, used).bodies.tobytes() == clean.bodies.tobytes()
