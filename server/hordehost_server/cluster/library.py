"""Scenarios and maps. They travel through the store, so a host needs no files to take a room.

Rules do not: a stored scenario can only name rules that this host was started with.
"""

import asyncio
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.stored import (
    compiled_from_bytes,
    mesh_hash_in,
    rules_for,
)
from hordehost_protocol.encoding import unpack
from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import reading
from hordehost_server.cluster.map_worker import MapWorker
from hordehost_server.cluster.records import MESHES, SCENARIOS
from hordehost_server.replication.mesh_json import mesh_json
from hordehost_server.store import Changes, Key, Store
from hordehost_world.nav import NavMesh

LARGE_BYTES = 96 << 10
"""A scenario with 1,500 polygons. Building a larger one in this process would make ticks late."""
RECENT_S = 10.0
"""A host loads a room before it accepts it, and must not build its map again in the hand-off."""
LAST_UPLOAD: Key = ("library", "upload")
"""Changes with each upload, so that a clean-up that began before it does nothing."""


class Library:
    def __init__(
        self, store: Store, own: Sequence[CompiledScenario], worker: MapWorker | None = None
    ) -> None:
        self._store, self._worker = store, worker or MapWorker()
        self.own = {compiled.scenario.name: compiled for compiled in own}
        """What this host opens rooms for, by name. The first is its default."""
        if len(self.own) < len(own):
            raise UserError("two scenarios have the same name; give each its own `name`")
        self._by_hash = {compiled.hash: compiled for compiled in own}
        self.on_mesh_built: Callable[[NavMesh], None] = lambda mesh: None
        """Called with each that is generated, or read from the store."""
        self._loading = asyncio.Lock()
        self._recent: dict[tuple[str, bytes], CompiledScenario] = {}

    def offer(self, compiled: CompiledScenario) -> None:
        """Open new rooms with this, in place of any scenario of its name."""
        self.own[compiled.scenario.name] = self._by_hash[compiled.hash] = compiled

    def mesh(self, mesh_hash: str) -> NavMesh | None:
        meshes = (level.mesh for each in self._by_hash.values() for level in each.levels.values())
        return next((mesh for mesh in meshes if mesh.hash == mesh_hash), None)

    async def get(self, scenario_hash: str) -> CompiledScenario:
        """Raises `UserError` if the store lacks it, or this host cannot read or play it."""
        if scenario_hash not in self._by_hash:
            async with self._loading:
                if scenario_hash not in self._by_hash:
                    with reading("stored scenario"):
                        self._by_hash[scenario_hash] = await self._load(scenario_hash)
                    for level in self._by_hash[scenario_hash].levels.values():
                        self.on_mesh_built(level.mesh)
        return self._by_hash[scenario_hash]

    async def _load(self, scenario_hash: str) -> CompiledScenario:
        data = await self._read((SCENARIOS, scenario_hash))
        mesh_hash = mesh_hash_in(data)
        known = self.mesh(mesh_hash)
        packed = known.to_bytes() if known else await self._read((MESHES, mesh_hash))
        scenarios = (*self.own.values(), *self._by_hash.values())
        loaded_rules = [compiled.rules for compiled in scenarios if compiled.rules]
        rules = rules_for(data, loaded_rules)
        if len(data) + len(packed) > LARGE_BYTES:
            return await self._worker.load(data, packed, rules)

        def build() -> CompiledScenario:
            mesh = known or NavMesh.from_bytes(packed)
            mesh_json(mesh.to_bytes())
            return compiled_from_bytes(data, mesh, [rules] if rules else [])

        return await asyncio.to_thread(build)

    async def generate(
        self, level: CompiledScenario, seed: int, args: Mapping[str, Any]
    ) -> CompiledScenario:
        """Raises `UserError` if the rules' generator fails."""
        generated = await self._worker.generate(level, seed, args)
        self.on_mesh_built(generated.mesh)
        return generated

    async def level(self, root: CompiledScenario, bundle: bytes) -> CompiledScenario:
        """A level that was generated for a room of this scenario."""
        if (level := self._recent.get(key := (root.hash, bundle))) is None:
            with reading("stored map"):
                data, mesh = unpack(bundle)
            level = self._recent[key] = await self._worker.load(data, mesh, root.rules)
            self.on_mesh_built(level.mesh)
            asyncio.get_running_loop().call_later(RECENT_S, self._recent.pop, key, None)
        return level

    async def _read(self, key: Key) -> bytes:
        if (stored := await self._store.read(key)) is None:
            raise UserError(f"the store has no {key[1]} among its {key[0]}")
        return stored.value

    def keep_only(self, hashes: Collection[str]) -> None:
        self._by_hash = {key: compiled for key, compiled in self._by_hash.items() if key in hashes}


def upload(scenarios: Iterable[CompiledScenario]) -> Changes:
    """The changes that put these scenarios in the store."""
    changes: Changes = {LAST_UPLOAD: secrets.token_bytes(8)}
    for compiled in scenarios:
        changes[SCENARIOS, compiled.hash] = compiled.to_bytes()
        changes[MESHES, compiled.mesh.hash] = compiled.mesh.to_bytes()
    return changes
