"""Stops a game's rules that are stuck where their steps are not counted: in a library, or asleep.

It can only fail their tick, which is then never committed, so no match depends on the clock.
"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from hordehost_director.scripting.meter import Meter, meter_at
from hordehost_server.loop.watchdog import is_debugged

CHECK_S = 0.05
CHECKS_MAX = 5
"""Well within the lease. Checks are counted, and not seconds, as a frozen process gets but one."""


class _Checker:
    def __init__(self) -> None:
        self._seen: tuple[Meter, int] | None = None
        self._checks = 0

    def __call__(self, _: int, frame: FrameType | None) -> None:
        if (meter := meter_at(frame)) is None or is_debugged(frame):
            return
        seen = meter, meter.turn
        self._seen, self._checks = seen, self._checks + 1 if seen == self._seen else 1
        if self._checks >= CHECKS_MAX:
            meter.stop(f"they held up the host for {CHECKS_MAX * CHECK_S:g} s")


@contextmanager
def rules_timeout(wanted: bool) -> Iterator[None]:
    """Enter it in the main thread, which must be the one that steps rooms."""
    if not wanted or sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGALRM, _Checker())
    signal.setitimer(signal.ITIMER_REAL, CHECK_S, CHECK_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
