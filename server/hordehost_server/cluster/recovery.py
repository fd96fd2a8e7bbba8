"""Taking on rooms that have no host: parked, handed over, or left by a host that died."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import structlog

from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.custody import Custody
from hordehost_server.cluster.journal import Written, read_journal
from hordehost_server.cluster.records import (
    BLAME,
    CHECKPOINTS,
    EVICTED,
    HOSTS,
    ROOMS,
    Deed,
    Profile,
    succession,
)
from hordehost_server.cluster.survey import Survey
from hordehost_server.room.ledger import Diverged, Entry, Ledger
from hordehost_server.store import Stored, StoreError
from hordehost_server.tally import TALLY

ANY_HOST_S = 4.0
"""When a room's preferred host has not claimed it after this long, any host may."""
FADING = 0.4
"""The share of its lease after which a silent host is expected to have died."""
BLAMES_MAX = 2
ADOPTIONS_AT_ONCE = 6
"""They share a write. More would only make the first of them wait for the last."""
RESCAN_S = 30.0
REPLAY_SLICE = 5000
"""How much of a journal is replayed in one go: enemies times ticks."""
_BARE_TICK = 150
"""A tick without enemies costs as much as this many add to it."""

log = structlog.get_logger()


class _Rebuilt(NamedTuple):
    ledger: Ledger
    replayed: list[Entry]
    fault: str | None
    """Why it is only the checkpoint."""


