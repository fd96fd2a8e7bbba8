"""`hordehost sim` and `hordehost replay`: matches without a server."""

import json
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated

import typer
from typer import Option

from hordehost_protocol.errors import UserError
from hordehost_tools.cli.bots import Manner
from hordehost_tools.cli.options import (
    AsJson,
    MapOverride,
    Overrides,
    ScenarioName,
    seconds_option,
    show,
)

EventsFile = Annotated[Path | None, Option(metavar="FILE", help="Write the events as JSON lines.")]


def sim(
    scenario: ScenarioName,
    seconds: Annotated[float, seconds_option("How much match time to play.")] = 120.0,
    seed: Annotated[
        int | None, Option(min=0, max=2**53 - 1, help="Default: the scenario's, or 1.")
    ] = None,
    players: Annotated[
        int | None, Option(min=0, max=32, help="Default: 4, if there are seats.")
    ] = None,
    bots: Annotated[
        Manner, Option(help="Idle bots stand still and take no damage.")
    ] = Manner.FIGHT,
    map_file: MapOverride = None,
    overrides: Overrides = None,
    events: EventsFile = None,
    decisions: Annotated[
        Path | None, Option(metavar="FILE", help="Write the directors' decisions as JSON lines.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play a match offline with bots, at full speed."""
    from hordehost_director.scenario.loading import load_stage
    from hordehost_protocol.events import EVENTS
    from hordehost_tools.sim import Sim

    idle = ["players.invulnerable=true"] if bots is Manner.IDLE else []
    stage = load_stage(scenario, [*(overrides or ()), *idle], map_file)
    seed = next(each for each in (seed, stage.scenario.seed, 1) if each is not None)
    players = min(4, stage.scenario.players.seats) if players is None else players
    played, codes = Sim(stage, seed, players, fight=not idle), Counter[int]()
    match, began = played.match, time.perf_counter()
    with ExitStack() as files:
        event_file, decision_file = _create(files, events), _create(files, decisions)
        for _ in range(match.timeline.ticks(seconds)):
            if rows := played.step():
                codes.update([row[0] for row in rows])
            for event in played.named_events() if event_file else ():
                print(json.dumps(event), file=event_file)
            for decision in match.timeline.decisions if decision_file else ():
                print(json.dumps(decision._asdict()), file=decision_file)
    counts = Counter({EVENTS.by_code[code].name: count for code, count in codes.items()})
    figures = {
        "scenario": stage.scenario.name,
        "seed": seed,
        "ticks": match.tick,
        "state_hash": match.state_hash(),
        "spawned": counts["spawned"],
        "killed": counts["enemy_died"],
        "waves_cleared": counts["wave_cleared"],
        "all_waves_done": counts["all_waves_done"] > 0,
        "player_deaths": counts["player_died"],
    }
    show(
        figures if as_json else {**figures, "took": f"{time.perf_counter() - began:.2f} s"}, as_json
    )


def replay(
    recording: Annotated[Path, typer.Argument(help="A room's folder from `serve --record`.")],
    events: EventsFile = None,
    as_json: AsJson = False,
) -> None:
    """Play a recorded room again, and check every tick and the final state."""
    from hordehost_server.recording import read_recording
    from hordehost_tools.replay import play_back

    recorded = read_recording(recording)
    match = recorded.new_match()
    with ExitStack() as files:
        event_file = _create(files, events)
        for event in play_back(recorded, match):
            if event_file:
                print(json.dumps(event), file=event_file)
    figures = {"ticks": match.tick, "events": match.seq, "state_hash": match.state_hash()}
    show({**figures, "recorded_hash": recorded.final_hash}, as_json)


def _create(files: ExitStack, path: Path | None) -> IO[str] | None:
    try:
        return files.enter_context(path.open("w", encoding="utf-8")) if path else None
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
