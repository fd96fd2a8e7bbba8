"""The sync check: what a game shows, how it differs from the truth, and what counts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hordehost_protocol.wire.shown import VIEW_ENEMIES_MAX, Shown, View
from hordehost_protocol.wire.state import FACING, ID, KIND, Table, X
from hordehost_protocol.wire.units import Names, to_metres

PROBLEMS = ("missing", "extra", "duplicate", "spawn_spot", "drift", "wave", "peer_spawned")
COUNTED_AT_ONCE = ("duplicate", "peer_spawned")
RECENT_KEPT = 8
SPAWN_SPOT_M = 0.1
"""How far a shown spawn spot may be off. It is copied, not interpolated."""


class Problem(NamedTuple):
    kind: str
    subject: int | str
    """An enemy's id, or for `wave`, a spawner's name."""
    text: str


class Truth(NamedTuple):
    """A room at one tick, as the host or a replica has it."""

    enemies: NDArray[np.int32]
    """A row for each: id, kind, spawn spot and position in cm, speed in cm/s."""
    waves: Mapping[str, int]
    last_id: int

    @classmethod
    def of(
        cls, rows: Table, spots: Any, speeds: Any, waves: Mapping[str, int], last_id: int
    ) -> "Truth":
        """From the state table's enemy rows, and each one's `spawned` position and speed."""
        columns = rows[:, ID : KIND + 1], spots, rows[:, X:FACING], speeds[:, None]
        return cls(np.concatenate(columns, axis=1), waves, last_id)

    def checksum(self) -> int:
        values, total = self.enemies.view(np.uint32), 0
        # Each enemy's hash is linear in its fields, so the columns can be summed first.
        for value in (*((values[:, 0] * 2 + 1) @ values).tolist()[:8], *self.waves.values()):
            total = (total * 31 + value) % 2**32
        return total

    def view(self, names: Names) -> View:
        """What a faultless game would show."""
        return View([_shown(row, names) for row in self.enemies.tolist()], dict(self.waves))


def _shown(row: list[int], names: Names) -> Shown:
    return Shown(row[0], names.words[row[1]], to_metres(row[2:5]), to_metres(row[5:8]))


def differences(
    truth: Truth, view: View, names: Names, tolerance_m: float, grace_s: float
) -> Iterator[Problem]:
    """Every way in which a view differs from the truth."""
    ids = truth.enemies[:, 0]
    covered = truth.enemies[(ids >= view.first_id) & (ids <= view.last_id)]
    unseen = {row[0]: row for row in covered.tolist()}
    seen: set[int] = set()
    for shown in view.enemies:
        label = f"{shown.kind} {shown.id}"
        if not 0 < shown.id <= truth.last_id:
            yield Problem("peer_spawned", shown.id, f"{label} was not spawned by the host")
        elif shown.id in seen:
            yield Problem("duplicate", shown.id, f"{label} is shown twice")
        elif row := unseen.pop(shown.id, None):
            lag_m = row[8] / 100 * min(view.delay, grace_s)
            yield from _compare(_shown(row, names), shown, tolerance_m + lag_m)
        else:
            yield Problem("extra", shown.id, f"{label} is shown after it despawned")
        seen.add(shown.id)
    for row in list(unseen.values())[:VIEW_ENEMIES_MAX]:
        yield Problem("missing", row[0], f"{names.words[row[1]]} {row[0]} is not shown")
    for spawner, wave in truth.waves.items():
        if (claimed := view.waves.get(spawner, 0)) != wave:
            yield Problem("wave", spawner, f"{spawner} shows wave {claimed}, not {wave}")


def _compare(real: Shown, shown: Shown, tolerance_m: float) -> Iterator[Problem]:
    label = f"{real.kind} {real.id}"
    if shown.kind != real.kind:
        yield Problem("missing", real.id, f"{label} is shown as {shown.kind}")
    if (off_m := math.dist(shown.spawned_at, real.spawned_at)) > SPAWN_SPOT_M:
        yield Problem("spawn_spot", real.id, f"{label} appeared {off_m:.1f} m from its spot")
    if (off_m := math.dist(shown.position, real.position)) > tolerance_m:
        yield Problem("drift", real.id, f"{label} is shown {off_m:.1f} m from where it is")


@dataclass
class Report:
    """One player's record. `problems` stand now; `counts` and `recent` cover the whole stay."""

    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(PROBLEMS, 0))
    problems: list[Problem] = field(default_factory=list)
    recent: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def to_wire(self) -> dict[str, Any]:
        problems = [problem._asdict() for problem in self.problems]
        return {"counts": dict(self.counts), "problems": problems, "recent": list(self.recent)}

    @classmethod
    def from_wire(cls, data: Mapping[str, Any]) -> "Report":
        problems = [Problem(p["kind"], p["subject"], p["text"]) for p in data["problems"]]
        return cls(dict(data["counts"]), problems, list(data["recent"]))


@dataclass
class SyncChecker:
    """Decides which of one player's differences count."""

    report: Report = field(default_factory=Report)
    suspects: dict[str, int] = field(default_factory=dict)
    """The differences in the last digest, and the tick since which each has stood."""

    def update(self, found: Sequence[Problem], tick: int, grace_ticks: int) -> list[Problem]:
        """Take one digest's differences, and return those that count for the first time."""
        known = {_key(problem) for problem in self.report.problems}
        standing = {_key(problem): problem for problem in found}
        self.suspects = {key: self.suspects.get(key, tick) for key in standing}
        self.report.problems = [
            problem
            for key, problem in standing.items()
            if problem.kind in COUNTED_AT_ONCE or tick - self.suspects[key] >= max(1, grace_ticks)
        ]
        new = [problem for problem in self.report.problems if _key(problem) not in known]
        for problem in new:
            self.report.counts[problem.kind] += 1
            self.report.recent.append(f"tick {tick}: {problem.kind}: {problem.text}")
        del self.report.recent[:-RECENT_KEPT]
        return new


def _key(problem: Problem) -> str:
    # A game that is a little late at two different waves has not been wrong twice in a row.
    what = problem.text.rpartition(",")[0] if problem.kind == "wave" else problem.subject
    return f"{problem.kind} {what}"
