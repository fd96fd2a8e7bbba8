"""Recordings: a room's scenario, seed and commands, from which its match can be played again.

A room has a folder with a tape for each epoch. A tape is a stream of msgpack values: a header, then
entries, then perhaps the final state hash. It is written ahead of each checkpoint, so it may end
with ticks that were never committed; the next tape says from which tick it takes over.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import structlog

from hordehost_director.match import Match
from hordehost_director.stage import Stage
from hordehost_protocol.codecs import pack
from hordehost_protocol.errors import UserError
from hordehost_server.room.ledger import Entry
from hordehost_server.room.room import Room
from hordehost_world.nav import NavMesh
from hordehost_world.sim.storage import reading, require_format

FORMAT = 1

log = structlog.get_logger()


class Tape:
    def __init__(self, path: Path, header: dict[str, Any]) -> None:
        self._path = path
        self._unwritten = [pack(header)]
        self._broken = False

    def add(self, entry: tuple[Any, ...]) -> None:
        self._unwritten.append(pack(entry))

    def flush(self, final_hash: str | None = None) -> None:
        if final_hash:
            self._unwritten.append(pack(final_hash))
        data, self._unwritten = b"".join(self._unwritten), []
        if self._broken:
            return
        try:
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("ab") as file:
                file.write(data)
        except OSError as error:  # A full disk ends the recording, not the match.
            self._broken = True
            log.error("recording stopped", file=str(self._path), reason=error.strerror)

    def discard(self) -> None:
        """The claim that this tape was started for has failed."""
        self._path.unlink(missing_ok=True)
        if self._path.parent.is_dir() and not any(self._path.parent.iterdir()):
            self._path.parent.rmdir()


class Recorder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            (folder / "meshes").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"cannot record in {folder}: {error.strerror}") from None

    def start(self, room: Room, host_id: str, replayed: Sequence[Entry]) -> Tape:
        title, match = room.title, room.match
        mesh_path = self._folder / "meshes" / match.stage.mesh.hash
        try:
            if not mesh_path.exists():
                draft = mesh_path.with_suffix(f".{host_id}")
                draft.write_bytes(match.stage.mesh.to_bytes())
                draft.replace(mesh_path)
        except OSError as error:
            log.error("recording has no mesh", file=str(mesh_path), reason=error.strerror)
        header = {
            "format": FORMAT,
            "epoch": title.epoch,
            "after_tick": match.tick - len(replayed),
            "seed": match.seed,
            "stage": match.stage.to_bytes(),
        }
        tape = Tape(
            self._folder / f"{title.name}.{title.id}" / f"{title.epoch}.{host_id}.tape", header
        )
        for entry in replayed:
            tape.add(entry)
        return tape


class Recording(NamedTuple):
    stage: Stage
    seed: int
    entries: list[Entry]
    final_hash: str | None
    """None if the room had not closed."""

    def new_match(self) -> Match:
        return Match(self.stage, self.seed)


def read_recording(folder: Path) -> Recording:
    """Join the tapes in a room's folder."""
    with reading(f"recording in {folder}"):
        return _join(folder)


def _join(folder: Path) -> Recording:
    tapes = [tape for path in folder.glob("*.tape") if (tape := list(_values(path)))]
    if not tapes:
        raise UserError(f"{folder}: no tapes here; give the folder of one room, named ROOM.ID")
    entries: list[Entry] = []
    final_hash = None
    # If a host died between starting a tape and its claim, the epoch's real tape is the longer.
    for header, *values in sorted(tapes, key=lambda tape: (tape[0]["epoch"], len(tape))):
        if header["after_tick"] > len(entries):
            raise UserError(f"{folder}: the tape with tick {len(entries) + 1} is missing")
        entries[header["after_tick"] :] = [Entry(*value) for value in values if type(value) is list]
        final_hash = values[-1] if values and type(values[-1]) is str else None
    mesh_path = folder.resolve().parent / "meshes" / Stage.mesh_hash(header["stage"])
    if not mesh_path.is_file():
        raise UserError(f"{mesh_path}: the recording's mesh is missing")
    stage = Stage.from_bytes(header["stage"], NavMesh.from_bytes(mesh_path.read_bytes()))
    return Recording(stage, header["seed"], entries, final_hash)


def _values(path: Path) -> Iterator[Any]:
    """A value that a crash cut short at the end is left out."""
    with path.open("rb") as file:
        for index, value in enumerate(msgpack.Unpacker(file)):
            if index == 0:
                require_format("tape", value["format"], FORMAT)
            yield value
