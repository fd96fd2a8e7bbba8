"""For how long each reason kept a director from spawning."""

import re
from collections import Counter
from typing import NamedTuple

from hordehost_director.core.timeline import Decision
from hordehost_director.match import Match

HELD, WAITING = "held", "waiting"
_BLOCKS = {"hold": HELD, "retry": HELD, "wait": WAITING, "save": WAITING}
_RELEASES = (
    *("spawn", "purchase", "formation", "mob", "special", "wanderer"),
    *("cancel", "enter", "phase", "start_wave"),
)
_TIMETABLE = frozenset(("delay", "restart_delay", "until_tick", "mob_tick"))
"""A wait with one of these inputs is a pause that the designer set, and no obstacle."""
_PACING = (
    "no roll has come in under its zone's rate",
    "the party has a respite",
    "this phase spawns nothing",
    "this peak has had its formation",
)
"""Nor are these."""


class Block(NamedTuple):
    director: str
    sort: str
    """`held` if an enemy was due and could not spawn, `waiting` if the director ordered none."""
    reason: str


class _OpenBlock(NamedTuple):
    block: Block
    since_tick: int
    of_order: bool
    """It ends with a spawn. One of the director's own ends with its next order."""


class Blocks:
    """Directors repeat some reasons and give others once, so it measures time and not counts."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._current: dict[str, _OpenBlock] = {}
        self._ticks = Counter[Block]()

    def on_spawn(self, director: str) -> None:
        if (open_block := self._current.get(director)) and open_block.of_order:
            self._end(director)

    def on_decision(self, decision: Decision) -> None:
        """Call it after the same tick's `on_spawn`."""
        sort = _BLOCKS.get(decision.action)
        if sort and _TIMETABLE.isdisjoint(decision.inputs) and decision.reason not in _PACING:
            # Without its figures, one cause is one row.
            reason = re.sub(r"\b\d+(\.\d+)?\b", "N", decision.reason)
            of_order = sort == HELD and "kind" in decision.inputs
            self._begin(Block(decision.director, sort, reason), of_order)
        elif sort or decision.action in _RELEASES:
            self._end(decision.director)

    def review(self) -> None:
        """Catch what leaves no decision, as when a pattern finds no place and just tries again."""
        for name, director in self._match.directors.items():
            state = director.spawner.state
            if not director.running:
                self._end(name)
            elif not state.pending:
                self.on_spawn(name)
            elif state.pending[0].due_tick < self._match.tick and name not in self._current:
                self._begin(Block(name, HELD, state.held or "no place was found"), of_order=True)

    def _begin(self, block: Block, of_order: bool) -> None:
        self._end(block.director)
        self._current[block.director] = _OpenBlock(block, self._match.tick, of_order)

    def _end(self, director: str) -> None:
        if open_block := self._current.pop(director, None):
            self._ticks[open_block.block] += self._match.tick - open_block.since_tick

    def end_all(self) -> None:
        for director in list(self._current):
            self._end(director)

    def seconds(self) -> dict[Block, float]:
        self.end_all()
        rate = self._match.timeline.tick_rate
        return {block: ticks / rate for block, ticks in self._ticks.items() if ticks}
