"""Who a client is on the network, and how much of the host one address may take."""

from collections import Counter
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address
SENT_BYTES_PER_S = 64 * 1024
"""What any connection may be sent, whatever the others of its address take."""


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


def address_group(address: Address | None) -> str | None:
    """What limits are counted by, or None if exempt. One IPv6 customer has a whole /64."""
    if address is None or address.is_loopback:
        return None
    return str(address if address.version == 4 else IPv6Address(int(address) >> 64 << 64))


class RateLimit:
    """How often each address may do something."""

    def __init__(self, burst: int, per_s: float) -> None:
        self._burst, self.per_s = burst, per_s
        self._spent: dict[str, float] = {}

    def spend(self, who: str | None, amount: float = 1) -> bool:
        if who is not None:
            if (spent := self._spent.get(who, 0.0) + amount) > self._burst:
                return False
            self._spent[who] = spent
        return True

    def overspend(self, who: str, amount: float) -> None:
        self._spent[who] = self._spent.get(who, 0.0) + amount

    def used(self, who: str | None) -> float:
        """As a share of the burst. Only `overspend` takes it past 1."""
        return self._spent.get(who, 0.0) / self._burst if who else 0.0

    def refill(self, elapsed_s: float) -> None:
        refilled = self.per_s * elapsed_s
        self._spent = {who: n - refilled for who, n in self._spent.items() if n > refilled}


class Addresses:
    def __init__(self, connections_max: int, proxies: Sequence[str]) -> None:
        self.connections_max = connections_max
        self._proxies = [ip_network(network) for network in proxies]
        self._connections: Counter[str] = Counter()
        self.sockets = RateLimit(16 * connections_max, connections_max)
        """Each may cost a TLS handshake, and a page takes one for each of its files."""
        self.websockets = RateLimit(8 * connections_max, connections_max / 8)
        """Each starts with a full allowance of messages."""
        self.joins = RateLimit(2 * connections_max, connections_max / 64)
        """A new seat, and its room, outlast the connection."""
        self.mesh_mib = RateLimit(4 * connections_max, connections_max / 4)
        """A download that is never read stays in memory."""
        shared_bytes = SENT_BYTES_PER_S * connections_max
        self.sent_bytes = RateLimit(shared_bytes, shared_bytes)
        """What its connections are sent beyond `SENT_BYTES_PER_S` each."""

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
            if self._connections[who] >= self.connections_max or not self.sockets.spend(who):
                return False
            self._connections[who] += 1
        return True

    def leave(self, who: str | None) -> None:
        if who is not None:
            self._connections[who] -= 1
            if not self._connections[who]:
                del self._connections[who]

    def refill(self, elapsed_s: float) -> None:
        for limit in (self.sockets, self.websockets, self.joins, self.mesh_mib, self.sent_bytes):
            limit.refill(elapsed_s)
