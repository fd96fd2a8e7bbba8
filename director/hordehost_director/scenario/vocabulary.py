"""The names that a scenario defines, which its fields and requests are checked against."""

from collections.abc import Mapping
from typing import Any

from hordehost_director.scenario.spawning import EFFECTS, LOOKS


def vocabulary(data: Mapping[str, Any]) -> dict[str, Any]:
    """The scenario need not be valid, so that all faults show at once."""
    points = as_mapping(data.get("spawn_points"))
    groups = [as_mapping(point).get("group") for point in points.values()]
    directors = [as_mapping(director) for director in _listed(data.get("directors"))]
    weapons = as_mapping(as_mapping(data.get("players")).get("weapons"))
    return {
        "kinds": [str(kind) for kind in as_mapping(data.get("kinds"))],
        "points": {str(name) for name in (*points, *groups) if name not in (None, "")},
        "places": {str(name) for name in points},
        "doors": {str(name) for name in as_mapping(data.get("doors"))},
        "objects": {str(name) for name in as_mapping(data.get("objects"))},
        "statuses": {str(name) for name in as_mapping(data.get("statuses"))},
        "weapons": {str(name) for name in weapons} or {"weapon"},
        "looks": {*LOOKS, *map(str, _listed(data.get("looks")))},
        "effects": {*EFFECTS, *map(str, _listed(data.get("effects")))},
        "spawners": {str(director.get("name") or director.get("type")) for director in directors},
    }


def as_mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else []
