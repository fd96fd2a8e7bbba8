"""The `rules` director. It counts the waves that a function of the game's rules orders."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from hordehost_director.core.errors import Refusal
from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.base import Director, DirectorStatus
from hordehost_director.directors.waves.curves import FLAT
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import About
from hordehost_director.spawning.orders import Order, Site
from hordehost_protocol.events import Spawned, WaveCleared, WaveStarted


class ScriptedSettings(DirectorSettings):
    """Spawns what the game's own [rules](rules.md#directors) order, and nothing by itself."""

    about = About(
        label="Your own",
        family="scripted",
        description="Spawns what the game's own Python rules order.",
        tags=["python", "custom"],
    )
    words = ("waiting", "spawning", "clearing", "done")

    type: Literal["rules"]


@dataclass
class _ScriptedWave:
    name: str
    began_tick: int
    announced: bool = False
    total: int = 0
    spawned: int = 0
    killed: int = 0
    escaped: int = 0

    @property
    def is_over(self) -> bool:
        return self.killed + self.escaped >= self.total


@dataclass
class ScriptedState:
    first_id: int
    """Enemies with lower ids are from before the latest start."""
    wave: int = 0
    waves: dict[int, _ScriptedWave] = field(default_factory=dict)
    """Those that are not cleared, by number."""
    finished: bool = False


class ScriptedDirector(Director[ScriptedSettings, ScriptedState]):
    script: Callable[[], int] | None = None
    """Places orders, and returns the tick at which to be called again."""
    catch_up: Callable[[], None]
    """Lets hooks hear of a cleared wave before `script` is called. They may stop this director."""
    finishes = False

    def initial_state(self) -> ScriptedState:
        return ScriptedState(self.world.enemies.last_id + 1)

    def can_finish(self) -> bool:
        return self.finishes

    def decide(self) -> int:
        if self.script is None:
            return NEVER
        self.catch_up()
        return self.script() if self.running and not self.state.finished else NEVER

    def run(self) -> None:
        if self.state.waves:
            self._review_waves()
        super().run()

    def status(self) -> DirectorStatus:
        state, counts = self.state, self.spawner.state
        phase = "spawning" if counts.pending else "clearing" if counts.alive else "waiting"
        if state.finished and phase == "waiting" and not state.waves:
            phase = "done"
        if (wave := state.waves.get(state.wave)) is None:
            return DirectorStatus(phase, state.wave)
        out = wave.spawned - wave.killed - wave.escaped
        return DirectorStatus(phase, state.wave, 0, None, wave.name, wave.spawned, wave.total, out)

    def begin_wave(self, name: str) -> int:
        self._require_running()
        self.state.wave += 1
        self.state.waves[self.state.wave] = _ScriptedWave(name, self.timeline.tick)
        self.note("wave", "the rules began it", wave=self.state.wave)
        return self.state.wave

    def queue(self, order: Order, gap_ticks: int) -> None:
        self._require_running()
        if wave := self.state.waves.get(self.state.wave):
            order.wave = self.state.wave
            wave.total += 1
        if pending := self.spawner.state.pending:
            order.due_tick = pending[-1].due_tick + gap_ticks
        self.note("spawn", "the rules ordered it", kind=order.kind, wave=order.wave)
        self.spawner.reserve(order)
        self.mark_dirty()

    def finish(self) -> None:
        self.state.finished = True
        self.mark_dirty()

    def _require_running(self) -> None:
        if not self.running:
            raise Refusal(f"{self.settings.name} is not running")

    def place(self, order: Order) -> Site | None:
        self._review_waves()  # A wave is announced before its first spawn, once its size is known.
        return super().place(order)

    def _review_waves(self) -> None:
        timeline = self.timeline
        for number, wave in list(self.state.waves.items()):
            heading = self.code, number, 0, wave.name
            if not wave.announced:
                wave.announced = True
                timeline.emit(WaveStarted(*heading, wave.total, False, FLAT))
                self.mark_dirty()
            if wave.is_over:
                del self.state.waves[number]
                seconds = timeline.hundredths(timeline.tick - wave.began_tick)
                timeline.emit(WaveCleared(*heading, wave.killed, wave.escaped, seconds))
                self.mark_dirty()

    def wave_of_children(self, parent: Spawned) -> int:
        return parent.wave if parent.id >= self.state.first_id else 0

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        if wave := self.state.waves.get(order.wave):
            wave.spawned += 1
            wave.total += order.origin == "child"

    def on_gone(self, enemy_id: int, reason: str) -> None:
        number = self.world.enemies.spawn_of(enemy_id).wave
        if enemy_id >= self.state.first_id and (wave := self.state.waves.get(number)):
            wave.killed += reason == "killed"
            wave.escaped += reason != "killed"

    def on_cancelled(self, order: Order, reason: str) -> None:
        if not self.running:
            self.state.waves.pop(order.wave, None)  # A wave that was cut short is never cleared.
        elif wave := self.state.waves.get(order.wave):
            wave.spawned += 1
            wave.escaped += 1
