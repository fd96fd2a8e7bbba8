"""What a run through a table and a trickle both need of the `waves` director."""

from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.base import Director, StateT
from hordehost_director.directors.waves.curves import Scale
from hordehost_director.directors.waves.plan import PlanCursor, PlannedSpawn
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.spawning.orders import Order
from hordehost_director.spawning.pipeline import SPAWNS_PER_TICK, Pipeline


class TimetableDirector(Director[WavesSettings, StateT]):
    """Turns planned spawns into orders, as far as `max_alive` allows."""

    def __init__(self, settings: WavesSettings, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self.cursor = PlanCursor()

    def held_until(self, max_alive: int) -> int | None:
        """If nothing may be ordered now, the tick at which to look again."""
        if 0 < max_alive <= (population := self.spawner.population):
            self.note("hold", "at max_alive", population=population, limit=max_alive)
            return NEVER
        if len(self.spawner.state.pending) >= SPAWNS_PER_TICK:
            return self.timeline.tick + 1
        return None

    def order(self, spawn: PlannedSpawn, scale: Scale, wave: int, number: int) -> None:
        self.note("spawn", "it is due", kind=spawn.kind, wave=wave, number=number)
        health, speed = scale.health * spawn.health, scale.speed * spawn.speed
        order = Order(spawn.kind, wave, spawn.point, spawn.look, health, speed, scale.damage)
        order.modifiers = spawn.modifiers
        self.spawner.reserve(order)
