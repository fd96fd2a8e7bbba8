"""From a file or a built-in name to a checked scenario."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from hordehost_director.compiled.scenario import CompiledScenario, GeneratedMap, shared_words
from hordehost_director.core.errors import RulesError
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.directors.waves.table import WaveTable
from hordehost_director.loading.generators import generate_sample
from hordehost_director.loading.kinds import complete_kinds
from hordehost_director.loading.levels import include_levels, route_faults, split_levels
from hordehost_director.loading.markers import adopt_markers
from hordehost_director.scenario.bundled import builtin_kinds, builtin_scenarios
from hordehost_director.scenario.document import Document, Fault, Faults, ScenarioError, validate
from hordehost_director.scenario.map import Map
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.spawning import LOOKS
from hordehost_director.scenario.vocabulary import as_mapping, vocabulary
from hordehost_director.scripting.importing import RulesModule, load_rules
from hordehost_protocol.errors import UserError, choices
from hordehost_world.nav import NavMesh
from hordehost_world.nav.importers.signatures import wrong_kind

_ImportRules = Callable[[], RulesModule | None]


def find(source: str | Path) -> Path:
    """The file that a path or a built-in name stands for."""
    builtin = builtin_scenarios()
    if Path(source).is_file():
        return Path(source)
    if str(source) in builtin:
        return builtin[str(source)]
    raise ScenarioError(
        f"{source}: no such file or built-in scenario; {choices(Path(source).stem, builtin)}"
    )


class LoadedScenario(NamedTuple):
    scenario: Scenario
    document: Document
    mesh: NavMesh | None = None
    """The map, if it has been read already, for its markers."""
    levels: Mapping[str, "LoadedScenario"] = {}
    generated: GeneratedMap | None = None
    rules: RulesModule | None = None
    """They have been imported already if any level is generated."""

    def navmesh(self) -> NavMesh:
        with _located(self.document):
            return self.mesh or _build(self.scenario.map, self.document)

    def compiled(self) -> CompiledScenario:
        """Read the map and import the rules too, and check the scenario against them."""
        rules = self.rules or _rules(self.document)
        with _located(self.document):
            words = shared_words([each.scenario for each in (self, *self.levels.values())], rules)
        levels = [each._compiled(words, rules, name) for name, each in self.levels.items()]
        return self._compiled(words, rules, "", levels)

    def _compiled(
        self,
        words: Sequence[str],
        rules: RulesModule | None,
        name: str,
        levels: Sequence[CompiledScenario] = (),
    ) -> CompiledScenario:
        mesh = self.navmesh()
        with _located(self.document):
            return CompiledScenario(
                self.scenario,
                mesh,
                words,
                rules,
                name=name,
                levels=levels,
                generated=self.generated,
            )


def _rules(document: Document) -> RulesModule | None:
    if (name := document.data.get("rules")) is None:
        return None
    try:
        return load_rules(document.path.parent / str(name))
    except RulesError as error:
        raise document.error([Fault(("rules",), str(error))]) from None


def load_scenario(
    source: str | Path, overrides: Sequence[str] = (), map_file: Path | None = None
) -> LoadedScenario:
    """Read a scenario, with `PATH=VALUE` overrides, and fitted to `map_file` if that is given."""
    document = Document(find(source))
    data = document.data
    if not isinstance(data, dict):
        raise ScenarioError(f"{document.path}:1: a scenario is a mapping, with at least a `map`")
    data["name"] = data.get("name") or document.path.stem[:64]
    if map_file is not None:
        data["map"] = {"file": str(map_file.resolve()), "fit": True}
    if "map" in data:
        data["map"] = Map.expand(data["map"])
    faults = include_levels(document)
    for override in overrides:
        _override(data, override)
    faults += _include_wave_tables(document)
    if isinstance(own := data.get("kinds") or {}, dict):
        data["kinds"] = complete_kinds(own, faults)
    levels = split_levels(document, faults)
    rules = cache(partial(_rules, document))
    first = _validated(document, faults, rules)
    loaded = {
        name: _validated(each, _include_wave_tables(each), rules) for name, each in levels.items()
    }
    if faults := list(route_faults([each.scenario for each in (first, *loaded.values())])):
        raise document.error(faults)
    generates = any(each.generated for each in (first, *loaded.values()))
    return first._replace(levels=loaded, rules=rules() if generates else None)


def _validated(document: Document, faults: list[Fault], rules: _ImportRules) -> LoadedScenario:
    data, generated = document.data, None
    try:
        mesh, generated = _adopt_places(document, rules)
        known = vocabulary(data)
    except Faults as error:
        # With the map unread, any name might be one of its markers.
        mesh, known = None, vocabulary(data) | {"points": None, "places": None}
        if as_mapping(data.get("map")).get("generator"):
            known["doors"] = None
        faults += error.faults
    with _located(document, faults):
        scenario = validate(Scenario, data, known | {"directors": DIRECTOR_SETTINGS})
    return LoadedScenario(scenario, document, mesh, generated=generated)


def _adopt_places(
    document: Document, rules: _ImportRules
) -> tuple[NavMesh | None, GeneratedMap | None]:
    """Waves may name the map's markers, so a map that can have any is read before validation."""
    try:
        settings = validate(Map, document.data.get("map"), {})
    except Faults:
        return None, None  # The scenario's own validation reports these.
    if settings.generator:
        return generate_sample(document.data, settings, rules(), document.path.parent)
    if not settings.may_have_markers:
        return None, None
    mesh = _build(settings, document)
    adopt_markers(document.data, settings, mesh)
    return mesh, None


