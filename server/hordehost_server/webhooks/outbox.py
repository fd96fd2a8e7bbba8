"""The webhooks that a host has yet to deliver. It works out what to write, and never reads.

A host puts its webhooks in batches of its own. They belong to no room, so they outlast theirs.
"""

import asyncio
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from hordehost_server.cluster.records import WEBHOOK_BATCHES, webhook_collection
from hordehost_server.cluster.writer import Attachment
from hordehost_server.store import Changes, Key
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log
from hordehost_server.webhooks.payloads import Webhook

BYTES_MAX = 32 * 1024 * 1024
DISPATCH_SHARE = 0.25
"""A game's dispatches are taken only up to this much of that, so they never crowd results out."""
BATCH_BYTES = 512 * 1024
"""A batch is read whole when it is adopted, which must not take long enough to delay a tick."""
LEAST_BYTES = 1024
"""A shorter webhook counts as this long, which bounds their number."""


@dataclass(eq=False)
class PendingWebhook:
    """A webhook as it is kept."""

    batch: str
    id: str
    body: bytes
    taken_at: float
    """When this host wrote or adopted it. The store's own clock may have stepped since."""
    attempts: int = 0

    @property
    def key(self) -> Key:
        return webhook_collection(self.batch), self.id

    @property
    def size_bytes(self) -> int:
        return max(len(self.body), LEAST_BYTES)


class WebhookOutbox:
    def __init__(self, host_id: str) -> None:
        self._host_id, self._time = host_id, asyncio.get_running_loop().time
        self.pending: dict[Key, PendingWebhook] = {}
        """All that are committed and not yet delivered."""
        self.due: asyncio.Queue[PendingWebhook] = asyncio.Queue()
        self.counts: Counter[str] = Counter()
        """By batch, for each batch whose webhooks are all in `pending`."""
        self.open_batch, self._open_bytes = secrets.token_hex(8), 0
        """The one that takes new webhooks."""
        self._bytes = 0
        self._is_dropping = False

    @property
    def spare_bytes(self) -> int:
        """How much more it can take without using what is kept for results."""
        return int(BYTES_MAX * DISPATCH_SHARE) - self._bytes

    def attach(self, webhooks: Iterable[Webhook]) -> Attachment:
        """For the write that stores what they tell of. Those that do not fit are dropped.

        Any earlier attachment must have been stored, or given up.
        """
        if self._open_bytes >= BATCH_BYTES:
            self.open_batch, self._open_bytes = secrets.token_hex(8), 0
        taken, total_bytes = [], self._bytes
        for webhook in webhooks:
            pending = PendingWebhook(self.open_batch, webhook.id, webhook.body, self._time())
            share = 1.0 if webhook.is_result else DISPATCH_SHARE
            if total_bytes + pending.size_bytes <= BYTES_MAX * share:
                taken.append(pending)
                total_bytes += pending.size_bytes
                self._open_bytes += pending.size_bytes
            else:
                self._drop(webhook)
        return Attachment(self.changes(taken), partial(self.add, taken))

    def _drop(self, webhook: Webhook) -> None:
        COUNTERS.webhooks["dropped"] += 1
        if webhook.is_result:  # The log is the last place from which it can be had.
            log.error("result dropped; too many webhooks wait", body=webhook.body.decode())
        elif not self._is_dropping:
            log.error("dispatches are being dropped; too many webhooks wait")
            self._is_dropping = True

    def changes(self, webhooks: Iterable[PendingWebhook]) -> Changes:
        """What puts them in the store."""
        changes: Changes = {}
        for pending in webhooks:
            changes[pending.key] = pending.body
            changes[WEBHOOK_BATCHES, pending.batch] = self._host_id.encode()
        return changes

    def add(self, webhooks: Iterable[PendingWebhook]) -> None:
        """Call it only once the store has them."""
        for pending in webhooks:
            if self.pending.setdefault(pending.key, pending) is pending:
                self._bytes += pending.size_bytes
                self.counts[pending.batch] += 1
                self.due.put_nowait(pending)

    def remove(self, pending: PendingWebhook) -> None:
        del self.pending[pending.key]
        self._bytes -= pending.size_bytes
        self.counts[pending.batch] -= 1
        self._is_dropping &= bool(self.pending)
