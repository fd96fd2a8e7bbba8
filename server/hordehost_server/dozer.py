"""Lets inputs gather, so that the process wakes once for a tick and not once for each message.

Waking, with cold caches, costs several times more than reading a message, and an input is of no use
before its tick. So between ticks the whole process sleeps, unless somebody is waiting for it.
"""

import asyncio
import time

ALERT_S = 0.25
EARLY_S = 0.0005
"""It wakes this long before a tick, to read what has gathered."""


class Dozer:
    def __init__(self) -> None:
        self.enabled = False
        """Only for a host that has its event loop to itself."""
        # uvloop reads the sockets before it resumes a task that yields; asyncio's loop does not.
        self._reads_first = not isinstance(asyncio.get_running_loop(), asyncio.BaseEventLoop)
        self._time = asyncio.get_running_loop().time
        self._alert_until = 0.0

    def stay_alert(self) -> None:
        """Work has begun that takes many turns of the loop, such as a join or a hand-off."""
        self._alert_until = self._time() + ALERT_S

    def doze(self, until: float) -> bool:
        """Block until just before the loop's time `until`. Returns whether it did."""
        now = self._time()
        may = self.enabled and self._reads_first
        if not may or now < self._alert_until or until - now <= EARLY_S:
            return False
        time.sleep(until - now - EARLY_S)
        return True
