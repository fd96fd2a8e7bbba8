"""The scenarios and kinds that come with the package."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from hordehost_director.scenario.document import Document

_HERE = Path(__file__).parent


def builtin_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_HERE / "builtin").glob("*.yaml"))}


@cache
def builtin_kinds() -> Mapping[str, Any]:
    kinds: dict[str, Any] = Document(_HERE / "kinds.yaml").data
    return kinds


def starter() -> str:
    """The text of a commented scenario to start from."""
    return (_HERE / "starter.yaml").read_text(encoding="utf-8")
