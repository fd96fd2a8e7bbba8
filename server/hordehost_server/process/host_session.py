"""A host's life under one id. An eviction ends it, and the host begins another."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Paused, Redirect
from hordehost_server.cluster.admission import Admission
from hordehost_server.cluster.cleanup import clean_up
from hordehost_server.cluster.generated_maps import GeneratedMaps
from hordehost_server.cluster.handoff import Handoffs
from hordehost_server.cluster.library import upload
from hordehost_server.cluster.listings import Listings
from hordehost_server.cluster.matchmaking import Matchmaker
from hordehost_server.cluster.membership import CALM_INTERVAL_S, INTERVAL_S
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.cluster.records import succession
from hordehost_server.cluster.recovery import Recovery
from hordehost_server.cluster.resuming import Resumer
from hordehost_server.cluster.saves.storage import Saves
from hordehost_server.loop.commit import Committer
from hordehost_server.loop.idle_sleep import IdleSleep
from hordehost_server.loop.overload import OverloadGuard
from hordehost_server.loop.recorder import Recorder
from hordehost_server.loop.ticker import Ticker
from hordehost_server.loop.watchdog import CurrentRoom
from hordehost_server.process.closing import attach_to_close
from hordehost_server.room import codes
from hordehost_server.room.room import PARKED
from hordehost_server.store import StoreError
from hordehost_server.telemetry.logs import log
from hordehost_server.webhooks.endpoint import Endpoint
from hordehost_server.webhooks.outbox import WebhookOutbox
from hordehost_server.webhooks.sender import WebhookSender

FALLBACKS_MAX = 4
PAUSE_NOTICE_S = 0.4
REVIEW_S = 0.5
SAVES_AT_ONCE = 8
CLEAN_UP_S = 30.0
UNCLAIMED_S = 30.0
"""How long a room that the lobby opened waits for its first player."""
LAST_WEBHOOKS_S = 2.0


class HostSession:
    def __init__(
        self,
        node: ClusterNode,
        recorder: Recorder | None,
        current_room: CurrentRoom,
        idle_sleep: IdleSleep,
        endpoint: Endpoint | None,
    ) -> None:
        self.node, self.me, self.rooms, self.membership = node, node.me, node.rooms, node.membership
        self._settings, self._library, self._idle_sleep = node.settings, node.library, idle_sleep
        self._time, self.spawn = asyncio.get_running_loop().time, node.tasks.create_task
        self.outbox = outbox = WebhookOutbox(node.me.id)
        self._webhook_sender = WebhookSender(node, outbox, endpoint) if endpoint else None
        self._maps = GeneratedMaps(node, node.library.generate)
        posting = outbox if endpoint else None
        self.committer = Committer(node, posting, self._maps)
        self.ticker = Ticker(node, self.committer, current_room, idle_sleep)
        self.recovery = Recovery(node)
        self.handoffs = Handoffs(node, self.recovery)
        self.saves = Saves(node)
        self.admission = Admission(node, self.recovery, self.saves, self.ticker.hurry)
        self._overload = OverloadGuard(node, self.ticker, self.handoffs)
        self.listings = Listings(node)
        resumer = Resumer(node, self.admission, self.saves)
        self.matchmaker = Matchmaker(node, self.admission, self.listings, resumer)
        node.pacer.on_work = idle_sleep.stay_awake
        node.rooms.on_gained, node.rooms.on_lost = self._gained, self._lost
        if recorder:
            node.rooms.on_saved = recorder.save
        node.rooms.attach_to_close = partial(attach_to_close, self.saves, posting)
        if endpoint:
            pending = outbox.pending.values()
            node.writer.rewriters.insert(0, lambda: node.lease.write(outbox.changes(pending)))
        self._open: asyncio.Task[object] | None = None
        """It only waits. The task group cancels it in the moment that it takes no more tasks."""
        self._successors: list[tuple[str, bool, bool]] = []

    @property
    def is_open(self) -> bool:
        """Whether it is in the store, and its tasks are running."""
        return self._open is not None and not self._open.cancelling()

    async def run(self) -> None:
        """Until it is cancelled, or raises `Evicted` in an exception group."""
        try:
            async with self.node.tasks:
                await self._register()
                jobs = [self.ticker.run, self.recovery.run, self._overload.run]
                jobs += [self._webhook_sender.run] if self._webhook_sender else []
                jobs += self._watch_hosts, self._review, self._announce_pauses, self._clean_up
                for job in jobs:
                    self.spawn(job())
                self._open = self.spawn(asyncio.Event().wait())
                await asyncio.Future()
        finally:
            self.rooms.drop_all()

    async def _register(self) -> None:
        self._describe()
        self.node.lease.announce()
        await self.node.writer.write_always(upload(self._library.own.values()))
        with suppress(StoreError):
            await self.membership.refresh()

    def _gained(self, owned: OwnedRoom) -> None:
        self.ticker.add(owned)
        self._set_fallbacks(owned)
        self._count_rooms()
        self.admission.on_gained(owned.room.name)
        if owned.room.is_suspended:
            self.committer.save(owned)

    def _lost(self, owned: OwnedRoom) -> None:
        self.ticker.remove(owned)
        self._maps.forget(owned)
        self._count_rooms()

    def _count_rooms(self) -> None:
        me, settings = self.me, self._settings
        me.rooms = len(self.rooms)
        me.full = me.rooms >= settings.max_rooms or me.load >= settings.max_load

    def _describe(self) -> None:
        own = [compiled.hash for compiled in self._library.own.values()]
        in_play = (owned.ownership.scenario_hash for owned in self.rooms)
        self.me.scenario_hashes = sorted({*own, *in_play})
        self._count_rooms()

    def _set_fallbacks(self, owned: OwnedRoom) -> None:
        others = [host for host in self.membership.alive.values() if host.id != self.me.id]
        ranked = succession(owned.ownership, others)
        owned.room.set_fallbacks([host.url for host in ranked[:FALLBACKS_MAX]])

    async def _watch_hosts(self) -> None:
        while True:
            began = self._time()
            # A busy host's commits are signs of life enough.
            idle = began - self.node.lease.written_at > INTERVAL_S * 0.6
            if self.node.lease.announce() or idle:
                await self.node.renew()
            awaited = self.membership.is_awaited
            try:
                await self.membership.refresh()
                await self.recovery.evict_expired()
            except StoreError:
                self.node.lease.failed_at = self._time()
            self.handoffs.consider_offers()
            self._follow_successors()
            if prompt := awaited or self._is_needed_promptly():
                self._idle_sleep.stay_awake()
            interval_s = INTERVAL_S if prompt or idle else CALM_INTERVAL_S
            await asyncio.sleep(self._until_next_look(began + interval_s))

    def _is_needed_promptly(self) -> bool:
        """Rooms are moving, or may be about to."""
        me, half_lease_s = self.me, self._settings.lease / 2
        any_suspect = any(seen.age_s > half_lease_s for seen in self.membership.heartbeats.values())
        return bool(me.offers or me.answers or me.draining or any_suspect or self.recovery.is_busy)

    def _until_next_look(self, usual: float) -> float:
        """The usual interval, or less if a lease runs out before that."""
        left = (self._settings.lease - seen.age_s for seen in self.membership.heartbeats.values())
        usual_s = usual - self._time()
        return max(0.005, min([usual_s, *(left_s + 0.002 for left_s in left if left_s > 0)]))

    async def _review(self) -> None:
        """The tasks that need not be prompt."""
        cpu_s, then = time.thread_time(), self._time()
        unloadable: set[str] = set()
        while True:
            await asyncio.sleep(REVIEW_S)
            load = (time.thread_time() - cpu_s) / (self._time() - then)
            cpu_s, then = time.thread_time(), self._time()
            self.me.load = round(0.75 * self.me.load + 0.25 * min(load, 1.0), 2)
            self._describe()
            for owned in list(self.rooms):
                await self._close_if_abandoned(owned)
            await self._save_overdue()
            await self.listings.publish()
            await self._preload(unloadable)

    def _follow_successors(self) -> None:
        successors = sorted((h.id, h.full, h.draining) for h in self.membership.alive.values())
        if successors != self._successors:
            self._successors = successors
            for owned in self.rooms:
                self._set_fallbacks(owned)

    async def _close_if_abandoned(self, owned: OwnedRoom) -> None:
        if (room := owned.room).connected:
            return
        grace_s = room.scenario.players.reconnect_grace
        wait_s = grace_s if room.was_played else self._settings.parked_timeout
        if room.players and (room.empty_s < wait_s or not self.recovery.is_settled):
            return
        is_new = not room.was_played and room.empty_s < UNCLAIMED_S
        if room.seating.held or (is_new and room.name.startswith(codes.PREFIX)):
            return
        # A player whose hello arrives during the write finds no room on the next try.
        if await self.rooms.close(
            owned, Redirect(self.me.url), lambda: not (room.connected or room.seating.held)
        ):
            log.info("room closed", room=room.name, tick=room.match.tick)

    async def _save_overdue(self) -> None:
        names = self.node.journal.overdue()
        if any(name not in self.rooms.by_name for name in names):
            self.recovery.scan_soon()  # It was dropped after a fault, and nobody has asked for it.
        for start in range(0, len(names), SAVES_AT_ONCE):
            await self.node.pacer.wait()
            await self.rooms.save(names[start : start + SAVES_AT_ONCE])

    async def _preload(self, unloadable: set[str]) -> None:
        """Have the other hosts' maps ready for the day that one of them dies."""
        wanted = {key for host in self.membership.alive.values() for key in host.scenario_hashes}
        unloadable &= wanted
        for key in sorted(wanted - unloadable):
            try:
                await self._library.get(key)
            except StoreError:
                return
            except UserError as error:
                unloadable.add(key)
                log.warning("cannot load another host's scenario", reason=str(error))

    @property
    def paused_s(self) -> float:
        """For how long the store has kept a write waiting."""
        since = self.node.lease.waiting_since
        return 0.0 if since is None else self._time() - since

    @property
    def is_paused(self) -> bool:
        return self.paused_s > PAUSE_NOTICE_S / 2

    async def _announce_pauses(self) -> None:
        while True:
            await asyncio.sleep(PAUSE_NOTICE_S)
            is_paused = self.is_paused
            for owned in self.rooms:
                if is_paused:
                    owned.room.send_now(Paused("the host cannot reach its store"))
                elif owned.room.watching and owned.room.is_parked:
                    owned.room.send_now(Paused(PARKED))
                elif notice := owned.room.gathering_notice():
                    owned.room.send_now(notice)

    async def _clean_up(self) -> None:
        while True:
            await asyncio.sleep(CLEAN_UP_S)
            if self.recovery.is_settled:
                with suppress(StoreError):
                    await clean_up(self.node, self.recovery.refusals)
                    await self.saves.remove_expired()

    async def retire(self) -> None:
        """Hand off the rooms that another host will take, and park the rest."""
        self.me.draining = True
        moves = self.spawn(self.handoffs.drain())
        await asyncio.wait([moves], timeout=self._settings.drain_timeout)
        while owned := next(iter(self.rooms), None):
            if await self.rooms.release(owned, None):
                log.info("room parked", room=owned.room.name, tick=owned.room.match.tick)
        if self._webhook_sender:
            with suppress(StoreError):
                await self._webhook_sender.finish(LAST_WEBHOOKS_S)
        await self.node.resign()
