"""Copies SQLite's write-ahead log into the database, clear of its WAL-reset bug.

Before 3.51.3, 3.50.7 and 3.44.6, if a commit starts the log over just as a checkpoint begins, the
checkpoint marks the new log's pages as copied, and they are lost. So a second connection holds a
read transaction around each checkpoint. If that reads from the log, the log cannot start over. If
the log was all copied, it reads from the database alone, and no checkpoint can copy or mark a page.
"""

import sqlite3
import threading
from pathlib import Path

PAGES_MAX = 16_000
"""A log that has not started over by this length gets a checkpoint that holds up the writers."""


class Damaged(sqlite3.DatabaseError):
    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


class WriteAheadLog:
    def __init__(
        self, database: Path, checkpointer: sqlite3.Connection, reader: sqlite3.Connection
    ) -> None:
        self._database, self._checkpointer, self._reader = database, checkpointer, reader
        self._modified_ns = database.stat().st_mtime_ns
        self._in_use = threading.Lock()
        reader.execute("PRAGMA busy_timeout = 100")

    def checkpoint(self) -> int:
        """For a thread. Returns how many pages the log had, or raises `Damaged`."""
        with self._in_use:
            # Another host's checkpoint, or a file that was copied over it and does not fit the log.
            touched = self._database.stat().st_mtime_ns != self._modified_ns
            if touched and self._reader.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise Damaged
            pages = self._copy_all()
            self._modified_ns = self._database.stat().st_mtime_ns
            return pages

    def _copy_all(self) -> int:
        """The log starts over only if a checkpoint ends with no commit in between, so try again."""
        logged = 0
        for _ in range(4):
            before = logged
            logged, copied = self._copy("BEGIN")
            if 0 <= logged <= before and copied == logged:
                return before
        if logged > PAGES_MAX:
            # SQLite's own RESTART falls back to an unguarded checkpoint if a writer is busy.
            self._copy("BEGIN IMMEDIATE")
        return max(logged, 0)

    def _copy(self, begin: str) -> tuple[int, int]:
        self._reader.execute(begin)
        try:
            self._reader.execute("PRAGMA user_version").fetchall()  # The first read takes the lock.
            _, logged, copied = self._checkpointer.execute("PRAGMA wal_checkpoint").fetchone()
            return logged, copied
        finally:
            self._reader.rollback()

    def close(self) -> None:
        with self._in_use:
            self._checkpointer.close()
            self._reader.close()
