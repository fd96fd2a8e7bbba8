"""The protocol reference, written from the definitions that the codecs use."""

import json
from collections.abc import Iterator
from pathlib import Path

from hordehost_tools.docs.schema import Entry, describe

PAGE = Path("docs/protocol-reference.md")

_INTRO = """\
# Protocol reference

Every message and event, with its code and its fields in order. `make docs` writes this page from
the code. [protocol.md](protocol.md) explains the types and how the messages fit together.

[protocol-schema.json](protocol-schema.json) has the same as data, to generate a client's tables
from. `from_client`, `from_host` and `events` list shapes with a `name`, `code`, `doc` and `fields`.
A field has a `name`, `type` and `doc`, and may have `nullable`, `choices` and a `default`, in its
JSON form. A `list` or `map` gives the type of its values in `of`; a `record` is a map that lists
its `fields`. `modifiers`, `player_states` and `enemy_states` name the bits and states from 0."""

_TITLES = {"from_client": "From a client", "from_host": "From a host", "events": "Events"}


def render() -> str:
    schema = describe()
    parts = [part for key, title in _TITLES.items() for part in _family(title, schema[key])]
    return "\n\n".join([_INTRO, *parts]) + "\n"


def _family(title: str, shapes: list[Entry]) -> Iterator[str]:
    yield f"## {title}"
    for shape in shapes:
        yield f"### `{shape['name']}` ({shape['code']})"
        yield shape["doc"]
        if rows := [_row(field) for field in shape["fields"]]:
            yield "\n".join(["| Field | Type | Notes |", "|---|---|---|", *rows])


def _row(field: Entry) -> str:
    kind = field.get("record", field["type"]) + " or null" * field.get("nullable", False)
    default = f" Default: `{json.dumps(field['default'])}`." if "default" in field else ""
    return f"| `{field['name']}` | {kind} | {(field['doc'] + default).strip()} |"
