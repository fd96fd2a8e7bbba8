"""The box of a solid object at a tick. Hosts and clients work it out alike, bit for bit."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hordehost_protocol.wire.units import ANGLE_STEPS


class Solid(NamedTuple):
    """An object as its latest `object_moved` has it, in metres. The yaw is in an angle's steps."""

    size: Sequence[float]
    yaw: int
    start: Sequence[float]
    position: Sequence[float]
    from_tick: int = 0
    arrives_tick: int = 0

    def box_at(self, tick: int) -> dict[str, float]:
        x, y, z = self.position
        if tick < self.arrives_tick:
            share = max(tick - self.from_tick, 0) / max(self.arrives_tick - self.from_tick, 1)
            x, y, z = (a + share * (b - a) for a, b in zip(self.start, self.position, strict=True))
        (width, height, depth), (sin, cos) = self.size, _sin_cos(self.yaw)
        place = {"x": x, "z": z, "low_m": y, "high_m": y + height, "sin": sin, "cos": cos}
        return place | {"half_x_m": width / 2, "half_z_m": depth / 2}


@lru_cache(maxsize=1024)
def _sin_cos(yaw: int) -> tuple[float, float]:
    """By their series, since platforms differ in the last digit of their own."""
    angle = (yaw if 2 * yaw < ANGLE_STEPS else yaw - ANGLE_STEPS) * math.tau / ANGLE_STEPS
    sin, cos, term = 0.0, 0.0, 1.0
    for power in range(1, 30, 2):
        cos, term = cos + term, term * angle / power
        sin, term = sin + term, -term * angle / (power + 1)
    return sin, cos
