"""Answers `/lobby`: it opens, finds, fills and lists rooms.

Only a room's own host gives out its seats, so none is overfilled. Only one host at a time opens
rooms for a scenario's quick-joins, and only when its own are full, so a crowd fills them in turn.
"""

import asyncio
from collections import defaultdict

from hordehost_director.match import Match
from hordehost_director.requests.room import SetRoom
from hordehost_protocol import messages
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import CreateRoom, FindRoom, ListRooms, LobbyMessage, QuickJoin
from hordehost_server.cluster.admission import LOAD_MARGIN, Admission, hosts_with
from hordehost_server.cluster.listings import Listing, Listings
from hordehost_server.cluster.node import STORE_DOWN, ClusterNode
from hordehost_server.cluster.records import OPENERS, ROOMS, HostRecord
from hordehost_server.cluster.resuming import Resumer
from hordehost_server.room import codes, options
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.room.room import Room
from hordehost_server.room.seating import player_of
from hordehost_server.store import StoreError

LISTING_REDIRECTS_MAX = 3
"""Listings are a little old, so two hosts may each think that the other has a seat."""
LAST_REDIRECT = 6
"""Past this, a quick-join gets a room wherever it is."""
ROOMS_MARGIN = 8
"""Load is measured slowly. In a rush, the opener's job passes on at a lead of this many rooms."""


class Matchmaker:
    def __init__(
        self, node: ClusterNode, admission: Admission, listings: Listings, resumer: Resumer
    ) -> None:
        self._node, self._rooms, self._me = node, node.rooms, node.me
        self._admission, self._listings, self._resumer = admission, listings, resumer
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        """Of quick-joins, by scenario."""

    async def answer(self, peer: Peer, message: LobbyMessage) -> None:
        last_message: messages.Message | None = messages.Redirect(None)
        try:
            _check_ticket(peer, message)
            last_message = await self._answer(peer, message)
        except Rejection as rejection:
            last_message = rejection.message
        except StoreError:
            last_message = STORE_DOWN
        finally:
            peer.close(last_message)

    async def _answer(self, peer: Peer, message: LobbyMessage) -> messages.Message | None:
        if isinstance(message, FindRoom):
            return await self._find(message.code)
        if isinstance(message, ListRooms):
            hosts_with(self._admission.hosts(), message.scenario)
            return await self._listings.room_list(message.scenario)
        if isinstance(message, messages.ResumeSave):
            return await self._resumer.resume(peer, message)
        scenario = message.scenario or next(iter(self._node.library.own))
        if isinstance(message, CreateRoom):
            return await self._create(scenario, peer, message)
        hosts_with(self._admission.hosts(), scenario)
        async with self._queues[scenario]:
            return None if peer.closed else await self._quick_join(scenario, peer, message)

    async def _find(self, typed: str) -> messages.RoomFound:
        name = codes.room_of(typed)
        if owned := self._rooms.by_name.get(name):
            ownership = owned.ownership
        elif stored := await self._node.store.read((ROOMS, name)):
            ownership = self._admission.playable(name, stored)
        else:
            self._admission.require_settled()
            raise codes.unknown()
        found = self._admission.found(name, ownership)
        codes.require(typed, found.code)
        return found

    def _found(self, room: Room) -> messages.RoomFound:
        return messages.RoomFound(room.name, room.seating.code, self._me.url)

    async def _create(self, scenario: str, peer: Peer, message: CreateRoom) -> messages.Message:
        host = self._admission.host_for_new_room(scenario, insist=message.redirects > 0)
        if host is not self._me:
            return messages.Redirect(host.url)
        settings = SetRoom(public=message.public, seats=message.seats)
        return self._found(await self._open(scenario, peer, message, settings))

    async def _open(
        self, scenario: str, peer: Peer, message: CreateRoom | QuickJoin, settings: SetRoom
    ) -> Room:
        def set_up(match: Match) -> None:
            try:
                settings.run(match)
            except UserError as error:
                raise Rejection("wrong_seats", str(error)) from None

        name = codes.new_room_name()
        while not await self._admission.open(peer, name, scenario, message.options, set_up):
            name = codes.new_room_name()  # That one was in use.
        if owned := self._rooms.by_name.get(name):
            return owned.room
        raise Rejection("busy", "the new room has left this host", retry=True)

    async def _quick_join(self, scenario: str, peer: Peer, message: QuickJoin) -> messages.Message:
        who = player_of(peer), message.nonce
        if own := self._node.library.own.get(scenario):
            options.require_valid(own.scenario, message.options)
        if (room := self._best_room_here(scenario, message.options, *who)) is None:
            host = None
            if message.redirects < LISTING_REDIRECTS_MAX:
                host = await self._listings.host_with_a_seat(scenario, message.options)
            host = host or await self._opener(scenario, message.redirects)
            if host is not self._me:
                return messages.Redirect(host.url)
            room = await self._open(scenario, peer, message, SetRoom(public=True))
        room.seating.hold(*who)
        return self._found(room)

    def _best_room_here(
        self, scenario: str, wanted: messages.Options | None, player: str | None, nonce: str | None
    ) -> Room | None:
        offers = []
        for room in self._listings.public_rooms():
            if room.scenario.name != scenario or not options.satisfy(room.match.options, wanted):
                continue
            if room.seating.expects(player, nonce):
                return room
            if room.seating.has_a_seat_for(player, nonce) and (room.connected or room.seating.held):
                offers.append((Listing.of(room), room))
        return min((offer for offer in offers if not offer[0].closed), default=(None, None))[1]

    async def _opener(self, scenario: str, redirects: int) -> HostRecord:
        """The host that opens the next room. While it lives, only it passes the job on."""
        key, me = (OPENERS, scenario), self._me
        while redirects < LAST_REDIRECT:
            stored = await self._node.store.read(key)
            previous = stored.value if stored else None
            able = hosts_with(self._admission.hosts(), scenario)
            opener = next((host for host in able if host.id.encode() == previous), None)
            if opener and opener is not me:
                return opener
            best = self._admission.least_loaded(scenario)
            leads = me.load - best.load >= LOAD_MARGIN or me.rooms - best.rooms >= ROOMS_MARGIN
            if opener and me.accepting and not leads:
                return self._admission.host_for_new_room(scenario, insist=True)
            if await self._node.writer.write({key: best.id.encode()}, {key: previous}):
                return best
        return self._admission.host_for_new_room(scenario, insist=True)


def _check_ticket(peer: Peer, message: LobbyMessage) -> None:
    ticket = peer.ticket
    if ticket is None:
        if isinstance(message, QuickJoin) and message.nonce is None:
            raise Rejection("malformed", "quick_join.nonce is required without a ticket")
    elif ticket.room is not None:
        if not (isinstance(message, FindRoom) and codes.room_of(message.code) == ticket.room):
            raise Rejection("forbidden", "the ticket is for one room only")
    elif ticket.role == "spectator" and not isinstance(message, FindRoom | ListRooms):
        raise Rejection("forbidden", "the ticket is a spectator's")
