"""How a room is run: its rounds, who may come in, and the sync check."""

from typing import Annotated, Literal

from pydantic import Field

from hordehost_director.scenario.fields import Number, Seconds, Settings, Whole
from hordehost_director.scenario.players import SEATS_MAX


class Rounds(Settings):
    """Play in rounds, each of which is won or lost."""

    min_players: Annotated[Whole, Field(ge=1, le=SEATS_MAX)] = 1
    """How many players a countdown needs."""
    ready_up: bool = False
    """A countdown also needs every player who is present to have sent `ready`."""
    countdown: Seconds = 3.0
    """Seconds before play begins, with everyone at the start and at full health."""
    waves: Annotated[Whole, Field(ge=0, le=1_000_000)] = 0
    """Win by clearing this many waves. With 0, win when every spawner that can end has."""
    time_limit: Seconds = 0.0
    """Seconds of play. 0 is no limit."""
    at_time_limit: Literal["defeat", "victory"] = "defeat"
    """The outcome when time is up."""
    defeat_on_wipe: bool = True
    """Lose when all players are dead at once."""
    outcome_time: Seconds = 2.0
    """Seconds in the phase `victory` or `defeat`."""
    results_time: Seconds = 8.0
    """Seconds in the phase `results`."""
    count: Annotated[Whole, Field(ge=0, le=1_000_000)] = 0
    """After this many rounds the results stay. 0 is no end."""


class Lobby(Settings):
    """Who may come into a room, and who decides."""

    spectators: Annotated[Whole, Field(ge=0, le=256)] = 16
    """How many can watch a room without a seat."""
    late_join: bool = True
    """Let new players in while a round is being played."""
    managed_by: Literal["leader", "admins"] = "leader"
    """Who may `kick` and `set_room`. Admins always may."""


class Sync(Settings):
    """The check that every player sees the same enemies."""

    enabled: bool = True
    """Whether digests are sent."""
    interval: Annotated[Seconds, Field(ge=0.25, le=60)] = 2.0
    """Seconds between digests."""
    grace: Annotated[Seconds, Field(le=60)] = 1.5
    """Seconds for which a game may lag behind a change."""
    tolerance: Annotated[Number, Field(ge=0.02, le=1000)] = 1.5
    """Metres by which a shown enemy may be off."""
