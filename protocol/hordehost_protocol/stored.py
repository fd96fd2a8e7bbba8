"""Reading what another release may have stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from hordehost_protocol.errors import UserError

_T = TypeVar("_T")


class FormatError(UserError):
    """Stored data in a format that this release does not know."""


def require_format(what: str, found: object, known: int) -> None:
    if found != known:
        raise FormatError(f"the {what} has format {found}; this release reads format {known}")


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turn whatever damaged bytes make a reader raise into a `FormatError`."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise FormatError(f"the {what} is damaged: {error!r:.200}") from None


@cache
def _adapter(cls: Any) -> TypeAdapter[Any]:
    return TypeAdapter(cls)


def saved(state: Any) -> Any:
    """JSON mode writes an int in a float field as a float, as it would be after a restore."""
    return _adapter(state.__class__).dump_python(state, mode="json")


def restored(cls: type[_T], data: Any) -> _T:
    state: _T = _adapter(cls).validate_python(data)  # type: ignore[arg-type]
    return state
