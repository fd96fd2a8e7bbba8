"""The forms that an event takes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from hordehost_protocol.wire.rows import RowTypes
from hordehost_protocol.wire.units import Names

EVENTS = RowTypes()
Event: TypeAlias = tuple[Any, ...]
"""One of this package's NamedTuples."""
Row: TypeAlias = Sequence[Any]
"""An event as it travels: its code, then its fields."""
Named: TypeAlias = dict[str, Any]
"""An event as listeners and JSON lines have it."""


def describe(row: Row, names: Names) -> Named | None:
    """An event by name and in plain units, or None if this version does not know its code."""
    row_type = EVENTS.by_code.get(row[0])
    return {"event": row_type.name, **row_type.to_named(row[1:], names)} if row_type else None


def stamp(rows: Sequence[Row], seq: int, tick: int, tick_rate: int, names: Names) -> list[Named]:
    """One tick's events by name, with their place in the stream. The last has the number `seq`."""
    t = round(tick / tick_rate, 4)
    return [
        {"seq": number, "tick": tick, "t": t, **named}
        for number, row in enumerate(rows, seq - len(rows) + 1)
        if (named := describe(row, names))
    ]
