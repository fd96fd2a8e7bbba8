"""One run through a wave table."""

from dataclasses import dataclass, field
from typing import Any, Self

from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.base import DirectorStatus
from hordehost_director.directors.waves.curves import CurveName
from hordehost_director.directors.waves.plan import WavePlan, plan_wave
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.directors.waves.timetable import TimetableDirector
from hordehost_protocol.events import AllWavesDone, WaveCleared, WaveStarted


@dataclass
class WaveProgress:
    """How many of one wave have spawned and gone."""

    name: str = ""
    total: int = 0
    started_tick: int = 0
    spawned: int = 0
    killed: int = 0
    escaped: int = 0


@dataclass
class TableRun:
    first_id: int
    """Enemies with lower ids are left over from an earlier run."""
    started_tick: int
    due_tick: int
    """When the wait ends or, while a wave spawns, the zero of its timetable."""
    phase: str = "waiting"
    wave: int = 0
    """The last wave that started. The next three fields are its own."""
    curve: CurveName | None = None
    ordered: int = 0
    cleared: WaveProgress = field(default_factory=WaveProgress)
    """Its counts, once it is cleared."""
    open: dict[int, WaveProgress] = field(default_factory=dict)
    """The waves that are not cleared yet, by number."""
    killed: int = 0
    escaped: int = 0

    @classmethod
    def starting(cls, director: TimetableDirector[Any]) -> Self:
        timeline, first_id = director.timeline, director.world.enemies.last_id + 1
        delay_ticks = timeline.ticks(_plan(director.settings, 1).wave.delay)
        return cls(first_id, timeline.tick, timeline.tick + delay_ticks)

    def can_finish(self, settings: WavesSettings) -> bool:
        return settings.wave_count > 0

    def first_kind(self, settings: WavesSettings) -> str:
        first = next(_plan(settings, 1).spawns(), None)
        return first.kind if first else settings.enemy

    def status(self, director: TimetableDirector[Any]) -> DirectorStatus:
        settings, progress = director.settings, self.open.get(self.wave, self.cleared)
        waiting = self.phase == "waiting"
        return DirectorStatus(
            self.phase,
            self.wave,
            settings.wave_count,
            _plan(settings, self.wave + 1).curve if waiting else self.curve,
            progress.name,
            progress.spawned,
            progress.total,
            progress.spawned - progress.killed - progress.escaped,
            self.due_tick if waiting else None,
        )

    def decide(self, director: TimetableDirector[Any]) -> int:
        now = director.timeline.tick
        if self.phase == "waiting" and now >= self.due_tick:
            self._start_wave(director)
        if self.phase == "spawning":
            return self._follow_timetable(director)
        return max(self.due_tick, now + 1) if self.phase == "waiting" else NEVER

    def count_spawn(self, director: TimetableDirector[Any], wave: int, is_child: bool) -> None:
        progress = self.open[wave]
        progress.spawned += 1
        if is_child:
            progress.total += 1
        elif progress.spawned == progress.total:
            self._all_are_out(director)

    def count_departure(self, director: TimetableDirector[Any], wave: int, reason: str) -> None:
        progress = self.open[wave]
        progress.killed += reason == "killed"
        progress.escaped += reason != "killed"
        self.killed += reason == "killed"
        self.escaped += reason in ("escaped", "expired")
        director.mark_dirty()
        if director.running and progress.killed + progress.escaped == progress.total:
            self._clear(director, wave)

    def _start_wave(self, director: TimetableDirector[Any]) -> None:
        settings, now = director.settings, director.timeline.tick
        plan = _plan(settings, self.wave + 1)
        self.phase, self.wave, self.curve = "spawning", plan.number, plan.curve
        self.due_tick, self.ordered = now, 0
        self.open[self.wave] = WaveProgress(plan.name, plan.total, now)
        director.note(
            "start_wave", f"{plan.name}'s delay is over", wave=self.wave, curve=self.curve
        )
        about = plan.name, plan.total, plan.scale.rest, plan.scale.multipliers()
        director.timeline.emit(WaveStarted(director.code, self.wave, settings.wave_count, *about))
        if not plan.total:
            self._all_are_out(director)
            self._clear(director, self.wave)

    def _follow_timetable(self, director: TimetableDirector[Any]) -> int:
        settings, timeline = director.settings, director.timeline
        plan = _plan(settings, self.wave, self.curve)
        while spawn := director.cursor.spawn_at(plan, self.ordered):
            due_tick = self.due_tick + timeline.ticks(spawn.t)
            if timeline.tick < due_tick:
                return due_tick
            if wake_tick := director.held_until(plan.wave.max_alive or settings.max_alive):
                return wake_tick
            self.due_tick += timeline.tick - due_tick  # After a hold, the rest keep their gaps.
            self.ordered += 1
            director.order(spawn, plan.scale, self.wave, self.ordered)
        return NEVER

    def _all_are_out(self, director: TimetableDirector[Any]) -> None:
        self.phase = "clearing"
        if director.settings.advance == "timer" and self.wave != director.settings.wave_count:
            self._wait(director, "the last spawn is out")

    def _clear(self, director: TimetableDirector[Any], wave: int) -> None:
        timeline, waves = director.timeline, director.settings.wave_count
        progress = self.open.pop(wave)
        seconds = timeline.hundredths(timeline.tick - progress.started_tick)
        figures = progress.name, progress.killed, progress.escaped, seconds
        timeline.emit(WaveCleared(director.code, wave, waves, *figures))
        if wave == self.wave:
            self.cleared = progress
        if self.phase != "clearing" or self.open:
            return
        if self.wave != waves:
            self._wait(director, f"{progress.name} is cleared")
            return
        self.phase = "done"
        seconds = timeline.hundredths(timeline.tick - self.started_tick)
        timeline.emit(AllWavesDone(director.code, waves, self.killed, self.escaped, seconds))
        director.wake()

    def _wait(self, director: TimetableDirector[Any], reason: str) -> None:
        timeline, delay_s = director.timeline, _plan(director.settings, self.wave + 1).wave.delay
        self.phase, self.due_tick = "waiting", timeline.tick + timeline.ticks(delay_s)
        director.note("wait", reason, wave=self.wave, delay=delay_s)
        director.wake()


def _plan(settings: WavesSettings, number: int, curve: CurveName | None = None) -> WavePlan:
    assert settings.waves is not None
    return plan_wave(settings.waves, number, settings.curve, settings.curve_strength, curve)
