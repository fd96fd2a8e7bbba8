"""Which web pages may connect. A browser lets any page open a websocket to anywhere."""

import ipaddress
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hordehost_server.config.origins import origin_of

REMEMBERED_MAX = 1024


class Origins:
    def __init__(self, patterns: Sequence[str], needs_tickets: bool) -> None:
        # The bracket of an IPv6 address is not the start of a character class.
        self._patterns = [pattern.replace("[", "[[]") for pattern in patterns]
        self._needs_tickets = needs_tickets
        self._cluster: dict[str | None, None] = {}
        self._urls: Sequence[str] = ()

    def remember(self, urls: Sequence[str]) -> None:
        """A page that one of the cluster's hosts served follows its room, even past their death."""
        if urls == self._urls:
            return
        self._urls = urls
        for origin in map(origin_of, urls):
            self._cluster.pop(origin, None)
            self._cluster[origin] = None
        while len(self._cluster) > REMEMBERED_MAX:
            del self._cluster[next(iter(self._cluster))]

    def allows(self, header: str | None, host: str, secure: bool) -> bool:
        """`header` is a request's Origin, and `host` its Host."""
        if header is None:
            return True
        origin = origin_of(header) or "null"
        if origin in self._cluster or any(fnmatchcase(origin, each) for each in self._patterns):
            return True
        # Some native libraries give the address that they dial, without its port or its scheme.
        name = re.sub(r":\d+$", "", host.lower())
        is_bare = header.lower() in (host.lower(), name)
        is_trusted = self._needs_tickets or not _can_be_rebound(name)
        # A proxy may have taken TLS off on the way here.
        for scheme in ("https",) if secure else ("http", "https"):
            own = origin_of(f"{scheme}://{host}")
            is_own = own and (is_bare or origin in (own, origin_of(f"{scheme}://{name}")))
            if is_own and (is_trusted or own in self._cluster):
                return True
        return False


def _can_be_rebound(name: str) -> bool:
    """Whoever owns a name can point it at this machine, and their page then looks like ours."""
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return name != "localhost"
    return False
