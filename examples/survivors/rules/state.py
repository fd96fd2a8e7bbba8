"""All that a run remembers. The party's `xp` and `level` are properties, for the interface."""

from dataclasses import dataclass, field

from hordehost_director.rules import Rules


@dataclass
class Hero:
    hero_class: str | None = None
    ranks: dict[str, int] = field(default_factory=dict)
    """How often each upgrade has been picked."""


@dataclass
class State:
    heroes: dict[int, Hero] = field(default_factory=dict)
    """By seat."""
    lich_id: int | None = None
    lich_timer: int | None = None


rules = Rules("survivors", State)
