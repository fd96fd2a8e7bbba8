"""Redis or Valkey, for hosts on many machines. A collection is a hash, and a call is a script."""

import asyncio
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import redis.asyncio as redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from hordehost_protocol.errors import UserError
from hordehost_server.store.base import Key, Stored, StoreError, Values

TIMEOUT_S = 2.0
_PREFIX = "hordehost:"
_STAMP_BYTES = 13
"""Each value starts with the millisecond in which it was written."""

_NOW = """
local time = redis.call('TIME')
local now = string.format('%010d%03d', time[1], math.floor(time[2] / 1000))
"""
_READ = _NOW + "return {now, {ARGV[1], redis.call('HGET', KEYS[1], ARGV[1])}}"
_READ_COLLECTION = _NOW + "return {now, redis.call('HGETALL', KEYS[1])}"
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
        try:
            parts = urlsplit(url)
            # A password with / ? or # in it would otherwise be shown, as part of the address.
            if not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
            self.label = f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}{parts.path}"
            # The caller retries, since it alone can tell whether a write went through.
            pool = redis.BlockingConnectionPool.from_url(
                url,
                max_connections=16,
                timeout=TIMEOUT_S,
                socket_timeout=TIMEOUT_S,
                socket_connect_timeout=TIMEOUT_S,
                retry=Retry(NoBackoff(), 0),
            )
            pool.connection_class(**pool.connection_kwargs)  # It refuses an unknown option.
            int(parts.path.strip("/") or 0)
        except (ValueError, TypeError, RedisError):
            raise UserError(
                "the store's URL is not redis://[:PASSWORD@]HOST[:PORT][/DB][?OPTION=VALUE], "
                "with a known option, and %-escapes for any of /?#@ in the password"
            ) from None
        self._redis = redis.Redis.from_pool(pool)
        self._read, self._read_collection, self._transact = (
            self._redis.register_script(script) for script in (_READ, _READ_COLLECTION, _TRANSACT)
        )

    async def check(self, durable: bool) -> None:
        await self.read_collection("hosts")
        if not durable:
            return
        try:
            config = await self._redis.config_get("append*")
            config |= await self._redis.config_get("maxmem*")
        except ResponseError:
            raise UserError(
                f"{self.label} hides its settings; make sure that it has appendonly yes,"
                " appendfsync always and maxmemory-policy noeviction, then pass --trust-store"
            ) from None
        except (RedisError, OSError) as error:
            raise StoreError(f"{self.label}: {error}") from None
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
        task = asyncio.current_task()
        assert task is not None
        cancellations = task.cancelling()
        try:
            return await script([_PREFIX + collection for collection in collections], args)
        except (RedisError, OSError) as error:
            raise StoreError(f"{self.label}: {error}") from None
        finally:
            # redis-py sends through `wait_for`, which in Python 3.11 can swallow a cancellation.
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError

    async def close(self) -> None:
        await self._redis.aclose()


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
    # The volatile policies evict only keys with a lifetime, and none here has one.
    if config.get("maxmemory") != "0" and config.get("maxmemory-policy", "").startswith("allkeys"):
        wanted["maxmemory-policy"] = "noeviction"
    return [f"{name} {value}" for name, value in wanted.items() if config.get(name) != value]
