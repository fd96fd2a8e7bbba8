"""`hordehost sim` and `hordehost replay`: matches without a server."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from hordehost_director.bots.skills import DEFAULT_SKILL, SKILLS
from hordehost_protocol.errors import UserError, file_errors
from hordehost_tools.cli.bots import BotMode
from hordehost_tools.cli.options import (
    AsJson,
    MapOverride,
    Overrides,
    RoomOptions,
    ScenarioName,
    duration,
    room_options,
    show,
)

if TYPE_CHECKING:
    from hordehost_server.recording.reading import Recording
    from hordehost_tools.replay.verifying import Verification

_STILL_SHOWS = "--view shows what was recorded in any case."
_HAS_NO_END = "It has no end: its room had not closed, or the rest is in another file or lost."
EventsFile = Annotated[Path | None, Option(metavar="FILE", help="Write the events as JSON lines.")]


def sim(
    context: typer.Context,
    scenario: ScenarioName,
    seconds: Annotated[float, duration("How much match time to play.")] = 120.0,
    seed: Annotated[
        int | None, Option(min=0, max=2**53 - 1, help="Default: the scenario's, or 1.")
    ] = None,
    players: Annotated[
        int | None, Option(min=0, max=32, help="Default: 4, if there are seats.")
    ] = None,
    bots: Annotated[
        BotMode, Option(help="Idle bots stand still and take no damage.")
    ] = BotMode.FIGHT,
    skill: Annotated[
        str, Option(metavar="|".join(SKILLS), help="How well the bots fight.")
    ] = DEFAULT_SKILL,
    map_file: MapOverride = None,
    overrides: Overrides = None,
    options: RoomOptions = None,
    events: EventsFile = None,
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="Write the directors' decisions as JSON lines.")
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the match for `hordehost replay`.")
    ] = None,
    profile: Annotated[
        bool, Option("--profile", help="Show the cost of a tick, by system and by hook.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Play a match offline with bots, at full speed."""
    from hordehost_director.loading.loader import load_compiled
    from hordehost_director.state.rounds import Result
    from hordehost_protocol.events import EVENTS
    from hordehost_tools.profiling import profiling
    from hordehost_tools.replay.offline import recorded
    from hordehost_tools.sim import Sim
    from hordehost_world.jit.progress import compile_progress

    context.with_resource(compile_progress())
    _check_distinct(events=events, decisions=decisions, record=record)
    idle = ["players.invulnerable=true"] if bots is BotMode.IDLE else []
    compiled = load_compiled(scenario, [*(overrides or ()), *idle], map_file)
    seed = next(each for each in (seed, compiled.scenario.seed, 1) if each is not None)
    players = min(4, compiled.scenario.players.seats) if players is None else players
    profiler = context.with_resource(profiling()) if profile else None
    played, codes = Sim(compiled, seed, players, not idle, skill), Counter[int]()
    match, began = played.match, time.perf_counter()
    results: list[Mapping[str, Any]] = []
    match.choose_options(room_options(options))
    with _debugging(), ExitStack() as files:
        event_file, decision_file = _create(files, events), _create(files, decisions)
        step = files.enter_context(recorded(played, record)) if record else played.step
        for _ in range(match.timeline.ticks(seconds)):
            if rows := step():
                codes.update([row[0] for row in rows])
                dispatches = match.timeline.dispatches
                results += [each.data for each in dispatches if type(each) is Result]
            for event in played.named_events() if event_file else ():
                print(json.dumps(event), file=event_file)
            for decision in match.timeline.decisions if decision_file else ():
                print(json.dumps(decision._asdict()), file=decision_file)
    counts = Counter({EVENTS.by_code[code].name: count for code, count in codes.items()})
    figures = {
        "scenario": compiled.scenario.name,
        "seed": seed,
        "ticks": match.tick,
        "state_hash": match.state_hash(),
        "spawned": counts["spawned"],
        "killed": counts["enemy_died"],
        "waves_cleared": counts["wave_cleared"],
        "all_waves_done": counts["all_waves_done"] > 0,
        "player_deaths": counts["player_died"],
    }
    if compiled.scenario.rounds:
        figures |= _round_figures(results, as_json)
    took = {} if as_json else {"took": f"{time.perf_counter() - began:.2f} s"}
    costs = profiler.costs(match) if profiler else None
    show(figures | took | ({"profile": costs.as_json()} if costs and as_json else {}), as_json)
    if costs and not as_json:
        print(f"\n{costs.table()}")


