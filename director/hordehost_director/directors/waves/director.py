"""Plays a wave table, or a trickle."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hordehost_director.directors.base import Director, Status
from hordehost_director.directors.waves.curves import Scale, scale_at
from hordehost_director.directors.waves.plan import Plan, Planned, plan_wave
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.spawning.pipeline import BIRTHS_PER_TICK, Order
from hordehost_director.timeline import NEVER
from hordehost_protocol.events import AllWavesDone, Spawned, WaveCleared, WaveStarted


@dataclass
class WavesState:
    phase: str
    wave: int = 0
    """The last wave that started."""
    due_tick: float = 0.0
    """When the wait ends or the trickle's next spawn is due; in a wave, its timetable's zero."""
    ordered: int = 0
    started_tick: int = 0
    killed: int = 0
    escaped: int = 0


class WavesDirector(Director[WavesSettings, WavesState]):
    phases = ("waiting", "spawning", "clearing", "trickle", "done")

    _upcoming: Planned | None = None
    _timetable: Iterator[Planned] | None = None
    """What is left of the wave's plan. It follows from the state, and is rebuilt on restore."""

    def initial_state(self) -> WavesState:
        if self.settings.waves is None:
            return WavesState("trickle")
        return WavesState("waiting", due_tick=float(self.timeline.ticks(self._plan(1).wave.delay)))

    def status(self) -> Status:
        return Status(self.state.phase, self.state.wave, self._wave_count())

    def decide(self) -> int:
        state = self.state
        if state.phase == "trickle":
            return self._trickle()
        if state.phase == "clearing" and state.killed + state.escaped >= state.ordered:
            self._finish_wave()
        if state.phase == "waiting":
            if self.timeline.tick < state.due_tick:
                return int(state.due_tick)
            self._start_wave()
        return self._follow_timetable() if state.phase == "spawning" else NEVER

    def on_despawned(self, spawn: Spawned, reason: str) -> None:
        self.state.killed += reason == "killed"
        self.state.escaped += reason != "killed"

    def on_cancelled(self, order: Order, reason: str) -> None:
        self.state.escaped += 1

    def load(self, data: list[Any]) -> None:
        super().load(data)
        self._timetable = None

    def _plan(self, number: int) -> Plan:
        settings = self.settings
        assert settings.waves is not None
        return plan_wave(settings.waves, number, settings.curve, settings.curve_strength)

    def _wave_count(self) -> int:
        """0 if there is no end."""
        table = self.settings.waves
        return 0 if table is None or table.loop else len(table.waves)

    def _start_wave(self) -> None:
        state, now = self.state, self.timeline.tick
        state.phase, state.wave = "spawning", state.wave + 1
        state.due_tick = state.started_tick = now
        state.ordered = state.killed = state.escaped = 0
        self._timetable = None
        plan = self._plan(state.wave)
        self.note("start_wave", f"{plan.name}'s delay is over", wave=state.wave, curve=plan.curve)
        self.timeline.emit(
            WaveStarted(
                self.stage.names[self.settings.name],
                state.wave,
                self._wave_count(),
                plan.name,
                plan.total,
                plan.scale.rest,
                plan.scale.multipliers(),
            )
        )

    def _follow_timetable(self) -> int:
        state, now = self.state, self.timeline.tick
        plan = self._plan(state.wave)
        if self._timetable is None:
            self._timetable = itertools.islice(plan.spawns(), state.ordered, None)
            self._upcoming = next(self._timetable, None)
        while spawn := self._upcoming:
            due_tick = int(state.due_tick) + self.timeline.ticks(spawn.t)
            if now < due_tick:
                return due_tick
            if (
                wake_tick := self._hold(plan.wave.max_alive or self.settings.max_alive)
            ) is not None:
                return wake_tick
            state.due_tick += now - due_tick  # After a hold, the rest keep their gaps.
            self._order(spawn, plan.scale, state.wave)
            self._upcoming = next(self._timetable, None)
        state.phase = "clearing"
        return now + 1

    def _finish_wave(self) -> None:
        state, timeline, tally = self.state, self.timeline, self.spawner.tally
        name, count = self.stage.names[self.settings.name], self._wave_count()
        seconds = timeline.hundredths(timeline.tick - state.started_tick)
        title = self._plan(state.wave).name
        timeline.emit(
            WaveCleared(name, state.wave, count, title, state.killed, state.escaped, seconds)
        )
        if state.wave == count:
            state.phase = "done"
            seconds = timeline.hundredths(timeline.tick)
            timeline.emit(AllWavesDone(name, count, tally.killed, tally.escaped, seconds))
        else:
            delay_s = self._plan(state.wave + 1).wave.delay
            state.phase, state.due_tick = "waiting", timeline.tick + timeline.ticks(delay_s)
            self.note("wait", f"{title} is cleared", wave=state.wave, delay=delay_s)

    def _trickle(self) -> int:
        state, settings, now = self.state, self.settings, self.timeline.tick
        if state.due_tick <= now - 1:
            state.due_tick = now  # Time spent at the limit earns no burst.
        while state.due_tick < now + 1 - 1e-6:
            if (wake_tick := self._hold(settings.max_alive)) is not None:
                return wake_tick
            level = 1 + state.ordered // settings.trickle_step
            scale = scale_at(settings.curve, level, settings.curve_strength)
            kind = settings.enemies[state.ordered % len(settings.enemies)]
            self._order(Planned(0.0, kind, None, None), scale, wave=0)
            state.due_tick += self.timeline.tick_rate / (settings.rate * scale.pace)
        return math.floor(state.due_tick + 1e-6)

    def _hold(self, max_alive: int) -> int | None:
        """If nothing may be ordered now, the tick at which to look again."""
        if 0 < max_alive <= self.spawner.population:
            self.note("hold", "at max_alive", population=self.spawner.population, limit=max_alive)
            return NEVER
        if len(self.spawner.tally.pending) >= BIRTHS_PER_TICK:
            return self.timeline.tick + 1
        return None

    def _order(self, spawn: Planned, scale: Scale, wave: int) -> None:
        self.state.ordered += 1
        self.note("spawn", "it is due", kind=spawn.kind, wave=wave, number=self.state.ordered)
        health, speed = scale.health * spawn.health, scale.speed * spawn.speed
        self.spawner.reserve(
            Order(spawn.kind, wave, spawn.point, spawn.look, health, speed, scale.damage)
        )
