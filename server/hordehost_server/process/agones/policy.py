"""What to tell Agones, from how the host and its game server stand. It does no I/O.

Each decision compares the two afresh and assumes of no call that it worked, so a lost call, or a
sidecar that restarts with changes unsent, is put right by the next decision.
"""

from collections import deque
from typing import NamedTuple

from hordehost_server.process.agones import sidecar
from hordehost_server.process.agones.sidecar import COUNTER, SDK_PREFIX, Call, Counter, GameServer

HOLD_S = 60.0
"""How long an allocation waits for its room, and an empty host stays allocated."""
RETIRE_LABEL = "hordehost/retire"
"""A fleet's `allocationOverflow` puts this on the servers that it wants gone."""
OPEN_LABEL = "open"
"""Allocations must select on it. While it is false, none can race with Ready or Shutdown."""
URL_ANNOTATION = "url"
RETIRING_SPACE = 4
"""How many more rooms a retiring host that is still needed offers at any moment. Agones starts
no server in place of an allocated one, so the autoscaler must find the fleet short of space."""

_STARTING = ("PortAllocation", "Creating", "Starting", "Scheduled")
_IN_SERVICE = ("Ready", "Reserved", "Allocated")


class HostStatus(NamedTuple):
    """A host, as far as Agones cares."""

    url: str
    rooms: int
    max_rooms: int
    accepting: bool
    """It is neither full nor draining."""
    ready: bool
    """What `/readyz` says."""
    needed: bool = False
    """It is retiring, but no host that is staying can take rooms."""


def is_retiring(server: GameServer) -> bool:
    return server.is_ending or server.object_meta.labels.get(RETIRE_LABEL) == "true"


class RoomCounter:
    """Keeps the counter at the number of rooms, plus the allocations that still await theirs."""

    def __init__(self) -> None:
        self._rooms = 0
        self._held_until: deque[float] = deque()
        """For each allocation that awaits its room, oldest first."""

    def correction(self, now: float, rooms: int, count: int) -> int:
        ended, self._rooms = max(0, self._rooms - rooms), rooms
        awaited, held = max(0, count - ended - rooms), self._held_until
        held.extend([now + HOLD_S] * (awaited - len(held)))
        while len(held) > awaited or (held and held[0] <= now):
            held.popleft()
        return rooms + len(held) - count


class AgonesPolicy:
    def __init__(self) -> None:
        self._counter = RoomCounter()
        self._busy_at: float | None = None

    def decide(
        self, now: float, host: HostStatus, server: GameServer, counter: Counter | None
    ) -> list[Call]:
        """The calls to make, in order. `counter` is None if the fleet declares none."""
        if server.is_ending:
            return []
        state, meta = server.status.state, server.object_meta
        confirmed = server.status.counters.get(COUNTER, Counter())
        busy = bool(host.rooms or confirmed.count or (counter and counter.count))
        if busy or not (state == "Allocated" or host.needed) or self._busy_at is None:
            self._busy_at = now
        idle = now - self._busy_at >= HOLD_S
        # With no autoscaler, only an empty host's going makes way for a new one.
        retiring = is_retiring(server) and (idle or not host.needed)
        takes_rooms = host.accepting and not retiring
        is_open = host.ready and takes_rooms and state in _IN_SERVICE and not idle
        label = meta.labels.get(SDK_PREFIX + OPEN_LABEL)

        # The autoscaler must not count on space that this host would refuse. But a lower capacity
        # would cut an allocation off the count, so it waits until there can be none.
        space = host.max_rooms if takes_rooms or label == "true" else 0
        if host.needed and counter:
            space = min(space, max(counter.count, host.rooms) + RETIRING_SPACE)
        calls = self._count(now, host.rooms, space, counter) if counter else []
        if meta.annotations.get(SDK_PREFIX + URL_ANNOTATION) != host.url:
            calls.append(sidecar.set_annotation(URL_ANNOTATION, host.url))
        if label != (wanted := str(is_open).lower()):
            calls.append(sidecar.set_label(OPEN_LABEL, wanted))
        if busy and state == "Ready":
            # Rooms also come by hand-off, takeover and redirect. A fleet deletes Ready servers.
            calls.append(sidecar.ALLOCATE)
        elif retiring and not busy and label == "false":
            calls.append(sidecar.SHUTDOWN)
        elif (state in _STARTING and host.ready) or (idle and label == "false"):
            calls.append(sidecar.READY)
        return calls

    def _count(self, now: float, rooms: int, space: int, counter: Counter) -> list[Call]:
        difference = self._counter.correction(now, rooms, counter.count)
        capacity = max(space, counter.count + difference)
        count = [sidecar.add_to_count(difference)] if difference else []
        resize = [sidecar.set_capacity(capacity)] if capacity != counter.capacity else []
        # The sidecar refuses a count above the capacity, and cuts a count down to a new one.
        return resize + count if difference > 0 else count + resize
