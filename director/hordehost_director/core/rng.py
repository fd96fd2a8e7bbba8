"""Random streams whose whole state is two integers."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

from hordehost_world.deterministic_math import roll

_T = TypeVar("_T")


def weighted(entries: Iterable[tuple[_T, float]], share: float) -> _T:
    """The choice that a roll in [0, 1) lands on, among at least one (choice, weight).

    A roll that lands on none, as when all weights are 0, gives the last.
    """
    entries = list(entries)
    total = 0.0
    for _, weight in entries:  # `sum` rounds differently from one Python to the next.
        total += weight
    left = share * total
    for choice, weight in entries:
        if left < weight:
            return choice
        left -= weight
    return entries[-1][0]


@dataclass
class Stream:
    seed: int = 0
    drawn: int = 0

    @classmethod
    def named(cls, seed: int, name: str) -> Self:
        """Each consumer has its own stream, so that adding one leaves the others alone."""
        digest = hashlib.sha256(f"{seed}/{name}".encode()).digest()
        return cls(int.from_bytes(digest[:7], "little"))

    def random(self) -> float:
        """In [0, 1)."""
        self.drawn += 1
        return roll(self.seed, self.drawn)

    def below(self, count: int) -> int:
        return int(self.random() * count)

    def pick(self, entries: Iterable[tuple[_T, float]]) -> _T:
        """One of at least one (choice, weight), in proportion to its weight."""
        return weighted(entries, self.random())

    def fork(self) -> int:
        """A seed for a kernel that draws for itself."""
        return self.below(2**53)
