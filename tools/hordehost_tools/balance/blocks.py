"""For how long each reason kept a director from spawning."""

import re
from collections import Counter
from typing import NamedTuple

from hordehost_director.match import Match
from hordehost_director.timeline import Decision

HELD, WAITING = "held", "waiting"
_BLOCKS = {"hold": HELD, "retry": HELD, "wait": WAITING, "save": WAITING}
_RELEASES = ("purchase", "cancel", "enter", "phase", "start_wave")
_TIMETABLE = frozenset(("delay", "restart_delay", "until_tick", "mob_tick"))
"""A wait with one of these inputs is a pause that the designer set, and no obstacle."""


class Block(NamedTuple):
    director: str
    sort: str
    """`held` if an enemy was due and could not spawn, `waiting` if the director ordered none."""
    reason: str


class Blocks:
    """Directors repeat some reasons and give others once, so it measures time and not counts."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._current: dict[str, tuple[Block, int]] = {}
        self._ticks = Counter[Block]()

    def on_decision(self, decision: Decision) -> None:
        if (sort := _BLOCKS.get(decision.action)) and _TIMETABLE.isdisjoint(decision.inputs):
            # Without its figures, one cause is one row.
            reason = re.sub(r"\b\d+(\.\d+)?\b", "N", decision.reason)
            self._begin(Block(decision.director, sort, reason))
        elif sort or decision.action in _RELEASES:
            self.end(decision.director)

    def look_for_overdue_orders(self) -> None:
        """A pattern that finds no place just tries again, and records no decision."""
        for name, director in self._match.directors.items():
            pending = director.spawner.tally.pending
            if pending and pending[0].due_tick < self._match.tick and name not in self._current:
                self._begin(Block(name, HELD, "no place was found"))

    def _begin(self, block: Block) -> None:
        self.end(block.director)
        self._current[block.director] = block, self._match.tick

    def end(self, director: str) -> None:
        if current := self._current.pop(director, None):
            block, since_tick = current
            self._ticks[block] += self._match.tick - since_tick

    def seconds(self) -> dict[Block, float]:
        for director in list(self._current):
            self.end(director)
        rate = self._match.timeline.tick_rate
        return {block: ticks / rate for block, ticks in self._ticks.items() if ticks}
