"""Planned moves of a live room.

The source offers the room. The target loads its scenario and tries its checkpoint, then answers.
The clients connect to the target. Only then does the source park the room with a last checkpoint
and redirect them. Until that one write, a failure leaves the room playing where it was; after it,
the room is in the store like any other without a host.
"""

import asyncio
import itertools
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

import structlog

from hordehost_protocol.errors import UserError, choices
from hordehost_server.cluster.custody import Custody, Held
from hordehost_server.cluster.records import ROOMS, Deed, Profile
from hordehost_server.cluster.recovery import Recovery
from hordehost_server.cluster.survey import Survey

MOVES_AT_ONCE = 32
"""A move is mostly waiting, for half a second, while its room plays on."""
SWITCHES_AT_ONCE = 4
"""Rooms that switch together pause until the target has loaded all."""
DRAIN_S, MOVES_PER_S_MIN = 10.0, 8
"""A drain's moves start evenly, and no faster than it needs, since haste lengthens each pause."""
ANSWER_TIMEOUT_S = 15.0
"""Enough to load a big map. A target that dies is given up on much sooner."""
STANDBY_TIMEOUT_S = CLAIM_TIMEOUT_S = 1.0

log = structlog.get_logger()


class HandoffError(UserError):
    """The room did not move, and carries on where it was."""


class Handoffs:
    def __init__(
        self,
        custody: Custody,
        survey: Survey,
        recovery: Recovery,
        max_rooms: int,
        spawn: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        self._custody, self._survey, self._recovery = custody, survey, recovery
        self._me, self._max_rooms, self._spawn = custody.profile, max_rooms, spawn
        self._lanes = asyncio.Semaphore(MOVES_AT_ONCE)
        self._switches = asyncio.Semaphore(SWITCHES_AT_ONCE)
        self._numbers = itertools.count()
        self._moving: set[Held] = set()
        self._considered: set[str] = set()

    # The source.

    async def move(
        self, held: Held, to: str | None = None, only_if: Callable[[], bool] = lambda: True
    ) -> Profile:
        """Hand a room to the host called `to`, or to the least loaded one that will have it."""
        if held in self._moving:
            raise HandoffError("the room is already moving")
        self._moving.add(held)
        try:
            async with self._lanes:
                if not only_if():
                    raise HandoffError("the move was called off")
                refusals = []
                for target in self._targets(to):
                    try:
                        await self._move_to(held, target)
                        return target
                    except HandoffError as error:
                        refusals.append(f"{target.name}: {error}")
                raise HandoffError("; ".join(refusals) or "there is no other host")
        finally:
            self._moving.remove(held)

    def _targets(self, to: str | None) -> list[Profile]:
        others = [host for host in self._survey.alive.values() if host.id != self._me.id]
        if to is None:
            offered = Counter(target for target, _ in self._me.offers.values())
            willing = [host for host in others if host.accepting]
            return sorted(willing, key=lambda h: (round(h.load, 1), h.rooms + offered[h.id]))
        if self._me.is_called(to):
            raise HandoffError(f"the room is already on {self._me.name}")
        if not (named := [host for host in others if host.is_called(to)]):
            raise HandoffError(f"no other host is {to!r}; {choices(to, (h.name for h in others))}")
        return named

    async def _move_to(self, held: Held, target: Profile) -> None:
        room, offer = held.room, f"{self._me.id}/{next(self._numbers)}"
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
                if not await self._custody.release(held, target):
                    raise HandoffError("the room is no longer here")
                log.info("room handed off", room=room.name, to=target.name, tick=room.match.tick)
                if is_followed:
                    await self._await_claim(room.name)
        finally:
            del self._me.offers[offer]
            room.prepare(None)

    async def _await_answer(self, offer: str, target: Profile) -> None:
        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_S):
                while (answer := self._latest(target).answers.get(offer)) is None:
                    await self._survey.next()
        except TimeoutError:
            raise HandoffError("it did not answer") from None
        if answer:
            raise HandoffError(answer)

    async def _await_sign_of_life(self, target: Profile) -> None:
        before = self._survey.record_of(target.id)
        while not self._latest(target).draining:
            if self._survey.record_of(target.id) != before:
                return
            await self._survey.next()
        raise HandoffError("it is draining")

    async def _await_claim(self, name: str) -> None:
        """A busy target gets its rooms more slowly, so that they do not queue there, paused."""
        with suppress(TimeoutError, UserError):
            async with asyncio.timeout(CLAIM_TIMEOUT_S):
                while stored := await self._custody.store.read((ROOMS, name)):
                    if Deed.from_bytes(stored.value).owner:
                        return
                    await asyncio.sleep(0.02)

    def _latest(self, target: Profile) -> Profile:
        if (profile := self._survey.alive.get(target.id)) is None:
            raise HandoffError("it went silent")
        return profile

    async def drain(self) -> dict[str, str]:
        """Move rooms while the host is draining. Returns why each of the others stayed."""
        await self._survey.next()  # A replacement may have started just now.
        stayed: dict[str, str] = {}

        async def move(held: Held) -> None:
            try:
                await self.move(held, only_if=lambda: self._me.draining)
            except HandoffError as error:
                stayed[held.room.name] = str(error)

        # Rooms that were being opened or adopted when the drain began are caught by another round.
        while rest := [held for name, held in self._custody.rooms.items() if name not in stayed]:
            gap_s = min(DRAIN_S / len(rest), 1 / MOVES_PER_S_MIN)
            async with asyncio.TaskGroup() as moves:
                for held in rest:
                    if self._custody.holds(held) and held not in self._moving:
                        moves.create_task(move(held))
                        await asyncio.sleep(0)
                        if held in self._moving:  # With nowhere to go, it has failed by now.
                            await asyncio.sleep(gap_s)
                await asyncio.sleep(0.01)
        return {name: why for name, why in stayed.items() if name in self._custody.rooms}

    # The target.

    def consider_offers(self) -> None:
        """Call it after each look at the hosts."""
        offers = {
            offer: room
            for seen in self._survey.sightings.values()
            if seen.profile
            for offer, (target, room) in seen.profile.offers.items()
            if target == self._me.id
        }
        for offer in self._considered - offers.keys():
            self._me.answers.pop(offer, None)
            self._recovery.scan_soon()  # A room without players has nobody to knock for it.
        for offer in offers.keys() - self._considered:
            self._spawn(self._answer(offer, offers[offer]))
        self._considered = set(offers)

    async def _answer(self, offer: str, name: str) -> None:
        try:
            if (stored := await self._custody.store.read((ROOMS, name))) is None:
                raise HandoffError("the room is not in the store")
            await self._recovery.load(name, Deed.from_bytes(stored.value))
            promised = sum(not answer for answer in self._me.answers.values())
            if self._me.draining:
                raise HandoffError("it is draining")
            if self._me.full or len(self._custody.rooms) + promised >= self._max_rooms:
                raise HandoffError("it is at capacity")
            answer = ""
        except UserError as error:
            answer = str(error)
        if offer in self._considered:
            self._me.answers[offer] = answer
