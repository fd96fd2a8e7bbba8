"""The JavaScript client's tables and types, written from the protocol's schema."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hordehost_tools.docs.schema import Entry, describe

PAGE = Path("clients/js/hordehost_web/client/protocol.js")

_INTRO = "// `make docs` writes this file from the protocol's definitions."
_TYPEDEFS = """\
/** @typedef {[x: number, y: number, z: number]} Position In metres, with y up. */
/** @typedef {[name: string, type: string, fallback?: unknown]} Field */
/** @typedef {[code: number, name: string, fields: Field[]]} ShapeRow */"""
_LISTS = {"modifiers": "Modifier", "player_states": "PlayerState", "enemy_states": "EnemyState"}
_TYPES = {
    "text": "string",
    "name": "string",
    "flag": "boolean",
    "bytes": "Uint8Array",
    "position": "Position",
    "modifiers": "Modifier[]",
    **dict.fromkeys(["integer", "number", "hundredths", "angle", "axis", "fraction"], "number"),
}


class _Family(NamedTuple):
    key: str
    by_name: str
    """The type that maps each shape's name to its type."""
    suffix: str
    tag: str
    """The key that holds a shape's name."""


_FAMILIES = (
    _Family("from_client", "ClientMessages", "Command", "type"),
    _Family("from_host", "HostMessages", "Message", "type"),
    _Family("events", "Facts", "Fact", "event"),
)


def render() -> str:
    schema = describe()
    parts = [_INTRO, _TYPEDEFS]
    for key, name in _LISTS.items():
        parts.append(
            f"/** @typedef {{(typeof {key.upper()})[number]}} {name} */\n"
            f"export const {key.upper()} = /** @type {{const}} */ ({json.dumps(schema[key])});"
        )
    for family in _FAMILIES:
        parts += [_table(family, schema[family.key]), *_typedefs(family, schema[family.key])]
    return "\n\n".join(parts) + "\n"


def _table(family: _Family, shapes: list[Entry]) -> str:
    rows = [
        f"  {json.dumps([shape['code'], shape['name'], [*map(_cell, shape['fields'])]])},"
        for shape in shapes
    ]
    head = "/** @type {ShapeRow[]} */"
    return "\n".join([head, f"export const {family.key.upper()} = [", *rows, "];"])


def _cell(field: Entry) -> list[object]:
    return [field["name"], field["type"], *([field["default"]] if "default" in field else [])]


def _typedefs(family: _Family, shapes: list[Entry]) -> Iterator[str]:
    index = [f"@typedef {{object}} {family.by_name}"]
    for shape in shapes:
        name = shape["name"].title().replace("_", "") + family.suffix
        index.append(f"@property {{{name}}} {shape['name']} {' '.join(shape['doc'].split())}")
        yield _comment(
            *shape["doc"].splitlines(),
            f"@typedef {{object}} {name}",
            f'@property {{"{shape["name"]}"}} {family.tag}',
            *(_property(field, family.key == "from_client") for field in shape["fields"]),
        )
    yield _comment(*index)


def _property(field: Entry, may_omit: bool) -> str:
    name = f"[{field['name']}]" if may_omit and "default" in field else field["name"]
    return f"@property {{{_type(field)}}} {name} {field['doc']}"


def _type(kind: Entry) -> str:
    match kind:
        case {"choices": choices}:
            text = " | ".join(map(json.dumps, choices))
        case {"type": "list", "of": item}:
            text = f"Array<{_type(item)}>"
        case {"type": "map", "of": item}:
            text = f"Record<string, {_type(item)}>"
        case {"type": "record", "fields": fields}:
            keys = [f"{each['name']}{'?' * ('default' in each)}: {_type(each)}" for each in fields]
            text = f"{{ {', '.join(keys)} }}"
        case _:
            text = _TYPES.get(kind["type"], "any")
    return f"{text} | null" if kind.get("nullable") else text


def _comment(*lines: str) -> str:
    return "\n".join(["/**", *(f" * {line}".rstrip() for line in lines), " */"])
