"""Random streams whose whole state is two integers."""

import hashlib
from dataclasses import dataclass
from typing import Self

from hordehost_world.exact import roll


@dataclass
class Stream:
    seed: int = 0
    drawn: int = 0

    @classmethod
    def named(cls, seed: int, name: str) -> Self:
        """Each user of chance has its own stream, so that adding one leaves the others alone."""
        digest = hashlib.sha256(f"{seed}/{name}".encode()).digest()
        return cls(int.from_bytes(digest[:7], "little"))

    def random(self) -> float:
        """In [0, 1)."""
        self.drawn += 1
        return roll(self.seed, self.drawn)

    def below(self, count: int) -> int:
        return int(self.random() * count)

    def fork(self) -> int:
        """A seed for a kernel that draws for itself."""
        return self.below(2**53)
