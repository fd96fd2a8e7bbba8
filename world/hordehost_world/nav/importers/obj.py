"""Wavefront OBJ. Mesh libraries split polygons and forget line numbers, so this reads it itself."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hordehost_world.nav.faces import COORDINATE_MAX_M, POLYGONS_MAX, Face, MapError
from hordehost_world.nav.importers.options import MapOptions
from hordehost_world.nav.importers.source import MapSource, read_bytes, require_names


def read(path: Path, options: MapOptions) -> MapSource:
    """Read the `v` and `f` statements, and the `o` and `g` that name them."""
    vertices: list[tuple[float, float, float]] = []
    faces: list[Face] = []
    lines: list[int] = []
    walkable, known, of_object = set(options.walkable), set[str](), set[str]()
    is_wanted = not walkable
    limit = COORDINATE_MAX_M / (options.scale or 1.0)
    # Only names and comments can hold bytes outside ASCII, and neither shapes the ground.
    file = io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig", errors="replace")
    for number, (keyword, *words) in _statements(file):
        try:
            if keyword == "v":
                vertices.append(_vertex(words, limit))
            elif keyword == "f" and is_wanted:
                faces.append(_face(words, len(vertices)))
                lines.append(number)
            elif keyword in ("o", "g"):
                # A line may list several groups, but tools also write one name with spaces.
                names = {" ".join(words), *(words if keyword == "g" else ())}
                of_object = names if keyword == "o" else of_object
                known |= names
                is_wanted = not walkable or bool(walkable & (names | of_object))
            elif not (keyword.isascii() and keyword.isidentifier()):
                raise MapError(f"{keyword[:20]!r} is not an OBJ statement in UTF-8 text")
            if len(faces) > POLYGONS_MAX:
                raise MapError(f"a map may have at most {POLYGONS_MAX:,} faces")
        except MapError as error:
            raise MapError(f"{path}:{number}: {error}") from None
    require_names(path, "walkable", options.walkable, known)
    if not faces:
        raise MapError(f"{path}: has no faces (lines that start with 'f')")
    for face, number in zip(faces, lines, strict=True):
        if max(face) >= len(vertices):
            problem = f"vertex {max(face) + 1} does not exist; the file has {len(vertices)}"
            raise MapError(f"{path}:{number}: {problem}")
    return MapSource(path, [np.array(vertices)], faces, lines=lines, declared=False)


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
