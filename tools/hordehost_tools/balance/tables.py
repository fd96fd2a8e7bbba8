"""A run's figures as tables. The CSV files, the JSON and the report all show these same rows."""

import csv
import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from hordehost_tools.balance.blocks import Block
from hordehost_tools.balance.intervals import Estimate, paired_means, paired_rates, wilson
from hordehost_tools.balance.observer import Outcome, sample_s
from hordehost_tools.balance.outcome import LOST, UNDECIDED, WON
from hordehost_tools.balance.plan import MatchGroup, StudyPlan

Row = dict[str, Any]
Tables = dict[str, list[Row]]

LETTERS = "AB"
MEASURES: dict[str, Callable[[Outcome], float | None]] = {
    "clear_s": lambda match: match.clear_s,
    "player_deaths": lambda match: match.falls.total(),
    "damage_taken": lambda match: match.damage_hundredths.total() / 100,
    "spawned": lambda match: match.spawned.total(),
    "killed": lambda match: match.killed.total(),
    "mean_threat": lambda match: fmean(match.threat or [0]),
}
"""What is averaged over matches, and compared between tunings."""
NO_CHANGE = "Every match of B went just as in A, so these matches never use what B changes."


def tabulate(plan: StudyPlan, outcomes: Sequence[Outcome]) -> Tables:
    """`outcomes` are those of whole seeds, in the plan's order."""
    groups: dict[MatchGroup, list[Outcome]] = defaultdict(list)
    tunings: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.group].append(outcome)
        tunings[LETTERS[outcome.group.tuning]].append(outcome)

    def by_tuning(rows: Callable[[list[Outcome]], Iterable[Row]]) -> list[Row]:
        return [{"tuning": name, **row} for name, each in tunings.items() for row in rows(each)]

    step_s = sample_s(plan.seconds)
    figures = sorted({name for outcome in outcomes for name in outcome.figures})
    tables = {
        "tunings": [
            {"tuning": name, "scenario": tuning.label, **_summary(tunings[name])}
            for name, tuning in zip(LETTERS, plan.tunings, strict=False)
        ],
        "summary": [_key(group) | _summary(each) for group, each in groups.items()],
        "differences": list(_differences(groups)),
        "matches": [_match(outcome) | _figures(outcome, figures) for outcome in outcomes],
        "timeline": [_key(g) | row for g, each in groups.items() for row in _series(each, step_s)],
        "enemies": by_tuning(_enemies),
        "blocks": by_tuning(_blocks),
        "places": by_tuning(_places),
    }
    return {name: [_rounded(row) for row in rows] for name, rows in tables.items()}


def changes_nothing(tables: Tables) -> bool:
    """As when B tunes a kind that never spawns. That is not the same as too small an effect."""
    a, b = (
        [row | {"tuning": ""} for row in tables["matches"] if row["tuning"] == name]
        for name in LETTERS
    )
    return a == b


def _key(group: MatchGroup) -> Row:
    return {"tuning": LETTERS[group.tuning], "players": group.players, "skill": group.skill}


def _rounded(row: Row) -> Row:
    return {name: round(value, 4) if type(value) is float else value for name, value in row.items()}


def _match(match: Outcome) -> Row:
    told = {name: getattr(match, name) for name in ("seed", "verdict", "reason", "ticks")}
    measured = {name: measure(match) for name, measure in MEASURES.items()}
    return _key(match.group) | told | measured | {"shots": match.shots, "hits": match.hits}


def _figures(match: Outcome, names: Sequence[str]) -> Row:
    """Every match has every column. A list or a dict is one cell of JSON."""
    cells = {f"figures.{name}": match.figures.get(name) for name in names}
    return {key: json.dumps(it) if isinstance(it, list | dict) else it for key, it in cells.items()}


