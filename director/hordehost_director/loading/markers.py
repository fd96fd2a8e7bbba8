"""The places that are named in a map file, as a scenario's start and spawn points."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from hordehost_director.compiled.places import SNAP_M, Places
from hordehost_director.compiled.routes import Point
from hordehost_director.scenario.document import Faults, validate
from hordehost_director.scenario.map import Map
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.players import SEATS_MAX
from hordehost_world.nav import NavMesh

_FOR_PLAYERS = re.compile(r"player|start[\W_]*\d*$", re.IGNORECASE)
_NUMBERED = re.compile(r"(.+?)[\W_]*(\d*)")


def adopt_markers(data: dict[str, Any], settings: Map, mesh: NavMesh) -> None:
    """Add the markers to a scenario's `data`, which has not been validated yet.

    Levels have markers for all sorts of things. So one that enemies cannot use is left out, unless
    the scenario names it and should be told.
    """
    markers = matching(mesh.markers, settings.markers)
    own = data.get("spawn_points") or {}
    if not markers or not isinstance(own, dict):
        return
    if not (data.get("start") or settings.fit):
        data["start"] = start_markers(mesh, markers)
    try:
        start = _minimal_scenario(data.get("start"), {}).start
        faults = marker_faults(mesh, markers, [] if settings.fit else start)
    except Faults:
        start, faults = [], {}  # The scenario's own validation reports a bad `start`.
    named = {*map(str, own), *_words(data.get("directors"))}
    shift = _fit_shift(mesh, start) if settings.fit else 0.0
    for name, fields in _as_points(markers).items():
        asked = name in named or (fields["group"] in named and name not in faults)
        if asked or not (name in faults or _FOR_PLAYERS.match(name)):
            fields["position"] = np.subtract(markers[name], shift).tolist()
            given = own.get(name) or {}
            own[name] = fields | given if isinstance(given, dict) else given
    data["spawn_points"] = own


def matching(markers: Mapping[str, Point], patterns: Sequence[str]) -> dict[str, Point]:
    return {
        name: at
        for name, at in markers.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def gathered(pieces: Iterable[Mapping[str, Point]]) -> dict[str, Point]:
    """The markers of several pieces, numbered anew so that those of one name make one group.

    Only the first piece that has markers for players keeps them.
    """
    stems: dict[str, list[Point]] = {}
    has_start = False
    for markers in pieces:
        for name, (stem, _) in sorted(_parts(markers).items(), key=lambda item: item[1][1]):
            if not (has_start and _FOR_PLAYERS.match(name)):
                stems.setdefault(stem, []).append(markers[name])
        has_start = has_start or any(map(_FOR_PLAYERS.match, markers))
    return {
        f"{stem}_{number}" if len(places) > 1 else stem: at
        for stem, places in stems.items()
        for number, at in enumerate(places, 1)
    }


def start_markers(mesh: NavMesh, markers: Mapping[str, Point]) -> list[Point]:
    """The markers for players that are on the mesh."""
    starts = [at for name, at in markers.items() if _FOR_PLAYERS.match(name)]
    return [at for at in starts if mesh.is_near(at, SNAP_M)][:SEATS_MAX]


def marker_faults(
    mesh: NavMesh, markers: Mapping[str, Point], start: Sequence[Point]
) -> dict[str, str]:
    """Why each marker that cannot be a spawn point cannot."""
    # Each is a group of its own, so that no time goes on routes between them.
    points = {name: {"position": at, "group": name} for name, at in markers.items()}
    try:
        Places(_minimal_scenario(start, points), mesh)
    except Faults as error:
        return {str(f.at[1]): f.text for f in error.faults if f.at[0] == "spawn_points"}
    return {}


def _minimal_scenario(start: Any, points: Mapping[str, Any]) -> Scenario:
    fields = {"name": "markers", "map": "markers", "start": start, "spawn_points": points}
    return validate(Scenario, fields, {})


def _fit_shift(mesh: NavMesh, start: Sequence[Point]) -> Any:
    """What `fit` adds to a scenario's places. Markers are where they belong already."""
    middle = Places(_minimal_scenario([], {}), mesh).starts[0]
    return np.subtract(middle[1:], start[0] if start else 0.0)


def _as_points(markers: Mapping[str, Point]) -> dict[str, dict[str, Any]]:
    """Names that differ only by a number at the end make a group, in the order of the numbers."""
    parts = _parts(markers)
    counts = Counter(stem for stem, _ in parts.values())
    return {
        name: {"group": stem if counts[stem] > 1 else None, "order": number}
        for name, (stem, number) in parts.items()
    }


def _parts(names: Iterable[str]) -> dict[str, tuple[str, int]]:
    """Each name's stem, and the number at its end or 0."""
    matches = filter(None, map(_NUMBERED.fullmatch, names))
    return {match[0]: (match[1], int(match[2] or 0)) for match in matches}


def _words(value: Any) -> Iterator[str]:
    """Every name in a block of settings."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _words(item)
    elif isinstance(value, str):
        yield from map(str.strip, value.split(","))
