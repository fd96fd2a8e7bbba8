"""The enemies that the rules have hidden from a seat, or pinned in its view."""

from collections.abc import Collection
from typing import Any

from hordehost_protocol.stored import Fields, Persistent, Saved

MARKED_MAX = 4095
"""For each seat."""


class Visibility(Persistent):
    marks: Saved[dict[int, dict[int, bool]]]
    """By seat and then by id: True for pinned, and False for hidden."""

    def __init__(self) -> None:
        self.marks = {}
        self.version = 0
        """It rises with each change that a view could show."""

    def mark(self, seat: int, enemy_id: int, shown: bool | None) -> None:
        """None takes a mark away."""
        marks = self.marks.setdefault(seat, {})
        if marks.get(enemy_id) is shown:
            return
        self.version += 1
        if shown is None:
            del marks[enemy_id]
            return
        if len(marks) >= MARKED_MAX and enemy_id not in marks:
            raise ValueError(f"{MARKED_MAX:,} enemies may be hidden or pinned for a seat")
        marks[enemy_id] = shown

    def forget_enemies(self, despawned: Collection[int]) -> None:
        for marks in self.marks.values():
            for enemy_id in despawned:
                marks.pop(enemy_id, None)

    def forget(self, seat: int) -> None:
        self.version += bool(self.marks.pop(seat, None))

    def save(self, **instead: Any) -> Fields:
        """As pairs, since a stored map's keys are text."""
        pairs = [(seat, list(marks.items())) for seat, marks in self.marks.items()]
        return super().save(marks=pairs, **instead)

    def load(self, fields: Fields) -> None:
        super().load(fields | {"marks": {seat: dict(marks) for seat, marks in fields["marks"]}})
