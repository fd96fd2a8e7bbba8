"""Writing recordings. A host's disk is touched only by one thread, which no tick waits for."""

from collections.abc import Sequence
from concurrent import futures
from functools import lru_cache
from pathlib import Path

import structlog

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.codecs import MSGPACK
from hordehost_protocol.errors import UserError
from hordehost_server.config.build import build_fingerprint
from hordehost_server.recording.buffer import PendingSegment, RecordingBuffer
from hordehost_server.recording.container import (
    EndRecord,
    RoomRecord,
    ScenarioRecord,
    SegmentRecord,
)

WRITES_WAITING_MAX = 4096
"""A disk that hangs must not fill the memory."""

log = structlog.get_logger()
_writer = futures.ThreadPoolExecutor(1, "recording")
_waiting: set[futures.Future[None]] = set()


class RecordingWriter:
    """One host's share of a recording. It gets only ticks that are committed."""

    def __init__(
        self,
        path: Path,
        buffer: RecordingBuffer,
        room: RoomRecord,
        epoch: int,
        compiled: CompiledScenario,
    ) -> None:
        self._path, self._buffer, self._room = path, buffer, room
        self._epoch, self._compiled = epoch, compiled
        self._has_header = self._failing = False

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
        try:
            self._write(*self._take(final_hash))
        except OSError as error:
            raise UserError(f"cannot write {self._path}: {error.strerror}") from None

    def _take(self, final_hash: str | None) -> tuple[Sequence[PendingSegment], bytes]:
        buffer, end = self._buffer, b""
        if final_hash:
            buffer.end_segment()
            end = EndRecord(
                tick=buffer.tick, state_hash=final_hash, build=build_fingerprint()
            ).to_bytes()
        return tuple(buffer.segments), end

    def _try_to_write(self, segments: Sequence[PendingSegment], end: bytes) -> None:
        try:
            self._write(segments, end)
        except OSError as error:
            if not self._failing:
                log.error("cannot record", file=str(self._path), reason=error.strerror)
            self._failing = True
        else:
            if self._failing:
                log.info("recording again", file=str(self._path))
            self._failing = False

    def _write(self, segments: Sequence[PendingSegment], end: bytes) -> None:
        segments = [segment for segment in segments if not segment.written]
        if not (segments or end):
            return
        parts = [
            SegmentRecord(epoch=self._epoch, segment=each.data).to_bytes() for each in segments
        ]
        with self._path.open("ab") as file:
            # The file may have been moved away, or another host's start of it torn.
            start = b"" if self._has_header and file.tell() else self._header()
            file.write(b"".join([start, *parts, end]))
        self._has_header = True
        for segment in segments:
            segment.written = True

    def _header(self) -> bytes:
        return self._room.to_bytes() + _scenario_record(self._compiled)


@lru_cache(maxsize=8)
def _scenario_record(compiled: CompiledScenario) -> bytes:
    scenario, mesh = compiled.to_bytes(), compiled.mesh.to_bytes()
    return ScenarioRecord(
        scenario=scenario, mesh=mesh, protocol=MSGPACK, public=compiled.public
    ).to_bytes()


def wait_for_disk() -> None:
    """Return once all that was saved so far has been written, or has failed."""
    futures.wait(_waiting.copy())
