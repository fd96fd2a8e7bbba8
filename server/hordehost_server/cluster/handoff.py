"""Planned moves of a live room.

The source offers the room. The target loads its scenario and tries its checkpoint, then answers.
The clients connect to the target. Only then does the source park the room with a last checkpoint
and redirect them. Until that one write, a failure leaves the room playing where it was; after it,
the room is in the store like any other without a host.
"""

import asyncio
import itertools
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from hordehost_protocol.errors import UserError, choices
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.cluster.records import ROOMS, HostRecord, Ownership
from hordehost_server.cluster.recovery import Recovery
from hordehost_server.telemetry.logs import log

MOVES_AT_ONCE = 32
"""A move is mostly waiting, for half a second, while its room plays on."""
SWITCHES_AT_ONCE = 4
"""Rooms that switch together pause until the target has loaded all."""
DRAIN_S, MOVES_PER_S_MIN = 10.0, 8
"""A drain's moves start evenly, and no faster than it needs, since haste lengthens each pause."""
ANSWER_TIMEOUT_S = 15.0
"""Enough to load a big map. A target that dies is given up on much sooner."""
STANDBY_TIMEOUT_S = CLAIM_TIMEOUT_S = 1.0


class HandoffError(UserError):
    """The room did not move, and carries on where it was."""


class Handoffs:
    def __init__(self, node: ClusterNode, recovery: Recovery) -> None:
        self._node, self._rooms, self._membership = node, node.rooms, node.membership
        self._me, self._recovery = node.me, recovery
        self._slots = asyncio.Semaphore(MOVES_AT_ONCE)
        self._switches = asyncio.Semaphore(SWITCHES_AT_ONCE)
        self._numbers = itertools.count()
        self._moving: set[OwnedRoom] = set()
        self._considered: set[str] = set()

    # The source.

    async def move(
        self, owned: OwnedRoom, to: str | None = None, only_if: Callable[[], bool] = lambda: True
    ) -> HostRecord:
        """Hand a room to the host called `to`, or to the least loaded one that will have it."""
        if owned in self._moving:
            raise HandoffError("the room is already moving")
        self._moving.add(owned)
        try:
            async with self._slots:
                if not only_if():
                    raise HandoffError("the move was called off")
                refusals = []
                for target in self._targets(to):
                    try:
                        await self._move_to(owned, target)
                        return target
                    except HandoffError as error:
                        refusals.append(f"{target.name}: {error}")
                raise HandoffError("; ".join(refusals) or "there is no other host")
        finally:
            self._moving.remove(owned)

    def _targets(self, to: str | None) -> list[HostRecord]:
        others = [host for host in self._membership.alive.values() if host.id != self._me.id]
        if to is None:
            offered = Counter(target for target, _ in self._me.offers.values())
            willing = [host for host in others if not (host.full or host.draining)]
            return sorted(willing, key=lambda h: (round(h.load, 1), h.rooms + offered[h.id]))
        if self._me.is_called(to):
            raise HandoffError(f"the room is already on {self._me.name}")
        if not (named := [host for host in others if host.is_called(to)]):
            raise HandoffError(f"no other host is {to!r}; {choices(to, (h.name for h in others))}")
        return named

    async def _move_to(self, owned: OwnedRoom, target: HostRecord) -> None:
        room, offer = owned.room, f"{self._me.id}/{next(self._numbers)}"
        self._me.offers[offer] = (target.id, room.name)
        try:
            await self._await_answer(offer, target)
            room.prepare(target.url)
            with suppress(TimeoutError):  # A client that is slow to connect follows afterwards.
                async with asyncio.timeout(STANDBY_TIMEOUT_S):
                    while not room.all_standing_by:
                        await asyncio.sleep(0.01)
            async with self._switches:
                await self._await_sign_of_life(target)
                is_followed = room.connected and room.all_standing_by
                if not await self._rooms.release(owned, target):
                    raise HandoffError("the room is no longer here")
                log.info("room handed off", room=room.name, to=target.name, tick=room.match.tick)
                if is_followed:
                    await self._await_claim(room.name)
        finally:
            del self._me.offers[offer]
            room.prepare(None)

    async def _await_answer(self, offer: str, target: HostRecord) -> None:
        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_S):
                while (answer := self._latest(target).answers.get(offer)) is None:
                    await self._membership.next()
        except TimeoutError:
            raise HandoffError("it did not answer") from None
        if answer:
            raise HandoffError(answer)

    async def _await_sign_of_life(self, target: HostRecord) -> None:
        before = self._membership.record_of(target.id)
        while not self._latest(target).draining:
            if self._membership.record_of(target.id) != before:
                return
            await self._membership.next()
        raise HandoffError("it is draining")

    async def _await_claim(self, name: str) -> None:
        """A busy target gets its rooms more slowly, so that they do not queue there, paused."""
        with suppress(TimeoutError, UserError):
            async with asyncio.timeout(CLAIM_TIMEOUT_S):
                while stored := await self._node.store.read((ROOMS, name)):
                    if Ownership.from_bytes(stored.value).owner:
                        return
                    await asyncio.sleep(0.02)

    def _latest(self, target: HostRecord) -> HostRecord:
        if (host := self._membership.alive.get(target.id)) is None:
            raise HandoffError("it went silent")
        return host

    async def drain(self) -> dict[str, str]:
        """Move rooms while the host is draining. Returns why each of the others stayed."""
        await self._membership.next()  # A replacement may have started just now.
        stayed: dict[str, str] = {}

        async def move(owned: OwnedRoom) -> None:
            try:
                await self.move(owned, only_if=lambda: self._me.draining)
            except HandoffError as error:
                stayed[owned.room.name] = str(error)

        # Rooms that were being opened or adopted when the drain began are caught by another round.
        while rest := [owned for name, owned in self._rooms.by_name.items() if name not in stayed]:
            gap_s = min(DRAIN_S / len(rest), 1 / MOVES_PER_S_MIN)
            async with asyncio.TaskGroup() as moves:
                for owned in rest:
                    if self._rooms.owns(owned) and owned not in self._moving:
                        moves.create_task(move(owned))
                        await asyncio.sleep(0)
                        if owned in self._moving:  # With nowhere to go, it has failed by now.
                            await asyncio.sleep(gap_s)
                await asyncio.sleep(0.01)
        return {name: why for name, why in stayed.items() if name in self._rooms.by_name}

    # The target.

    def consider_offers(self) -> None:
        """Call it after each look at the hosts."""
        offers = {
            offer: room
            for seen in self._membership.heartbeats.values()
            if seen.host
            for offer, (target, room) in seen.host.offers.items()
            if target == self._me.id
        }
        for offer in self._considered - offers.keys():
            self._me.answers.pop(offer, None)
            self._recovery.scan_soon()  # A room without players has nobody to ask for it.
        for offer in offers.keys() - self._considered:
            self._node.tasks.create_task(self._answer(offer, offers[offer]))
        self._considered = set(offers)

    async def _answer(self, offer: str, name: str) -> None:
        try:
            if (stored := await self._node.store.read((ROOMS, name))) is None:
                raise HandoffError("the room is not in the store")
            await self._node.loader.load(name, Ownership.from_bytes(stored.value))
            promised = sum(not answer for answer in self._me.answers.values())
            if self._me.draining:
                raise HandoffError("it is draining")
            if self._me.full or len(self._rooms) + promised >= self._node.settings.max_rooms:
                raise HandoffError("it is at capacity")
            answer = ""
        except UserError as error:
            answer = str(error)
        if offer in self._considered:
            self._me.answers[offer] = answer
