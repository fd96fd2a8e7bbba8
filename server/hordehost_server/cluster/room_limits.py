"""How many of a host's rooms one player, or one address, may hold. Loopback is exempt."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hordehost_server.cluster.owned_rooms import OwnedRooms
from hordehost_server.config.settings import CONNECTIONS_PER_ADDRESS, HostSettings
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.room.room import Room
from hordehost_server.room.seating import player_of

PLAYER_ROOMS_MAX = 4
"""A player needs one. The others are for seats that a crashed game has left behind."""
ADDRESS_ROOMS_MAX, OPEN_ADDRESS_ROOMS_MAX = 64, 32
"""With tickets, which tell the players behind an address apart, and without."""


class _Holder(NamedTuple):
    player: str | None
    address: str | None


class RoomLimits:
    """A player holds the rooms where they have a seat. An address holds those whose connected
    players are all its own. A room's opener holds it until a player comes, and the address of the
    latest to come holds it while none is connected.
    """

    def __init__(self, rooms: OwnedRooms, settings: HostSettings) -> None:
        self._rooms, self._settings = rooms, settings
        self._holders: WeakKeyDictionary[Room, _Holder] = WeakKeyDictionary()
        self.openers: dict[str, _Holder] = {}
        """By the name of each room that is being opened."""

    def check_join(self, peer: Peer, name: str) -> None:
        """Raises `Rejection` if its player holds too many rooms besides that one."""
        if (player := player_of(peer)) is None or peer.address_group is None:
            return
        held = {owned.room.name for owned in self._rooms if self._has_player(owned.room, player)}
        held.update(room for room, opener in self.openers.items() if opener.player == player)
        if len(held) >= PLAYER_ROOMS_MAX and name not in held:
            reason = f"a player may hold {PLAYER_ROOMS_MAX} rooms on one host; leave one first"
            raise Rejection("too_many_rooms", reason)

    def _check_address(self, peer: Peer) -> None:
        if (address := peer.address_group) is None:
            return
        held = {owned.room.name for owned in self._rooms if self._is_from(owned.room, address)}
        held.update(room for room, opener in self.openers.items() if opener.address == address)
        usual = ADDRESS_ROOMS_MAX if peer.ticket else OPEN_ADDRESS_ROOMS_MAX
        scale = self._settings.max_connections_per_address / CONNECTIONS_PER_ADDRESS
        if len(held) >= (most := math.ceil(min(usual, self._settings.max_rooms / 2) * scale)):
            hint = "the host may need --max-connections-per-address"
            reason = f"an address may hold {most} rooms on one host; {hint}"
            raise Rejection("too_many_rooms", reason)

    @contextmanager
    def opening(self, peer: Peer, name: str) -> Iterator[None]:
        """Count a new room from before it exists, or raise `Rejection`."""
        self.check_join(peer, name)
        self._check_address(peer)
        opener = self.openers[name] = _Holder(player_of(peer), peer.address_group)
        try:
            yield
        finally:
            self.openers.pop(name, None)
        if owned := self._rooms.by_name.get(name):
            self._holders.setdefault(owned.room, opener)

    def on_seated(self, peer: Peer, room: Room) -> None:
        self._holders[room] = _Holder(None, peer.address_group)

    def _has_player(self, room: Room, player: str) -> bool:
        for member in room.seating.members.values():
            if member.player == player and not member.is_spectator:
                return True
        return room in self._holders and self._holders[room].player == player

    def _is_from(self, room: Room, address: str) -> bool:
        if room.connected:
            return all(m.peer.address_group == address for m in room.players.values() if m.peer)
        return room in self._holders and self._holders[room].address == address
