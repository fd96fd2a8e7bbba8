"""Which place a hello gets in a room, if any."""

import hashlib
import secrets
from collections.abc import Callable
from typing import NamedTuple

from hordehost_director.party import FIRST_SPECTATOR
from hordehost_protocol.commands import Join
from hordehost_protocol.messages import Hello
from hordehost_server.room import codes
from hordehost_server.room.guest import Guest
from hordehost_server.room.ledger import Ledger, Title
from hordehost_server.room.peer import Peer, Refusal

HOLD_S = 10.0
"""How long a quick-join's seat waits for its hello."""


class Placed(NamedTuple):
    guest: Guest
    token: str
    join: Join | None
    """What the match must be told, unless the guest is returning."""


def player_of(peer: Peer) -> str | None:
    return peer.ticket.player if peer.ticket else None


def watches(peer: Peer, hello: Hello) -> bool:
    return hello.spectate or (peer.ticket is not None and peer.ticket.role == "spectator")


def kicked() -> Refusal:
    return Refusal("kicked", "you were removed from this room")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Seating:
    def __init__(self, title: Title, ledger: Ledger, clock: Callable[[], float]) -> None:
        self._title, self._guests, self._clock = title, ledger.guests, clock
        self._match, self._party = ledger.match, ledger.match.party
        self._scenario = ledger.match.compiled.scenario
        self.code = codes.code_of(title.name, title.secret)
        self._holds: dict[str, float] = {}
        """By the key of whom a seat is held for: until when."""

    def place(self, peer: Peer, hello: Hello) -> Placed:
        """Find or make the client's `Guest`, or raise `Refusal`."""
        player, watching = player_of(peer), watches(peer, hello)
        token = hello.token or self._token(player, hello.nonce, watching)
        key = _hash(token)  # All that is stored of a token. It cannot be used to resume.
        if self._party.is_banned(key, player):
            raise kicked()
        guest = next((guest for guest in self._guests.values() if guest.key == key), None)
        if guest and (hello.token or not self._has_acted(guest)):
            return Placed(guest, token, None)
        if hello.token:
            raise Refusal("seat_expired", "no seat in this room has that resume token")
        if hello.scenario not in (None, self._scenario.name):
            raise Refusal("wrong_scenario", f"this room plays {self._scenario.name!r}")
        holder = self._holder(player, hello.nonce)
        if guest:  # It had its welcome, so this is not a retry but another client with that nonce.
            token = secrets.token_hex(16)
            key = _hash(token)
        guest = self._guest_of(player, watching)
        if guest is None:
            self._require_invitation(peer, hello)
            number = self._free_stand() if watching else self._free_seat(holder)
            guest = self._guests[number] = Guest(number, key, player)
        guest.key = key
        name = (peer.ticket and peer.ticket.name) or hello.name or f"Player {guest.seat + 1}"
        return Placed(guest, token, Join("" if watching else name, key, player))

    def _require_invitation(self, peer: Peer, hello: Hello) -> None:
        """A private room's name is no secret. It takes its code, or a ticket that names it."""
        is_invited = peer.ticket is not None and peer.ticket.room == self._title.name
        if self.code and not (self._party.state.public or is_invited):
            if hello.code is None:
                raise Refusal("unknown_code", "this room is private: join it by its code")
            codes.require(hello.code, self.code)

    def _token(self, player: str | None, nonce: str | None, watching: bool) -> str:
        """The same nonce gives the same token, so a join whose welcome was lost finds its seat."""
        title = self._title
        return _hash(repr((title.id, title.secret, player, watching, nonce or secrets.token_hex())))

    def _has_acted(self, guest: Guest) -> bool:
        seat = None if guest.is_spectator else self._party.at(guest.seat)
        return bool(seat and (seat.requests or self._match.world.acks[guest.seat]))

    def _guest_of(self, player: str | None, watching: bool) -> Guest | None:
        guests = self._guests.values() if player is not None else ()
        return next((g for g in guests if (g.player, g.is_spectator) == (player, watching)), None)

    def _free_seat(self, holder: str) -> int:
        self._holds.pop(holder, None)
        if self.is_in_play:
            raise Refusal("round_in_play", "this room takes no new players during a round")
        if self.taken >= self._party.limit:
            raise Refusal("room_full", f"all {self._party.limit} seats are taken")
        return next(n for n in range(self._scenario.players.seats) if n not in self._guests)

    def _free_stand(self) -> int:
        """One who is away gives way, so that reloading a page does not use the places up."""
        most = self._scenario.lobby.spectators if self._party.state.watchable else 0
        numbers = range(FIRST_SPECTATOR, FIRST_SPECTATOR + most)
        free = [n for n in numbers if n not in self._guests]
        if not (free := free or [n for n in numbers if not self._guests[n].peer]):
            raise Refusal("spectators_full", f"this room takes {most} spectators")
        return free[0]

    # What the lobby asks.

    @property
    def is_in_play(self) -> bool:
        """And so shut to new players."""
        referee, late_join = self._match.referee, self._scenario.lobby.late_join
        return not late_join and referee is not None and referee.state.phase == "playing"

    @property
    def held(self) -> int:
        if self._holds:
            now = self._clock()
            self._holds = {holder: until for holder, until in self._holds.items() if until > now}
        return len(self._holds)

    @property
    def taken(self) -> int:
        """Seats with a player, present or away, and those held for one."""
        return self.held + sum(not guest.is_spectator for guest in self._guests.values())

    def hold(self, player: str | None, nonce: str | None) -> None:
        if not self._guest_of(player, watching=False):
            self._holds[self._holder(player, nonce)] = self._clock() + HOLD_S

    def expects(self, player: str | None, nonce: str | None) -> bool:
        """A seat here is this client's already."""
        if self.held and self._holder(player, nonce) in self._holds:
            return True
        return self._guest_of(player, watching=False) is not None

    def has_a_seat_for(self, player: str | None, nonce: str | None) -> bool:
        party = self._party
        return self.taken < party.limit and not (
            party.state.banned and party.is_banned(_hash(self._token(player, nonce, False)), player)
        )

    def _holder(self, player: str | None, nonce: str | None) -> str:
        return f"nonce {nonce}" if player is None else f"player {player}"
