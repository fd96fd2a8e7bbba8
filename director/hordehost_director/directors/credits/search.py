"""The bounded search for a procedural group."""

import numpy as np

from hordehost_world.deterministic_math import roll
from hordehost_world.jit import Array, inline_kernel, kernel, slow_kernel

NODES_MAX = 65_536

CARD = np.dtype([("cost", "f8"), ("weight", "f8"), ("family", "i8"), ("room", "i8")])
"""`room` is how many more of its family there may be."""


@slow_kernel
def search(
    cards: Array, factors: Array, price: tuple[float, float], seed: int, nodes: int, group: Array
) -> tuple[bool, int]:
    """Fill `group` with cards whose sum is above the first price and at most the second.

    Having card a multiplies the weight of card b by `factors[a, b]`, once for each family, and 0
    excludes it. Cards are drawn by weight, and put back if they lead nowhere. Returns whether a
    group was found, and how many of the `nodes` draws are left.
    """
    size, cheapest, dearest = len(group), cards["cost"].min(), cards["cost"].max()
    weights = np.zeros((size, len(cards)))
    weights[0] = cards["weight"] * (cards["room"] > 0)
    depth, spent, descended = 0, 0.0, True
    while nodes > 0:
        if descended:
            later = size - depth - 1
            low, high = price[0] - spent - later * dearest, price[1] - spent - later * cheapest
            _keep_priced(cards, weights[depth], low, high)
        card = _draw(weights[depth], roll(seed, nodes))
        descended = card >= 0
        if descended:
            group[depth], nodes = card, nodes - 1
            if depth + 1 == size:
                return True, nodes
            _follow(cards, factors, group[: depth + 1], weights[depth], weights[depth + 1])
            depth, spent = depth + 1, spent + cards[card]["cost"]
        elif depth == 0:
            break
        else:
            # No rule depends on order, so a card that failed here would fail later in the group.
            depth -= 1
            spent -= cards[group[depth]]["cost"]
            weights[depth, group[depth]] = 0.0
    return False, nodes


@inline_kernel
def _keep_priced(cards: Array, weights: Array, low: float, high: float) -> None:
    for card in range(len(cards)):
        if not low < cards[card]["cost"] <= high:
            weights[card] = 0.0


@inline_kernel
def _draw(weights: Array, share: float) -> int:
    """A card by weight, or -1 if none has any."""
    total, drawn = 0.0, -1
    for weight in weights:
        total += weight
    left = share * total
    for card in range(len(weights) if total > 0.0 else 0):
        if weights[card] > 0.0:
            drawn, left = card, left - weights[card]
            if left < 0.0:
                break
    return drawn


@kernel
def _follow(cards: Array, factors: Array, group: Array, before: Array, after: Array) -> None:
    """The weights for the next draw, now that the group has its last card."""
    last = group[-1]
    family, count = cards[last]["family"], 0
    for member in group:
        count += cards[member]["family"] == family
    for card in range(len(cards)):
        is_full = cards[card]["family"] == family and count >= cards[card]["room"]
        after[card] = 0.0 if is_full else before[card] * (factors[last, card] if count == 1 else 1)
