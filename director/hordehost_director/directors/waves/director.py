"""Plays a wave table, or a trickle."""

from dataclasses import dataclass

from hordehost_director.directors.base import Director, Refusal, Status
from hordehost_director.directors.waves.curves import CURVES, Scale
from hordehost_director.directors.waves.plan import Cursor, Planned
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.directors.waves.table_run import TableRun
from hordehost_director.directors.waves.trickle import Trickle
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.spawning.spawner import BIRTHS_PER_TICK, Order
from hordehost_director.timeline import NEVER
from hordehost_protocol.events import Spawned


@dataclass
class WavesState:
    run: TableRun | Trickle
    restart_tick: int | None = None


class WavesDirector(Director[WavesSettings, WavesState]):
    words = ("waiting", "spawning", "clearing", "trickle", "done", *CURVES)

    def __init__(self, settings: WavesSettings, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self.cursor = Cursor()

    def initial_state(self) -> WavesState:
        if self.settings.waves is None or self.settings.pattern == "trickle":
            return WavesState(Trickle())
        return WavesState(TableRun.starting(self))

    def status(self) -> Status:
        status, restart_tick = self.state.run.status(self), self.state.restart_tick
        return status if restart_tick is None else status._replace(next_tick=restart_tick)

    def can_finish(self) -> bool:
        return self.state.run.can_finish(self.settings)

    def first_kind(self) -> str:
        return self.state.run.first_kind(self.settings)

    def decide(self) -> int:
        state, delay_s, now = self.state, self.settings.restart_delay, self.timeline.tick
        wake_tick = state.run.decide(self)
        if state.run.phase != "done" or delay_s == "never" or self.in_rounds:
            return wake_tick
        if state.restart_tick is None:
            state.restart_tick = now + max(1, self.timeline.ticks(delay_s))
            self.note("wait", "all is done", restart_delay=delay_s)
        if now < state.restart_tick:
            return state.restart_tick
        self.start()
        return self.state.run.decide(self)

    def next_wave(self) -> None:
        if not (self.running and self.crescendo(0)):
            raise Refusal(f"{self.settings.name} is not waiting for a wave")

    def crescendo(self, ticks: int) -> bool:
        run = self.state.run
        if not (isinstance(run, TableRun) and run.phase == "waiting"):
            return False
        run.due_tick = self.timeline.tick
        self.wake()
        return True

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        if order.wave and isinstance(run := self.state.run, TableRun):
            run.count_spawn(self, order.wave, is_child=order.origin == "child")

    def wave_of_children(self, parent: Spawned) -> int:
        run = self.state.run
        return parent.wave if isinstance(run, TableRun) and parent.id >= run.first_id else 0

    def on_despawned(self, spawn: Spawned, reason: str) -> None:
        if spawn.wave and isinstance(run := self.state.run, TableRun) and spawn.id >= run.first_id:
            run.count_departure(self, spawn.wave, reason)

    def on_cancelled(self, order: Order, reason: str) -> None:
        if self.running and isinstance(run := self.state.run, TableRun):
            run.count_spawn(self, order.wave)
            run.count_departure(self, order.wave, "cancelled")

    def held_until(self, max_alive: int) -> int | None:
        """If nothing may be ordered now, the tick at which to look again."""
        if 0 < max_alive <= (population := self.spawner.population):
            self.note("hold", "at max_alive", population=population, limit=max_alive)
            return NEVER
        if len(self.spawner.tally.pending) >= BIRTHS_PER_TICK:
            return self.timeline.tick + 1
        return None

    def order(self, spawn: Planned, scale: Scale, wave: int, number: int) -> None:
        self.note("spawn", "it is due", kind=spawn.kind, wave=wave, number=number)
        health, speed = scale.health * spawn.health, scale.speed * spawn.speed
        order = Order(spawn.kind, wave, spawn.point, spawn.look, health, speed, scale.damage)
        order.modifiers = spawn.modifiers
        self.spawner.reserve(order)
