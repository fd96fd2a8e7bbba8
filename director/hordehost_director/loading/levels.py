"""A scenario's further levels, each as the data of a whole scenario."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

from hordehost_director.scenario.document import Document, Fault, Location, ScenarioError
from hordehost_director.scenario.fields import Undefined
from hordehost_director.scenario.model import LEVELS_MAX, LevelSettings, Scenario
from hordehost_director.scenario.vocabulary import as_mapping
from hordehost_protocol.errors import choices

_OF_ONE_MAP = ("map", "start", "spawn_points", "doors", "turrets")


def include_levels(document: Document) -> list[Fault]:
    """Replace each level that is a file's name with that file's data."""
    levels, faults = as_mapping(document.data.get("levels")), []
    for name, level in list(levels.items())[:LEVELS_MAX]:
        if isinstance(level, str):
            try:
                levels[name] = document.include(("levels", name), level)
            except ScenarioError as error:
                del levels[name]
                faults.append(Fault(("levels", name), str(error)))
    return faults


def split_levels(document: Document, faults: list[Fault]) -> dict[str, Document]:
    """Take `levels` out of the document. One that is at fault is added to `faults` instead."""
    levels, documents = document.data.pop("levels", None) or {}, {}
    if not isinstance(levels, dict) or len(levels) > LEVELS_MAX:
        faults.append(Fault(("levels",), f"should be a mapping of at most {LEVELS_MAX} levels"))
        return {}
    if levels and not document.data.get("rules"):
        faults.append(Fault(("levels",), "only rules can travel, so the scenario needs `rules`"))
    for name, level in levels.items():
        at = "levels", str(name)
        if found := [Fault((*at, *where), text) for where, text in _faults(document, name, level)]:
            faults += found
        else:
            data = _merged(document.data, level)
            inherited = {key for key in data if level.get(key) is None}
            documents[str(name)] = document.level(str(name), data, inherited)
    return documents


def route_faults(levels: Sequence[Scenario]) -> Iterator[Fault]:
    """All levels have the same kinds, so each name in a route need only be in one of them."""
    points = [each for level in levels for each in level.spawn_points.items()]
    known = {name for name, _ in points} | {point.group for _, point in points if point.group}
    for kind, fields in levels[0].kinds.items():
        for index, name in enumerate(fields.senses.route if fields.senses else ()):
            if name not in known:
                at = "kinds", kind, "senses", "route", index
                yield Fault(at, Undefined(name, sorted(known)).explain())


def _faults(first: Document, name: Any, level: Any) -> list[tuple[Location, str]]:
    if str(name) == str(first.data["name"]) or not 0 < len(str(name)) <= 64:
        return [((), "needs a name of up to 64 characters, other than the scenario's own")]
    if not isinstance(level, dict) or level.get("map") is None:
        return [((), "a level is a mapping with at least a `map`, or the name of a file with one")]
    found: list[tuple[Location, str]] = []
    for key in level:
        if key in Scenario.model_fields and key not in LevelSettings.model_fields:
            found.append(((key,), "is the same in every level; set it in the scenario itself"))
        elif key not in LevelSettings.model_fields:
            found.append(((key,), f"unknown field; {choices(key, LevelSettings.model_fields)}"))
    types, objects = as_mapping(first.data.get("objects")), level.get("objects") or {}
    if not isinstance(objects, dict):
        return [*found, (("objects",), "should be a mapping of types of object")]
    for kind, fields in objects.items():
        if kind not in types:
            found.append((("objects", kind), f"is not defined; {choices(kind, map(str, types))}"))
        elif not isinstance(fields, dict) or fields.keys() - {"at"}:
            found.append((("objects", kind), "a level only places objects: write {at: ...}"))
    return found


def _merged(first: dict[str, Any], level: dict[str, Any]) -> dict[str, Any]:
    data = {key: value for key, value in first.items() if key not in _OF_ONE_MAP}
    data |= {key: value for key, value in level.items() if value is not None}
    data["objects"] = {
        kind: as_mapping(fields) | {"at": None} | as_mapping(level.get("objects")).get(kind, {})
        for kind, fields in as_mapping(first.get("objects")).items()
    }
    return copy.deepcopy(data)
