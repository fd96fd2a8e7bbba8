"""Real Redis servers that change places under live hosts."""

import asyncio
import signal

import pytest
import redis

from hordehost_client import Client
from hordehost_protocol.errors import UserError
from hordehost_server.store import StoreError, open_store
from tests.rig.audit import BUSY
from tests.rig.processes import RedisProcess, SentinelProcess, free_port, until
from tests.rig.simulation import Player, simulated

KEY = ("things", "a")


def is_unbroken(player):
    numbers = [event.get("seq") for event in player.events]
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


async def test_rooms_play_on_when_the_primary_turns_into_a_replica(redis_site):
    site = redis_site
    a, b = await site.cluster(2, BUSY)
    player = await Player(Client(a.url, "r")).start()
    replica = await site.redis.new_replica()
    replica.call("REPLICAOF", "NO", "ONE")
    assert await player.is_playing()  # The replica misses these ticks.

    site.fail_over(replica)

    await until(lambda: a.logged("store lost writes"))
    assert await player.is_playing()
    assert await a.stop() == 0
    await until(lambda: player.client.host == b.name)
    assert await player.is_playing() and is_unbroken(player)


async def test_a_reader_is_never_answered_by_an_old_primary(redis_site):
    store = open_store(redis_site.store)
    await store.transact({}, {KEY: b"old"})
    await asyncio.gather(*(store.read(KEY) for _ in range(8)))  # It has many connections.

    redis_site.fail_over(await redis_site.redis.new_replica())
    redis_site.redis.call("FLUSHALL")

    with pytest.raises(StoreError, match="read only replica"):
        await store.read(KEY)
    assert await asyncio.gather(*(store.read(KEY) for _ in range(8))) == [None] * 8
    await store.close()


@simulated
async def test_a_player_who_returns_as_the_store_is_emptied_is_not_told_that_the_room_closed(world):
    a, b = await world.host("a"), await world.host("b")
    for _ in range(5):
        left = (await world.player("r", a, idle=True)).client
        await left.close(leave=False)
        await until(lambda: b.host.session.recovery.is_settled)

        a.awake.clear()
        world.store.entries = {}
        asyncio.get_running_loop().call_later(0.3, a.awake.set)
        back = (await world.player("r", b, token=left.token, idle=True)).client

        assert (back.host, back.seat) == ("a", left.seat)
        await back.close()


async def watched(site, *lines):
    """A sentinel that knows the site's Redis and a new replica."""
    site.others.append(replica := await site.redis.new_replica())
    site.others.append(sentinel := SentinelProcess(site.redis, *lines))
    sentinel.launch()
    await until(lambda: "+slave" in sentinel.log_path.read_text())
    return sentinel, replica


@pytest.mark.parametrize("how", ["primary dies", "operator asks"])
async def test_hosts_follow_the_primary_that_sentinel_names(redis_site, how):
    site = redis_site
    patience = ["sentinel down-after-milliseconds rooms 1000"] if how == "primary dies" else []
    sentinel, replica = await watched(site, *patience)
    # The first sentinel of the list is down.
    site.store = f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{sentinel.port}/rooms/2"
    a, b = await site.cluster(2, BUSY)
    player = await Player(Client(a.url, "r")).start()

    if how == "primary dies":
        site.redis.send_signal(signal.SIGKILL)
    else:
        with redis.Redis("127.0.0.1", sentinel.port) as connection:
            connection.execute_command("SENTINEL", "FAILOVER", "rooms")

    await until(lambda: all(host.logged("store has a new primary") for host in (a, b)))
    assert how == "primary dies" or site.redis.call("ROLE")[0] == "master"  # It takes writes yet.
    assert await player.is_playing()
    assert "db2" in replica.call("INFO", "keyspace")
    assert await a.stop() == 0
    await until(lambda: player.client.host == b.name)
    assert await player.is_playing() and is_unbroken(player)
    assert "Traceback" not in a.log_path.read_text() + b.log_path.read_text()


async def test_sentinels_have_their_own_password_and_say_what_they_lack(redis_site):
    redis_site.others.append(sentinel := SentinelProcess(redis_site.redis, "requirepass hush1"))
    redis_site.redis.call("ACL", "SETUSER", "game", "on", ">hush2", "~*", "+@all")
    sentinel.launch()
    await until(lambda: "+monitor" in sentinel.log_path.read_text())

    async def check(name, password):
        address = f"game:hush2@127.0.0.1:{sentinel.port}"
        store = open_store(f"redis+sentinel://{address}/{name}?sentinel_password={password}")
        try:
            await store.check(durable=True)
        finally:
            await store.close()
        return store.label

    assert await check("rooms", "hush1") == f"redis+sentinel://127.0.0.1:{sentinel.port}/rooms"
    with pytest.raises(StoreError, match="No master found for 'roms'"):
        await check("roms", "hush1")
    with pytest.raises(StoreError, match="password") as error:
        await check("rooms", "hush3")
    assert "hush" not in str(error.value)


@pytest.mark.parametrize(
    "rest",
    [":hush@a", ":hush@a,/rooms", "a:x/rooms", "a/rooms/x", "a/rooms?b=1", ":1/hush@a/rooms"],
)
def test_a_bad_sentinel_url_is_refused_with_the_right_form(rest):
    with pytest.raises(UserError, match=r"HOST\[:PORT\]/NAME") as error:
        open_store(f"redis+sentinel://{rest}")

    assert "hush" not in str(error.value)


@pytest.mark.parametrize(
    ("options", "durable", "advice"),
    [
        (("--no-appendfsync-on-rewrite", "yes"), True, "set no-appendfsync-on-rewrite no,"),
        (("--cluster-enabled", "yes", "--cluster-port", "{spare}"), False, "is in cluster mode"),
        (("--replicaof", "127.0.0.1", "{spare}"), False, "read only replica"),
        (("--rename-command", "CONFIG", "hidden"), True, "which ElastiCache lacks"),
    ],
)
async def test_a_redis_that_will_not_do_is_refused_at_the_start(
    redis_site, options, durable, advice
):
    options = [each.format(spare=free_port()) for each in options]
    server = RedisProcess(redis_site.folder, (*RedisProcess.DURABLE, *options))
    redis_site.others.append(server)
    store = open_store(server.start().url)

    with pytest.raises(UserError, match=advice):
        await store.check(durable)

    await store.close()
