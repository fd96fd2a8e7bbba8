"""Finds flat shapes by place, while more are being added. Shapely's own tree cannot grow."""

from typing import Any

import numpy as np


class ShapeIndex:
    def __init__(self) -> None:
        self._shapes: list[Any] = []
        self._bounds = np.empty((4, 64))

    def add(self, shape: Any) -> None:
        """Shapes are numbered from 0."""
        if (count := len(self._shapes)) == self._bounds.shape[1]:
            self._bounds = np.tile(self._bounds, 2)
        self._bounds[:, count] = shape.bounds
        self._shapes.append(shape)

    def near(self, shape: Any, reach_m: float = 0.0) -> list[int]:
        """The numbers of those that are within reach of a shape."""
        low_x, low_z, high_x, high_z = self._bounds[:, : len(self._shapes)]
        x0, z0, x1, z1 = shape.bounds
        apart_m = np.maximum.reduce([low_x - x1, low_z - z1, x0 - high_x, z0 - high_z])
        numbers: list[int] = np.flatnonzero(apart_m <= reach_m).tolist()
        return [number for number in numbers if self._shapes[number].dwithin(shape, reach_m)]
