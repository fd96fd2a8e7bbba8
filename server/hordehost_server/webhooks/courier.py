"""Delivers a host's letters, and those that hosts now gone have left behind."""

import asyncio
import random
from contextlib import suppress

import structlog

from hordehost_server.cluster.custody import Custody
from hordehost_server.cluster.records import HOSTS, MAILBAGS, letter_shelf
from hordehost_server.cluster.survey import Survey
from hordehost_server.store import Key, StoreError
from hordehost_server.tally import TALLY
from hordehost_server.webhooks.endpoint import Endpoint, Failure
from hordehost_server.webhooks.mailbags import Mailbags, Parcel

AT_ONCE = 16
FIRST_RETRY_S, RETRY_MAX_S = 1.0, 600.0
GIVE_UP_S = 3 * 24 * 3600
RESCAN_S = 30.0
ERASE_AT_ONCE = 256

log = structlog.get_logger()


class Courier:
    def __init__(self, custody: Custody, survey: Survey, endpoint: Endpoint | None) -> None:
        self._custody, self._survey, self._endpoint = custody, survey, endpoint
        self._me, self._loop = custody.profile.id, asyncio.get_running_loop()
        self._mailbags = Mailbags(self._me)
        custody.mailbags = self._mailbags if endpoint else None
        self._done: list[Key] = []
        """Letters that are finished with, and still in the store."""
        self._failing: str | None = None

    @property
    def pending(self) -> int:
        return len(self._mailbags.parcels)

    async def run(self) -> None:
        if endpoint := self._endpoint:
            try:
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._keep_house())
                    for _ in range(AT_ONCE):
                        tasks.create_task(self._deliver(endpoint))
            finally:
                await endpoint.close()

    async def finish(self, patience_s: float) -> None:
        """Let the attempts that are due end. The rest stay in the store for another host."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._mailbags.due.join(), patience_s)
        await self._erase()

    async def _deliver(self, endpoint: Endpoint) -> None:
        due = self._mailbags.due
        while True:
            parcel = await due.get()
            if failure := await endpoint.post(parcel.id, parcel.body):
                self._fail(parcel, failure)
            else:
                self._finish(parcel, "delivered")
                if self._failing:
                    log.info("webhooks are delivered again", waiting=self.pending)
                self._failing = None
            due.task_done()

    def _fail(self, parcel: Parcel, failure: Failure) -> None:
        TALLY.webhooks["failed"] += 1
        if failure.reason != self._failing:
            self._failing = failure.reason
            log.warning("webhook failed", id=parcel.id, reason=failure.reason, waiting=self.pending)
        if self._loop.time() - parcel.written_at > GIVE_UP_S:
            log.error("webhook given up", id=parcel.id, body=parcel.body.decode(errors="replace"))
            self._finish(parcel, "dropped")
            return
        backoff_s = min(FIRST_RETRY_S * 2**parcel.attempts, RETRY_MAX_S) * random.uniform(0.5, 1.0)
        wait_s = max(backoff_s, min(failure.retry_after_s, RETRY_MAX_S))
        parcel.attempts = min(parcel.attempts + 1, 32)
        self._loop.call_later(wait_s, self._mailbags.due.put_nowait, parcel)

    def _finish(self, parcel: Parcel, how: str) -> None:
        TALLY.webhooks[how] += 1
        self._mailbags.remove(parcel)
        self._done.append(parcel.key)

    async def _keep_house(self) -> None:
        hosts: set[str] = set()
        scan_at = 0.0
        while True:
            await self._survey.next(eager=False)
            await self._erase()
            if hosts != self._survey.sightings.keys() or self._loop.time() >= scan_at:
                hosts, scan_at = set(self._survey.sightings), self._loop.time() + RESCAN_S
                try:
                    await self._review_bags()
                except StoreError:
                    scan_at = 0.0

    async def _erase(self) -> None:
        while self._done:
            keys, self._done = self._done[:ERASE_AT_ONCE], self._done[ERASE_AT_ONCE:]
            while not await self._custody.write(dict.fromkeys(keys)):
                pass

    async def _review_bags(self) -> None:
        """Adopt those of hosts that are gone, and throw away the empty."""
        mailbags = self._mailbags
        for bag, stored in (await self._custody.store.read_shelf(MAILBAGS)).items():
            if bag == mailbags.open_bag or not await self._claim(bag, stored.value.decode()):
                continue
            if bag not in mailbags.counts:
                await self._unpack(bag)
            if not mailbags.counts[bag]:
                await self._erase()
                await self._custody.write({(MAILBAGS, bag): None})
                del mailbags.counts[bag]

    async def _claim(self, bag: str, holder: str) -> bool:
        if holder == self._me or holder in self._survey.sightings:
            return holder == self._me
        # Without its record the holder is fenced off, so the bag's letters are final.
        expect = {(MAILBAGS, bag): holder.encode(), (HOSTS, holder): None}
        return await self._custody.write({(MAILBAGS, bag): self._me.encode()}, expect)

    async def _unpack(self, bag: str) -> None:
        await asyncio.sleep(0.01)  # There may be many, and the rooms must tick in between.
        letters, now = await self._custody.store.read_shelf(letter_shelf(bag)), self._loop.time()
        oldest_first = sorted(letters.items(), key=lambda letter: -letter[1].age_s)
        self._mailbags.add(Parcel(bag, name, it.value, now - it.age_s) for name, it in oldest_first)
