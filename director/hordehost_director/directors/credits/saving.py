"""What one opportunity leads to: a purchase, a wait, or saving for a dearer group."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hordehost_director.core.rng import Stream
from hordehost_director.directors.budget import Budget
from hordehost_director.directors.credits.composition import Capacity, Composer, EnemyGroup, Price


class SavingTerms(NamedTuple):
    """A profile's rules for saving, and its population limit."""

    chance: float
    lifetime_ticks: int
    interval_ticks: int
    limit: int


class BuyDecision(NamedTuple):
    action: str
    """`purchase`, `wait`, `save` or `cancel_saving`."""
    reason: str
    group: EnemyGroup | None = None


@dataclass
class Saver:
    """It holds at most one intent, which owns neither credits nor slots."""

    intent: EnemyGroup | None = None
    expiry_tick: int = 0
    owes_ordinary_pass: bool = False
    """An intent was given up, and no ordinary selection has been made since."""

    def consider(
        self,
        bank: Budget,
        free: Capacity,
        terms: SavingTerms,
        composer: Composer,
        stream: Stream,
    ) -> BuyDecision:
        """Take one opportunity, at the bank's tick. The caller pays for a purchase."""
        if self.intent:
            return self._review(
                self.intent, bank, terms, composer.obstacle(self.intent.members, free)
            )
        if free.slots <= 0:
            return BuyDecision("wait", "the population is at its limit")
        mode, expiry_tick = composer.draw_mode(stream), bank.tick + terms.lifetime_ticks
        if not self.owes_ordinary_pass and stream.random() < terms.chance:
            price = Price(bank.spendable, _within_reach(bank, expiry_tick, terms))
            if group := composer.compose(mode, price, free, stream):
                self.intent, self.expiry_tick = group, expiry_tick
                return BuyDecision(
                    "save", "it costs more than the bank, and is within reach", group
                )
        self.owes_ordinary_pass = False
        if group := composer.compose(mode, Price(-math.inf, bank.spendable), free, stream):
            return BuyDecision("purchase", "it is affordable and fits", group)
        return BuyDecision("wait", f"no {mode} group is affordable and fits")

    def skip(self, now: int, reason: str) -> BuyDecision:
        """Let an opportunity pass. An intent's time runs all the same."""
        if self.intent and now >= self.expiry_tick:
            return self._give_up("its time ran out")
        return BuyDecision("wait", reason)

    def _give_up(self, reason: str) -> BuyDecision:
        group, self.intent, self.owes_ordinary_pass = self.intent, None, True
        return BuyDecision("cancel_saving", reason, group)

    def _review(
        self, group: EnemyGroup, bank: Budget, terms: SavingTerms, obstacle: str | None
    ) -> BuyDecision:
        if group.cost > bank.spendable:
            obstacle = obstacle or f"it costs {group.cost}, and the bank has {bank.balance:.2f}"
        if bank.tick <= self.expiry_tick and not obstacle:
            self.intent = None
            return BuyDecision("purchase", "it was saved for", group)
        if bank.tick >= self.expiry_tick:
            return self._give_up("its time ran out")
        if len(group.members) > terms.limit:
            return self._give_up("it is larger than the population limit")
        if group.cost > _within_reach(bank, self.expiry_tick, terms):
            return self._give_up("it is no longer within reach")
        return BuyDecision("wait", f"saving: {obstacle}", group)


def _within_reach(bank: Budget, expiry_tick: int, terms: SavingTerms) -> float:
    """What the bank will hold at the last opportunity before an expiry."""
    ticks = (expiry_tick - bank.tick) // terms.interval_ticks * terms.interval_ticks
    return min(bank.ceiling, bank.spendable + bank.rate * ticks)
