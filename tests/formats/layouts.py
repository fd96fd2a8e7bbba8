"""The layout of everything that is stored, worked out from the code that stores it.

`make docs` records it in layouts.json, and refuses a change that would not load what is stored.
"""

import json
from dataclasses import is_dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from hordehost_director.compiled import scenario as stored_scenario
from hordehost_director.directors.base import Director
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_director.scenario.bundled import builtin_scenarios
from hordehost_director.scenario.model import Scenario
from hordehost_director.state import migrations
from hordehost_director.state.seats import PartyState
from hordehost_protocol.commands import COMMANDS
from hordehost_protocol.events import EVENTS
from hordehost_protocol.stored.arrays import as_records
from hordehost_protocol.stored.objects import Persistent, parts_in
from hordehost_server.cluster.listings import Listing
from hordehost_server.cluster.records import HostRecord, Ownership
from hordehost_server.cluster.saves import contents, sealing
from hordehost_server.cluster.saves.records import SaveRecord
from hordehost_server.recording import container
from hordehost_server.room import state
from hordehost_world.nav import mesh

FILE = Path(__file__).with_name("layouts.json")
OPTIONAL = "optional"
"""Among a field's traits: it has a default. The others are the values that it can hold."""
_LIMITS = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), "min"),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), "max"),
}


def of_type(hint, path=""):
    """Yields a path and a trait. Positions in a tuple are part of the path, as are names."""
    schema = TypeAdapter(hint).json_schema()
    yield from _of_schema(schema, schema.get("$defs", {}), path, ())


def _of_schema(schema, definitions, path, within):
    if reference := schema.get("$ref"):
        if reference not in within:
            target = definitions[reference.rpartition("/")[2]]
            yield from _of_schema(target, definitions, path, (*within, reference))
        return
    if options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from _of_schema(option, definitions, path, within)
        return
    if tag := schema.get("properties", {}).get("type", {}).get("const"):
        yield (path := f"{path}.<{tag}>"), OPTIONAL
    for trait in _traits(schema):
        yield path, trait
    for step, child, is_optional in _children(schema):
        if is_optional:
            yield f"{path}.{step}", OPTIONAL
        yield from _of_schema(child, definitions, f"{path}.{step}", within)


def _traits(schema):
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return [json.dumps(value) for value in values]
    limits = [] if "prefixItems" in schema else [key for key in _LIMITS if key in schema]
    return [schema.get("type", "any"), *(f"{_LIMITS[key]} {schema[key]}" for key in limits)]


def _children(schema):
    for name, child in schema.get("properties", {}).items():
        yield name, child, name not in schema.get("required", ())
    for place, child in enumerate(schema.get("prefixItems", ())):
        name = child.get("title", "").lower().replace(" ", "_")
        yield f"{place}:{name}".rstrip(":"), child, place >= schema.get("minItems", 0)
    patterns = schema.get("patternProperties", {}).values()
    for child in (schema.get("items"), schema.get("additionalProperties"), *patterns):
        if isinstance(child, dict):
            yield "*", child, False


def of_dtype(dtype, path=""):
    """A new field of an array is zero by default, and a narrower type can be read."""
    for name, (field, _) in dtype.fields.items():
        yield f"{path}.{name}", OPTIONAL
        if field.base.names:
            yield from of_dtype(field.base, f"{path}.{name}")
            continue
        for narrower in ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"):
            if np.can_cast(narrower, field.base):
                yield f"{path}.{name}", f"{narrower}{list(field.shape) or ''}"


def of_value(value, hint, path=""):
    if isinstance(value, Persistent):
        for key, (name, inner) in value.SAVED.items():
            yield f"{path}.{key}", OPTIONAL
            yield from of_value(getattr(value, name), inner, f"{path}.{key}")
    elif isinstance(value, np.ndarray):
        yield from of_dtype(as_records(value).dtype, path)
    elif parts_in(value):
        for part in parts_in(value):
            tag = part.settings.type if isinstance(part, Director) else "any"
            yield f"{path}.<{tag}>", OPTIONAL
            yield from of_value(part, None, f"{path}.<{tag}>")
    elif not _mentions_a_part(hint):
        yield from of_type(type(value) if is_dataclass(value) else hint, path)


