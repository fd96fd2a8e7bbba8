"""A run without waves: one enemy after another, at a rate."""

import math
from dataclasses import dataclass
from typing import Any

from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.base import DirectorStatus
from hordehost_director.directors.waves.curves import scale_at
from hordehost_director.directors.waves.plan import PlannedSpawn
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.directors.waves.timetable import TimetableDirector

_ROUNDING_TICKS = 1e-6


@dataclass
class Trickle:
    phase: str = "trickle"
    due_tick: float = 0.0
    """When the next spawn is due. Keeping the fraction makes the rate exact at any tick rate."""
    ordered: int = 0

    def can_finish(self, settings: WavesSettings) -> bool:
        return settings.total > 0

    def first_kind(self, settings: WavesSettings) -> str:
        return settings.enemies[0] if settings.enemies else settings.enemy

    def status(self, director: TimetableDirector[Any]) -> DirectorStatus:
        settings, out = director.settings, self.ordered - len(director.spawner.state.pending)
        return DirectorStatus(self.phase, 0, 0, settings.curve, "", out, settings.total)

    def decide(self, director: TimetableDirector[Any]) -> int:
        settings, now = director.settings, director.timeline.tick
        if self.due_tick <= now - 1:
            self.due_tick = float(now)  # Time spent at the limit earns no burst.
        while not 0 < settings.total <= self.ordered:
            if (due_tick := math.floor(self.due_tick + _ROUNDING_TICKS)) > now:
                return due_tick
            if (wake_tick := director.held_until(settings.max_alive)) is not None:
                return wake_tick
            self._order(director)
        self.phase = "clearing" if self.phase != "done" and director.spawner.population else "done"
        return NEVER

    def _order(self, director: TimetableDirector[Any]) -> None:
        settings = director.settings
        level = 1 + self.ordered // settings.trickle_step
        scale = scale_at(settings.curve, level, settings.curve_strength)
        kinds = settings.enemies or [settings.enemy]
        spawn = PlannedSpawn(0.0, kinds[self.ordered % len(kinds)], None, None)
        self.ordered += 1
        self.due_tick += director.timeline.tick_rate / (settings.rate * scale.pace)
        director.order(spawn, scale, 0, self.ordered)
