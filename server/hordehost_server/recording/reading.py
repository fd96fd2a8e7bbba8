"""Reading recordings. It builds no match and loads no code, so any release can do it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from hordehost_protocol.encoding import unpack
from hordehost_protocol.errors import UserError, file_errors
from hordehost_protocol.stored import FormatError, reading, restored
from hordehost_server.recording import container
from hordehost_server.recording.container import EndRecord, RoomRecord, ScenarioRecord, Segment
from hordehost_server.replication.epochs import number_in

FILE_BYTES_MAX = 4 * 2**30


class Tick(NamedTuple):
    tick: int
    checksum: int
    commands: bytes
    frame: bytes
    """As a client gets it."""


class StoredSegment(NamedTuple):
    """A segment in a file. It stays compressed until it is wanted."""

    epoch: int
    after_tick: int
    last_tick: int
    has_keyframe: bool
    packed: bytes
    level: bytes | None = None
    start: tuple[bytes, list[bytes]] | None = None
    """These two are as in `Segment`."""

    def unpack(self) -> tuple[bytes | None, list[Tick]]:
        """The snapshot as of `after_tick` if there is one, and the ticks."""
        segment = _segment_in(container.decode(self.packed))
        ticks = [Tick(n, *tick) for n, tick in enumerate(segment.ticks, self.after_tick + 1)]
        return segment.keyframe, ticks

    @property
    def opening(self) -> Any:
        return (packed := _segment_in(container.decode(self.packed)).opening) and unpack(packed)


def _segment_in(record: container.SegmentRecord) -> Segment:
    """Fields that a later release appended are ignored."""
    return restored(Segment, unpack(record.segment)[: len(Segment._fields)])


@dataclass(frozen=True)
class Recording:
    room: RoomRecord
    scenario: ScenarioRecord
    segments: list[StoredSegment]
    """In order, and without overlaps."""
    end: EndRecord | None
    """None if the room had not closed."""

    @property
    def last_tick(self) -> int:
        return self.segments[-1].last_tick

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """The first and last tick of each run of ticks that is missing."""
        first = self.segments[0]
        ends = [
            (0, first.after_tick if first.start else 0),
            *((each.after_tick, each.last_tick) for each in self.segments),
        ]
        ends += [(self.end.tick, self.end.tick)] if self.end else []
        return [(had + 1, after) for (_, had), (after, _) in pairwise(ends) if after > had]

    def meshes(self) -> dict[str, bytes]:
        """Those of all its levels, by hash."""
        levels = [each.level for each in self.segments if each.level]
        levels += start[1] if (start := self.segments[0].start) else []
        further = (unpack(level)[1] for level in levels)
        return {hashlib.sha256(mesh).hexdigest(): mesh for mesh in (self.scenario.mesh, *further)}

    def ticks(self) -> Iterator[Tick]:
        for segment in self.segments:
            yield from segment.unpack()[1]


def read_recording(*paths: Path) -> Recording:
    """Read one room's file, or the files that its hosts wrote in different places."""
    data = b"".join(map(_bytes_of, paths))
    try:
        with reading("recording"):
            return _assemble(data)
    except UserError as error:
        raise FormatError(f"{', '.join(map(str, paths))}: {error}") from None


def _bytes_of(path: Path) -> bytes:
    with file_errors(f"cannot read {path}"):
        if path.is_dir():
            found = sorted(each.name for each in path.glob(f"*{container.SUFFIX}"))
            hint = f"give one of its recordings, such as {found[0]}" if found else "give a file"
            raise UserError(f"{path} is a folder; {hint}")
        if (size := path.stat().st_size) > FILE_BYTES_MAX:
            raise UserError(f"{path}: a recording may have at most {FILE_BYTES_MAX // 2**30} GiB")
        with path.open("rb") as file:
            return file.read(size)


def _assemble(data: bytes) -> Recording:
    room: RoomRecord | None = None
    scenario = None
    segments: list[tuple[list[str], StoredSegment]] = []
    ends: list[EndRecord] = []
    for record, packed in container.scan(data):
        match record:
            case RoomRecord():
                if room not in (None, record):
                    raise UserError("these are recordings of different rooms")
                room = record
            case ScenarioRecord():
                scenario = scenario or record
            case container.SegmentRecord():
                after, keyframe, ticks, _, level, start = _segment_in(record)
                last = after + len(ticks)
                segment = StoredSegment(
                    record.epoch, after, last, bool(keyframe), packed, level, start
                )
                segments.append((record.marks, segment))
            case EndRecord():
                ends.append(record)
    if not (room and scenario):
        has_records = container.MARKER in data
        raise UserError("its start is lost" if has_records else "this is not a recording")
    final = _final_marks([*(marks for marks, _ in segments), *(end.marks for end in ends)])
    standing = [segment for marks, segment in segments if _led_to(final, segment.epoch, marks)]
    if not (kept := _history(standing)):
        raise UserError("it holds no whole tick")
    ends = [end for end in ends if end.marks == final and end.tick >= kept[-1].last_tick]
    return Recording(room, scenario, kept, ends[-1] if ends else None)


def _final_marks(written: Sequence[list[str]]) -> list[str]:
    """Of the last among the epochs that no other followed.

    There are several if the store lost some, and then the highest number tells nothing.
    """
    followed = {mark for marks in written for mark in marks[:-1]}
    return next((marks for marks in reversed(written) if marks and marks[-1] not in followed), [])


def _led_to(final: list[str], epoch: int, marks: list[str]) -> bool:
    """An epoch from before all that `final` lists is taken to have."""
    return not final or epoch < number_in(final[0]) or bool(marks and marks[-1] in final)


def _history(segments: Sequence[StoredSegment]) -> list[StoredSegment]:
    """Where two hosts wrote the same ticks, the later one's are kept."""
    kept: list[StoredSegment] = []
    for segment in sorted(segments, key=lambda each: each[:2]):
        while kept and kept[-1].last_tick > segment.after_tick:
            kept.pop()
        if segment.last_tick > segment.after_tick:
            kept.append(segment)
    return kept
