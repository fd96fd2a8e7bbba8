"""The enemies that the rules have hidden from a seat, or pinned in its view."""

from collections.abc import Container
from typing import Any

from hordehost_protocol.stored import Fields, Persistent, Saved

MARKED_MAX = 4096
"""For each seat."""


class Visibility(Persistent):
    marks: Saved[dict[int, dict[int, bool]]]
    """By seat and then by id: True for pinned, and False for hidden."""

    def __init__(self) -> None:
        self.marks = {}
        self.version = 0
        """It rises with each change."""

    def mark(self, seat: int, enemy_id: int, shown: bool | None, present: Container[int]) -> None:
        """None takes a mark away. Those of enemies that are not `present` may be dropped."""
        marks = self.marks.setdefault(seat, {})
        if marks.get(enemy_id) is shown:
            return
        self.version += 1
        if shown is None:
            del marks[enemy_id]
            return
        if len(marks) % 64 == 63:
            marks = self.marks[seat] = {key: marks[key] for key in marks if key in present}
        if len(marks) >= MARKED_MAX - 1 and enemy_id not in marks:
            raise ValueError(f"{MARKED_MAX - 1:,} enemies may be hidden or pinned for a seat")
        marks[enemy_id] = shown

    def forget(self, seat: int) -> None:
        self.version += bool(self.marks.pop(seat, None))

    def save(self, **instead: Any) -> Fields:
        """As pairs, since a stored map's keys are text."""
        pairs = [(seat, list(marks.items())) for seat, marks in self.marks.items()]
        return super().save(marks=pairs, **instead)

    def load(self, fields: Fields) -> None:
        super().load(fields | {"marks": {seat: dict(marks) for seat, marks in fields["marks"]}})
