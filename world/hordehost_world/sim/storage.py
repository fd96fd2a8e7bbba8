"""Growing arrays, and putting them in a checkpoint."""

from functools import cache
from typing import Any

import numpy as np

from hordehost_protocol.stored import FormatError
from hordehost_world.jit import Array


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


def with_room_for(array: Array, rows: int) -> Array:
    """The array if it has that many rows, or else a copy with those and some to spare."""
    if rows <= len(array):
        return array
    longer = np.zeros((rows + max(rows // 2, 8), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
