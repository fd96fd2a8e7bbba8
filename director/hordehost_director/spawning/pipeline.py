"""Reserve, place, spawn, arrive, release: the life of every enemy, whoever ordered it."""

from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.spawning.census import Census
from hordehost_director.spawning.children import bear_children
from hordehost_director.spawning.spawner import Owner, Spawner, Tally
from hordehost_director.timeline import Bulletin, Timeline
from hordehost_protocol.events import DESPAWN_REASONS, EVENTS, Despawned, Row, TelegraphEnded
from hordehost_protocol.stored import restored, saved
from hordehost_world.sim import log
from hordehost_world.sim.world import World

_DESPAWNED = EVENTS.by_type[Despawned].code
_AS_SPAWNED = len(Despawned._fields) - 1


class Pipeline:
    def __init__(
        self, stage: CompiledScenario, world: World, timeline: Timeline, seed: int
    ) -> None:
        self.compiled, self.world, self.timeline, self.seed = stage, world, timeline, seed
        self.spawners: list[Spawner] = []
        """In the order of the world's posts."""
        self.pool_status = Bulletin(stirred=False)
        self.census = Census(stage, world)
        self.party_away = False

    def add_spawner(self, settings: DirectorSettings, owner: Owner) -> Spawner:
        self.spawners.append(Spawner(self, settings, owner))
        return self.spawners[-1]

    def has_room(self) -> bool:
        return len(self.world.pool.slots) < self.compiled.scenario.max_enemies

    def prewarm(self, kind: str, count: int) -> None:
        """Make that many more slots for a kind, as far as `max_enemies` allows."""
        count = min(count, self.compiled.scenario.max_enemies - len(self.world.pool))
        if count > 0:
            self.world.prewarm(self.compiled.kind_rows[kind], count)
            self.pool_status.stirred = True

    def settle(self, rows: list[Row]) -> None:
        """Pass on what the world reported, and keep the books on deaths and departures."""
        for row in rows:
            if row[0] == log.RETIRED:
                self._retire(row[1], DESPAWN_REASONS[row[2]])
                continue
            self.timeline.events.append(row)
            if row[0] == log.ENEMY_DIED:
                spawner = self.spawners[self.world.post_of(row[1])]
                _strike_off(spawner, row[1], "killed")
                if row[1] in self.world.troupe.rows:
                    bear_children(self, spawner, row[1])

    def _retire(self, enemy_id: int, reason: str) -> None:
        if reason == "expired":
            world, timeout_s = self.world, self.compiled.scenario.stuck_timeout
            body = world.pool.bodies[world.pool.slots[enemy_id]]
            owner = self.spawners[world.post_of(enemy_id)].owner
            if float(body["stuck_s"]) > timeout_s and owner.spares(enemy_id):
                body["stuck_s"] = 0.0
                return
        self.despawn(enemy_id, reason)

    def despawn(self, enemy_id: int, reason: str) -> None:
        """Send an enemy back to the pool. A body always goes as `killed`."""
        world = self.world
        spawn, spawner = world.spawn_of(enemy_id), self.spawners[world.post_of(enemy_id)]
        if world.is_living(enemy_id):
            _strike_off(spawner, enemy_id, reason)
        else:
            reason = "killed"
        if enemy_id in world.troupe.rows and world.troupe.dismiss(enemy_id):
            self.timeline.emit(TelegraphEnded(enemy_id, landed=False))
        world.pool.release(enemy_id)
        self.pool_status.stirred = True
        self.timeline.events.append((_DESPAWNED, *spawn[:_AS_SPAWNED], self.compiled.names[reason]))
        spawner.owner.on_despawned(spawn, reason)

    def save(self) -> list[Any]:
        return [saved(self.pool_status), *(saved(spawner.tally) for spawner in self.spawners)]

    def load(self, data: list[Any]) -> None:
        self.pool_status = restored(Bulletin, data[0])
        for spawner, tally in zip(self.spawners, data[1:], strict=True):
            spawner.tally = restored(Tally, tally)


def _strike_off(spawner: Spawner, enemy_id: int, reason: str) -> None:
    spawner.tally.alive -= 1
    spawner.tally.killed += reason == "killed"
    spawner.tally.escaped += reason in ("escaped", "expired")
    spawner.owner.on_gone(enemy_id, reason)
    spawner.owner.wake()
