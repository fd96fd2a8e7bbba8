"""The arrays of a world. None has padding, since they are checkpointed and hashed as bytes."""

from typing import NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Spawned
from hordehost_protocol.units import MODIFIER_BITS, NAME, POSITION
from hordehost_world.jit import Array

NOBODY = -1

BEHAVIORS = ("chase", "wander", "march", "hold")
CHASE, WANDER, MARCH, HOLD = range(4)

FREE, STEERED, BUSY = range(3)
"""An enemy's `grip`: its specials decide nothing, where it walks, or all that it does."""

PLAYER = np.dtype(
    [
        ("x_m", "f8"),
        ("y_m", "f8"),
        ("z_m", "f8"),
        ("push_x_mps", "f8"),
        ("push_z_mps", "f8"),
        ("health", "f8"),
        ("poly", "i4"),
        ("yaw", "i4"),  # In 65,536ths of a turn.
        ("ack", "i4"),  # The last input taken.
        ("clock", "i4"),  # The tick that the last input stood for. It cannot pass the match's.
        ("fire_clock", "i4"),  # The `clock` from which the weapon is ready.
        ("respawn_tick", "i4"),
        ("seated", "i4"),
        ("away", "i4"),
    ]
)

ENEMY = np.dtype(
    [
        ("id", "i4"),  # 0 while the slot is in the pool.
        ("kind", "i2"),  # A row of the kinds. A slot keeps its kind for good.
        ("state", "i1"),
        ("target", "i1"),  # A seat, or NOBODY.
        ("health", "f4"),
        ("damage", "f4"),
        ("until_tick", "i4"),  # When its entrance ends, it wanders on, or its corpse goes.
        ("attack_tick", "i4"),  # When it can next attack.
        ("expire_tick", "i4"),
        ("stall_tick", "i4"),  # On an errand, when it gives up unless it gets on. Otherwise 0.
        ("post", "i1"),  # Its spawner's row of the posts.
        ("behavior", "i1"),
        ("waypoint", "i2"),  # The one that it marches toward, or -1.
        ("lane_m", "f4"),  # How far to the side of its route it marches.
        ("home_poly", "i4"),
        ("home_x_m", "f4"),  # Where it appeared or, if it travels, where it last made progress.
        ("home_z_m", "f4"),
        ("shield", "f4"),  # It takes damage before health does.
        ("assigned", "u4"),  # A bit for each seat that it prefers, until the next field.
        ("assigned_tick", "i4"),
        ("modifiers", "i1"),  # How many it has.
        ("grip", "i1"),
    ]
)

CAMERA = np.dtype(
    [(field, "f8") for field in ("x_m", "y_m", "z_m", "yaw", "pitch", "fov", "aspect")]
)
"""Angles are in turns. `fov` is 0 until the seat reports a camera."""

POST = np.dtype(
    [
        ("x_m", "f8"),
        ("z_m", "f8"),
        ("aggro_m", "f8"),  # Infinite if there is no limit.
        ("wander_m", "f8"),
        ("goal_poly", "i8"),  # -1 if there is no goal.
        ("goal_x_m", "f8"),
        ("goal_y_m", "f8"),
        ("goal_z_m", "f8"),
    ]
)
"""What the enemies of one spawner guard, and where they go when they have nobody to chase."""

WAYPOINT = np.dtype(
    [
        ("poly", "i4"),
        ("x_m", "f8"),
        ("z_m", "f8"),
        ("side_x", "f8"),  # A unit vector across the route.
        ("side_z", "f8"),
        ("last", "i4"),
    ]
)

TURRET = np.dtype(
    [
        ("poly", "i4"),
        ("x_m", "f8"),
        ("y_m", "f8"),
        ("z_m", "f8"),
        ("range_m", "f8"),
        ("damage", "f8"),
        ("knockback_mps", "f8"),
        ("damage_type", "i4"),
        ("through_walls", "i4"),
        ("interval_ticks", "i4"),
        ("only", "i4"),  # The post whose enemies it shoots, or -1 for all.
        ("name", "i4"),
    ]
)

_SPAWNED = EVENTS.by_type[Spawned]
_CM = [("x", "i4"), ("y", "i4"), ("z", "i4")]
_NARROW: dict[object, object] = {POSITION: _CM, NAME: "i2", MODIFIER_BITS: "i1"}
SPAWN = np.dtype(
    [
        (field, _NARROW.get(_SPAWNED.units.get(field)) or ("?" if hint is bool else "i4"))
        for field, hint in _SPAWNED.hints.items()
    ]
)
"""An enemy's `spawned` event, kept for snapshots and digests."""

KIND = np.dtype(
    [
        ("radius_m", "f8"),
        ("height_m", "f8"),
        ("lift_m", "f8"),  # How far above its position its body begins.
        ("accel_mps2", "f8"),
        ("stop_m", "f8"),
        ("range_m", "f8"),
        ("knockback_mps", "f8"),
        ("reward", "f8"),
        ("sacrifice", "i8"),
        ("girth_m", "f4"),  # This and the next three are as in a body.
        ("margin_m", "f4"),
        ("build", "i4"),
        ("gait", "i4"),
        ("attack_ticks", "i4"),
        ("damage_type", "i4"),
        ("name", "i4"),
    ]
)

START = np.dtype([("poly", "i8"), ("x_m", "f8"), ("y_m", "f8"), ("z_m", "f8")])

RULES = np.dtype(
    [
        ("dt_s", "f8"),
        ("player_speed_mps", "f8"),
        ("player_health", "f8"),
        ("weapon_damage", "f8"),
        ("weapon_range_m", "f8"),
        ("weapon_knockback_mps", "f8"),
        ("stuck_s", "f8"),
        ("modifier_reward", "f8"),
        ("link_names", "i4", 3),  # For each of `LINK_KINDS`.
        ("weapon_ticks", "i4"),
        ("weapon_damage_type", "i4"),
        ("auto_aim", "i4"),
        ("through_walls", "i4"),
        ("invulnerable", "i4"),
        ("respawn_ticks", "i4"),
        ("corpse_ticks", "i4"),
        ("retarget_ticks", "i4"),
        ("burst_ticks", "i4"),  # How many late inputs a player may catch up on.
    ]
)

INPUT_COLUMNS = 8
"""A seat, then the fields of `Input`."""
LOG_COLUMNS = 5


class Scene(NamedTuple):
    """A world as kernels take it. `bodies` and `enemies` have a row for each pool slot."""

    rules: Array
    kinds: Array
    starts: Array
    posts: Array
    waypoints: Array
    players: Array
    enemies: Array
    bodies: Array
    log: Array
    """This tick's events: a code and up to four fields. The first cell counts the rows below."""
