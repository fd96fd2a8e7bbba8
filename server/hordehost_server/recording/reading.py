"""Reading recordings. It builds no match and loads no code, so any release can do it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
from pydantic import BaseModel, TypeAdapter

from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import FormatError, reading, require_format
from hordehost_protocol.wire.units import Count
from hordehost_server.recording import records

FILE_BYTES_MAX = 4 * 2**30

_SCENE = TypeAdapter(tuple[Count, bytes | None, list[tuple[int, bytes, bytes]], bytes | None])


class Tick(NamedTuple):
    tick: int
    checksum: int
    commands: bytes
    frame: bytes
    """As a client gets it."""


class Stretch(NamedTuple):
    """A scene in a file. It stays compressed until it is wanted."""

    epoch: int
    after_tick: int
    last_tick: int
    has_keyframe: bool
    packed: bytes

    def unpack(self) -> tuple[bytes | None, list[Tick]]:
        """The snapshot as of `after_tick` if there is one, and the ticks."""
        _, keyframe, ticks, _ = self._scene()
        return keyframe, [Tick(n, *tick) for n, tick in enumerate(ticks, self.after_tick + 1)]

    @property
    def opening(self) -> Any:
        """The party as the room's opener set it up. Only the first scene has it."""
        return (packed := self._scene()[3]) and msgpack.unpackb(packed)

    def _scene(self) -> Any:
        return msgpack.unpackb(records.decode(self.packed)["scene"])


class RoomRecord(BaseModel, strict=True):
    name: str
    id: str
    seed: int


class StageRecord(BaseModel, strict=True):
    stage: bytes
    mesh: bytes
    protocol: str
    public: dict[str, Any]

    @property
    def mesh_hash(self) -> str:
        return hashlib.sha256(self.mesh).hexdigest()


class EndRecord(BaseModel, strict=True):
    tick: int
    state_hash: str
    build: str


@dataclass(frozen=True)
class Recording:
    room: RoomRecord
    setting: StageRecord
    stretches: list[Stretch]
    """In order, and without overlaps."""
    end: EndRecord | None
    """None if the room had not closed."""

    @property
    def last_tick(self) -> int:
        return self.stretches[-1].last_tick

    @property
    def gaps(self) -> list[tuple[int, int]]:
        """The first and last tick of each run of ticks that is missing."""
        ends = [(0, 0), *((each.after_tick, each.last_tick) for each in self.stretches)]
        ends += [(self.end.tick, self.end.tick)] if self.end else []
        return [(had + 1, after) for (_, had), (after, _) in pairwise(ends) if after > had]

    def ticks(self) -> Iterator[Tick]:
        for stretch in self.stretches:
            yield from stretch.unpack()[1]


def read_recording(*paths: Path) -> Recording:
    """Read one room's file, or the files that its hosts wrote in different places."""
    data = b"".join(map(_bytes_of, paths))
    try:
        with reading("recording"):
            return _assemble(data)
    except UserError as error:
        raise FormatError(f"{', '.join(map(str, paths))}: {error}") from None


def _bytes_of(path: Path) -> bytes:
    try:
        if path.is_dir():
            found = sorted(each.name for each in path.glob(f"*{records.SUFFIX}"))
            hint = f"give one of its recordings, such as {found[0]}" if found else "give a file"
            raise UserError(f"{path} is a folder; {hint}")
        if (size := path.stat().st_size) > FILE_BYTES_MAX:
            raise UserError(f"{path}: a recording may have at most {FILE_BYTES_MAX // 2**30} GiB")
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def _assemble(data: bytes) -> Recording:
    room: RoomRecord | None = None
    setting, end, stretches = None, None, []
    for record, packed in records.scan(data):
        require_format("recording", record["format"], records.FORMAT)
        match record["type"]:
            case "room":
                earlier, room = room, RoomRecord.model_validate(record)
                if earlier not in (None, room):
                    raise UserError("these are recordings of different rooms")
            case "stage":
                setting = setting or StageRecord.model_validate(record)
            case "scene":
                after, keyframe, ticks, _ = _SCENE.validate_python(msgpack.unpackb(record["scene"]))
                epoch = int(record["epoch"])
                stretches.append(Stretch(epoch, after, after + len(ticks), bool(keyframe), packed))
            case "end":
                end = EndRecord.model_validate(record)
    if not (room and setting):
        raise UserError(
            "its start is lost" if records.MARKER in data else "this is not a recording"
        )
    if not (kept := _history(stretches)):
        raise UserError("it holds no whole tick")
    return Recording(room, setting, kept, end if end and end.tick >= kept[-1].last_tick else None)


def _history(stretches: Sequence[Stretch]) -> list[Stretch]:
    """Where two hosts wrote the same ticks, the later one's word stands."""
    kept: list[Stretch] = []
    for stretch in sorted(stretches, key=lambda each: each[:2]):
        while kept and kept[-1].last_tick > stretch.after_tick:
            kept.pop()
        if stretch.last_tick > stretch.after_tick:
            kept.append(stretch)
    return kept
