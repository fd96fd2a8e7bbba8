"""Wavefront OBJ. Mesh libraries split polygons and forget line numbers, so this reads it itself."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import COORDINATE_MAX_M, POLYGONS_MAX, Face, MapError


def read_obj(path: Path) -> tuple[Array, list[Face], Callable[[int], str]]:
    """Read the `v` and `f` statements. The others do not shape the ground."""
    vertices: list[tuple[float, float, float]] = []
    faces: list[Face] = []
    lines: list[int] = []
    # Only names and comments can hold bytes outside ASCII, and neither is used.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, (keyword, *words) in _statements(file):
            try:
                if keyword == "v":
                    vertices.append(_vertex(words))
                elif keyword == "f":
                    faces.append(_face(words, len(vertices)))
                    lines.append(number)
                elif not (keyword.isascii() and keyword.isidentifier()):
                    raise MapError(f"{keyword[:20]!r} is not an OBJ statement in UTF-8 text")
                if len(faces) > POLYGONS_MAX:
                    raise MapError(f"a map may have at most {POLYGONS_MAX:,} faces")
            except MapError as error:
                raise MapError(f"{path}:{number}: {error}") from None
    if not faces:
        raise MapError(f"{path}: has no faces (lines that start with 'f')")
    for face, number in zip(faces, lines, strict=True):
        if max(face) >= len(vertices):
            raise MapError(
                f"{path}:{number}: vertex {max(face) + 1} does not exist; "
                f"the file has {len(vertices)}"
            )
    return np.array(vertices), faces, lambda face: f"{path}:{lines[face]}"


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


def _vertex(words: list[str]) -> tuple[float, float, float]:
    try:
        x, y, z = map(float, words[:3])
    except ValueError:
        found = " ".join(words)[:60]
        raise MapError(f"a vertex needs three numbers, as in 'v 1.5 0 2', not {found!r}") from None
    if not (
        abs(x) <= COORDINATE_MAX_M and abs(y) <= COORDINATE_MAX_M and abs(z) <= COORDINATE_MAX_M
    ):
        raise MapError(f"({x}, {y}, {z}) is not within {COORDINATE_MAX_M:,.0f} m of the origin")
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
