"""One room. `step` plays a tick, `post` encodes it, and `flush` sends it once it is committed."""

import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import structlog

from hordehost_protocol.commands import (
    ADMIN,
    PLAYER_COMMANDS,
    Away,
    Back,
    Command,
    Input,
    Leave,
    Pose,
    Request,
    to_rows,
)
from hordehost_protocol.messages import (
    FROM_CLIENT,
    DigestReply,
    Hello,
    Hosts,
    Ping,
    Pong,
    Prepare,
    Refused,
    Reply,
    Standby,
)
from hordehost_server.room.delivery import Delivery
from hordehost_server.room.digests import Digests
from hordehost_server.room.followers import Audience
from hordehost_server.room.guest import Guest
from hordehost_server.room.ledger import Ledger, Title
from hordehost_server.room.peer import Message, Peer, Refusal, encoded
from hordehost_server.room.seating import Seating, kicked, watches
from hordehost_server.tally import TALLY

COMMANDS_MAX = 4096
"""Commands pile up only while the store is down. Past this, inputs are dropped."""
PATIENCE_TICKS = 3
"""After a move, how long the first player back waits for the others."""
PARKED = "the room is waiting for its players to return"

_CONTROLS = (Input, Pose)
"""They are acknowledged, and a client resends those that were not."""

log = structlog.get_logger()


