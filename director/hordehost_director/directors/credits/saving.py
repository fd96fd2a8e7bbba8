"""What one opportunity leads to: a purchase, a wait, or saving for a dearer group."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hordehost_director.budget import Budget
from hordehost_director.chance import Stream
from hordehost_director.directors.credits.composition import Composer, Group, Price, Room


class Terms(NamedTuple):
    """A profile's rules for saving, and its population limit."""

    chance: float
    lifetime_ticks: int
    interval_ticks: int
    limit: int


class Verdict(NamedTuple):
    action: str
    """`purchase`, `wait`, `save` or `cancel_saving`."""
    reason: str
    group: Group | None = None


@dataclass
class Saver:
    """It holds at most one intent, which owns neither credits nor slots."""

    intent: Group | None = None
    expiry_tick: int = 0
    owes_ordinary_pass: bool = False
    """An intent was given up, and no ordinary selection has been made since."""

    def consider(
        self, bank: Budget, room: Room, terms: Terms, composer: Composer, stream: Stream
    ) -> Verdict:
        """Take one opportunity, at the bank's tick. The caller pays for a purchase."""
        if self.intent:
            return self._review(
                self.intent, bank, terms, composer.obstacle(self.intent.members, room)
            )
        if room.slots <= 0:
            return Verdict("wait", "the population is at its limit")
        mode, expiry_tick = composer.draw_mode(stream), bank.tick + terms.lifetime_ticks
        if not self.owes_ordinary_pass and stream.random() < terms.chance:
            price = Price(bank.spendable, _within_reach(bank, expiry_tick, terms))
            if group := composer.compose(mode, price, room, stream):
                self.intent, self.expiry_tick = group, expiry_tick
                return Verdict("save", "it costs more than the bank, and is within reach", group)
        self.owes_ordinary_pass = False
        if group := composer.compose(mode, Price(-math.inf, bank.spendable), room, stream):
            return Verdict("purchase", "it is affordable and fits", group)
        return Verdict("wait", f"no {mode} group is affordable and fits")

    def sit_out(self, now: int, reason: str) -> Verdict:
        """Let an opportunity pass. An intent's time runs all the same."""
        if self.intent and now >= self.expiry_tick:
            return self._give_up("its time ran out")
        return Verdict("wait", reason)

    def _give_up(self, reason: str) -> Verdict:
        group, self.intent, self.owes_ordinary_pass = self.intent, None, True
        return Verdict("cancel_saving", reason, group)

    def _review(self, group: Group, bank: Budget, terms: Terms, obstacle: str | None) -> Verdict:
        if group.cost > bank.spendable:
            obstacle = obstacle or f"it costs {group.cost}, and the bank has {bank.balance:.2f}"
        if bank.tick <= self.expiry_tick and not obstacle:
            self.intent = None
            return Verdict("purchase", "it was saved for", group)
        if bank.tick >= self.expiry_tick:
            return self._give_up("its time ran out")
        if len(group.members) > terms.limit:
            return self._give_up("it is larger than the population limit")
        if group.cost > _within_reach(bank, self.expiry_tick, terms):
            return self._give_up("it is no longer within reach")
        return Verdict("wait", f"saving: {obstacle}", group)


def _within_reach(bank: Budget, expiry_tick: int, terms: Terms) -> float:
    """What the bank will hold at the last opportunity before an expiry."""
    ticks = (expiry_tick - bank.tick) // terms.interval_ticks * terms.interval_ticks
    return min(bank.ceiling, bank.spendable + bank.rate * ticks)