def _build(settings: Map, document: Document) -> NavMesh:
    try:
        return settings.build(document.path.parent)
    except UserError as error:
        raise Faults([Fault(("map",), str(error))]) from None


def load_compiled(
    source: str | Path, overrides: Sequence[str] = (), map_file: Path | None = None
) -> CompiledScenario:
    return load_scenario(source, overrides, map_file).compiled()


def is_map(source: str) -> bool:
    """As opposed to a scenario or a wave table. Tiled's JSON shares a suffix with those."""
    path = Path(source)
    if path.suffix.lower() != ".json":
        return path.suffix.lower() not in ("", ".yaml", ".yml")
    try:
        with path.open("rb") as file:
            head = file.read(1 << 20)
    except OSError:
        return True
    # The maps' reader says what is wrong with a Git LFS pointer and its like.
    return bool(wrong_kind(path, head) or re.search(rb'"(layers|tilewidth)"\s*:', head))


def is_wave_table(document: Document) -> bool:
    data = document.data
    return not isinstance(data, dict) or ("map" not in data and bool({"waves", "values"} & {*data}))


def load_wave_table(document: Document, own_kinds: Sequence[str] = ()) -> WaveTable:
    """A table on its own, which may use the built-in kinds and `own_kinds`."""
    known = {"kinds": [*builtin_kinds(), *own_kinds], "looks": LOOKS}
    with _located(document):
        return validate(WaveTable, document.data, known)


@contextmanager
def _located(document: Document, earlier: Sequence[Fault] = ()) -> Iterator[None]:
    try:
        yield
    except Faults as error:
        raise document.error([*earlier, *error.faults]) from None
    if earlier:
        raise document.error(earlier)


def _include_wave_tables(document: Document) -> list[Fault]:
    """Replace each `waves: FILE` with that file's table."""
    directors, faults = document.data.get("directors"), []
    for index, director in enumerate(directors if isinstance(directors, list) else []):
        if isinstance(name := as_mapping(director).get("waves"), str):
            at = ("directors", index, "waves")
            try:
                director["waves"] = document.include(at, name)
            except ScenarioError as error:
                director["waves"] = None
                faults.append(Fault(at, str(error)))
    return faults


def _override(data: dict[str, Any], override: str) -> None:
    path, equals, text = override.partition("=")
    steps = re.findall(r"[^.\[\]]+", path.strip())
    if not equals or not steps:
        raise ScenarioError(f"--set {override}: write PATH=VALUE, such as players.health=200")
    try:
        value = YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        raise ScenarioError(f"--set {override}: the value is not valid YAML") from None
    holder: Any = data
    for step in steps[:-1]:
        key = _key(holder, step, override)
        if isinstance(holder, dict) and holder.get(key) is None:
            holder[key] = {}
        holder = holder[key]
    holder[_key(holder, steps[-1], override)] = value


def _key(holder: Any, step: str, override: str) -> str | int:
    """A list's item is picked by its number or its `name`."""
    if isinstance(holder, dict):
        return step
    if not isinstance(holder, list):
        raise ScenarioError(f"--set {override}: {holder!r} has no field {step!r}")
    items = {str(index): index for index in range(len(holder))}
    items |= {str(as_mapping(item).get("name", index)): index for index, item in enumerate(holder)}
    if step not in items:
        raise ScenarioError(f"--set {override}: there is no {step!r}; {choices(step, items)}")
    return items[step]
