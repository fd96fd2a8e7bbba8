"""Declaring and growing arrays of records."""

from collections import namedtuple
from typing import Any

import numpy as np

from hordehost_world.jit import Array


def record(**fields: Any) -> np.dtype[Any]:
    """The type of a row with these fields, each a numpy type or a (type, length)."""
    return np.dtype(list(fields.items()))


def row_type(dtype: np.dtype[Any]) -> Any:
    """A tuple of a record's fields, which default to 0.

    Assigning one to a row is several times as fast as writing the fields one by one.
    """
    fields = dtype.names or ()
    return namedtuple("Fields", fields, defaults=[0] * len(fields))


def with_room_for(array: Array, rows: int) -> Array:
    """The array if it has that many rows, or else a copy with those and some to spare."""
    if rows <= len(array):
        return array
    longer = np.zeros((rows + max(rows // 2, 8), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