def _summary(matches: Sequence[Outcome]) -> Row:
    verdicts = Counter(match.verdict for match in matches)
    rate = wilson(verdicts[WON], len(matches))
    clears_s = [match.clear_s for match in matches if match.clear_s is not None]
    quartiles = np.percentile(clears_s, (25, 50, 75)).tolist() if clears_s else [None] * 3
    # The clears alone would make a tuning look quicker for having put the slow ones out of reach.
    half_cleared_s = median(math.inf if each.clear_s is None else each.clear_s for each in matches)
    shots = sum(match.shots for match in matches)
    return {
        "matches": len(matches),
        **{verdict: verdicts[verdict] for verdict in (WON, LOST, UNDECIDED)},
        **dict(zip(("win_rate", "win_rate_low", "win_rate_high"), rate, strict=True)),
        "cleared": len(clears_s),
        **dict(zip(("clear_s_q1", "clear_s_median", "clear_s_q3"), quartiles, strict=True)),
        "half_cleared_s": half_cleared_s if half_cleared_s < math.inf else None,
        **{
            name: fmean(measure(match) or 0 for match in matches)
            for name, measure in MEASURES.items()
            if name != "clear_s"
        },
        "accuracy": sum(match.hits for match in matches) / shots if shots else None,
    }


def _differences(groups: dict[MatchGroup, list[Outcome]]) -> Iterator[Row]:
    """B less A, seed by seed."""
    for group in (group for group in groups if group.tuning == 1):
        pairs = list(zip(groups[group._replace(tuning=0)], groups[group], strict=True))
        flips = Counter((b.verdict == WON) - (a.verdict == WON) for a, b in pairs)
        yield _difference(group, "win_rate", paired_rates(flips[1], flips[-1], len(pairs)), pairs)
        for name, measure in MEASURES.items():
            values = [(measure(a), measure(b)) for a, b in pairs]
            changes = [b - a for a, b in values if a is not None and b is not None]
            if change := paired_means(changes):
                yield _difference(group, name, change, changes)


def _difference(group: MatchGroup, measure: str, change: Estimate, pairs: Sequence[object]) -> Row:
    return {
        "players": group.players,
        "skill": group.skill,
        "measure": measure,
        "pairs": len(pairs),
        **dict(zip(("change", "low", "high"), change, strict=True)),
        "significant": change.excludes_zero,
    }


def _series(matches: Sequence[Outcome], step_s: int) -> Iterator[Row]:
    """At each time, over the matches that were still being played."""
    for index in range(max(len(match.threat) for match in matches)):
        playing = [match for match in matches if index < len(match.threat)]
        row: Row = {"t": (index + 1) * step_s, "matches": len(playing)}
        for name in ("threat", "health"):
            values = sorted(getattr(match, name)[index] for match in playing)
            tenth = len(values) // 10
            row |= {name: fmean(values), f"{name}_p10": values[tenth]}
            row[f"{name}_p90"] = values[-1 - tenth]
        yield row


def _total(counts: Iterable[Any]) -> Counter[Any]:
    total = Counter[Any]()
    for each in counts:
        total.update(each)
    return total


def _enemies(matches: Sequence[Outcome]) -> Iterator[Row]:
    """For each match, on average."""
    spawned, killed, hundredths, falls = (
        _total(getattr(match, name) for match in matches)
        for name in ("spawned", "killed", "damage_hundredths", "falls")
    )
    for kind in sorted(spawned | hundredths | falls, key=lambda kind: (-spawned[kind], kind)):
        yield {
            "kind": kind,
            "spawned": spawned[kind] / len(matches),
            "spawn_share": spawned[kind] / max(1, spawned.total()),
            "killed": killed[kind] / len(matches),
            "damage": hundredths[kind] / 100 / len(matches),
            "damage_share": hundredths[kind] / max(1, hundredths.total()),
            "player_deaths": falls[kind] / len(matches),
        }


def _blocks(matches: Sequence[Outcome]) -> Iterator[Row]:
    blocked_s: Counter[Block] = _total(match.blocked_s for match in matches)
    played_s = sum(match.seconds for match in matches)
    for block, seconds in blocked_s.most_common():
        yield block._asdict() | {"seconds": seconds / len(matches), "share": seconds / played_s}


def _places(matches: Sequence[Outcome]) -> Iterator[Row]:
    for (layer, level, x, z), count in sorted(_total(match.places for match in matches).items()):
        yield {"layer": layer, "x": x + 0.5, "z": z + 0.5, "count": count, "level": level}


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    # The byte order mark tells Excel that it is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerows(row.keys() for row in rows[:1])
        writer.writerows(map(_inert, row.values()) for row in rows)


def _inert(value: Any) -> Any:
    """A spreadsheet would take text that starts with no letter for a formula or a number."""
    return f"'{value}" if isinstance(value, str) and value and not value[0].isalpha() else value
