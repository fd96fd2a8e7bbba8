"""Chooses what compiles kernels: `internals` where it is known to work, or else `fallback`."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any

import numba

from hordehost_world.jit import fallback

CHECKED_RELEASES = ("0.68",)
"""Add a release of numba once the tests pass with it here, `-m extra tests/jit` included."""
IS_DISABLED = bool(numba.config.DISABLE_JIT)
KERNELS: list[Any] = []


def _choose() -> tuple[ModuleType, str | None]:
    if IS_DISABLED:
        return fallback, None
    if os.environ.get("HORDEHOST_JIT_FALLBACK", "") not in ("", "0"):
        return fallback, "HORDEHOST_JIT_FALLBACK is set"
    if ".".join(numba.__version__.split(".")[:2]) not in CHECKED_RELEASES:
        return fallback, f"numba is {numba.__version__}, not {' or '.join(CHECKED_RELEASES)}"
    try:
        from hordehost_world.jit import internals
    except Exception as error:
        return fallback, f"numba's internals have changed ({error!r})"
    return internals, None


BACKEND, FALLBACK_REASON = _choose()
CACHE_FOLDER: Path = BACKEND.CACHE_FOLDER
