"""The process in which a host has its maps generated."""

import asyncio
import signal

import numba
import psutil
import pytest

from hordehost_director.loading.generated import generate
from hordehost_protocol.errors import UserError
from hordehost_server.cluster import map_worker
from hordehost_server.cluster.map_worker import MapWorker
from hordehost_world import crowd
from tests.generation.games import game
from tests.rig.processes import until


@pytest.fixture(scope="module")
def worker():
    yield (worker := MapWorker())
    worker.close()


def seen(level):
    kernel_types = map(numba.typeof, (level.mesh.ground, crowd.workspace(level.mesh, 1)))
    return level.hash, level.public, level.rules, *kernel_types


@pytest.mark.parametrize("name", ["field", "dungeon"])
async def test_the_host_builds_nothing_of_a_level_that_is_generated_or_loaded(
    worker, name, monkeypatch
):
    level = game().levels[name]
    own = generate(level, 3, {"size": 9})
    for heavy in ("hordehost_world.nav.NavMesh", "hordehost_director.compiled.places.Places"):
        monkeypatch.setattr(f"{heavy}.__init__", None)
    monkeypatch.setattr("hordehost_world.crowd.scratch.build_sectors", None)

    made = await worker.generate(level, 3, {"size": 9})
    loaded = await worker.load(own.to_bytes(), own.mesh.to_bytes(), own.rules)

    assert seen(made) == seen(loaded) == seen(own)


async def test_a_generators_fault_comes_back_with_its_traceback(worker):
    with pytest.raises(UserError, match=r"(?s)size='big'\) failed.*rules.py.*TypeError"):
        await worker.generate(game(), 1, {"size": "big"})


async def test_a_map_is_made_again_if_the_process_is_killed_meanwhile(worker):
    await worker.warm_up([game()])
    making = asyncio.ensure_future(worker.generate(game(), 1, {"pause": 0.3}))
    await asyncio.sleep(0.1)

    psutil.Process(worker.pid).kill()

    assert (await making).hash == generate(game(), 1, {}).hash


@pytest.mark.parametrize("is_frozen", [False, True])
async def test_a_process_that_hangs_is_replaced_before_it_is_needed(worker, monkeypatch, is_frozen):
    await worker.warm_up([game()])
    monkeypatch.setattr(map_worker, "GENERATE_S", 0.2)
    monkeypatch.setattr(map_worker, "_GRACE_S", 0.2)
    stuck = psutil.Process(worker.pid)
    if is_frozen:
        stuck.send_signal(signal.SIGSTOP)

    with pytest.raises(UserError, match=r"'field' \(seed=1\) took more than 0.2 s"):
        await worker.generate(game(), 1, {"pause": 60})

    await until(lambda: worker.pid not in (None, stuck.pid) and not stuck.is_running())
