"""A SQLite store's three files: the database, its write-ahead log, and the log's index.

SQLite goes on writing to a file that has been deleted or replaced, where no later process looks.
It also pairs the three by name alone, and corrupts a database that it opens with another's log.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class SqliteFiles:
    def __init__(self, database: Path) -> None:
        self.database = database
        self._paths = [database, Path(f"{database}-wal"), Path(f"{database}-shm")]
        self._opened: list[tuple[int, int] | None] = []

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One process at a time opens or removes them. Raises `BlockingIOError` if another is."""
        if sys.platform == "win32":  # There, a file that is open cannot be deleted.
            yield
            return
        import fcntl

        folder = os.open(self.database.parent, os.O_RDONLY)
        try:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:  # Any other is from a file system that cannot lock a folder.
                if isinstance(error, BlockingIOError):
                    raise
            yield
        finally:
            os.close(folder)

    def create_if_missing(self) -> None:
        if not self.database.exists():
            for leftover in self._paths[1:]:
                leftover.unlink(missing_ok=True)
            self.database.touch(mode=0o600)  # It holds the admin credentials.

    def note_opened(self) -> None:
        self._opened = [_inode(path) for path in self._paths]

    def are_in_place(self) -> bool:
        return None not in self._opened and self._opened == [_inode(path) for path in self._paths]

    def set_aside(self) -> None:
        """Clear away what is left of those that were opened. Call it before closing them.

        Until then no other file can have their inodes. And as it closes a database that has moved,
        SQLite leaves alone the log of the one that took its place.
        """
        with suppress(FileNotFoundError), self.locked():
            for path, opened in zip(self._paths, self._opened, strict=True):
                if _inode(path) != opened:
                    continue
                if path == self.database:
                    path.replace(f"{path}.old")
                else:
                    path.unlink(missing_ok=True)


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_dev, status.st_ino
