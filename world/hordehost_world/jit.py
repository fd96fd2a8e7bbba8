"""How kernels are compiled and cached.

numba notices an edit to a kernel's own file but not to a callee's, so the cache lives in a folder
named after all of this package's source. `fastmath` stays off: without it, arithmetic and `sqrt`
give the same bits on every platform.
"""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Record: TypeAlias = Any
"""One row of a structured array."""

_F = TypeVar("_F", bound=Callable[..., Any])
_CACHES_KEPT = 16


def source_digest(*folders: Path) -> str:
    """A short hash of the Python files under `folders`, whatever their line endings."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def _cache_folder() -> Path:
    root = Path(os.environ.get("HORDEHOST_CACHE_DIR") or platformdirs.user_cache_dir("hordehost"))
    folder = root / "kernels" / source_digest(Path(__file__).parent)
    if not folder.exists():
        newest_first = sorted(folder.parent.glob("*"), key=lambda old: -old.stat().st_mtime)
        for old in newest_first[_CACHES_KEPT:]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


CACHE_FOLDER = _cache_folder()


def _compile(function: _F, **options: Any) -> _F:
    # numba reads the folder while it decorates. Restoring it leaves the user's own kernels alone.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    try:
        return cast(_F, numba.njit(function, cache=True, error_model="numpy", **options))
    finally:
        numba.config.CACHE_DIR = theirs


def kernel(function: _F) -> _F:
    """Compile a function that allocates nothing, so that passing arrays counts no references."""
    return _compile(function, _nrt=False)


def slow_kernel(function: _F) -> _F:
    """Compile a function that may allocate, and that lets other threads run meanwhile."""
    return _compile(function, nogil=True)
