"""Writing recordings. A host's disk is touched only by one thread, which no tick waits for."""

import tempfile
from collections.abc import Sequence
from concurrent import futures
from functools import lru_cache
from pathlib import Path

import structlog

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.codecs import MSGPACK
from hordehost_protocol.errors import UserError
from hordehost_server.recording import records
from hordehost_server.room.ledger import Ledger, Title
from hordehost_server.room.reel import Scene
from hordehost_server.warmup import build_fingerprint

WRITES_WAITING_MAX = 4096
"""A disk that hangs must not fill the memory."""

log = structlog.get_logger()
_writer = futures.ThreadPoolExecutor(1, "recording")
_waiting: set[futures.Future[None]] = set()


class Tape:
    """One host's share of a recording. It gets only ticks that are committed."""

    def __init__(self, path: Path, title: Title, ledger: Ledger, build: str) -> None:
        self._path, self._title, self._build = path, title, build
        self._match, self._reel = ledger.match, ledger.reel
        self._introduced = self._failing = False
        self._reel.roll()

    def save(self, closing: bool = False) -> None:
        """Write the reel's scenes in the background. What fails is tried again the next time."""
        if len(_waiting) < WRITES_WAITING_MAX:
            write = _writer.submit(self._try_to_write, *self._take(closing))
            _waiting.add(write)
            write.add_done_callback(_waiting.discard)

    def save_now(self, closing: bool = False) -> None:
        """As `save`, but it waits for the disk, and raises `UserError` if that fails."""
        try:
            self._write(*self._take(closing))
        except OSError as error:
            raise UserError(f"cannot write {self._path}: {error.strerror}") from None

    def _take(self, closing: bool) -> tuple[Sequence[Scene], bytes]:
        if not closing:
            return tuple(self._reel.scenes), b""
        self._reel.cut()
        tick, state_hash = self._match.tick, self._match.state_hash()
        end = records.encode("end", tick=tick, state_hash=state_hash, build=self._build)
        return tuple(self._reel.scenes), end

    def _try_to_write(self, scenes: Sequence[Scene], end: bytes) -> None:
        try:
            self._write(scenes, end)
        except OSError as error:
            if not self._failing:
                log.error("cannot record", file=str(self._path), reason=error.strerror)
            self._failing = True
        else:
            if self._failing:
                log.info("recording again", file=str(self._path))
            self._failing = False

    def _write(self, scenes: Sequence[Scene], end: bytes) -> None:
        scenes = [scene for scene in scenes if not scene.written]
        if not (scenes or end):
            return
        epoch = self._title.epoch
        parts = [records.encode("scene", epoch=epoch, scene=scene.data) for scene in scenes]
        with self._path.open("ab") as file:
            # The file may have been moved away, or another host's start of it torn.
            start = b"" if self._introduced and file.tell() else self._introduction()
            file.write(b"".join([start, *parts, end]))
        self._introduced = True
        for scene in scenes:
            scene.written = True

    def _introduction(self) -> bytes:
        title, match = self._title, self._match
        room = records.encode("room", name=title.name, id=title.id, seed=match.seed)
        return room + _stage_record(match.compiled)


@lru_cache(maxsize=8)
def _stage_record(stage: CompiledScenario) -> bytes:
    return records.encode(
        "stage",
        stage=stage.to_bytes(),
        mesh=stage.mesh.to_bytes(),
        protocol=MSGPACK,
        public=stage.public,
    )


class Recorder:
    """Gives each room of a host a file in one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._build = folder, build_fingerprint()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise UserError(f"cannot record in {folder}: {error.strerror}") from None

    def start(self, title: Title, ledger: Ledger) -> Tape:
        path = self._folder / f"{title.name}.{title.id}{records.SUFFIX}"
        return Tape(path, title, ledger, self._build)


def wait_for_disk() -> None:
    """Return once all that was saved so far has been written, or has failed."""
    futures.wait(_waiting.copy())
