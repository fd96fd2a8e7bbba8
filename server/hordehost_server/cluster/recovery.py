"""Taking on rooms that have no host: parked, handed over, or left by a host that died."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import FormatError
from hordehost_server.cluster import records
from hordehost_server.cluster.journal import read_journal
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.records import HostRecord, Ownership, succession
from hordehost_server.store import Stored, StoreError
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log

ANY_HOST_S = 4.0
"""When a room's preferred host has not claimed it after this long, any host may."""
SUSPECT_SHARE = 0.4
"""The share of its lease after which a silent host is expected to have died."""
BLAMES_MAX = 2
ADOPTIONS_AT_ONCE = 6
"""They share a write. More would only make the first of them wait for the last."""
RESCAN_S = 30.0


class Recovery:
    def __init__(self, node: ClusterNode) -> None:
        self._node, self._rooms, self._membership = node, node.rooms, node.membership
        self._me, self._store, self._lease_s = node.me, node.store, node.settings.lease
        self._time = asyncio.get_running_loop().time
        self._watching_since = self._looked_at = self._time()
        self.scan_soon()
        self._adopting: set[str] = set()
        self._prepared_at: dict[str, bytes] = {}
        """By host: its record when its rooms were last rebuilt ahead of time."""
        self._slots = asyncio.Semaphore(ADOPTIONS_AT_ONCE)
        self.unreadable: dict[bytes, str] = {}
        """Records of rooms that this release cannot take, with the reason."""
        self.refusals: dict[str, str] = {}
        """The same reasons, by the room's name."""

    @property
    def is_settled(self) -> bool:
        """False for a while after an outage, when owners may not yet have renewed or rewritten."""
        return self._time() - self._node.lease.failed_at >= max(ANY_HOST_S, self._lease_s)

    @property
    def is_busy(self) -> bool:
        """It is adopting rooms, or knows that it may have to."""
        return bool(self._adopting) or self._is_searching

    def scan_soon(self) -> None:
        self._scan_at, self._is_searching = 0.0, True

    async def evict_expired(self) -> None:
        """Fence off each host whose lease has run out. Call it after each look at the hosts."""
        now = self._time()
        if now - self._looked_at > self._lease_s:
            self._watching_since = now  # Whatever held this host up may have held the others too.
        self._looked_at = now
        if now - self._watching_since < self._lease_s or not self.is_settled:
            return
        for host, seen in self._membership.heartbeats.items():
            if host == self._me.id or seen.age_s < self._lease_s:
                continue
            changes = {(records.HOSTS, host): None, (records.EVICTED, host): b""}
            if await self._node.writer.write(changes, {(records.HOSTS, host): seen.record}):
                name = seen.host.name if seen.host else host
                log.warning("host is silent", silent=name, seconds=round(seen.age_s, 2))
            await self._membership.refresh()
            self.scan_soon()

    async def run(self) -> None:
        """Look for rooms without a host whenever the hosts change, and now and then."""
        hosts: set[str] = set()
        while True:
            await self._membership.next(eager=False)
            with suppress(UserError):
                await self._prepare_takeovers()
            if hosts == self._membership.heartbeats.keys() and self._time() < self._scan_at:
                continue
            hosts, self._scan_at = set(self._membership.heartbeats), self._time() + RESCAN_S
            try:
                await self._scan()
            except StoreError:
                self.scan_soon()

    async def _scan(self) -> None:
        stored_rooms = await self._store.read_collection(records.ROOMS)
        values = {stored.value for stored in stored_rooms.values()}
        self.unreadable = {value: why for value, why in self.unreadable.items() if value in values}
        reasons = {name: self.unreadable.get(each.value) for name, each in stored_rooms.items()}
        self.refusals = {name: why for name, why in reasons.items() if why}
        orphans = 0
        for name, stored in stored_rooms.items():
            if name in self._rooms.by_name or not (ownership := self.read(name, stored)):
                continue
            if self.is_orphan(ownership) and not ownership.quarantined:
                orphans += 1
                await self.adopt_if_due(name, stored, ownership)
        if orphans:
            self._scan_at = min(self._scan_at, self._time() + self._lease_s / 2)
        self._is_searching = self._scan_at <= self._time() + self._lease_s
        if not orphans:
            self._node.loader.clear_caches()
            self._prepared_at.clear()

    def read(self, name: str, stored: Stored) -> Ownership | None:
        """None if this release cannot take the room."""
        try:
            return None if stored.value in self.unreadable else Ownership.from_bytes(stored.value)
        except FormatError as error:
            self._give_up(name, stored, error)
            return None

    def _give_up(self, name: str, stored: Stored, error: Exception) -> None:
        self.unreadable[stored.value] = self.refusals[name] = str(error)
        self._node.journal.superseded(name)
        log.error("room cannot be read, and is left as it is", room=name, reason=str(error))

    def is_orphan(self, ownership: Ownership) -> bool:
        """For a room that is not loaded here. One that this host owns was dropped after a fault."""
        return ownership.owner == self._me.id or ownership.owner not in self._membership.heartbeats

    async def adopt_if_due(self, name: str, stored: Stored, ownership: Ownership) -> None:
        """Claim a room that seems to have no host, if it is this host's turn to."""
        if name in self._adopting or name in self._rooms.by_name or not self.is_settled:
            return
        self._adopting.add(name)
        try:
            async with self._slots:
                waited_s = await self._hostless_s(stored, ownership)
                if waited_s is not None and self._is_my_turn(ownership, waited_s):
                    await self._adopt(name, stored, ownership, waited_s)
        except StoreError:
            raise
        except UserError as error:
            self._give_up(name, stored, error)
        finally:
            self._adopting.remove(name)

    async def _hostless_s(self, stored: Stored, ownership: Ownership) -> float | None:
        """For how long the room has had no host, or None if it has one after all."""
        # A wall clock that has stepped back gives an age below zero, which must not hold a room up.
        if ownership.owner is None:
            return abs(stored.age_s)
        if ownership.owner == self._me.id:
            return 0.0
        # The list of hosts may be older than the owner. Only the mark proves that it is fenced off.
        if mark := await self._store.read((records.EVICTED, ownership.owner)):
            return self._lease_s + abs(mark.age_s)
        return None if await self._store.read((records.HOSTS, ownership.owner)) else ANY_HOST_S

    def _is_my_turn(self, ownership: Ownership, waited_s: float) -> bool:
        if ownership.owner == self._me.id:
            return True
        if self._me.draining or len(self._rooms) >= self._node.settings.max_rooms:
            return False
        alive = {**self._membership.alive, self._me.id: self._me}
        successor = alive.get(ownership.successor or "")
        if successor is None or successor.draining:
            successor = succession(ownership, alive.values())[0]
        return successor is self._me or waited_s >= ANY_HOST_S

    async def _adopt(
        self, name: str, stored: Stored, ownership: Ownership, waited_s: float
    ) -> None:
        began = self._time()
        blames = await self._store.read_collection(records.BLAME)
        if len(tags := [tag for tag in blames if tag.startswith(ownership.id)]) >= BLAMES_MAX:
            if await self._rooms.quarantine(name, stored.value, ownership):
                log.error("room quarantined", room=name, blamed_in=tags)
            return
        state, replayed, fault = await self._node.loader.rebuild(name, ownership)
        me, epoch = self._me, ownership.epoch + 1
        mine = replace(ownership, epoch=epoch, owner=me.id, build=me.build, successor=None)
        if fault:
            mine = replace(mine, rewound_epoch=epoch)
        if await self._rooms.claim(name, stored.value, mine, state):
            tick, claim_s = state.match.tick, self._time() - began
            COUNTERS.migrations["recovery" if ownership.owner else "handoff"] += 1
            COUNTERS.pauses.add(waited_s + claim_s)
            log.info("room taken over", room=name, epoch=epoch, tick=tick, replayed=replayed)
            if fault:
                log.error("room rewound", room=name, tick=tick, reason=fault)

    async def _prepare_takeovers(self) -> None:
        """Rebuild the rooms of a host that is falling silent, while its lease runs out."""
        for host, seen in self._membership.heartbeats.items():
            is_suspect = seen.age_s > self._lease_s * SUSPECT_SHARE and host != self._me.id
            if not is_suspect or self._prepared_at.get(host) == seen.record or self._me.draining:
                continue
            self._prepared_at[host] = seen.record
            journal = await read_journal(self._store, host, self._node.pacer)
            successors = [each for each in self._membership.alive.values() if each.id != host]
            for name, stored in (await self._store.read_collection(records.ROOMS)).items():
                ownership = self.read(name, stored)
                if self._membership.record_of(host) != seen.record:
                    break
                if ownership and ownership.owner == host and self._is_first(ownership, successors):
                    await self._node.loader.prepare(name, ownership, journal)

    def _is_first(self, ownership: Ownership, hosts: list[HostRecord]) -> bool:
        return any(host.id == self._me.id for host in succession(ownership, hosts)[:1])
