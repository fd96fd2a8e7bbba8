"""Lets one process at a time compile a kernel, so that the others can load it instead."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from numba.core import event

WAITING = "hordehost:waiting"
"""The kind of numba event that spans each try for a turn."""
_TRY_S = 1.0


@contextmanager
def turn_if_free(path: Path, patience_s: float = 0.0) -> Iterator[bool]:
    """Lock a file, unless another has. Where it cannot be written, there is nothing to share.

    SQLite's is the one file lock in the standard library that all platforms have. It ends with
    its process.
    """
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            lock = sqlite3.connect(path, timeout=patience_s, isolation_level=None)
            stack.enter_context(closing(lock)).execute("BEGIN EXCLUSIVE")
            is_mine = True
        except sqlite3.OperationalError as error:
            is_mine = error.sqlite_errorcode != sqlite3.SQLITE_BUSY
        yield is_mine


@contextmanager
def turn(path: Path) -> Iterator[None]:
    """Lock a file, however long that takes."""
    while True:
        with ExitStack() as stack:
            with event.trigger_event(WAITING):
                is_mine = stack.enter_context(turn_if_free(path, _TRY_S))
            if is_mine:
                yield
                return
