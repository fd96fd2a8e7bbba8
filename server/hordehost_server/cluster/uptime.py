"""The clock for whatever closes a room or frees a seat."""

import asyncio

GAP_MAX_S = 0.5
"""A host that can serve its players writes to the store more often than this."""


class Uptime:
    """Seconds in which players could have come back: the host ran, and its store took its writes.

    A sleep, a debugger, an outage or a step of any clock counts for no more than `GAP_MAX_S`.
    """

    def __init__(self) -> None:
        self._time = asyncio.get_running_loop().time
        self._total_s, self._written_at = 0.0, self._time()

    def now(self) -> float:
        return self._total_s + min(self._time() - self._written_at, GAP_MAX_S)

    def on_written(self) -> None:
        self._total_s, self._written_at = self.now(), self._time()
