"""Plays a scenario in the ways that hosts might, to see whether its rules give one match."""

import ast
import copy
import gc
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
from hordehost_director.core.errors import RulesError
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.match import Match
from hordehost_director.scripting.importing import RulesModule, rules_of
from hordehost_director.scripting.messages import Message
from hordehost_protocol.commands import ADMIN, Command, Join, Leave, Request
from hordehost_protocol.encoding import pack
from hordehost_tools.sim import Sim
from hordehost_tools.state_growth import growth_warnings
from hordehost_world.nav import NavMesh

SEED = 1
MOVE_EVERY_S = 3
HASH_SEEDS = (1, 2, 3)
"""Children take the first that this process does not have."""
_CHILD = f"import gc; gc.disable(); from {__name__} import serve_parent; serve_parent()"
"""Imports make no garbage worth looking for."""
_STEAM_ID = 76_561_197_960_265_729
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
Script = list[list[Command]]
"""Each tick's commands."""


def audit(compiled: CompiledScenario, seconds: int) -> list[str]:
    """Warnings about the scenario's rules. Raises `RulesError` if they fail in plain play."""
    played = _with_fresh_rules(compiled)
    before = dict(_variables(rules_of(played)))
    expected, script, states = _play_with_bots(played, seconds)
    changed = [name for name, now in _variables(rules_of(played)) if before.get(name) != now]
    warnings = [
        f"the rules change `{name}`, which all rooms share and no move keeps; use game.state"
        for name in changed
    ]
    warnings += [
        f"`{name}` is never called as a hook; put @rules.{name} above it"
        for name in _undecorated(rules_of(played))
    ]
    warnings += growth_warnings(states)
    # A run that moves differs for either of two causes. Only then is another run worth its time.
    if at := _divergence(expected, _replay(_with_fresh_rules(compiled), script, moving=True)):
        cause = "a room that is moved differs", "keep all that they remember in game.state"
        if unmoved_at := _divergence(expected, _replay(_with_fresh_rules(compiled), script)):
            at = unmoved_at
            cause = "two runs differ", "use game.random and game.time, and read no files"
    elif at := _divergence_in_subprocess(expected, compiled, script):
        cause = "another process differs", "sort a set before looping over it, and avoid hash()"
    else:
        return warnings
    return [*warnings, f"the rules are not deterministic: {cause[0]} by second {at}; {cause[1]}"]


def _with_fresh_rules(compiled: CompiledScenario) -> CompiledScenario:
    other = copy.copy(compiled)
    other.rules = rules_of(compiled).fresh()
    return other


