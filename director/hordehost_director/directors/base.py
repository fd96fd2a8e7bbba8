"""What a match expects of a director, and what every director gets."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from hordehost_director.core.errors import Refusal
from hordehost_director.core.timeline import NEVER, ThrottledEvent
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.patterns import PATTERNS
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.spawning.spawner import SpawnerOwner
from hordehost_protocol.events import SpawnerChanged
from hordehost_protocol.stored import Saved, restored, saved

SettingsT = TypeVar("SettingsT", bound=DirectorSettings)
StateT = TypeVar("StateT")

_WAVE_COLUMN = 1 + SpawnerChanged._fields.index("wave")


class DirectorStatus(NamedTuple):
    """What clients may know of a director, as in `spawner_changed`. Its last phase is `done`."""

    phase: str
    wave: int = 0
    waves: int = 0
    curve: str | None = None
    name: str = ""
    spawned: int = 0
    total: int = 0
    wave_alive: int = 0
    next_tick: int | None = None


@dataclass(slots=True)
class _CommonState:
    halt: str | None = "idle"
    """Why it is not running: `idle` or `stopped`."""
    wake_tick: int = NEVER
    status: ThrottledEvent = field(default_factory=ThrottledEvent)
    changed: dict[str, Any] = field(default_factory=dict)
    """The settings that differ from the scenario's, as plain data."""
    queued: dict[str, Any] = field(default_factory=dict)
    """Those that will at the next start."""


class Director(SpawnerOwner, Generic[SettingsT, StateT]):
    """Decides when to spawn and what. All that it remembers is in `state`, a dataclass."""

    state: Saved[StateT]
    _common: Saved[_CommonState]

    def __init__(self, settings: SettingsT, pipeline: Pipeline) -> None:
        self.settings = settings
        self.pipeline, self.timeline, self.compiled = pipeline, pipeline.timeline, pipeline.compiled
        self.world, self.spawner = pipeline.world, pipeline.add_spawner(settings, self)
        self.note = self.spawner.note
        self.code = self.compiled.names[settings.name]
        self.in_rounds = settings.in_rounds and self.compiled.scenario.rounds is not None
        self.state = self.initial_state()
        self._common = _CommonState()

    @abstractmethod
    def initial_state(self) -> StateT:
        """The state of a run that starts on this tick. It must change nothing else."""

    @abstractmethod
    def decide(self) -> int:
        """Place orders with `spawner`. Returns the tick at which to be asked again, or NEVER.

        A running director is also asked whenever its population falls.
        """

    @abstractmethod
    def status(self) -> DirectorStatus: ...

    def can_finish(self) -> bool:
        """Whether it can reach the phase `done`. A round is won when all that can have."""
        return False

    def first_kind(self) -> str:
        """The kind that `prewarm` makes."""
        return self.settings.enemy

    def next_wave(self) -> None:
        raise Refusal(f"{self.settings.name} has no waves")

    def crescendo(self, ticks: int) -> bool:
        """Turn up the pressure now. If it cannot, it changes nothing and returns False."""
        return False

    def place(self, order: Order) -> Site | None:
        """Where an order that is due spawns. With None, it is asked again on the next tick."""
        return PATTERNS[self.settings.pattern](self.spawner, order)

    def facts(self) -> list[list[Any]]:
        """The events that tell a newcomer of it, as rows. Empty ones are left out."""
        return [self._common.status.row]

    def dials(self) -> dict[str, Any]:
        """The figures that it steers by, for admins to watch. It must change nothing."""
        return {}

    @property
    def running(self) -> bool:
        return self._common.halt is None

    def start(self) -> None:
        """Begin a new run. Enemies that are out stay."""
        self.stop()
        self._configure_from(self._common.queued)
        self._common.changed |= self._common.queued
        self._common.queued = {}
        self._begin_anew(halt=None)
        if wanted := self.settings.prewarm:
            kind = self.first_kind()
            made = self.world.slots_created(self.compiled.kind_rows[kind])
            self.pipeline.prewarm(kind, wanted - made)

    def stop(self) -> None:
        self._common.halt = self._common.halt or "stopped"
        self.spawner.cancel_all("the spawner stopped")
        self.mark_dirty()

    def reset(self) -> None:
        self.stop()
        self.pipeline.despawn_all(self.spawner, "reset")
        self._begin_anew(halt="idle")

    def _begin_anew(self, halt: str | None) -> None:
        self.spawner.start_counting()
        self.state, self._common.halt = self.initial_state(), halt
        self.wake()

    def change(self, setting: str, value: Any, at_next_start: bool = False) -> None:
        """Replace one setting with a valid value. Checkpoints keep it."""
        if setting not in type(self.settings).model_fields:
            raise Refusal(f"{self.settings.name} has no setting called {setting}")
        if at_next_start:
            self._common.queued[setting] = saved(value)
        else:
            self._common.changed[setting] = saved(value)
            self._configure({setting: value})
            self.mark_dirty()

    def _configure(self, values: dict[str, Any]) -> None:
        if values:
            self.settings = self.settings.model_copy(update=values)
            self.spawner.configure(self.settings)

    def _configure_from(self, changes: dict[str, Any]) -> None:
        fields: Any = type(self.settings).model_fields
        self._configure({n: restored(fields[n].annotation, data) for n, data in changes.items()})

    def wake(self) -> None:
        """Have `decide` called on this tick, or on the next if its turn is over."""
        self._common.wake_tick = 0

    def mark_dirty(self) -> None:
        """Its status may have changed."""
        self._common.status.dirty = True

    def run(self) -> None:
        """Its share of a tick."""
        common, now = self._common, self.timeline.tick
        if now >= common.wake_tick:
            common.wake_tick = NEVER if common.halt else self.decide()
            common.status.dirty = True
        if self.spawner.state.pending:
            self.pipeline.spawn_due(self.spawner)
        if common.status.dirty and now >= common.status.next_tick:
            common.status.publish(self.timeline, self._report())

    @property
    def published_wave(self) -> int:
        """The wave in the `spawner_changed` that clients have, or 0 before the first."""
        return row[_WAVE_COLUMN] if (row := self._common.status.row) else 0

    def _report(self) -> SpawnerChanged:
        names, counts, settings = self.compiled.names, self.spawner.state, self.settings
        halt, status = self._common.halt, self.status()
        return SpawnerChanged(
            self.code,
            names[halt or status.phase],
            status.wave,
            status.waves,
            counts.alive,
            counts.killed,
            counts.escaped,
            counts.spawned,
            not halt and status.phase != "done",
            names[settings.pattern],
            names[settings.effect],
            names[status.curve] if status.curve else None,
            status.name,
            status.spawned,
            status.total,
            status.wave_alive,
            None if halt else status.next_tick,
        )

    def after_load(self) -> None:
        self._configure_from(self._common.changed)
