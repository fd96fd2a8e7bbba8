"""A capped balance that grows with time. Directors pay for enemies from one."""

from dataclasses import dataclass

SLACK = 1e-9
"""Income is added in steps, so a balance can fall short of a price by a rounding error."""


@dataclass
class Budget:
    """It earns `rate` a tick. It is brought up to date when asked, so its owner can sleep.

    Call `accrue` before reading `balance` or changing `rate` or `ceiling`.
    """

    balance: float = 0.0
    ceiling: float = 0.0
    rate: float = 0.0
    tick: int = 0
    """Income has been counted up to this tick."""

    def accrue(self, now: int) -> tuple[float, float]:
        """Add the income since the last call. Returns it, and how much of it overflowed."""
        income = self.rate * (now - self.tick)
        self.tick = now
        return income, self.deposit(income)

    def deposit(self, amount: float) -> float:
        """Returns what did not fit under the ceiling."""
        total = self.balance + amount
        self.balance = min(total, self.ceiling)
        return total - self.balance

    @property
    def spendable(self) -> float:
        """The highest price that it can pay."""
        return self.balance + SLACK

    def spend(self, cost: float) -> bool:
        """Pay all of a price, or nothing."""
        if cost > self.spendable:
            return False
        self.balance = max(0.0, self.balance - cost)
        return True
