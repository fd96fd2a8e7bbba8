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
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from hordehost_protocol.errors import UserError
from hordehost_server.store.base import Key, Stored, StoreError, Values

SCHEMA_VERSION = 1
LOCK_TIMEOUT_S = 0.25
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
ON CONFLICT DO UPDATE SET written = excluded.written, value = excluded.value"""


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self.label = f"sqlite:///{path}"
        self._path = path
        self._checkpointing: asyncio.Task[None] | None = None
        try:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not path.exists():
                path.touch(mode=0o600)  # It holds the admin credentials.
            self._db = self._connect()
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"cannot open the store {path}: {error}") from None

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=0, isolation_level=None, check_same_thread=False)

    async def check(self, durable: bool) -> None:
        await self._unlocked(self._set_up, timeout_s=10.0)

    def _set_up(self) -> None:
        db = self._db
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version not in (0, SCHEMA_VERSION):
            raise UserError(
                f"{self.label} has format {version}; this release reads {SCHEMA_VERSION}"
            )
        if db.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
            raise UserError(f"{self.label} is on a file system without SQLite's write-ahead log")
        # A commit then survives the death of any process, though not a power cut.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA wal_autocheckpoint = 0")
        # Some builds would also write zeros over every page that a checkpoint leaves.
        db.execute("PRAGMA secure_delete = FAST")
        if version == 0:
            db.execute(_SCHEMA)
            db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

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
                return work(*args)
            except sqlite3.Error as error:
                deadline = deadline or time.monotonic() + timeout_s
                busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise StoreError(f"{self.label}: {error}") from None
            await asyncio.sleep(0.001)

    async def _checkpoint_forever(self) -> None:
        db, recent = self._connect(), deque[int](maxlen=CHECKPOINTS_REMEMBERED)
        while True:
            await asyncio.sleep(CHECKPOINT_INTERVAL_S)
            with suppress(sqlite3.Error):  # A store that is full or broken shows in the commits.
                recent.append(await asyncio.to_thread(_checkpoint_wal, db))
                # The log's file keeps the size of its longest run, unless it is cut back. Cutting
                # it to less than is needed again would slow every commit.
                self._db.execute(f"PRAGMA journal_size_limit = {max(recent) * _FRAME_BYTES}")

    async def close(self) -> None:
        if self._checkpointing:
            self._checkpointing.cancel()
        self._db.close()


def _checkpoint_wal(db: sqlite3.Connection) -> int:
    """The log starts over only if a checkpoint ends with no commit in between, so try a few times.

    Returns how many pages the log had.
    """
    logged = 0
    for _ in range(4):
        before = logged
        _, logged, copied = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if 0 <= logged <= before and copied == logged:
            return max(logged, before)
    if logged > 16_000:
        db.execute("PRAGMA wal_checkpoint(RESTART)")  # This one holds up writers for its fsync.
    return max(logged, 0)
