"""The arrays of a world's objects, and how their kernels report what happened."""

from typing import NamedTuple

from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Array, inline_kernel

OBJECT = record(
    id="i4",
    x_m="f4",
    y_m="f4",
    z_m="f4",
    ends_tick="i4",  # When it expires, or NEVER. Once it is gone, when it went.
    arrives_tick="i4",  # When its glide or its flight to a player ends, or 0.
    health="f4",
    to_x_m="f4",  # Where it glides to.
    to_y_m="f4",
    to_z_m="f4",
    yaw="u2",  # In 65,536ths of a turn.
    type="i2",  # A row of the types.
    seat="i2",  # Whom it flies to, or NOBODY.
    is_gone="i2",
    owner="i4",  # One more than the seat of the player who placed it, or 0.
)
"""Rows are in the order of their ids. One that is gone stays for a tick, for the rules to read."""

CONTACT = record(
    actor="i4",  # A seat or, after those, a pool slot.
    object="i4",
    enemy="i4",  # The id of the enemy in that slot, or NOBODY.
    due_tick="i4",  # When it next counts as a touch.
)
"""A body that is in a trigger. Rows are in the order of their first two fields."""

EXPIRED, ATTRACTED, RELEASED, COLLECTED, TOUCHED, REPAIRING = range(6)
REPORT = record(what="i4", row="i4", seat="i4", enemy="i4")
"""What happened to the object in a row, and the seat or the enemy's id that caused it."""

CONTACTS_MAX = 16_384
PICKUPS_PER_TICK, EXPIRIES_PER_TICK, TOUCHES_PER_TICK = 32, 128, 256
"""More wait for the next tick, so that no tick pays for thousands. Pickups start to fly at the
same rate at which they are collected."""
REPORTS_MAX = 1024


class ObjectArrays(NamedTuple):
    types: Array
    rows: Array
    magnets_m: Array
    """For each seat: how much further than their own magnets pickups come from."""
    reports: Array
    """The `what` of the first row counts the rows below."""
    grid: Array
    triggers: Array
    """Scratch: the rows that are triggers."""


@inline_kernel
def report(reports: Array, what: int, row: int, seat: int, enemy: int) -> bool:
    """Returns False if there is no room, so that it must wait for the next tick."""
    count = reports[0]["what"] + 1
    if count == len(reports):
        return False
    reports[0]["what"], entry = count, reports[count]
    entry["what"], entry["row"], entry["seat"], entry["enemy"] = what, row, seat, enemy
    return True
