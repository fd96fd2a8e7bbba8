"""`hordehost nav`: what the server makes of a map."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hordehost_protocol.errors import UserError

if TYPE_CHECKING:
    from hordehost_world.nav import NavMesh

app = typer.Typer(help="Inspect a navmesh and find paths on it.", no_args_is_help=True)

Point = tuple[float, float, float]
MapFile = Annotated[Path, typer.Argument(metavar="MAP", help="A navmesh file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]

_ISLANDS_SHOWN = 8
_QUERY = '{"from": [x, y, z], "to": [x, y, z]}'


@app.command()
def info(map_file: MapFile, as_json: AsJson = False) -> None:
    """Show what was read: polygons, area, bounds and islands."""
    from hordehost_world.nav import load_map

    mesh = load_map(map_file)
    if as_json:
        names = ("polygons", "area", "islands", "island_areas", "bounds", "hash")
        print(json.dumps({name: getattr(mesh, name) for name in names}))
        return
    print(f"polygons  {mesh.polygons:,}")
    print(f"area      {mesh.area:,.2f}")
    print(f"bounds    {_show(mesh.bounds[0])} to {_show(mesh.bounds[1])}")
    print(f"hash      {mesh.hash}")
    print(f"islands   {mesh.islands:,}")
    for island, area in enumerate(mesh.island_areas[:_ISLANDS_SHOWN]):
        spot = mesh.point_on(island, 0.5, 0.0, 0.0)
        print(f"  {island}: area {area:,.2f}, such as at {_show(spot[1:])}")
    if rest := mesh.island_areas[_ISLANDS_SHOWN:]:
        print(f"  and {len(rest):,} smaller, with area {sum(rest):,.2f} in all")


@app.command()
def path(
    map_file: MapFile,
    queries: Annotated[Path, typer.Option(metavar="FILE", help="JSON lines of `from` and `to`.")],
    reach: Annotated[
        float, typer.Option(min=0.0, help="How far off the mesh an end may be.")
    ] = 2.0,
    as_json: Annotated[bool, typer.Option("--json", help="The output is JSON anyway.")] = False,
) -> None:
    """Find exact shortest paths. Prints a JSON line of `length` and `points` for each query."""
    from hordehost_world.nav import load_map

    ends = _read_queries(queries)
    mesh = load_map(map_file)
    for start, goal in ends:
        print(json.dumps(_answer(mesh, start, goal, reach)))


def _answer(mesh: "NavMesh", start: Point, goal: Point, reach_m: float) -> dict[str, Any]:
    a, b = mesh.nearest(start, reach_m), mesh.nearest(goal, reach_m)
    if a is None or b is None:
        reason = f"'{'to' if a else 'from'}' is more than {reach_m:g} m off the mesh; see --reach"
    elif route := mesh.path(a, b):
        return route._asdict()
    else:
        reason = f"'from' is on island {mesh.island(a)} and 'to' on island {mesh.island(b)}"
    return {"length": None, "points": [], "reason": reason}


def _read_queries(file: Path) -> list[tuple[Point, Point]]:
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{file}: is not UTF-8 text; save it as UTF-8") from error
    if not any(map(str.strip, lines)):
        raise UserError(f"{file}: is empty; write a line like {_QUERY}")
    return [_query(line, f"{file}:{n}") for n, line in enumerate(lines, 1) if line.strip()]


def _query(line: str, place: str) -> tuple[Point, Point]:
    try:
        fields = json.loads(line, parse_int=float)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{place}: each line must be JSON like {_QUERY}: {error}") from error
    if not isinstance(fields, dict):
        raise UserError(f"{place}: each line must be one object like {_QUERY}")
    return _point(fields, "from", place), _point(fields, "to", place)


def _point(fields: dict[str, Any], name: str, place: str) -> Point:
    match fields.get(name):
        case [float(x), float(y), float(z)] if math.isfinite(x + y + z):
            return x, y, z
    raise UserError(f"{place}: '{name}' must be three finite numbers, as in {_QUERY}")


def _show(point: tuple[float, ...]) -> str:
    return "(" + ", ".join(f"{value:.2f}" for value in point) + ")"
