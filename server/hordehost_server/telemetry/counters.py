"""What this process has counted since it started. Counting is an addition; `metrics` reads it."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from math import inf

BOUNDS_S = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, inf)


class Durations:
    def __init__(self) -> None:
        self.counts = [0] * len(BOUNDS_S)
        self.total_s = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS_S, seconds)] += 1
        self.total_s += seconds


@dataclass(slots=True)
class Counters:
    room_ticks: int = 0
    late_room_ticks: int = 0
    heavy_room_ticks: int = 0
    late_heavy_room_ticks: int = 0
    sent_bytes: int = 0
    received_bytes: int = 0
    lane_fallbacks: int = 0
    dropped_datagrams: int = 0
    store_errors: int = 0
    room_failures: int = 0
    evictions: int = 0
    refusals: Counter[str] = field(default_factory=Counter)
    sync_problems: Counter[str] = field(default_factory=Counter)
    migrations: Counter[str] = field(default_factory=Counter)
    webhooks: Counter[str] = field(default_factory=Counter)
    ticks: Durations = field(default_factory=Durations)
    commits: Durations = field(default_factory=Durations)
    pauses: Durations = field(default_factory=Durations)


COUNTERS = Counters()
