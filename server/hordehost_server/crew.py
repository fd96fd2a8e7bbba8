"""Processes that compile kernels on the spare cores, for this one to find in the cache.

Nothing depends on them: whatever they leave undone, their parent compiles as it comes to it.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hordehost_world.turns import turn_if_free

_GARBAGE_OBJECTS = 100_000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def helping(jobs: Sequence[Sequence[str]], lock: Path) -> Iterator[None]:
    """Run Python with each job's arguments, as far as cores are spare and no other crew is out."""
    with turn_if_free(lock) as is_first, ExitStack() as stack:
        for job in jobs[: usable_cores() - 1] if is_first else ():
            # Not multiprocessing, which would run the user's main module again.
            helper = subprocess.Popen(
                [sys.executable, "-P", *job],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(helper)
            stack.callback(helper.kill)
        yield


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """At Python's usual pace, looking for the compiler's garbage takes seconds."""
    usual = gc.get_threshold()
    gc.set_threshold(_GARBAGE_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
