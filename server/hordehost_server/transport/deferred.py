"""Messages beyond a client's usual few for a tick. They are handled in slices, between ticks."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

SLICE_S = 0.001
CORE_SHARE = 0.2
"""For all clients together."""


class DeferredMessages:
    """Addresses take turns, and so do each address's clients."""

    def __init__(self, on_activity: Callable[[], None]) -> None:
        self._on_activity = on_activity
        self._waiting: dict[str, deque[Callable[[], None]]] = {}
        self._is_scheduled = False

    def add(self, address: str, handle_a_few: Callable[[], None]) -> None:
        self._waiting.setdefault(address, deque()).append(handle_a_few)
        if not self._is_scheduled:
            self._is_scheduled = True
            asyncio.get_running_loop().call_soon(self._handle_a_slice)

    def _handle_a_slice(self) -> None:
        if not self._waiting:
            self._is_scheduled = False
            return
        self._on_activity()
        began_s, spent_s = time.thread_time(), 0.0
        while self._waiting and spent_s < SLICE_S:
            clients = self._waiting.pop(address := next(iter(self._waiting)))
            clients.popleft()()
            if clients:
                self._waiting[address] = clients
            spent_s = time.thread_time() - began_s
        rest_s = spent_s * (1 / CORE_SHARE - 1)
        asyncio.get_running_loop().call_later(rest_s, self._handle_a_slice)
