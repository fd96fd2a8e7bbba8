"""Answers `resume_save`. One write opens a save's room and names it, so there is never a second."""

import asyncio
from dataclasses import replace
from weakref import WeakValueDictionary

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.stored import mesh_hash_in
from hordehost_director.match import Match
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Redirect, ResumeSave, RoomFound
from hordehost_server.cluster.admission import LOAD_MARGIN, Admission, least_loaded
from hordehost_server.cluster.library import upload
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import Condition
from hordehost_server.cluster.records import MESHES, ROOMS, SCENARIOS, HostRecord, Ownership
from hordehost_server.cluster.saves import records
from hordehost_server.cluster.saves.contents import SaveContents
from hordehost_server.cluster.saves.records import SAVE_ROOMS, USED, SaveRecord
from hordehost_server.cluster.saves.storage import Saves
from hordehost_server.room import codes
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.room.seating import key_for_save, player_of, someone_elses
from hordehost_server.room.state import RoomState
from hordehost_server.store import Changes, StoreError
from hordehost_server.telemetry.logs import log


def _restored(
    root: CompiledScenario, contents: SaveContents, maps: dict[str, CompiledScenario]
) -> Match:
    try:
        return Match.restore(root, contents.match, maps)
    except UserError:
        raise
    except Exception as error:  # Later rules may fail on an earlier state in any way.
        log.exception("save cannot be restored")
        raise UserError(f"its match does not load ({type(error).__name__})") from None


class Resumer:
    def __init__(self, node: ClusterNode, admission: Admission, saves: Saves) -> None:
        self._node, self._store, self._me = node, node.store, node.me
        self._admission, self._saves = admission, saves
        self._queues = WeakValueDictionary[str, asyncio.Lock]()
        """By save. A party asks all at once, and its match need be loaded only once."""
        node.writer.rewriters.append(self._write_again)

    async def resume(self, peer: Peer, message: ResumeSave) -> RoomFound | Redirect | None:
        try:
            record = await self._record_for(peer, message.save)
            async with self._queues.setdefault(record.id, asyncio.Lock()):
                while not peer.closed:
                    if answer := await self._attempt(peer, record, message.redirects):
                        return answer
        except (Rejection, StoreError):
            raise
        except UserError as error:
            raise Rejection("incompatible", f"this host cannot play the save: {error}") from None
        return None

    async def _record_for(self, peer: Peer, shown: str) -> SaveRecord:
        """It is a seat's token, or the save's id from one who has a seat by their ticket."""
        record, player = await self._saves.record(shown.partition(".")[0]), player_of(peer)
        if record is None:
            self._admission.require_settled()
        elif seat := record.seat_with(shown):
            if None not in (player, seat.player) and player != seat.player:
                raise someone_elses()
            return record
        elif shown == record.id and player and any(s.player == player for s in record.seats):
            return record
        raise Rejection("unknown_save", "there is no such save of yours; it may have expired")

    async def _attempt(
        self, peer: Peer, record: SaveRecord, redirects: int
    ) -> RoomFound | Redirect | None:
        """None if it must look again, as after it has opened the room."""
        named = await self._store.read((SAVE_ROOMS, record.id))
        if named and (found := await self._room(named.value.decode(), record)):
            return found
        self._admission.require_settled()
        # Only after the room: it may have used the save up, and closed since.
        if await self._saves.is_used(record.id):
            raise Rejection("save_used", "the save has been used, and its room has closed")
        if (host := self._host_for(record, insist=redirects > 0)) is not self._me:
            return Redirect(host.url)
        if contents := await self._saves.contents(record.id):
            await self._open(peer, record, contents, named.value if named else None)
        elif not await self._saves.is_used(record.id):
            raise Rejection("save_not_here", "the game's backend has yet to bring the save back")
        return None

    async def _room(self, name: str, record: SaveRecord) -> RoomFound | None:
        """If it is still this save's, and can play."""
        if (stored := await self._store.read((ROOMS, name))) is None:
            return None
        ownership = Ownership.from_bytes(stored.value)
        if ownership.save != record.id or ownership.quarantined:
            return None
        return self._admission.found(name, ownership)

    def _host_for(self, record: SaveRecord, insist: bool) -> HostRecord:
        """As for a room that moves: one with the save's very scenario, or with one of its name."""
        me, hosts = self._me, list(self._admission.hosts())
        willing = [host for host in hosts if host.accepting]
        able = (
            [host for host in willing if record.scenario_hash in host.scenario_hashes]
            or [host for host in hosts if record.scenario in host.scenarios]
            or hosts
        )
        best = least_loaded(able, None)
        stays = me in able and me.accepting and (insist or me.load - best.load < LOAD_MARGIN)
        return me if stays else best

    async def _open(
        self, peer: Peer, record: SaveRecord, packed: bytes, last_room: bytes | None
    ) -> None:
        name, node = codes.new_room_name(), self._node
        with self._admission.limits.opening(peer, name):
            contents = await asyncio.to_thread(SaveContents.from_bytes, packed)
            root = await self._scenario(record, contents)
            maps = {
                key: await node.library.level(root, each) for key, each in contents.maps.items()
            }
            await node.pacer.wait()
            match = _restored(root, contents, maps)
            ownership = replace(
                self._admission.new_ownership(root),
                save=record.id,
                save_tick=match.tick,
                uses_save_up=not record.reusable,
            )
            match.party.state.spectators.clear()
            for seat in record.seats:
                key = key_for_save(ownership.identity(name, ""), record.token(seat.seat))
                match.party.seats[seat.seat].key = key
            changes: Changes = {(SAVE_ROOMS, record.id): name.encode()}
            changes |= {} if self._is_own(root.hash) else upload([root])
            expect = {(SAVE_ROOMS, record.id): last_room, (USED, record.id): None}
            state = RoomState(match, bool(node.settings.record))
            if await node.rooms.claim(name, None, ownership, state, Condition(expect, changes)):
                log.info("save resumed", room=name, save=record.id, tick=match.tick)

    def _is_own(self, scenario_hash: str) -> bool:
        """And so in the store already."""
        return any(own.hash == scenario_hash for own in self._node.library.own.values())

    async def _scenario(self, record: SaveRecord, contents: SaveContents) -> CompiledScenario:
        """The library reads it from the store, as it does that of a room that has moved."""
        if not self._is_own(record.scenario_hash):
            changes: Changes = {
                **upload([]),
                (SCENARIOS, record.scenario_hash): contents.scenario,
                (MESHES, mesh_hash_in(contents.scenario)): contents.mesh,
            }
            await self._node.writer.write_always(changes)
        return await self._node.library.get(record.scenario_hash)

    async def _write_again(self) -> None:
        """The store lost writes, which may have been all that kept a save from a second use."""
        changes: Changes = {}
        for owned in self._node.rooms:
            if owned.ownership.save:
                changes[SAVE_ROOMS, owned.ownership.save] = owned.room.name.encode()
                changes |= {} if owned.room.keeps_save else records.on_going_on(owned.ownership)
        if changes:
            await self._node.lease.write(changes)
