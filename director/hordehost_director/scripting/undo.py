"""Takes back a message whose handler failed, so that one player's request cannot stop a room.

The rules' own data is cheap to put back. The world is not, so it is only noted that it changed.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from hordehost_director.scripting.context import RulesContext
from hordehost_protocol.errors import UserError

_F = TypeVar("_F", bound=Callable[..., Any])


def changes_world(method: _F) -> _F:
    """For a handle's method that changes the world. It must check its arguments before it does."""

    @wraps(method)
    def counted(handle: Any, /, *args: Any, **named: Any) -> Any:
        run: RulesContext = handle._run
        run.world_changes += 1
        try:
            return method(handle, *args, **named)
        except (TypeError, ValueError, UserError):
            run.world_changes -= 1
            raise

    return cast(_F, counted)


class Savepoint:
    """Make it while the state has no unsaved change."""

    def __init__(self, run: RulesContext) -> None:
        timeline = run.match.timeline
        outboxes: list[list[Any]] = [timeline.events, timeline.notices, timeline.dispatches]
        self._outboxes = [(outbox, len(outbox)) for outbox in outboxes]
        self._run, self._world_changes = run, run.world_changes
        self._drawn, self._timers = run.stream.drawn, run.timers.save()
        run.properties.overwritten = []

    @property
    def can_undo(self) -> bool:
        return self._run.world_changes == self._world_changes

    def undo(self) -> None:
        run = self._run
        for outbox, length in self._outboxes:
            del outbox[length:]
        run.stream.drawn = self._drawn
        run.timers.load(self._timers)
        run.properties.roll_back()
        run.state.roll_back()

    def release(self) -> None:
        self._run.properties.overwritten = None
