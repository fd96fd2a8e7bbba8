"""Notices a room that hangs its host, and says so in the store before the next host takes it."""

import asyncio
import faulthandler
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress

from hordehost_protocol.errors import UserError
from hordehost_server.cluster.records import BLAME
from hordehost_server.store import Store
from hordehost_server.telemetry.logs import log

CHECK_S = 0.1
BLAME_CHECKS = 3
EXIT_CHECKS = 50
"""Checks are counted, not seconds, so that a process that was frozen as a whole blames nobody."""
EXIT_CODE = 70
_STUCK = b"its tick did not end"


class CurrentRoom:
    now: tuple[str, int] | None = None
    """The tag of the room that is being stepped, and something that differs from step to step."""


class Watchdog:
    def __init__(self, current_room: CurrentRoom, open_store: Callable[[], Store]) -> None:
        self._current_room, self._open_store = current_room, open_store
        self._stop, self._loop_thread = threading.Event(), threading.get_ident()
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def _watch(self) -> None:
        last, checks = None, 0
        while not self._stop.wait(CHECK_S):
            now = self._current_room.now
            if now is None or now is not last:
                if last and checks >= BLAME_CHECKS:
                    self._record(last[0], None)  # It was slow, not stuck.
                last, checks = now, 1
                continue
            if self._is_debugged():
                continue
            checks += 1
            if checks == BLAME_CHECKS:
                self._record(now[0], _STUCK)
            elif checks == EXIT_CHECKS:
                log.critical("a room is stuck; exiting", room_id=now[0])
                with suppress(OSError, ValueError):  # If stderr is not a real file.
                    faulthandler.dump_traceback()
                os._exit(EXIT_CODE)

    def _is_debugged(self) -> bool:
        """`pdb` and its kin stop only the loop's thread. Other debuggers stop this one too."""
        stack = traceback.walk_stack(sys._current_frames().get(self._loop_thread))
        return any(frame.f_globals.get("__name__") == "bdb" for frame, _ in stack)

    def _record(self, tag: str, reason: bytes | None) -> None:
        """A slow tick may also fail, and the blame for that is neither replaced nor withdrawn."""

        async def write() -> None:
            store, key = self._open_store(), (BLAME, tag)
            try:
                await store.transact({key: None if reason else _STUCK}, {key: reason})
            finally:
                await store.close()

        with suppress(UserError):
            asyncio.run(write())
