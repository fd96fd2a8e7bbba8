"""Kernels: how they are compiled and cached. No other package imports numba.

`fastmath` stays off: without it, arithmetic and `sqrt` give the same bits on every platform. When
one kernel calls another, an argument annotated `int` or `float` is converted to 64 bits.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from hordehost_world.jit.backend import BACKEND, IS_DISABLED, KERNELS

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Record: TypeAlias = Any
"""One row of a structured array."""

_F = TypeVar("_F", bound=Callable[..., Any])


def _compile(function: _F, allocates: bool = False, **options: bool) -> _F:
    if IS_DISABLED:
        return function
    # Left unset, `forceinline` is taken from whichever caller happens to be compiled first.
    options = {"forceinline": False, **options}
    KERNELS.append(BACKEND.compile_kernel(function, allocates, error_model="numpy", **options))
    return cast(_F, KERNELS[-1])


def kernel(function: _F) -> _F:
    """Compile a function that allocates nothing, so that passing arrays counts no references."""
    return _compile(function)


def inline_kernel(function: _F) -> _F:
    """A `kernel` that LLVM copies into its callers: for small steps of the hottest loops."""
    return _compile(function, forceinline=True)


def watched_kernel(function: _F) -> _F:
    """A `kernel` that lets other threads run, so that a watchdog can see it hang."""
    return _compile(function, nogil=True)


def slow_kernel(function: _F) -> _F:
    """Compile a function that may allocate, and that lets other threads run meanwhile."""
    return _compile(function, allocates=True, nogil=True)


def unchecked(function: _F) -> _F:
    """Call a kernel whose arrays always have the types of its first call's.

    numba would look at each array of each tuple again, which costs more than a small room's tick.
    """
    return function if IS_DISABLED else cast(_F, BACKEND.unchecked(function))
