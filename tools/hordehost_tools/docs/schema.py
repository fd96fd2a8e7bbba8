"""The protocol as data. The reference page and the SDKs' tables are written from it."""

import ast
import dataclasses
import inspect
import itertools
import json
import types
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin, get_type_hints

from hordehost_protocol.events import EVENTS
from hordehost_protocol.messages import FROM_CLIENT, FROM_HOST
from hordehost_protocol.wire import state, units
from hordehost_protocol.wire.rows import RowType

PAGE = Path("docs/protocol-schema.json")

Entry: TypeAlias = dict[str, Any]
"""A shape, a field or a type, as the file has it."""

_FAMILIES = {"from_client": FROM_CLIENT, "from_host": FROM_HOST, "events": EVENTS}
_PLAIN = {int: "integer", float: "number", str: "text", bool: "flag", bytes: "bytes"}


def render() -> str:
    return json.dumps(describe(), indent=1) + "\n"


def describe() -> Entry:
    return {
        "modifiers": list(units.MODIFIERS),
        "player_states": list(state.PLAYER_STATES),
        "enemy_states": list(state.ENEMY_STATES),
        **{
            title: [_shape(row_type) for _, row_type in sorted(family.by_code.items())]
            for title, family in _FAMILIES.items()
        },
    }


def _shape(row_type: RowType) -> Entry:
    notes = _field_docs(row_type.cls)
    return {
        "name": row_type.name,
        "code": row_type.code,
        "doc": inspect.cleandoc(row_type.cls.__doc__),
        "fields": [_field(row_type, name, notes.get(name, "")) for name in row_type.fields],
    }


def _field(row_type: RowType, name: str, doc: str) -> Entry:
    kind, unit = _type(row_type.hints[name]), row_type.units.get(name)
    if unit:
        kind = {"type": unit.doc} | ({"nullable": True} if "nullable" in kind else {})
    field = {"name": name, **kind, "doc": doc}
    if name in row_type.defaults:
        default = field["default"] = row_type.defaults[name]
        if unit and default is not None:
            named = unit.to_named(default, units.Names())
            # As a person would write it: 60 degrees, not the 60.0018 that travels.
            field["default"] = round(named, 2) if isinstance(named, float) else named
    return field


def _field_docs(cls: type) -> dict[str, str]:
    """The string that follows a field is its documentation."""
    (definition,) = ast.parse(inspect.getsource(cls)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _type(hint: Any) -> Entry:
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _type(inner[0])
    if origin in (typing.Union, types.UnionType):
        given = [each for each in inner if each is not types.NoneType]
        kind = _type(given[0]) if len(given) == 1 else {"type": "any"}
        return kind | ({"nullable": True} if len(given) < len(inner) else {})
    if origin is Literal:
        return _type(type(inner[0])) | {"choices": list(inner)}
    if origin in (list, tuple, Sequence):
        items = [_type(each) for each in inner if each is not ...]
        alike = all(item == items[0] for item in items)
        return {"type": "list", "of": items[0] if alike else {"type": "any"}}
    if origin in (dict, Mapping):
        return {"type": "map", "of": _type(inner[1])}
    if dataclasses.is_dataclass(hint):
        return _record(hint)
    return {"type": _PLAIN.get(hint, "any")}


def _record(cls: Any) -> Entry:
    """A map with known keys."""
    hints, fields = get_type_hints(cls), []
    for field in dataclasses.fields(cls):
        default = {} if field.default is dataclasses.MISSING else {"default": field.default}
        fields.append({"name": field.name, **_type(hints[field.name]), **default})
    return {"type": "record", "record": cls.__name__.lower(), "fields": fields}
