"""Who may come into a room."""

from typing import Annotated

from pydantic import Field

from hordehost_director.scenario.fields import Settings, Whole


class Lobby(Settings):
    """Who may come into a room, beside the players that `players.seats` allows."""

    spectators: Annotated[Whole, Field(ge=0, le=256)] = 16
    """How many can watch a room without a seat."""
    late_join: bool = True
    """Let new players in while a round is being played."""
