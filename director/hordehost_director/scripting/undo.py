"""Takes back a message whose handler failed, so that one player's request cannot stop a room.

The rules' own data is cheap to put back. The world is not, so it is only noted that it changed.
"""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from hordehost_protocol.errors import UserError

if TYPE_CHECKING:
    from hordehost_director.scripting.runtime import Runtime

_F = TypeVar("_F", bound=Callable[..., Any])


def acts(method: _F) -> _F:
    """For a handle's method that changes the world. It must check its arguments before it does."""

    @wraps(method)
    def noted(handle: Any, /, *args: Any, **named: Any) -> Any:
        run: Runtime = handle._run
        run.acts += 1
        try:
            return method(handle, *args, **named)
        except (TypeError, ValueError, UserError):
            run.acts -= 1
            raise

    return cast(_F, noted)


class Savepoint:
    """Make it while the state is settled."""

    def __init__(self, run: "Runtime") -> None:
        timeline = run.match.timeline
        outboxes: list[list[Any]] = [timeline.events, timeline.notices, timeline.dispatches]
        self._outboxes = [(outbox, len(outbox)) for outbox in outboxes]
        self._run, self._acts = run, run.acts
        self._drawn, self._timers = run.stream.drawn, run.timers.save()
        run.board.overwritten = []

    @property
    def can_undo(self) -> bool:
        return self._run.acts == self._acts

    def undo(self) -> None:
        run = self._run
        for outbox, length in self._outboxes:
            del outbox[length:]
        run.stream.drawn = self._drawn
        run.timers.load(self._timers)
        run.board.roll_back()
        run.state.roll_back()

    def release(self) -> None:
        self._run.board.overwritten = None
