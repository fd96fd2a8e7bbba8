"""Clocks that a test can step. Only its own children see them; the machine's is never set."""

import mmap
import shutil
import subprocess
import sys
from pathlib import Path

CAN_SHIFT_CLOCKS = sys.platform == "linux" and bool(shutil.which("cc"))


class ShiftedClock:
    """For children that start from now on."""

    def __init__(self, *children):
        path = children[0].log_path.with_suffix(".clock")
        library = path.with_name("clock.so")
        if not library.exists():
            source = Path(__file__).with_name("clock.c")
            subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
        path.write_bytes(bytes(16))
        with path.open("r+b") as file:
            self._shifts = memoryview(mmap.mmap(file.fileno(), 16)).cast("q")
        for child in children:
            child.environment = {"LD_PRELOAD": str(library), "SHIFTED_CLOCK": str(path)}

    def step(self, seconds):
        """The wall clock alone, as when it is set."""
        self._shifts[0] += seconds

    def skip(self, seconds):
        """Both clocks, as if that much time had passed."""
        self._shifts[0] += seconds
        self._shifts[1] += seconds
