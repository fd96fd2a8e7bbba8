"""Doors and barricades."""

from typing import Annotated

from hordehost_director.scenario.fields import Label, Metres, Point, Settings, one_of

DOORS_MAX = 1024

DoorName = Annotated[Label, one_of("doors")]


class Door(Settings):
    """An upright sheet that stops players and enemies while it is shut."""

    start: Point
    """[x, y, z] of one end of its foot, such as at a doorpost."""
    end: Point
    """[x, y, z] of the other end."""
    height: Metres = 3.0
    """Metres up to which it also stops sight and shots. A barricade may be low."""
    open: bool = False
    """How it is when the match, or a round, begins."""
