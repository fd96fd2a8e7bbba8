"""Plays a scenario in the ways that hosts might, to see whether its rules give one match."""

import ast
import gc
import inspect
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import cache
from typing import NamedTuple

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.errors import RulesError
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.match import Match
from hordehost_director.scripting.importing import RulesModule, rules_of
from hordehost_director.testing.moving import moved, with_fresh_rules
from hordehost_tools.playthrough import SEED, Digest, Script, Trace, play_tick, play_with_bots
from hordehost_tools.state_growth import growth_warnings
from hordehost_world.nav import NavMesh

MOVE_EVERY_S = 3
HASH_SEEDS = (1, 2, 3)
"""Children take the first that this process does not have."""
_CHILD = f"import gc; gc.disable(); from {__name__} import serve_parent; serve_parent()"
"""Imports make no garbage worth looking for."""
_STATELESS_MODULES = (
    *("__future__", "collections", "collections.abc", "contextlib", "dataclasses", "enum"),
    *("functools", "hordehost_director.rules", "itertools", "math", "pydantic", "typing"),
)
_NOT_HOOKS = ("event", "message", "admin_message")
_DATA = (int, float, str, bytes, tuple, list, dict, set)


class _Difference(NamedTuple):
    tick: int
    part: str


def audit(compiled: CompiledScenario, seconds: int) -> list[str]:
    """Warnings about the scenario's rules. Raises `RulesError` if they fail in plain play."""
    played = with_fresh_rules(compiled)
    before = dict(_variables(rules_of(played)))
    expected, script, states = play_with_bots(played, seconds)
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
    return [*warnings, *_differences(expected, compiled, script)]


def _differences(expected: Trace, compiled: CompiledScenario, script: Script) -> list[str]:
    """One run that moves, in another process, shows nearly any cause. The others then name it."""

    @cache
    def differs_here(moving: bool) -> _Difference | None:
        return _divergence(expected, _replay(with_fresh_rules(compiled), script, moving))

    trees = map(ast.parse, rules_of(compiled).texts.values())
    nodes = [node for tree in trees for node in ast.walk(tree)]
    # What a library remembers shows only in a second run within one process.
    at = differs_here(False) if any(map(_imports_library, nodes)) else None
    # A small set may be in the same order by chance, so rules that have one get a second try.
    at = at or _divergence_in_subprocess(expected, compiled, script, 2 if _may_hash(nodes) else 1)
    if not at:
        return []
    if here := differs_here(False):
        cause = "two runs differ", "use game.random and game.time, and read no files"
    elif here := differs_here(True):
        cause = "a room that is moved differs", "keep all that they remember in game.state"
    else:
        cause = "another process differs", "sort a set before looping over it, and avoid hash()"
    tick, part = here or at
    return [f"the rules are not deterministic: {cause[0]} at tick {tick}, in {part}; {cause[1]}"]


def _replay(compiled: CompiledScenario, script: Script, moving: bool) -> Iterator[Digest]:
    """From recorded commands, as a host that takes over a room does. Bots would add their state."""
    match, rate = Match(compiled, SEED), compiled.scenario.tick_rate
    for tick, commands in enumerate(script, 1):
        yield play_tick(match, commands)
        if moving and tick % (MOVE_EVERY_S * rate) == rate:
            match = moved(match)


def _divergence(expected: Trace, other: Iterator[Digest]) -> _Difference | None:
    """Where another run first differs or fails."""
    for tick, digest in enumerate(expected, 1):
        try:
            found = next(other)
        except (RulesError, StopIteration):
            return _Difference(tick, "that the rules fail")
        if found != digest:
            parts = (name for name in digest | found if digest.get(name) != found.get(name))
            return _Difference(tick, next(parts))
    return None


def _divergence_in_subprocess(
    expected: Trace, compiled: CompiledScenario, script: Script, processes: int
) -> _Difference | None:
    job = pickle.dumps((compiled.to_bytes(), compiled.mesh.to_bytes(), compiled.rules, script))

    def divergence(hash_seed: int) -> _Difference | None:
        env = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        command = [sys.executable, "-P", "-c", _CHILD]
        child = subprocess.run(command, input=job, env=env, capture_output=True, check=False)
        if child.returncode:
            last_words = child.stderr.decode(errors="replace").strip()[-2000:]
            raise RulesError(f"the rules could not be played in another process:\n{last_words}")
        return _divergence(expected, map(json.loads, child.stdout.splitlines()))

    seeds = [seed for seed in HASH_SEEDS if str(seed) != os.environ.get("PYTHONHASHSEED")]
    with ThreadPoolExecutor() as children:
        found = children.map(divergence, seeds[:processes] if script else ())
        return min(filter(None, found), default=None)


def _imports_library(node: ast.AST) -> bool:
    match node:
        case ast.Import(names):
            return any(each.name not in _STATELESS_MODULES for each in names)
        case ast.ImportFrom(module, level=0):
            return module not in _STATELESS_MODULES
    return isinstance(node, ast.Name) and node.id == "__import__"


def _may_hash(nodes: list[ast.AST]) -> bool:
    """Whether the source calls `hash`, or makes a set for anything but an `in`."""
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
    trace = Trace()
    with redirect_stdout(sys.stderr):
        data, mesh, loaded, script = pickle.load(sys.stdin.buffer)
        compiled = compiled_from_bytes(data, NavMesh.from_bytes(mesh), [loaded])
        with suppress(RulesError):  # The trace then differs where it ends.
            trace.extend(_replay(compiled, script, moving=True))
    for digest in trace:
        print(json.dumps(digest))
    gc.freeze()  # Or Python would take a quarter of a second over it all as it exits.
