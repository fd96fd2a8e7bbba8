"""The arrays of weapons."""

from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array

WEAPON_TYPES = ("hitscan", "projectile", "melee", "explosion")
HITSCAN, PROJECTILE, MELEE, EXPLOSION = range(4)
PIERCE_MAX = 16
TARGETS_MAX = 256
ENDLESS = -1

WEAPON = np.dtype(
    [
        ("damage", "f8"),
        ("range_m", "f8"),
        ("knockback_mps", "f8"),
        ("interval_ticks", "f8"),  # It need not be whole.
        ("spread", "f8"),  # In turns from the aim, as is the next.
        ("arc", "f8"),
        ("speed_mps", "f8"),
        ("gravity_mps2", "f8"),
        ("radius_m", "f8"),  # Of a projectile.
        ("blast_m", "f8"),
        ("falloff", "f8"),
        ("slow_share", "f8"),
        ("burn_damage", "f8"),  # For each pulse.
        ("slow_ticks", "i4"),
        ("burn_ticks", "i4"),
        ("pulse_ticks", "i4"),
        ("burn_type", "i4"),
        ("type", "i4"),
        ("name", "i4"),
        ("damage_type", "i4"),
        ("pellets", "i4"),
        ("pierce", "i4"),
        ("targets", "i4"),
        ("magazine", "i4"),  # 0 if it has none.
        ("ammo", "i4"),  # Spare rounds at the start, or ENDLESS.
        ("reload_ticks", "i4"),
        ("auto_aim", "i4"),
        ("through_walls", "i4"),
        ("claims", "i4"),
    ]
)

SHOT = np.dtype(
    [
        ("x_m", "f8"),
        ("y_m", "f8"),
        ("z_m", "f8"),
        ("lean_x_m", "f8"),  # It is aimed from this far beside the place whose sight counts.
        ("lean_z_m", "f8"),
        ("way_x", "f8"),  # A unit vector.
        ("way_y", "f8"),
        ("way_z", "f8"),
        ("speed_mps", "f8"),
        ("gravity_mps2", "f8"),
        ("radius_m", "f8"),
        ("left_m", "f8"),  # Of its range.
        ("lag_ticks", "f8"),  # How far in the past its shooter sees enemies.
        ("damage", "f8"),
        ("knockback_mps", "f8"),
        ("damage_type", "i4"),
        ("id", "i4"),
        ("look", "i4"),
        ("poly", "i4"),
        ("seat", "i4"),  # Its shooter: this, or the id in the next field. The other is NOBODY.
        ("enemy", "i4"),
        ("weapon", "i4"),
        ("pierced", "i4"),
        ("struck", "i4", (PIERCE_MAX + 2,)),  # The ids of those that it has pierced.
    ]
)
"""A projectile in flight or, for a moment, any other shot."""

AILMENT = np.dtype(
    [
        ("id", "i4"),  # Any other enemy in the slot is well.
        ("slow_tick", "i4"),  # When the slow ends, or 0.
        ("slow_share", "f4"),
        ("full_speed_mps", "f4"),
        ("burn_tick", "i4"),  # When the burn ends, or 0.
        ("pulse_tick", "i4"),
        ("burn_damage", "f4"),
        ("burn_weapon", "i2"),
        ("burn_seat", "i2"),
    ]
)

HIT = np.dtype([("gap_m", "f8"), ("slot", "i8")])

FLYING, LAUNCHED = range(2)
"""The places in `counts`."""


class Arsenal(NamedTuple):
    """A world's weapons as kernels take them. An array that no weapon needs has no rows."""

    weapons: Array
    trails: Array
    """For each pool slot: an id, and then (x, y, z) in centimetres for each tick of the rewind,
    in a ring. Each has only its lowest 16 bits, as nothing gets 327 m from where it just was."""
    ailments: Array
    """A row for each pool slot."""
    shots: Array
    """The projectiles in flight come first. The row after them is the shot being made."""
    counts: Array
    """How many projectiles are in flight, and how many there have been."""
    hits: Array
    """Scratch: whom a shot reaches, nearest first."""
