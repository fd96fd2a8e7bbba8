"""Generates levels, and builds stored ones, in another process.

A thread would hold the interpreter for tens of milliseconds at a time, and take it again whenever a
tick called a kernel or the store. This one only unpickles the finished level, from a pipe.
"""

import asyncio
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from hordehost_director.compiled.rules import LoadedRules
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.generated import template_of
from hordehost_protocol.errors import UserError
from hordehost_server.cluster import map_jobs
from hordehost_server.cluster.map_jobs import Job
from hordehost_server.config.build import build_fingerprint
from hordehost_server.telemetry.logs import log

GENERATE_S = 10.0
LOAD_S = 600.0
"""Also for starting, which may have kernels to compile."""

_COMMAND = [sys.executable, "-P", "-c", f"import {map_jobs.__name__} as jobs; jobs.main()"]
_GRACE_S = 1.0
"""A process that is stuck ends itself, and says where. One that is frozen is killed this later."""
_T = TypeVar("_T")


class _Ended(Exception):
    """The process gave no answer."""


class _Process:
    def __init__(self) -> None:
        # In a session of its own, it is spared the Ctrl-C on which its host hands rooms off.
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, start_new_session=True)

    def is_this_build(self) -> bool:
        """An upgrade may have replaced the files, and our kernels would misread its arrays."""
        return bool(self._read(pickle.load, LOAD_S) == build_fingerprint())

    def run(self, job: Job, rules: LoadedRules | None) -> CompiledScenario | None:
        def exchange(answers: Any) -> CompiledScenario | None:
            assert self.child.stdin
            pickle.dump(job, self.child.stdin, protocol=5)
            self.child.stdin.flush()
            return map_jobs.read_answer(answers, rules)

        return self._read(exchange, job.timeout_s)

    def _read(self, read: Callable[[Any], _T], timeout_s: float) -> _T:
        timer = threading.Timer(timeout_s + _GRACE_S, self.child.kill)
        timer.daemon = True
        timer.start()
        try:
            return read(self.child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _Ended from None
        finally:
            timer.cancel()

    def end(self) -> None:
        with suppress(OSError), self.child:
            self.child.kill()


class MapWorker:
    """It does one job at a time. Its process stays only if the host has a map to generate."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "maps")
        self._process: _Process | None = None
        self._templates = WeakKeyDictionary[CompiledScenario, bytes]()
        self._is_closed = False

    @property
    def pid(self) -> int | None:
        return process.child.pid if (process := self._process) else None

    async def warm_up(self, scenarios: Iterable[CompiledScenario]) -> None:
        """Have all ready to generate the maps of these, if they have any."""
        if levels := [it for each in scenarios for it in each.levels.values() if it.generated]:
            await self._in_turn(self._warm_up, levels)

    async def generate(
        self, level: CompiledScenario, seed: int, args: Mapping[str, Any]
    ) -> CompiledScenario:
        """Raises `UserError` if the generator fails, or takes more than `GENERATE_S`."""
        return await self._in_turn(self._generate, level, seed, dict(args))

    async def load(self, data: bytes, mesh: bytes, rules: LoadedRules | None) -> CompiledScenario:
        """As `compiled_from_bytes`."""
        return await self._in_turn(self._load, data, mesh, rules)

    def close(self) -> None:
        self._is_closed = True
        if process := self._process:
            process.child.kill()  # Any job now ends at once.
        self._thread.submit(self._stop)
        self._thread.shutdown(wait=False)

    async def _in_turn(self, function: Callable[..., _T], *args: Any) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *args)

    # The rest runs on its thread.

    def _warm_up(self, levels: list[CompiledScenario]) -> None:
        job = Job(map_jobs.warm_up, ([*map(self._template, levels)],), LOAD_S)
        with suppress(_Ended, UserError):  # The room that needs such a map will be told.
            if process := self._running():
                process.run(job, None)

    def _generate(self, level: CompiledScenario, seed: int, args: Any) -> CompiledScenario:
        job = Job(map_jobs.generate, (self._template(level), seed, args), GENERATE_S)
        name = f"the generator {level.scenario.map.generator!r} (seed={seed})"
        for _ in range(2):  # Something else may have killed the process.
            process, began = self._running(), time.monotonic()
            with suppress(_Ended):
                return self._run(process, job, level.rules)
            if time.monotonic() - began >= job.timeout_s:
                raise UserError(f"{name} took more than {job.timeout_s:g} s")
        raise UserError(f"{name} ended its process; the host's log may say why")

    def _load(self, data: bytes, mesh: bytes, rules: LoadedRules | None) -> CompiledScenario:
        job = Job(map_jobs.load, (data, mesh, pickle.dumps([rules] if rules else [])), LOAD_S)
        try:
            return self._run(self._running(), job, rules)
        except _Ended:
            return self._run(None, job, rules)
        finally:
            if not self._templates:
                self._stop()

    def _template(self, level: CompiledScenario) -> bytes:
        if level not in self._templates:
            self._templates[level] = pickle.dumps(template_of(level), protocol=5)
        return self._templates[level]

    def _run(self, process: _Process | None, job: Job, rules: Any) -> CompiledScenario:
        """With no process, late ticks are better than a room that cannot go on."""
        if self._is_closed:
            raise UserError("the host is stopping")
        try:
            if process:
                result = process.run(job, rules)
            else:
                result = map_jobs.read_answer(BytesIO(map_jobs.answer(job)), rules)
        except _Ended:
            self._stop()
            raise
        assert result is not None
        return result

    def _running(self) -> _Process | None:
        if self._process and self._process.child.poll() is not None:
            self._stop()
        if self._process is None and not self._is_closed:
            with suppress(OSError, _Ended):
                self._process = process = _Process()
                if process.is_this_build():
                    threading.Thread(target=self._watch, args=[process], daemon=True).start()
                    return process
            self._stop()
            if not self._is_closed:
                log.warning("no map worker of this build can be started, so ticks may be late")
        return self._process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()

    def _watch(self, process: _Process) -> None:
        """On a thread of its own: warm up a successor before any room has to wait for one."""
        exit_code = process.child.wait()
        if self._templates and not self._is_closed:
            log.warning("map worker ended", exit_code=exit_code)
            time.sleep(_GRACE_S)  # One that cannot get through its warm-up must not spin.
            with suppress(RuntimeError):  # The host has stopped meanwhile.
                self._thread.submit(lambda: self._warm_up([*self._templates]))
