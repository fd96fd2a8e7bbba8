"""Bots play through a game, to reach as much of its rules as they can, in a way that replays."""

import itertools
import zlib
from typing import Any, NamedTuple

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.errors import RulesError
from hordehost_director.core.result import TickResult
from hordehost_director.loading.generated import travel_commands
from hordehost_director.match import Match
from hordehost_director.scripting.importing import rules_of
from hordehost_director.scripting.messages import Message
from hordehost_director.scripting.travel import order_travel
from hordehost_director.scripting.values import field_texts
from hordehost_protocol.commands import ADMIN, Command, Join, Leave, MapBuilt, Request
from hordehost_protocol.encoding import pack
from hordehost_tools.sim import Sim

SEED = 1
LEVEL_S_MIN = 10
_STEAM_ID = 76_561_197_960_265_729
_RULES_PARTS = {"state": "`game.state`", "stream": "the use of `game.random`"}
_SAMPLES: dict[str, list[Any]] = {
    "boolean": [True, False],
    "integer": [1, 0, 2],
    "number": [1.0, 0.0],
    "string": ["a"],
    "array": [[], [0, 0, 0]],
}

Digest = dict[str, int]
"""A hash of each part of a match after a tick, and of what it sent. Likely causes come first."""
Trace = list[Digest]
Script = list[list[Command]]
"""Each tick's commands. They have no `MapBuilt`, so that a replay generates each map again."""


class _Travel(NamedTuple):
    """Stands among a script's commands for a call of `game.travel`."""

    level: str


class Playthrough(NamedTuple):
    trace: Trace
    script: Script
    states: list[bytes]
    """The rules' state after each second."""


def play_with_bots(compiled: CompiledScenario, seconds: int) -> Playthrough:
    """Bots fight, the first sends a message each second, and the last leaves near the end.

    The levels share the seconds. The room is taken to any that it has not reached by its turn.
    """
    players = min(compiled.scenario.players.seats, 4)
    sim, messages = Sim(compiled, SEED, players), _messages(compiled)
    match, played, numbers = sim.match, Playthrough([], [], []), itertools.count(1)
    levels = list(compiled.levels)
    level_s = max(seconds // len(levels), min(seconds, LEVEL_S_MIN))
    seconds, visited, forced = max(seconds, level_s * len(levels)), {compiled.level_name}, ""
    for second in range(seconds):
        extra = [_message(messages, second)] if second and messages else []
        if second >= level_s * len(visited) and (ahead := [n for n in levels if n not in visited]):
            extra.append((ADMIN, _Travel(forced := ahead[0])))
        if second == seconds - 1 > 0:
            extra.append((players - 1, Leave()))
        for _ in range(compiled.scenario.tick_rate):
            wanted = [*sim.commands(), *extra]
            commands = [_completed(command, next(numbers)) for command in wanted]
            played.script.append([each for each in commands if type(each[1]) is not MapBuilt])
            try:
                played.trace.append(play_tick(match, commands))
            except RulesError as error:
                note = f"\n`check` itself had taken the room to the level {forced!r}."
                raise RulesError(f"{error}{note if forced else ''}") from None
            visited.add(match.compiled.level_name)
            extra = []
        played.states.extend([match.rules.state.saved] if match.rules else [])
    return played


def play_tick(match: Match, commands: list[Command]) -> Digest:
    """Play a tick of a script."""
    built = [each for each in commands if type(each[1]) is MapBuilt] or travel_commands(match)
    for _, command in commands:
        if type(command) is _Travel:
            order_travel(match, command.level, None, {}, fresh=False)
    others = (each for each in commands if type(each[1]) not in (MapBuilt, _Travel))
    result = match.step([*built, *others])
    if result.faults:
        raise RulesError(result.faults[0])
    return _digest(match, result)


def _digest(match: Match, result: TickResult) -> Digest:
    assert match.rules is not None
    saved, state = match.save(), field_texts(match.rules.state.saved)
    parts = {f"`game.state.{name}`": text for name, text in state.items()}
    for name, value in saved.pop("rules").items():
        parts[_RULES_PARTS.get(name, f"the rules' {name.strip('_')}")] = value
    for name in ("events", "replies", "notices", "dispatches"):
        parts[f"the {name}"] = getattr(result, name)
    parts |= {f"the match's `{name}`": value for name, value in saved.items()}
    return {name: zlib.crc32(pack(value)) for name, value in parts.items()}


def _completed(command: Command, number: int) -> Command:
    """A join gets an id like those in tickets, and a request a number that is higher than any."""
    seat, what = command
    if type(what) is Join:
        return seat, what._replace(player=f"steam:{_STEAM_ID + seat}")
    return (seat, what._replace(seq=number)) if type(what) is Request else command


def _message(messages: list[tuple[str, bool, dict[str, list[Any]]]], second: int) -> Command:
    name, from_admins, samples = messages[second % len(messages)]
    args = {key: each[second // len(messages) % len(each)] for key, each in samples.items()}
    return ADMIN if from_admins else 0, Request(0, name, args)


def _messages(compiled: CompiledScenario) -> list[tuple[str, bool, dict[str, list[Any]]]]:
    """Each message, with some values for each of its arguments that has a simple type."""
    found = []
    for name, action in rules_of(compiled).rules.actions.items():
        if issubclass(action, Message):
            schema = action.model_json_schema()
            fields = {key: _samples(field, schema) for key, field in schema["properties"].items()}
            found.append((name, action.from_admins, {k: v for k, v in fields.items() if v}))
    return found


def _samples(field: dict[str, Any], schema: dict[str, Any]) -> list[Any]:
    if "$ref" in field:
        field = schema["$defs"][field["$ref"].rpartition("/")[2]]
    if "const" in field:
        return [field["const"]]
    return field.get("enum") or _SAMPLES.get(field.get("type", ""), [])
