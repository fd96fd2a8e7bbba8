"""What a child process does first, so that its parent decides when it ends."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable


def leave_ctrl_c_to_parent() -> None:
    """The parent stops its children in good order."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)


def end_with_parent(end: Callable[[], object] = lambda: os._exit(1)) -> None:
    """Call `end`, in another thread, once the parent is gone, even if that was killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            end()

    threading.Thread(target=wait, daemon=True).start()
