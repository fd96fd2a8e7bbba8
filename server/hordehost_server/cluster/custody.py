"""The rooms that a host holds, and every write that gains, advances or gives up one."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import structlog

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_protocol.encoding import pack
from hordehost_protocol.messages import Redirect
from hordehost_protocol.stored import FormatError
from hordehost_server.cluster.journal import Journal
from hordehost_server.cluster.lease import Lease, StoreForgot
from hordehost_server.cluster.library import Library, upload
from hordehost_server.cluster.pacing import Pacer
from hordehost_server.cluster.records import BLAME, CHECKPOINTS, HOSTS, ROOMS, Deed, Profile
from hordehost_server.recording import Recorder, Tape
from hordehost_server.room.followers import Audience
from hordehost_server.room.ledger import Entry, Ledger, Title
from hordehost_server.room.peer import Message
from hordehost_server.room.room import Room
from hordehost_server.store import Key, StoreError, Values
from hordehost_server.webhooks.letters import Letter, last_letters_of, letters_of
from hordehost_server.webhooks.mailbags import Mailbags

CHECKPOINT_S = 2.0

log = structlog.get_logger()


@dataclass(eq=False, slots=True)
class Held:
    room: Room
    deed: Deed
    tape: Tape | None
    since: float
    """When this host got it."""
    attended_at: float | None = None
    """When it last had a player connected here."""
    row: bytes = b""
    """Its latest tick, as a row of the journal."""
    unsaved: dict[Key, bytes | None] | None = None
    """A checkpoint to commit with that tick."""
    letters: list[Letter] | None = None
    """Webhooks to commit with it."""
    tag: str = field(init=False)
    checkpoint_ticks: int = field(init=False)

    def __post_init__(self) -> None:
        self.tag = self.deed.tag
        self.checkpoint_ticks = self.room.match.timeline.ticks(CHECKPOINT_S)

    def play(self) -> None:
        self.row = pack((self.tag, *self.room.step()))

    def encode(self) -> None:
        room, period = self.room, self.checkpoint_ticks
        room.post()
        if dispatches := room.match.timeline.dispatches:
            self.letters = letters_of(room, dispatches)
        # Half a period from the room's digest, and apart from other rooms' checkpoints.
        if (room.match.timeline.tick + room.offset) % period == period // 2:
            self.unsaved = self.checkpoint()

    def checkpoint(self) -> dict[Key, bytes | None]:
        return {(CHECKPOINTS, self.room.name): self.room.ledger.checkpoint()}

    def record(self, closing: bool = False) -> None:
        """Call it once a checkpoint is committed, so that a recording holds no other ticks."""
        if self.tape:
            self.tape.save(closing)


@dataclass
class _Claim:
    held: Held
    previous: bytes | None
    changes: dict[Key, bytes | None]
    granted: bool = False


class Custody:
    """Whoever holds `turn` may write, and finds every room with all its ticks committed."""

    def __init__(self, lease: Lease, library: Library, recorder: Recorder | None) -> None:
        self.lease, self.store, self.profile = lease, lease.store, lease.profile
        self.library = library
        self.rooms: dict[str, Held] = {}
        self.audience = Audience()
        self.mailbags: Mailbags | None = None
        """None if the host has no webhook."""
        self.turn = asyncio.Lock()
        self.pacer = Pacer()
        self.on_gained: Callable[[Held], None] = lambda _: None
        self.on_lost: Callable[[Held], None] = lambda _: None
        self._journal = Journal(self.profile.id)
        self.recorder = recorder
        self._claims: list[_Claim] = []

    async def write(self, changes: Values, expect: Values | None = None) -> bool:
        """Take a turn and write. Returns whether it was done."""
        async with self.turn:
            return await self._write(changes, expect)

    async def beat(self) -> None:
        """A sign of life."""
        async with self.turn:
            await self._write(self._journal.trim())

    async def _write(self, changes: Values, expect: Values | None = None) -> bool:
        try:
            return await self.lease.write(changes, expect)
        except StoreForgot:
            await self._write_everything_again()
            return False

    async def _write_with(self, letters: list[Letter], changes: Values) -> bool:
        """Letters go in the same write as what they tell of, and are sent only after it."""
        if not (letters and self.mailbags):
            return await self._write(changes)
        parcels = self.mailbags.wrap(letters)
        if done := await self._write({**changes, **self.mailbags.changes(parcels)}):
            self.mailbags.add(parcels)
        return done

    async def commit(self, rooms: Sequence[Held]) -> None:
        """Commit the latest tick of each of these rooms. The caller holds `turn`."""
        checkpoints: dict[Key, bytes | None] = {}
        letters: list[Letter] = []
        for held in rooms:
            self._journal.needs_next(held.room.name)
            if held.unsaved:
                checkpoints |= held.unsaved
                held.unsaved = None
            if held.letters:
                letters += held.letters
                held.letters = None
        changes = self._journal.append([held.row for held in rooms]) | checkpoints
        if not await self._write_with(letters, changes):
            # The store forgot, and has been given checkpoints that include this tick.
            while letters and not await self._write_with(letters, {}):
                pass
        for _, name in checkpoints:
            self._journal.superseded(name)
            if held_still := self.rooms.get(name):
                held_still.record()

    async def open(
        self, name: str, stage: CompiledScenario, arrange: Callable[[Match], None]
    ) -> bool:
        """Open a new room, unless some host got there first. `arrange` sets its party up."""
        await self.pacer.wait()
        scenario, me = stage.scenario, self.profile
        deed = Deed(secrets.token_hex(6), 1, me.id, scenario.name, stage.hash, me.build)
        deed = replace(deed, secret=secrets.token_hex(16), has_rules=stage.rulebook is not None)
        seed = secrets.randbits(53) if scenario.seed is None else scenario.seed
        arrange(match := Match(stage, seed))
        return await self.gain(name, None, deed, Ledger(match))

    async def gain(
        self,
        name: str,
        previous: bytes | None,
        deed: Deed,
        ledger: Ledger,
        replayed: Sequence[Entry] = (),
    ) -> bool:
        """Take a room if its deed is still `previous`. `replayed` is what brought it up to date."""
        title = Title(name, deed.id, deed.epoch, self.profile.name, deed.rewound_epoch, deed.secret)
        clock = asyncio.get_running_loop().time
        room = Room(title, ledger, self.audience, clock)
        tape = self.recorder.start(title, ledger) if self.recorder else None
        held = Held(room, deed, tape, clock())
        claim = _Claim(held, previous, {(ROOMS, name): deed.to_bytes()})
        if previous is None or replayed:
            claim.changes |= held.checkpoint()
        self._claims.append(claim)
        async with self.turn:
            # Those that queued for the turn share one write, and so one fsync.
            claims, self._claims = self._claims, []
            if claims and not await self._claim(claims) and len(claims) > 1:
                for each in claims:
                    await self._claim([each])
        if claim.granted and replayed:
            held.record()
        return claim.granted

    async def _claim(self, claims: Sequence[_Claim]) -> bool:
        changes = {key: value for claim in claims for key, value in claim.changes.items()}
        expect = {(ROOMS, claim.held.room.name): claim.previous for claim in claims}
        if len(expect) < len(claims) or not await self._write(changes, expect):
            return False
        for claim in claims:
            claim.granted, name = True, claim.held.room.name
            self._journal.superseded(name)
            self.rooms[name] = claim.held
            self.on_gained(claim.held)
        return True

    def holds(self, held: Held) -> bool:
        return self.rooms.get(held.room.name) is held

    async def release(self, held: Held, heir: Profile | None) -> bool:
        """Park a room, for `heir` or for whichever host comes, and send its players after it."""
        deed = replace(held.deed, owner=None, heir=heir.id if heir else None)
        async with self.turn:
            while self.holds(held):
                if await self._write(
                    {(ROOMS, held.room.name): deed.to_bytes(), **held.checkpoint()}
                ):
                    held.record()
                    self._let_go(held, Redirect(heir.url if heir else None))
                    return True
        return False

    async def close(self, held: Held, farewell: Message, only_if: Callable[[], bool]) -> bool:
        """End a room for good."""
        name = held.room.name
        async with self.turn:
            while self.holds(held) and only_if():
                changes: dict[Key, bytes | None] = {(ROOMS, name): None, (CHECKPOINTS, name): None}
                letters = last_letters_of(held.room) if self.mailbags else []
                if await self._write_with(letters, changes):
                    held.record(closing=True)
                    self._let_go(held, farewell)
                    return True
        return False

    def _let_go(self, held: Held, farewell: Message) -> None:
        self._journal.superseded(held.room.name)
        self._drop(held, farewell)

    def _drop(self, held: Held, farewell: Message) -> None:
        del self.rooms[held.room.name]
        self.on_lost(held)
        held.room.dismiss(farewell)

    async def blame(self, held: Held, reason: str) -> None:
        """Forget a room whose state cannot be trusted. It is rebuilt from what was committed.

        The caller holds `turn`.
        """
        self._drop(held, Redirect(self.profile.url))
        await self._write({(BLAME, held.tag): reason.encode(errors="replace")})

    async def quarantine(self, name: str, previous: bytes, deed: bytes) -> bool:
        if done := await self.write({(ROOMS, name): deed}, {(ROOMS, name): previous}):
            self._journal.superseded(name)
        return done

    def drop_all(self) -> None:
        for held in list(self.rooms.values()):
            self._drop(held, Redirect(None))

    async def resign(self) -> None:
        async with self.turn:
            await self.lease.resign(self._journal.trim())

    async def _write_everything_again(self) -> None:
        """The store lost writes. This host has the truth about its rooms, so it restores them."""
        log.error("store lost writes", rooms=len(self.rooms))
        while True:
            try:
                await self._try_writing_everything()
                return
            except StoreForgot:
                continue
            except StoreError:
                await asyncio.sleep(0.05)

    async def _try_writing_everything(self) -> None:
        stages = {held.room.match.compiled for held in self.rooms.values()}
        await self.lease.write(upload([*stages, *self.library.own.values()]))
        if self.mailbags:
            await self.lease.write(self.mailbags.changes(self.mailbags.parcels.values()))
        for name, held in list(self.rooms.items()):
            while self.holds(held):
                stored = await self.store.read((ROOMS, name))
                if stored and await self._is_anothers(held.deed, stored.value):
                    self._let_go(held, Redirect(None))
                    break
                changes = {(ROOMS, name): held.deed.to_bytes(), **held.checkpoint()}
                if await self.lease.write(
                    changes, {(ROOMS, name): stored.value if stored else None}
                ):
                    self._journal.superseded(name)
                    break

    async def _is_anothers(self, mine: Deed, value: bytes) -> bool:
        try:
            stored = Deed.from_bytes(value)
        except FormatError:
            return True
        if stored.id == mine.id:
            return stored.epoch >= mine.epoch and stored.owner != mine.owner
        if stored.owner in (None, mine.owner):
            return False
        return await self.store.read((HOSTS, str(stored.owner))) is not None
