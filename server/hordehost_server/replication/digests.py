"""The host's side of one client's sync check."""

from hordehost_director.scenario.room import Sync
from hordehost_protocol.messages import Digest, DigestReply, Verdict
from hordehost_protocol.replication.sync import Problem, SyncChecker, Truth, differences
from hordehost_protocol.wire.units import Names

DIGESTS_KEPT = 4


class Digests:
    __slots__ = ("_has_report", "_unanswered")

    def __init__(self) -> None:
        self._unanswered: dict[int, tuple[Truth, int]] = {}
        """By tick: the room as the client should have had it, and its checksum."""
        self._has_report = False

    def issue(self, tick: int, truth: Truth, checksum: int) -> Digest:
        self._unanswered[tick] = truth, checksum
        if len(self._unanswered) > DIGESTS_KEPT:
            del self._unanswered[next(iter(self._unanswered))]
        return Digest(tick, checksum)

    def check(
        self, checker: SyncChecker, reply: DigestReply, names: Names, sync: Sync, grace_ticks: int
    ) -> tuple[Verdict | None, list[Problem]]:
        """The verdict, unless the reply is to no digest, and the problems that are new."""
        if (issued := self._unanswered.get(reply.tick)) is None:
            return None, []
        self._unanswered = {at: each for at, each in self._unanswered.items() if at > reply.tick}
        (truth, checksum), found = issued, []
        if reply.view is not None:
            found = list(differences(truth, reply.view, names, sync.tolerance, sync.grace))
        if not found and reply.checksum not in (None, checksum):
            found = [Problem("drift", 0, "the replica's checksum is not the host's")]
        if self._has_report and not found and not checker.suspects:
            return Verdict(reply.tick), []
        new, self._has_report = checker.update(found, reply.tick, grace_ticks), True
        return Verdict(reply.tick, checker.report.to_wire()), new
