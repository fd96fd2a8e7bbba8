"""The bank and its accounting. Every credit that comes or goes is in exactly one decision."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hordehost_director.directors.budget import Budget

_PER_PLAYER = 0.4
_PER_STAGE, _STAGES_MAX, _BY_STAGE_MAX = 1.15, 11, 4.0
_PER_MINUTE, _BY_TIME_MAX = 0.04, 3.0

Note = Callable[..., None]
"""Records a decision, as `EnemySpawner.note` does."""


def income_per_s(base: float, difficulty: float, players: int, stage: int, minutes: float) -> float:
    """It knows nothing of health or of how well the party plays. An empty room earns nothing."""
    by_party = 1 + _PER_PLAYER * (players - 1) if players else 0.0
    by_stage = min(_BY_STAGE_MAX, math.prod([_PER_STAGE] * min(_STAGES_MAX, stage - 1)))
    return base * difficulty * by_party * by_stage * min(_BY_TIME_MAX, 1 + _PER_MINUTE * minutes)


@dataclass
class CreditAccount:
    """Each profile opens a new generation of the bank, which inherits nothing from the last."""

    generation: int = 0
    bank: Budget | None = None
    """None between generations."""
    income: float = 0.0
    overflow: float = 0.0
    """These two have accrued since the last `earn` decision."""

    @property
    def balance(self) -> float:
        return self.bank.balance if self.bank else 0.0

    def open(self, note: Note, now: int, initial: float, ceiling: float, reason: str) -> None:
        assert self.bank is None
        self.generation += 1
        self.bank = Budget(initial, ceiling, 0.0, now)
        self._log(note, "open", reason, initial=initial, ceiling=ceiling)

    def accrue(self, now: int) -> None:
        if self.bank:
            income, overflow = self.bank.accrue(now)
            self.income += income
            self.overflow += overflow

    def record_income(self, note: Note, now: int) -> None:
        """Add the income since the last call, and record it as a decision."""
        self.accrue(now)
        if self.income:
            self._log(note, "earn", "time passed", income=self.income, overflow=self.overflow)
            self.income = self.overflow = 0.0

    def fill(self, note: Note, now: int, reason: str) -> None:
        """Bring the bank up to its ceiling, as income."""
        assert self.bank is not None
        self.record_income(note, now)
        if income := self.bank.ceiling - self.bank.balance:
            self.bank.balance = self.bank.ceiling
            self._log(note, "earn", reason, income=income, overflow=0.0)

    def debit(self, note: Note, now: int, spent: int, reason: str, **inputs: Any) -> None:
        """Pay a group's whole price, which the bank must hold."""
        self.record_income(note, now)
        paid = self.bank is not None and self.bank.spend(spent)
        assert paid
        self._log(note, "purchase", reason, spent=spent, **inputs)

    def refund(self, note: Note, now: int, cost: float, generation: int, **inputs: Any) -> None:
        """Return an unborn member's price, as far as it fits in the bank that paid it."""
        self.record_income(note, now)
        if self.bank and generation == self.generation:
            refunded = cost - self.bank.deposit(cost)
            reason = "it was never born"
            self._log(note, "refund", reason, refunded=refunded, cost=cost, **inputs)
        else:
            self._log(note, "forfeit", "the bank that paid for it is closed", cost=cost, **inputs)

    def close(self, note: Note, now: int, reason: str) -> None:
        if self.bank:
            self.record_income(note, now)
            discarded, self.bank = self.bank.balance, None
            self._log(note, "discard", reason, discarded=discarded)

    def _log(self, note: Note, action: str, reason: str, **inputs: Any) -> None:
        note(action, reason, **inputs, bank=self.balance, generation=self.generation)
