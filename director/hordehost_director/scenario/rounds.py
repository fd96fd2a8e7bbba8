"""The rules of rounds."""

from typing import Annotated, Literal

from pydantic import (
    Field,
)

from hordehost_director.scenario.fields import (
    Seconds,
    Settings,
    Whole,
)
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
