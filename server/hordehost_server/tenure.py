"""One stretch of a host's life under one id. An eviction ends it, and the host begins another."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import structlog

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Paused, Redirect
from hordehost_server.cluster import survey as surveys
from hordehost_server.cluster.admission import Admission
from hordehost_server.cluster.custody import Custody, Held
from hordehost_server.cluster.handoff import Handoffs
from hordehost_server.cluster.housekeeping import tidy
from hordehost_server.cluster.lease import Lease
from hordehost_server.cluster.library import Library, upload
from hordehost_server.cluster.listings import Listings
from hordehost_server.cluster.matchmaking import Matchmaker
from hordehost_server.cluster.records import Profile, succession
from hordehost_server.cluster.recovery import Recovery
from hordehost_server.cluster.survey import Survey
from hordehost_server.dozer import Dozer
from hordehost_server.recording import Recorder
from hordehost_server.room import codes
from hordehost_server.room.room import PARKED
from hordehost_server.settings import HostSettings
from hordehost_server.store import Store, StoreError
from hordehost_server.ticker import Ticker
from hordehost_server.watchdog import Stepping
from hordehost_server.webhooks.courier import Courier
from hordehost_server.webhooks.endpoint import Endpoint

FALLBACKS_MAX = 4
PAUSE_NOTICE_S = 0.4
REVIEW_S = 0.5
TIDY_S = 30.0
UNCLAIMED_S = 30.0
"""How long a room that the lobby opened waits for its first player."""
LAST_WEBHOOKS_S = 2.0

log = structlog.get_logger()


class Tenure:
    def __init__(
        self,
        settings: HostSettings,
        store: Store,
        profile: Profile,
        library: Library,
        recorder: Recorder | None,
        stepping: Stepping,
        dozer: Dozer,
        endpoint: Endpoint | None,
    ) -> None:
        self._settings, self._library, self.profile = settings, library, profile
        self._time = asyncio.get_running_loop().time
        self._tasks = asyncio.TaskGroup()
        self.lease = Lease(store, profile)
        self.survey = survey = Survey(store, settings.lease)
        self.custody = custody = Custody(self.lease, library, recorder)
        self.ticker = Ticker(custody, stepping, dozer)
        self._dozer = dozer
        limit = settings.max_rooms
        self.recovery = recovery = Recovery(custody, survey, settings.lease, limit)
        self.handoffs = Handoffs(custody, survey, recovery, limit, self.spawn)
        self.admission = Admission(custody, survey, recovery, limit, self.spawn, self.ticker.hurry)
        self.listings = Listings(custody, survey)
        self.matchmaker = Matchmaker(custody, survey, self.admission, self.listings)
        self.courier = Courier(custody, survey, endpoint)
        custody.on_gained, custody.on_lost = self._gained, self._lost
        self.is_open = False
        """Whether it is in the store, and its tasks are running."""
        self._successors: list[tuple[str, bool, bool]] = []

    def spawn(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        """Run something that ends with the tenure. Only such a task may write to the store."""
        return self._tasks.create_task(work)

    async def run(self) -> None:
        """Until it is cancelled, or raises `Evicted` in an exception group."""
        try:
            async with self._tasks:
                try:
                    await self._enrol()
                    self.spawn(self.ticker.run())
                    self.spawn(self.recovery.run())
                    for chore in (
                        self.courier.run,
                        self._watch_hosts,
                        self._review,
                        self._tell_of_pauses,
                        self._tidy,
                    ):
                        self.spawn(chore())
                    self.is_open = True
                    await asyncio.Future()
                finally:
                    self.is_open = False
        finally:
            self.custody.drop_all()

    async def _enrol(self) -> None:
        self._describe()
        self.lease.announce()
        while not await self.custody.write(upload(self._library.own.values())):
            pass
        with suppress(StoreError):
            await self.survey.refresh()

    def _gained(self, held: Held) -> None:
        self.ticker.add(held)
        self._name_fallbacks(held)
        self._count_rooms()
        self.admission.on_gained(held.room.name)

    def _lost(self, held: Held) -> None:
        self.ticker.remove(held)
        self._count_rooms()

    def _count_rooms(self) -> None:
        me, settings = self.profile, self._settings
        me.rooms = len(self.custody.rooms)
        me.full = me.rooms >= settings.max_rooms or me.load >= settings.max_load

    def _describe(self) -> None:
        own = [stage.hash for stage in self._library.own.values()]
        in_play = (held.deed.stage for held in self.custody.rooms.values())
        self.profile.stages = sorted({*own, *in_play})
        self._count_rooms()

    def _name_fallbacks(self, held: Held) -> None:
        others = [host for host in self.survey.alive.values() if host.id != self.profile.id]
        ranked = succession(held.deed, others)
        held.room.set_fallbacks([host.url for host in ranked[:FALLBACKS_MAX]])

    async def _watch_hosts(self) -> None:
        while True:
            began = self._time()
            # A busy host's commits are signs of life enough.
            idle = began - self.lease.written_at > surveys.INTERVAL_S * 0.6
            if self.lease.announce() or idle:
                await self.custody.beat()
            awaited = self.survey.is_awaited
            try:
                await self.survey.refresh()
                await self.recovery.evict_the_silent()
            except StoreError:
                self.lease.troubled_at = self._time()
            self.handoffs.consider_offers()
            self._follow_successors()
            if prompt := awaited or self._is_needed_promptly():
                self._dozer.stay_alert()
            interval_s = surveys.INTERVAL_S if prompt or idle else surveys.CALM_INTERVAL_S
            await asyncio.sleep(self._until_next_look(began + interval_s))

    def _is_needed_promptly(self) -> bool:
        """Rooms are moving, or may be about to."""
        me, half_lease_s = self.profile, self._settings.lease / 2
        fading = any(seen.age_s > half_lease_s for seen in self.survey.sightings.values())
        return bool(me.offers or me.answers or me.draining or fading or self.recovery.is_busy)

    def _until_next_look(self, usual: float) -> float:
        """The usual interval, or less if a lease runs out before that."""
        left = (self._settings.lease - seen.age_s for seen in self.survey.sightings.values())
        usual_s = usual - self._time()
        return max(0.005, min([usual_s, *(left_s + 0.002 for left_s in left if left_s > 0)]))

    async def _review(self) -> None:
        """The chores that need not be prompt."""
        cpu_s, then = time.thread_time(), self._time()
        unloadable: set[str] = set()
        while True:
            await asyncio.sleep(REVIEW_S)
            load = (time.thread_time() - cpu_s) / (self._time() - then)
            cpu_s, then = time.thread_time(), self._time()
            self.profile.load = round(0.75 * self.profile.load + 0.25 * min(load, 1.0), 2)
            self._describe()
            for held in list(self.custody.rooms.values()):
                await self._close_if_abandoned(held)
            await self.listings.publish()
            await self._preload(unloadable)

    def _follow_successors(self) -> None:
        successors = [(host.id, host.full, host.draining) for host in self.survey.alive.values()]
        if sorted(successors) != self._successors:
            self._successors = sorted(successors)
            for held in self.custody.rooms.values():
                self._name_fallbacks(held)

    async def _close_if_abandoned(self, held: Held) -> None:
        room, now = held.room, self._time()
        if room.connected:
            held.attended_at = now
            return
        if held.attended_at is None:
            deadline = held.since + self._settings.parked_timeout
        else:
            deadline = (
                held.attended_at + REVIEW_S + room.match.compiled.scenario.players.reconnect_grace
            )
        if room.guests and (now < deadline or not self.recovery.is_settled):
            return
        is_new = held.attended_at is None and now < held.since + UNCLAIMED_S
        if room.seating.held or (is_new and room.name.startswith(codes.PREFIX)):
            return
        # A player whose hello arrives during the write finds no room on the next try.
        if await self.custody.close(
            held, Redirect(self.profile.url), lambda: not (room.connected or room.seating.held)
        ):
            log.info("room closed", room=room.name, tick=room.match.tick)

    async def _preload(self, unloadable: set[str]) -> None:
        """Have the other hosts' maps ready for the day that one of them dies."""
        wanted = {stage for host in self.survey.alive.values() for stage in host.stages}
        unloadable &= wanted
        for stage in sorted(wanted - unloadable):
            try:
                await self._library.get(stage)
            except StoreError:
                return
            except UserError as error:
                unloadable.add(stage)
                log.warning("cannot load another host's scenario", reason=str(error))

    @property
    def is_paused(self) -> bool:
        since = self.lease.waiting_since
        return since is not None and self._time() - since > PAUSE_NOTICE_S / 2

    async def _tell_of_pauses(self) -> None:
        while True:
            await asyncio.sleep(PAUSE_NOTICE_S)
            is_paused = self.is_paused
            for held in self.custody.rooms.values():
                if is_paused:
                    held.room.tell_now(Paused("the host cannot reach its store"))
                elif held.room.watching and held.room.is_parked:
                    held.room.tell_now(Paused(PARKED))

    async def _tidy(self) -> None:
        while True:
            await asyncio.sleep(TIDY_S)
            if self.recovery.is_settled:
                with suppress(StoreError):
                    await tidy(self.custody)

    async def retire(self) -> None:
        """Hand off the rooms that another host will take, and park the rest."""
        self.profile.draining = True
        moves = self.spawn(self.handoffs.drain())
        await asyncio.wait([moves], timeout=self._settings.drain_timeout)
        while self.custody.rooms:
            held = next(iter(self.custody.rooms.values()))
            if await self.custody.release(held, None):
                log.info("room parked", room=held.room.name, tick=held.room.match.tick)
        with suppress(StoreError):
            await self.courier.finish(LAST_WEBHOOKS_S)
        await self.custody.resign()
