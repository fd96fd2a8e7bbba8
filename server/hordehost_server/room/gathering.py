"""The wait for a resumed save's party, since the fight goes on exactly where it stood."""

from collections.abc import Callable

from hordehost_director.match import Match
from hordehost_protocol.messages import Paused

GATHERING_TICKS_MAX = 64
"""Each arrival takes a tick. A room that has played this many since its save no longer waits."""


class Gathering:
    """It is not in the checkpoint: a room that moves this early just begins to wait again."""

    def __init__(self, match: Match, save_tick: int, clock: Callable[[], float]) -> None:
        self._match, self._last_tick, self._clock = match, save_tick + GATHERING_TICKS_MAX, clock
        self._ends_at: float | None = None

    def notice(self) -> Paused | None:
        """None once the wait is over. The time runs from the first call."""
        now, match = self._clock(), self._match
        if self._ends_at is None:
            self._ends_at = now + match.root.scenario.saves.gather
        waiting = [n for n, seat in match.party.seats.items() if seat.is_kept]
        if not waiting or now >= self._ends_at or match.tick >= self._last_tick:
            return None
        return Paused(
            "the room waits for the rest of the party", waiting, round(self._ends_at - now, 1)
        )
