"""SQLite's files under live hosts, and the versions of SQLite that users have."""

import asyncio
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from hordehost_client import Client
from hordehost_protocol.errors import UserError
from hordehost_server.store import StoreError, open_store, sqlite, sqlite_wal
from tests.rig.audit import BUSY
from tests.rig.processes import until
from tests.rig.simulation import Player

KEY = ("things", "a")


def remove(*suffixes):
    return lambda path, _: [Path(f"{path}{suffix}").unlink() for suffix in suffixes]


def copy_over(path, other):
    """In another process, since closing the file here would release this one's locks on it."""
    subprocess.run(["cp", other, path], check=True)


MISHAPS = {
    "all deleted": remove("", "-wal", "-shm"),
    "database deleted": remove(""),
    "log deleted": remove("-wal"),
    "index deleted": remove("-shm"),
    "folder deleted": lambda path, _: shutil.rmtree(path.parent),
    "folder moved": lambda path, other: path.parent.rename(other.with_name("moved")),
    "replaced": lambda path, other: other.replace(path),
    "copied over": copy_over,
    "emptied": lambda path, _: copy_over(path, "/dev/null"),
}


def in_another_process(path, program):
    """What a host that starts now would find."""
    start = f"import sqlite3; db = sqlite3.connect({str(path)!r}); "
    return subprocess.check_output([sys.executable, "-c", start + program], text=True).strip()


async def filled(path, **things):
    store = open_store(f"sqlite:///{path}")
    await store.transact({}, {("things", name): value for name, value in things.items()})
    return store


@pytest.mark.parametrize("mishap", MISHAPS)
async def test_writers_end_up_on_the_one_sound_file_that_the_path_names(
    mishap, tmp_path, monkeypatch
):
    monkeypatch.setattr(sqlite, "CHECKPOINT_INTERVAL_S", 0.05)
    path, other = tmp_path / "state" / "store.db", tmp_path / "other.db"
    await (await filled(other, theirs=b"1")).close()
    stores = [await filled(path, old=bytes(100_000)), await filled(path)]
    await until(lambda: path.stat().st_size > 100_000)
    await stores[0].transact({}, {KEY: bytes(50_000)})

    MISHAPS[mishap](path, other)

    async def have_noticed():
        with suppress(StoreError):
            return not any([await store.read(("things", "old")) for store in stores])

    await until(have_noticed, 5)
    await asyncio.sleep(2 * sqlite.CHECK_FILES_S)
    assert await stores[0].transact({}, {KEY: b"first"})
    assert await stores[1].transact({KEY: b"first"}, {KEY: b"second"})
    await stores[0].close()
    program = "print(*db.execute('pragma integrity_check'), *db.execute('select * from entries'))"
    found = in_another_process(path, program)
    assert found.startswith("('ok',)") and "b'second'" in found
    assert "theirs" in found or mishap != "replaced"
    await stores[1].close()


async def test_a_lone_writer_notices_a_file_copied_over_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "CHECKPOINT_INTERVAL_S", 0.2)
    path, other = tmp_path / "store.db", tmp_path / "other.db"
    await (await filled(other, theirs=bytes(200_000))).close()
    store = await filled(path, **{str(n): bytes(3000) for n in range(30)})
    await until(lambda: path.stat().st_size > 90_000)
    await asyncio.sleep(0.05)
    await store.transact({}, {KEY: bytes(50_000)})

    copy_over(path, other)

    async def is_set_aside():
        await store.read(KEY)  # Its own cache still has all that this needs.
        return path.with_suffix(".db.old").exists()

    await until(is_set_aside, 5)
    assert await store.transact({KEY: None}, {KEY: b"1"})
    await store.close()


async def test_a_foreign_file_in_the_stores_place_is_left_alone_until_it_goes(tmp_path):
    path, notes = tmp_path / "store.db", tmp_path / "notes"
    store = await filled(path, a=b"1")
    notes.write_text("my notes " * 100)

    notes.replace(path)
    await asyncio.sleep(sqlite.CHECK_FILES_S)

    for _ in range(2):
        with pytest.raises(StoreError, match="not a database"):
            await store.transact({}, {KEY: b"2"})
    assert path.read_text() == "my notes " * 100
    path.unlink()
    assert await store.transact({KEY: None}, {KEY: b"2"})
    await store.close()


async def test_an_admin_does_not_bring_a_deleted_store_back(tmp_path):
    await (await filled(path := tmp_path / "store.db", a=b"1")).close()
    admin = open_store(f"sqlite:///{path}", create=False)
    assert await admin.read(KEY)

    path.unlink()
    await asyncio.sleep(sqlite.CHECK_FILES_S)

    with pytest.raises(StoreError, match="has been deleted"):
        await admin.read(KEY)
    assert not path.exists()
    await admin.close()


async def test_a_room_keeps_its_one_host_when_the_store_is_deleted(site):
    a = await site.host(BUSY)
    first = await Player(Client(a.url, "den")).start()

    (site.folder / "store.db").unlink()
    b = await site.host(BUSY)
    second = await Player(Client(b.url, "den")).start()

    assert (second.client.host, second.client.seat) == ("a", 1)
    assert a.logged("store was deleted or replaced")
    await until(lambda: first.client._dialer.fallbacks)
    await a.stop(signal.SIGKILL)
    await until(lambda: first.client.host == second.client.host == "b")
    assert await first.is_playing() and {"event": "rewound"} not in first.events


@pytest.mark.parametrize("was_copied", [False, True])
async def test_no_checkpoint_copies_pages_of_a_log_that_starts_over_under_it(tmp_path, was_copied):
    """That is SQLite's WAL-reset bug. Here other hosts do their worst as each checkpoint begins."""
    store = await filled(path := tmp_path / "store.db", a=bytes(50_000))
    rival, outcomes = sqlite3.connect(path, isolation_level=None), []
    if was_copied:
        rival.execute("PRAGMA wal_checkpoint")

    def salt():
        return Path(f"{path}-wal").read_bytes()[16:24]

    def interfere(_statement):
        rival.execute("PRAGMA wal_checkpoint")
        before = salt()
        rival.execute("UPDATE entries SET written = written + 1")
        started_over = salt() != before
        outcomes.append(started_over and rival.execute("PRAGMA wal_checkpoint").fetchone()[2] > 0)

    store._wal._checkpointer.set_trace_callback(interfere)
    with closing(rival):
        store._wal.checkpoint()

    assert outcomes and not any(outcomes)
    await store.close()


async def test_a_log_that_is_never_left_alone_still_starts_over(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite_wal, "PAGES_MAX", 10)
    store = await filled(tmp_path / "store.db", a=bytes(100_000))

    def commit(_statement):
        with suppress(sqlite3.OperationalError):
            store._transact({}, {("things", "b"): b"x"})

    store._wal._checkpointer.set_trace_callback(commit)
    assert store._wal.checkpoint() > 25
    store._wal._checkpointer.set_trace_callback(None)
    await store.transact({}, {("things", "b"): b"y"})

    assert store._wal.checkpoint() < 5
    await store.close()


def test_a_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))

    with pytest.raises(UserError, match=r"needs 3\.24 or later"):
        open_store(f"sqlite:///{tmp_path}/store.db")
