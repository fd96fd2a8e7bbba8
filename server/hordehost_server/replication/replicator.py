"""A tick's result in, and what each client is sent out. That is a view, or the shared frame."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import repeat

from hordehost_director.core.result import TickResult
from hordehost_protocol.codecs import encode_for
from hordehost_protocol.messages import Digest, Hello, Message, Welcome
from hordehost_protocol.replication.sync import Truth
from hordehost_server.replication.history import Backlog
from hordehost_server.replication.player_view import PlayerView
from hordehost_server.replication.resend import ResendBuffer
from hordehost_server.replication.subscriber import Receiver, Subscriber
from hordehost_server.replication.view import SharedView

BACKLOG_BYTES, JSON_BACKLOG_BYTES = 96 * 1024, 12 * 1024
"""How much of its missed events, as packed, a client gets in a tick: about 2 ms of work."""


class Replicator:
    def __init__(
        self, view: SharedView, resend: ResendBuffer, welcome: Callable[[int, Hello], Welcome]
    ) -> None:
        """`welcome` makes a seat's, but for what it has missed."""
        self._view, self._resend, self._make_welcome = view, resend, welcome
        self.subscribers: dict[int, Subscriber] = {}
        """By seat."""
        self._checksum = -1, 0
        """The tick of the exact stream's latest digest, and its checksum."""
        self._announced: dict[type, Message | None] = {}

    def subscribe(
        self, seat: int, receiver: Receiver, hello: Hello, is_joining: bool, view: PlayerView | None
    ) -> None:
        """It is welcomed with the next tick."""
        record = self._resend.record(seat)
        self.subscribers[seat] = Subscriber(receiver, record, hello, is_joining, view=view)

    def announce(self, kind: type, message: Message | None) -> None:
        """Tell all clients, now and as they join, until another of its kind replaces it."""
        if message and message != self._announced.get(kind):
            for subscriber in self.subscribers.values():
                if not subscriber.hello:
                    subscriber.outbox.append(message)
        self._announced[kind] = message

    def start_over(self) -> None:
        """Follow this tick's events with a snapshot, for all."""
        for subscriber in self.subscribers.values():
            subscriber.needs_snapshot = True

    def replicate(self, result: TickResult, truth: Truth | None) -> list[tuple[Receiver, bytes]]:
        """What to send to whom, in order. The resend buffer must have the result already.

        With a `truth`, each client gets a digest too.
        """
        frame = self._view.advance(result)
        if result.notices or result.replies:
            self._queue_private_messages(result)
        sends: list[tuple[Receiver, bytes]] = []
        for subscriber in self.subscribers.values():
            receiver = subscriber.receiver
            if subscriber.needs_snapshot or receiver.congested:
                sends += zip(repeat(receiver), self._catch_up(subscriber, result))
            elif view := subscriber.view:
                budget = self._resend.event_bytes, receiver.budget
                own_frame, motion = view.advance(result, self._view.table, *budget)
                if own_frame:
                    sends.append((receiver, own_frame))
                sends.append((receiver, motion))
            else:
                sends.append((receiver, self._view.json_frame() if receiver.json else frame))
            if truth and not subscriber.needs_snapshot:
                subscriber.outbox.append(self._digest(subscriber, result.tick, truth))
            if subscriber.outbox and not subscriber.backlog:
                for message in subscriber.outbox:
                    sends.append((receiver, encode_for(receiver.json, message)))
                subscriber.outbox.clear()
        return sends

    def _digest(self, subscriber: Subscriber, tick: int, truth: Truth) -> Digest:
        if subscriber.view:
            own = subscriber.view.truth(truth, self._view.table)
            return subscriber.digests.issue(tick, own, own.checksum())
        if self._checksum[0] != tick:
            self._checksum = tick, truth.checksum()
        return subscriber.digests.issue(tick, truth, self._checksum[1])

    def _queue_private_messages(self, result: TickResult) -> None:
        """A client that is yet to be welcomed gets them from the resend buffer instead."""
        welcomed = {seat: each for seat, each in self.subscribers.items() if not each.hello}
        for seat, count in Counter(seat for seat, *_ in result.notices).items():
            if subscriber := welcomed.get(seat):
                record = subscriber.record
                subscriber.outbox += record.notices_after(record.last_notice - count)
        for seat, reply in result.replies:
            if subscriber := welcomed.get(seat):
                subscriber.outbox.append(reply)

    def _catch_up(self, subscriber: Subscriber, result: TickResult) -> Iterator[bytes]:
        """The events without the state, and a snapshot as soon as the client can take one."""
        view, receiver, json = self._view, subscriber.receiver, subscriber.receiver.json
        if hello := subscriber.hello:
            yield encode_for(json, self._welcome(subscriber, hello, result))
        if hello or subscriber.backlog:
            self._resend.on_resending(subscriber.record.seat, result.tick)
        if subscriber.backlog:
            for frame in subscriber.backlog.take(JSON_BACKLOG_BYTES if json else BACKLOG_BYTES):
                yield view.without_state(json, frame)
        elif not hello:
            yield view.without_state(json)
        subscriber.needs_snapshot = receiver.congested or bool(subscriber.backlog)
        if not subscriber.needs_snapshot:
            own = subscriber.view.begin(view.table) if subscriber.view else None
            yield view.snapshot(json) if own is None else view.snapshot_with(own)

    def _welcome(self, subscriber: Subscriber, hello: Hello, result: TickResult) -> Welcome:
        """It also sets out the missed events, and in the outbox what must follow the snapshot."""
        record, subscriber.hello = subscriber.record, None
        welcome = self._make_welcome(record.seat, hello)
        seq = record.joined_seq if subscriber.is_joining and hello.seq is None else hello.seq
        if seq is None or welcome.rewound:
            seq = result.seq
        subscriber.backlog = Backlog(self._resend.history, seq)
        notices = [] if welcome.rewound else record.notices_after(hello.noticed)
        subscriber.outbox += notices
        subscriber.outbox += [reply for reply in record.replies if reply.seq > hello.replied]
        subscriber.outbox += filter(None, self._announced.values())
        lost = result.seq - seq - subscriber.backlog.event_count()
        return welcome._replace(lost=lost, noticed=record.last_notice - len(notices))
