"""Makes a room's state: new, from its checkpoint, or from that and its last host's journal."""

import asyncio
import secrets
from collections.abc import Callable
from typing import NamedTuple

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_protocol.encoding import unpack
from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import reading
from hordehost_server.cluster.journal import StoredJournal, read_journal
from hordehost_server.cluster.library import Library
from hordehost_server.cluster.pacing import Pacer
from hordehost_server.cluster.records import CHECKPOINTS, Ownership, map_collection
from hordehost_server.room.state import Diverged, JournalEntry, RoomState
from hordehost_server.store import Store


class Rebuilt(NamedTuple):
    state: RoomState
    replayed_ticks: int
    fault: str | None
    """Why it is only the checkpoint."""


class RoomLoader:
    def __init__(
        self, store: Store, library: Library, pacer: Pacer, host_id: str, record: bool
    ) -> None:
        self._store, self._library, self._pacer = store, library, pacer
        self._host_id, self._record = host_id, record
        self._journals: dict[str, StoredJournal] = {}
        """By host. An evicted host's journal is final, so one reading serves all its rooms."""
        self._reading = asyncio.Lock()
        self._prepared: dict[str, Rebuilt] = {}
        """By the tag of the room."""

    async def create(self, compiled: CompiledScenario, setup: Callable[[Match], None]) -> RoomState:
        await self._pacer.wait()
        seed = compiled.scenario.seed
        setup(match := Match(compiled, secrets.randbits(53) if seed is None else seed))
        return RoomState(match, self._record)

    async def load(self, name: str, ownership: Ownership) -> RoomState:
        """A room as of its checkpoint. Raises `UserError` if this release cannot read that."""
        compiled = await self._library.get(ownership.scenario_hash)
        if (checkpoint := await self._store.read((CHECKPOINTS, name))) is None:
            raise UserError("the store has no checkpoint of the room")
        maps = await self._maps_of(compiled, ownership)
        await self._pacer.wait()
        with reading("room's checkpoint"):
            return RoomState.restore(compiled, checkpoint.value, self._record, maps)

    async def _maps_of(
        self, root: CompiledScenario, ownership: Ownership
    ) -> dict[str, CompiledScenario]:
        if not any(level.scenario.map.generator for level in root.levels.values()):
            return {}
        stored = await self._store.read_collection(map_collection(ownership.id))
        return {key: await self._library.level(root, each.value) for key, each in stored.items()}

    async def prepare(self, name: str, ownership: Ownership, journal: StoredJournal) -> None:
        """Rebuild a room whose host may yet write. It is used only if that host has not."""
        if not (rebuilt := await self._rebuild(name, ownership, journal)).fault:
            self._prepared[ownership.tag] = rebuilt

    async def rebuild(self, name: str, ownership: Ownership) -> Rebuilt:
        """A room as of its last committed tick. Its owner must be fenced off, or be this host."""
        journal = await self._journal_of(ownership.owner)
        rebuilt = self._prepared.pop(ownership.tag, None)
        rows = journal.get(ownership.tag) if journal else None
        if rebuilt and rows and rebuilt.state.match.tick == rows[-1][0]:
            return rebuilt
        return await self._rebuild(name, ownership, journal)

    def clear_caches(self) -> None:
        self._journals.clear()
        self._prepared.clear()

    async def _rebuild(self, name: str, ownership: Ownership, journal: StoredJournal) -> Rebuilt:
        state = await self.load(name, ownership)
        rows = [row for at, row in (journal or {}).get(ownership.tag, []) if at > state.match.tick]
        try:
            if journal is None:
                raise Diverged("the journal is damaged")
            await self._pacer.each(rows, lambda row: state.replay([JournalEntry(*unpack(row)[1:])]))
        except Exception as error:  # Another build's commands may fail in any way.
            fault = str(error) if isinstance(error, Diverged) else repr(error)
            return Rebuilt(await self.load(name, ownership), 0, fault)
        return Rebuilt(state, len(rows), None)

    async def _journal_of(self, host: str | None) -> StoredJournal:
        if host is None:
            return {}
        if host == self._host_id:
            return await read_journal(self._store, host, self._pacer)
        async with self._reading:
            if host not in self._journals:
                self._journals[host] = await read_journal(self._store, host, self._pacer)
            return self._journals[host]
