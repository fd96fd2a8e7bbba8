"""Which object each enemy is after. Any kernel can have one attack an object: `order_attack`."""

from typing import NamedTuple

from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Array, inline_kernel
from hordehost_world.sim import log
from hordehost_world.sim.kernels.status_effects import hundredths
from hordehost_world.sim.records import SimArrays

TARGET = record(
    attacks="i4",  # The id of the object that it has been ordered to attack, or 0.
    id="i4",  # The enemy's. The fields below do not apply to any other in the slot.
    object="i4",  # The id of the one that it last went for, or 0.
    tick="i4",  # When it last did.
    seat="i2",  # The player who has distracted it, or NOBODY.
    gave_up="i2",  # Whether it got stuck on its way to one of its `targets`.
    beside="i4",  # The id of the object from whose side the next fields were chosen.
    poly="i4",  # Where it walks to.
    x_m="f8",
    y_m="f8",
    z_m="f8",
    stop_m="f4",
    barred="i8",  # The `barred_bit` of each object to which solid ones left it no way.
)

BLAST_OBJECTS_MAX = 256


class TargetArrays(NamedTuple):
    """A world's objects as the kernels of its enemies take them."""

    types: Array
    rows: Array
    targets: Array
    """A row for each pool slot."""
    preferences: Array
    """As in the `ObjectTable`."""
    listed: Array
    """Scratch: the rows whose types are among anybody's `targets`."""


@inline_kernel
def barred_bit(object_id: int) -> int:
    return 1 << int(object_id) % 63


@inline_kernel
def order_attack(objects: TargetArrays, slot: int, object_id: int) -> None:
    """Have an enemy attack an object for one tick, if its box is in range and in sight.

    It uses its attack and its abilities as each is ready, and is not stuck meanwhile. The order
    does not move it. It is carried out after the next `advance`, or after the one under way.
    """
    objects.targets[slot]["attacks"] = object_id


@inline_kernel
def hit_object(sim: SimArrays, object_id: int, enemy_id: int, damage: float) -> None:
    """It takes one row of the log, and lands when that is passed on."""
    log.report(sim, log.OBJECT_DAMAGE_DUE, object_id, hundredths(damage), enemy_id, 0)
