"""What a match expects of a director."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.saving import restored, saved
from hordehost_director.spawning.pipeline import Order, Pipeline
from hordehost_director.timeline import Decision
from hordehost_protocol.events import Spawned, SpawnerChanged

STATUS_INTERVAL_S = 0.2

SettingsT = TypeVar("SettingsT", bound=DirectorSettings)
StateT = TypeVar("StateT")


class Status(NamedTuple):
    """What clients may know of a director. `phase` is one of its `phases`."""

    phase: str
    wave: int = 0
    waves: int = 0


@dataclass
class _Common:
    wake_tick: int = 0
    status_tick: int = 0
    status: SpawnerChanged | None = None


class Director(ABC, Generic[SettingsT, StateT]):
    """Decides when to spawn and what. All that it remembers is in `state`, a dataclass."""

    phases: ClassVar[tuple[str, ...]]

    def __init__(self, settings: SettingsT, pipeline: Pipeline) -> None:
        self.settings = settings
        self.timeline = pipeline.timeline
        self.stage = pipeline.stage
        self.spawner = pipeline.add_spawner(settings, self)
        self.state = self.initial_state()
        self._common = _Common()
        self._stirred = True

    @abstractmethod
    def initial_state(self) -> StateT: ...

    @abstractmethod
    def decide(self) -> int:
        """Place orders with `spawner`. Returns the tick at which to be asked again, or NEVER.

        A director is also asked on any tick in which one of its enemies dies or leaves.
        """

    @abstractmethod
    def status(self) -> Status: ...

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        """One of its orders became an enemy."""
        self._stirred = True

    def on_despawned(self, spawn: Spawned, reason: str) -> None:
        """One of its enemies went back to the pool."""

    def on_cancelled(self, order: Order, reason: str) -> None:
        """One of its orders will never spawn."""

    def wake(self) -> None:
        self._common.wake_tick = 0

    def note(self, action: str, reason: str, **inputs: Any) -> None:
        """Record a decision, with all that it was based on."""
        decision = Decision(self.timeline.tick, self.settings.name, action, reason, inputs)
        self.timeline.decisions.append(decision)

    def run(self) -> None:
        """Its share of a tick."""
        common, now = self._common, self.timeline.tick
        if now >= common.wake_tick:
            common.wake_tick = self.decide()
            self._stirred = True
        if self.spawner.tally.pending:
            self.spawner.fulfil()
        if self._stirred and now >= common.status_tick:
            self._publish()

    @property
    def published(self) -> SpawnerChanged | None:
        """The status that clients have."""
        return self._common.status

    def _publish(self) -> None:
        """Tell clients of its status, if that has changed."""
        common, now = self._common, self.timeline.tick
        self._stirred = False
        names, tally = self.stage.names, self.spawner.tally
        phase, wave, waves = self.status()
        status = SpawnerChanged(
            names[self.settings.name],
            names[phase],
            wave,
            waves,
            tally.alive,
            tally.killed,
            tally.escaped,
        )
        if status != common.status:
            common.status = status
            common.status_tick = now + self.timeline.ticks_at_least(STATUS_INTERVAL_S)
            self.timeline.emit(status)

    def save(self) -> list[Any]:
        return [saved(self._common), saved(self.state)]

    def load(self, data: list[Any]) -> None:
        self._common = restored(_Common, data[0])
        self.state = restored(type(self.state), data[1])
