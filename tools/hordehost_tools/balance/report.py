"""The report: one HTML page, with no script and nothing to fetch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from itertools import groupby, product
from operator import itemgetter
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_tools.balance import charts
from hordehost_tools.balance.markup import Html, clock, number, percent, tag
from hordehost_tools.balance.observer import LAYERS
from hordehost_tools.balance.outcome import GOALS, goal_of
from hordehost_tools.balance.plan import StudyPlan
from hordehost_tools.balance.tables import LETTERS, NO_CHANGE, Row, Tables, changes_nothing

BLOCKS_SHOWN = 8

_HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">"
    '<link rel="icon" href="data:,">'
)
_CHANGES: dict[str, tuple[str, Callable[[float], str]]] = {
    "win_rate": ("Win rate, points", lambda change: f"{100 * change:+.0f}"),
    "clear_s": ("Time to clear, s", "{:+.0f}".format),
    "player_deaths": ("Player deaths", "{:+.1f}".format),
    "damage_taken": ("Damage taken", "{:+,.0f}".format),
    "killed": ("Kills", "{:+,.0f}".format),
    "mean_threat": ("Mean threat", "{:+.1f}".format),
}


def render(
    plan: StudyPlan, scenarios: Sequence[CompiledScenario], tables: Tables, cut_short: bool = False
) -> str:
    page = _BalanceReport(plan, scenarios, tables)
    style = Html(files(__package__).joinpath("report.css").read_text(encoding="utf-8"))
    title = " against ".join(dict.fromkeys(compiled.scenario.name for compiled in scenarios))
    credit = f"Made by hordehost {version('hordehost')}. All intervals are 95%."
    body = tag(
        "body",
        page.header(title, cut_short),
        map(page.headline, tables["tunings"]),
        page.results(),
        page.differences() if page.compares else None,
        page.over_time("threat", "Threat over time", "The summed cost of all living enemies."),
        page.over_time("health", "Health over time", "The party's share of its full health."),
        page.enemies(),
        page.maps(),
        page.blocks(),
        tag("footer", tag("p", credit)),
    )
    head = tag("head", _HEAD, tag("title", f"Balance of {title}"), tag("style", style))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


class _BalanceReport:
    def __init__(
        self, plan: StudyPlan, scenarios: Sequence[CompiledScenario], tables: Tables
    ) -> None:
        self._plan, self._tables = plan, tables
        self._scenarios = dict(zip(LETTERS, scenarios, strict=False))
        self.compares = len(scenarios) > 1

    def _rows(self, table: str, **wanted: Any) -> list[Row]:
        return [row for row in self._tables[table] if wanted.items() <= row.items()]

    def _chip(self, tuning: str) -> Html | None:
        return tag(f"span.chip.{tuning}", tuning) if self.compares else None

    def _heading(self, tuning: str) -> Html | None:
        label = self._plan.tunings[LETTERS.index(tuning)].label
        return tag("h3", self._chip(tuning), label) if self.compares else None

    def header(self, title: str, cut_short: bool) -> Html:
        plan = self._plan
        goals = dict.fromkeys(GOALS[goal_of(Match(each, 0))] for each in self._scenarios.values())
        facts = (
            f"{len(self._tables['matches']):,} matches of up to {clock(plan.seconds)}, played by "
            f"bots on seeds {plan.seeds[0]} to {plan.seeds[-1]}. "
        )
        if len(goals) > 1:
            facts += " ".join(map("{}: {}".format, LETTERS, goals))
        return tag(
            "header",
            tag("p.kicker", "Balance report"),
            tag("h1", title),
            tag("p", facts, goals if len(goals) == 1 else None),
            tag("p.warning", "The run was stopped early.") if cut_short else None,
            tag("p.warning", NO_CHANGE) if changes_nothing(self._tables) else None,
        )

    def headline(self, row: Row) -> Iterator[Html | None]:
        blocks = self._rows("blocks", tuning=row["tuning"])
        cleared = f"until half had cleared; {row['cleared']:,} of {row['matches']:,} ever did"
        blocked = f"of the time: {blocks[0]['reason']}" if blocks else "nothing held a spawn up"
        yield self._heading(row["tuning"])
        yield tag(
            "div.tiles",
            _tile("Win rate", percent(row["win_rate"]), f"{_interval(row)}, over all parties"),
            _tile("Time to clear", clock(row["half_cleared_s"]), cleared),
            _tile("Player deaths", number(row["player_deaths"]), "in an average match"),
            _tile("Longest block", percent(blocks[0]["share"] if blocks else 0), blocked),
        )

    def results(self) -> Html:
        rows = self._tables["summary"]
        longest_s = max(row["clear_s_q3"] or 1 for row in rows)
        heads = ("Party", "Skill", "#Win rate", "", "#Undecided", "#Time to clear", "")
        return _section(
            "Win rate and time to clear",
            "Win rates have their Wilson interval, and the clears their middle half. A match that "
            "was undecided when time ran out is not a win. Where there is no end, a clear is that "
            "of the first stage.",
            _table(
                (*heads, "#Deaths", "#Kills", "#Accuracy"),
                (self._result(row, longest_s) for row in rows),
            ),
        )

    def _result(self, row: Row, longest_s: float) -> Html:
        tuning, first = row["tuning"], row["tuning"] == "A"
        rates = row["win_rate_low"], row["win_rate"], row["win_rate_high"]
        times_s = row["clear_s_q1"], row["clear_s_median"], row["clear_s_q3"]
        low, middle, high = ((each or 0) / longest_s for each in times_s)
        return tag(
            "tr" if first else "tr.same",
            tag("td", _party(row["players"]) if first else None),
            tag("td", self._chip(tuning), row["skill"]),
            tag("td.number", tag("b", percent(row["win_rate"])), tag("small", _interval(row))),
            tag("td", charts.span(*rates, tuning)),
            tag("td.number", row["undecided"]),
            tag("td.number", clock(times_s[1]), tag("small", f"of {row['cleared']}" * bool(high))),
            tag("td", charts.span(low, middle, high, tuning) if row["cleared"] else None),
            _numbers(row, "player_deaths", "killed"),
            tag("td.number", percent(row["accuracy"])),
        )

    def differences(self) -> Html:
        rows = [
            tag(
                "tr",
                tag("td", _party(players)),
                tag("td", skill),
                (self._change(players, skill, measure) for measure in _CHANGES),
            )
            for players, skill in product(self._plan.players, self._plan.skills)
        ]
        return _section(
            "What B changes",
            "B less A on the same seeds, with intervals. A cell is marked if its interval leaves "
            "out zero, which chance alone does to one cell in twenty.",
            _table(("Party", "Skill", *(f"#{name}" for name, _ in _CHANGES.values())), rows),
        )

    def _change(self, players: int, skill: str, measure: str) -> Html:
        shown = _CHANGES[measure][1]
        for row in self._rows("differences", players=players, skill=skill, measure=measure):
            interval = tag("small", f"{shown(row['low'])} to {shown(row['high'])}")
            certainty = "sure" if row["significant"] else "unsure"
            return tag(f"td.number.{certainty}", shown(row["change"]), interval)
        return tag("td.number.unsure", percent(None))

    def over_time(self, column: str, title: str, meaning: str) -> Html | None:
        plan, styles = self._plan, {"A": "solid", "B": "dashed"}
        # The last few matches to end would pass for a trend.
        rows = [row for row in self._tables["timeline"] if 4 * row["matches"] >= len(plan.seeds)]
        if not rows:
            return None
        end_s = max(row["t"] for row in rows)
        panels: dict[int, dict[str, list[Row]]] = {}
        lines = groupby(rows, itemgetter("players", "skill", "tuning"))
        for (players, skill, tuning), line in lines:
            classes = f"{skill}.{styles[tuning]}"
            panels.setdefault(players, {})[classes] = charts.smoothed(list(line), end_s)
        axes = charts.Axes(end_s, 1.0, percent, charts.ROW_PX // min(3, len(panels)))
        if column == "threat":
            shown = (row for panel in panels.values() for line in panel.values() for row in line)
            peak = max(max(row["threat"], row["threat_p90"]) for row in shown)
            axes = axes._replace(top=charts.round_top(peak), label="{:,g}".format)
        keys = [tag(f"span.{skill}", skill) for skill in plan.skills]
        keys += [tag(f"span.{style}", name) for name, style in styles.items() if self.compares]
        banded = len(keys) <= 3  # More would hide one another.
        drawn = (charts.lines(axes, column, each, title, banded) for each in panels.values())
        return _section(
            title,
            f"{meaning} A line is the mean of the matches still being played."
            + " Its band holds eight in ten of them." * banded,
            tag("div.legend", keys),
            _panels(zip(map(_party, panels), drawn, strict=True)),
        )

    def enemies(self) -> Html:
        kinds = list(dict.fromkeys(row["kind"] for row in self._tables["enemies"]))
        heads = ("#Spawned", "#Share", "", "#Killed", "#Damage", "#Share", "", "#Player deaths")
        rows = [
            tag(
                "tr.same" if place else "tr",
                tag("td", self._chip(row["tuning"]), kind),
                _numbers(row, "spawned"),
                _share(row["spawn_share"], row["tuning"]),
                _numbers(row, "killed", "damage"),
                _share(row["damage_share"], row["tuning"] if self.compares else "harm"),
                _numbers(row, "player_deaths"),
            )
            for kind in kinds
            for place, row in enumerate(self._rows("enemies", kind=kind))
        ]
        return _section(
            "Enemy mix",
            "In an average match. Damage is what the kind did to players.",
            _table(("Kind", *heads), rows) if rows else tag("p", "Nothing spawned."),
        )

    def maps(self) -> Html:
        return _section(
            "Spawns and deaths",
            "All matches from above, as in the viewer: x runs right, and z up. "
            "Point at a disc for its count.",
            map(self._maps_of, self._scenarios),
        )

    def _maps_of(self, tuning: str) -> Iterator[Html | None]:
        yield self._heading(tuning)
        levels = self._scenarios[tuning].levels
        for index, (name, level) in enumerate(levels.items()):
            if level.scenario.map.generator:
                yield tag("p", f"The map of {name} is generated, so each match has another.")
                continue
            yield tag("p", f"The level {name}") if len(levels) > 1 else None
            yield from self._level_maps(tuning, level, f"ground-{tuning}{index or ''}")

    def _level_maps(self, tuning: str, level: CompiledScenario, ground: str) -> Iterator[Html]:
        # Tunings of one map get the same view of it.
        alike = [
            (other, name)
            for other, root in self._scenarios.items()
            for name, each in root.levels.items()
            if each.mesh.hash == level.mesh.hash
        ]
        places = [row for row in self._tables["places"] if (row["tuning"], row["level"]) in alike]
        view, panels = charts.MapView(level.mesh, places), []
        for layer in LAYERS:
            rows = self._rows("places", tuning=tuning, level=level.level_name, layer=layer)
            name = f"{layer.replace('_', ' ').capitalize()}: {sum(row['count'] for row in rows):,}"
            panels.append((name, view.heat(ground, rows, layer)))
        yield from (view.ground(ground), _panels(panels))

    def blocks(self) -> Html:
        most = max((row["share"] for row in self._tables["blocks"]), default=0)
        rows = [
            tag(
                "tr",
                tag("td", self._chip(tuning), row["reason"]),
                (tag("td", row[column]) for column in ("director", "sort")),
                _numbers(row, "seconds"),
                tag("td.number", f"{row['share']:.1%}"),
                tag("td", charts.bar(row["share"] / (most or 1), tuning)),
            )
            for tuning in self._scenarios
            for row in self._rows("blocks", tuning=tuning)[:BLOCKS_SHOWN]
        ]
        heads = ("Reason", "Director", "Sort", "#Seconds a match", "#Share of the time", "")
        return _section(
            "What blocked spawns most",
            "Held: an enemy was due and could not spawn. Waiting: the director ordered none. "
            "Pauses that are part of its pacing are left out.",
            _table(heads, rows) if rows else tag("p", "Nothing held a spawn up."),
        )


def _section(title: str, meaning: str, *content: object) -> Html:
    return tag("section", tag("h2", title), tag("p", meaning), content)


def _tile(name: str, value: str, note: str) -> Html:
    return tag("div.tile", name, tag("b", value), tag("span", note))


def _table(heads: Iterable[str], rows: Iterable[Html]) -> Html:
    """A head that starts with # is that of a column of numbers."""
    cells = (tag("th.number" if head[:1] == "#" else "th", head.lstrip("#")) for head in heads)
    return tag("table", tag("thead", tag("tr", cells)), tag("tbody", rows))


def _panels(panels: Iterable[tuple[str, Html]]) -> Html:
    return tag("div.panels", (tag("figure", tag("figcaption", name), svg) for name, svg in panels))


def _numbers(row: Row, *columns: str) -> list[Html]:
    return [tag("td.number", number(row[column])) for column in columns]


def _share(share: float, classes: str) -> list[Html]:
    return [tag("td.number", percent(share)), tag("td", charts.bar(share, classes))]


def _party(players: int) -> str:
    return "1 player" if players == 1 else f"{players} players"


def _interval(row: Row) -> str:
    return f"{100 * row['win_rate_low']:.0f}\N{EN DASH}{percent(row['win_rate_high'])}"
