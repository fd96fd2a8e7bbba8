"""All that a match has sent: events, notices and dispatches."""

from collections.abc import Iterable, Mapping
from typing import Any

from hordehost_director.match import Match
from hordehost_protocol.errors import choices
from hordehost_protocol.events import EVENTS, Named, stamp

Sent = list[tuple[str, Named]]
"""Names, each with its data."""


class Outputs:
    def __init__(self) -> None:
        self.events: list[Named] = []
        self.notices: dict[int, Sent] = {}
        """By seat."""
        self.dispatches: Sent = []
        self.tick_start = 0
        """Where the latest tick begins in `events`."""
        self.rows_read = self._notices_read = self._dispatches_read = 0

    def begin_tick(self) -> None:
        self.tick_start = len(self.events)
        self.rewind()

    def rewind(self) -> None:
        """The timeline has new lists."""
        self.rows_read = self._notices_read = self._dispatches_read = 0

    def read(self, match: Match) -> None:
        """Take what is new in the latest tick, to which a test may add after it is played."""
        timeline, names = match.timeline, match.compiled.names
        rows = timeline.events[self.rows_read :]
        self.events += stamp(rows, match.seq, match.tick, timeline.tick_rate, names)
        for seat, name, data in timeline.notices[self._notices_read :]:
            self.notices.setdefault(seat, []).append((name, data))
        self.dispatches += timeline.dispatches[self._dispatches_read :]
        self.rows_read, self._notices_read = len(timeline.events), len(timeline.notices)
        self._dispatches_read = len(timeline.dispatches)


def events_named(events: Iterable[Named], name: str, fields: Mapping[str, Any]) -> list[Named]:
    """A wrong name or field raises `ValueError`, since an empty list would prove nothing."""
    if name not in EVENTS.by_name:
        raise ValueError(f"no event is called {name!r}; {choices(name, EVENTS.by_name)}")
    known = ["seq", "tick", "t", *EVENTS.by_name[name].cls._fields]
    for field in fields:
        if field not in known:
            raise ValueError(f"`{name}` has no field {field!r}; {choices(field, known)}")
    return [event for event in events if event["event"] == name and _has(event, fields)]


def data_named(sent: Sent, name: str, fields: Mapping[str, Any]) -> list[Named]:
    return [data for each, data in sent if each == name and _has(data, fields)]


def any_named(events: Iterable[Named], name: str, fields: Mapping[str, Any]) -> list[Named]:
    """The built-in events of that name, and the `custom` ones."""
    return [
        event
        for event in events
        if (event["event"] == name and _has(event, fields))
        or (event["event"] == "custom" and event["name"] == name and _has(event["data"], fields))
    ]


def _has(data: Named, fields: Mapping[str, Any]) -> bool:
    """A position is a list once it is sent, and a tuple in the rules."""
    wanted = {key: list(it) if isinstance(it, tuple) else it for key, it in fields.items()}
    return wanted.items() <= data.items()
