"""The read-only records of statuses, resistances and weak points, which other tables hold."""

from hordehost_protocol.wire.units import WEAPONS_MAX
from hordehost_world.crowd.arrays import record

SLOWED, BURNING, BOOSTED, FIRST_NAMED = range(4)
"""The columns of a weapon's `slow`, its `burn`, a player's boost and the scenario's statuses.

A body has one status at most in each column, and a bit of its `statuses` says whether it does.
"""
NAMED_MAX = 60
"""The column after the last of these is `grabbed`."""
FIRST_OF_WEAPONS = 64
STATUSES_MAX = FIRST_OF_WEAPONS + 2 * WEAPONS_MAX
"""A status is known by its number. That is its column, but for each weapon's own slow and burn."""

STACKINGS = ("refresh", "replace", "extend", "stack")
REFRESH, REPLACE, EXTEND, STACK, SLOWEST = range(5)
"""The last is as `REPLACE`, but leaves a slower one as it is."""

APPLIES_MAX = 4
APPLIED_MAX = 1024
RESISTANCES_MAX = 16
WEAK_POINTS_MAX = 4


def bit_of(column: int) -> int:
    """As a signed 64-bit number, which is what a body's `statuses` is."""
    return -(1 << column) if column == 63 else 1 << column


STATUS = record(
    speed="f8",  # These three are multipliers, for each stack.
    damage="f8",
    damage_taken="f8",
    pulse_damage="f8",
    pulse_ticks="i4",  # 0 if it does no damage over time.
    damage_type="i4",
    column="i4",
    name="i4",
    stacking="i4",
    max_stacks="i4",
)

APPLIED = record(status="i4", ticks="i4")
"""An attack's `applies` is the first of a run of these, which ends before one with no ticks."""

RESISTANCE = record(share_taken="f8", damage_type="i8")

WEAK_POINT = record(height_m="f8", radius_m="f8", damage="f8", name="i8")
"""A ball on a body's axis. Those that a kind lacks have no radius."""
