"""What a game shows, as it reports that for the sync check."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, GetPydanticSchema

from hordehost_protocol.wire.units import Count, Word

VIEW_ENEMIES_MAX = 256
_Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
_Triple = Annotated[list[_Coordinate], Field(min_length=3, max_length=3)]
# A game may give any sequence, but on the wire it is a list, which is far quicker to check.
_Point = Annotated[Sequence[float], GetPydanticSchema(lambda _, build: build(_Triple))]


@dataclass(slots=True)
class Shown:
    """An enemy as a game shows it, in metres. One that the game made itself has the id 0."""

    id: Count
    kind: Word
    spawned_at: _Point
    position: _Point


@dataclass(slots=True)
class View:
    """What a game shows, `delay` seconds behind the stream, of the ids `first_id` to `last_id`."""

    enemies: Annotated[list[Shown], Field(max_length=VIEW_ENEMIES_MAX, fail_fast=True)]
    waves: Annotated[dict[Word, Count], Field(max_length=256)]
    delay: Annotated[float, Field(ge=0, le=60)] = 0.0
    first_id: Count = 0
    last_id: Count = 2**31 - 1

    def window(self, first_id: int) -> "View":
        """As much of the view as one reply may hold, from `first_id` on if it cannot hold all."""
        if len(self.enemies) <= VIEW_ENEMIES_MAX:
            return self
        rest = sorted((e for e in self.enemies if e.id >= first_id), key=lambda shown: shown.id)
        kept = rest[:VIEW_ENEMIES_MAX]
        last_id = kept[-1].id if len(kept) < len(rest) else self.last_id
        return View(kept, self.waves, self.delay, first_id, last_id)
