"""The arrays of specials."""

from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array

FORMS = ("slam", "charge", "shell", "shot", "blast", "explosion")
SLAM, CHARGE, SHELL, SHOT, BLAST, EXPLOSION = range(6)
"""The living use the first four. `BLAST` is a kind's own, and `EXPLOSION` the modifier's."""

READY, WINDING, CHARGING, RECOVERING, FUSED, SPENT = range(6)
"""An actor's phase. The last two are those of the dead."""

ABILITY = np.dtype(
    [
        ("damage", "f8"),
        ("knockback_mps", "f8"),
        ("radius_m", "f8"),
        ("range_m", "f8"),
        ("min_range_m", "f8"),
        ("speed_mps", "f8"),
        ("rock_m", "f8"),
        ("windup_ticks", "i4"),  # 0 if the kind lacks this ability.
        ("warning_ticks", "i4"),
        ("coast_ticks", "i4"),
        ("recovery_ticks", "i4"),
        ("cooldown_ticks", "i4"),
        ("sacrifice", "i4"),
        ("damage_type", "i4"),
        ("telegraph", "i4"),
    ]
)

TRAIT = np.dtype(
    [
        ("keep_away_m", "f8"),
        ("orbit_m", "f8"),
        ("support_m", "f8"),
        ("heal", "f8"),
        ("shield", "f8"),  # What it gives to allies.
        ("regeneration", "f8"),  # With the modifier, the share of its health regained in a tick.
        ("regeneration_max", "f8"),
        ("calm_ticks", "i4"),  # For how long it must go unhurt first.
        ("support_ticks", "i4"),
        ("allies", "i4"),  # 0 unless it is a supporter.
        ("special", "i4"),  # Whether it is an actor even with no modifier.
    ]
)

ACTOR = np.dtype(
    [
        ("health_scale", "f8"),  # These three are its order's, which its children inherit.
        ("speed_scale", "f8"),
        ("damage_scale", "f8"),
        ("power", "f8"),  # It multiplies the damage of its abilities.
        ("id", "i4"),
        ("slot", "i4"),
        ("explosive", "i1"),
        ("regenerating", "i1"),
        ("spin", "i1"),  # Which way it orbits: 1 or -1.
        ("phase", "i1"),
        ("form", "i2"),  # The ability that it is using.
        ("shown", "i2"),  # Whether clients have its telegraph.
        ("until_tick", "i4"),  # When the phase ends or, in a charge, when the coasting does.
        ("ready_ticks", "i4", (BLAST,)),  # When it can next use each ability.
        ("support_tick", "i4"),
        ("calm_tick", "i4"),
        ("last_health", "f4"),
        ("struck", "u4"),  # A bit for each seat that this charge has hit.
        ("poly", "i4"),  # Where it stands, whatever knocks it.
        ("x_m", "f4"),
        ("y_m", "f4"),
        ("z_m", "f4"),
        ("mark_poly", "i4"),  # The middle of its circle, or the end of its line.
        ("mark_x_m", "f4"),
        ("mark_y_m", "f4"),
        ("mark_z_m", "f4"),
        ("way_x", "f4"),  # A unit vector along its line.
        ("way_z", "f4"),
        ("run_m", "f4"),  # What is left of a charge, before the coasting.
    ]
)
"""An enemy that has abilities, or a modifier that acts."""


class Repertoire(NamedTuple):
    """What the kinds of one scenario can do."""

    traits: Array
    """A row for each kind."""
    abilities: Array
    """A row for each kind, and a column for each form."""

    def has_projectiles(self) -> bool:
        return bool(self.abilities["speed_mps"][:, SHOT].any())
