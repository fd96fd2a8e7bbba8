"""Parses YAML within limits, so that no file can take much time or memory to refuse."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import Node
from ruamel.yaml.parser import Parser

from hordehost_protocol.errors import UserError
from hordehost_protocol.validation import character_name

VALUES_MAX = 500_000
CHARACTERS_MAX = 8_000_000
"""Both count what an alias stands for each time that it is used."""
ENTRIES_MAX = 10_000
"""Of one list or mapping. No field takes more."""
NESTING_MAX = 32

_ODD = "[\xa0\u2000-\u200b\u202f\u205f\u2060\u3000]"
_ODD_SPACE = re.compile(rf"(?:^[ -]*|[:,\[{{] *)({_ODD})|({_ODD}) *(?:$|[:,\]}}#])")
_QUOTED_OR_COMMENT = re.compile(r"""\B"[^"]*"|\B'[^']*'|(?:^| )#.*""")
_MISTAKES = {
    r"^ *```": "remove the ``` lines that were copied with the text",
    r"^\s*(//|/\*)": "a comment starts with #, even in JSON",
}


class TooLarge(UserError):
    def __init__(self, line: int, text: str) -> None:
        super().__init__(text)
        self.line = line


def parse(text: str, typ: str = "safe") -> tuple[Node | None, Any]:
    """The tree, which has the lines, and the data. Raises `TooLarge` or `YAMLError`.

    libyaml is ten times as fast, but knows only YAML 1.1's syntax and heeds no `%YAML`. So the
    Python parser has the last word on what libyaml refuses.
    """
    try:
        return _parse(text, typ, pure="%YAML" in text)
    except YAMLError:
        return _parse(text, typ, pure=True)


def _parse(text: str, typ: str, pure: bool) -> tuple[Node | None, Any]:
    _check_size(YAML(typ=typ, pure=pure).parse(text))
    yaml = YAML(typ=typ, pure=pure)
    if yaml.Parser is Parser:
        root = yaml.compose(text)
    else:  # `compose` would use Python's composer, and not libyaml's.
        root = yaml.get_constructor_parser(text)[1].get_single_node()
    return root, root and yaml.constructor.construct_document(root)


@dataclass(eq=False, slots=True)
class _Open:
    """A list or mapping whose end is yet to come, and the totals before it began."""

    start: Any
    values: int
    characters: int
    depth: int
    """The deepest level within it so far."""
    parts: int = 0
    key: str = ""


def _check_size(stream: Iterable[Any]) -> None:
    """It stops at the first limit, before anything is built."""
    values = characters = 0
    path = [_Open(None, 0, 0, 0)]
    anchors: dict[str, tuple[int, int, int]] = {}  # The values, characters and levels of each.
    for event in stream:
        parent, size = path[-1], None
        if isinstance(event, events.ScalarEvent):
            size = anchors[event.anchor] = 1, len(event.value), 0
            if not parent.parts % 2:
                parent.key = event.value
        elif isinstance(event, events.AliasEvent):
            size = anchors.get(event.anchor, (1, 0, 0))
        elif isinstance(event, events.CollectionStartEvent):
            path.append(_Open(event, values, characters, len(path)))
            size, anchors[event.anchor] = (1, 0, 0), (0, 0, NESTING_MAX)  # If it holds itself.
        elif isinstance(event, events.CollectionEndEvent):
            path.pop()
            grown = values - parent.values, characters - parent.characters
            anchors[parent.start.anchor] = *grown, parent.depth - len(path) + 1
            path[-1].depth = max(path[-1].depth, parent.depth)
        if size:
            values, characters = values + size[0], characters + size[1]
            parent.parts += 1
            parent.depth = max(parent.depth, len(path) - 1 + size[2])
            if fault := _excess(path, parent, values, characters):
                raise TooLarge(event.start_mark.line + 1, fault)


def _excess(path: list[_Open], parent: _Open, values: int, characters: int) -> str | None:
    if parent.depth >= NESTING_MAX:
        return f"nested more than {NESTING_MAX} deep"
    if values > VALUES_MAX:
        return f"more than {VALUES_MAX:,} values"
    if characters > CHARACTERS_MAX:
        return f"its aliases expand to more than {CHARACTERS_MAX:,} characters"
    if parent.parts > ENTRIES_MAX and parent.parts > ENTRIES_MAX * (1 + _is_mapping(parent)):
        above = path[1 : path.index(parent)]
        steps = (
            f".{each.key:.80}" if _is_mapping(each) else f"[{each.parts - 1}]" for each in above
        )
        return f"{''.join(steps).lstrip('.') or 'top level'}: more than {ENTRIES_MAX:,} entries"
    return None


def _is_mapping(collection: _Open) -> bool:
    return isinstance(collection.start, events.MappingStartEvent)


def syntax_fault(error: YAMLError, text: str) -> tuple[int, str | None]:
    """The line, and the cause if it is a usual one. The parser's own words may quote a secret."""
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else 1
    if "'\\t'" in str(getattr(error, "problem", "")):
        return line, "a tab is used for indentation; use spaces"
    for number, each in enumerate(text.split("\n")[:line], 1):
        for pattern, cause in _MISTAKES.items():
            if re.match(pattern, each):
                return number, cause
    return odd_space(text) or (line, None)


def odd_space(text: str) -> tuple[int, str] | None:
    """The first line where YAML needs a plain space and has another, and what to say of it.

    Text that is copied from a web page or a chat has them, and they cause faults that look wrong.
    """
    for number, line in enumerate(text.split("\n"), 1):
        if not line.isascii() and (found := _ODD_SPACE.search(_QUOTED_OR_COMMENT.sub("''", line))):
            name = character_name(found[1] or found[2])
            return number, f"has {name}, which YAML takes for a letter; use a plain space"
    return None
