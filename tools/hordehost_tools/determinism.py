"""Plays a scenario in the ways that hosts might, to see whether its rules give one match."""

import copy
import hashlib
import inspect
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_director.scripting.errors import RulesError
from hordehost_director.scripting.messages import Message
from hordehost_director.scripting.rulebook import Rulebook
from hordehost_protocol.commands import ADMIN, Command, Leave, Request
from hordehost_protocol.encoding import pack
from hordehost_tools.sim import Sim
from hordehost_world.nav import NavMesh

SEED = 1
MOVE_EVERY_S = 3
HASH_SEEDS = (1, 2)
_NOT_HOOKS = ("event", "message", "admin_message")
_DATA = (int, float, str, bytes, tuple, list, dict, set)
_SAMPLES: dict[str, list[Any]] = {
    "boolean": [True, False],
    "integer": [1, 0, 2],
    "number": [1.0, 0.0],
    "string": ["a"],
    "array": [[], [0, 0, 0]],
}

Trace = list[str]
"""For each second, a hash of the state and of all that was sent."""


def audit(stage: CompiledScenario, seconds: int) -> list[str]:
    """Warnings about the stage's rules. Raises `RulesError` if they fail in plain play."""
    played = _afresh(stage)
    assert played.rulebook is not None
    before = dict(_variables(played.rulebook))
    expected = list(_play(played, seconds))
    changed = [name for name, now in _variables(played.rulebook) if before.get(name) != now]
    warnings = [
        f"the rules change `{name}`, which all rooms share and no move keeps; use game.state"
        for name in changed
    ]
    warnings += [
        f"`{name}` is never called as a hook; put @rules.{name} above it"
        for name in _undecorated(played.rulebook)
    ]
    if at := _parting(expected, _play(_afresh(stage), seconds)):
        cause = "two runs differ", "use game.random and game.time, and read no files"
    elif at := _parting(expected, _play(_afresh(stage), seconds, moving=True)):
        cause = "a room that is moved differs", "keep all that they remember in game.state"
    elif at := _parting_elsewhere(expected, stage, seconds):
        cause = "another process differs", "sort a set before looping over it, and avoid hash()"
    else:
        return warnings
    return [*warnings, f"the rules are not deterministic: {cause[0]} by second {at}; {cause[1]}"]


def _afresh(stage: CompiledScenario) -> CompiledScenario:
    assert stage.rulebook is not None
    other = copy.copy(stage)
    other.rulebook = stage.rulebook.fresh()
    return other


def _play(stage: CompiledScenario, seconds: int, moving: bool = False) -> Iterator[str]:
    """Bots fight, the first sends a message each second, and the last leaves near the end."""
    players = min(stage.scenario.players.seats, 4)
    sim, messages, sent = Sim(stage, SEED, players), _messages(stage), hashlib.sha256()
    for second in range(seconds):
        extra: list[Command] = []
        if second and messages:
            name, from_admins, samples = messages[second % len(messages)]
            args = {key: each[second // len(messages) % len(each)] for key, each in samples.items()}
            extra.append((ADMIN if from_admins else 0, Request(second, name, args)))
        if second == seconds - 1 > 0:
            extra.append((players - 1, Leave()))
        for _ in range(stage.scenario.tick_rate):
            sim.match.step([*sim.commands(), *extra])
            timeline, extra = sim.match.timeline, []
            if timeline.faults:
                raise RulesError(timeline.faults[0])
            sent.update(
                pack([timeline.events, timeline.replies, timeline.notices, timeline.dispatches])
            )
        yield sent.hexdigest() + sim.match.state_hash()
        if moving and second % MOVE_EVERY_S == 0:
            sim.match = Match.restore(_afresh(stage), sim.match.checkpoint())


def _messages(stage: CompiledScenario) -> list[tuple[str, bool, dict[str, list[Any]]]]:
    """Each message, with some values for each of its arguments that has a simple type."""
    assert stage.rulebook is not None
    found = []
    for name, action in stage.rulebook.rules.actions.items():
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


def _parting(expected: Trace, other: Iterator[str]) -> int | None:
    """The second by which another run differs or fails."""
    for second, digest in enumerate(expected, 1):
        try:
            if next(other, None) != digest:
                return second
        except RulesError:
            return second
    return None


def _parting_elsewhere(expected: Trace, stage: CompiledScenario, seconds: int) -> int | None:
    brief = pickle.dumps((stage.to_bytes(), stage.mesh.to_bytes(), stage.rulebook, seconds))

    def parting(hash_seed: int) -> int | None:
        env = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        command = [sys.executable, "-P", "-m", __name__]
        child = subprocess.run(command, input=brief, env=env, capture_output=True, check=False)
        if child.returncode:
            last_words = child.stderr.decode(errors="replace").strip()[-2000:]
            raise RulesError(f"the rules could not be played in another process:\n{last_words}")
        return _parting(expected, iter(child.stdout.decode().split()))

    with ThreadPoolExecutor() as children:
        return min(filter(None, children.map(parting, HASH_SEEDS if seconds else ())), default=None)


def _variables(book: Rulebook) -> Iterator[tuple[str, str]]:
    """The data in the rules' modules and classes, as text."""
    for module in book.modules:
        for name, value in vars(module).items():
            if inspect.isclass(value) and value.__module__ == module.__name__:
                named = [(f"{name}.{key}", inner) for key, inner in vars(value).items()]
            else:
                named = [(name, value)]
            for key, each in named:
                is_own = type(each).__module__ == module.__name__
                if "__" not in key and (is_own or isinstance(each, _DATA)):
                    yield key, repr(getattr(each, "__dict__", None) or each)


def _undecorated(book: Rulebook) -> Iterator[str]:
    """Functions that have the name of a hook, where nothing is registered for that hook."""
    for module in book.modules:
        for name, value in vars(module).items():
            when = name.removeprefix("on_")
            is_hook = when != name and when not in _NOT_HOOKS and hasattr(book.rules, name)
            if is_hook and inspect.isfunction(value) and when not in book.rules.hooks:
                yield name


def _serve_parent() -> None:
    with redirect_stdout(sys.stderr):
        data, mesh, book, seconds = pickle.load(sys.stdin.buffer)
        trace = list(
            _play(CompiledScenario.from_bytes(data, NavMesh.from_bytes(mesh), [book]), seconds)
        )
    print(*trace)


if __name__ == "__main__":
    _serve_parent()
