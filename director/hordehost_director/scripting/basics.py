"""Points and dice, in arithmetic that gives the same bits on every host."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple, TypeVar

from hordehost_director.core.rng import Stream
from hordehost_director.scripting.arguments import (
    POSITION,
    Direction,
    Position,
    Weights,
    between,
    check_of,
    checked,
    checks_arguments,
)
from hordehost_world.deterministic_math import direction

_T = TypeVar("_T")
_NUMBER = check_of(float)


class Vec(NamedTuple):
    """A point in metres, with y up. `+`, `-`, and `*` by a number work as on vectors."""

    x: float
    y: float
    z: float

    def __add__(self, other: Position) -> "Vec":
        x, y, z = other if type(other) is Vec else POSITION("what is added to a Vec", other)
        return Vec(self.x + x, self.y + y, self.z + z)

    def __radd__(self, other: tuple[float, ...]) -> "Vec":
        # `a_list += vec` comes here too, and is left to the list.
        return self + other if isinstance(other, tuple) else NotImplemented

    def __sub__(self, other: Position) -> "Vec":
        x, y, z = other if type(other) is Vec else POSITION("what is taken from a Vec", other)
        return Vec(self.x - x, self.y - y, self.z - z)

    def __rsub__(self, other: Position) -> "Vec":
        return Vec(*POSITION("what a Vec is taken from", other)) - self

    def __mul__(self, factor: float) -> "Vec":  # type: ignore[override]
        factor = _NUMBER("what a Vec is multiplied by", factor)
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    def __rmul__(self, factor: float) -> "Vec":  # type: ignore[override]
        return self * factor

    def __neg__(self) -> "Vec":
        return self * -1

    def distance_to(self, other: Position) -> float:
        """In a straight line."""
        # Rules call this in their inner loops, where `checked` would make it six times as slow.
        x, y, z = other if type(other) is Vec else POSITION("other", other)
        dx, dy, dz = x - self.x, y - self.y, z - self.z
        return math.sqrt(dx * dx + dy * dy + dz * dz)

    @checked
    def toward(self, yaw: Annotated[float, between(-1e9, 1e9)], metres: float) -> "Vec":
        """The point that far along a heading in degrees: 0 is +z, and 90 is +x."""
        dx, dz = direction(yaw / 360)
        return Vec(self.x + dx * metres, self.y, self.z + dz * metres)

    @checked
    def direction_to(self, other: Position) -> "Vec":
        """It is 1 long, or 0 if the two are the same."""
        (x, y, z), metres = other, self.distance_to(other) or math.inf
        return Vec((x - self.x) / metres, (y - self.y) / metres, (z - self.z) / metres)

    @checked
    def along(self, direction: Direction, metres: float) -> "Vec":
        """The point that far in a direction of any length."""
        dx, dy, dz = Vec(0.0, 0.0, 0.0).direction_to(direction)
        return Vec(self.x + dx * metres, self.y + dy * metres, self.z + dz * metres)


@checks_arguments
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
        if len(items) == 0:
            raise ValueError("there is nothing to choose from")
        return items[self._stream.below(len(items))]

    def weighted(self, weights: Weights[_T]) -> _T:
        """One key, in proportion to its value."""
        if not any(weights.values()):
            raise ValueError("one of the weights must be above 0")
        return self._stream.pick(weights.items())
