"""File locks that let one process at a time compile, so that the others can load the result."""

from contextlib import ExitStack, suppress
from pathlib import Path

from numba.core import event

WAITING = "hordehost:waiting"
"""The kind of numba event that spans each wait for another process's lock."""
_TRY_S = 1.0


def try_lock(path: Path, held: ExitStack, timeout_s: float = 0.0) -> bool:
    """Lock a file until `held` closes or the process dies. False if another holds it."""
    import filelock  # It takes 10 ms, and a start with every kernel cached needs no lock.

    # A file that cannot be locked, as in a read-only cache, must not stop anyone from compiling.
    with suppress(OSError):
        try:
            # A soft lock is a marker file, which would outlive a killed holder.
            held.enter_context(filelock.FileLock(path, timeout_s, fallback_to_soft=False))
        except filelock.Timeout:
            return False
    return True


def lock(path: Path, held: ExitStack) -> None:
    """As `try_lock`, however long it takes."""
    is_locked = try_lock(path, held)
    while not is_locked:
        with event.trigger_event(WAITING):
            is_locked = try_lock(path, held, _TRY_S)
