"""The host's side of the sync check."""

import structlog

from hordehost_director.match import Match
from hordehost_protocol.messages import Digest, DigestReply, Verdict
from hordehost_protocol.replication.sync import Problem, Truth, differences
from hordehost_server.logs import Throttle
from hordehost_server.room.guest import Guest
from hordehost_server.tally import TALLY

DIGESTS_KEPT = 4

log = structlog.get_logger()
_throttle = Throttle()


class Digests:
    def __init__(self, match: Match, room: str) -> None:
        self._match, self._room = match, room
        self._recent: dict[int, tuple[Truth, int]] = {}

    def issue(self) -> Digest:
        truth = self._match.truth()
        digest = Digest(self._match.tick, truth.checksum())
        self._recent[digest.tick] = truth, digest.checksum
        if len(self._recent) > DIGESTS_KEPT:
            del self._recent[next(iter(self._recent))]
        return digest

    def judge(self, guest: Guest, reply: DigestReply) -> None:
        """Queue a verdict, and a repair if one is needed. Each digest is judged once."""
        if reply.tick not in self._recent or reply.tick <= guest.judged_tick:
            return
        guest.judged_tick = reply.tick
        judge = guest.record.judge
        found = self._differences(reply)
        if guest.knows_report and not found and not judge.suspects:
            guest.outbox.append(Verdict(reply.tick))
            return
        grace_ticks = self._match.timeline.ticks(self._match.sync.grace)
        new = judge.weigh(found, reply.tick, grace_ticks)
        TALLY.sync_problems.update(problem.kind for problem in new)
        if new and _throttle.allows("out of sync"):
            texts = [problem.text for problem in new[:3]]
            log.warning(
                "out of sync", room=self._room, seat=guest.seat, count=len(new), first=texts
            )
        guest.outbox.append(Verdict(reply.tick, judge.report.to_wire()))
        guest.knows_report = True
        guest.needs_snapshot |= not judge.report.ok

    def _differences(self, reply: DigestReply) -> list[Problem]:
        truth, checksum = self._recent[reply.tick]
        sync, names = self._match.sync, self._match.compiled.names
        found = []
        if reply.view is not None:
            found = list(differences(truth, reply.view, names, sync.tolerance, sync.grace))
        if not found and reply.checksum not in (None, checksum):
            found = [Problem("drift", 0, "the replica's checksum is not the host's")]
        return found
