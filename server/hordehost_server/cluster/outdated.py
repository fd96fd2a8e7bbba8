"""Gives a newcomer a new room where one of that name has only absent players and an old scenario.

The old room is set aside under another name, to which its resume tokens still lead.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from hordehost_protocol.messages import Hello, Refused
from hordehost_protocol.stored import FormatError
from hordehost_server.cluster.node import STORE_DOWN, ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom, removal
from hordehost_server.cluster.records import CHECKPOINTS, ROOMS, Ownership
from hordehost_server.cluster.recovery import Recovery
from hordehost_server.cluster.saves.storage import Saves
from hordehost_server.replication.epochs import room_id_in
from hordehost_server.room import codes, names
from hordehost_server.room.peer import Peer
from hordehost_server.room.seating import watches
from hordehost_server.store import StoreError
from hordehost_server.telemetry.logs import THROTTLE, log

RETURN_S = 1.5
"""After a move, players who are still there are back within this. A newcomer waits for them."""


class OutdatedRooms:
    def __init__(
        self,
        node: ClusterNode,
        recovery: Recovery,
        saves: Saves,
        admit: Callable[[Peer, str, Hello], None],
    ) -> None:
        self._node, self._rooms, self._recovery, self._admit = node, node.rooms, recovery, admit
        self._saves = saves

    def route(self, peer: Peer, name: str, hello: Hello) -> None:
        """Pass a hello on to `admit`, with the name of the room that it should have."""
        owned, search = self._rooms.by_name.get(name), None
        if names.is_aside(name) or name.startswith(codes.PREFIX):
            pass  # Joining never opens such a room, so none can take its name.
        elif hello.token:
            if not (owned and owned.room.seating.knows(peer, hello)):
                search = partial(self.name_for_token, peer, name, hello)
        elif watches(peer, hello):
            pass
        elif owned and self._gives_way(owned, peer, hello):
            search = partial(self._set_aside, owned, peer, hello)
        elif owned:
            if self._is_outdated(owned.ownership) and THROTTLE.allows("outdated"):
                log.warning("room is in play, so it keeps its earlier scenario", room=name)
        elif name in self._recovery.refusals:
            search = partial(self._set_unreadable_aside, name)
        if search:
            self._node.tasks.create_task(self._admit_after(search, peer, hello))
        else:
            self._admit(peer, name, hello)

    async def _admit_after(
        self, search: Callable[[], Awaitable[str]], peer: Peer, hello: Hello
    ) -> None:
        last_message: Refused | None = STORE_DOWN  # Also if the host starts over meanwhile.
        try:
            name, last_message = await search(), None
        except StoreError:
            return
        finally:
            if last_message:
                peer.close(last_message)
        if not peer.closed:
            self._admit(peer, name, hello)

    async def name_for_token(self, peer: Peer, name: str, hello: Hello) -> str:
        """The name that its room has now, if that was set aside, and otherwise `name`.

        If its room was saved, the client is given its save token, and is closed.
        """
        if missed := await self._saves.missed_by(hello.token or ""):
            peer.close(missed)
            return name
        if room_id := room_id_in(hello.token or ""):
            aside = names.aside(name, room_id)
            return aside if await self._node.store.read((ROOMS, aside)) else name
        # A token of 0.1.0 does not name its room.
        rooms = (each.room for each in self._rooms if each.room.identity.name == name)
        return next((room.name for room in rooms if room.seating.knows(peer, hello)), name)

    def _is_outdated(self, ownership: Ownership) -> bool:
        """Its scenario has been edited, or no host serves it any more."""
        if own := self._node.library.own.get(ownership.scenario):
            return own.hash != ownership.scenario_hash
        hosts = self._node.membership.alive.values()
        return not any(ownership.scenario in host.scenarios for host in hosts)

    def _gives_way(self, owned: OwnedRoom, peer: Peer, hello: Hello) -> bool:
        room, seating = owned.room, owned.room.seating
        if room.connected or seating.held or seating.knows(peer, hello):
            return False
        if hello.scenario == owned.ownership.scenario not in self._node.library.own:
            return False  # It asks for what only this room has.
        # Only a move lets absent players keep their seats for longer than their grace.
        is_blocked = seating.is_in_play or seating.taken >= room.match.party.limit
        is_overstayed = is_blocked and room.empty_s > room.scenario.players.reconnect_grace
        return is_overstayed or self._is_outdated(owned.ownership)

    async def _set_aside(self, owned: OwnedRoom, peer: Peer, hello: Hello) -> str:
        room, aside = owned.room, names.aside(owned.room.name, owned.ownership.id)
        if room.is_parked:
            await asyncio.sleep(RETURN_S - room.empty_s)

        def is_wanted() -> bool:
            return not peer.closed and self._gives_way(owned, peer, hello)

        if await self._rooms.release(owned, self._node.me, aside, is_wanted):
            log.info("room set aside for a newcomer", room=room.name, kept_as=aside)
            self._recovery.scan_soon()
        return room.name

    async def _set_unreadable_aside(self, name: str) -> str:
        """An edit can leave a room that no longer loads, as when its rules have a new version."""
        store, key = self._node.store, (ROOMS, name)
        stored, checkpoint = await store.read(key), await store.read((CHECKPOINTS, name))
        if not (stored and checkpoint and stored.value in self._recovery.unreadable):
            return name
        try:
            ownership = Ownership.from_bytes(stored.value)
        except FormatError:
            return name
        if ownership.has_rules and self._is_outdated(ownership):
            aside = names.aside(name, ownership.id)
            changes = removal(name)
            changes |= {(ROOMS, aside): stored.value, (CHECKPOINTS, aside): checkpoint.value}
            if await self._node.writer.write(changes, {key: stored.value}):
                log.info("room set aside for a newcomer", room=name, kept_as=aside)
        return name
