"""The scenario reference, written from the models that validate scenarios and requests."""

import inspect
import json
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.requests.control import ACTIONS
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.model import Scenario

PAGE = Path("docs/scenario-reference.md")

_INTRO = """\
# Scenario reference

Every field of a scenario and every control request. `make docs` writes this page from the code
that validates them. [scenarios.md](scenarios.md) and [spawners.md](spawners.md) are the guides.
Distances are in metres and times in seconds. A field that is left out or empty has its default."""

_BOUNDS = {"ge": "from", "minimum": "from", "gt": "above", "exclusiveMinimum": "above"}
_BOUNDS |= {"le": "to", "maximum": "to", "lt": "below", "exclusiveMaximum": "below"}
_WORDS = {"string": "text", "boolean": "true or false", "integer": "whole number"}
_TITLES = {"BotSettings": "Bots"}

Model = type[BaseModel]


def render() -> str:
    parts = [_INTRO, "## Blocks"]
    directors = {settings: name for name, settings in DIRECTOR_SETTINGS.items()}
    for model in dict.fromkeys(_blocks(Scenario)):
        if model in directors:
            parts += _section(f"Director: {directors[model]}", model, DirectorSettings.model_fields)
        else:
            parts += _section(_title(model.__name__), model)
    parts.append("## Requests")
    for name, action in ACTIONS.items():
        parts += _section(f"`{name}`", action)
    return "\n\n".join(parts) + "\n"


def _blocks(annotation: Any) -> Iterator[Model]:
    """The models within a type, each before those that it holds."""
    inner = list(get_args(annotation))
    if not inner and inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
        inner = [field.annotation for field in annotation.model_fields.values()]
        inner += DIRECTOR_SETTINGS.values() if annotation is DirectorSettings else ()
    for held in inner:
        yield from _blocks(held)


def _title(model_name: str) -> str:
    return _TITLES.get(model_name, model_name.removesuffix("Settings"))


def _section(title: str, model: Model, inherited: Container[str] = ()) -> list[str]:
    schema = model.model_json_schema()
    rows = [
        f"| `{name}` | {_type(schema['properties'][name])} | {_default(model, name)} "
        f"| {' '.join((field.description or '').split())} |"
        for name, field in _ordered(model)
        if name not in inherited
    ]
    about = inspect.cleandoc(model.__doc__ or "")
    about += " It also has all the fields of a [Director](#director)." if inherited else ""
    table = "\n".join(["| Field | Type | Default | Meaning |", "|---|---|---|---|", *rows])
    return [f"### {title}", about, table]


def _ordered(model: Model) -> list[tuple[str, Any]]:
    """A block's own fields come before those that it inherits, apart from a request's spawner."""
    own = inspect.get_annotations(model)
    return sorted(model.model_fields.items(), key=lambda f: f[0] not in {*own, "spawner"})


def _default(model: Model, name: str) -> str:
    field = model.model_fields[name]
    if field.is_required():
        return "" if name == "name" else "required"
    if isinstance(field.default, BaseModel | dict) or field.default in (None, "", []):
        return ""
    text = json.dumps(to_jsonable_python(field.default))
    return f"`{text.strip(chr(34)).removesuffix('.0')}`"


def _type(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        title = _title(schema["$ref"].rpartition("/")[2])
        return f"[{title}](#{title.lower()})"
    if options := schema.get("anyOf"):
        return " or ".join(dict.fromkeys(_type(o) for o in options if o.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{word}`" for word in schema.get("enum") or [schema["const"]])
    if "prefixItems" in schema:
        return "[x, y, z]" if len(schema["prefixItems"]) == 3 else "[x, z]"
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"{_type(values)} by name"
    bounds = {word: schema[key] for key, word in _BOUNDS.items() if key in schema}
    if "above" in bounds:
        bounds.pop("from", None)
    limits = [f"{word} {bound:,}" for word, bound in bounds.items()]
    kind = schema.get("type", "any")
    return " ".join([_WORDS.get(kind, kind), *limits])
