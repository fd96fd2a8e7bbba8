"""Writing recordings. A host's disk is touched only by one thread, which no tick waits for."""

from collections.abc import Sequence
from concurrent import futures
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.codecs import MSGPACK
from hordehost_protocol.errors import file_errors
from hordehost_server.config.build import build_fingerprint
from hordehost_server.recording import container
from hordehost_server.recording.buffer import PendingSegment, RecordingBuffer
from hordehost_server.telemetry.logs import log

WRITES_WAITING_MAX = 4096
"""A disk that hangs must not fill the memory."""

_writer = futures.ThreadPoolExecutor(1, "recording")
_waiting: set[futures.Future[None]] = set()


@dataclass
class RecordingWriter:
    """One host's share of a recording. It gets only ticks that are committed."""

    path: Path
    buffer: RecordingBuffer
    room: container.RoomRecord
    epoch: int
    marks: list[str]
    compiled: CompiledScenario
    _has_header: bool = False
    _failing: bool = False

    def save(self, final_hash: str | None = None) -> None:
        """Write the buffer's segments in the background. What fails is tried again the next time.

        The match's state hash ends the recording.
        """
        if len(_waiting) < WRITES_WAITING_MAX:
            write = _writer.submit(self._try_to_write, *self._take(final_hash))
            _waiting.add(write)
            write.add_done_callback(_waiting.discard)

    def save_now(self, final_hash: str | None = None) -> None:
        """As `save`, but it waits for the disk, and raises `UserError` if that fails."""
        with file_errors(f"cannot write {self.path}"):
            self._write(*self._take(final_hash))

    def _take(self, final_hash: str | None) -> tuple[Sequence[PendingSegment], bytes]:
        buffer, end = self.buffer, b""
        if final_hash:
            buffer.end_segment()
            tick, build = buffer.tick, build_fingerprint()
            end = container.EndRecord(
                marks=self.marks, tick=tick, state_hash=final_hash, build=build
            ).to_bytes()
        return tuple(buffer.segments), end

    def _try_to_write(self, segments: Sequence[PendingSegment], end: bytes) -> None:
        try:
            self._write(segments, end)
        except OSError as error:
            if not self._failing:
                log.error("cannot record", file=str(self.path), reason=error.strerror)
            self._failing = True
        else:
            if self._failing:
                log.info("recording again", file=str(self.path))
            self._failing = False

    def _write(self, segments: Sequence[PendingSegment], end: bytes) -> None:
        segments = [segment for segment in segments if not segment.written]
        if not (segments or end):
            return
        record = partial(container.SegmentRecord, epoch=self.epoch, marks=self.marks)
        parts = [record(segment=segment.data).to_bytes() for segment in segments]
        with self.path.open("ab") as file:
            # The file may have been moved away, or another host's start of it torn.
            if not (self._has_header and file.tell()):
                parts.insert(0, self.room.to_bytes() + _scenario_record(self.compiled))
            file.write(b"".join([*parts, end]))
        self._has_header = True
        for segment in segments:
            segment.written = True


@lru_cache(maxsize=8)
def _scenario_record(compiled: CompiledScenario) -> bytes:
    scenario, mesh = compiled.to_bytes(), compiled.mesh.to_bytes()
    return container.ScenarioRecord(
        scenario=scenario, mesh=mesh, protocol=MSGPACK, public=compiled.public
    ).to_bytes()
