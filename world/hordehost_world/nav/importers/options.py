"""How to read a map file: what the file itself does not say."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hordehost_world.jit import Array

Up = Literal["y", "z", "-z"]
Mirror = Literal["x", "z"]

_TURNS: dict[Up, list[list[int]]] = {
    "y": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "z": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "-z": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
}


@dataclass(frozen=True)
class MapOptions:
    """A scenario's `map` settings. None leaves the choice to the file's format."""

    scale: float | None = None
    up: Up | None = None
    mirror: Mirror | None = None
    baked_radius: float | None = None

    def to_world(self, points: Array) -> Array:
        """A file's points in metres, with y up."""
        signs = [-1 if axis == self.mirror else 1 for axis in "xyz"]
        turned = np.reshape(points, (-1, 3)) @ np.transpose(_TURNS[self.up or "y"])
        # Adding zero clears the sign of -0.0, which would change the mesh's hash.
        world: Array = turned * signs * (self.scale or 1.0) + 0.0
        return world
