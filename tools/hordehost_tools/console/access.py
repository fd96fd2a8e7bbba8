"""Who may use the console: this machine's browser, on the console's own page, once paired."""

import hmac
import re
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

ADDRESS = "127.0.0.1"
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
"""With any port, since it may be a forwarded one."""
_UNAMBIGUOUS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


def pairing_code() -> str:
    """Short enough to type, and at 58 bits too long to guess."""
    return "-".join("".join(secrets.choice(_UNAMBIGUOUS) for _ in range(4)) for _ in range(3))


def access_middleware(code: str | None) -> Middleware:
    """The code travels in a header, since a cookie would go to every port of this machine."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site that points its own name at this machine gives that name as the host.
        if not _OWN_HOST.fullmatch(request.host):
            raise web.HTTPForbidden(text="Open the console at the address that it printed.")
        own = f"http://{request.host}"
        # A browser names no origin when another site asks for an image, but says that it did.
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("same-site", "cross-site")
        if request.headers.get("Origin", own) != own or (is_foreign and _is_api(request)):
            raise web.HTTPForbidden(text="Only the console's own page may use it.")
        if code and request.path.startswith("/api/") and not _is_paired(request, code):
            return web.json_response({"error": "the pairing code is wrong"}, status=401)
        return await handler(request)

    return check


def _is_api(request: web.Request) -> bool:
    return request.path.startswith(("/api/", "/relay"))


def _is_paired(request: web.Request, code: str) -> bool:
    given = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return hmac.compare_digest(_normalised(given), _normalised(code))


def _normalised(code: str) -> bytes:
    return code.upper().replace("-", "").replace(" ", "").encode(errors="replace")
