"""Plays a wave table, or a trickle."""

from dataclasses import dataclass
from typing import Any

from hordehost_director.core.errors import Refusal
from hordehost_director.directors.actions import FAULTS_NAMED, DirectorAction
from hordehost_director.directors.base import Director, DirectorStatus
from hordehost_director.directors.waves.curves import CurveName
from hordehost_director.directors.waves.table import WaveTable
from hordehost_director.directors.waves.table_run import TableRun
from hordehost_director.directors.waves.timetable import TimetableDirector
from hordehost_director.directors.waves.trickle import Trickle
from hordehost_director.scenario.document import Faults, dotted, validate
from hordehost_director.spawning.orders import Order
from hordehost_protocol.events import Spawned


@dataclass
class WavesState:
    run: TableRun | Trickle
    restart_tick: int | None = None


class WavesDirector(TimetableDirector[WavesState]):
    def initial_state(self) -> WavesState:
        if self.settings.waves is None or self.settings.pattern == "trickle":
            return WavesState(Trickle())
        return WavesState(TableRun.starting(self))

    def status(self) -> DirectorStatus:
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
            state.restart_tick = now + self.timeline.period_ticks(delay_s)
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
            run.count_spawn(self, order.wave, is_child=False)
            run.count_departure(self, order.wave, "cancelled")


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
