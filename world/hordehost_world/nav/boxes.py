"""The boxes of solid objects, as rows of a ground's `doors`."""

from collections.abc import Collection, Mapping

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav.ground import DOOR, Ground

_BOX_FIELDS = ["x", "z", "low_m", "high_m", "sin", "cos", "half_x_m", "half_z_m"]


def box_row(object_id: int, box: Mapping[str, float]) -> bytes:
    """For what `Solid.box_at` gives."""
    row = np.zeros(1, DOOR)
    row[_BOX_FIELDS] = tuple(box[field] for field in _BOX_FIELDS)
    row["object"], row["shut"], row["either"] = object_id, True, -1
    return row.tobytes()


def doors_and_boxes(ground: Ground, rows: Collection[bytes]) -> Array:
    """For a ground that has no boxes. There must be a door or a box."""
    doors = np.frombuffer(bytearray().join([ground.doors.tobytes(), *rows]), DOOR)
    doors[-1]["boxes"], doors[-1]["has_obstacles"] = len(rows), True
    return doors


def with_boxes(ground: Ground, rows: Collection[bytes]) -> Ground:
    doors = doors_and_boxes(ground, rows)
    doors.setflags(write=False)
    return ground._replace(doors=doors)
