"""Who a client is on the network, and how much of the host one address may take."""

from collections import Counter
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address
JOINS_PER_S = 1.0
"""After a burst of twice its connections, an address may ask for this many new seats."""


def parse(text: str) -> Address | None:
    """An address as sockets and proxies write it. Some add a port."""
    text = text.strip()
    if text.startswith("[") or text.count(":") == 1:
        text = text[1:].partition("]")[0] if text[0] == "[" else text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def household(address: Address | None) -> str | None:
    """What limits are counted by, or None if exempt. One IPv6 customer has a whole /64."""
    if address is None or address.is_loopback:
        return None
    return str(address if address.version == 4 else IPv6Address(int(address) >> 64 << 64))


class Addresses:
    def __init__(self, connections_max: int, proxies: Sequence[str]) -> None:
        self.connections_max = connections_max
        self._proxies = [ip_network(network) for network in proxies]
        self._connections: Counter[str] = Counter()
        self._joins: dict[str, float] = {}

    def is_proxy(self, address: Address | None) -> bool:
        return address is not None and any(address in network for network in self._proxies)

    def behind(self, proxy: Address | None, forwarded_for: Sequence[str]) -> Address | None:
        """Each proxy appends whom it heard from. All before the first stranger may be made up."""
        client, hops = proxy, ",".join(forwarded_for).split(",")
        while hops and self.is_proxy(client) and (earlier := parse(hops.pop())):
            client = earlier
        return client

    def enter(self, who: str | None) -> bool:
        """Count a connection, unless it is one too many."""
        if who is not None:
            if self._connections[who] >= self.connections_max:
                return False
            self._connections[who] += 1
        return True

    def leave(self, who: str | None) -> None:
        if who is not None:
            self._connections[who] -= 1
            if not self._connections[who]:
                del self._connections[who]

    def may_join(self, who: str | None) -> bool:
        """A seat and its room outlast the connection, so joins have an allowance of their own."""
        if who is not None:
            if (joins := self._joins.get(who, 0.0) + 1) > 2 * self.connections_max:
                return False
            self._joins[who] = joins
        return True

    def forgive(self, elapsed_s: float) -> None:
        forgiven = JOINS_PER_S * elapsed_s
        self._joins = {who: n - forgiven for who, n in self._joins.items() if n > forgiven}
