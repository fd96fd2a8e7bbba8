"""Random streams whose whole state is two integers."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

from hordehost_world.deterministic_math import roll

_T = TypeVar("_T")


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
        """One of at least one (choice, weight), by weight. If all weights are 0, the last."""
        entries = list(entries)
        total = 0.0
        for _, weight in entries:  # `sum` rounds differently from one Python to the next.
            total += weight
        left = self.random() * total
        for choice, weight in entries:
            if left < weight:
                return choice
            left -= weight
        return entries[-1][0]

    def fork(self) -> int:
        """A seed for a kernel that draws for itself."""
        return self.below(2**53)
