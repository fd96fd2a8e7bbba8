"""What a child process does first, so that its parent decides when it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait


def leave_ctrl_c_to_parent() -> None:
    """The parent stops its children in good order."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)


def end_with_parent(end: Callable[[], object] = lambda: os._exit(1), *pipes: Connection) -> None:
    """Call `end`, in another thread, once the parent is gone or has closed one of the pipes."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel, *pipes])
            with suppress(RuntimeError):  # Its loop has closed, so it is ending already.
                end()

    threading.Thread(target=watch, daemon=True).start()
