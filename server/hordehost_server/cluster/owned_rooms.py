"""The rooms that a host owns, and the writes that gain one or give one up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hordehost_protocol.messages import Message, Redirect
from hordehost_protocol.stored import FormatError
from hordehost_server.cluster.journal import Journal
from hordehost_server.cluster.records import (
    BLAME,
    CHECKPOINTS,
    HOSTS,
    ROOMS,
    HostRecord,
    Ownership,
    map_collection,
)
from hordehost_server.cluster.writer import Attachment, StoreWriter
from hordehost_server.room import names
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from hordehost_server.store import Changes, Values
from hordehost_server.telemetry.logs import log


@dataclass(eq=False, slots=True)
class OwnedRoom:
    room: Room
    ownership: Ownership
    tag: str
    record: Changes
    """Its ownership as the store has it."""

    def checkpoint(self) -> Changes:
        return {(CHECKPOINTS, self.room.name): self.room.state.checkpoint()}

    def maps(self) -> Changes:
        """Its generated levels as the store has them."""
        collection, maps = map_collection(self.ownership.id), self.room.match.maps
        return {(collection, key): level.bundle() for key, level in maps.items()}


def removal(name: str) -> Changes:
    return {(ROOMS, name): None, (CHECKPOINTS, name): None}


class Condition(NamedTuple):
    """What else a claim expects of the store, and what else it then writes."""

    expect: Values
    changes: Values


@dataclass
class _PendingClaim:
    owned: OwnedRoom
    expect: Changes
    changes: Changes
    granted: bool = False


class OwnedRooms:
    def __init__(self, writer: StoreWriter, journal: Journal) -> None:
        self._writer, self._journal = writer, journal
        self.by_name: dict[str, OwnedRoom] = {}
        self.on_gained: Callable[[OwnedRoom], None] = lambda _: None
        self.on_lost: Callable[[OwnedRoom], None] = lambda _: None
        self.on_saved: Callable[[Room, bool], None] = lambda room, closed: None
        """The store has its checkpoint, or has closed it. All its ticks are committed."""
        self.attach_to_close: Callable[[OwnedRoom], Attachment | None] = lambda _: None
        self._claims: list[_PendingClaim] = []

    def __iter__(self) -> Iterator[OwnedRoom]:
        return iter(self.by_name.values())

    def __len__(self) -> int:
        return len(self.by_name)

    def owns(self, owned: OwnedRoom) -> bool:
        return self.by_name.get(owned.room.name) is owned

    async def claim(
        self,
        name: str,
        previous: bytes | None,
        ownership: Ownership,
        state: RoomState,
        condition: Condition | None = None,
    ) -> bool:
        """Take a room if its record is still `previous`. Each epoch begins with a checkpoint."""
        identity = ownership.identity(name, self._writer.me.name)
        room = Room(identity, state, self._writer.uptime.now)
        owned = OwnedRoom(room, ownership, ownership.tag, {(ROOMS, name): ownership.to_bytes()})
        claim = _PendingClaim(owned, {(ROOMS, name): previous}, owned.record | owned.checkpoint())
        if previous is None:
            claim.changes |= owned.maps()
        if condition:
            claim.expect |= condition.expect
            claim.changes |= condition.changes
        self._claims.append(claim)
        async with self._writer.lock:
            # Those that queued for the lock share one write, and so one fsync.
            claims, self._claims = self._claims, []
            if claims and not await self._claim_all(claims) and len(claims) > 1:
                for each in claims:
                    await self._claim_all([each])
        return claim.granted

    async def _claim_all(self, claims: Sequence[_PendingClaim]) -> bool:
        changes = {key: value for claim in claims for key, value in claim.changes.items()}
        expect = {key: value for claim in claims for key, value in claim.expect.items()}
        are_rivals = len(expect) < sum(len(claim.expect) for claim in claims)
        if are_rivals or not await self._writer.write_locked(changes, expect):
            return False
        for claim in claims:
            claim.granted, self.by_name[claim.owned.room.name] = True, claim.owned
            self.note_saved(claim.owned.room)
            self.on_gained(claim.owned)
        return True

    def note_saved(self, room: Room, closed: bool = False) -> None:
        self._journal.superseded(room.name)
        self.on_saved(room, closed)

    async def save(self, room_names: Sequence[str]) -> None:
        """Checkpoint rooms between their ticks, in one write."""
        async with self._writer.lock:
            saved: dict[OwnedRoom, Changes] = {}
            for owned in filter(None, map(self.by_name.get, room_names)):
                try:
                    saved[owned] = owned.checkpoint()
                except Exception as error:
                    log.exception("room failed", room=owned.room.name, tick=owned.room.match.tick)
                    await self.blame(owned, repr(error))
            changes = {key: value for each in saved.values() for key, value in each.items()}
            records = {key: value for each in saved for key, value in each.record.items()}
            if await self._writer.write_as_owner(changes, records):
                for owned in saved:
                    self.note_saved(owned.room)

    async def release(
        self,
        owned: OwnedRoom,
        successor: HostRecord | None,
        new_name: str | None = None,
        only_if: Callable[[], bool] = lambda: True,
    ) -> bool:
        """Park a room, for that host or for whichever comes, and send its players after it."""
        name = new_name or owned.room.name
        async with self._writer.lock:
            while self.owns(owned) and only_if():
                changes = removal(owned.room.name) | _parking(owned, name, successor)
                if await self._writer.write_as_owner(changes, owned.record):
                    self.note_saved(owned.room)
                    self._drop(owned, Redirect(successor.url if successor else None))
                    return True
        return False

    async def close(
        self, owned: OwnedRoom, last_message: Message, only_if: Callable[[], bool] = lambda: True
    ) -> bool:
        """End a room for good."""
        room, changes = owned.room, removal(owned.room.name)
        async with self._writer.lock:
            while self.owns(owned) and only_if():
                try:
                    attached = self.attach_to_close(owned)
                except Exception as error:
                    log.exception("room failed", room=room.name, tick=room.match.tick)
                    await self.blame(owned, repr(error))
                    break
                changes |= dict.fromkeys(owned.maps())
                if await self._writer.write_as_owner(changes, owned.record, attached):
                    self.note_saved(room, closed=True)
                    self._drop(owned, last_message)
                    return True
        return False

    def _drop(self, owned: OwnedRoom, last_message: Message) -> None:
        del self.by_name[owned.room.name]
        self.on_lost(owned)
        owned.room.disconnect_all(last_message)

    async def blame(self, owned: OwnedRoom, reason: str) -> None:
        """Forget a room whose state cannot be trusted. It is rebuilt from what was committed.

        The caller holds the writer's lock.
        """
        self._drop(owned, Redirect(self._writer.me.url))
        await self._writer.write_locked({(BLAME, owned.tag): reason.encode(errors="replace")})

    async def quarantine(self, name: str, previous: bytes, ownership: Ownership) -> bool:
        record = replace(ownership, owner=None, quarantined=True).to_bytes()
        if done := await self._writer.write({(ROOMS, name): record}, {(ROOMS, name): previous}):
            self._journal.superseded(name)
        return done

    def drop_all(self) -> None:
        for owned in list(self):
            self._drop(owned, Redirect(None))

    async def rewrite(self) -> None:
        """The store lost writes. This host's rooms are as players saw them, so it saves each."""
        for owned in list(self):
            while self.owns(owned) and not await self._write_again(owned):
                pass
            self._journal.superseded(owned.room.name)

    async def _write_again(self, owned: OwnedRoom) -> bool:
        """The store may have the room under either of its names, or another room under its own."""
        name, mine, write = owned.room.name, owned.ownership, self._writer.lease.write
        aside = names.aside(names.original(name), mine.id)
        expect: Changes = {}
        changes: Changes = {}
        is_name_taken = False
        for each in (names.original(name), aside):
            stored = await self._writer.store.read((ROOMS, each))
            expect[ROOMS, each] = stored.value if stored else None
            if stored and _has_passed_on(mine, stored.value):
                self._drop(owned, Redirect(None))
                return True
            if stored and (found := Ownership.from_bytes(stored.value)).id == mine.id:
                changes |= removal(each)
            elif stored and each == name and found.owner not in (None, mine.owner):
                is_name_taken = await self._writer.store.read((HOSTS, str(found.owner))) is not None
        if not is_name_taken:
            return await write(changes | owned.record | owned.checkpoint(), expect)
        # That room may be in play too, so this one makes way. Its tokens still lead to it.
        if done := await write(_parking(owned, aside, self._writer.me), expect):
            log.warning("room set aside, since another has its name", room=name, kept_as=aside)
            self._drop(owned, Redirect(self._writer.me.url))
        return done


def _parking(owned: OwnedRoom, name: str, successor: HostRecord | None) -> Changes:
    parked = replace(owned.ownership, owner=None, successor=successor.id if successor else None)
    return {(ROOMS, name): parked.to_bytes(), (CHECKPOINTS, name): owned.room.state.checkpoint()}


def _has_passed_on(mine: Ownership, record: bytes) -> bool:
    """The record shows that another host took the room over, or is a later release's."""
    try:
        stored = Ownership.from_bytes(record)
    except FormatError:
        return True
    return stored.id == mine.id and stored.epoch >= mine.epoch and stored.owner != mine.owner
