"""A whole run of `hordehost balance`: check, play with a progress bar, and write."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rich import progress
from rich.console import Console

from hordehost_director.bots.skills import skill_named
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.scenario.options import check_options
from hordehost_protocol.errors import UserError, file_errors
from hordehost_server.process import warmup
from hordehost_tools.balance import report, runner
from hordehost_tools.balance.markup import clock
from hordehost_tools.balance.observer import Outcome
from hordehost_tools.balance.plan import MATCHES_MAX, StudyPlan
from hordehost_tools.balance.tables import NO_CHANGE, Tables, changes_nothing, tabulate, write_csv
from hordehost_tools.sim import check_seats
from hordehost_world.jit.progress import compile_progress


class Findings(NamedTuple):
    plan: StudyPlan
    """Its seeds are those that were played."""
    tables: Tables
    files: list[Path]
    """The report, and then the CSV files."""
    cut_short: bool

    def print_json(self, took_s: float) -> None:
        tables, (report, *csv_files) = self.tables, map(str, self.files)
        figures = {
            "matches": len(tables["matches"]),
            "ticks": sum(row["ticks"] for row in tables["matches"]),
            "seeds": len(self.plan.seeds),
            "complete": not self.cut_short,
            "took_s": round(took_s, 2),
            "report": report,
            "csv": csv_files,
        }
        shown = ("tunings", "summary", "differences", "enemies", "blocks")
        print(json.dumps(figures | {name: tables[name] for name in shown}))

    def print_table(self, took_s: float) -> None:
        tables = self.tables
        print("tuning  players  skill    win rate (95%)   clear  deaths")
        for row in tables["summary"]:
            rate = f"{row['win_rate']:4.0%} ({row['win_rate_low']:.0%}-{row['win_rate_high']:.0%})"
            clear = clock(row["clear_s_median"]) if row["cleared"] else "-"
            party = f"{row['tuning']:6}  {row['players']:7}  {row['skill']:7}"
            print(f"{party}  {rate:15}  {clear:>5}  {row['player_deaths']:6.1f}")
        if changes_nothing(tables):
            print(f"\n{NO_CHANGE}")
        print(f"\n{len(tables['matches']):,} matches in {took_s:.1f} s. Report: {self.files[0]}")


def study(
    plan: StudyPlan, scenarios: Sequence[CompiledScenario], workers: int, out: Path
) -> Findings:
    """After a Ctrl-C it reports on the seeds that are complete, and raises if there are none."""
    _check(plan, scenarios, out)
    played = _play(plan, scenarios, workers)
    if not (seeds := len(played) // len(plan.groups)):
        raise KeyboardInterrupt
    cut_short, plan = seeds < len(plan.seeds), replace(plan, seeds=plan.seeds[:seeds])
    tables, files = tabulate(plan, played[: seeds * len(plan.groups)]), [out]
    page = report.render(plan, scenarios, tables, cut_short)
    with file_errors(f"cannot write {out}"):
        out.write_text(page, encoding="utf-8", errors="replace")
    for name, rows in tables.items():
        path = out.with_suffix(f".{name}.csv")
        with file_errors(f"cannot write {path}"):
            # An earlier run's table must not pass for this one's.
            if rows or path.exists():
                files.append(path)
                write_csv(path, rows)
    return Findings(plan, tables, files, cut_short)


def _check(plan: StudyPlan, scenarios: Sequence[CompiledScenario], out: Path) -> None:
    """All that could fail, before minutes are spent."""
    if (matches := len(plan.seeds) * len(plan.groups)) > MATCHES_MAX:
        raise UserError(f"that is {matches:,} matches; one run plays at most {MATCHES_MAX:,}")
    for skill in plan.skills:
        skill_named(skill)
    for compiled in scenarios:
        check_seats(compiled, max(plan.players))
        check_options(compiled.scenario.options, plan.options)
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise UserError(f"--out {out}: name a file that ends in .html")
    with file_errors(f"cannot write in {out.parent}"):
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()


def _play(plan: StudyPlan, scenarios: Sequence[CompiledScenario], workers: int) -> list[Outcome]:
    console, played = Console(stderr=True), []
    if not warmup.is_compiled():  # Once here, and not in every worker at the same time.
        with compile_progress(console.print):
            warmup.warm_up()
    columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
    with (
        suppress(KeyboardInterrupt),
        progress.Progress(*columns, console=console, refresh_per_second=4) as bar,
        closing(runner.outcomes(plan, scenarios, workers)) as outcomes,
    ):
        task = bar.add_task("Playing", total=len(plan.seeds) * len(plan.groups))
        for outcome in outcomes:
            played.append(outcome)
            bar.advance(task)
    return played