def _play_with_bots(compiled: CompiledScenario, seconds: int) -> tuple[Trace, Script, list[bytes]]:
    """Bots fight, the first sends a message each second, and the last leaves near the end.

    Last comes the rules' state after each second.
    """
    players = min(compiled.scenario.players.seats, 4)
    sim, messages = Sim(compiled, SEED, players), _messages(compiled)
    trace, script, states = Trace(), Script(), []
    for second in range(seconds):
        extra: list[Command] = []
        if second and messages:
            name, from_admins, samples = messages[second % len(messages)]
            args = {key: each[second // len(messages) % len(each)] for key, each in samples.items()}
            extra.append((ADMIN if from_admins else 0, Request(second, name, args)))
        if second == seconds - 1 > 0:
            extra.append((players - 1, Leave()))
        sent = b""
        for _ in range(compiled.scenario.tick_rate):
            script.append([*map(_with_ticket, sim.commands()), *extra])
            sent, extra = _step(sim.match, script[-1], sent), []
        trace.append(sent.hex() + sim.match.state_hash())
        states += [sim.match.rules.state.saved] if sim.match.rules else []
    return trace, script, states


def _with_ticket(command: Command) -> Command:
    """A join gets an id like those in tickets."""
    seat, join = command
    return (
        (seat, join._replace(player=f"steam:{_STEAM_ID + seat}")) if type(join) is Join else command
    )


def _replay(compiled: CompiledScenario, script: Script, moving: bool = False) -> Iterator[str]:
    """From recorded commands, as a host that takes over a room does. Bots would add their state."""
    match, rate = Match(compiled, SEED), compiled.scenario.tick_rate
    for second in range(len(script) // rate):
        sent = b""
        for commands in script[second * rate : (second + 1) * rate]:
            sent = _step(match, commands, sent)
        yield sent.hex() + match.state_hash()
        if moving and second % MOVE_EVERY_S == 0:
            match = Match.restore(_with_fresh_rules(compiled), match.checkpoint())


def _step(match: Match, commands: list[Command], sent: bytes) -> bytes:
    """Play a tick, and add what it sends to the hash `sent`."""
    result = match.step(commands)
    if result.faults:
        raise RulesError(result.faults[0])
    outputs = pack([result.events, result.replies, result.notices, result.dispatches])
    return hashlib.sha256(sent + outputs).digest()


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


def _divergence(expected: Trace, other: Iterator[str]) -> int | None:
    """The second by which another run differs or fails."""
    for second, digest in enumerate(expected, 1):
        try:
            if next(other, None) != digest:
                return second
        except RulesError:
            return second
    return None


def _divergence_in_subprocess(
    expected: Trace, compiled: CompiledScenario, script: Script
) -> int | None:
    job = pickle.dumps((compiled.to_bytes(), compiled.mesh.to_bytes(), compiled.rules, script))

    def divergence(hash_seed: int) -> int | None:
        env = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        command = [sys.executable, "-P", "-c", _CHILD]
        child = subprocess.run(command, input=job, env=env, capture_output=True, check=False)
        if child.returncode:
            last_words = child.stderr.decode(errors="replace").strip()[-2000:]
            raise RulesError(f"the rules could not be played in another process:\n{last_words}")
        return _divergence(expected, iter(child.stdout.decode().split()))

    # A small set may be in the same order by chance, so rules that have one get a second try.
    tries = 2 if any(map(_may_hash, rules_of(compiled).texts.values())) else 1
    seeds = [seed for seed in HASH_SEEDS if str(seed) != os.environ.get("PYTHONHASHSEED")]
    with ThreadPoolExecutor() as children:
        found = children.map(divergence, seeds[:tries] if script else ())
        return min(filter(None, found), default=None)


def _may_hash(source: str) -> bool:
    """Whether it calls `hash`, or makes a set for anything but an `in`."""
    nodes = list(ast.walk(ast.parse(source)))
    compared = [each for n in nodes if isinstance(n, ast.Compare) for each in n.comparators]
    for node in nodes:
        match node:
            case ast.Set() | ast.SetComp() if node not in compared:
                return True
            case ast.Name("set" | "frozenset" | "hash") | ast.Attribute(attr="keys"):
                return True
    return False


def _variables(loaded: RulesModule) -> Iterator[tuple[str, str]]:
    """The data in the rules' modules and classes, as text."""
    for module in loaded.modules:
        for name, value in vars(module).items():
            if inspect.isclass(value) and value.__module__ == module.__name__:
                named = [(f"{name}.{key}", inner) for key, inner in vars(value).items()]
            else:
                named = [(name, value)]
            for key, each in named:
                is_own = type(each).__module__ == module.__name__
                if "__" not in key and (is_own or isinstance(each, _DATA)):
                    yield key, repr(getattr(each, "__dict__", None) or each)


def _undecorated(loaded: RulesModule) -> Iterator[str]:
    """Functions that have the name of a hook, where nothing is registered for that hook."""
    for module in loaded.modules:
        for name, value in vars(module).items():
            when = name.removeprefix("on_")
            is_hook = when != name and when not in _NOT_HOOKS and hasattr(loaded.rules, name)
            if is_hook and inspect.isfunction(value) and when not in loaded.rules.hooks:
                yield name


def serve_parent() -> None:
    """In a child process: play a job from stdin, and print its trace."""
    gc.freeze()
    gc.enable()
    with redirect_stdout(sys.stderr):
        data, mesh, loaded, script = pickle.load(sys.stdin.buffer)
        trace = list(_replay(compiled_from_bytes(data, NavMesh.from_bytes(mesh), [loaded]), script))
    print(*trace)
    gc.freeze()  # Or Python would take a quarter of a second over it all as it exits.