def _round_figures(results: Sequence[Mapping[str, Any]], as_json: bool) -> dict[str, Any]:
    if not as_json:
        told = "{outcome} ({reason}) after {seconds:g} s".format_map
        return {f"round {each['round']}": _printable(told(each)) for each in results}
    rounds = [{key: each[key] for key in ("outcome", "reason", "seconds")} for each in results]
    return {"outcomes": [each["outcome"] for each in results], "rounds": rounds}


@contextmanager
def _debugging() -> Iterator[None]:
    """`breakpoint()` stops in the rules, and `quit` there ends the command."""
    from bdb import BdbQuit

    from hordehost_director.scripting.debugging import breakpoints_enabled

    try:
        with breakpoints_enabled():
            yield
    except BdbQuit:
        raise typer.Abort from None


def replay(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="A recording, or each host's part of one.")
    ],
    view: Annotated[bool, Option("--view", help="Show it in the viewer instead.")] = False,
    port: Annotated[int, Option(min=0, max=65535, help="For --view. Default: any free port.")] = 0,
    rules: Annotated[
        Path | None, Option(metavar="FILE", help="The scenario's rules, if it has any.")
    ] = None,
    events: EventsFile = None,
    as_json: AsJson = False,
) -> None:
    """Play a recording again and check every tick, or watch it."""
    from hordehost_server.recording.reading import read_recording
    from hordehost_tools.replay.verifying import Unverified

    recording = read_recording(*files)
    if view:
        if events:
            raise UserError("--events comes from playing it again, so leave out --view")
        _view(recording, port, as_json)
        return
    rerun, fault = _rerun(recording, rules), None
    with _debugging(), ExitStack() as stack:
        event_file = _create(stack, events, spare=files)
        try:
            for event in rerun.events() if event_file else rerun.ticks():
                if event_file:
                    print(json.dumps(event), file=event_file)
        except Unverified as error:
            fault = error
    figures = {
        "room": recording.room.name,
        "scenario": rerun.match.compiled.scenario.name,
        "seed": recording.room.seed,
        "ticks": recording.last_tick,
        "verified": fault is None,
        "complete": recording.end is not None and not recording.gaps,
        "first_bad_tick": fault and fault.tick,
        "events": rerun.match.seq,
        "state_hash": rerun.match.state_hash(),
        "recorded_hash": recording.end and recording.end.state_hash,
    }
    if as_json:
        show(figures, as_json)
    elif not fault:
        known = {name: value for name, value in figures.items() if value is not None}
        show({name: _printable(value) for name, value in known.items()}, as_json)
        if not recording.end:
            print(f"\n{_HAS_NO_END}")
    if fault:
        raise UserError(f"{_printable(fault)}\n{_STILL_SHOWS}")


def _rerun(recording: "Recording", rules: Path | None) -> "Verification":
    from hordehost_director.core.errors import RulesError
    from hordehost_director.scripting.importing import load_rules
    from hordehost_tools.replay.verifying import Verification

    loaded_rules = [load_rules(rules)] if rules else []
    try:
        return Verification(recording, loaded_rules)
    except UserError as error:
        hint = "Name them with --rules FILE. " * (isinstance(error, RulesError) and not rules)
        raise UserError(f"{_printable(error)}\n{hint}{_STILL_SHOWS}") from None


def _view(recording: "Recording", port: int, as_json: bool) -> None:
    import asyncio

    from hordehost_server.process.daemon import on_stop_signal, run_loop
    from hordehost_server.telemetry import logs
    from hordehost_tools.replay.server import serving

    async def run() -> None:
        stop = asyncio.Event()
        async with serving(recording, port) as url:
            on_stop_signal(stop.set)
            text = json.dumps({"url": url}) if as_json else f"Watch it at {url}\nCtrl-C stops."
            print(text, flush=True)
            await stop.wait()

    logs.configure()
    run_loop(run())


def _printable(value: object) -> str:
    """A file's text must not steer the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else "?" for char in str(value))


def _check_distinct(**outputs: Path | None) -> None:
    given = [(name, path) for name, path in outputs.items() if path]
    for (one, path), (other, other_path) in combinations(given, 2):
        # A device, such as the terminal, can take both.
        if path.resolve() == other_path.resolve() and (path.is_file() or not path.exists()):
            raise UserError(f"--{one} and --{other} are both {path}; give each a file of its own")


def _create(files: ExitStack, path: Path | None, spare: Sequence[Path] = ()) -> IO[str] | None:
    if path and path.exists() and any(map(path.samefile, spare)):
        raise UserError(f"{path} is the recording; write the events to another file")
    with file_errors(f"cannot write {path}"):
        return files.enter_context(path.open("w", encoding="utf-8")) if path else None
