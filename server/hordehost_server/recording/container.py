"""A recording's file: a marker and a compressed msgpack map, again and again. See docs/replays.md.

Records stand alone. So hosts can append to one file in turn, files can be concatenated, and a torn
write costs only its own record.
"""

import hashlib
import zlib
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel, Field

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import Fields, Format
from hordehost_protocol.wire.units import Count

FORMAT = Format("recording")
SUFFIX = ".replay"
MARKER = b"\x89hordehost\r\n\x1a\n\xff\x00"
EXPANSION_MAX = 50
"""How many times its size a record may unpack to, beyond `_ALLOWANCE`."""
_ALLOWANCE = 32 * 2**20
"""A segment of a large pool that stands empty is nearly all zeros."""


class Segment(NamedTuple):
    """The ticks from one checkpoint to the next."""

    after_tick: Count
    keyframe: bytes | None
    ticks: list[tuple[int, bytes, bytes]]
    """Each has its checksum, commands and frame."""
    opening: bytes | None
    """The party as the room's opener set it up. Only the first segment has it."""
    level: bytes | None = None
    """If the room travelled on its last tick: the level's scenario and mesh."""
    start: tuple[bytes, list[bytes]] | None = None
    """If the room began from a save: the match's checkpoint, and the levels that it was in or had
    generated, each as in `level`. Only the first segment has it."""


class FileRecord(BaseModel, strict=True, validate_by_name=True):
    TYPE: ClassVar[str]

    def to_bytes(self) -> bytes:
        fields = FORMAT.stamp({"type": self.TYPE, **self.model_dump(by_alias=True)})
        return MARKER + zlib.compress(pack(fields))


class RoomRecord(FileRecord):
    TYPE = "room"
    name: str
    id: str
    seed: int


class ScenarioRecord(FileRecord):
    TYPE = "stage"
    scenario: bytes = Field(alias="stage")
    mesh: bytes
    protocol: str
    public: dict[str, Any]

    @property
    def mesh_hash(self) -> str:
        return hashlib.sha256(self.mesh).hexdigest()


class PlayRecord(FileRecord):
    """One that a host may write of play which the store then loses."""

    marks: list[str] = []
    """Of the epochs that led to its writer's, which is last. The first epoch has none."""


class SegmentRecord(PlayRecord):
    TYPE = "scene"
    epoch: int
    segment: bytes = Field(alias="scene")


class EndRecord(PlayRecord):
    TYPE = "end"
    tick: int
    state_hash: str
    build: str


RECORD_TYPES = {cls.TYPE: cls for cls in (RoomRecord, ScenarioRecord, SegmentRecord, EndRecord)}


def _record(fields: Fields) -> FileRecord | None:
    """None if only a later release knows its type."""
    cls = RECORD_TYPES.get(FORMAT.upgrade(fields)["type"])
    return cls.model_validate(fields) if cls else None


def decode(packed: bytes) -> Any:
    """A record that `scan` has found whole."""
    return _record(unpack(zlib.decompressobj().decompress(packed)))


def scan(data: bytes) -> Iterator[tuple[FileRecord | None, bytes]]:
    """Each whole record in a file's bytes, both decoded and still packed."""
    for packed in data.split(MARKER)[1:]:
        inflater, allowed = zlib.decompressobj(), _ALLOWANCE + EXPANSION_MAX * len(packed)
        try:
            plain = inflater.decompress(packed, allowed + 1)
        except zlib.error:
            continue
        if len(plain) > allowed:
            raise UserError(f"a record unpacks to more than {EXPANSION_MAX} times its size")
        if inflater.eof:
            yield _record(unpack(plain)), packed
