"""One contract for every store, and what is particular to each."""

import asyncio
import multiprocessing
import sqlite3
import stat
import subprocess

import pytest
import redis

from hordehost_protocol.errors import UserError
from hordehost_server.store import StoreError, open_store
from tests.conftest import require
from tests.rig.processes import RedisProcess, Site, free_port, redis_server
from tests.rig.simulation import MemoryStore

A, B = ("shelf", "a"), ("other", "b")


async def opened(url, durable=True):
    store = open_store(url)
    try:
        await store.check(durable)
    except UserError:
        await store.close()
        raise
    return store


@pytest.fixture(params=["memory", "sqlite", "redis"])
async def store(request, tmp_path):
    if request.param == "memory":
        yield MemoryStore()
        return
    require(request.param == "sqlite" or redis_server(), "redis-server")
    with Site(tmp_path, request.param) as site:
        store = await opened(site.store)
        yield store
        await store.close()


@pytest.fixture
def start_redis(tmp_path):
    require(redis_server(), "redis-server")
    started = []

    def start(*options):
        started.append(RedisProcess(tmp_path, options).start())
        return started[-1]

    yield start
    for server in started:
        server.kill()


async def values(store, collection):
    return {
        name: stored.value for name, stored in (await store.read_collection(collection)).items()
    }


@pytest.mark.parametrize("value", [b"", b"-", b"+", bytes(range(256)), b"x" * 3_000_000], ids=len)
async def test_any_value_comes_back_as_it_went_in(store, value):
    assert await store.transact({A: None}, {A: value})

    assert (await store.read(A)).value == value
    assert not await store.transact({A: None}, {})
    assert await store.transact({A: value}, {A: None})
    assert await store.read(A) is None


async def test_shelves_and_names_are_just_text(store):
    names = ["", "*", "a b", "'; DROP TABLE entries; --", "ünï", "1", "01"]

    await store.transact({}, {("shelf", name): name.encode() for name in names} | {B: b"b"})

    assert await values(store, "shelf") == {name: name.encode() for name in names}
    assert await values(store, "shel") == await values(store, "*") == {}


async def test_nothing_is_written_if_one_expectation_fails(store):
    await store.transact({}, {A: b"1", B: b"2"})

    assert not await store.transact({A: b"1", B: b"3"}, {A: None, ("shelf", "c"): b"new"})

    assert await values(store, "shelf") == {"a": b"1"}


async def test_one_transaction_can_hold_thousands_of_keys(store):
    many = {("shelf", str(n)): b"x" for n in range(20_000)}

    assert await store.transact({}, many)
    assert len(await store.read_collection("shelf")) == 20_000
    assert await store.transact({}, dict.fromkeys(many))
    assert await store.read_collection("shelf") == {}


async def test_age_counts_from_the_last_write(store):
    await store.transact({}, {A: b"1", B: b"1"})
    await asyncio.sleep(0.05)
    await store.transact({}, {B: b"1"})

    fresh_s, old_s = (await store.read(B)).age_s, (await store.read(A)).age_s

    assert 0 <= fresh_s < old_s - 0.04 < 60


def _count_up(url, times):
    async def count():
        store = await opened(url)
        done = 0
        while done < times:
            held = await store.read(A)
            before = held and held.value
            try:
                done += await store.transact({A: before}, {A: b"%d" % (int(before or 0) + 1)})
            except StoreError as error:  # A rival that stalls keeps SQLite's lock.
                assert "locked" in str(error)
        await store.close()

    asyncio.run(count())


async def test_processes_that_race_never_both_win(any_site):
    context = multiprocessing.get_context("fork")
    racers = [context.Process(target=_count_up, args=(any_site.store, 200)) for _ in range(3)]

    for racer in racers:
        await asyncio.to_thread(racer.start)
    for racer in racers:
        racer.join(60)

    store = await opened(any_site.store)
    assert await values(store, "shelf") == {"a": b"600"}
    await store.close()


async def test_a_sqlite_store_is_private_to_its_user(tmp_path):
    await (await opened(f"sqlite:///{tmp_path}/new/store.db")).close()

    assert stat.S_IMODE((tmp_path / "new" / "store.db").stat().st_mode) == 0o600


async def test_a_full_sqlite_store_fails_cleanly_and_recovers(site):
    store = await opened(site.store)
    store._db.execute("PRAGMA max_page_count = 10")

    with pytest.raises(StoreError, match="full"):
        await store.transact({}, {A: b"1", B: b"x" * 100_000})

    assert await store.transact({A: None}, {A: b"1"})
    await store.close()


async def test_a_sqlite_file_of_another_kind_or_format_is_refused_untouched(tmp_path):
    (tmp_path / "notes.db").write_text("my notes " * 100)
    sqlite3.connect(tmp_path / "future.db").execute("PRAGMA user_version = 7").connection.close()

    with pytest.raises(UserError, match="not a database"):
        await opened(f"sqlite:///{tmp_path}/notes.db")
    with pytest.raises(UserError, match="has format 7"):
        await opened(f"sqlite:///{tmp_path}/future.db")

    assert (tmp_path / "notes.db").read_text() == "my notes " * 100


@pytest.mark.parametrize(
    "url", ["rooms.db", "sqlite://", "mysql://u:secret@h", "redis://:secret@h:x"]
)
def test_a_bad_url_is_refused_without_repeating_its_password(url):
    with pytest.raises(UserError, match="redis://") as rejection:
        open_store(url)

    assert "secret" not in str(rejection.value)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ((), "set appendonly yes and appendfsync always"),
        (("--appendonly", "yes"), "set appendfsync always,"),
        (
            (*RedisProcess.DURABLE, "--maxmemory", "99mb", "--maxmemory-policy", "allkeys-lru"),
            "set maxmemory-policy noeviction,",
        ),
        (("--rename-command", "CONFIG", "hidden"), "hides its settings"),
    ],
)
async def test_a_redis_that_could_lose_rooms_is_refused_unless_trusted(
    start_redis, options, advice
):
    url = start_redis(*options).url

    with pytest.raises(UserError, match=advice):
        await opened(url)

    await (await opened(url, durable=False)).close()


async def test_a_full_redis_writes_nothing(start_redis):
    url = start_redis(*RedisProcess.DURABLE).url
    store = await opened(url)
    redis.from_url(url).config_set("maxmemory", 1)

    with pytest.raises(StoreError, match="maxmemory"):
        await store.transact({}, {A: b"1", B: b"2"})

    assert await store.read(A) is None
    await store.close()


async def test_redis_works_with_a_password_over_tls(start_redis, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ("--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key)
    start_redis(*RedisProcess.DURABLE, *tls, "--tls-auth-clients", "no", "--requirepass", "s3cret")

    store = await opened(f"rediss://:s3cret@127.0.0.1:{port}?ssl_ca_certs={certificate}")

    assert await store.transact({A: None}, {A: b"1"})
    assert "s3cret" not in store.label
    await store.close()
    with pytest.raises(StoreError, match="password"):
        await opened(f"rediss://:wrong@127.0.0.1:{port}?ssl_ca_certs={certificate}")
    with pytest.raises(StoreError, match="certificate"):
        await opened(f"rediss://:s3cret@127.0.0.1:{port}")
