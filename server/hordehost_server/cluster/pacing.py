"""Keeps work that can wait, such as opening or rebuilding rooms, out of the way of ticks."""

import asyncio
from collections.abc import Callable


class Pacer:
    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self.on_work: Callable[[], None] = lambda: None

    async def wait(self) -> None:
        """Call it before each millisecond or so of work.

        However many tasks wait, at most one goes on in a turn of the loop. With a bare `sleep(0)`
        they all would, and a tick would wait for the sum.
        """
        async with self._queue:
            self.on_work()
            await asyncio.sleep(0)
