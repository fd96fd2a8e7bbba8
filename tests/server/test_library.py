"""Loading another host's scenario from the store."""

import json

import numba
import pytest

from hordehost_director.match import Match
from hordehost_director.scenario.loading import load_compiled
from hordehost_protocol.commands import Join
from hordehost_protocol.errors import UserError
from hordehost_server.cluster import groundwork, library
from hordehost_server.cluster.library import Library, upload
from hordehost_server.cluster.records import MESHES
from hordehost_server.net import meshes
from hordehost_server.store import open_store
from hordehost_world import crowd

DOOR = "doors.Gate={start: [-3.5, 0, 5], end: [3.5, 0, 5]}"


@pytest.fixture
async def store(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "LARGE_MESH_BYTES", 0)
    store = open_store(f"sqlite:///{tmp_path / 'store.db'}")
    await store.check(durable=False)
    yield store
    await store.close()


def played(stage):
    match = Match(stage, 1)
    match.step([(0, Join("", ""))])
    for _ in range(200):
        match.step()
    return match.state_hash(), stage.hash, stage.public


def kernel_types(stage):
    return numba.typeof(stage.mesh.ground), numba.typeof(crowd.workspace(stage.mesh, 1))


async def test_a_large_map_is_laid_out_in_another_process_and_plays_the_same(store, monkeypatch):
    stage = load_compiled("arena", [DOOR, "map.holes=pits"])
    await store.transact({}, upload([stage]))
    monkeypatch.setattr(meshes, "_MADE", {})

    with monkeypatch.context() as here:
        for heavy in (
            "hordehost_world.nav.NavMesh.from_bytes",
            "hordehost_director.compiled.scenario.lay_level",
            "hordehost_world.crowd.scratch.divide",
            "hordehost_server.net.meshes.pydantic_core",
        ):
            here.setattr(heavy, None)
        loaded = await Library(store, []).get(stage.hash)

    assert kernel_types(loaded) == kernel_types(stage)
    assert played(loaded) == played(stage)
    assert json.loads(meshes.mesh_json(loaded.mesh.to_bytes()))["polygons"]


def test_a_host_takes_no_map_from_the_release_that_was_installed_over_it(monkeypatch):
    stage = load_compiled("arena")
    monkeypatch.setattr(groundwork, "build_fingerprint", lambda: "older")

    assert groundwork.lay_elsewhere(stage.to_bytes(), stage.mesh.to_bytes()) is None


async def test_a_large_map_that_is_damaged_is_refused_with_the_cause(store):
    stage = load_compiled("arena")
    await store.transact({}, upload([stage]) | {(MESHES, stage.mesh.hash): b"\x80"})

    with pytest.raises(UserError, match="the mesh's bytes are damaged"):
        await Library(store, []).get(stage.hash)
