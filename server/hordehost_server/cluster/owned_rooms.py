"""The rooms that a host owns, and the writes that gain one or give one up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from hordehost_protocol.messages import Message, Redirect
from hordehost_protocol.stored import FormatError
from hordehost_server.cluster.journal import Journal
from hordehost_server.cluster.records import BLAME, CHECKPOINTS, HOSTS, ROOMS, HostRecord, Ownership
from hordehost_server.cluster.writer import Attachment, StoreWriter
from hordehost_server.room.room import Room
from hordehost_server.room.state import RoomState
from hordehost_server.store import Changes
from hordehost_server.telemetry.logs import log


@dataclass(eq=False, slots=True)
class OwnedRoom:
    room: Room
    ownership: Ownership
    tag: str

    def record(self) -> Changes:
        return {(ROOMS, self.room.name): self.ownership.to_bytes()}

    def checkpoint(self) -> Changes:
        return {(CHECKPOINTS, self.room.name): self.room.state.checkpoint()}


@dataclass
class _PendingClaim:
    owned: OwnedRoom
    previous: bytes | None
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
        self.attach_to_close: Callable[[Room], Attachment | None] = lambda _: None
        self._claims: list[_PendingClaim] = []

    def __iter__(self) -> Iterator[OwnedRoom]:
        return iter(self.by_name.values())

    def __len__(self) -> int:
        return len(self.by_name)

    def owns(self, owned: OwnedRoom) -> bool:
        return self.by_name.get(owned.room.name) is owned

    async def claim(
        self, name: str, previous: bytes | None, ownership: Ownership, state: RoomState
    ) -> bool:
        """Take a room if its record is still `previous`. Each epoch begins with a checkpoint."""
        identity = ownership.identity(name, self._writer.me.name)
        owned = OwnedRoom(Room(identity, state, self._writer.uptime.now), ownership, ownership.tag)
        claim = _PendingClaim(owned, previous, owned.record() | owned.checkpoint())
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
        expect = {(ROOMS, claim.owned.room.name): claim.previous for claim in claims}
        if len(expect) < len(claims) or not await self._writer.write_locked(changes, expect):
            return False
        for claim in claims:
            claim.granted, self.by_name[claim.owned.room.name] = True, claim.owned
            self.note_saved(claim.owned.room)
            self.on_gained(claim.owned)
        return True

    def note_saved(self, room: Room, closed: bool = False) -> None:
        self._journal.superseded(room.name)
        self.on_saved(room, closed)

    async def save(self, names: Sequence[str]) -> None:
        """Checkpoint rooms between their ticks, in one write."""
        async with self._writer.lock:
            saved: dict[OwnedRoom, Changes] = {}
            for owned in filter(None, map(self.by_name.get, names)):
                try:
                    saved[owned] = owned.checkpoint()
                except Exception as error:
                    log.exception("room failed", room=owned.room.name, tick=owned.room.match.tick)
                    await self.blame(owned, repr(error))
            changes = {key: value for each in saved.values() for key, value in each.items()}
            records = {key: value for each in saved for key, value in each.record().items()}
            if await self._writer.write_as_owner(changes, records):
                for owned in saved:
                    self.note_saved(owned.room)

    async def release(self, owned: OwnedRoom, successor: HostRecord | None) -> bool:
        """Park a room, for that host or for whichever comes, and send its players after it."""
        parked = replace(owned.ownership, owner=None, successor=successor.id if successor else None)
        async with self._writer.lock:
            while self.owns(owned):
                changes = {(ROOMS, owned.room.name): parked.to_bytes(), **owned.checkpoint()}
                if await self._writer.write_as_owner(changes, owned.record()):
                    self.note_saved(owned.room)
                    self._drop(owned, Redirect(successor.url if successor else None))
                    return True
        return False

    async def close(
        self, owned: OwnedRoom, last_message: Message, only_if: Callable[[], bool] = lambda: True
    ) -> bool:
        """End a room for good."""
        room = owned.room
        changes: Changes = {(ROOMS, room.name): None, (CHECKPOINTS, room.name): None}
        async with self._writer.lock:
            while self.owns(owned) and only_if():
                attached = self.attach_to_close(room)
                if await self._writer.write_as_owner(changes, owned.record(), attached):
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
            key = ROOMS, owned.room.name
            while self.owns(owned):
                stored = await self._writer.store.read(key)
                if stored and await self._is_anothers(owned.ownership, stored.value):
                    self._drop(owned, Redirect(None))
                    break
                changes = owned.record() | owned.checkpoint()
                if await self._writer.lease.write(changes, {key: stored.value if stored else None}):
                    break
            self._journal.superseded(owned.room.name)

    async def _is_anothers(self, mine: Ownership, value: bytes) -> bool:
        try:
            stored = Ownership.from_bytes(value)
        except FormatError:
            return True
        if stored.id == mine.id:
            return stored.epoch >= mine.epoch and stored.owner != mine.owner
        if stored.owner in (None, mine.owner):
            return False
        return await self._writer.store.read((HOSTS, str(stored.owner))) is not None
