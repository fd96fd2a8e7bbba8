"""Tells how the first compile of the kernels is going. With kernels cached it says nothing."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from numba.core import event

from hordehost_world.dispatchers import Entry
from hordehost_world.turns import WAITING

INTERVAL_S = 5.0

_to_stderr = partial(print, file=sys.stderr)


class _Progress(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = tell
        self._told_at: float | None = None

    def on_start(self, _: event.Event) -> None:
        if self._told_at is None:
            gc.enable()  # A host starts without it, but the compiler leaves much garbage.
            self._say("compiling kernels; this takes up to a minute, once")

    def on_end(self, _: event.Event) -> None:
        if self._told_at is not None and time.monotonic() - self._told_at >= INTERVAL_S:
            kernels = _kernels()
            ready = sum(kernel.is_compiled for kernel in kernels)
            self._say(f"compiling kernels: {ready} of at most {len(kernels)}")

    def _say(self, text: str) -> None:
        self._told_at = time.monotonic()
        self._tell(text)


def _kernels() -> set[Entry]:
    modules = [each for name, each in [*sys.modules.items()] if name.startswith("hordehost_")]
    values = (value for module in modules for value in [*vars(module).values()])
    return {value for value in values if isinstance(value, Entry)}


@contextmanager
def progress(tell: Callable[[str], object] = _to_stderr) -> Iterator[None]:
    """Within it, `tell` gets a line when compiling begins, and every few seconds while it lasts."""
    teller = _Progress(tell)
    with event.install_listener("numba:compile", teller), event.install_listener(WAITING, teller):
        yield
