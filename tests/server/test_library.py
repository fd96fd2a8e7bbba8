"""Loading another host's scenario from the store."""

import json

import numba
import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_protocol.errors import UserError
from hordehost_server.cluster import library, map_jobs, map_worker
from hordehost_server.cluster.library import Library, upload
from hordehost_server.cluster.records import MESHES
from hordehost_server.replication import mesh_json
from hordehost_server.store import open_store
from hordehost_world import crowd

DOOR = "doors.Gate={start: [-3.5, 0, 5], end: [3.5, 0, 5]}"


@pytest.fixture
async def store(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "LARGE_BYTES", 0)
    store = open_store(f"sqlite:///{tmp_path / 'store.db'}")
    await store.check(durable=False)
    yield store
    await store.close()


def played(compiled):
    match = Match(compiled, 1)
    match.step([(0, Join("", ""))])
    for _ in range(200):
        match.step()
    return match.state_hash(), compiled.hash, compiled.public


def kernel_types(compiled):
    return numba.typeof(compiled.mesh.ground), numba.typeof(crowd.workspace(compiled.mesh, 1))


async def test_a_large_map_is_laid_out_in_another_process_and_plays_the_same(store, monkeypatch):
    compiled = load_compiled("arena", [DOOR, "map.holes=pits"])
    await store.transact({}, upload([compiled]))
    monkeypatch.setattr(mesh_json, "_CACHE", {})

    with monkeypatch.context() as here:
        for heavy in (
            "hordehost_world.nav.NavMesh.from_bytes",
            "hordehost_director.compiled.scenario.build_level",
            "hordehost_world.crowd.scratch.build_sectors",
            "hordehost_server.replication.mesh_json.to_json",
            "hordehost_server.cluster.map_jobs.answer",
        ):
            here.setattr(heavy, None)
        loaded = await Library(store, []).get(compiled.hash)

    assert kernel_types(loaded) == kernel_types(compiled)
    assert played(loaded) == played(compiled)
    assert json.loads(mesh_json.mesh_json(loaded.mesh.to_bytes()))["polygons"]


async def test_a_host_takes_no_map_from_the_release_that_was_installed_over_it(monkeypatch):
    compiled, built_here, answer = load_compiled("arena"), [], map_jobs.answer
    monkeypatch.setattr(map_worker, "build_fingerprint", lambda: "older")
    monkeypatch.setattr(map_jobs, "answer", lambda job: built_here.append(job) or answer(job))

    loaded = await map_worker.MapWorker().load(compiled.to_bytes(), compiled.mesh.to_bytes(), None)

    assert built_here and loaded.hash == compiled.hash


async def test_a_large_map_that_is_damaged_is_refused_with_the_cause(store):
    compiled = load_compiled("arena")
    await store.transact({}, upload([compiled]) | {(MESHES, compiled.mesh.hash): b"\x80"})

    with pytest.raises(UserError, match="the mesh is damaged: it names no format"):
        await Library(store, []).get(compiled.hash)
