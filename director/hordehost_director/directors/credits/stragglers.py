"""Enemies that the party has left behind. None is ever moved, and none goes while it is seen."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hordehost_director.directors.credits.pressure import Member, flat_gap_m
from hordehost_director.spawning.spawner import Spawner
from hordehost_world.nav import Spot
from hordehost_world.sim.sight import hidden_by_m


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
            if players and all(flat_gap_m(member.spot, spot) > far_m for spot in players)
        }
        return [enemy_id for enemy_id, since in self.since_ticks.items() if now - since >= ticks]


def is_seen(spawner: Spawner, enemy_id: int) -> bool:
    world = spawner.world
    kind = spawner.stage.scenario.kinds[spawner.stage.names.words[world.spawn_of(enemy_id).kind]]
    x, y, z = world.pool.bodies[["x_m", "y_m", "z_m"]].item(world.pool.slots[enemy_id])
    radius_m = (kind.size + kind.movement.height) / 2
    return hidden_by_m(world.mesh.ground, world.players, world.cameras, x, y, z, radius_m) <= 0
