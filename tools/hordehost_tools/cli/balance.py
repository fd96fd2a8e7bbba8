"""`hordehost balance`."""

import re
import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from hordehost_director.bots.skills import SKILLS
from hordehost_protocol.errors import UserError
from hordehost_tools.cli.options import (
    AsJson,
    MapOverride,
    Overrides,
    RoomOptions,
    ScenarioName,
    room_options,
)

PARTY_SIZES = (1, 2, 4)


def balance(
    scenario: ScenarioName,
    seeds: Annotated[
        int, Option(min=1, max=10**6, help="Matches for each party size and skill.")
    ] = 20,
    first_seed: Annotated[int, Option(min=0, max=2**52, help="The seeds count up from it.")] = 1,
    players: Annotated[
        list[str] | None,
        Option(metavar="N,...", help="Party sizes. Default: 1,2,4, as far as there are seats."),
    ] = None,
    skills: Annotated[
        list[str] | None, Option(metavar="NAME,...", help=f"Default: {','.join(SKILLS)}.")
    ] = None,
    seconds: Annotated[
        int, Option(min=1, max=86_400, help="The most match time that each may take.")
    ] = 600,
    vs: Annotated[
        str | None, Option(metavar="OTHER", help="A scenario to compare, on the same seeds.")
    ] = None,
    vs_set: Annotated[
        list[str] | None,
        Option(metavar="PATH=VALUE", help="A change to compare. It is made to OTHER, if given."),
    ] = None,
    overrides: Overrides = None,
    options: RoomOptions = None,
    map_file: MapOverride = None,
    out: Annotated[
        Path, Option(metavar="FILE", help="The report. Its CSV files are put beside it.")
    ] = Path("balance.html"),
    workers: Annotated[
        int | None, Option(min=1, max=1024, help="Processes. Default: one for each core.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play many matches with bots, and write a report on how they went."""
    from hordehost_tools.balance.plan import StudyPlan, Tuning
    from hordehost_tools.balance.study import study
    from hordehost_world.jit.compile_workers import usable_cores

    began, sizes = time.perf_counter(), _party_sizes(players)
    tunings = [Tuning(scenario, tuple(overrides or ()), map_file)]
    if vs or vs_set:
        tunings.append(Tuning(vs or scenario, (*(overrides or ()), *(vs_set or ())), map_file))
    scenarios = [tuning.load() for tuning in tunings]
    seats = min(compiled.scenario.players.seats for compiled in scenarios)
    plan = StudyPlan(
        tuple(tunings),
        range(first_seed, first_seed + seeds),
        sizes or tuple(sorted({min(size, seats) for size in PARTY_SIZES})),
        _listed(skills) or tuple(SKILLS),
        seconds,
        room_options(options),
    )
    findings = study(plan, scenarios, workers or usable_cores(), out)
    (findings.print_json if as_json else findings.print_table)(time.perf_counter() - began)
    if findings.cut_short:
        print(f"Stopped after {len(findings.plan.seeds)} of {seeds} seeds.", file=sys.stderr)
        raise typer.Exit(130)


def _listed(values: list[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^,\s]+", ",".join(values or ()).lower())))


def _party_sizes(values: list[str] | None) -> tuple[int, ...]:
    for word in (words := _listed(values)):
        if not re.fullmatch(r"[1-9][0-9]{0,3}", word):
            raise UserError(f"--players {word}: give party sizes from 1 up, such as 1,2,4")
    return tuple(sorted(map(int, words)))
