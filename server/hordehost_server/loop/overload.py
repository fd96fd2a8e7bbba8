"""What a host does when its ticks run late: it opens no rooms, and slows or moves heavy ones."""

import asyncio
from collections import deque
from contextlib import suppress

from hordehost_protocol.messages import Paused
from hordehost_server.cluster.handoff import HandoffError, Handoffs
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.loop.phases import Cost
from hordehost_server.loop.ticker import LATE_S, NEARLY_LATE_S, Lateness, Ticker
from hordehost_server.telemetry.logs import THROTTLE, log

WINDOW_S, WINDOWS = 0.5, 10
LATE_WINDOWS, RECOVERED_WINDOWS = 6, 3
"""Of the last `WINDOWS`. One stall and its catching up take fewer than the first."""
CROWDED_WINDOWS = 2
"""After late ticks of its own making in this many, a host spreads its rooms over one phase more."""
CALM_WINDOWS, CALM_WINDOWS_MAX = 10, 1200
"""It tries one fewer after this many more on time, and waits four times as long if that fails."""
BUSY_LOAD = 0.25
"""Below it, ticks that are a little late are the store's or the machine's doing, not the rooms'."""
HEAVY_TICK_S = 0.005
"""A room with such ticks makes any phase late."""
ROOMS_LOAD_MAX, LIGHT_LOAD = 0.3, 0.2
"""Shares of the time. If rooms need more than the first, only the cheapest, up to the second, stay
light. With sending and receiving, the first is a load of about 0.5."""
SMALL_ROOM_LOAD, LARGE_ROOM_LOAD = 0.005, 0.02
"""Shares of a core. Even then a small room is light, and a large one is not. Slowing some of many
small rooms would only add commits."""
MOVE_MARGIN = 0.05
MOVE_PAUSE_S = 2.0
"""So that both hosts' loads show one move before the next."""


class OverloadGuard:
    def __init__(self, node: ClusterNode, ticker: Ticker, handoffs: Handoffs) -> None:
        self._node, self._me, self._ticker, self._handoffs = node, node.me, ticker, handoffs
        self._were_late = deque[bool](maxlen=WINDOWS)
        self._were_crowded = deque[bool](maxlen=WINDOWS)
        """Whether the host's own work made any tick late."""
        self._since_spread = deque[bool](maxlen=WINDOWS)
        """The same, since the rooms were last spread."""
        self._would_be_crowded = deque[bool](maxlen=WINDOWS)
        """Whether it would have, had the light rooms been in one phase fewer."""
        self._calm_needed, self._calm = CALM_WINDOWS, 0
        self._has_gathered = False
        self._moving: asyncio.Task[None] | None = None

    async def run(self) -> None:
        ticker = self._ticker
        while True:
            await asyncio.sleep(WINDOW_S)
            lateness, ticker.lateness = ticker.lateness, Lateness()
            self._judge(lateness)
            has_cause = self._me.load >= BUSY_LOAD or lateness.longest_cpu_s > NEARLY_LATE_S
            self._were_crowded.append(has_cause and lateness.nearly_late > 0)
            self._would_be_crowded.append(lateness.longest_gathered_cpu_s > LATE_S)
            if ticker.phases.heavy or any(self._were_crowded):
                self._sort_rooms()
                self._calm = 0
            else:
                ticker.costs.clear()
                self._gather_when_calm()
            self._spread_when_crowded()
            is_short = self._me.late or (ticker.phases.heavy and lateness.far_behind)
            if is_short and (self._moving is None or self._moving.done()):
                self._moving = self._node.tasks.create_task(self._move_a_heavy_room())

    def _spread_when_crowded(self) -> None:
        self._since_spread.append(self._were_crowded[-1])
        if sum(self._since_spread) >= CROWDED_WINDOWS:
            self._since_spread.clear()
            self._ticker.phases.spread(asyncio.get_running_loop().time())
            if self._has_gathered:
                self._calm_needed = min(4 * self._calm_needed, CALM_WINDOWS_MAX)
                self._has_gathered = False

    def _gather_when_calm(self) -> None:
        self._calm += 1
        if self._calm >= self._calm_needed and not any(self._would_be_crowded):
            self._calm = 0
            self._has_gathered = self._ticker.phases.gather(asyncio.get_running_loop().time())

    def _judge(self, lateness: Lateness) -> None:
        me, allowed = self._me, self._node.settings.max_late * lateness.ticks
        is_late = me.load >= BUSY_LOAD and lateness.nearly_late > allowed
        self._were_late.append(is_late or lateness.far_behind > max(allowed, lateness.ticks / 2))
        count = sum(self._were_late)
        if me.late != (count > RECOVERED_WINDOWS if me.late else count >= LATE_WINDOWS):
            me.late = not me.late
            if me.late:
                log.warning("ticks run late; opening no rooms", rooms=me.rooms, load=me.load)
            else:
                log.info("ticks are on time again", rooms=me.rooms, load=me.load)

    def _sort_rooms(self) -> None:
        costs, phases = self._ticker.costs, self._ticker.phases
        for owned in self._node.rooms:
            costs.setdefault(owned, Cost())
        heavy = self._heavy_rooms()
        for owned, cost in costs.items():
            if owned in heavy and owned not in phases.heavy and THROTTLE.allows("room is heavy"):
                log.info("room is heavy", room=owned.room.name, tick_ms=round(1e3 * cost.mean_s, 1))
            cost.fade()
        self._ticker.set_heavy(heavy)
        now = asyncio.get_running_loop().time()
        for owned, phase in phases.heavy.items():
            if now - phase.due_at > WINDOW_S / 2:  # Clients take a second's silence for a death.
                owned.room.send_now(Paused("the host is overloaded"))

    def _heavy_rooms(self) -> set[OwnedRoom]:
        costs = self._ticker.costs
        heavy = {owned for owned, cost in costs.items() if cost.peak_s > HEAVY_TICK_S}
        loads = {owned: self._load_of(owned) for owned in costs}
        # One that stands still would show its cost only by making the others late again.
        heavy.update(owned for owned in self._ticker.phases.heavy if not loads[owned])
        if sum(loads.values()) > ROOMS_LOAD_MAX:
            total = 0.0
            for owned in sorted(loads, key=loads.__getitem__):
                total += loads[owned]
                most = LARGE_ROOM_LOAD if total <= LIGHT_LOAD else SMALL_ROOM_LOAD
                if loads[owned] > most * self._ticker.slowdown:
                    heavy.add(owned)
        return heavy

    def _load_of(self, owned: OwnedRoom) -> float:
        """The share of a core that it needs for its full rate."""
        room = owned.room
        is_running = room.connected or room.watching
        return self._ticker.costs[owned].mean_s * room.tick_rate if is_running else 0.0

    async def _move_a_heavy_room(self) -> None:
        """The heaviest that has more beside it here than it would there. So none comes back."""
        hosts = [host for host in self._node.membership.alive.values() if host.id != self._me.id]
        target = min((host for host in hosts if host.accepting), key=lambda h: h.load, default=None)
        if target is None:
            return
        here = min(sum(map(self._load_of, self._ticker.costs)), self._node.settings.max_load)
        most = here - target.load - MOVE_MARGIN
        rooms = [owned for owned in self._ticker.phases.heavy if 0 < self._load_of(owned) < most]
        if rooms:
            with suppress(HandoffError):
                await self._handoffs.move(max(rooms, key=self._load_of), target.id)
            await asyncio.sleep(MOVE_PAUSE_S)
