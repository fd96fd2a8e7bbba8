"""What a group is made of. Price, probability and eligibility are three separate things."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hordehost_director.core.rng import Stream
from hordehost_director.directors.credits.search import CARD, NODES_MAX, search
from hordehost_director.directors.credits.settings import GROUP_MAX, CreditsSettings, Profile
from hordehost_world.jit import Array


@dataclass
class EnemyGroup:
    members: list[str]
    """Cards, in the order of their births."""
    cost: int
    mode: str


class Capacity(NamedTuple):
    """What the population leaves for a new group."""

    slots: int
    families: Mapping[str, int]
    """How many of each family are living or pending."""


class Price(NamedTuple):
    """The range in which a group's cost must be."""

    above: float
    most: float


class Composer:
    """Draws the groups of one profile. It has no state of its own."""

    def __init__(self, settings: CreditsSettings, profile: Profile) -> None:
        self._settings, self._profile, self._cards = settings, profile, settings.cards
        weights = profile.pool or {name: card.weight for name, card in settings.cards.items()}
        self._pool = {name: weight for name, weight in weights.items() if weight}
        self._families = [settings.family(name) for name in self._pool]

    def draw_mode(self, stream: Stream) -> str:
        weights = dict(self._profile.modes, template=self._profile.template_weight)
        return stream.pick((mode, weight) for mode, weight in weights.items() if weight)

    def compose(self, mode: str, price: Price, free: Capacity, stream: Stream) -> EnemyGroup | None:
        """A legal group of this mode, if there is one. No other mode stands in for it."""
        draw = {"single": self._single, "template": self._template, "procedural": self._procedural}
        members = draw[mode](price, free, stream)
        return EnemyGroup(members, self._cost(members), mode) if members else None

    def obstacle(self, members: Sequence[str], free: Capacity) -> str | None:
        """Why there is no room for these members, if there is none."""
        if len(members) > free.slots:
            return f"it needs {len(members)} slots, and {max(0, free.slots)} are free"
        for family, count in Counter(map(self._settings.family, members)).items():
            if count > self._room_for(family, free):
                return f"{family} is at its ceiling"
        return None

    def _room_for(self, family: str, free: Capacity) -> int:
        most = self._settings.specialists.get(family)
        return GROUP_MAX if most is None else most - free.families.get(family, 0)

    def _cost(self, members: Sequence[str]) -> int:
        return sum(self._cards[name].cost for name in members)

    def _is_legal(self, members: Sequence[str], price: Price, free: Capacity) -> bool:
        return price.above < self._cost(members) <= price.most and not self.obstacle(members, free)

    def _single(self, price: Price, free: Capacity, stream: Stream) -> list[str]:
        sizes = {name: self._sizes(name, price, free) for name in self._pool}
        legal = [(name, weight) for name, weight in self._pool.items() if sizes[name]]
        if not legal:
            return []
        name = stream.pick(legal)
        members = [name] * sizes[name][stream.below(len(sizes[name]))]
        elites = [
            (elite, self._pool[elite])
            for elite in self._cards[name].upgrades
            if elite in self._pool and self._is_legal([elite, *members[1:]], price, free)
        ]
        if elites and stream.random() < self._cards[name].elite_chance:
            members[0] = stream.pick(elites)
        return members

    def _sizes(self, name: str, price: Price, free: Capacity) -> list[int]:
        """How many of one card would be a legal group."""
        cost, family = self._cards[name].cost, self._settings.family(name)
        most = min(self._profile.max_size, free.slots, self._room_for(family, free))
        return [size for size in range(1, most + 1) if price.above < size * cost <= price.most]

    def _template(self, price: Price, free: Capacity, stream: Stream) -> list[str]:
        legal = [
            (template.members, template.weight)
            for template in self._profile.templates.values()
            if template.weight and self._is_legal(template.members, price, free)
        ]
        return list(stream.pick(legal)) if legal else []

    def _procedural(self, price: Price, free: Capacity, stream: Stream) -> list[str]:
        """The size is drawn evenly from those that have a legal group."""
        names, families = list(self._pool), self._families
        rows = [
            (self._cards[name].cost, weight, families.index(family), self._room_for(family, free))
            for (name, weight), family in zip(self._pool.items(), families, strict=True)
        ]
        sizes = list(range(self._profile.min_size, min(self._profile.max_size, free.slots) + 1))
        cards, bounds = np.array(rows, CARD), (float(price.above), float(price.most))
        nodes = NODES_MAX
        while names and sizes and nodes:
            group = np.zeros(sizes.pop(stream.below(len(sizes))), np.int64)
            found, nodes = search(cards, self._factors, bounds, stream.fork(), nodes, group)
            if found:
                return [names[card] for card in group.tolist()]
        return []

    @cached_property
    def _factors(self) -> Array:
        """By how much having one card of the pool multiplies the weight of another."""
        times = {(rule.given, rule.then): rule.times for rule in self._profile.affinities}
        for one, other in self._profile.exclusions:
            times[one, other] = times[other, one] = 0.0
        return np.array([[times.get((a, b), 1.0) for b in self._families] for a in self._families])
