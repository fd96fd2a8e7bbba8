"""What every reader hands over, and what they all need."""

import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hordehost_protocol.errors import choices
from hordehost_world.jit import Array
from hordehost_world.nav.bake import Bake
from hordehost_world.nav.faces import POLYGONS_MAX, Face, MapError
from hordehost_world.nav.importers.signatures import HEAD_BYTES, wrong_kind
from hordehost_world.nav.links import LINK_KINDS, LINKS_MAX, OffMeshLink, Point

FILE_BYTES_MAX = 256 << 20


@dataclass
class MapSource:
    """A file's contents in its own units and axes. A 2D file's (x, y) is given as (x, 0, y)."""

    path: Path
    blocks: list[Array] = field(default_factory=list)
    """The vertices of each part: a region, a tile or an object."""
    faces: list[Face] = field(default_factory=list)
    """Indices into all the blocks, end to end."""
    links: list[OffMeshLink] = field(default_factory=list)
    markers: list[tuple[str, Point]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out, for the user to see."""
    lines: list[int] = field(default_factory=list)
    """The line of each face, in a format that has lines."""
    scale: float = 1.0
    """Metres for each unit, unless the user says otherwise."""
    flat: bool = False
    declared: bool = True
    """Whether the format holds only navmeshes. If not, the file might be a level's model."""
    baked_radius: float | None = None
    bakes: Sequence[Bake] = ()
    """How the format says, or makes it likely, that the mesh was baked. The likeliest is first."""
    step: float = 0.0
    """The difference in height across which the engine joins edges."""
    gap: float = 0.0
    """The gap across which the engine joins the edges of different parts."""
    polygon_count: int = 0
    """In the file, where that is not the number of faces."""
    _vertex_count: int = 0

    def add(self, vertices: Array, faces: Collection[Face], name: str) -> None:
        """Add a part, whose faces index its own vertices."""
        require_counts(self.path, max(len(self.faces) + len(faces), self._vertex_count // 8))
        if not np.isfinite(vertices).all():
            raise MapError(f"{self.path}: {name} has a vertex that is not a finite number")
        for face in faces:
            if len(face) < 3 or min(face) < 0 or max(face) >= len(vertices):
                raise MapError(
                    f"{self.path}: {name} has a polygon {str(face)[:60]}, which is not three or "
                    f"more of its {len(vertices):,} vertices"
                )
        first = self._vertex_count
        self.faces += ([first + corner for corner in face] for face in faces) if first else faces
        self.blocks.append(vertices)
        self._vertex_count += len(vertices)

    def where(self, face: int) -> str:
        return f"{self.path}:{self.lines[face]}" if self.lines else f"{self.path}: polygon {face}"


def require_counts(place: object, faces: int = 0, links: int = 0) -> None:
    """Readers count before they parse, so that a map past a limit is refused at once."""
    for noun, count, most in ("faces", faces, POLYGONS_MAX), ("links", links, LINKS_MAX):
        if count > most:
            raise MapError(f"{place}: a map may have at most {most:,} {noun}")


def read_bytes(path: Path, count: int = -1) -> bytes:
    """A map's file, or one that it refers to."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise MapError(f"{path}: is not a file")
        with path.open("rb") as file:
            if refusal := wrong_kind(path, file.read(HEAD_BYTES)):
                raise MapError(f"{path}: {refusal}")
            if size > FILE_BYTES_MAX:
                raise MapError(f"{path}: a map may be at most {FILE_BYTES_MAX >> 20} MB")
            file.seek(0)
            return file.read(count)
    except (OSError, ValueError) as error:
        raise MapError(f"{path}: {getattr(error, 'strerror', error)}") from error


def read_text(path: Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise MapError(f"{path}: is not UTF-8 text; save it as UTF-8") from None


@contextmanager
def refusing_damage(path: Path, kind: str) -> Iterator[None]:
    """For libraries that validate nothing, in which a damaged file can raise anything."""
    try:
        yield
    except MapError:
        raise
    except Exception as error:
        detail = f"no {error}" if isinstance(error, KeyError) else str(error) or "a check failed"
        raise MapError(f"{path}: is damaged, or is not {kind} ({detail[:120]})") from error


def require_names(path: Path, setting: str, wanted: Iterable[str], known: Collection[str]) -> None:
    """A misspelt name must not pass as a layer with nothing in it."""
    for name in wanted:
        if name not in known:
            raise MapError(
                f"{path}: `{setting}` names {name!r}, which is not in the file; "
                f"{choices(name, filter(None, known))}"
            )


def moved(matrix: Array, points: Array) -> Array:
    """Points under a 4 x 4 transform."""
    result: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return result


def as_point(point: Iterable[float]) -> Point:
    x, y, z = map(float, point)
    return x, y, z


def engine_link(
    start: Point, end: Point, two_way: bool, radius: float, name: str = ""
) -> OffMeshLink:
    """Engines give a link no kind, so it comes from the link's name or else from its shape."""
    named = [kind for kind in LINK_KINDS if kind in name.lower()]
    falls = not two_way and end[1] < start[1] - radius
    kind = named[0] if named else "drop" if falls else "jump"
    return OffMeshLink(start, end, two_way, kind, radius)
