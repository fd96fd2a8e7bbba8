"""Dataclasses and models to plain data and back. A field that was not stored takes its default."""

from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from hordehost_protocol.stored.formats import unknown_field

_T = TypeVar("_T")
_UNKNOWN = ("unexpected_keyword_argument", "extra_forbidden")


@cache
def _adapter(cls: Any) -> TypeAdapter[Any]:
    return TypeAdapter(cls)


def saved(value: Any) -> Any:
    """JSON mode writes an int in a float field as a float, as it would be after a restore."""
    return _adapter(value.__class__).serializer.to_python(value, mode="json", by_alias=True)


def restored(cls: type[_T], data: Any, unknown: Literal["forbid", "ignore"] = "forbid") -> _T:
    try:
        value: _T = _adapter(cls).validate_python(data, extra=unknown)  # type: ignore[arg-type]
    except ValidationError as error:
        if (first := error.errors(include_input=False)[0])["type"] in _UNKNOWN:
            raise unknown_field(".".join(map(str, first["loc"]))) from None
        raise
    return value
