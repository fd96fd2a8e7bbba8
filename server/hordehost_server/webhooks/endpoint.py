"""The studio's backend: one signed POST, by the Standard Webhooks scheme."""

import base64
import hmac
import time
from collections.abc import Sequence
from typing import NamedTuple

import aiohttp
from pydantic import HttpUrl, ValidationError

from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings

TIMEOUT_S = 15.0
KEY_BYTES_MIN = 24
_MAKE_ONE = "make one with: echo whsec_$(openssl rand -base64 32)"


class Failure(NamedTuple):
    reason: str
    """It never has the URL, which may hold a credential."""
    retry_after_s: float = 0.0


def signature(keys: Sequence[bytes], webhook_id: str, timestamp: int, body: bytes) -> str:
    signed = f"{webhook_id}.{timestamp}.".encode() + body
    digests = (base64.b64encode(hmac.digest(key, signed, "sha256")).decode() for key in keys)
    return " ".join(f"v1,{digest}" for digest in digests)


class Endpoint:
    def __init__(self, url: str, keys: Sequence[bytes]) -> None:
        self._url, self._keys = url, keys
        self._session: aiohttp.ClientSession | None = None

    async def post(self, webhook_id: str, body: bytes) -> Failure | None:
        self._session = self._session or aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(TIMEOUT_S), cookie_jar=aiohttp.DummyCookieJar()
        )
        now = int(time.time())
        headers = {
            "content-type": "application/json",
            "user-agent": "hordehost",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(now),
            "webhook-signature": signature(self._keys, webhook_id, now, body),
        }
        try:
            async with self._session.post(
                self._url, data=body, headers=headers, allow_redirects=False
            ) as response:
                status, wait = response.status, response.headers.get("retry-after", "")
                wait_s = float(wait) if wait.isdecimal() else 0.0
                return None if 200 <= status < 300 else Failure(f"HTTP {status}", wait_s)
        except TimeoutError:
            return Failure(f"no answer in {TIMEOUT_S:g} s")
        except aiohttp.ClientConnectorError as error:
            return Failure(f"cannot connect: {error.os_error.strerror or type(error).__name__}")
        except Exception as error:  # Whatever a backend does, the rooms must not lose their host.
            return Failure(type(error).__name__)

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()


def endpoint_of(settings: HostSettings) -> Endpoint | None:
    """Raises `UserError` for settings that cannot work."""
    if not settings.webhook_url:
        return None
    try:
        url = HttpUrl(settings.webhook_url.get_secret_value())
    except ValidationError:
        raise UserError("webhook_url should be an http:// or https:// address") from None
    secrets = settings.webhook_secret.get_secret_value().split() if settings.webhook_secret else []
    if not secrets:
        raise UserError(f"webhook_url needs HORDEHOST_WEBHOOK_SECRET; {_MAKE_ONE}")
    return Endpoint(str(url), [_key(secret) for secret in secrets])


def _key(secret: str) -> bytes:
    try:
        key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if len(key) < KEY_BYTES_MIN:
        wanted = f"whsec_ and at least {KEY_BYTES_MIN} bytes in base64"
        raise UserError(f"webhook_secret should be {wanted}; {_MAKE_ONE}")
    return key
