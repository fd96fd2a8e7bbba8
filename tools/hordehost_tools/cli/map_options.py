"""A scenario's `map` settings as flags, for the commands that take a map file."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from hordehost_tools.cli.options import optional_parameters

MapSettings = dict[str, Any]

FLAGS: dict[str, tuple[Any, str, str]] = {
    "scale": (float, "METRES", "Metres for each of the file's units."),
    "up": (str, "AXIS", "The file's axis that points up: y, z, x, -y, -z or -x."),
    "mirror": (str, "AXIS", "Negate x or z, to change handedness."),
    "baked_radius": (float, "METRES", "The body radius that the mesh was baked for."),
    "step_height": (float, "METRES", "The highest step that joins two pieces of ground."),
    "walkable": (list[str], "NAME", "Read only these objects, regions or layers."),
    "blocking": (list[str], "NAME", "Tiled: layers or objects that are walls."),
    "blocking_property": (str, "NAME", "Tiled: a property that makes a tile or an object a wall."),
    "tile_shapes": (bool, "", "Tiled: tiles' collision shapes are walls."),
    "wall_layers": (list[str], "NAME", "Tiled: limit the property and the shapes to these layers."),
    "disabled_flags": (str, "MASK", "Detour: leave out polygons with any of these flags."),
    "ignore_walls": (bool, "", "Accept a file that looks like a level's model."),
    "collision": (Path, "FILE", "The level's solid geometry."),
    "auto_links": (bool, "", "Find jumps, drops and climbs, within the default limits."),
}


def with_map_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `settings` parameter with the flags, and pass it those that are given."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in FLAGS}
        given = {name: value for name, value in flags.items() if value not in (None, [])}
        for name in {"walkable", "blocking", "wall_layers"} & {*given}:
            given[name] = ",".join(given[name])
        if "collision" in given:  # A scenario would look for it in its own folder.
            given["collision"] = str(given["collision"].absolute())
        command(**arguments, settings=given)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
    parameters = [*own, *optional_parameters({name: _hint(name, *FLAGS[name]) for name in FLAGS})]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _hint(name: str, kind: Any, metavar: str, text: str) -> Any:
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar or None, help=text)
    return Annotated[kind | None, option]
