"""A wave's timetable. The director follows the same one that `hordehost plan` prints."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from hordehost_director.directors.waves.curves import CurveName, Scale, scale_at
from hordehost_director.directors.waves.table import Wave, WaveTable


class PlannedSpawn(NamedTuple):
    """One spawn, `t` seconds into its wave. `health` and `speed` are its entry's multipliers."""

    t: float
    kind: str
    point: str | None
    look: str | None
    health: float = 1.0
    speed: float = 1.0
    modifiers: tuple[str, ...] = ()


@dataclass(frozen=True)
class WavePlan:
    number: int
    wave: Wave
    curve: CurveName
    scale: Scale

    @property
    def name(self) -> str:
        return self.wave.name or f"Wave {self.number}"

    @property
    def total(self) -> int:
        return len(self.wave.script) or sum(self._counts())

    def spawns(self) -> Iterator[PlannedSpawn]:
        """In time order. They are made as needed, so a huge wave costs nothing to start."""
        return self._scripted() if self.wave.script else self._listed()

    def described(self) -> dict[str, Any]:
        spawns = [{"index": n, **spawn._asdict()} for n, spawn in enumerate(self.spawns(), 1)]
        return {
            "wave": self.number,
            "name": self.name,
            "curve": self.curve,
            "delay": self.wave.delay,
            "total": self.total,
            "duration": spawns[-1]["t"] if spawns else 0.0,
            "rest": self.scale.rest,
            "scale": self.scale.multipliers(),
            "spawns": spawns,
        }

    def _counts(self) -> list[int]:
        return [self.scale.times(entry.count) for entry in self.wave.enemies]

    def _scripted(self) -> Iterator[PlannedSpawn]:
        points = itertools.cycle(self.wave.points or [None])
        for line in sorted(self.wave.script, key=lambda line: line.at):
            point, modifiers = line.point or next(points), tuple(line.modifiers)
            yield PlannedSpawn(line.at, line.kind, point, line.look, modifiers=modifiers)

    def _listed(self) -> Iterator[PlannedSpawn]:
        wave = self.wave
        shared = itertools.cycle(wave.points or [None])
        points = [itertools.cycle(e.points) if e.points else shared for e in wave.enemies]
        runs = [itertools.repeat(index, count) for index, count in enumerate(self._counts())]
        rounds = itertools.zip_longest(*runs) if wave.order == "mixed" else runs
        indices = (index for run in rounds for index in run if index is not None)
        gaps_s = 0.0
        for position, index in enumerate(indices):
            entry = wave.enemies[index]
            if position:
                gaps_s += wave.gap if entry.gap is None else entry.gap
            t = round(gaps_s / self.scale.pace, 6)
            figures = entry.health, entry.speed, tuple(entry.modifiers)
            yield PlannedSpawn(t, entry.kind, next(points[index]), entry.look, *figures)


class PlanCursor:
    """Remembers its place in a plan, so that following one makes each spawn only once."""

    def __init__(self) -> None:
        self._plan: WavePlan | None = None
        self._spawns: Iterator[PlannedSpawn] = iter(())
        self._index = -1
        self._spawn: PlannedSpawn | None = None

    def spawn_at(self, plan: WavePlan, index: int) -> PlannedSpawn | None:
        if plan != self._plan or index < self._index:
            self._plan, self._spawns, self._index = plan, plan.spawns(), -1
        while self._index < index:
            self._index, self._spawn = self._index + 1, next(self._spawns, None)
        return self._spawn


def plan_wave(
    table: WaveTable,
    number: int,
    curve: CurveName = "steady",
    strength: float = 1.0,
    override: CurveName | None = None,
) -> WavePlan:
    """Wave `number`, from 1. Past its end the table repeats. A curve in the data beats `curve`."""
    wave = table.waves[(number - 1) % len(table.waves)]
    chosen = override or wave.curve or table.curve or curve
    return WavePlan(number, wave, chosen, scale_at(chosen, number, strength))
