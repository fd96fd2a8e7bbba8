"""All of a room that must outlive its host, and the one routine by which it advances."""

import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import lz4.frame
import msgpack

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_director.party import Seat
from hordehost_protocol.commands import ADMIN, Command, from_rows
from hordehost_protocol.encoding import pack
from hordehost_protocol.stored import require_format, restored
from hordehost_server.room.guest import REPLIES_KEPT, Guest, GuestRecord
from hordehost_server.room.history import History, Notices
from hordehost_server.room.reel import Reel, Scene

FORMAT = 1
UNSURE_S = 15.0
"""A client may have missed this much before its connection is found to be dead."""


class Title(NamedTuple):
    """Which room this is, and by what right this host has it."""

    name: str
    id: str
    """Tells it from earlier rooms of the same name."""
    epoch: int = 1
    host: str = ""
    rewound_epoch: int = 0
    """The last epoch that had to begin from a checkpoint without its journal."""
    secret: str = ""
    """Makes its resume tokens unguessable."""


class Entry(NamedTuple):
    """One tick in a journal: its commands, and a checksum of all that players saw of it."""

    tick: int
    checksum: int
    commands: list[Any]


class Diverged(Exception):
    """This build does not reproduce a journal."""


class Ledger:
    def __init__(self, match: Match) -> None:
        self.match = match
        self.history = History()
        self.reel = Reel(match)
        self.guests: dict[int, Guest] = {}
        """Players and spectators."""
        self.unsure_ticks = match.timeline.ticks(UNSURE_S)

    def play(self, commands: list[Command]) -> int:
        """Step the match and keep its events and replies. Returns the tick's checksum."""
        match = self.match
        if not (events := match.step(commands)):
            checksum = match.checksum
        else:
            packed = pack(events)
            self.history.add(match.timeline.tick, match.seq, packed)
            checksum = zlib.crc32(packed, match.checksum)
        for seat, reply in match.timeline.replies:
            if seat != ADMIN and (guest := self.guests.get(seat)):
                guest.record.replies[:] = [*guest.record.replies, reply][-REPLIES_KEPT:]
        if match.timeline.notices:
            checksum = self._keep_notices(checksum)
        if self.reel.rolling:
            self.reel.add(commands, checksum)
        return checksum

    def _keep_notices(self, checksum: int) -> int:
        for number, name, data in self.match.timeline.notices:
            checksum = zlib.crc32(packed := pack((name, data)), checksum)
            if seat := self.match.party.at(number):
                self._guest(number, seat).notices.add(self.match.tick, packed)
        return checksum

    def _guest(self, number: int, seat: Seat) -> Guest:
        """In a replay, nobody has said hello."""
        if number not in self.guests:
            self.guests[number] = Guest(number, seat.key, seat.player)
        return self.guests[number]

    def replay(self, entries: Iterable[Entry]) -> None:
        """Play the entries that follow the current tick, and check each."""
        for tick, checksum, rows in entries:
            if tick <= self.match.tick:
                continue
            if tick != self.match.tick + 1:
                raise Diverged(f"the journal lacks tick {self.match.tick + 1}")
            if self.play(from_rows(rows)) != checksum:
                raise Diverged(f"tick {tick} turns out differently")
            self.follow_seats()

    def follow_seats(self) -> None:
        everyone = self.match.party.everyone
        self.guests = {number: self._guest(number, seat) for number, seat in everyone.items()}
        for number, guest in self.guests.items():
            guest.key, guest.player = everyone[number].key, everyone[number].player

    def doubt(self, guest: Guest) -> None:
        """Keep the events that a guest who just lost its connection may have missed."""
        if guest.record.unsure_from_tick is None:
            guest.record.unsure_from_tick = self.match.tick - self.unsure_ticks

    def checkpoint(self) -> bytes:
        seated = [self.guests[number] for number in self.match.party.everyone]
        keep_from_tick = self.match.tick - self.unsure_ticks
        for guest in seated:
            if guest.peer and not guest.hello and guest.welcomed_tick < keep_from_tick:
                guest.record.unsure_from_tick = None
            if guest.notices.entries:
                doubt = guest.record.unsure_from_tick
                guest.notices.trim(keep_from_tick if doubt is None else min(doubt, keep_from_tick))
        doubts = [guest.record.unsure_from_tick for guest in seated]
        self.history.trim(min([keep_from_tick, *(tick for tick in doubts if tick is not None)]))
        whole = pack(
            {
                "match": self.match.checkpoint(),
                "history": list(self.history.pages),
                "unrecorded": self.reel.cut(),
                "guests": [
                    (guest.seat, guest.record, guest.notices.last, [*guest.notices.entries])
                    for guest in seated
                ],
            }
        )
        # A third of the bytes to write, and a checksum, for less than writing them would cost.
        return pack({"format": FORMAT, "lz4": lz4.frame.compress(whole, block_checksum=True)})

    @classmethod
    def restore(cls, stage: CompiledScenario, checkpoint: bytes) -> Self:
        outer = msgpack.unpackb(checkpoint)
        require_format("room's checkpoint", outer.get("format"), FORMAT)
        try:
            data = msgpack.unpackb(lz4.frame.decompress(outer["lz4"]))
        except RuntimeError as error:
            raise ValueError(str(error)) from None
        ledger = cls(Match.restore(stage, data["match"]))
        ledger.history = History(data["history"])
        ledger.reel.scenes = [Scene(scene) for scene in data["unrecorded"]]
        ledger.follow_seats()
        if ledger.guests.keys() != {number for number, *_ in data["guests"]}:
            raise ValueError("its guests are not its players")
        for number, record, last, notices in data["guests"]:
            guest = ledger.guests[number]
            guest.record, guest.notices = restored(GuestRecord, record), Notices(last, notices)
        return ledger
