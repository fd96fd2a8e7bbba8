"""The commands for writing scenarios and wave tables."""

import atexit
import gc
import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hordehost_protocol.errors import UserError, choices, file_errors
from hordehost_tools.cli.map_options import MapSettings, with_map_flags
from hordehost_tools.cli.options import AlwaysJson, AsJson
from hordehost_tools.example_games import SCENARIO_FILE, copy_example

if TYPE_CHECKING:
    from hordehost_director.directors.waves.plan import WavePlan
    from hordehost_director.directors.waves.settings import WavesSettings

_GARBAGE_OBJECTS = 50_000


def plan(
    file: Annotated[str, typer.Argument(help="A wave table, a scenario or a built-in name.")],
    wave: Annotated[int, typer.Option(min=1, max=10**6, help="Which wave, from 1.")] = 1,
    curve: Annotated[str | None, typer.Option(help="A curve in place of the file's.")] = None,
    strength: Annotated[
        float | None, typer.Option(help="The curve's: 0 is flat, and 2 twice as steep.")
    ] = None,
    spawner: Annotated[str | None, typer.Option(help="Which of a scenario's spawners.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a wave's timetable: who spawns, when and where.

    Past its last wave, a table repeats.
    """
    from hordehost_director.directors.waves.curves import CURVES
    from hordehost_director.directors.waves.plan import plan_wave

    if curve is not None and curve not in CURVES:
        raise UserError(f"--curve: {curve!r} is not a curve; {choices(curve, CURVES)}")
    if strength is not None and not 0 <= strength <= 100:
        raise UserError(f"--strength: should be from 0 to 100, not {strength:g}")
    settings = _waves_in(file, spawner)
    assert settings.waves is not None
    strength = settings.curve_strength if strength is None else strength
    planned = plan_wave(settings.waves, wave, settings.curve, strength, override=curve)
    if as_json:
        print(json.dumps(planned.described()))
    else:
        _print_plan(planned)


def _waves_in(file: str, name: str | None) -> "WavesSettings":
    from hordehost_director.directors.waves.settings import WavesSettings
    from hordehost_director.loading import loader
    from hordehost_director.scenario.document import Document

    document = Document(loader.find(file))
    if loader.is_wave_table(document):
        return WavesSettings(type="waves", name="waves", waves=loader.load_wave_table(document))
    directors = loader.load_scenario(file).scenario.directors
    tables = {d.name: d for d in directors if isinstance(d, WavesSettings) and d.waves}
    if not tables:
        raise UserError(f"{file}: none of its directors has a table of `waves`")
    if name is None and len(tables) == 1:
        return tables.popitem()[1]
    if name is None or name not in tables:
        hint = choices(name, tables)
        raise UserError(f"{file}: name a spawner that has waves in --spawner; {hint}")
    return tables[name]


def _print_plan(planned: "WavePlan") -> None:
    rest = ", a breather" if planned.scale.rest else ""
    print(f"wave {planned.number}, {planned.name}: {planned.total} enemies{rest}")
    scale = ", ".join(f"{name} x{x:.3g}" for name, x in planned.scale.multipliers().items())
    print(f"curve {planned.curve}: {scale}")
    print(f"starts after {planned.wave.delay:g} s")
    for spawn in planned.spawns():
        details = f"{spawn.kind:<12} {spawn.point or '':<16} {spawn.look or ''}"
        print(f"{spawn.t:8.2f} s  {details.rstrip()}")


@with_map_flags
def check(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Scenarios, wave tables, maps or built-in names."),
    ],
    seconds: Annotated[
        int, typer.Option(min=0, max=86_400, help="How long bots play a scenario that has rules.")
    ] = 60,
    as_json: AsJson = False,
    *,
    settings: MapSettings,
) -> None:
    """Validate scenarios, wave tables and maps, and name every fault.

    A scenario with rules is played several times, to see that they give the same match each time.
    """
    with _few_collections():
        results = [_checked(file, settings, seconds) for file in files]
    errors = [error for result in results for error in result["errors"]]
    if as_json:
        print(json.dumps({"ok": not errors, "files": results}))
    else:
        for result in results:
            if result["ok"]:
                print(f"{result['file']}: ok, {result['summary']}")
            for warning in result["warnings"]:
                print(f"{result['file']}: warning: {warning}")
    if errors:
        raise UserError("\n".join(errors))


@contextmanager
def _few_collections() -> Iterator[None]:
    """Looking for garbage among numba's objects, in play and at exit, takes a tenth of a check."""
    usual = gc.get_threshold()
    gc.set_threshold(_GARBAGE_OBJECTS)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _checked(file: str, settings: MapSettings, seconds: int) -> dict[str, Any]:
    try:
        (summary, warnings), errors = _summary(file, settings, seconds), []
    except UserError as error:
        summary, warnings, errors = None, [], str(error).splitlines()
    ok = not errors
    return {"file": file, "ok": ok, "summary": summary, "errors": errors, "warnings": warnings}


def _summary(file: str, settings: MapSettings, seconds: int) -> tuple[str, list[str]]:
    from hordehost_director.loading import loader
    from hordehost_director.scenario.document import Document

    if not loader.is_map(file):
        document = Document(loader.find(file))
        if loader.is_wave_table(document):
            waves = loader.load_wave_table(document).waves
            return f"a table of {_counted(len(waves), 'wave')}", []
    from hordehost_tools.maps import inspection

    warnings = []
    if loader.is_map(file):
        what, found = "a map with", inspection.inspect(file, settings)
    else:
        loaded = inspection.load_scenario(file, settings)
        compiled, found = loaded.compiled(), inspection.inspect_scenario(loaded)
        parts = [_counted(len(compiled.scenario.directors), "director")]
        if loaded.levels:
            parts[0] += f", {_counted(len(loaded.levels), 'more level')}"
        for name, level in loaded.levels.items():
            warnings += [f"{name}: {each}" for each in inspection.inspect_scenario(level).warnings]
        if compiled.rules:
            from hordehost_tools.determinism import audit

            parts.append(f"the rules {compiled.rules.id.name!r}")
            warnings += audit(compiled, seconds)
        what = f"a scenario with {' and '.join(parts)} on"
    size = f"{_counted(found.mesh.polygons, 'polygon')} in {_counted(found.mesh.islands, 'island')}"
    return f"{what} {size}", [*found.warnings, *warnings]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _filter(flag: str, example: str) -> Any:
    return typer.Option(flag, metavar="NAME", help=f"Such as {example}.")


def catalog(
    scenario: Annotated[str | None, typer.Argument(help="List its own additions too.")] = None,
    kind: Annotated[list[str] | None, _filter("--kind", "pattern or enemy")] = None,
    family: Annotated[list[str] | None, _filter("--family", "entrance")] = None,
    genre: Annotated[list[str] | None, _filter("--genre", "tower_defense")] = None,
    tag: Annotated[list[str] | None, _filter("--tag", "zombies")] = None,
    name: Annotated[list[str] | None, _filter("--id", "portal")] = None,
    as_json: AsJson = False,
) -> None:
    """List what a scenario can use, and the built-in scenarios.

    There are patterns, effects, curves, enemies, looks and directors. An entry must match every
    option. Repeat an option to accept any of several values.
    """
    from hordehost_director.loading.loader import load_scenario
    from hordehost_director.requests.catalog import Query, entries_for, look_up
    from hordehost_director.scenario.document import validate

    asked = {"kind": kind, "family": family, "genre": genre, "tag": tag, "id": name}
    query = validate(Query, {key: ",".join(values or []) for key, values in asked.items()}, {})
    found = look_up(entries_for(load_scenario(scenario).scenario if scenario else None), query)
    if as_json:
        print(json.dumps(found))
        return
    for entry in found["entries"]:
        family_name = entry["family"] or ""
        print(f"{entry['kind']:<9} {entry['id']:<13} {family_name:<14} {entry['description']}")
    if not found["entries"]:
        print("Nothing matches.")
    print(f"\ngenres: {', '.join(found['vocabulary']['genres'])}")


def init(
    path: Annotated[
        Path | None,
        typer.Argument(help="What to write. Default: scenario.yaml, or the example's name."),
    ] = None,
    example: Annotated[
        str | None, typer.Option(metavar="NAME", help="Copy a whole game to a new folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a commented scenario, or copy an example game, to start from."""
    if example is None:
        file = written = _write_starter(path or Path(SCENARIO_FILE))
    else:
        file = copy_example(example, written := path or Path(example))
    done = f"Wrote {written}. Play it with: hordehost demo {shlex.quote(str(file))}"
    print(json.dumps({"file": str(file)}) if as_json else done)


def _write_starter(file: Path) -> Path:
    from hordehost_director.scenario.bundled import starter

    if file.suffix.lower() not in (".yaml", ".yml"):
        raise UserError(f"{file}: give a name that ends in .yaml")
    with file_errors(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(starter())
    return file


def schema(as_json: AlwaysJson = False) -> None:
    """Print a scenario's JSON Schema, for completion in editors."""
    from hordehost_director.loading.schema import scenario_schema

    print(json.dumps(scenario_schema(), indent=2))
