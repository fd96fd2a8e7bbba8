"""What it means to win a scenario, and whether one match did."""

from typing import Any

from hordehost_director.directors.base import Director
from hordehost_director.match import Match
from hordehost_protocol.events import RoundChanged, StageChanged, TravelChanged

GOALS = {
    "round": "A win is a victory in the first round.",
    "finish": "A win is to outlast every spawner that can end, before the whole party is down.",
    "survive": "It has no end, so a win is to last the time without the whole party being down.",
}
WON, LOST, UNDECIDED = "won", "lost", "undecided"


def goal_of(match: Match) -> str:
    return "round" if match.round_manager else "finish" if _finite(match) else "survive"


def _finite(match: Match) -> list[Director[Any, Any]]:
    return [each for each in match.directors.values() if each.running and each.can_finish()]


class OutcomeTracker:
    """The first result stands, though play may go on after it."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._goal, self._awaited = goal_of(match), _finite(match)
        self.result, self.reason = UNDECIDED, "time_up"
        self.clear_tick: int | None = None
        """Of a win, or in a scenario without an end, of the first stage cleared."""
        self.is_over = False

    def on_round(self, event: RoundChanged) -> None:
        if event.outcome and not self.is_over:
            self._decide(WON if event.outcome == "victory" else LOST, event.reason or "")
            self.is_over = True

    def on_stage(self, event: StageChanged) -> None:
        if event.phase == "cleared" and self._goal == "survive":
            self.clear_tick = self.clear_tick or self._match.tick

    def on_travel(self, event: TravelChanged) -> None:
        self._awaited = _finite(self._match) if event.phase == "playing" else []

    def on_spawner(self, _: object) -> None:
        """A level that the room is leaving decides nothing."""
        if self._goal != "finish" or not self._awaited or self._match.party.state.paused:
            return
        if all(each.status().phase == "done" for each in self._awaited):
            self._decide(WON, "cleared")
            self.is_over = True

    def on_fall(self) -> None:
        if self._goal != "round" and self._match.world.players.is_wiped():
            self._decide(LOST, "wiped_out")

    def on_time_up(self) -> None:
        if self._goal == "survive" and self.result == UNDECIDED:
            self.result, self.reason = WON, "survived"

    def _decide(self, result: str, reason: str) -> None:
        if self.result == UNDECIDED:
            self.result, self.reason = result, reason
            self.clear_tick = self._match.tick if result == WON else self.clear_tick
