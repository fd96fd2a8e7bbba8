"""All of a room that must outlive its host, and the one routine by which it advances."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_protocol.codecs import RoomContext
from hordehost_protocol.commands import Command, Join, from_rows
from hordehost_protocol.encoding import pack
from hordehost_protocol.stored import restored, saved
from hordehost_server.recording.buffer import PendingSegment, RecordingBuffer
from hordehost_server.recording.container import RoomRecord
from hordehost_server.recording.writing import RecordingWriter
from hordehost_server.replication.epochs import Epoch, Epochs
from hordehost_server.replication.history import Packed
from hordehost_server.replication.resend import ClientRecord, ResendBuffer
from hordehost_server.replication.view import SharedView
from hordehost_server.room.checkpoint import FORMAT, compressed, unpack_checkpoint
from hordehost_server.room.identity import RoomIdentity


@dataclass
class RoomCheckpoint:
    match: bytes
    history: list[Packed]
    clients: list[ClientRecord]
    unrecorded: list[bytes]
    """Segments that may not have reached the recording's file."""
    epochs: list[Epoch] = field(default_factory=list)


class JournalEntry(NamedTuple):
    """One tick: its commands, and a checksum of all that players saw of it."""

    tick: int
    checksum: int
    commands: list[Any]


class Diverged(Exception):
    """This build does not reproduce a journal."""


def _start_of(match: Match) -> tuple[bytes, list[bytes]]:
    """A match that is suspended plays on only in a room of its own, with a new recording."""
    levels = dict.fromkeys([match.compiled, *match.maps.values()])
    return match.checkpoint(), [level.bundle() for level in levels if level is not match.root]


class RoomState:
    def __init__(self, match: Match, record: bool = False) -> None:
        self.match, rate = match, match.timeline.tick_rate
        self.result = match.result()
        """Of the latest tick."""
        self.resend, self.epochs = ResendBuffer(rate), Epochs()
        self.recording: RecordingBuffer | None = None
        if record:
            # Whoever opens a room sets its party up before the first tick, and not by a command.
            opening = None if match.tick else pack(saved(match.party.state))
            start = _start_of(match) if match.suspended else None
            self.recording = RecordingBuffer(self.new_view(), self.result, rate, opening, start)

    def new_view(self) -> SharedView:
        compiled, scenario = self.match.compiled, self.match.compiled.scenario
        context = RoomContext(compiled.names, scenario.players.seats, scenario.tick_rate)
        return SharedView(context, self.match.snapshot_parts)

    def recording_writer(self, path: Path, identity: RoomIdentity) -> RecordingWriter:
        assert self.recording is not None
        room = RoomRecord(name=identity.name, id=identity.id, seed=self.match.seed)
        marks, compiled = [epoch.mark for epoch in self.epochs.kept], self.match.root
        return RecordingWriter(path, self.recording, room, identity.epoch, marks, compiled)

    def play(self, commands: list[Command]) -> int:
        """Step the match and keep what clients may ask for again. Returns the tick's checksum."""
        self.result = result = self.match.step(commands)
        checksum = self.resend.add(result)
        if self.match.party.seats_changed_tick == result.tick:
            for seat, command in commands:
                if type(command) is Join and self.match.party.at(seat):
                    self.resend.on_joined(seat, result)
        if self.recording:
            self.recording.add(commands, result, checksum)
            if self.match.travel.arrived_tick == result.tick:
                self.recording.enter_level(self.match.compiled.bundle())
        return checksum

    def replay(self, entries: Iterable[JournalEntry]) -> None:
        """Play the entries that follow the current tick, and check each."""
        for tick, checksum, rows in entries:
            if tick <= self.match.tick:
                continue
            if tick != self.match.tick + 1:
                raise Diverged(f"the journal lacks tick {self.match.tick + 1}")
            if self.play(from_rows(rows)) != checksum:
                raise Diverged(f"tick {tick} turns out differently")
            self.resend.keep_only(self.match.party.everyone)

    def checkpoint(self) -> bytes:
        resend = self.resend
        resend.trim(self.match.tick)
        clients = [*map(resend.record, self.match.party.everyone)]
        unrecorded = self.recording.end_segment() if self.recording else []
        pages, epochs = resend.history.pages, self.epochs.kept
        whole = RoomCheckpoint(self.match.checkpoint(), pages, clients, unrecorded, epochs)
        return pack(FORMAT.stamp(compressed(whole)))

    @classmethod
    def restore(
        cls,
        compiled: CompiledScenario,
        checkpoint: bytes,
        record: bool = False,
        maps: Mapping[str, CompiledScenario] | None = None,
    ) -> Self:
        whole = restored(RoomCheckpoint, unpack_checkpoint(checkpoint))
        state = cls(Match.restore(compiled, whole.match, maps), record)
        state.resend = ResendBuffer(compiled.scenario.tick_rate, whole.history, whole.clients)
        state.epochs = Epochs(whole.epochs)
        if state.resend.records.keys() != state.match.party.everyone.keys():
            raise ValueError("its clients are not its players")
        if state.recording:
            state.recording.segments = [*map(PendingSegment, whole.unrecorded)]
        return state
