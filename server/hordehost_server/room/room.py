"""One room. `step` plays a tick, `encode` prepares its messages, and `flush` sends them."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hordehost_director.state.rounds import Result
from hordehost_protocol import commands, messages
from hordehost_protocol.codecs import encode_for
from hordehost_protocol.commands import ADMIN, PLAYER_COMMANDS, Command, Leave, Request
from hordehost_protocol.messages import DigestReply, Hello, Message, Refused, Reply, Welcome
from hordehost_server.replication.player_view import PlayerView
from hordehost_server.replication.replicator import Replicator
from hordehost_server.replication.subscriber import Receiver
from hordehost_server.room import names
from hordehost_server.room.gathering import Gathering
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.room.seating import Member, Seating, kicked, watches
from hordehost_server.room.state import RoomState
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import THROTTLE, log

COMMANDS_MAX = 4096
"""Commands pile up only while the store is down. Past this, inputs are dropped."""
RESUME_WAIT_TICKS = 3
"""After a move, how long the first player back waits for the others."""
AHEAD_MAX_S = 0.5
"""How far a room may play ahead of its clock while someone is away, whose grace counts ticks."""
PARKED = "the room is waiting for its players to return"
_CONTROLS = (commands.Input, commands.Pose)
"""They are acknowledged, and a client resends those that were not."""


class Room:
    def __init__(
        self, identity: RoomIdentity, state: RoomState, clock: Callable[[], float] = float
    ) -> None:
        """`clock` counts only the seconds in which clients could have come back."""
        self.name = identity.name
        """In the store and for admins. For its players, a room that is set aside keeps its own."""
        self.identity = identity = identity._replace(name=names.original(identity.name))
        self.state, self.match, self._clock = state, state.match, clock
        self.scenario = state.match.root.scenario
        self.tick_rate = self.scenario.tick_rate
        self.offset = zlib.crc32(identity.name.encode())
        """Spreads periodic work, so that rooms do not all do it on one tick."""
        self.connected = self.watching = 0
        """Players and spectators that have a connection."""
        self.was_played = False
        """A player has been connected on this host."""
        self._empty_since = self._played_until = clock()
        state.epochs.begin(identity.epoch, state.result)
        self.seating = Seating(identity, state, clock)
        self.replicator = Replicator(state.new_view(), state.resend, self._welcome)
        self._members, self._subscribers = self.seating.members, self.replicator.subscribers
        self._commands: list[Command] = []
        self._outbox: Sequence[tuple[Receiver, bytes]] = ()
        self._after_commit: list[Callable[[], None]] = []
        self._admins: dict[int, Callable[[Reply], None]] = {}
        self._admin_seq = 0
        self._presence_changed = True
        self._awaited = {n for n, seat in self.match.party.seats.items() if seat.away_tick is None}
        self._wait_ticks = RESUME_WAIT_TICKS
        self._gathering = Gathering.of(self.match, identity.save_tick, clock)
        self.keeps_save = self._gathering is not None
        """It was opened for a save, and nothing has happened yet that uses that up."""
        self.last_messages: dict[int, Message] = {}
        """By seat: what `disconnect_all` sends in place of what it is given."""
        for seat in self._members:
            state.resend.on_disconnected(seat, self.match.tick)

    # Between ticks.

    @property
    def players(self) -> dict[int, Member]:
        """By seat, connected or not."""
        return {seat: member for seat, member in self._members.items() if not member.is_spectator}

    @property
    def is_parked(self) -> bool:
        """It has moved here, and no player is back yet. Spectators must not run their grace out."""
        return bool(self._awaited or self._gathering) and not self.connected

    @property
    def awaits_resume(self) -> bool:
        """It was opened for a save, and has not played a tick yet."""
        return self.match.tick == self.identity.save_tick

    @property
    def is_suspended(self) -> bool:
        """It never steps again, and closing it stores its save."""
        return self.match.suspended and not self.awaits_resume

    def leaves_save(self) -> bool:
        """Call it after each tick while it `keeps_save`. True once, as the run goes on from it."""
        is_waiting = self._gathering is not None and self._gathering.may_go_on
        self.keeps_save = is_waiting and not (self.state.result.dispatches or self.match.suspended)
        return not self.keeps_save

    def gathering_notice(self) -> messages.Paused | None:
        """What to tell the clients while it stands still for the party of its save."""
        if self._gathering and self.connected and not self.awaits_resume:
            if notice := self._gathering.notice():
                return notice
            self._gathering = None
        return None

    @property
    def empty_s(self) -> float:
        """For how long it has been here without a player connected."""
        return 0.0 if self.connected else self._clock() - self._empty_since

    def unfinished_round(self) -> Result | None:
        """The result that the room would owe if it closed now, in mid-round."""
        rounds = self.match.round_manager
        if not rounds or rounds.state.phase != "playing" or self.match.suspended or self.keeps_save:
            return None
        result = rounds.result("defeat", "closed" if self.connected else "abandoned")
        # The match stands still without players, so it has not heard that the last one is gone.
        for player in result.data["players"]:
            member = self._members.get(player["seat"])
            if player["status"] == "present" and member and not member.peer:
                player["status"] = "away"
        return result

    def admit(self, peer: Peer, hello: Hello) -> bool:
        """Seat a client, or raise `Rejection`. Returns whether play waited for just this one."""
        if self.is_suspended:
            raise Rejection("busy", "the room is being saved", retry=True)
        if self.is_parked and not hello.token and watches(peer, hello):
            raise Rejection("busy", PARKED, retry=True)
        member, token, join = self.seating.place(peer, hello)
        if member.peer:
            member.peer.close(Refused("replaced", "this seat was resumed on another connection"))
            self._on_disconnect(member)
        if join:
            self._commands.append((member.seat, join))
        was_waiting = bool(self._awaited) or not (self.connected or self.watching)
        member.peer = peer
        view, is_joining = None, not hello.token
        if peer.wants_view and not member.is_spectator:
            view = PlayerView(member.seat, self.scenario, self.match.visibility)
        self.replicator.subscribe(member.seat, peer, hello._replace(token=token), is_joining, view)
        receive = self._receive_from_spectator if member.is_spectator else self._receive
        peer.on_message = partial(receive, member)
        peer.on_close = partial(self._on_disconnect, member)
        self._count(member, +1)
        self._presence_changed = True
        self._awaited.discard(member.seat)
        return was_waiting and not self._awaited and not member.is_spectator

    def _count(self, member: Member, change: int) -> None:
        if member.is_spectator:
            self.watching += change
        else:
            self.connected += change
            self.was_played, self._empty_since = True, self._clock()

    def _welcome(self, number: int, hello: Hello) -> Welcome:
        identity, result = self.identity, self.state.result
        seat = None if self._members[number].is_spectator else number
        requests = 0 if seat is None else self.match.party.seats[seat].requests
        record, epochs = self.state.resend.record(number), self.state.epochs
        following = epochs.after(hello.epoch) if hello.epoch else None
        rewound = (hello.seq or 0) > (following.after_seq if following else result.seq)
        if hello.epoch:
            rewound |= hello.epoch < identity.rewound_epoch or epochs.is_lost(hello)
        if following:
            rewound |= hello.noticed > record.noticed_by(following.after_tick)
            rewound |= hello.replied > max(requests, record.replied)
        record.replied = hello.replied
        if rewound and THROTTLE.allows("rewound"):
            log.warning("client rewound", room=self.name, seat=seat, from_epoch=hello.epoch)
        assert hello.token is not None
        return Welcome(
            room=identity.name,
            epoch=identity.epoch,
            host=identity.host,
            seat=seat,
            token=epochs.marked(hello.token, identity.id),
            ack=0 if seat is None else result.acks.item(seat),
            requests=requests,
            rewound=rewound,
            lost=0,
            scenario=self.match.compiled.public,
            code=self.seating.code,
            kept_tick=following.after_tick if following else None,
        )

    def _receive_from_spectator(self, member: Member, message: Any) -> None:
        kind = type(message)
        if kind is Request:
            refusal = Reply(message.seq, False, "a spectator can make no requests")
            self._subscribers[member.seat].outbox.append(refusal)
        elif kind is Leave or kind not in PLAYER_COMMANDS:
            self._receive(member, message)

    def _receive(self, member: Member, message: Any) -> None:
        kind = type(message)
        if kind in PLAYER_COMMANDS:
            if self._gathering and kind in _CONTROLS and self.gathering_notice():
                return  # They would all be played at once.
            if len(self._commands) < COMMANDS_MAX:
                self._commands.append((member.seat, message))
            elif kind not in _CONTROLS:
                raise Rejection("busy", "the room has too many commands waiting", retry=True)
        elif kind is DigestReply:
            self._check_sync(member.seat, message)
        elif kind is messages.Ping:
            pong = messages.Pong(message.sent, self.match.tick + 1)
            self._subscribers[member.seat].outbox.append(pong)
        elif kind is messages.Standby:
            member.standing_by = True
        else:
            name = messages.FROM_CLIENT.by_type[kind].name
            raise Rejection("malformed", f"{name} must be a first message")

    def _check_sync(self, seat: int, reply: DigestReply) -> None:
        match, subscriber = self.match, self._subscribers[seat]
        checker, grace_ticks = subscriber.record.sync, match.timeline.ticks(match.sync.grace)
        verdict, new = subscriber.digests.check(
            checker, reply, match.compiled.names, match.sync, grace_ticks
        )
        if verdict:
            subscriber.outbox.append(verdict)
            subscriber.needs_snapshot |= not checker.report.ok
        if new:
            COUNTERS.sync_problems.update(problem.kind for problem in new)
            if THROTTLE.allows("out of sync"):
                texts = [problem.text for problem in new[:3]]
                log.warning("out of sync", room=self.name, seat=seat, count=len(new), first=texts)

    def _on_disconnect(self, member: Member) -> None:
        member.peer, member.standing_by = None, False
        del self._subscribers[member.seat]
        self._count(member, -1)
        self._presence_changed = True
        self.state.resend.on_disconnected(member.seat, self.match.tick)
        # An absent player's inputs would be acknowledged and not played. The client resends them.
        self._commands = [
            (seat, command)
            for seat, command in self._commands
            if seat != member.seat or type(command) not in _CONTROLS
        ]

    def request(self, action: str, args: dict[str, Any], answer: Callable[[Reply], None]) -> None:
        """An admin's request. `answer` is called once the reply is committed."""
        if self.match.suspended:
            answer(Reply(0, False, "the match is suspended"))
            return
        self._admin_seq += 1
        self._admins[self._admin_seq] = answer
        self._commands.append((ADMIN, Request(self._admin_seq, action, args)))

    def submit(self, command: commands.MapBuilt) -> None:
        """One of the host's own, for the next tick."""
        self._commands.append((ADMIN, command))

    def set_fallbacks(self, urls: Sequence[str]) -> None:
        self.replicator.announce(messages.Hosts, messages.Hosts(urls))

    def prepare(self, url: str | None) -> None:
        """Have the clients connect to the host that the room may move to. None calls it off."""
        for member in self._members.values():
            member.standing_by = False
        self.replicator.announce(messages.Prepare, messages.Prepare(url) if url else None)

    @property
    def all_standing_by(self) -> bool:
        return all(member.standing_by for member in self._members.values() if member.peer)

    def send_now(self, message: Message) -> None:
        """Bypass the outbox. It is only for messages that reveal nothing of the match."""
        receivers = [subscriber.receiver for subscriber in self._subscribers.values()]
        encoded = {json: encode_for(json, message) for json in {each.json for each in receivers}}
        for receiver in receivers:
            receiver.send(encoded[receiver.json])

    def disconnect_all(self, last_message: Message) -> None:
        """The room is no longer this host's. Whatever was not committed is never sent."""
        self._outbox, self._after_commit, self._commands = (), [], []
        for member in self._members.values():
            if member.peer:
                member.peer.close(self.last_messages.get(member.seat, last_message))
                member.peer = None
        self._subscribers.clear()
        self.connected = self.watching = 0
        for seq, answer in self._admins.items():
            answer(Reply(seq, False, "the room left this host, so the outcome is not known"))

    # The tick.

    def is_due(self) -> bool:
        """Call it once for each tick. A room stands still while nobody is there."""
        if self.match.suspended:
            return self.awaits_resume and self.connected > 0
        if self._gathering and (not self.connected or self.gathering_notice()):
            return self._has_urgent_work()
        if self._awaited and self.connected:
            self._wait_ticks -= 1
            return self._wait_ticks <= 0
        if not (self.connected or self._commands or (self.watching and not self._awaited)):
            return False
        return self.connected + self.watching == len(self._members) or self._take_time()

    def _has_urgent_work(self) -> bool:
        """Someone has come or is leaving, or an admin waits. Each of those takes a tick."""
        if any(subscriber.needs_snapshot for subscriber in self._subscribers.values()):
            return True
        return any(seat == ADMIN or type(command) is Leave for seat, command in self._commands)

    def _take_time(self) -> bool:
        """Making good the ticks that a stall cost would use up the grace of whoever is away."""
        if self._played_until > (now := self._clock()) + AHEAD_MAX_S:
            return False
        self._played_until = max(self._played_until, now) + 1 / self.tick_rate
        return True

    def step(self) -> tuple[int, int, list[Any]]:
        """Play a tick. Returns the fields of its `JournalEntry`."""
        given, self._commands = self._commands, []
        if self._presence_changed:
            given = self._with_presence(given)
        checksum = self.state.play(given)
        return self.state.result.tick, checksum, commands.to_rows(given)

    def _with_presence(self, given: list[Command]) -> list[Command]:
        """Tell the match who has come and gone. One who is back within a tick was never away."""
        self._presence_changed = False
        self._awaited.clear()
        resumes = self.awaits_resume  # That makes all of them away.
        back: list[Command] = [(ADMIN, commands.Resume())] if resumes else []
        for number, member in self._members.items():
            seat = self.match.party.at(number)
            away = seat is not None and (resumes or seat.away_tick is not None)
            if member.peer and away:
                back.append((number, commands.Back()))
            elif not member.peer and not away:
                given.append((number, commands.Away()))
        return back + given

    def encode(self) -> None:
        """Fill the outbox with the tick that `step` played."""
        match, result = self.match, self.state.result
        for fault in result.faults:
            log.error("message failed", room=self.name, tick=result.tick, exception=fault)
        for seat, reply in result.replies:
            if seat == ADMIN:
                self._after_commit.append(partial(self._answer_admin, reply))
        if match.party.seats_changed_tick == result.tick:
            for seat in [seat for seat in self._members if not match.party.at(seat)]:
                self._unseat(self._members[seat])
        if match.travel.arrived_tick == result.tick:
            self.replicator.start_over()
        truth, sync = None, match.sync
        if (result.tick + self.offset) % int(sync.interval * self.tick_rate) == 0 and sync.enabled:
            truth = match.truth()
        self._outbox = self.replicator.replicate(result, truth)

    def _answer_admin(self, reply: Reply) -> None:
        self._admins.pop(reply.seq)(reply)

    def _unseat(self, member: Member) -> None:
        self.seating.free(member.seat)
        if peer := member.peer:
            peer.on_message, peer.on_close = _ignore, _ignore
            self._count(member, -1)
            was_welcomed, reason = not self._subscribers.pop(member.seat).hello, None
            if self.match.party.is_banned(member.key, member.player):
                reason = kicked().message
            elif not was_welcomed:  # Its join met a lower seat limit in the same tick.
                reason = Refused("room_full", "all seats are taken")
            self._after_commit.append(partial(peer.close, reason))

    def flush(self) -> None:
        """Send the outbox. Call it only after the store has the tick."""
        sent_bytes = 0
        for receiver, data in self._outbox:
            send = receiver.send  # Quicker than as a method.
            send(data)
            sent_bytes += len(data)
        COUNTERS.sent_bytes += sent_bytes
        self._outbox = ()
        while self._after_commit:
            self._after_commit.pop(0)()


def _ignore(*_: object) -> None:
    pass
