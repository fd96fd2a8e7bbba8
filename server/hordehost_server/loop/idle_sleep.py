"""Lets inputs gather, so that the process wakes once for a tick and not once for each message.

Waking, with cold caches, costs several times more than reading a message, and an input is of no use
before its tick. So between ticks the whole process sleeps, unless somebody is waiting for it.
"""

import asyncio
import time
from math import copysign

from hordehost_server.transport.datagram_port import DatagramPort

AWAKE_S = 0.25
EARLY_MAX_S = 0.002
_EARLY_STEP_S = 0.00002


def toward_median(estimate: float, sample: float, step: float) -> float:
    """An outlier moves it no more than any other sample does."""
    return estimate + copysign(step, sample - estimate)


class IdleSleep:
    def __init__(self) -> None:
        self.enabled = False
        """Only for a host that has its event loop to itself."""
        self.datagrams: DatagramPort | None = None
        # uvloop reads the sockets before it resumes a task that yields; asyncio's loop does not.
        self._reads_first = not isinstance(asyncio.get_running_loop(), asyncio.BaseEventLoop)
        self._time = asyncio.get_running_loop().time
        self._awake_until = 0.0
        self._early_s = 0.0
        """A running median of how long it takes to read what has gathered."""

    def stay_awake(self) -> None:
        """Work has begun that takes many turns of the loop, such as a join or a hand-off."""
        self._awake_until = self._time() + AWAKE_S

    async def sleep(self, until: float) -> bool:
        """Block, and then read the sockets, by the loop's time `until`. Returns whether it did."""
        now = self._time()
        asleep_s = until - now - self._early_s
        if not (self.enabled and self._reads_first) or now < self._awake_until or asleep_s <= 0:
            return False
        self._block(asleep_s)
        woke_s = time.perf_counter()
        await asyncio.sleep(0)
        reading_s = min(time.perf_counter() - woke_s, EARLY_MAX_S)
        self._early_s = toward_median(self._early_s, reading_s, _EARLY_STEP_S)
        return True

    def _block(self, seconds: float) -> None:
        """All lanes share one buffer in the kernel, which drops what it cannot hold."""
        until_s = time.perf_counter() + seconds
        while self.datagrams and seconds > (longest_s := self.datagrams.unread_s_max()):
            time.sleep(longest_s)
            self.datagrams.read()
            seconds = until_s - time.perf_counter()
        time.sleep(max(0.0, seconds))
