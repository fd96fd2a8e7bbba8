"""Processes that compile kernels on the spare cores, for this one to find in the cache.

Nothing depends on them: whatever they leave undone, their parent compiles as it comes to it.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hordehost_world.jit.backend import CACHE_FOLDER, FALLBACK_REASON
from hordehost_world.jit.locks import try_lock

_GARBAGE_OBJECTS = 100_000
_CPU_LIMIT = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """A container sees all of its machine's cores, whatever its limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):  # With no limit, the quota is "max".
        quota_us, period_us = map(int, _CPU_LIMIT.read_bytes().split())
        cores = min(cores or 1, quota_us // period_us)
    return cores or 1


@contextmanager
def run_workers(jobs: Sequence[Sequence[str]]) -> Iterator[None]:
    """Run Python with each job's arguments, one for each spare core, unless another process has."""
    with ExitStack() as stack:
        # The fallback has one lock for its whole cache, so workers would only wait for each other.
        is_useful = not FALLBACK_REASON and try_lock(CACHE_FOLDER / "workers.lock", stack)
        for job in jobs[: usable_cores() - 1] if is_useful else ():
            # Not multiprocessing, which would run the user's main module again.
            command, nowhere = [sys.executable, "-P", *job], subprocess.DEVNULL
            with suppress(OSError):
                worker = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere
                )
                stack.enter_context(worker)
                stack.callback(worker.kill)
        yield


def exit_with_parent() -> None:
    """A job calls this first, so as to end with its parent, even if that is killed."""

    def wait() -> None:
        os.read(0, 1)  # Nothing is ever written, but the pipe closes.
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def infrequent_gc() -> Iterator[None]:
    """At Python's usual threshold, looking for the compiler's garbage takes seconds."""
    usual = gc.get_threshold()
    gc.set_threshold(_GARBAGE_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
