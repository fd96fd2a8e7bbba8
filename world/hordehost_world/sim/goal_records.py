"""The arrays of goals, lures and senses. A `place` is an (x, y, z) on the polygon `poly`."""

from collections.abc import Mapping
from typing import NamedTuple

from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Array

KINDS_MAX = 256

NO_GOAL, PLAYER_GOAL, PLACE_GOAL, OBJECT_GOAL = range(4)

IDLE_ACTIVITIES = ("sleep", "stand", "wander", "patrol")
SLEEP, STAND, ROAM, PATROL = range(4)

UNAWARE, SUSPICIOUS, ALERT, HUNTING = range(4)
"""It knows of nothing, of a place, or of one player. One that hunts needs no senses."""

_PLACE = {"poly": "i4", "x_m": "f8", "y_m": "f8", "z_m": "f8"}
_CIRCLE = {"centre_x_m": "f8", "centre_y_m": "f8", "centre_z_m": "f8", "radius_m": "f8"}

GOAL = record(
    id="i4",  # It does not apply to any other enemy in the slot.
    lure="i4",  # The id of the lure that last drew it, or 0.
    type="i4",
    subject="i4",  # The seat of a `PLAYER_GOAL`, or the id of an `OBJECT_GOAL`.
    **_PLACE,
)
"""What the rules have asked of one enemy."""

LURE = record(id="i4", ends_tick="i4", **_CIRCLE, **_PLACE, draws=("u1", KINDS_MAX))
"""Its place is the ground nearest to its centre. `draws` has a flag for each kind."""

NOISE = record(seat="i4", **_CIRCLE, **_PLACE)

MEMORY = record(
    id="i4",  # As in a goal.
    awareness="i1",
    seat="i1",  # The player whom it is alert to.
    has_spotted="i1",  # Since it was unaware.
    has_arrived="i1",  # At the place that it searches, or at its stop.
    until_tick="i4",  # When it loses its player, gives up or leaves its stop.
    hunt_tick="i4",
    stop="i4",  # Of its patrol, or -1.
    post_facing="f4",
    **_PLACE,
)
"""What one enemy with senses knows. The place is where it last knew of anything."""

SENSES = record(
    sight_m="f8",
    cone_cos="f8",  # Of the angle from its facing to the edge of its view.
    near_m="f8",  # From its middle.
    hearing="f8",
    alarm_m="f8",
    memory_ticks="i4",
    search_ticks="i4",
    pause_ticks="i4",
    idle="i4",
    has_senses="i4",
)

PATROL_ROUTE = record(first="i4", stops="i4")


class SenseTable(NamedTuple):
    """What a scenario's kinds can notice, and what they do until then."""

    kinds: Array
    routes: Array
    """A row for each kind, and a column for each spawner."""
    stops: Array
    """The places of all routes."""
    noises_m: Mapping[tuple[int, int], float]
    """How far an event of a weapon is heard, by the event's code and the weapon's name."""


class SenseArrays(NamedTuple):
    """A world's senses as kernels take them."""

    kinds: Array
    routes: Array
    stops: Array
    memories: Array
    """A row for each pool slot, or none if no kind has senses."""
    noises: Array
    """Those that were made since the last tick's enemies listened."""
