"""Godot's text format: headings in square brackets, each followed by `key = value` lines.

Values stay text until they are asked for, since most of a scene has no bearing on navigation.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.faces import Face, MapError

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|;[^\n]*|\([^()"]*+\)|[][(){{}}\n"]', re.DOTALL)
_ATTRIBUTE = re.compile(rf"\b(\w++)\s*+=\s*+({_STRING}|\w*+\([^()]*+\)|[^\s\]]++)|{_STRING}")
_INDICES = re.compile(r"(?:PackedInt32|PackedInt64|PoolInt|\bInt)Array\s*+\(([^()]*+)\)")
_REFERENCE = re.compile(r'(Sub|Ext)Resource\s*\(\s*"?([^"()\s]*+)"?\s*\)')


def count_polygons(text: str) -> int:
    """In a list of them as the editor writes it, without parsing any."""
    return sum(text.count(f"), {name}Array(") for name in ("PackedInt32", "PoolInt")) + 1


class Value(NamedTuple):
    text: str
    file: "File"
    line: int

    def error(self, problem: str) -> MapError:
        return MapError(f"{self.file.path}:{self.line}: {problem}")

    def numbers(self, count: int | None = None) -> Array:
        """Of a bare number, or of a constructor such as `Vector3(1, 2, 3)`."""
        words = self.text.rpartition("(")[2].removesuffix(")").strip().removesuffix(",")
        try:
            numbers = np.array(words.split(",") if words else [], float)
        except ValueError:
            numbers = np.array([np.nan])
        if not np.isfinite(numbers).all() or count not in (None, len(numbers)):
            raise self.error(f"expected {count or 'only'} finite numbers in {self.text[:60]!r}")
        return numbers

    def polygons(self) -> list[Face]:
        try:
            return [
                [int(word) for word in words.split(",") if word.strip()]
                for words in _INDICES.findall(self.text)
            ]
        except ValueError:
            raise self.error("a polygon should be a list of vertex numbers") from None

    def reference(self) -> "Section":
        """The `sub_resource` or `ext_resource` heading that this value points to."""
        match = _REFERENCE.fullmatch(self.text)
        key = (f"{match[1].lower()}_resource", match[2]) if match else None
        if key not in self.file.resources:
            raise self.error(f"{self.text[:60]!r} is not a resource of this file")
        return self.file.resources[key]


class Section(NamedTuple):
    tag: str
    attributes: dict[str, Value]
    properties: dict[str, Value]

    def get(self, attribute: str) -> str:
        """An attribute of the heading, unquoted, or the empty string."""
        value = self.attributes.get(attribute)
        return re.sub(r"\\(.)", r"\1", value.text.strip('"')) if value else ""


class File:
    """A scene or a resource."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.sections = list(self._sections(text))
        if not self.sections or self.sections[0].tag not in ("gd_scene", "gd_resource"):
            raise MapError(f"{path}: is not a Godot file, which starts [gd_scene or [gd_resource")
        self.resources: dict[tuple[str, str] | None, Section] = {
            (section.tag, section.get("id")): section for section in self.sections
        }

    def _sections(self, text: str) -> Iterator[Section]:
        section = None
        for line, statement in self._statements(text):
            key, equals, value = statement.partition("=")
            if heading := re.match(r"\[\s*(\w+)", statement):
                pairs = _ATTRIBUTE.findall(statement)
                section = Section(heading[1], {k: Value(v, self, line) for k, v in pairs if k}, {})
                yield section
            elif equals and section:
                section.properties[key.strip()] = Value(value.strip(), self, line)
            else:
                raise MapError(
                    f"{self.path}:{line}: expected a [heading] or `key = value`, "
                    f"not {statement[:40]!r}"
                )

    def _statements(self, text: str) -> Iterator[tuple[int, str]]:
        """Each statement and its first line. Brackets and strings carry it on over line ends."""
        start, line, depth, comment = 0, 1, 0, None
        for token in _TOKEN.finditer(text + "\n"):
            mark = token[0]
            if mark == '"':
                break
            if mark in ("(", "[", "{", ")", "]", "}"):
                depth += 1 if mark in "([{" else -1
            elif mark[0] == ";" and not depth:
                comment = token.start()
            elif mark == "\n" and not depth:
                if statement := text[start : token.start() if comment is None else comment].strip():
                    yield line, statement
                line += text.count("\n", start, token.end())
                start, comment = token.end(), None
        if start < len(text):
            raise MapError(
                f"{self.path}:{line}: a bracket or a quote is never closed; is the file cut short?"
            )
