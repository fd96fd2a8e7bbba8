"""Arguments of the form NAME=VALUE."""

import json
from collections.abc import Iterable
from typing import Any

from hordehost_protocol.errors import UserError


def named_values(args: Iterable[str]) -> dict[str, Any]:
    """Each value is read as YAML, and must be one that JSON can hold."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    named = {}
    for name, equals, value in (arg.partition("=") for arg in args):
        try:
            if not equals:
                raise YAMLError
            named[name] = YAML(typ="safe", pure=True).load(value)
            json.dumps(named[name])
        except (YAMLError, TypeError, ValueError):
            raise UserError(f"{name}: write NAME=VALUE, with a value as in YAML") from None
    return named
