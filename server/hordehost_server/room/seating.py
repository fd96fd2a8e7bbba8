"""Which place a hello gets in a room, if any."""

import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from hordehost_director.state.party import FIRST_SPECTATOR
from hordehost_protocol.commands import Join
from hordehost_protocol.messages import Hello
from hordehost_server.replication.epochs import unmarked
from hordehost_server.room import codes, options
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.room.state import RoomState

HOLD_S = 10.0
"""How long a quick-join's seat waits for its hello."""


@dataclass(eq=False, slots=True)
class Member:
    """A player or spectator, from the hello on, and so a tick sooner than the match has them."""

    seat: int
    key: str
    player: str | None
    peer: Peer | None = None
    standing_by: bool = False

    @property
    def is_spectator(self) -> bool:
        return self.seat >= FIRST_SPECTATOR


def player_of(peer: Peer) -> str | None:
    return peer.ticket.player if peer.ticket else None


def watches(peer: Peer, hello: Hello) -> bool:
    return hello.spectate or (peer.ticket is not None and peer.ticket.role == "spectator")


def kicked() -> Rejection:
    return Rejection("kicked", "you were removed from this room")


def someone_elses() -> Rejection:
    return Rejection("forbidden", "the save token is another player's than the ticket's")


def key_of(token: str) -> str:
    """All that is stored of a resume token. It cannot be used to resume."""
    return _hash(unmarked(token))


def key_for_save(room: RoomIdentity, save_token: str) -> str:
    """The key of the seat that a hello with this save token gets in that room."""
    return key_of(_token(room, None, save_token, watching=False))


