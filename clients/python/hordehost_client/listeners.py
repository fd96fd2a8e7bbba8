"""Callbacks by event name, and a count of what has happened."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Callable

from hordehost_protocol.errors import choices
from hordehost_protocol.events import EVENTS, Named

CONNECTION_EVENTS = (
    "connected",
    "disconnected",
    "migrated",
    "paused",
    "saved",
    "rewound",
    "events_lost",
    "snapshot",
    "frame",
    "enemy_entered",
    "enemy_left",
    "pong",
    "notice",
    "notices_lost",
    "verdict",
    "repair",
)
"""Unlike the match's events, these are not counted or given to `*`."""
RECENT_KEPT = 40

Listener = Callable[[Named], object]
log = logging.getLogger("hordehost_client")


class Listeners:
    def __init__(self) -> None:
        self._by_name: dict[str, tuple[Listener, ...]] = dict.fromkeys(
            ("*", *EVENTS.by_name, *CONNECTION_EVENTS), ()
        )
        self.counts: Counter[str] = Counter()
        self.recent: deque[Named] = deque(maxlen=RECENT_KEPT)

    def add(self, name: str, listener: Listener) -> None:
        self._by_name[self._known(name)] += (listener,)

    def remove(self, name: str, listener: Listener) -> None:
        self._by_name[name] = tuple(f for f in self._by_name[self._known(name)] if f != listener)

    def _known(self, name: str) -> str:
        if name not in self._by_name:
            raise ValueError(f"no event is called {name!r}; {choices(name, self._by_name)}")
        return name

    def event(self, event: Named, by_name: bool = True) -> None:
        self.counts[event["event"]] += 1
        self.recent.append(event)
        _call((self._by_name[event["event"]] if by_name else ()) + self._by_name["*"], event)

    def emit(self, name: str, /, **fields: object) -> None:
        if listeners := self._by_name[name]:
            _call(listeners, {"event": name, **fields})


_running: set[asyncio.Task[object]] = set()
"""Of `async` listeners. The loop holds only weak references to tasks."""


def _finished(task: asyncio.Task[object]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log.error("a listener failed", exc_info=error)


def _call(listeners: tuple[Listener, ...], event: Named) -> None:
    for listener in listeners:
        try:
            if (result := listener(event)) is not None and asyncio.iscoroutine(result):
                _running.add(task := asyncio.create_task(result))
                task.add_done_callback(_finished)
        except Exception:  # One faulty listener must not cost the others an event.
            log.exception("a listener for %s failed", event["event"])
