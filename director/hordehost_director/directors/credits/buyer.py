"""Takes each opportunity to buy, and turns a purchase into orders."""

from collections import Counter
from typing import Any

from hordehost_director.directors.credits.composition import Capacity, Composer, EnemyGroup
from hordehost_director.directors.credits.members import all_members
from hordehost_director.directors.credits.pressure import Member, least_pressed_first
from hordehost_director.directors.credits.pursuer import Pursuer
from hordehost_director.directors.credits.saving import BuyDecision, SavingTerms
from hordehost_director.directors.credits.settings import Profile
from hordehost_director.directors.credits.state import Arrival, CreditsBase
from hordehost_director.spawning.orders import Order


class Buyer:
    """All that it remembers is in the director's state."""

    def __init__(self, director: CreditsBase, pursuer: Pursuer, profile: Profile) -> None:
        self._director, self._spawner, self._profile = director, director.spawner, profile
        self._timeline, self._pursuer = director.timeline, pursuer
        self._composer = Composer(director.settings, profile)

    def take_opportunity(self) -> None:
        director, now = self._director, self._timeline.tick
        account, members = director.state.account, all_members(director)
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

    def _consider(self, members: list[Member], limit: int) -> BuyDecision:
        state, profile, ticks = self._director.state, self._profile, self._timeline.ticks
        assert state.account.bank is not None
        if state.arrival:
            return BuyDecision("wait", f"group {state.arrival.group} is still arriving")
        if self._director.pipeline.party_away:
            return state.saver.skip(self._timeline.tick, "the party is away")
        if not self._spawner.world.players.in_play():
            return state.saver.skip(self._timeline.tick, "nobody is in play")
        families = Counter(self._director.settings.family(member.kind) for member in members)
        free = Capacity(limit - len(members), families)
        lifetime, interval = ticks(profile.saving_lifetime), ticks(profile.interval)
        terms = SavingTerms(profile.saving_chance, lifetime, interval, limit)
        stream = self._spawner.state.stream
        return state.saver.consider(state.account.bank, free, terms, self._composer, stream)

    def _buy(
        self, group: EnemyGroup, members: list[Member], reason: str, inputs: dict[str, Any]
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
