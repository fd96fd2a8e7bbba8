"""Redis or Valkey, for hosts on many machines. A collection is a hash, and a call is a script."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import redis.asyncio as redis
from redis.asyncio.sentinel import Sentinel
from redis.exceptions import (
    AskError,
    ClusterCrossSlotError,
    ClusterDownError,
    RedisError,
    ResponseError,
)

from hordehost_protocol.errors import UserError
from hordehost_server.store.base import Key, Stored, StoreError, Values
from hordehost_server.store.redis_url import parse_redis_url
from hordehost_server.telemetry.logs import log

SENTINEL_INTERVAL_S = 0.25
_PREFIX = "hordehost:"
_STAMP_BYTES = 13
"""Each value starts with the millisecond in which it was written."""

_NOW = """
local time = redis.call('TIME')
local now = string.format('%010d%03d', time[1], math.floor(time[2] / 1000))
"""
# A replica would answer from its stale copy. Only a primary allows this, which deletes nothing,
# since no name is that byte.
_ON_PRIMARY = """
local refusal = redis.pcall('HDEL', KEYS[1], '\\255')
if type(refusal) == 'table' and refusal.err:find('READONLY') then return refusal end
"""
_READ = _NOW + _ON_PRIMARY + "return {now, {ARGV[1], redis.call('HGET', KEYS[1], ARGV[1])}}"
_READ_COLLECTION = _NOW + _ON_PRIMARY + "return {now, redis.call('HGETALL', KEYS[1])}"
# ARGV is the number of expectations, then a name and a value for each key. A value starts with
# one byte that tells an absent one from an empty one.
_TRANSACT = f"""{_NOW}
local expected = tonumber(ARGV[1])
for i = 1, expected do
    local held = redis.call('HGET', KEYS[i], ARGV[2 * i])
    if (held and '+' .. held:sub({_STAMP_BYTES + 1}) or '-') ~= ARGV[2 * i + 1] then return 0 end
end
for i = expected + 1, #KEYS do
    local value = ARGV[2 * i + 1]
    if value == '-' then redis.call('HDEL', KEYS[i], ARGV[2 * i])
    else redis.call('HSET', KEYS[i], ARGV[2 * i], now .. value:sub(2)) end
end
return 1
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        self.label, self._options, self._sentinel, self._primary_name = parse_redis_url(url)
        self._redis = self._new_client()
        self._read, self._read_collection, self._transact = (
            self._redis.register_script(script) for script in (_READ, _READ_COLLECTION, _TRANSACT)
        )
        self._primary: tuple[str, int] | None = None
        self._following: asyncio.Task[None] | None = None

    def _new_client(self) -> redis.Redis:
        return redis.Redis.from_pool(redis.BlockingConnectionPool(**self._options))

    async def check(self, durable: bool) -> None:
        await self._call(self._read_collection, ["hosts", "rooms"], [])  # A cluster refuses two.
        if not durable:
            return
        async with self._client() as client:
            try:
                config = await client.config_get("*append*") | await client.config_get("maxmem*")
            except ResponseError:
                raise UserError(
                    f"{self.label} hides its settings, as managed services do; give it"
                    " maxmemory-policy noeviction, then pass --trust-store. Without appendonly yes"
                    " and appendfsync always, which ElastiCache lacks, a room is rewound or lost"
                    " if its host and the store fail together"
                ) from None
        if changes := _unsafe_settings(config):
            raise UserError(
                f"{self.label} could lose rooms; set {' and '.join(changes)}, or pass --trust-store"
            )

    async def read(self, key: Key) -> Stored | None:
        return _stored(await self._call(self._read, [key[0]], [key[1]])).get(key[1])

    async def read_collection(self, collection: str) -> dict[str, Stored]:
        return _stored(await self._call(self._read_collection, [collection], []))

    async def transact(self, expect: Values, write: Values) -> bool:
        collections: list[str] = []
        args: list[Any] = [len(expect)]
        for (collection, name), value in (*expect.items(), *write.items()):
            collections.append(collection)
            args += name, b"-" if value is None else b"+" + value
        return bool(await self._call(self._transact, collections, args))

    async def _call(self, script: Any, collections: Sequence[str], args: Sequence[Any]) -> Any:
        async with self._client() as client:
            return await script([_PREFIX + collection for collection in collections], args, client)

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[redis.Redis]:
        with self._store_errors():
            if self._sentinel and not self._primary:
                await self._find_primary(self._sentinel)
                self._following = self._following or asyncio.create_task(
                    self._follow_primary(self._sentinel)
                )
            client = self._redis
            try:
                yield client
            except (RedisError, OSError):
                # A primary that has been replaced keeps its connections, and answers READONLY.
                if client is self._redis:
                    self._redis = self._new_client()
                raise
            finally:
                if client is not self._redis:
                    await client.connection_pool.disconnect(inuse_connections=False)

    @contextmanager
    def _store_errors(self) -> Iterator[None]:
        task = asyncio.current_task()
        assert task is not None
        cancellations = task.cancelling()
        try:
            yield
        except (AskError, ClusterCrossSlotError, ClusterDownError):
            raise StoreError(f"{self.label} is in cluster mode, which is not supported") from None
        except (RedisError, OSError) as error:
            raise StoreError(f"{self.label}: {error}") from None
        finally:
            # redis-py sends through `wait_for`, which in Python 3.11 can swallow a cancellation.
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError

    async def _find_primary(self, sentinel: Sentinel) -> None:
        primary = await sentinel.discover_master(self._primary_name)
        if primary != self._primary:
            if self._primary:
                log.warning("store has a new primary", primary=f"{primary[0]}:{primary[1]}")
            self._options["host"], self._options["port"] = self._primary = primary
            old, self._redis = self._redis, self._new_client()
            await old.connection_pool.disconnect(inuse_connections=False)

    async def _follow_primary(self, sentinel: Sentinel) -> None:
        """An old primary takes writes for seconds after a failover, so no error would tell."""
        while True:
            await asyncio.sleep(SENTINEL_INTERVAL_S)
            with suppress(StoreError), self._store_errors():  # It stays with the one that it has.
                await self._find_primary(sentinel)

    async def close(self) -> None:
        if self._following:
            self._following.cancel()
            await asyncio.wait([self._following])
        for client in (self._redis, *(self._sentinel.sentinels if self._sentinel else ())):
            await client.aclose()


def _stored(reply: Any) -> dict[str, Stored]:
    now, flat = int(reply[0]), reply[1]
    return {
        name.decode(): Stored(held[_STAMP_BYTES:], (now - int(held[:_STAMP_BYTES])) / 1000)
        for name, held in zip(flat[::2], flat[1::2], strict=False)
        if held
    }


def _unsafe_settings(config: dict[Any, Any]) -> list[str]:
    # With `everysec`, Redis puts off even the write, for up to 2 s, while an fsync is under way.
    wanted = {"appendonly": "yes", "appendfsync": "always"}
    if config.get("no-appendfsync-on-rewrite") == "yes":
        wanted["no-appendfsync-on-rewrite"] = "no"
    # The volatile policies evict only keys with a lifetime, and none here has one.
    if config.get("maxmemory") != "0" and config.get("maxmemory-policy", "").startswith("allkeys"):
        wanted["maxmemory-policy"] = "noeviction"
    return [f"{name} {value}" for name, value in wanted.items() if config.get(name) != value]
