"""The compiled crowd steps bodies in batches, which must change nothing."""

import json

import numpy as np

from hordehost_world.crowd.lanes import LANES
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
    spots = np.random.default_rng(1).uniform(1, 7, (2 * LANES + 7, 3)) * [1, 0, 1]
    herd = Herd(field(), spots.tolist(), goal=(9, 0, 9)).run(0.15)
    return np.column_stack([herd.at, herd["vx_mps"], herd["vz_mps"], herd["facing"]])


async def test_a_crush_moves_as_it_does_when_python_steps_one_body_after_another():
    np.testing.assert_allclose(crush(), json.loads(await python(UNCOMPILED)), atol=1e-3)
