"""The embedded store, for any number of hosts on one machine.

Statements run on the event loop: a commit takes tens of microseconds, less than a hop to a thread.
So nothing here may wait. A held lock is retried asynchronously, and the write-ahead log is copied
into the database, with its fsyncs, by a thread.
"""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

from hordehost_protocol.errors import UserError
from hordehost_server.store.base import Key, Stored, StoreError, Values
from hordehost_server.store.sqlite_files import SqliteFiles
from hordehost_server.store.sqlite_wal import WriteAheadLog
from hordehost_server.telemetry.logs import log

SCHEMA_VERSION = 1
SQLITE_MIN = (3, 24)
"""The first with ON CONFLICT, which until 3.35 must name its columns."""
LOCK_TIMEOUT_S = 0.25
CHECK_FILES_S = 0.1
CHECKPOINT_INTERVAL_S = 4.0
CHECKPOINTS_REMEMBERED = 8
_FRAME_BYTES = 4096 + 24
"""A page in the log, with its header."""

_T = TypeVar("_T")
# `shelf` is the collection.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    shelf TEXT NOT NULL, name TEXT NOT NULL, written REAL NOT NULL, value BLOB NOT NULL,
    PRIMARY KEY (shelf, name)
)"""
_READ = "SELECT value FROM entries WHERE shelf = ? AND name = ?"
_WRITE = """
INSERT INTO entries VALUES (?, ?, ?, ?)
ON CONFLICT (shelf, name) DO UPDATE SET written = excluded.written, value = excluded.value"""


class SqliteStore:
    def __init__(self, path: Path, create: bool = True) -> None:
        if sqlite3.sqlite_version_info < SQLITE_MIN:
            raise UserError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and the store needs 3.24 or "
                "later; use another Python, or a redis:// store"
            )
        self.label = f"sqlite:///{path}"
        self._files, self._create = SqliteFiles(path), create
        self._wal: WriteAheadLog | None = None
        """None while the files are not open."""
        self._check_files_at = 0.0
        self._is_damaged = False
        self._checkpointing: asyncio.Task[None] | None = None

    def _connect(self) -> sqlite3.Connection:
        path = self._files.database
        return sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)

    async def check(self, durable: bool) -> None:
        await self._unlocked(lambda: None, timeout_s=10.0)

    def _open(self) -> None:
        files = self._files
        if self._create:
            files.database.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        elif not files.database.exists():
            raise StoreError(f"{self.label} has been deleted")
        with files.locked(), ExitStack() as opened:
            files.create_if_missing()
            # All now, since a connection that was made later might find other files.
            connections = [opened.enter_context(closing(self._connect())) for _ in range(3)]
            for db in connections:
                self._set_up(db)
            files.note_opened()
            self._db, self._wal = connections[0], WriteAheadLog(files.database, *connections[1:])
            opened.pop_all()

    def _set_up(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version not in (0, SCHEMA_VERSION):
            raise StoreError(
                f"{self.label} has format {version}; this release reads {SCHEMA_VERSION}"
            )
        if db.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
            raise StoreError(f"{self.label} is on a file system without SQLite's write-ahead log")
        # A commit then survives the death of any process, though not a power cut.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA wal_autocheckpoint = 0")
        # Some builds would also write zeros over every page that a checkpoint leaves.
        db.execute("PRAGMA secure_delete = FAST")
        if version == 0:
            db.execute(_SCHEMA)
            db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _follow_files(self) -> None:
        """Be on the files that the path names now. To hosts, new ones are writes that were lost."""
        if self._wal and (self._is_damaged or not self._files.are_in_place()):
            self._files.set_aside()
            fault = "damaged" if self._is_damaged else "deleted or replaced"
            log.error(f"store was {fault}", store=self.label)
            self._close_files()
        if not self._wal:
            self._open()
        self._check_files_at = time.monotonic() + CHECK_FILES_S

    def _close_files(self) -> None:
        if self._wal:
            self._wal.close()
            self._db.close()
        self._wal, self._is_damaged, self._check_files_at = None, False, 0.0

    async def read(self, key: Key) -> Stored | None:
        rows = await self._unlocked(self._select, "shelf = ? AND name = ?", key)
        return rows.get(key[1])

    async def read_collection(self, collection: str) -> dict[str, Stored]:
        return await self._unlocked(self._select, "shelf = ?", (collection,))

    def _select(self, where: str, values: tuple[str, ...]) -> dict[str, Stored]:
        rows = self._db.execute(f"SELECT name, value, written FROM entries WHERE {where}", values)
        now = time.time()
        return {name: Stored(value, now - written) for name, value, written in rows}

    async def transact(self, expect: Values, write: Values) -> bool:
        if self._checkpointing is None:
            self._checkpointing = asyncio.create_task(self._checkpoint_forever())
        return await self._unlocked(self._transact, expect, write)

    def _transact(self, expect: Values, write: Values) -> bool:
        execute = self._db.execute
        execute("BEGIN IMMEDIATE")
        try:
            for key, wanted in expect.items():
                row = execute(_READ, key).fetchone()
                if (row and row[0]) != wanted:
                    return False
            now = time.time()
            for key, value in write.items():
                if value is None:
                    execute("DELETE FROM entries WHERE shelf = ? AND name = ?", key)
                else:
                    execute(_WRITE, (*key, now, value))
            execute("COMMIT")
            return True
        finally:
            if self._db.in_transaction:
                execute("ROLLBACK")

    async def _unlocked(
        self, work: Callable[..., _T], *args: Any, timeout_s: float = LOCK_TIMEOUT_S
    ) -> _T:
        deadline = None
        while True:
            try:
                if time.monotonic() >= self._check_files_at:
                    self._follow_files()
                return work(*args)
            except (sqlite3.Error, OSError) as error:
                self._note_damage(error)
                deadline = deadline or time.monotonic() + timeout_s
                busy = isinstance(error, BlockingIOError) or _code(error) == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise StoreError(f"{self.label}: {error}") from None
            await asyncio.sleep(0.001)

    def _note_damage(self, error: Exception) -> None:
        """As when another file is copied over it. Only a host gives it up, since it can rewrite."""
        if self._wal and self._checkpointing:
            self._is_damaged |= _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

    async def _checkpoint_forever(self) -> None:
        recent = deque[int](maxlen=CHECKPOINTS_REMEMBERED)
        while True:
            await asyncio.sleep(CHECKPOINT_INTERVAL_S)
            if not (wal := self._wal):
                continue
            try:
                recent.append(await asyncio.to_thread(wal.checkpoint))
                # The log's file keeps the size of its longest run, unless it is cut back. Cutting
                # it to less than is needed again would slow every commit.
                self._db.execute(f"PRAGMA journal_size_limit = {max(recent) * _FRAME_BYTES}")
            except (sqlite3.Error, OSError) as error:  # A store that is full shows in the commits.
                if wal is self._wal:
                    self._note_damage(error)

    async def close(self) -> None:
        if self._checkpointing:
            self._checkpointing.cancel()
        self._close_files()


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
