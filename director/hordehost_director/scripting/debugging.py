"""Where a `breakpoint()` in a game's rules stops. One that was left in must not hold up a host."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import FrameType

_enabled = ContextVar("breakpoints_enabled", default=False)


@contextmanager
def breakpoints_enabled() -> Iterator[None]:
    """For a tool that plays one match, for someone at a terminal."""
    token = _enabled.set(True)
    try:
        yield
    finally:
        _enabled.reset(token)


def stops_at(frame: FrameType) -> bool:
    """Python's own variable, if it is set, decides everywhere."""
    if debugger := os.environ.get("PYTHONBREAKPOINT"):
        return debugger != "0"
    if not _enabled.get():
        _say_ignored_once(frame.f_code.co_filename, frame.f_lineno)
    return _enabled.get()


@cache
def _say_ignored_once(file: str, line: int) -> None:
    where = "it stops in `sim`, `replay` and tests"
    print(f"{file}:{line}: breakpoint() is ignored here; {where}", file=sys.stderr)
