"""Keeps work that can wait, such as opening or rebuilding rooms, out of the way of ticks."""

import asyncio
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

SLICE_S = 0.001

_T = TypeVar("_T")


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

    async def each(self, items: Iterable[_T], work: Callable[[_T], None]) -> None:
        """Do the work for each, and wait after every slice of it, whatever an item costs."""
        slice_ends = -1.0
        for item in items:
            if time.thread_time() > slice_ends:
                await self.wait()
                slice_ends = time.thread_time() + SLICE_S
            work(item)
