"""Calls that the rules have put off."""

import inspect
from bisect import bisect_left, insort
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, get_type_hints

from hordehost_director.scripting.values import TypedCodec
from hordehost_protocol.stored import Persistent, Saved

TIMERS_MAX = 4096
ARGUMENT_BYTES_MAX = 256


class TimerFunction:
    """A function that `game.after` can call, and how its arguments are saved."""

    def __init__(self, call: Callable[..., Any], handles: tuple[type, ...]) -> None:
        """Raises `TypeError` for an argument that has no type, or one of the `handles`."""
        self.call, self.signature, hints = call, inspect.signature(call), get_type_hints(call)
        _, *names = self.signature.parameters
        for name in names:
            if hints.get(name, Any) in (Any, *handles):
                raise TypeError(
                    f"{call.__name__}: annotate `{name}` with a type that can be saved; "
                    "for a player or an enemy, pass its seat or id"
                )
        arguments = tuple.__class_getitem__(tuple(hints[name] for name in names))
        self.codec: TypedCodec[Any] = TypedCodec(arguments, f"an argument of {call.__name__}")

    def pack(self, args: tuple[Any, ...]) -> bytes:
        """Those after `game`, with the defaults. Raises `TypeError` if they do not fit."""
        bound = self.signature.bind(None, *args)
        bound.apply_defaults()
        self.codec.restore(saved := self.codec.save(bound.args[1:]))
        return saved


class Timer(NamedTuple):
    due_tick: int
    id: int
    function: str
    arguments: bytes


class Timers(Persistent):
    queue: Saved[list[Timer]]
    _last_id: Saved[int]

    def __init__(self) -> None:
        self.queue = []
        """Soonest first, and then in the order that they were set."""
        self._by_id: dict[int, Timer] = {}
        self._last_id = 0

    def add(self, due_tick: int, function: str, arguments: bytes) -> int:
        if len(self.queue) >= TIMERS_MAX:
            raise ValueError(f"a room may have {TIMERS_MAX:,} timers waiting")
        if len(arguments) > ARGUMENT_BYTES_MAX:
            raise ValueError(f"a timer's arguments may take {ARGUMENT_BYTES_MAX} bytes as JSON")
        self._last_id += 1
        timer = self._by_id[self._last_id] = Timer(due_tick, self._last_id, function, arguments)
        insort(self.queue, timer)
        return timer.id

    def cancel(self, timer_id: int) -> bool:
        if timer := self._by_id.pop(timer_id, None):
            del self.queue[bisect_left(self.queue, timer)]
        return timer is not None

    def due(self, tick: int) -> Iterator[Timer]:
        while self.queue and (timer := self.queue[0]).due_tick <= tick:
            self.cancel(timer.id)
            yield timer

    def after_load(self) -> None:
        self._by_id = {timer.id: timer for timer in self.queue}
