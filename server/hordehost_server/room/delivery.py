"""What each player gets of a tick. Most get just the one shared frame."""

from collections.abc import Iterator
from dataclasses import dataclass

from hordehost_protocol.codecs import Vocabulary, encode_host, encode_host_json
from hordehost_protocol.messages import Digest, Frame, Hello, Welcome
from hordehost_server.room.codes import code_of
from hordehost_server.room.encoder import StateEncoder
from hordehost_server.room.guest import Guest
from hordehost_server.room.ledger import Ledger, Title
from hordehost_server.room.peer import Message, Packet, Peer


@dataclass(slots=True)
class _Shared:
    """What is worth encoding only once in a tick."""

    frame: Frame
    packet: Packet
    snapshot: Packet | None = None


class Delivery:
    def __init__(self, title: Title, ledger: Ledger) -> None:
        self._title, self._ledger, self._match = title, ledger, ledger.match
        stage = ledger.match.stage
        seats, tick_rate = stage.scenario.players.seats, stage.scenario.tick_rate
        self._vocabulary = Vocabulary(stage.names, seats, tick_rate)
        self._encoder = StateEncoder()
        self._announced: dict[type, Message | None] = {}

    def announce(self, kind: type, message: Message | None) -> None:
        """Tell all players, now and as they join, until another of its kind replaces it."""
        if message and message != self._announced.get(kind):
            for guest in self._ledger.guests.values():
                if guest.peer and not guest.hello:
                    guest.outbox.append(message)
        self._announced[kind] = message

    def parcels(self, digest: Digest | None) -> list[tuple[Peer, bytes]]:
        """What to send to whom of the tick that the match has just played."""
        frame = self._encoder.frame(self._match)
        binary, parcels = encode_host(frame), []
        shared: _Shared | None = None
        for guest in self._ledger.guests.values():
            if (peer := guest.peer) is None:
                continue
            if guest.hello or guest.needs_snapshot or peer.congested or peer.json:
                shared = shared or _Shared(frame, self._packet(frame))
                packets = self._catching_up(guest, peer, shared)
                parcels += [(peer, packet.encoded(peer.json)) for packet in packets]
            else:
                parcels.append((peer, binary))
            if digest and not guest.needs_snapshot:
                guest.outbox.append(digest)
            if guest.outbox:
                encode = encode_host_json if peer.json else encode_host
                parcels += [(peer, encode(message)) for message in guest.outbox]
                guest.outbox.clear()
        return parcels

    def _catching_up(self, guest: Guest, peer: Peer, shared: _Shared) -> Iterator[Packet]:
        """The tick, for one who cannot take it as the one binary frame."""
        if guest.hello:
            yield from map(self._packet, self._greeting(guest, guest.hello))
            guest.hello, guest.needs_snapshot = None, True
        elif peer.congested or guest.needs_snapshot:
            yield self._packet(shared.frame._replace(cells=None, motion=None))
            guest.needs_snapshot = True
        else:
            yield shared.packet
        if guest.needs_snapshot and not peer.congested:
            if shared.snapshot is None:
                shared.snapshot = self._packet(self._match.snapshot(self._encoder.sent))
            yield shared.snapshot
            guest.needs_snapshot = False

    def _greeting(self, guest: Guest, hello: Hello) -> Iterator[Message]:
        """The welcome and the missed events. What must follow the snapshot goes in the outbox."""
        match, title, seq = self._match, self._title, hello.seq
        # A client can be ahead only if the store lost writes and their host then died too.
        rewound = seq is not None and (
            0 < hello.epoch < title.rewound_epoch or hello.epoch > title.epoch or seq > match.seq
        )
        if seq is None or rewound:
            seq = match.seq
        missed = list(self._ledger.history.after(seq))
        notices = guest.notices.after(guest.notices.last if rewound else hello.noticed)
        seat = None if guest.is_spectator else guest.seat
        assert hello.token is not None
        yield Welcome(
            room=title.name,
            epoch=title.epoch,
            host=title.host,
            seat=seat,
            token=hello.token,
            ack=0 if seat is None else match.world.acks.item(seat),
            requests=0 if seat is None else match.party.seats[seat].requests,
            rewound=rewound,
            lost=match.seq - seq - sum(len(frame.events) for frame in missed),
            scenario=match.stage.public,
            noticed=guest.notices.last - len(notices),
            code=code_of(title.name),
        )
        yield from missed
        guest.welcomed_tick = match.tick
        guest.outbox += notices
        guest.outbox += [reply for reply in guest.record.replies if reply.seq > hello.replied]
        guest.outbox += filter(None, self._announced.values())

    def _packet(self, message: Message) -> Packet:
        return Packet(message, self._vocabulary, self._encoder.sent)