def _token(room: RoomIdentity, player: str | None, nonce: str | None, watching: bool) -> str:
    """The same nonce gives the same token, so a join whose welcome was lost finds its seat."""
    return _hash(repr((room.id, room.secret, player, watching, nonce or secrets.token_hex())))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Seating:
    def __init__(
        self, identity: RoomIdentity, state: RoomState, clock: Callable[[], float]
    ) -> None:
        self._identity, self._state, self._clock = identity, state, clock
        self._match, self._party = state.match, state.match.party
        self._scenario = state.match.root.scenario
        self.members = {n: Member(n, at.key, at.player) for n, at in self._party.everyone.items()}
        self.code = codes.code_of(identity.name, identity.secret)
        self._holds: dict[str, float] = {}
        """By the key of whom a seat is held for: until when."""

    def place(self, peer: Peer, hello: Hello) -> tuple[Member, str, Join | None]:
        """The client's member, token and, unless it is returning, join. Raises `Rejection`."""
        player, watching = player_of(peer), watches(peer, hello)
        returning = hello.token or self._token_from_save(peer, hello)
        key = key_of(token := returning or _token(self._identity, player, hello.nonce, watching))
        if self._party.is_banned(key, player):
            raise kicked()
        member = next((member for member in self.members.values() if member.key == key), None)
        if member and (returning or not self._has_acted(member)):
            return member, token, None
        if hello.token:
            raise Rejection("seat_expired", "no seat in this room has that resume token")
        if hello.scenario not in (None, self._scenario.name):
            raise Rejection("wrong_scenario", f"this room plays {self._scenario.name!r}")
        self._require_options(hello)
        holder = self._holder(player, hello.nonce)
        if member:  # It had its welcome, so this is not a retry but another client with that nonce.
            token = secrets.token_hex(16)
            key = _hash(token)
        member = self._member_of(player, watching)
        if member is None:
            self._require_invitation(peer, hello)
            number = self._free_spectator_number() if watching else self._free_seat(holder)
            self.free(number)
            member = self.members[number] = Member(number, key, player)
        member.key = key
        name = (peer.ticket and peer.ticket.name) or hello.name or f"Player {member.seat + 1}"
        if watching:
            return member, token, Join("", key, player)
        ticket = peer.ticket
        is_bot = hello.bot and (ticket is None or ticket.role == "bot")
        return member, token, Join(name, key, player, ticket.claims if ticket else None, is_bot)

    def knows(self, peer: Peer, hello: Hello) -> bool:
        """It has a place here already: by its token, by a hello that it repeats, or its ticket."""
        player, watching = player_of(peer), watches(peer, hello)
        key = key_of(hello.token or _token(self._identity, player, hello.nonce, watching))
        if any(member.key == key for member in self.members.values()):
            return True
        return self._member_of(player, watching) is not None

    def free(self, seat: int) -> None:
        self.members.pop(seat, None)
        self._state.resend.records.pop(seat, None)

    def _require_options(self, hello: Hello) -> None:
        options.require_valid(self._scenario, hello.options)
        if not options.satisfy(self._match.options, hello.options):
            raise Rejection("wrong_options", "this room was opened with other options")

    def _require_invitation(self, peer: Peer, hello: Hello) -> None:
        """A private room's name is no secret. It takes its code, or a ticket that names it."""
        is_invited = peer.ticket is not None and peer.ticket.room == self._identity.name
        if self.code and not (self._party.state.public or is_invited):
            if hello.code is None:
                raise Rejection("unknown_code", "this room is private: join it by its code")
            codes.require(hello.code, self.code)

    def _token_from_save(self, peer: Peer, hello: Hello) -> str | None:
        """The resume token of the seat that its save token stands for, if there is one."""
        if hello.save is None or watches(peer, hello):
            return None
        key = key_of(token := _token(self._identity, None, hello.save, watching=False))
        member = next((member for member in self.members.values() if member.key == key), None)
        if member and peer.ticket and member.player not in (None, peer.ticket.player):
            raise someone_elses()
        return token if member else None

    def _has_acted(self, member: Member) -> bool:
        seat = None if member.is_spectator else self._party.at(member.seat)
        return bool(seat and (seat.requests or self._state.result.acks[member.seat]))

    def _member_of(self, player: str | None, watching: bool) -> Member | None:
        members = self.members.values() if player is not None else ()
        return next((m for m in members if (m.player, m.is_spectator) == (player, watching)), None)

    def _free_seat(self, holder: str) -> int:
        self._holds.pop(holder, None)
        if self.is_in_play:
            raise Rejection("round_in_play", "this room takes no new players during a round")
        if self.taken >= self._party.limit:
            raise Rejection("room_full", f"all {self._party.limit} seats are taken")
        return self._party.free_seat(self.members)

    def _free_spectator_number(self) -> int:
        """One who is away gives way, so that reloading a page does not use the places up."""
        most = self._scenario.lobby.spectators if self._party.state.watchable else 0
        numbers = range(FIRST_SPECTATOR, FIRST_SPECTATOR + most)
        free = [n for n in numbers if n not in self.members]
        if not (free := free or [n for n in numbers if not self.members[n].peer]):
            raise Rejection("spectators_full", f"this room takes {most} spectators")
        return free[0]

    # What the lobby asks.

    @property
    def is_in_play(self) -> bool:
        """And so shut to new players."""
        rounds, late_join = self._match.round_manager, self._scenario.lobby.late_join
        return not late_join and rounds is not None and rounds.state.phase == "playing"

    @property
    def held(self) -> int:
        if self._holds:
            now = self._clock()
            self._holds = {holder: until for holder, until in self._holds.items() if until > now}
        return len(self._holds)

    @property
    def taken(self) -> int:
        """Seats with a player, present or away, and those held for one."""
        return self.held + sum(not member.is_spectator for member in self.members.values())

    def hold(self, player: str | None, nonce: str | None) -> None:
        if not self._member_of(player, watching=False):
            self._holds[self._holder(player, nonce)] = self._clock() + HOLD_S

    def expects(self, player: str | None, nonce: str | None) -> bool:
        """A seat here is this client's already."""
        if self.held and self._holder(player, nonce) in self._holds:
            return True
        return self._member_of(player, watching=False) is not None

    def has_a_seat_for(self, player: str | None, nonce: str | None) -> bool:
        party = self._party
        return self.taken < party.limit and not (
            party.state.banned
            and party.is_banned(key_of(_token(self._identity, player, nonce, False)), player)
        )

    def _holder(self, player: str | None, nonce: str | None) -> str:
        return f"nonce {nonce}" if player is None else f"player {player}"
