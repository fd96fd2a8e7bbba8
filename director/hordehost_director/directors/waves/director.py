"""Plays a wave table, or a trickle."""

import math
from typing import Any

from hordehost_director.core.errors import Refusal
from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.actions import FAULTS_NAMED, DirectorAction
from hordehost_director.directors.base import Director, DirectorStatus
from hordehost_director.directors.waves.curves import CurveName, Scale, scale_at
from hordehost_director.directors.waves.plan import PlanCursor, PlannedSpawn, WavePlan, plan_wave
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.directors.waves.state import TableRun, Trickle, WaveProgress, WavesState
from hordehost_director.directors.waves.table import WaveTable
from hordehost_director.scenario.document import Faults, dotted, validate
from hordehost_director.scenario.spawning import AROUND_TARGET
from hordehost_director.spawning.orders import Order
from hordehost_director.spawning.pipeline import SPAWNS_PER_TICK, Pipeline
from hordehost_protocol.events import AllWavesDone, Spawned, WaveCleared, WaveStarted

_ROUNDING_TICKS = 1e-6


class WavesDirector(Director[WavesSettings, WavesState]):
    def __init__(self, settings: WavesSettings, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self._cursor = PlanCursor()

    def initial_state(self) -> WavesState:
        if self.settings.waves is None or self.settings.pattern == "trickle":
            return WavesState(Trickle())
        now, delay_ticks = self.timeline.tick, self.timeline.ticks(self._plan(1).wave.delay)
        return WavesState(TableRun(self.world.enemies.last_id + 1, now, now + delay_ticks))

    def status(self) -> DirectorStatus:
        run, settings, next_tick = self.state.run, self.settings, self.state.restart_tick
        if isinstance(run, Trickle):
            out, total = run.ordered - len(self.spawner.state.pending), settings.total
            return DirectorStatus(run.phase, 0, 0, settings.curve, "", out, total, 0, next_tick)
        curve, wave = run.curve, run.open.get(run.wave, run.cleared)
        if run.phase == "waiting":
            curve, next_tick = self._plan(run.wave + 1).curve, run.due_tick
        counts = wave.name, wave.spawned, wave.total, wave.spawned - wave.killed - wave.escaped
        return DirectorStatus(run.phase, run.wave, settings.wave_count, curve, *counts, next_tick)

    def can_finish(self) -> bool:
        is_trickle = isinstance(self.state.run, Trickle)
        return (self.settings.total if is_trickle else self.settings.wave_count) > 0

    def first_kind(self) -> str:
        if isinstance(self.state.run, Trickle):
            return next(iter(self.settings.enemies), self.settings.enemy)
        return next((spawn.kind for spawn in self._plan(1).spawns()), self.settings.enemy)

    def decide(self) -> int:
        state, delay_s, now = self.state, self.settings.restart_delay, self.timeline.tick
        wake_tick = self._advance()
        if state.run.phase != "done" or delay_s == "never" or self.in_rounds:
            return wake_tick
        if state.restart_tick is None:
            state.restart_tick = now + self.timeline.period_ticks(delay_s)
            self.note("wait", "all is done", restart_delay=delay_s)
        if now < state.restart_tick:
            return state.restart_tick
        self.start()
        return self._advance()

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
            self._count_spawn(run, order.wave, is_child=order.origin == "child")

    def wave_of_children(self, parent: Spawned) -> int:
        run = self.state.run
        return parent.wave if isinstance(run, TableRun) and parent.id >= run.first_id else 0

    def on_despawned(self, spawn: Spawned, reason: str) -> None:
        if spawn.wave and isinstance(run := self.state.run, TableRun) and spawn.id >= run.first_id:
            self._count_departure(run, spawn.wave, reason)

    def on_cancelled(self, order: Order, reason: str) -> None:
        if self.running and isinstance(run := self.state.run, TableRun):
            self._count_spawn(run, order.wave, is_child=False)
            self._count_departure(run, order.wave, "cancelled")

    def _advance(self) -> int:
        run, now = self.state.run, self.timeline.tick
        if isinstance(run, Trickle):
            return self._trickle(run)
        if run.phase == "waiting" and now >= run.due_tick:
            self._start_wave(run)
        if run.phase == "spawning":
            return self._follow_timetable(run)
        return max(run.due_tick, now + 1) if run.phase == "waiting" else NEVER

    def _trickle(self, run: Trickle) -> int:
        settings, now = self.settings, self.timeline.tick
        if run.due_tick <= now - 1:
            run.due_tick = float(now)  # Time spent at the limit earns no burst.
        while not 0 < settings.total <= run.ordered:
            if (due_tick := math.floor(run.due_tick + _ROUNDING_TICKS)) > now:
                return due_tick
            if wake_tick := self._held_until(settings.max_alive):
                return wake_tick
            level = 1 + run.ordered // settings.trickle_step
            scale = scale_at(settings.curve, level, settings.curve_strength)
            kinds = settings.enemies or [settings.enemy]
            spawn = PlannedSpawn(0.0, kinds[run.ordered % len(kinds)], None, None)
            run.ordered += 1
            run.due_tick += self.timeline.tick_rate / (settings.rate * scale.pace)
            self._order(spawn, scale, 0, run.ordered)
        run.phase = "clearing" if run.phase != "done" and self.spawner.population else "done"
        return NEVER

    def _held_until(self, max_alive: int) -> int | None:
        """If nothing may be ordered now, the tick at which to look again."""
        if 0 < max_alive <= (population := self.spawner.population):
            self.note("hold", "at max_alive", population=population, limit=max_alive)
            return NEVER
        if len(self.spawner.state.pending) >= SPAWNS_PER_TICK:
            return self.timeline.tick + 1
        return None

    def _order(self, spawn: PlannedSpawn, scale: Scale, wave: int, number: int) -> None:
        self.note("spawn", "it is due", kind=spawn.kind, wave=wave, number=number)
        health, speed = scale.health * spawn.health, scale.speed * spawn.speed
        order = Order(spawn.kind, wave, spawn.point, spawn.look, health, speed, scale.damage)
        order.modifiers, pattern = spawn.modifiers, self.settings.pattern
        if order.point and pattern in AROUND_TARGET and "pattern" in self._common.changed:
            reason = f"a request set the pattern {pattern}, which replaces the table's points"
            self.note("fall_back", reason, kind=order.kind, point=order.point)
            order.point = None
        self.spawner.reserve(order)

    # A run through a table.

    def _plan(self, number: int, curve: CurveName | None = None) -> WavePlan:
        settings = self.settings
        assert settings.waves is not None
        return plan_wave(settings.waves, number, settings.curve, settings.curve_strength, curve)

    def _count_spawn(self, run: TableRun, wave: int, is_child: bool) -> None:
        progress = run.open[wave]
        progress.spawned += 1
        if is_child:
            progress.total += 1
        elif progress.spawned == progress.total:
            self._all_are_out(run)

    def _count_departure(self, run: TableRun, wave: int, reason: str) -> None:
        progress = run.open[wave]
        progress.killed += reason == "killed"
        progress.escaped += reason != "killed"
        run.killed += reason == "killed"
        run.escaped += reason in ("escaped", "expired")
        self.mark_dirty()
        if self.running and progress.killed + progress.escaped == progress.total:
            self._clear(run, wave)

    def _start_wave(self, run: TableRun) -> None:
        settings, now = self.settings, self.timeline.tick
        plan = self._plan(run.wave + 1)
        run.phase, run.wave, run.curve = "spawning", plan.number, plan.curve
        run.due_tick, run.ordered = now, 0
        run.open[run.wave] = WaveProgress(plan.name, plan.total, now)
        self.note("start_wave", f"{plan.name}'s delay is over", wave=run.wave, curve=run.curve)
        about = plan.name, plan.total, plan.scale.rest, plan.scale.multipliers()
        self.timeline.emit(WaveStarted(self.code, run.wave, settings.wave_count, *about))
        if not plan.total:
            self._all_are_out(run)
            self._clear(run, run.wave)

    def _follow_timetable(self, run: TableRun) -> int:
        settings, timeline = self.settings, self.timeline
        plan = self._plan(run.wave, run.curve)
        while spawn := self._cursor.spawn_at(plan, run.ordered):
            due_tick = run.due_tick + timeline.ticks(spawn.t)
            if timeline.tick < due_tick:
                return due_tick
            if wake_tick := self._held_until(plan.wave.max_alive or settings.max_alive):
                return wake_tick
            run.due_tick += timeline.tick - due_tick  # After a hold, the rest keep their gaps.
            run.ordered += 1
            self._order(spawn, plan.scale, run.wave, run.ordered)
        return NEVER

    def _all_are_out(self, run: TableRun) -> None:
        run.phase = "clearing"
        if self.settings.advance == "timer" and run.wave != self.settings.wave_count:
            self._wait(run, "the last spawn is out")

    def _clear(self, run: TableRun, wave: int) -> None:
        timeline, waves = self.timeline, self.settings.wave_count
        progress = run.open.pop(wave)
        seconds = timeline.hundredths(timeline.tick - progress.started_tick)
        figures = progress.name, progress.killed, progress.escaped, seconds
        timeline.emit(WaveCleared(self.code, wave, waves, *figures))
        if wave == run.wave:
            run.cleared = progress
        if run.phase != "clearing" or run.open:
            return
        if run.wave != waves:
            self._wait(run, f"{progress.name} is cleared")
            return
        run.phase = "done"
        seconds = timeline.hundredths(timeline.tick - run.started_tick)
        timeline.emit(AllWavesDone(self.code, waves, run.killed, run.escaped, seconds))
        self.wake()

    def _wait(self, run: TableRun, reason: str) -> None:
        timeline, delay_s = self.timeline, self._plan(run.wave + 1).wave.delay
        run.phase, run.due_tick = "waiting", timeline.tick + timeline.ticks(delay_s)
        self.note("wait", reason, wave=run.wave, delay=delay_s)
        self.wake()


class SetCurve(DirectorAction):
    """Change the curve from the next wave. One that the table names still beats it."""

    curve: CurveName
    """The new curve."""

    def run(self, director: Director[Any, Any]) -> None:
        director.change("curve", self.curve)


class SetWaves(DirectorAction):
    """Replace the wave table from the next start."""

    waves: Any
    """A wave table, in any of its forms."""

    def run(self, director: Director[Any, Any]) -> None:
        try:
            table = validate(WaveTable, self.waves, director.compiled.vocabulary, FAULTS_NAMED)
        except Faults as error:
            raise Refusal("; ".join(_in_wave(*fault) for fault in error.faults)) from None
        director.change("waves", table, at_next_start=True)


def _in_wave(at: tuple[str | int, ...], text: str) -> str:
    wave = f" (in wave {at[1] + 1})" if len(at) > 1 and isinstance(at[1], int) else ""
    return f"{dotted(at)}{wave}: {text}"
