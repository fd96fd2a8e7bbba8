"""What becomes of a match that its rules suspend."""

from typing import Annotated

from pydantic import Field

from hordehost_director.scenario.fields import Number, Settings


class Saves(Settings):
    """How the [saves](saves.md) of `game.suspend()` are kept."""

    keep_days: Annotated[Number, Field(gt=0, le=3650)] = 30.0
    """For how long a save can be resumed."""
