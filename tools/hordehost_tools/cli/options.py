"""Options that several commands share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hordehost_protocol.errors import UserError

if TYPE_CHECKING:
    from hordehost_server.settings import HostSettings


def _bounded(value: float | None) -> float | None:
    if value is not None and value > 1e7:
        raise typer.BadParameter("should be a number of seconds up to ten million")
    return value


def seconds_option(help_text: str) -> Any:
    return typer.Option(min=0, callback=_bounded, help=help_text)


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
ScenarioName = Annotated[str, typer.Argument(help="A scenario file or a built-in name.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a setting, as in players.health=200."),
]
MapOverride = Annotated[
    Path | None,
    typer.Option(
        "--map", help="Play on this navmesh, with all places moved to its largest island."
    ),
]
StoreUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="sqlite:///PATH or redis://... Default: a file that this user's hosts share.",
    ),
]


def host_settings(**given: Any) -> "HostSettings":
    """Flags beat the environment. A flag that was not given is None."""
    from pydantic import ValidationError
    from pydantic_settings import SettingsError

    from hordehost_server.settings import HostSettings

    try:
        return HostSettings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = (f"{str(e['loc'][0]).replace('_', '-')}: {e['msg']}" for e in error.errors())
        raise UserError("; ".join(faults)) from None
    except SettingsError as error:
        raise UserError(str(error)) from None


def show(figures: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(figures))
        return
    width = max(map(len, figures))
    for name, value in figures.items():
        if value not in ({}, []):
            print(f"{name.replace('_', ' '):{width}}  {value}")
