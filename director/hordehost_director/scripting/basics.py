"""Points and dice, in arithmetic that gives the same bits on every host."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, TypeVar

from hordehost_director.core.rng import Stream
from hordehost_protocol.errors import choices
from hordehost_world.deterministic_math import direction

_T = TypeVar("_T")
COORDINATE_MAX_M = 100_000


class Vec(NamedTuple):
    """A point in metres, with y up."""

    x: float
    y: float
    z: float

    def distance_to(self, other: Sequence[float]) -> float:
        """In a straight line."""
        dx, dy, dz = other[0] - self.x, other[1] - self.y, other[2] - self.z
        return math.sqrt(dx * dx + dy * dy + dz * dz)

    def toward(self, yaw: float, metres: float) -> "Vec":
        """The point that far along a heading in degrees: 0 is +z, and 90 is +x."""
        dx, dz = direction(number("yaw", yaw, -1e9, 1e9) / 360)
        return Vec(self.x + dx * metres, self.y, self.z + dz * metres)


class Dice:
    """The match's random stream for the rules. It is seeded by the room, and checkpointed."""

    __slots__ = ("_stream",)

    def __init__(self, stream: Stream) -> None:
        self._stream = stream

    def chance(self, probability: float) -> bool:
        """True with that probability, from 0 to 1."""
        return self._stream.random() < probability

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """From `low` up to `high`."""
        return low + self._stream.random() * (high - low)

    def randint(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        if high < low:
            raise ValueError(f"there is no number from {low} to {high}")
        return low + self._stream.below(high - low + 1)

    def choice(self, items: Sequence[_T]) -> _T:
        """One item of a list."""
        if not items:
            raise ValueError("there is nothing to choose from")
        return items[self._stream.below(len(items))]

    def weighted(self, weights: Mapping[_T, float]) -> _T:
        """One key, in proportion to its value."""
        if not weights or min(weights.values()) < 0 or max(weights.values()) <= 0:
            raise ValueError("weights cannot be negative, and one must be above 0")
        return self._stream.pick(weights.items())


def number(what: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"{what} should be a number from {low:g} to {high:g}, not {value!r:.40}")
    return float(value)


def point(value: Sequence[float]) -> Vec:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError(f"a position should be three numbers, (x, y, z), not {value!r:.60}")
    return Vec(*(number("a coordinate", v, -COORDINATE_MAX_M, COORDINATE_MAX_M) for v in value))


def known(what: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        raise ValueError(f"no {what} is called {name!r:.80}; {choices(name, names)}")
    return name
