"""Scenarios and maps. They travel through the store, so a host needs no files to take a room.

Rules do not: a stored scenario can only name rules that this host was started with.
"""

import asyncio
import secrets
from collections.abc import Collection, Iterable, Sequence

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import reading
from hordehost_server.cluster.groundwork import lay_elsewhere
from hordehost_server.cluster.records import MESHES, STAGES
from hordehost_server.net.meshes import mesh_json
from hordehost_server.store import Key, Store
from hordehost_world.nav import NavMesh

LARGE_MESH_BYTES = 64 << 10
"""About 1,500 polygons. Laying out more in this process would make ticks late."""
LAST_UPLOAD: Key = ("library", "upload")
"""Changes with each upload, so that a clean-up that began before it does nothing."""


class Library:
    def __init__(self, store: Store, own: Sequence[CompiledScenario]) -> None:
        self._store = store
        self.own = {stage.scenario.name: stage for stage in own}
        """What this host opens rooms for, by name. The first is its default."""
        if len(self.own) < len(own):
            raise UserError("two scenarios have the same name; give each its own `name`")
        self._stages = {stage.hash: stage for stage in own}
        self._loading = asyncio.Lock()

    def __contains__(self, stage_hash: str) -> bool:
        return stage_hash in self._stages

    def offer(self, stage: CompiledScenario) -> None:
        """Open new rooms with this, in place of any scenario of its name."""
        self.own[stage.scenario.name] = self._stages[stage.hash] = stage

    def mesh(self, mesh_hash: str) -> NavMesh | None:
        meshes = (stage.mesh for stage in self._stages.values())
        return next((mesh for mesh in meshes if mesh.hash == mesh_hash), None)

    async def get(self, stage_hash: str) -> CompiledScenario:
        """Raises `UserError` if the store lacks the stage, or this host cannot read or play it."""
        if stage_hash not in self._stages:
            async with self._loading:
                if stage_hash not in self._stages:
                    self._stages[stage_hash] = await self._load(stage_hash)
        return self._stages[stage_hash]

    async def _load(self, stage_hash: str) -> CompiledScenario:
        data = await self._read((STAGES, stage_hash))
        with reading("stored scenario"):
            return await self._build(data)

    async def _build(self, data: bytes) -> CompiledScenario:
        mesh_hash = CompiledScenario.mesh_hash(data)
        known = self.mesh(mesh_hash)
        packed = known.to_bytes() if known else await self._read((MESHES, mesh_hash))
        stages = (*self.own.values(), *self._stages.values())
        rulebooks = [stage.rulebook for stage in stages if stage.rulebook]

        def build() -> CompiledScenario:
            level = lay_elsewhere(data, packed) if len(packed) > LARGE_MESH_BYTES else None
            mesh = level or known or NavMesh.from_bytes(packed)
            mesh_json(mesh.to_bytes())
            return CompiledScenario.from_bytes(data, mesh, rulebooks, level)

        return await asyncio.to_thread(build)

    async def _read(self, key: Key) -> bytes:
        if (stored := await self._store.read(key)) is None:
            raise UserError(f"the store has no {key[1]} among its {key[0]}")
        return stored.value

    def keep_only(self, hashes: Collection[str]) -> None:
        self._stages = {key: stage for key, stage in self._stages.items() if key in hashes}


def upload(stages: Iterable[CompiledScenario]) -> dict[Key, bytes | None]:
    """The changes that put these stages in the store."""
    changes: dict[Key, bytes | None] = {LAST_UPLOAD: secrets.token_bytes(8)}
    for stage in stages:
        changes[STAGES, stage.hash] = stage.to_bytes()
        changes[MESHES, stage.mesh.hash] = stage.mesh.to_bytes()
    return changes
