"""What becomes of a match that its rules suspend."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from hordehost_director.scenario.fields import Number, Settings


class Saves(Settings):
    """How the [saves](saves.md) of `game.suspend()` are kept."""

    keep_days: Annotated[Number, Field(gt=0, le=3650)] = 30.0
    """For how long a save can be resumed."""
    to: Literal["store", "backend"] = "store"
    """With `backend`, the webhook carries the save, and your backend puts it back to resume it."""
    reusable: StrictBool = False
    """A save can be resumed again once its room has closed, as from a checkpoint."""
    gather: Annotated[Number, Field(ge=0, le=600)] = 30.0
    """Seconds for which a resumed room stands still, unless the whole party is back sooner."""
