"""Where compiled kernels are kept.

numba notices an edit to a kernel's own file but not to a callee's, so the cache lives in a folder
named after all the source that kernels can read, and not after where that is installed.
"""

import hashlib
import inspect
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numba
import platformdirs

from hordehost_protocol.movement import blockers, sliding
from hordehost_protocol.wire import motion, state, units

_CACHES_KEPT = 16


def source_digest(*places: Path) -> str:
    """A short hash of Python files and folders of them, whatever their line endings."""
    digest = hashlib.sha256()
    for place in places:
        for path in sorted(place.rglob("*.py"), key=Path.as_posix) or [place]:
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]


def _build_folder() -> Path:
    root = Path(os.environ.get("HORDEHOST_CACHE_DIR") or platformdirs.user_cache_dir("hordehost"))
    # Of the protocol, kernels read only these modules and event codes, which never change.
    modules = blockers, sliding, motion, state, units
    constants = (Path(inspect.getfile(module)) for module in modules)
    digest = source_digest(Path(__file__).parents[1], *constants)
    folder = root / "kernels" / f"{digest}-{numba.__version__}"
    if not folder.exists():
        newest_first = sorted(folder.parent.glob("*"), key=lambda old: -old.stat().st_mtime)
        for old in newest_first[_CACHES_KEPT:]:
            shutil.rmtree(old, ignore_errors=True)
    return folder


BUILD_FOLDER = _build_folder()
"""For this source and this numba. Each backend has a folder in it."""


@contextmanager
def numba_settings(**settings: object) -> Iterator[None]:
    """Restoring them afterwards leaves a user's own kernels alone."""
    config = vars(numba.config)
    before = {name: config.get(name) for name in settings}
    config.update(settings)
    try:
        yield
    finally:
        config.update(before)
