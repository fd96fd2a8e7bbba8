"""The jobs of a `MapWorker`, and the main loop of its process."""

import faulthandler
import gc
import os
import pickle
import queue
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from typing import IO, Any, NamedTuple, cast
from weakref import WeakValueDictionary

from hordehost_director.compiled.rules import LoadedRules
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.generated import Template
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_protocol.encoding import to_json, unpack
from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import reading
from hordehost_server.config.build import build_fingerprint
from hordehost_server.replication.mesh_json import remember_json
from hordehost_world import crowd
from hordehost_world.crowd.sectors import Sectors
from hordehost_world.nav import NavMesh

_NICENESS = 5
_unpickled = lru_cache(maxsize=256)(pickle.loads)
"""So that a template's rules are imported once, and its pieces are read once."""


class Job(NamedTuple):
    function: Callable[..., CompiledScenario | None]
    args: tuple[Any, ...]
    timeout_s: float


def generate(template: bytes, seed: int, args: Mapping[str, Any]) -> CompiledScenario:
    return cast(Template, _unpickled(template)).generate(seed, args)


def load(data: bytes, mesh: bytes, rules: bytes) -> CompiledScenario:
    with reading("stored scenario"):
        return compiled_from_bytes(data, NavMesh.from_bytes(mesh), _unpickled(rules))


def warm_up(templates: Sequence[bytes]) -> None:
    for template in templates:
        generate(template, 0, {})


def answer(job: Job) -> bytes:
    """All that a host needs to play the result, worked out and pickled. Or else the fault."""
    pickler = _Pickler(buffer := BytesIO(), protocol=5)
    pickler.dispatch_table = {WeakValueDictionary: lambda cache: (type(cache), ())}  # Left empty.
    try:
        compiled = job.function(*job.args)
    except UserError as error:
        return pickle.dumps(str(error))
    except Exception as error:  # One room's map is no reason for others to lose their host.
        return pickle.dumps(f"the map could not be built: {error!r:.500}")
    extras = []
    for level in compiled.levels.values() if compiled else ():
        _ = level.hash, level.public  # They are kept, and so travel too.
        space = crowd.workspace(level.mesh, 0)
        sectors = Sectors(space.lookup, space.exits, space.exit_steps)
        extras.append((level.mesh, sectors, to_json(unpack(level.mesh.to_bytes()))))
    pickler.dump((compiled, extras))
    return buffer.getvalue()


def read_answer(file: IO[bytes], rules: LoadedRules | None) -> CompiledScenario | None:
    """The result is bound to the reader's own copy of the rules. Raises `UserError` for a fault."""
    if isinstance(answered := _Unpickler(file, rules).load(), str):
        raise UserError(answered)
    compiled, extras = answered
    for mesh, sectors, json in extras:
        crowd.set_workspace(mesh, sectors)
        remember_json(mesh.to_bytes(), json, owner=mesh)
    return cast(CompiledScenario | None, compiled)


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        return "rules" if isinstance(value, LoadedRules) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], rules: LoadedRules | None) -> None:
        super().__init__(file)
        self._rules = rules

    def persistent_load(self, _: object) -> LoadedRules | None:
        return self._rules


def main() -> None:
    """Say which build this is, and then answer each job."""
    # Rules may print, or read, so the pipes move out of their way.
    asked, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs = queue.SimpleQueue[Job]()
    threading.Thread(target=_listen, args=(asked, jobs), daemon=True).start()
    if sys.platform != "win32":
        os.nice(_NICENESS)  # Where cores are short, ticks come first.
    gc.freeze()
    gc.set_threshold(50_000)
    reply = pickle.dumps(build_fingerprint())
    with suppress(BrokenPipeError):
        while True:
            answers.write(reply)
            answers.flush()
            job = jobs.get()
            # This needs no interpreter, so it also ends a process that is stuck and has no parent.
            faulthandler.dump_traceback_later(job.timeout_s, exit=True)
            reply = answer(job)
            faulthandler.cancel_dump_traceback_later()


def _listen(asked: IO[bytes], jobs: queue.SimpleQueue[Job]) -> None:
    """The pipe closes when the parent ends, even if that is killed."""
    try:
        while True:
            jobs.put(pickle.load(asked))
    finally:
        os._exit(0)
