from typing import Any, NamedTuple

from hordehost_director.match import Match
from hordehost_director.timeline import Decision
from hordehost_protocol.events import Row
from hordehost_protocol.messages import Reply
from hordehost_protocol.wire.state import Table
from hordehost_world.jit import Array


class TickResult(NamedTuple):
    tick: int
    seq: int
    checksum: int
    events: list[Row]
    replies: list[tuple[int, Reply]]
    notices: list[tuple[int, str, Any]]
    dispatches: list[tuple[str, dict[str, Any]]]
    decisions: list[Decision]
    faults: list[str]
    table: Table
    acks: Array


def result_of(m: Match) -> TickResult:
    t = m.timeline
    return TickResult(
        t.tick,
        m.seq,
        m.checksum,
        t.events,
        t.replies,
        t.notices,
        t.dispatches,
        t.decisions,
        t.faults,
        m.world.table,
        m.world.acks,
    )
