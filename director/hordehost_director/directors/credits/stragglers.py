"""Enemies that the party has left behind. None is ever moved, and none goes while it is seen."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hordehost_director.compiled.routes import gap
from hordehost_director.directors.credits.pressure import Member
from hordehost_world.nav import Spot


@dataclass
class Stragglers:
    since_ticks: dict[int, int] = field(default_factory=dict)

    def overdue(
        self, members: Iterable[Member], players: list[Spot], far_m: float, now: int, ticks: int
    ) -> list[int]:
        """The ids of those that have been `far_m` from all players for that many ticks."""
        self.since_ticks = {
            member.id: self.since_ticks.get(member.id, now)
            for member in members
            if players and all(gap(member.spot, spot) > far_m for spot in players)
        }
        return [enemy_id for enemy_id, since in self.since_ticks.items() if now - since >= ticks]
