"""A Redis store's URL: how to reach one server, or the sentinels that know the primary."""

from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from redis.asyncio.connection import BlockingConnectionPool, parse_url
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import Sentinel
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from hordehost_protocol.errors import UserError

TIMEOUT_S = 2.0
SENTINEL_TIMEOUT_S = 0.5
"""Then the next one is asked."""


class RedisUrl(NamedTuple):
    label: str
    options: dict[str, Any]
    """For a pool of connections."""
    sentinel: Sentinel | None = None
    primary_name: str = ""


def parse_redis_url(url: str) -> RedisUrl:
    has_sentinels = url.partition("://")[0].endswith("+sentinel")
    try:
        parts = urlsplit(url)
        # A password with / ? or # in it would otherwise be shown, as part of the address.
        if "@" in parts.path + parts.query + parts.fragment:
            raise ValueError
        parsed = _sentinels(url) if has_sentinels else _one_server(url)
        pool = BlockingConnectionPool(**parsed.options)
        pool.connection_class(**pool.connection_kwargs)  # It refuses an unknown option.
    except (ValueError, TypeError, RedisError):
        form = "redis://[:PASSWORD@]HOST[:PORT]"
        if has_sentinels:
            form = "redis+sentinel://[:PASSWORD@]HOST[:PORT],HOST[:PORT]/NAME"
        raise UserError(
            f"the store's URL is not {form}[/DB][?OPTION=VALUE], "
            "with a known option, and %-escapes for any of /?#@ in the password"
        ) from None
    return parsed


def _one_server(url: str) -> RedisUrl:
    parts = urlsplit(url)
    host, port = _address(parts.netloc, 6379)
    int(parts.path.strip("/") or 0)
    options = {
        "max_connections": 16,
        "timeout": TIMEOUT_S,
        **_timeouts(TIMEOUT_S),
        **parse_url(url),
    }
    return RedisUrl(f"{parts.scheme}://{host}:{port}{parts.path}", options)


def _sentinels(url: str) -> RedisUrl:
    parts = urlsplit(url)
    scheme, (user, _, hosts) = parts.scheme.removesuffix("+sentinel"), parts.netloc.rpartition("@")
    name, _, database = parts.path.strip("/").partition("/")
    if not name:
        raise ValueError
    options = _one_server(f"{scheme}://{user}@primary/{database}?{parts.query}").options
    own = {key: value for key, value in options.items() if key.startswith("ssl_")}
    own |= {key: options.pop(f"sentinel_{key}", None) for key in ("username", "password")}
    own |= _timeouts(SENTINEL_TIMEOUT_S) | {"ssl": scheme == "rediss"}
    sentinel = Sentinel([_address(each, 26379) for each in hosts.split(",")], sentinel_kwargs=own)
    return RedisUrl(f"{parts.scheme}://{hosts}{parts.path}", options, sentinel, unquote(name))


def _address(text: str, usual_port: int) -> tuple[str, int]:
    parts = urlsplit(f"//{text}")
    if not parts.hostname:
        raise ValueError
    return parts.hostname, parts.port or usual_port


def _timeouts(seconds: float) -> dict[str, Any]:
    # The caller retries, since it alone can tell whether a write went through.
    retry = Retry(NoBackoff(), 0)
    return {"socket_timeout": seconds, "socket_connect_timeout": seconds, "retry": retry}
