"""What each player is sent of the room."""

from typing import Annotated

from pydantic import Field

from hordehost_director.scenario.fields import Metres, Number, Settings, Whole


class ViewSettings(Settings):
    """How closely each player's [view](views.md) follows the room."""

    precision: Annotated[Number, Field(ge=0, le=1)] = 0.03
    """Metres by which a position may be off, near the player."""
    falloff: Annotated[Number, Field(ge=0, le=0.1)] = 0.005
    """Further away, the share of its distance by which it may be off."""
    bytes_per_second: Annotated[Whole, Field(ge=1000, le=1_000_000)] = 20_000
    """The most for one player. Events are sent even beyond it."""
    range: Annotated[Metres, Field(gt=0)] | None = None
    """Enemies that are further away than this are left out. Default: none is."""
