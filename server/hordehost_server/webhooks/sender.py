"""Delivers a host's webhooks, and those that hosts now gone have left behind."""

import asyncio
import random
from contextlib import suppress

from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.records import HOSTS, WEBHOOK_BATCHES, webhook_collection
from hordehost_server.store import Key, StoreError
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log
from hordehost_server.webhooks.endpoint import Endpoint, Failure
from hordehost_server.webhooks.outbox import PendingWebhook, WebhookOutbox
from hordehost_server.webhooks.payloads import carried_by

AT_ONCE = 16
FIRST_RETRY_S, RETRY_MAX_S = 1.0, 600.0
GIVE_UP_S = 3 * 24 * 3600
RESCAN_S = 30.0
ERASE_AT_ONCE = 256


class WebhookSender:
    def __init__(self, node: ClusterNode, outbox: WebhookOutbox, endpoint: Endpoint) -> None:
        self._node, self._outbox, self._endpoint = node, outbox, endpoint
        self._membership, self._me = node.membership, node.me.id
        self._loop = asyncio.get_running_loop()
        self._done: list[Key] = []
        """What is finished with and still in the store: webhooks, and saves that they carried."""
        self._failing: str | None = None

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._maintain())
                for _ in range(AT_ONCE):
                    tasks.create_task(self._deliver())
        finally:
            await self._endpoint.close()

    async def finish(self, timeout_s: float) -> None:
        """Let the attempts that are due end. The rest stay in the store for another host."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                await self._outbox.due.join()
        await self._erase()

    async def _deliver(self) -> None:
        due = self._outbox.due
        while True:
            webhook = await due.get()
            if failure := await self._endpoint.post(webhook.id, webhook.body):
                self._fail(webhook, failure)
            else:
                self._finish(webhook, "delivered")
                self._done += carried_by(webhook.body)
                if self._failing:
                    log.info("webhooks are delivered again", waiting=len(self._outbox.pending))
                self._failing = None
            due.task_done()

    def _fail(self, webhook: PendingWebhook, failure: Failure) -> None:
        COUNTERS.webhooks["failed"] += 1
        if failure.reason != self._failing:
            self._failing = failure.reason
            waiting = len(self._outbox.pending)
            log.warning("webhook failed", id=webhook.id, reason=failure.reason, waiting=waiting)
        if self._loop.time() - webhook.taken_at > GIVE_UP_S:
            log.error("webhook given up", id=webhook.id, body=webhook.body.decode(errors="replace"))
            self._finish(webhook, "dropped")
            return
        backoff_s = min(FIRST_RETRY_S * 2**webhook.attempts, RETRY_MAX_S) * random.uniform(0.5, 1.0)
        wait_s = max(backoff_s, min(failure.retry_after_s, RETRY_MAX_S))
        webhook.attempts = min(webhook.attempts + 1, 32)
        self._loop.call_later(wait_s, self._outbox.due.put_nowait, webhook)

    def _finish(self, webhook: PendingWebhook, how: str) -> None:
        COUNTERS.webhooks[how] += 1
        self._outbox.remove(webhook)
        self._done.append(webhook.key)

    async def _maintain(self) -> None:
        hosts: set[str] = set()
        scan_at = 0.0
        while True:
            await self._membership.next(eager=False)
            await self._erase()
            if hosts != self._membership.heartbeats.keys() or self._loop.time() >= scan_at:
                hosts, scan_at = set(self._membership.heartbeats), self._loop.time() + RESCAN_S
                try:
                    await self._adopt_batches()
                except StoreError:
                    scan_at = 0.0

    async def _erase(self) -> None:
        while self._done:
            keys, self._done = self._done[:ERASE_AT_ONCE], self._done[ERASE_AT_ONCE:]
            await self._node.writer.write_always(dict.fromkeys(keys))

    async def _adopt_batches(self) -> None:
        """Adopt those of hosts that are gone, and throw away the empty."""
        outbox, batches = self._outbox, await self._node.store.read_collection(WEBHOOK_BATCHES)
        for batch, stored in batches.items():
            if batch == outbox.open_batch or not await self._claim(batch, stored.value.decode()):
                continue
            if batch not in outbox.counts:
                await self._load_batch(batch)
            if not outbox.counts[batch]:
                await self._erase()
                await self._node.writer.write({(WEBHOOK_BATCHES, batch): None})
                del outbox.counts[batch]

    async def _claim(self, batch: str, holder: str) -> bool:
        if holder == self._me or holder in self._membership.heartbeats:
            return holder == self._me
        # Without its record the holder is fenced off, so the batch's webhooks are final.
        expect = {(WEBHOOK_BATCHES, batch): holder.encode(), (HOSTS, holder): None}
        return await self._node.writer.write({(WEBHOOK_BATCHES, batch): self._me.encode()}, expect)

    async def _load_batch(self, batch: str) -> None:
        await asyncio.sleep(0.01)  # There may be many, and the rooms must tick in between.
        webhooks = await self._node.store.read_collection(webhook_collection(batch))
        now = self._loop.time()
        oldest_first = sorted(webhooks.items(), key=lambda webhook: -webhook[1].age_s)
        self._outbox.add(PendingWebhook(batch, name, it.value, now) for name, it in oldest_first)
