"""Options that several commands share."""

import json
import re
from collections.abc import Mapping
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from hordehost_protocol.errors import UserError

if TYPE_CHECKING:
    from hordehost_server.config.settings import HostSettings


def _bounded(value: float | None) -> float | None:
    if value is not None and value > 1e7:
        raise BadParameter("should be a number of seconds up to ten million")
    return value


def duration(help_text: str) -> Any:
    """An option that takes seconds."""
    return Option(min=0, callback=_bounded, help=help_text)


AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
AlwaysJson = Annotated[bool, Option("--json", help="The output is JSON anyway.")]
ScenarioName = Annotated[str, Argument(help="A scenario file or a built-in name.")]
RoomOptions = Annotated[
    list[str] | None,
    Option("--option", metavar="NAME=VALUE", help="Choose one of the scenario's options."),
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Change a setting, as in players.health=200."),
]
MapOverride = Annotated[
    Path | None,
    Option("--map", help="Play on this navmesh, with all places moved to its largest island."),
]
StoreUrl = Annotated[
    str | None,
    Option(
        metavar="URL",
        show_default=False,  # It may be the one in a settings file, with its password.
        help="sqlite:///PATH or redis://... Default: a file that this user's hosts share.",
    ),
]
ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", help="A host's settings, in YAML.")
]


def optional_parameters(hints: Mapping[str, Any]) -> list[Parameter]:
    """For a command whose signature is made as it runs."""
    kind = Parameter.KEYWORD_ONLY
    return [Parameter(name, kind, default=None, annotation=hint) for name, hint in hints.items()]


def host_settings(config: Path | None = None, **flags: Any) -> "HostSettings":
    """The settings named, or all, as a host would find them. A flag not given is None."""
    from hordehost_server.config.loading import FIELDS, load_settings

    return load_settings(flags, config, only=flags or FIELDS)


def show(figures: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(figures))
        return
    width = max(map(len, figures), default=0)
    for name, value in figures.items():
        if value not in ({}, []):
            print(f"{name.replace('_', ' '):{width}}  {value}")


def room_options(texts: list[str] | None) -> dict[str, Any]:
    return dict(map(_option, texts or ()))


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"--option {text}: write NAME=VALUE, such as difficulty=hard")
    is_word = not re.fullmatch(r"true|false|0|-?[1-9][0-9]{0,19}", value)
    return name, value if is_word else json.loads(value)
