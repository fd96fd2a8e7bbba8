"""All that a scenario can choose from, labelled so that it can be searched."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from weakref import WeakKeyDictionary

from pydantic import Field
from ruamel.yaml import YAML

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.scenario.bundled import builtin_kinds, builtin_scenarios
from hordehost_director.scenario.document import Document
from hordehost_director.scenario.fields import About, CommaList, Label, Settings, snake_case
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.spawning import ENTRANCES
from hordehost_director.state.match import MatchAction, MatchState
from hordehost_protocol.events import EVENTS

EntryKind = Literal["pattern", "effect", "curve", "enemy", "look", "director", "scenario"]
Entry = dict[str, Any]
Labels = Annotated[list[Label], Field(max_length=64), CommaList]

_ENTRIES: WeakKeyDictionary[CompiledScenario, list[Entry]] = WeakKeyDictionary()
"""Made once for all the rooms of a scenario."""


class Query(Settings):
    """An entry must match every key that is given, with any of that key's values."""

    kind: Annotated[list[EntryKind], Field(max_length=64), CommaList] = []
    """What sort of thing."""
    family: Labels = []
    """Its family, such as `entrance`."""
    genre: Labels = []
    """A genre that it suits, such as `tower_defense`."""
    tag: Labels = []
    """One of its tags."""
    id: Labels = []
    """Its name in a scenario."""


def look_up(entries: Sequence[Entry], query: Query) -> dict[str, Any]:
    wanted = {key: {*values, *map(snake_case, values)} for key, values in query if values}
    found = [e for e in entries if all(wanted[key] & _labels(e, key) for key in wanted)]
    return {"entries": found, "vocabulary": _vocabulary(entries)}


def _labels(entry: Entry, key: str) -> set[str]:
    return {entry[key]} if key in entry else set(entry[f"{key}s"])


def _vocabulary(entries: Sequence[Entry]) -> dict[str, Any]:
    kinds = list(get_args(EntryKind))
    families = {
        kind: sorted({e["family"] for e in entries if e["kind"] == kind and e["family"]})
        for kind in kinds
    }
    genres = sorted({genre for entry in entries for genre in entry["genres"]})
    return {"kinds": kinds, "families": families, "genres": genres, "events": list(EVENTS.by_name)}


def entries_for(scenario: Scenario | None = None) -> list[Entry]:
    """The built-in entries, with a scenario's own kinds, effects and looks."""
    entries = [*_builtin()]
    if scenario:
        entries += _enemies(scenario.kinds)
        entries += (_entry("effect", name, about) for name, about in scenario.effects.items())
        entries += (_entry("look", name, about) for name, about in scenario.looks.items())
    unique = {(entry["kind"], entry["id"]): entry for entry in entries}
    return sorted(unique.values(), key=lambda entry: get_args(EntryKind).index(entry["kind"]))


@cache
def _builtin() -> tuple[Entry, ...]:
    entries = []
    for kind, items in Document(Path(__file__).with_suffix(".yaml")).data.items():
        for name, about in items.items():
            entry = _entry(kind, name, About.model_validate(about))
            if kind == "pattern":
                how = ENTRANCES[name]
                entry |= {"effect": how.effect, "entrance": how.style, "duration": how.seconds}
            entries.append(entry)
    entries += _enemies({name: Kind.model_validate(k) for name, k in builtin_kinds().items()})
    entries += (_entry("director", name, cls.about) for name, cls in DIRECTOR_SETTINGS.items())
    entries += (_entry("scenario", name, _about(at)) for name, at in builtin_scenarios().items())
    return tuple(entries)


def _about(path: Path) -> About:
    """A built-in scenario's first paragraph. Parsing the rest would slow a host's start."""
    opening = path.read_text(encoding="utf-8").partition("\n\n")[0]
    return About.model_validate(YAML(typ="safe", pure=True).load(opening)["about"])


def _enemies(kinds: Mapping[str, Kind]) -> Iterator[Entry]:
    for name, kind in kinds.items():
        figures = kind.model_dump(include={"health", "speed", "damage", "size"})
        yield _entry("enemy", name, kind.about) | figures


def _entry(kind: str, name: str, about: About) -> Entry:
    label = about.label or name.replace("_", " ").capitalize()
    return {"kind": kind, "id": name, **about.model_dump(), "label": label}


class Catalog(Query, MatchAction):
    """Anyone may ask. Returns the matching `entries`, the room's own too, and the `vocabulary`."""

    effort = 200
    open_to = "anyone"

    def run(self, match: MatchState, seat: int) -> dict[str, Any]:
        if match.compiled not in _ENTRIES:
            _ENTRIES[match.compiled] = entries_for(match.compiled.scenario)
        return look_up(_ENTRIES[match.compiled], self)
