"""How kernels are compiled and cached.

numba notices an edit to a kernel's own file but not to a callee's, so the cache lives in a folder
named after all the source that kernels can read, and not after where that is installed. `fastmath`
stays off: without it, arithmetic and `sqrt` give the same bits on every platform.
"""

import hashlib
import inspect
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import UserProvidedCacheLocator

from hordehost_protocol.movement import sliding
from hordehost_protocol.wire import state, units
from hordehost_world.dispatchers import Entry, widened

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Record: TypeAlias = Any
"""One row of a structured array."""

_F = TypeVar("_F", bound=Callable[..., Any])
_CACHES_KEPT = 16


def source_digest(*places: Path) -> str:
    """A short hash of Python files and folders of them, whatever their line endings."""
    digest = hashlib.sha256()
    for place in places:
        for path in sorted(place.rglob("*.py"), key=Path.as_posix) or [place]:
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def _cache_folder() -> Path:
    root = Path(os.environ.get("HORDEHOST_CACHE_DIR") or platformdirs.user_cache_dir("hordehost"))
    # Of the protocol, kernels read only these modules and event codes, which never change.
    constants = (Path(inspect.getfile(module)) for module in (sliding, state, units))
    folder = root / "kernels" / source_digest(Path(__file__).parent, *constants)
    if not folder.exists():
        newest_first = sorted(folder.parent.glob("*"), key=lambda old: -old.stat().st_mtime)
        for old in newest_first[_CACHES_KEPT:]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


CACHE_FOLDER = _cache_folder()


class Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Tells numba to keep a kernel in `CACHE_FOLDER`, under its module's name."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file, self._lineno = file, function.__code__.co_firstlineno
        self._cache_path = str(CACHE_FOLDER / function.__module__)

    def ensure_cache_path(self) -> None:
        """numba would insist on writing there, but an image's compiled cache is read-only."""
        Path(self._cache_path).mkdir(parents=True, exist_ok=True)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "Locator":
        return cls(function, file)


def _compile(function: _F, **options: Any) -> _F:
    if numba.config.DISABLE_JIT:
        return function
    options |= {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    entry = Entry(function, options)
    # numba reads this as caching is enabled. Restoring it leaves the user's own kernels alone.
    theirs = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{Locator.__name__}"
    try:
        entry.enable_caching()
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = theirs
    return cast(_F, entry)


def kernel(function: _F) -> _F:
    """Compile a function that allocates nothing, so that passing arrays counts no references."""
    return _compile(function, _nrt=False)


def inline_kernel(function: _F) -> _F:
    """A `kernel` that LLVM copies into its callers: for small steps of the hottest loops."""
    return _compile(function, _nrt=False, forceinline=True)


def watched_kernel(function: _F) -> _F:
    """A `kernel` that lets other threads run, so that a watchdog can see it hang."""
    return _compile(function, _nrt=False, nogil=True)


def slow_kernel(function: _F) -> _F:
    """Compile a function that may allocate, and that lets other threads run meanwhile."""
    return _compile(function, nogil=True)


def unchecked(function: _F) -> _F:
    """Call a kernel whose arrays always have the types of its first call's.

    numba would look at each array of each tuple again, which costs more than a small room's tick.
    """
    if numba.config.DISABLE_JIT:
        return function
    entry_point = None

    def call(*args: Any) -> Any:
        nonlocal entry_point
        if entry_point is None:
            entry_point = cast(Any, function).compile(widened(function, map(numba.typeof, args)))
        return entry_point(*args)

    return cast(_F, call)
