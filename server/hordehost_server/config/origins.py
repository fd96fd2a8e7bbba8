"""Web origins, as browsers send them and as `allow_origin` takes them."""

import re

_URL = re.compile(r"([a-z][a-z0-9+.-]*)://([\w.*-]+|\[[0-9a-f:.]+\])(?::(\d+|\*))?(/.*)?")
_WEB_SCHEMES = {"ws": "http", "wss": "https"}
_USUAL_PORTS = {"http": "80", "https": "443"}


def origin_of(url: str) -> str | None:
    """As a browser would write it, but with one spelling for this machine."""
    if not (parts := _URL.fullmatch(url.strip().lower())):
        return None
    scheme = _WEB_SCHEMES.get(parts[1], parts[1])
    host = "localhost" if parts[2] == "127.0.0.1" else parts[2]
    port = "" if parts[3] in (None, _USUAL_PORTS.get(scheme)) else f":{parts[3]}"
    return f"{scheme}://{host}{port}"


def origin_pattern(text: str) -> str:
    """People paste a page's whole address, so its path is dropped."""
    if pattern := text if text in ("*", "null") else origin_of(text):
        return pattern
    raise ValueError(f"{text!r} is not a site such as https://game.example, or *")
