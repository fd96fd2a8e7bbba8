"""The options that a client asks of a room."""

from collections.abc import Mapping
from typing import Any

from hordehost_director.core.errors import Refusal
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.options import check_options
from hordehost_server.room.peer import Rejection


def require_valid(scenario: Scenario, wanted: Mapping[str, Any] | None) -> None:
    try:
        check_options(scenario.options, wanted or {})
    except Refusal as refusal:
        raise Rejection("bad_options", str(refusal)) from None


def satisfy(options: Mapping[str, Any], wanted: Mapping[str, Any] | None) -> bool:
    """A room's options have each value that is wanted."""
    return (wanted or {}).items() <= options.items()
