"""The host's side of the sync check."""

from hordehost_director.scenario.room import Sync
from hordehost_protocol.messages import Digest, DigestReply, Verdict
from hordehost_protocol.replication.sync import Problem, Truth, differences
from hordehost_protocol.wire.units import Names
from hordehost_server.replication.subscriber import Subscriber

DIGESTS_KEPT = 4


class Digests:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._recent: dict[int, tuple[Truth, int, set[int]]] = {}
        """By tick: the room as it was, its checksum, and the seats that have replied."""

    def issue(self, tick: int, truth: Truth) -> Digest:
        digest = Digest(tick, truth.checksum())
        self._recent[tick] = truth, digest.checksum, set()
        if len(self._recent) > DIGESTS_KEPT:
            del self._recent[next(iter(self._recent))]
        return digest

    def check(
        self, subscriber: Subscriber, reply: DigestReply, sync: Sync, grace_ticks: int
    ) -> list[Problem]:
        """Queue a verdict, and a snapshot if one is needed. Returns the problems that are new."""
        seat, checker = subscriber.record.seat, subscriber.record.sync
        if reply.tick not in self._recent or seat in self._recent[reply.tick][2]:
            return []
        for tick, (*_, replied) in self._recent.items():
            if tick <= reply.tick:
                replied.add(seat)
        found = self._differences(reply, sync)
        if subscriber.has_sync_report and not found and not checker.suspects:
            subscriber.outbox.append(Verdict(reply.tick))
            return []
        new = checker.update(found, reply.tick, grace_ticks)
        subscriber.outbox.append(Verdict(reply.tick, checker.report.to_wire()))
        subscriber.has_sync_report = True
        subscriber.needs_snapshot |= not checker.report.ok
        return new

    def _differences(self, reply: DigestReply, sync: Sync) -> list[Problem]:
        truth, checksum, _ = self._recent[reply.tick]
        found = []
        if reply.view is not None:
            found = list(differences(truth, reply.view, self._names, sync.tolerance, sync.grace))
        if not found and reply.checksum not in (None, checksum):
            found = [Problem("drift", 0, "the replica's checksum is not the host's")]
        return found
