"""The objects that enemies prefer to players."""

from typing import Annotated

from pydantic import Field

from hordehost_director.scenario.fields import CommaList, Label, Metres, Settings, one_of


class Targets(Settings):
    """[Objects to attack](goals.md#attacking-a-base) rather than players. A list is `objects`."""

    short_form = "objects"

    objects: Annotated[
        list[Annotated[Label, one_of("objects")]], Field(max_length=256), CommaList
    ] = []
    """Types of object that have `health`. An enemy goes for the nearest that it can get to."""
    distraction: Metres = 4.0
    """It turns on a player who is this near. With 0 it never does."""