class Recovery:
    def __init__(self, custody: Custody, survey: Survey, lease_s: float, max_rooms: int) -> None:
        self._custody, self._survey, self._store = custody, survey, custody.store
        self._me, self._lease_s, self._max_rooms = custody.profile, lease_s, max_rooms
        self._time = asyncio.get_running_loop().time
        self._watching_since = self._looked_at = self._time()
        self.scan_soon()
        self._adopting: set[str] = set()
        self._journals: dict[str, Written] = {}
        self._foreseen: dict[str, _Rebuilt] = {}
        """By the tag of the room."""
        self._foreseen_at: dict[str, bytes] = {}
        """By host: its record when that was done."""
        self._lanes = asyncio.Semaphore(ADOPTIONS_AT_ONCE)
        self._reading = asyncio.Lock()
        self.unreadable: dict[bytes, str] = {}
        """Deeds of rooms that this release cannot take, with the reason."""

    @property
    def is_settled(self) -> bool:
        """False for a while after an outage, when owners may not yet have renewed or rewritten."""
        return self._time() - self._custody.lease.troubled_at >= max(ANY_HOST_S, self._lease_s)

    @property
    def is_busy(self) -> bool:
        """It is adopting rooms, or knows that it may have to."""
        return bool(self._adopting) or self._is_searching

    def scan_soon(self) -> None:
        self._scan_at, self._is_searching = 0.0, True

    async def evict_the_silent(self) -> None:
        """Fence off each host whose lease has run out. Call it after each look at the hosts."""
        now = self._time()
        if now - self._looked_at > self._lease_s:
            self._watching_since = now  # Whatever held this host up may have held the others too.
        self._looked_at = now
        if now - self._watching_since < self._lease_s or not self.is_settled:
            return
        for host, seen in self._survey.sightings.items():
            if host == self._me.id or seen.age_s < self._lease_s:
                continue
            changes = {(HOSTS, host): None, (EVICTED, host): b""}
            if await self._custody.write(changes, {(HOSTS, host): seen.record}):
                name = seen.profile.name if seen.profile else host
                log.warning("host is silent", silent=name, seconds=round(seen.age_s, 2))
            await self._survey.refresh()
            self.scan_soon()

    async def run(self) -> None:
        """Look for rooms without a host whenever the hosts change, and now and then."""
        hosts: set[str] = set()
        while True:
            await self._survey.next(eager=False)
            with suppress(UserError):
                await self._foresee()
            if hosts == self._survey.sightings.keys() and self._time() < self._scan_at:
                continue
            hosts, self._scan_at = set(self._survey.sightings), self._time() + RESCAN_S
            try:
                await self._scan()
            except StoreError:
                self.scan_soon()

    async def _scan(self) -> None:
        stored_rooms = await self._store.read_shelf(ROOMS)
        values = {stored.value for stored in stored_rooms.values()}
        self.unreadable = {deed: why for deed, why in self.unreadable.items() if deed in values}
        orphans = 0
        for name, stored in stored_rooms.items():
            if name in self._custody.rooms or not (deed := self.read(name, stored)):
                continue
            if self.is_orphan(deed) and not deed.quarantined:
                orphans += 1
                await self.adopt_if_due(name, stored, deed)
        if orphans:
            self._scan_at = min(self._scan_at, self._time() + self._lease_s / 2)
        self._is_searching = self._scan_at <= self._time() + self._lease_s
        if not orphans:
            self._journals.clear()
            self._foreseen.clear()
            self._foreseen_at.clear()

    def read(self, name: str, stored: Stored) -> Deed | None:
        """None if this release cannot take the room."""
        try:
            return None if stored.value in self.unreadable else Deed.from_bytes(stored.value)
        except FormatError as error:
            self._give_up(name, stored, error)
            return None

    def _give_up(self, name: str, stored: Stored, error: Exception) -> None:
        self.unreadable[stored.value] = str(error)
        log.error("room cannot be read, and is left as it is", room=name, reason=str(error))

    def is_orphan(self, deed: Deed) -> bool:
        """For a room that is not loaded here. One that this host owns was dropped after a fault."""
        return deed.owner == self._me.id or deed.owner not in self._survey.sightings

    async def adopt_if_due(self, name: str, stored: Stored, deed: Deed) -> None:
        """Claim a room that seems to have no host, if it is this host's turn to."""
        if name in self._adopting or name in self._custody.rooms or not self.is_settled:
            return
        self._adopting.add(name)
        try:
            async with self._lanes:
                waited_s = await self._hostless_s(stored, deed)
                if waited_s is not None and self._is_my_turn(deed, waited_s):
                    await self._adopt(name, stored, deed, waited_s)
        except StoreError:
            raise
        except UserError as error:
            self._give_up(name, stored, error)
        finally:
            self._adopting.remove(name)

    async def _hostless_s(self, stored: Stored, deed: Deed) -> float | None:
        """For how long the room has had no host, or None if it has one after all."""
        if deed.owner is None:
            return stored.age_s
        if deed.owner == self._me.id:
            return 0.0
        # The survey may be older than the owner. Only the mark proves that it is fenced off.
        if mark := await self._store.read((EVICTED, deed.owner)):
            return self._lease_s + mark.age_s
        return None if await self._store.read((HOSTS, deed.owner)) else ANY_HOST_S

    def _is_my_turn(self, deed: Deed, waited_s: float) -> bool:
        if deed.owner == self._me.id:
            return True
        if self._me.draining or len(self._custody.rooms) >= self._max_rooms:
            return False
        alive = {**self._survey.alive, self._me.id: self._me}
        heir = alive.get(deed.heir or "")
        if heir is None or heir.draining:
            heir = succession(deed, alive.values())[0]
        return heir is self._me or waited_s >= ANY_HOST_S

    async def _adopt(self, name: str, stored: Stored, deed: Deed, waited_s: float) -> None:
        began = self._time()
        blames = [tag for tag in await self._store.read_shelf(BLAME) if tag.startswith(deed.id)]
        if len(blames) >= BLAMES_MAX:
            jailed = replace(deed, owner=None, quarantined=True).to_bytes()
            if await self._custody.quarantine(name, stored.value, jailed):
                log.error("room quarantined", room=name, blamed_in=blames)
            return
        journal = await self._journal_of(deed.owner)
        rebuilt = self._foreseen.pop(deed.tag, None)
        written = journal.entries.get(deed.tag)
        if not (rebuilt and written and rebuilt.ledger.match.tick == written[-1].tick):
            rebuilt = await self._rebuild(name, deed, journal)
        ledger, entries, fault = rebuilt
        me, epoch = self._me, deed.epoch + 1
        mine = replace(deed, epoch=epoch, owner=me.id, build=me.build, heir=None)
        if fault:
            mine = replace(mine, rewound_epoch=epoch)
        if await self._custody.gain(name, stored.value, mine, ledger, entries):
            tick, claim_s = ledger.match.tick, self._time() - began
            TALLY.moved("recovery" if deed.owner else "handoff", waited_s + claim_s)
            log.info(
                "room taken over", room=name, epoch=mine.epoch, tick=tick, replayed=len(entries)
            )
            if fault:
                log.error("room rewound", room=name, tick=tick, reason=fault)

    async def _rebuild(self, name: str, deed: Deed, journal: Written) -> _Rebuilt:
        ledger = await self.load(name, deed)
        entries = [e for e in journal.entries.get(deed.tag, []) if e.tick > ledger.match.tick]
        try:
            if journal.damaged:
                raise Diverged("the journal is damaged")
            await self._replay(ledger, entries)
        except Exception as error:  # Another build's commands may fail in any way.
            fault = str(error) if isinstance(error, Diverged) else repr(error)
            return _Rebuilt(await self.load(name, deed), [], fault)
        return _Rebuilt(ledger, entries, None)

    async def _replay(self, ledger: Ledger, entries: list[Entry]) -> None:
        ticks = 1 + REPLAY_SLICE // (_BARE_TICK + len(ledger.match.world.pool.slots))
        for start in range(0, len(entries), ticks):
            await self._custody.pacer.wait()
            ledger.replay(entries[start : start + ticks])

    async def _foresee(self) -> None:
        """Rebuild the rooms of a host that is falling silent, while its lease runs out.

        One is used only if it has reached the last tick of the host's final journal.
        """
        for host, seen in self._survey.sightings.items():
            fading = seen.age_s > self._lease_s * FADING and host != self._me.id
            if not fading or self._foreseen_at.get(host) == seen.record or self._me.draining:
                continue
            self._foreseen_at[host] = seen.record
            journal = await read_journal(self._store, host)
            heirs = [each for each in self._survey.alive.values() if each.id != host]
            for name, stored in (await self._store.read_shelf(ROOMS)).items():
                deed = self.read(name, stored)
                if self._survey.record_of(host) != seen.record:
                    break
                if deed and deed.owner == host and self._is_first(deed, heirs):
                    rebuilt = await self._rebuild(name, deed, journal)
                    if not rebuilt.fault:
                        self._foreseen[deed.tag] = rebuilt

    def _is_first(self, deed: Deed, hosts: list[Profile]) -> bool:
        return any(host.id == self._me.id for host in succession(deed, hosts)[:1])

    async def load(self, name: str, deed: Deed) -> Ledger:
        """A room as of its checkpoint. Raises `UserError` if this release cannot read that."""
        stage = await self._custody.library.get(deed.stage)
        if (checkpoint := await self._store.read((CHECKPOINTS, name))) is None:
            raise UserError("the store has no checkpoint of the room")
        await self._custody.pacer.wait()
        with reading("room's checkpoint"):
            ledger = Ledger.restore(stage, checkpoint.value)
        if self._custody.recorder:
            ledger.reel.roll()  # The ticks that the journal brings back are recorded too.
        return ledger

    async def _journal_of(self, host: str | None) -> Written:
        if host is None:
            return Written({}, damaged=False)
        if host == self._me.id:
            return await read_journal(self._store, host)
        # An evicted host's journal is final, so one reading serves all its rooms.
        async with self._reading:
            if host not in self._journals:
                self._journals[host] = await read_journal(self._store, host)
            return self._journals[host]
