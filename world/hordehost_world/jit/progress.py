"""Reports how the first compile of the kernels is going. With kernels cached it says nothing."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event

from hordehost_world.jit.backend import BACKEND, FALLBACK_REASON, KERNELS
from hordehost_world.jit.locks import WAITING

INTERVAL_S = 5.0


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


class CompileReporter(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = tell
        self._told_at: float | None = None
        self.compiled = 0

    def on_start(self, started: event.Event) -> None:
        self.compiled += started.kind != WAITING
        if self._told_at is None:
            gc.enable()  # A host starts without it, but the compiler leaves much garbage.
            duration = "several minutes" if FALLBACK_REASON else "a minute or two"
            self._say(f"compiling kernels; this takes {duration}, once")

    def on_end(self, _: event.Event) -> None:
        if self._told_at is not None and time.monotonic() - self._told_at >= INTERVAL_S:
            ready = sum(map(BACKEND.is_compiled, KERNELS))
            self._say(f"compiling kernels: {ready} of at most {len(KERNELS)}")

    def _say(self, text: str) -> None:
        self._told_at = time.monotonic()
        self._tell(text)


@contextmanager
def compile_progress(tell: Callable[[str], object] = _to_stderr) -> Iterator[CompileReporter]:
    """Within it, `tell` gets a line when compiling begins, and every few seconds while it lasts."""
    if FALLBACK_REASON:
        tell(f"kernels use plain numba.njit, which is slower: {FALLBACK_REASON}")
    report = CompileReporter(tell)
    with event.install_listener("numba:compile", report), event.install_listener(WAITING, report):
        yield report
