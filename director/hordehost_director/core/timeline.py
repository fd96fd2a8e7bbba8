"""A match's clock, and all that the current tick has produced."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hordehost_protocol.events import EVENTS, Event, Row
from hordehost_protocol.messages import Reply
from hordehost_protocol.stored import Persistent, Saved

NEVER = 2**31 - 1
THROTTLE_S = 0.2


class Decision(NamedTuple):
    """Something that a director did or chose not to do, and why."""

    tick: int
    director: str
    action: str
    reason: str
    inputs: dict[str, Any]


def ticks(seconds: float, tick_rate: int) -> int:
    """The nearest whole number of ticks."""
    return math.floor(seconds * tick_rate + 0.5 + 1e-9)


def period_ticks(seconds: float | str, tick_rate: int) -> int:
    """The same for a period, which is at least one tick. `never` is NEVER."""
    return NEVER if isinstance(seconds, str) else max(1, ticks(seconds, tick_rate))


class Timeline(Persistent):
    tick: Saved[int]

    def __init__(self, tick_rate: int) -> None:
        self.tick_rate = tick_rate
        self.throttle_ticks = self.ticks_at_least(THROTTLE_S)
        self.tick = 0
        self.events: list[Row] = []
        self.replies: list[tuple[int, Reply]] = []
        self.decisions: list[Decision] = []
        self.notices: list[tuple[int, str, Any]] = []
        """For one player alone: a seat, a name and JSON data."""
        self.dispatches: list[tuple[str, dict[str, Any]]] = []
        """For the studio's backend: a name and JSON data."""
        self.faults: list[str] = []
        """For the log: the tracebacks of messages that were undone."""

    def begin_tick(self) -> None:
        self.tick += 1
        self.events, self.replies, self.decisions = [], [], []
        self.notices, self.dispatches, self.faults = [], [], []

    def emit(self, event: Event) -> None:
        self.events.append(EVENTS.row(event))

    def ticks(self, seconds: float) -> int:
        return ticks(seconds, self.tick_rate)

    def period_ticks(self, seconds: float) -> int:
        return period_ticks(seconds, self.tick_rate)

    def ticks_at_least(self, seconds: float) -> int:
        return math.ceil(seconds * self.tick_rate - 1e-9)

    def hundredths(self, ticks: int) -> int:
        """A number of ticks in the hundredths of a second that events carry."""
        return round(ticks * 100 / self.tick_rate)


@dataclass(slots=True)
class ThrottledEvent:
    """A status that clients are told of when it changes, at most five times a second.

    Its owner sets `dirty` when it may have changed, and calls `publish` from `next_tick` on.
    """

    dirty: bool = True
    next_tick: int = 0
    row: list[Any] = field(default_factory=list)
    """The event as it was last sent."""

    def publish(self, timeline: Timeline, status: Event) -> None:
        self.dirty = False
        if (row := [EVENTS.by_type[type(status)].code, *status]) != self.row:
            self.row, self.next_tick = row, timeline.tick + timeline.throttle_ticks
            timeline.events.append(row)
