"""Which part of a split party each group goes for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hordehost_director.compiled.routes import gap
from hordehost_director.directors.credits.account import Note
from hordehost_director.directors.credits.pressure import Attacker, Reaches
from hordehost_director.directors.credits.settings import Pursuit
from hordehost_world.nav import Spot

_DETOUR_M = 30.0
"""A walk this long doubles how pressed a part seems, so a group seldom leaves a fight."""

_Groups = Mapping[int, list[Attacker]]


@dataclass
class Assignment:
    seats: list[int]
    until_tick: int


class PursuitContext(NamedTuple):
    """The party, and the rules by which groups follow it."""

    now: int
    until_tick: int
    """When an assignment that is made now ends."""
    players: Mapping[int, Spot]
    parts: list[list[int]]
    rules: Pursuit
    elites: Sequence[str]
    reaches: Reaches
    note: Note


@dataclass
class Assignments:
    """While the party is together there are none, and each enemy goes for the nearest player."""

    groups: dict[int, Assignment] = field(default_factory=dict)

    @property
    def seats(self) -> dict[int, list[int]]:
        return {group: assignment.seats for group, assignment in self.groups.items()}

    def send(self, group: int, anchor: int, context: PursuitContext) -> None:
        """Give a new group to its anchor's part."""
        if len(context.parts) > 1:
            part = next(part for part in context.parts if anchor in part)
            bought = Assignment(part, context.until_tick)
            self._set(context, group, bought, "it was bought for them")

    def review(self, members: Iterable[Attacker], context: PursuitContext) -> None:
        groups: dict[int, list[Attacker]] = {}
        for member in members:
            if member.group:
                groups.setdefault(member.group, []).append(member)
        self.groups = {group: kept for group, kept in self.groups.items() if group in groups}
        if len(context.parts) < 2:
            for group in list(self.groups):
                self._set(context, group, None, "the party is not split")
            return
        roaming = [group for group, members in groups.items() if _is_lone_elite(members, context)]
        packs = {group: members for group, members in groups.items() if group not in roaming}
        for group in packs:
            self._renew(group, groups, context)
        for group in roaming:
            if not self._join(group, groups[group][0], packs, context):
                self._renew(group, groups, context)

    def _renew(self, group: int, groups: _Groups, context: PursuitContext) -> None:
        gaps_m = _parts_in_reach(groups[group], context)
        if (current := self.groups.get(group)) and context.now < current.until_tick and gaps_m:
            part = max(gaps_m, key=lambda part: len({*part} & {*current.seats}))
            if {*part} & {*current.seats}:
                followed = Assignment(list(part), current.until_tick)
                self._set(context, group, followed, "its part of the party changed")
                return
        if not gaps_m:
            self._set(context, group, None, "no part of the party is within reach")
            return
        others = {other: seats for other, seats in self.seats.items() if other != group}
        loads = {part: _load(part, others | {group: list(part)}, groups) for part in gaps_m}
        part = min(gaps_m, key=lambda part: loads[part] * (1 + gaps_m[part] / _DETOUR_M))
        chosen = Assignment(list(part), context.until_tick)
        inputs = {"load": loads[part], "distance": round(gaps_m[part], 2)}
        self._set(context, group, chosen, "they are least pressed for their distance", **inputs)

    def _join(self, group: int, elite: Attacker, packs: _Groups, context: PursuitContext) -> bool:
        in_reach = _parts_in_reach([elite], context)
        near = [
            (gap_m, other)
            for other, members in packs.items()
            if other in self.groups and tuple(self.groups[other].seats) in in_reach
            if (gap_m := min(gap(elite.spot, member.spot) for member in members))
            <= context.rules.join_distance
        ]
        if near:
            _, other = min(near)
            shared = Assignment(self.groups[other].seats, self.groups[other].until_tick)
            self._set(context, group, shared, "a lone elite joins a group nearby", joined=other)
        return bool(near)

    def _set(
        self, context: PursuitContext, group: int, new: Assignment | None, why: str, **inputs: float
    ) -> None:
        before = self.groups[group].seats if group in self.groups else []
        if new:
            self.groups[group] = new
        else:
            self.groups.pop(group, None)
        if (seats := new.seats if new else []) != before:
            context.note("assign", why, group=group, seats=list(seats), **inputs)


def _is_lone_elite(members: Sequence[Attacker], context: PursuitContext) -> bool:
    return len(members) == 1 and members[0].id != 0 and members[0].kind in context.elites


def _parts_in_reach(pack: list[Attacker], context: PursuitContext) -> dict[tuple[int, ...], float]:
    """How far each part that a group may pursue is from its oldest member."""
    here, found = pack[0].spot, {}
    for part in context.parts:
        spots = [context.players[seat] for seat in part]
        nearest = min(spots, key=lambda spot: gap(here, spot))
        gap_m = gap(here, nearest)
        if gap_m <= context.rules.reach and context.reaches(here, nearest):
            found[tuple(part)] = gap_m
    return found


def _load(part: Sequence[int], assigned: Mapping[int, list[int]], groups: _Groups) -> float:
    """The mean pressure that assigned groups put on a part's players."""
    load = 0.0
    for group, seats in assigned.items():
        share = len({*seats} & {*part}) / len(seats)
        for member in groups[group]:
            load += share * member.weight
    return load / len(part)