class Room:
    def __init__(
        self, title: Title, ledger: Ledger, audience: Audience, clock: Callable[[], float] = float
    ) -> None:
        self.title, self.ledger, self._audience = title, ledger, audience
        self.name, self.match, self._guests = title.name, ledger.match, ledger.guests
        self.offset = zlib.crc32(title.name.encode())
        """Spreads periodic work, so that rooms do not all do it on one tick."""
        self.connected = self.watching = 0
        """Players and spectators that have a connection."""
        self.seating = Seating(title, ledger, clock)
        self._delivery = Delivery(title, ledger)
        self._digests = Digests(self.match, title.name)
        self._commands: list[Command] = []
        self._outbox: Sequence[tuple[Peer, bytes]] = ()
        self._afterwards: list[Callable[[], None]] = []
        self._admins: dict[int, Callable[[Reply], None]] = {}
        self._admin_seq = 0
        self._presence_changed = True
        self._awaited = {n for n, seat in self.match.party.seats.items() if seat.away_tick is None}
        self._patience = PATIENCE_TICKS
        for guest in self._guests.values():
            ledger.doubt(guest)

    # Between ticks.

    @property
    def guests(self) -> dict[int, Guest]:
        """The players, by seat."""
        return {number: guest for number, guest in self._guests.items() if not guest.is_spectator}

    @property
    def is_parked(self) -> bool:
        """It has moved here, and no player is back yet. Spectators must not run their grace out."""
        return bool(self._awaited) and not self.connected

    def admit(self, peer: Peer, hello: Hello) -> bool:
        """Seat a client, or raise `Refusal`. Returns whether play was waiting for just this one."""
        if self.is_parked and not hello.token and watches(peer, hello):
            raise Refusal("busy", PARKED, retry=True)
        guest, token, join = self.seating.place(peer, hello)
        if guest.peer:
            guest.peer.close(Refused("replaced", "this seat was resumed on another connection"))
            self._drop(guest)
        if join:
            self._commands.append((guest.seat, join))
        was_waiting = bool(self._awaited) or not (self.connected or self.watching)
        guest.peer, guest.hello = peer, hello._replace(token=token)
        receive = self._hear_spectator if guest.is_spectator else self._receive
        peer.on_message, peer.on_close = partial(receive, guest), partial(self._drop, guest)
        self._count(guest, +1)
        self._presence_changed = True
        self._awaited.discard(guest.seat)
        return was_waiting and not self._awaited and not guest.is_spectator

    def _count(self, guest: Guest, change: int) -> None:
        if guest.is_spectator:
            self.watching += change
        else:
            self.connected += change

    def _hear_spectator(self, guest: Guest, message: Any) -> None:
        kind = type(message)
        if kind is Request:
            guest.outbox.append(Reply(message.seq, False, "a spectator can make no requests"))
        elif kind is Leave or kind not in PLAYER_COMMANDS:
            self._receive(guest, message)

    def _receive(self, guest: Guest, message: Any) -> None:
        kind = type(message)
        if kind in PLAYER_COMMANDS:
            if len(self._commands) < COMMANDS_MAX:
                self._commands.append((guest.seat, message))
            elif kind not in _CONTROLS:
                raise Refusal("busy", "the room has too many commands waiting", retry=True)
        elif kind is DigestReply:
            self._digests.judge(guest, message)
        elif kind is Ping:
            guest.outbox.append(Pong(message.sent, self.match.tick + 1))
        elif kind is Standby:
            guest.standing_by = True
        else:
            raise Refusal("malformed", f"{FROM_CLIENT.by_type[kind].name} must be a first message")

    def _drop(self, guest: Guest) -> None:
        guest.peer = guest.hello = None
        guest.outbox.clear()
        guest.standing_by = guest.knows_report = False
        self._count(guest, -1)
        self._presence_changed = True
        self.ledger.doubt(guest)
        # An absent player's inputs would be acknowledged and not played. The client resends them.
        self._commands = [
            (seat, command)
            for seat, command in self._commands
            if seat != guest.seat or type(command) not in _CONTROLS
        ]

    def request(self, action: str, args: dict[str, Any], answer: Callable[[Reply], None]) -> None:
        """An admin's request. `answer` is called once the reply is committed."""
        self._admin_seq += 1
        self._admins[self._admin_seq] = answer
        self._commands.append((ADMIN, Request(self._admin_seq, action, args)))

    def set_fallbacks(self, urls: Sequence[str]) -> None:
        self._delivery.announce(Hosts, Hosts(urls))

    def prepare(self, url: str | None) -> None:
        """Have the clients connect to the host that the room may move to. None calls it off."""
        for guest in self._guests.values():
            guest.standing_by = False
        self._delivery.announce(Prepare, Prepare(url) if url else None)

    @property
    def all_standing_by(self) -> bool:
        return all(guest.standing_by for guest in self._guests.values() if guest.peer)

    def tell_now(self, message: Message) -> None:
        """Bypass the outbox. It is only for messages that reveal nothing of the match."""
        for guest in self._guests.values():
            if guest.peer:
                guest.peer.send(encoded(message, guest.peer.json))

    def dismiss(self, farewell: Message) -> None:
        """The room is no longer this host's. Whatever was not committed is never sent."""
        self._outbox, self._afterwards, self._commands = (), [], []
        for guest in self._guests.values():
            if guest.peer:
                guest.peer.close(farewell)
                guest.peer = None
        self.connected = self.watching = 0
        for seq, answer in self._admins.items():
            answer(Reply(seq, False, "the room left this host, so the outcome is not known"))

    # The tick.

    def is_due(self) -> bool:
        """Call it once for each tick. A room stands still while nobody is there."""
        if self._awaited and self.connected:
            self._patience -= 1
            return self._patience <= 0
        return bool(self.connected or self._commands or (self.watching and not self._awaited))

    def step(self) -> tuple[int, int, list[Any]]:
        """Play a tick. Returns the fields of its journal `Entry`."""
        commands, self._commands = self._commands, []
        if self._presence_changed:
            commands = self._with_presence(commands)
        checksum = self.ledger.play(commands)
        return self.match.timeline.tick, checksum, to_rows(commands)

    def _with_presence(self, commands: list[Command]) -> list[Command]:
        """Tell the match who has come and gone. One who is back within a tick was never away."""
        self._presence_changed = False
        self._awaited.clear()
        back: list[Command] = []
        for number, guest in self._guests.items():
            away = (seat := self.match.party.at(number)) is not None and seat.away_tick is not None
            if guest.peer and away:
                back.append((number, Back()))
            elif not guest.peer and not away:
                commands.append((number, Away()))
        return back + commands

    def _route(self, seat: int, reply: Reply) -> None:
        if seat == ADMIN:
            self._afterwards.append(lambda: self._admins.pop(reply.seq)(reply))
        elif (guest := self._guests[seat]).peer and not guest.hello:
            guest.outbox.append(reply)

    def _route_notices(self) -> None:
        for number, count in Counter(seat for seat, *_ in self.match.timeline.notices).items():
            guest = self._guests.get(number)
            if guest and guest.peer and not guest.hello and self.match.party.at(number):
                guest.outbox += guest.notices.after(guest.notices.last - count)

    def post(self) -> None:
        """Encode the tick that `step` played into the outbox."""
        match, timeline = self.match, self.match.timeline
        for fault in timeline.faults:
            log.error("message failed", room=self.name, tick=timeline.tick, exception=fault)
        if timeline.notices:
            self._route_notices()
        for seat, reply in timeline.replies:
            self._route(seat, reply)
        if self._audience.by_room and (decisions := timeline.decisions):
            rate = timeline.tick_rate
            self._afterwards.append(partial(self._audience.tell, self.name, decisions, rate))
        if match.party.stirred_tick == timeline.tick:
            for guest in [g for g in self._guests.values() if not match.party.at(g.seat)]:
                self._unseat(guest)
        due = (timeline.tick + self.offset) % match.digest_ticks == 0 and match.sync.enabled
        self._outbox = self._delivery.parcels(self._digests.issue() if due else None)

    def _unseat(self, guest: Guest) -> None:
        del self._guests[guest.seat]
        if peer := guest.peer:
            peer.on_message, peer.on_close = _ignore, _ignore
            self._count(guest, -1)
            self._afterwards.append(partial(peer.close, self._farewell(guest)))

    def _farewell(self, guest: Guest) -> Refused | None:
        if self.match.party.is_banned(guest.key, guest.player):
            return kicked().message
        # Only a join that met a lower seat limit in its own tick ends before its welcome.
        return Refused("room_full", "all seats are taken") if guest.hello else None

    def flush(self) -> None:
        """Send the outbox. Call it only after the store has the tick."""
        sent_bytes = 0
        for peer, data in self._outbox:
            send = peer.send  # Quicker than as a method.
            send(data)
            sent_bytes += len(data)
        TALLY.sent_bytes += sent_bytes
        self._outbox = ()
        while self._afterwards:
            self._afterwards.pop(0)()


def _ignore(*_: object) -> None:
    pass
