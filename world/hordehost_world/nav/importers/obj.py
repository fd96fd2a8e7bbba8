"""Wavefront OBJ. Mesh libraries split polygons and forget line numbers, so this reads it itself."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from hordehost_world.nav.faces import COORDINATE_MAX_M, Face, MapError
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import (
    MapSource,
    read_bytes,
    require_counts,
    require_names,
)


def read(path: Path, options: MapOptions) -> MapSource:
    """Read the `v` and `f` statements, and the `o` and `g` that name them."""
    vertices: list[tuple[float, float, float]] = []
    faces: list[Face] = []
    lines: list[int] = []
    groups, data = _Groups(options.walkable), read_bytes(path)
    require_counts(path, _count_faces(data, options.walkable))
    limit = COORDINATE_MAX_M / (options.scale or 1.0)
    # Only names and comments can hold bytes outside ASCII, and neither shapes the ground.
    file = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace")
    for number, (keyword, *words) in _statements(file):
        try:
            if keyword == "v":
                vertices.append(_vertex(words, limit))
            elif keyword == "f" and groups.is_wanted:
                faces.append(_face(words, len(vertices)))
                lines.append(number)
            elif keyword in ("o", "g"):
                groups.enter(keyword, words)
            elif not (keyword.isascii() and keyword.isidentifier()):
                raise MapError(f"{keyword[:20]!r} is not an OBJ statement in UTF-8 text")
        except MapError as error:
            raise MapError(f"{path}:{number}: {error}") from None
    require_counts(path, len(faces))
    require_names(path, "walkable", options.walkable, groups.known)
    if not faces:
        raise MapError(f"{path}: has no faces (lines that start with 'f')")
    for face, number in zip(faces, lines, strict=True):
        if max(face) >= len(vertices):
            problem = f"vertex {max(face) + 1} does not exist; the file has {len(vertices)}"
            raise MapError(f"{path}:{number}: {problem}")
    return MapSource(path, [np.array(vertices)], faces, lines=lines, declared=False)


class _Groups:
    """The object and the groups that faces now belong to."""

    def __init__(self, walkable: Iterable[str]) -> None:
        self._walkable, self._object, self.known = set(walkable), set[str](), set[str]()
        self.is_wanted = not self._walkable

    def enter(self, keyword: str, words: list[str]) -> None:
        # The format lists several groups on a line, but tools also write one name with spaces.
        names = {" ".join(words), *(words if keyword == "g" else ())}
        if keyword == "o":
            self._object = names
        self.known |= names
        self.is_wanted = not self._walkable or bool(self._walkable & (names | self._object))


def _count_faces(data: bytes, walkable: Sequence[str]) -> int:
    """The wanted faces that are written in the usual way, which is quick to count."""
    groups, count, start = _Groups(walkable), 0, 0
    for line in re.finditer(rb"\n([og])\b([^\n#]*)", b"\n" + data) if walkable else ():
        count += data.count(b"\nf ", start, line.start()) if groups.is_wanted else 0
        groups.enter(line[1].decode(), line[2].decode(errors="replace").split())
        start = line.start()
    return count + (data.count(b"\nf ", start) if groups.is_wanted else 0)


def _statements(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The words of each statement and the line that it ends on. A backslash continues a line."""
    words: list[str] = []
    number = 0
    for number, line in enumerate(lines, 1):
        text = line.partition("#")[0].rstrip()
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):
            yield number, words
            words = []
    if words:
        yield number, words


def _vertex(words: list[str], limit: float) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, words[:3])
    except ValueError:
        found = " ".join(words)[:60]
        raise MapError(f"a vertex needs three numbers, as in 'v 1.5 0 2', not {found!r}") from None
    if not (abs(x) <= limit and abs(y) <= limit and abs(z) <= limit):
        raise MapError(
            f"({x}, {y}, {z}) is not within {COORDINATE_MAX_M:,.0f} m of the origin; "
            "if the file is not in metres, set `scale`"
        )
    return x, y, z


def _face(words: list[str], vertices_so_far: int) -> Face:
    try:
        numbers = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        found = " ".join(words)[:60]
        raise MapError(f"a face needs vertex numbers, as in 'f 1 2 3', not {found!r}") from None
    if len(numbers) < 3:
        raise MapError(f"a face needs three vertices or more, not {len(numbers)}")
    face = [number - 1 if number >= 0 else vertices_so_far + number for number in numbers]
    if min(face) < 0:
        raise MapError(f"vertex {numbers[face.index(min(face))]} does not exist; the first is 1")
    return face
