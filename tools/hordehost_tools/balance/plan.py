"""Which matches to play."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.loader import load_compiled

MATCHES_MAX = 20_000


class Tuning(NamedTuple):
    """A scenario as the user named it, from which each process can load it."""

    source: str
    overrides: tuple[str, ...] = ()
    map_file: Path | None = None

    def load(self) -> CompiledScenario:
        return load_compiled(*self)

    @property
    def label(self) -> str:
        return " ".join([self.source, *self.overrides])


class MatchGroup(NamedTuple):
    """Matches that differ only in their seed."""

    tuning: int
    players: int
    skill: str


@dataclass(frozen=True)
class StudyPlan:
    tunings: tuple[Tuning, ...]
    seeds: range
    players: tuple[int, ...]
    skills: tuple[str, ...]
    seconds: float
    options: dict[str, Any] = field(default_factory=dict)
    """Those that each room is created with."""

    @property
    def groups(self) -> list[MatchGroup]:
        """The two tunings of one party are neighbours."""
        parties = product(self.players, self.skills, range(len(self.tunings)))
        return [MatchGroup(tuning, players, skill) for players, skill, tuning in parties]

    def matches(self) -> Iterator[tuple[int, MatchGroup]]:
        """Seed by seed, so that a run that is cut short leaves whole seeds."""
        return product(self.seeds, self.groups)
