"""`hordehost nav`: what the server makes of a map."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from hordehost_protocol.errors import UserError, file_errors
from hordehost_tools.cli.map_options import MapSettings, with_map_flags
from hordehost_tools.cli.options import AlwaysJson, AsJson

if TYPE_CHECKING:
    from hordehost_world.nav import NavMesh

app = Typer(help="Inspect a navmesh and find paths on it.", no_args_is_help=True)

Point = tuple[float, float, float]
MapFile = Annotated[str, Argument(metavar="MAP", help="A navmesh file, or a scenario.")]

_ISLANDS_SHOWN = 8
_QUERY = '{"from": [x, y, z], "to": [x, y, z]}'


@app.command()
@with_map_flags
def info(map_file: MapFile, as_json: AsJson = False, *, settings: MapSettings) -> None:
    """Show what was read, and places that cannot be used."""
    from hordehost_tools.maps.inspection import inspect, show

    found = inspect(map_file, settings)
    mesh, facts = found.mesh, found.facts()
    if as_json:
        print(json.dumps(facts))
        return
    scale, islands, before = facts["scale"], mesh.islands, facts["islands_before_joining"]
    print(f"polygons  {facts['polygons']:,}")
    print(f"area      {facts['area']:,.2f}" + f" ({mesh.area:,.2f} square metres)" * (scale != 1))
    print(f"position  ({', '.join(facts['axes'])}) of the file" + f" * {scale:g}" * (scale != 1))
    print(f"bounds    {show(mesh.bounds[0])} to {show(mesh.bounds[1])}")
    print(f"baked for a radius of {mesh.baked_radius_m:g} m")
    print(f"hash      {mesh.hash}")
    print(f"islands   {islands:,}" + f" ({before:,} before joining)" * (before != islands))
    for island, area in enumerate(facts["island_areas"][:_ISLANDS_SHOWN]):
        spot = mesh.point_on(island, 0.5, 0.0, 0.0)
        print(f"  {island}: area {area:,.2f}, such as at {show(spot[1:])}")
    if rest := facts["island_areas"][_ISLANDS_SHOWN:]:
        print(f"  and {len(rest):,} smaller, with area {sum(rest):,.2f} in all")
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in found.link_counts.items())
    print(f"links     {len(mesh.links):,}" + f" ({kinds})" * bool(kinds))
    print(f"points    {', '.join(found.points) or 'none'}")
    for warning in facts["warnings"]:
        print(f"warning: {warning}")


@app.command()
@with_map_flags
def draw(
    map_file: MapFile,
    out: Annotated[
        Path | None, Option("--out", "-o", help="Default: MAP.nav.png, in this folder.")
    ] = None,
    size: Annotated[int, Option(min=200, max=6000, help="Pixels on the long side.")] = 1400,
    as_json: AsJson = False,
    *,
    settings: MapSettings,
) -> None:
    """Draw the map from above, with its islands, links and points."""
    from hordehost_tools.maps import inspection, picture

    out = out or Path(f"{Path(map_file).stem}.nav.png")
    picture.draw(inspection.inspect(map_file, settings), out, size)
    print(json.dumps({"picture": str(out)}) if as_json else f"wrote {out}")


@app.command()
@with_map_flags
def path(
    map_file: MapFile,
    queries: Annotated[Path, Option(metavar="FILE", help="JSON lines of `from` and `to`.")],
    reach: Annotated[
        float, Option(min=0.0, help="How many metres off the mesh an end may be.")
    ] = 2.0,
    as_json: AlwaysJson = False,
    *,
    settings: MapSettings,
) -> None:
    """Find exact shortest paths. Prints a JSON line of `length` and `points` for each query."""
    from hordehost_tools.maps.inspection import inspect

    ends = _read_queries(queries)
    mesh = inspect(map_file, settings).mesh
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
        with file_errors(file):
            lines = file.read_text(encoding="utf-8-sig").split("\n")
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
