"""How to read a map file: what the file itself does not say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hordehost_world.jit import Array

Up = Literal["y", "z", "x", "-y", "-z", "-x"]
Mirror = Literal["x", "z"]

_TURNS: dict[Up, tuple[str, str, str]] = {
    "y": ("x", "y", "z"),
    "z": ("x", "z", "-y"),
    "x": ("-y", "x", "z"),
    "-y": ("x", "-y", "-z"),
    "-z": ("x", "-z", "y"),
    "-x": ("y", "-x", "z"),
}
"""The rotation that brings each axis up. None of them changes handedness."""


@dataclass(frozen=True)
class MapOptions:
    """A scenario's `map` settings. None leaves the choice to the file's format."""

    scale: float | None = None
    up: Up | None = None
    mirror: Mirror | None = None
    baked_radius: float | None = None
    step_height: float | None = None
    walkable: Sequence[str] = ()
    blocking: Sequence[str] = ()
    blocking_property: str | None = None
    tile_shapes: bool = False
    wall_layers: Sequence[str] = ()
    disabled_flags: int | None = None
    ignore_walls: bool = False

    @property
    def axes(self) -> list[str]:
        """The file's axes that become x, y and z, each with its sign."""
        return [
            f"-{source}".removeprefix("--") if axis == self.mirror else source
            for axis, source in zip("xyz", _TURNS[self.up or "y"], strict=True)
        ]

    def to_world(self, points: Array) -> Array:
        """A file's points in metres, with y up."""
        columns = ["xyz".index(axis[-1]) for axis in self.axes]
        signs = np.array([-1.0 if axis[0] == "-" else 1.0 for axis in self.axes])
        # Adding zero clears the sign of -0.0, which would change the mesh's hash.
        world: Array = points.reshape(-1, 3)[:, columns] * signs * (self.scale or 1.0) + 0.0
        return world
