"""The backend that uses only numba's documented API. It is slower, and gives the same bits."""

import ast
import inspect
import os
import textwrap
import threading
from contextlib import ExitStack, suppress
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import event

from hordehost_world.jit.cache import BUILD_FOLDER, numba_settings
from hordehost_world.jit.locks import lock

CACHE_FOLDER = BUILD_FOLDER / "fallback"
BATCH_SIZE = 64


def compile_kernel(function: Any, _allocates: bool, **options: Any) -> Any:
    with numba_settings(CACHE_DIR=str(CACHE_FOLDER), CACHE_LOCATOR_CLASSES=""):
        return numba.njit(cache=_prepare_cache(), **options)(_widening(function))


def is_compiled(kernel: Any) -> bool:
    return bool(kernel.signatures)


def unchecked(kernel: Any) -> Any:
    """Convert the numbers, or else a fraction after a whole number would compile it again."""
    hints = [each.annotation for each in inspect.signature(kernel.py_func).parameters.values()]
    casts = [hint if hint in (int, float, bool) else lambda value: value for hint in hints]
    return lambda *args: kernel(*[cast(arg) for cast, arg in zip(casts, args, strict=True)])


def _widening(function: Any) -> Any:
    """A copy that starts with `x = np.float64(x)` for each `x: float`, and likewise for `int`."""
    tree: Any = ast.parse(textwrap.dedent(inspect.getsource(function)))
    for name, hint in function.__annotations__.items():
        if hint in (int, float) and name != "return":
            tree.body[0].body[:0] = ast.parse(f"{name} = _jit_np.{hint.__name__}64({name})").body
    function.__globals__["_jit_np"] = np
    ast.increment_lineno(tree, function.__code__.co_firstlineno - 1)
    constants = compile(tree, inspect.getfile(function), "exec").co_consts
    code = next(each for each in constants if inspect.iscode(each))
    copy = FunctionType(code, function.__globals__, argdefs=function.__defaults__)
    copy.__annotations__ = function.__annotations__
    return copy


@cache
def _prepare_cache() -> bool:
    """Whether to cache. Given a read-only folder, numba would pick another, which can go stale."""
    event.register("numba:compiler_lock", _CacheLock())
    with suppress(OSError):
        CACHE_FOLDER.mkdir(parents=True, exist_ok=True)
    return os.access(CACHE_FOLDER, os.W_OK)


class _CacheLock(event.Listener, threading.local):  # type: ignore[misc]
    """Two processes that save one kernel at once could file its code under the wrong types."""

    def __init__(self) -> None:
        self._held, self._depth = ExitStack(), 0

    def on_start(self, _: event.Event) -> None:
        if not self._depth:
            lock(CACHE_FOLDER / "cache.lock", self._held)
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            self._held.close()


batch_layout = np.dtype
new_batch = numba.njit(lambda layout: np.empty(BATCH_SIZE, layout))
batch_row = numba.njit(lambda batch, index: batch[index])
