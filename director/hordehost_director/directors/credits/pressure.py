"""Which parts a party is in, and how hard each player is pressed. All is pure geometry."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from hordehost_director.compiled.routes import gap
from hordehost_director.core.rng import Stream
from hordehost_world.nav import Spot

FADE_M = 60.0
CREDITS_PER_UNIT = 10
_TIE_DIGITS = 6

Reaches = Callable[[Spot, Spot], bool]


class Attacker(NamedTuple):
    """An enemy that is living or, with `id` 0, pending."""

    id: int
    kind: str
    group: int
    cost: float
    origin: str
    spot: Spot

    @property
    def weight(self) -> float:
        return 1.0 if self.origin == "child" else self.cost / CREDITS_PER_UNIT


def parts_of(players: Mapping[int, Spot], split_m: float, reaches: Reaches) -> list[list[int]]:
    """The seats of each part. Players are together if a chain of near neighbours joins them."""
    left, parts = list(players), []
    while left:
        part = [left.pop(0)]
        for seat in part:
            here = players[seat]
            near = [n for n in left if gap(here, players[n]) <= split_m]
            part += (n for n in near if reaches(here, players[n]) or reaches(players[n], here))
            left = [n for n in left if n not in part]
        parts.append(sorted(part))
    return parts


def pressure_on(
    players: Mapping[int, Spot], members: Iterable[Attacker], assigned: Mapping[int, Sequence[int]]
) -> dict[int, float]:
    """By seat. An assigned group's weight is shared by its seats, and any other's fades."""
    pressure = dict.fromkeys(players, 0.0)
    for member in members:
        seats = [seat for seat in assigned.get(member.group, ()) if seat in players]
        for seat in seats:
            pressure[seat] += member.weight / len(seats)
        for seat in () if seats else players:
            share = 1 - gap(member.spot, players[seat]) / FADE_M
            pressure[seat] += member.weight * max(0.0, share)
    return pressure


def least_pressed_first(pressure: Mapping[int, float], stream: Stream) -> list[int]:
    """Ties fall at random."""
    return sorted(pressure, key=lambda seat: (round(pressure[seat], _TIE_DIGITS), stream.random()))