def _mentions_a_part(hint):
    inner = getattr(hint, "__origin__", hint)
    is_part = isinstance(inner, type) and issubclass(inner, Persistent)
    return is_part or any(map(_mentions_a_part, getattr(hint, "__args__", ())))


def _of_types(**hints):
    for name, hint in hints.items():
        yield f".{name}", OPTIONAL
        yield from of_type(hint, f".{name}")


def _of_rows(row_types):
    return _of_types(**{str(code): each.cls for code, each in row_types.by_code.items()})


def matches():
    """Between them they have every part, and every type of director."""
    games = Path(__file__).with_name("0.1.0") / "scenarios"
    compiled = [*map(load_compiled, (*builtin_scenarios(), *games.rglob("*.yaml")))]
    compiled.append(load_compiled("arena", ["objects.wall={}"]))
    return [Match(each, 0) for each in compiled]


def flattened(pairs):
    fields = {}
    for path, trait in pairs:
        fields.setdefault(path, set()).add(trait)
    return {path: ", ".join(sorted(traits)) for path, traits in sorted(fields.items())}


def current():
    """For each kind of stored data, its format and fields. Format 0 can have no migration."""
    checkpoint = [pair for match in matches() for pair in of_value(match, None)]
    segment = {"segment": container.Segment}
    scenario = {"stored": stored_scenario.StoredScenario, "scenario": Scenario, **DIRECTOR_SETTINGS}
    recording = {**container.RECORD_TYPES, **segment, "opening": PartyState}
    kinds = {
        "match": (migrations.FORMAT.number, checkpoint),
        "room": (state.FORMAT.number, _of_types(checkpoint=state.RoomCheckpoint, **segment)),
        "scenario": (stored_scenario.FORMAT.number, _of_types(**scenario)),
        "mesh": (mesh.FORMAT.number, _of_types(mesh=mesh.StoredMesh, link=mesh.OffMeshLink)),
        "recording": (container.FORMAT.number, _of_types(**recording)),
        "host": (HostRecord.FORMAT.number, of_type(HostRecord)),
        "ownership": (Ownership.FORMAT.number, of_type(Ownership)),
        "save": (contents.FORMAT.number, of_type(contents.SaveContents)),
        "save_record": (SaveRecord.FORMAT.number, of_type(SaveRecord)),
        "sealed_save": (sealing.FORMAT.number, of_type(sealing.SealedSave)),
        "journal": (0, of_type(state.JournalEntry)),
        "commands": (0, _of_rows(COMMANDS)),
        "events": (0, _of_rows(EVENTS)),
        "listing": (0, of_type(Listing)),
    }
    return {kind: {"format": n, "fields": flattened(pairs)} for kind, (n, pairs) in kinds.items()}


def breaks(old, new):
    """Each way in which data with the old fields would not load as the new."""
    for path, traits in old.items():
        if path not in new:
            yield f"{path} is gone"
        elif lost := _lost(set(traits.split(", ")), set(new[path].split(", "))):
            yield f"{path} has changed: {', '.join(sorted(lost))}"
    for path, traits in new.items():
        parent = path.rpartition(".")[0]
        was_stored = not parent or any(each.startswith(f"{parent}.") for each in old)
        if path not in old and was_stored and OPTIONAL not in traits.split(", "):
            yield f"{path} is new and has no default"


def _lost(old, new):
    lost = {trait for trait in old - new if not trait.startswith(("min ", "max "))}
    for side, sign in (("min ", 1), ("max ", -1)):
        before, now = (
            min((sign * float(t[4:]) for t in traits if t.startswith(side)), default=-np.inf)
            for traits in (old, new)
        )
        if now > before:
            lost.add(f"its {side}is tighter")
    return lost


def unmigrated(recorded, now):
    return [
        f"{kind}: {fault}"
        for kind, layout in recorded.items()
        if now[kind]["format"] <= layout["format"]
        for fault in breaks(layout["fields"], now[kind]["fields"])
    ]


if __name__ == "__main__":
    layouts = current()
    if faults := unmigrated(json.loads(FILE.read_text()), layouts):
        raise SystemExit("\n".join(["these need a default or a migration:", *faults]))
    FILE.write_text(json.dumps(layouts, indent=1) + "\n")
