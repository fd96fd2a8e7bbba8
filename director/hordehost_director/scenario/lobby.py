"""Who may come into a room."""

from typing import Annotated, Literal

from pydantic import Field

from hordehost_director.scenario.fields import Settings, Whole


class Lobby(Settings):
    """Who may come into a room, and who decides."""

    spectators: Annotated[Whole, Field(ge=0, le=256)] = 16
    """How many can watch a room without a seat."""
    late_join: bool = True
    """Let new players in while a round is being played."""
    managed_by: Literal["leader", "admins"] = "leader"
    """Who may `kick` and `set_room`. Admins always may."""
