"""Arrays in a checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from hordehost_protocol.errors import UserError
from hordehost_world.jit import Array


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
def _layout(dtype: np.dtype[Any]) -> str:
    return " ".join(f"{name}:{kind}" for name, kind, *_ in dtype.descr)


def pack_array(array: Array) -> tuple[str, memoryview]:
    """A view of the bytes, with the fields' names and types, so that they cannot be misread."""
    return _layout(array.dtype), array.view(np.uint8).data


def unpack_array(packed: tuple[str, bytes], dtype: np.dtype[Any]) -> Array:
    layout, data = packed
    if layout != _layout(dtype):
        raise FormatError(f"the checkpoint has records that this release does not know: {layout}")
    return np.frombuffer(bytearray(data), dtype)
