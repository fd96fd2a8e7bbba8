"""What each opportunity leads to: a purchase, a wait, or saving for a dearer group."""

import math
from collections import Counter
from typing import Any, NamedTuple

from hordehost_director.directors.budget import Budget
from hordehost_director.directors.credits.composition import Capacity, Composer, EnemyGroup, Price
from hordehost_director.directors.credits.pressure import Attacker, least_pressed_first
from hordehost_director.directors.credits.pursuer import Pursuer
from hordehost_director.directors.credits.settings import Profile
from hordehost_director.directors.credits.state import Arrival, CreditsBase
from hordehost_director.spawning.orders import Order


class BuyDecision(NamedTuple):
    action: str
    """`purchase`, `wait`, `save` or `cancel_saving`."""
    reason: str
    group: EnemyGroup | None = None


class Buyer:
    """All that it remembers is in the director's state."""

    def __init__(self, director: CreditsBase, pursuer: Pursuer, profile: Profile) -> None:
        self._director, self._spawner, self._profile = director, director.spawner, profile
        self._timeline, self._pursuer = director.timeline, pursuer
        self._composer = Composer(director.settings, profile)

    def take_opportunity(self) -> None:
        director, now = self._director, self._timeline.tick
        account, members = director.state.account, self._pursuer.members()
        account.record_income(director.note, now)
        limit = director.settings.limit(self._profile)
        action, reason, group = self._consider(members, limit)
        inputs: dict[str, Any] = {"population": len(members), "limit": limit}
        if group:
            inputs |= {"mode": group.mode, "members": list(group.members), "cost": group.cost}
        if action == "purchase" and group:
            self._buy(group, members, reason, inputs)
            return
        if director.state.saver.intent:
            inputs["expiry_tick"] = director.state.saver.expiry_tick
        director.note(action, reason, **inputs, bank=account.balance)

    def _consider(self, members: list[Attacker], limit: int) -> BuyDecision:
        director, state = self._director, self._director.state
        assert state.account.bank is not None
        if state.arrival:
            return BuyDecision("wait", f"group {state.arrival.group} is still arriving")
        if (away := director.pipeline.party_away) or not director.world.players.in_play():
            if state.saver.intent and self._timeline.tick >= state.saver.expiry_tick:
                return self._give_up("its time ran out")
            return BuyDecision("wait", "the party is away" if away else "nobody is in play")
        families = Counter(director.settings.family(member.kind) for member in members)
        free = Capacity(limit - len(members), families)
        if state.saver.intent:
            return self._review_saving(state.saver.intent, state.account.bank, free, limit)
        if free.slots <= 0:
            return BuyDecision("wait", "the population is at its limit")
        return self._choose(state.account.bank, free)

    def _choose(self, bank: Budget, free: Capacity) -> BuyDecision:
        saver, stream = self._director.state.saver, self._spawner.state.stream
        mode = self._composer.draw_mode(stream)
        expiry_tick = bank.tick + self._timeline.ticks(self._profile.saving_lifetime)
        if not saver.owes_ordinary_pass and stream.random() < self._profile.saving_chance:
            price = Price(bank.spendable, self._within_reach(bank, expiry_tick))
            if group := self._composer.compose(mode, price, free, stream):
                saver.intent, saver.expiry_tick = group, expiry_tick
                reason = "it costs more than the bank, and is within reach"
                return BuyDecision("save", reason, group)
        saver.owes_ordinary_pass = False
        if group := self._composer.compose(mode, Price(-math.inf, bank.spendable), free, stream):
            return BuyDecision("purchase", "it is affordable and fits", group)
        return BuyDecision("wait", f"no {mode} group is affordable and fits")

    def _review_saving(
        self, group: EnemyGroup, bank: Budget, free: Capacity, limit: int
    ) -> BuyDecision:
        saver, obstacle = self._director.state.saver, self._composer.obstacle(group.members, free)
        if group.cost > bank.spendable:
            obstacle = obstacle or f"it costs {group.cost}, and the bank has {bank.balance:.2f}"
        if bank.tick <= saver.expiry_tick and not obstacle:
            saver.intent = None
            return BuyDecision("purchase", "it was saved for", group)
        if bank.tick >= saver.expiry_tick:
            return self._give_up("its time ran out")
        if len(group.members) > limit:
            return self._give_up("it is larger than the population limit")
        if group.cost > self._within_reach(bank, saver.expiry_tick):
            return self._give_up("it is no longer within reach")
        return BuyDecision("wait", f"saving: {obstacle}", group)

    def _give_up(self, reason: str) -> BuyDecision:
        saver = self._director.state.saver
        group, saver.intent, saver.owes_ordinary_pass = saver.intent, None, True
        return BuyDecision("cancel_saving", reason, group)

    def _within_reach(self, bank: Budget, expiry_tick: int) -> float:
        """What the bank will hold at the last opportunity before an expiry."""
        interval = self._timeline.ticks(self._profile.interval)
        ticks = (expiry_tick - bank.tick) // interval * interval
        return min(bank.ceiling, bank.spendable + bank.rate * ticks)

    def _buy(
        self, group: EnemyGroup, members: list[Attacker], reason: str, inputs: dict[str, Any]
    ) -> None:
        """The debit and the reservation of every member are one step."""
        director, state, stream = self._director, self._director.state, self._spawner.state.stream
        now, settings = self._timeline.tick, director.settings
        state.kept.groups = number = state.kept.groups + 1
        pressure = self._pursuer.pressure(members)
        anchors = least_pressed_first(pressure, stream)
        by_drop = len(group.members) > 1 and stream.random() < self._profile.drop_chance
        shown = {str(seat): round(value, 2) for seat, value in pressure.items()}
        inputs |= {"group": number, "anchor": anchors[0], "pressure": shown, "by_drop": by_drop}
        state.account.debit(director.note, now, group.cost, reason, **inputs)
        expiry_tick = now + self._timeline.ticks(settings.pending_lifetime)
        region = self._spawner.world.players.in_play()[anchors[0]]
        generation = state.account.generation
        state.arrival = Arrival(number, generation, expiry_tick, anchors, region, by_drop)
        for kind in group.members:
            cost = float(settings.cards[kind].cost)
            self._spawner.reserve(Order(kind, state.progress.stage, group=number, cost=cost))
