"""The wait for a resumed save's party, since the fight goes on exactly where it stood."""

from collections.abc import Callable
from typing import Self

from hordehost_director.match import Match
from hordehost_protocol.messages import Paused

GATHERING_TICKS_MAX = 64
"""Each arrival takes a tick. A room that has played this many since its save no longer waits."""


class Gathering:
    """It is not in the checkpoint: a room that moves this early just begins to wait again."""

    def __init__(self, match: Match, save_tick: int, clock: Callable[[], float]) -> None:
        self._match, self._last_tick, self._clock = match, save_tick + GATHERING_TICKS_MAX, clock
        self._ends_at: float | None = None

    @classmethod
    def of(cls, match: Match, save_tick: int | None, clock: Callable[[], float]) -> Self | None:
        """None unless the room has only just been opened for a save."""
        gathering = None if save_tick is None else cls(match, save_tick, clock)
        return gathering if gathering and gathering.may_go_on else None

    @property
    def may_go_on(self) -> bool:
        return self._match.tick < self._last_tick

    def notice(self) -> Paused | None:
        """None once the wait is over. The time runs from the first call."""
        now, match = self._clock(), self._match
        if self._ends_at is None:
            self._ends_at = now + match.root.scenario.saves.gather
        waiting = [n for n, seat in match.party.seats.items() if seat.is_kept]
        if not waiting or now >= self._ends_at or not self.may_go_on:
            return None
        return Paused(
            "the room waits for the rest of the party", waiting, round(self._ends_at - now, 1)
        )
