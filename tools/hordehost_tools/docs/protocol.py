"""The protocol reference, written from the definitions that the codecs use."""

import ast
import inspect
import itertools
import json
import types
import typing
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from hordehost_protocol.events import EVENTS
from hordehost_protocol.messages import FROM_CLIENT, FROM_HOST
from hordehost_protocol.shapes import Family, Shape
from hordehost_protocol.units import Names

PAGE = Path("docs/protocol-reference.md")

_INTRO = """\
# Protocol reference

Every message and event, with its code and its fields in order. `make docs` writes this page from
the code. [protocol.md](protocol.md) explains the types and how the messages fit together."""

_TYPES = {int: "integer", float: "number", str: "text", bool: "flag", bytes: "bytes", Any: "any"}


def render() -> str:
    families = {"From a client": FROM_CLIENT, "From a host": FROM_HOST, "Events": EVENTS}
    parts = [_INTRO, *(part for item in families.items() for part in _family(*item))]
    return "\n\n".join(parts) + "\n"


def _family(title: str, family: Family) -> Iterator[str]:
    yield f"## {title}"
    for code, shape in sorted(family.by_code.items()):
        yield f"### `{shape.name}` ({code})"
        yield inspect.cleandoc(shape.cls.__doc__)
        if shape.fields:
            yield "\n".join(["| Field | Type | Notes |", "|---|---|---|", *_rows(shape)])


def _rows(shape: Shape) -> Iterator[str]:
    notes = _field_docs(shape.cls)
    for field, hint in shape.hints.items():
        unit, note = shape.units.get(field), notes.get(field, "")
        kind = _type_name(hint)
        if unit:
            kind = unit.doc + " or null" * kind.endswith("null")
        if field in shape.defaults:
            default = shape.defaults[field]
            shown = unit.to_named(default, Names()) if unit and default else default
            note = f"{note} Default: `{json.dumps(round(shown, 2) if unit and shown else shown)}`."
        yield f"| `{field}` | {kind} | {note.strip()} |"


def _field_docs(cls: type) -> dict[str, str]:
    """The string that follows a field is its documentation."""
    (definition,) = ast.parse(inspect.getsource(cls)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _type_name(hint: Any) -> str:
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _type_name(inner[0])
    if origin in (typing.Union, types.UnionType):
        return " or ".join(map(_type_name, inner))
    if origin in (list, tuple, Sequence):
        return "list"
    if origin is dict:
        return "map"
    return "null" if hint is type(None) else _TYPES.get(hint) or str(hint.__name__).lower()
