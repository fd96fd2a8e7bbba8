"""Growing an array."""

import numpy as np

from hordehost_world.jit import Array


def with_room_for(array: Array, rows: int) -> Array:
    """The array if it has that many rows, or else a copy with those and some to spare."""
    if rows <= len(array):
        return array
    longer = np.zeros((rows + max(rows // 2, 8), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
