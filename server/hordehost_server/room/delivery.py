"""What each player gets of a tick. Most get just the one shared frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat

from hordehost_protocol.codecs import Vocabulary, encode_host
from hordehost_protocol.messages import Digest, Frame, Hello, Welcome
from hordehost_server.room.codes import code_of
from hordehost_server.room.encoder import StateEncoder
from hordehost_server.room.guest import Guest
from hordehost_server.room.history import Backlog
from hordehost_server.room.ledger import Ledger, Title
from hordehost_server.room.peer import Message, Peer, encoded
from hordehost_server.room.printing import packed_snapshot, spelt

BACKLOG_BYTES, JSON_BACKLOG_BYTES = 96 * 1024, 12 * 1024
"""How much of its missed events, as packed, a client gets in a tick: about 2 ms of work."""


@dataclass(slots=True)
class _Shared:
    """What is worth encoding only once in a tick."""

    frame: Frame
    """With the acks themselves, as JSON and a frame without state have them."""
    text: bytes = b""
    snapshots: dict[bool, bytes] = field(default_factory=dict)
    """By whether it is JSON."""


class Delivery:
    def __init__(self, title: Title, ledger: Ledger) -> None:
        self._title, self._ledger, self._match = title, ledger, ledger.match
        stage = ledger.match.compiled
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
        binary = encode_host(frame)
        parcels: list[tuple[Peer, bytes]] = []
        shared: _Shared | None = None
        for guest in self._ledger.guests.values():
            if (peer := guest.peer) is None:
                continue
            if guest.hello or guest.needs_snapshot or peer.congested or peer.json:
                shared = shared or _Shared(frame._replace(acks=self._match.world.acks.tolist()))
                parcels += zip(repeat(peer), self._catching_up(guest, peer, shared))
            else:
                parcels.append((peer, binary))
            if digest and not guest.needs_snapshot:
                guest.outbox.append(digest)
            if guest.outbox and not guest.backlog:
                for message in guest.outbox:
                    parcels.append((peer, encoded(message, peer.json)))
                guest.outbox.clear()
        return parcels

    def _catching_up(self, guest: Guest, peer: Peer, shared: _Shared) -> Iterator[bytes]:
        """The tick, for one who cannot take it as the one binary frame."""
        if guest.hello or guest.backlog:
            if guest.hello:
                yield encoded(self._welcome(guest, guest.hello), peer.json)
            assert guest.backlog is not None
            for frame in guest.backlog.take(JSON_BACKLOG_BYTES if peer.json else BACKLOG_BYTES):
                yield self._stateless(frame, peer)
            guest.hello, guest.needs_snapshot, guest.welcomed_tick = None, True, self._match.tick
        elif peer.congested or guest.needs_snapshot:
            yield self._stateless(shared.frame._replace(cells=None, motion=None), peer)
            guest.needs_snapshot = True
        else:
            shared.text = shared.text or spelt(shared.frame, self._vocabulary, self._encoder.sent)
            yield shared.text
        if guest.needs_snapshot and not peer.congested and not guest.backlog:
            if peer.json not in shared.snapshots:
                shared.snapshots[peer.json] = self._snapshot(peer.json)
            yield shared.snapshots[peer.json]
            guest.needs_snapshot = False

    def _stateless(self, frame: Frame, peer: Peer) -> bytes:
        return encoded(frame, peer.json, self._vocabulary, self._encoder.sent)

    def _snapshot(self, as_json: bool) -> bytes:
        bare, spawns = self._match.snapshot_parts(table := self._encoder.sent)
        if as_json:
            return spelt(bare, self._vocabulary, table, spawns)
        return packed_snapshot(bare, spawns)

    def _welcome(self, guest: Guest, hello: Hello) -> Welcome:
        """It also sets out the missed events, and in the outbox what must follow the snapshot."""
        match, title, seq = self._match, self._title, hello.seq
        # A client can be ahead only if the store lost writes and their host then died too.
        rewound = seq is not None and (
            0 < hello.epoch < title.rewound_epoch or hello.epoch > title.epoch or seq > match.seq
        )
        if seq is None or rewound:
            seq = match.seq
        guest.backlog = Backlog(self._ledger.history, seq)
        notices = guest.notices.after(guest.notices.last if rewound else hello.noticed)
        seat = None if guest.is_spectator else guest.seat
        assert hello.token is not None
        guest.outbox += notices
        guest.outbox += [reply for reply in guest.record.replies if reply.seq > hello.replied]
        guest.outbox += filter(None, self._announced.values())
        return Welcome(
            room=title.name,
            epoch=title.epoch,
            host=title.host,
            seat=seat,
            token=hello.token,
            ack=0 if seat is None else match.world.acks.item(seat),
            requests=0 if seat is None else match.party.seats[seat].requests,
            rewound=rewound,
            lost=match.seq - seq - guest.backlog.held(),
            scenario=match.compiled.public,
            noticed=guest.notices.last - len(notices),
            code=code_of(title.name, title.secret),
        )
