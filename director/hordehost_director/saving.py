"""Dataclasses to plain data and back, so that a new field is checkpointed without further work."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

_T = TypeVar("_T")


@cache
def _adapter(cls: Any) -> TypeAdapter[Any]:
    return TypeAdapter(cls)


def saved(state: Any) -> Any:
    """JSON mode writes an int in a float field as a float, as it would be after a restore."""
    return _adapter(state.__class__).dump_python(state, mode="json")


def restored(cls: type[_T], data: Any) -> _T:
    state: _T = _adapter(cls).validate_python(data)  # type: ignore[arg-type]
    return state
