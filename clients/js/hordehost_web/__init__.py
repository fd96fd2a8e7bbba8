"""The viewer and the JavaScript client that it is built on, as files for a web server."""

import re
from collections.abc import Mapping
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    # A room may move to any host, which then serves its mesh too.
    "connect-src 'self' ws: wss: http: https:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    # The browser then refuses to turn any text into markup.
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# Whatever comes before is a proxy's own prefix.
_FILE = re.compile(r".*/((?:viewer|client)/.*)")


class Asset(NamedTuple):
    status: HTTPStatus
    body: bytes
    headers: Mapping[str, str]


def asset(path: str) -> Asset | None:
    """The answer to a GET of `path`, given without its query, if that is one of these files."""
    if path == "/" or path.endswith("/viewer"):
        return Asset(HTTPStatus.FOUND, b"", {"Location": "viewer/"})
    found = _FILE.fullmatch(path)
    return _files().get(found[1]) if found else None


@cache
def _files() -> dict[str, Asset]:
    """Read once and looked up by name, so that no request's path ever reaches the disk."""
    root = Path(__file__).parent
    files = {
        file.relative_to(root).as_posix(): Asset(
            HTTPStatus.OK,
            file.read_bytes(),
            {"Content-Type": f"{_TYPES[file.suffix]}; charset=utf-8", **_HEADERS},
        )
        for folder in ("viewer", "client")
        for file in (root / folder).rglob("*")
        if file.suffix in _TYPES
    }
    return {**files, "viewer/": files["viewer/index.html"]}
