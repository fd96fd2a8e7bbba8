"""How much a lane sends, by the round trip and the loss that it measures."""

from math import inf

from hordehost_protocol.constants import LANE_DATAGRAMS_MAX
from hordehost_protocol.lane.packets import CHUNK_BYTES_MAX

REVIEW_S = 0.25
SWOLLEN_S = 0.14
"""A round trip this far above the least is taken for a full queue. Acks wait up to two ticks."""
HEAVY_LOSS, SEVERE_LOSS = 8, 22
"""Of 64 datagrams."""
LOSSY_AT_FIRST_S, LOSSY_S = 3.0, 10.0
"""For how long chunks are repeated: on a line that is not yet known, and after a loss."""
SHARE_MIN = 0.1
BUDGET_MIN, BUDGET_MAX = 100, CHUNK_BYTES_MAX - 60
"""For a tick's frame and motion. The rest of a datagram is for a digest, a reply or the like."""


class CongestionControl:
    __slots__ = (
        *("_least_s", "_lossy_until_s", "_share", "budget", "datagrams", "lost"),
        *("repeats", "round_trip_s", "timeout_s"),
    )

    def __init__(self) -> None:
        self.round_trip_s = 0.0
        """Smoothed, and with the wait for the ack."""
        self.lost = 0
        """How many of 64 datagrams the other end last said that it had missed."""
        self.repeats, self.datagrams, self.budget = 2, LANE_DATAGRAMS_MAX, BUDGET_MAX
        self.timeout_s = 0.5
        """After this long a chunk is sent again, though no later one has been acknowledged."""
        self._least_s, self._lossy_until_s = inf, -inf
        self._share = 1.0

    def start(self, now: float) -> None:
        self._lossy_until_s = max(self._lossy_until_s, now + LOSSY_AT_FIRST_S)

    def add_round_trip(self, seconds: float) -> None:
        if seconds < self._least_s:
            self._least_s = seconds
        self.round_trip_s += (seconds - self.round_trip_s) / 4

    def review(self, now: float, ordered_bytes: int) -> None:
        """Every `REVIEW_S`. `ordered_bytes` is the most that one flush since has had to repeat."""
        is_full = self.round_trip_s > self._least_s + SWOLLEN_S or self.lost >= SEVERE_LOSS
        share = max(SHARE_MIN, self._share / 2) if is_full else min(1.0, self._share + 0.03)
        self._share = share
        self._least_s += 0.001  # So that a longer route is not taken for a queue for ever.
        if self.lost:
            self._lossy_until_s = now + LOSSY_S
        if now >= self._lossy_until_s or share < 0.3:
            self.repeats = 0
        else:
            self.repeats = 1 if share < 0.6 else 3 if self.lost >= HEAVY_LOSS else 2
        self.datagrams = max(1, int(LANE_DATAGRAMS_MAX * share))
        self.timeout_s = 2 * self.round_trip_s + 0.15
        room = max(BUDGET_MAX // 2, BUDGET_MAX - ordered_bytes * self.repeats)
        self.budget = max(BUDGET_MIN, int(room * share))
