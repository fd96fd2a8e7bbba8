"""The arrays of a world. None has padding, since they are checkpointed and hashed as bytes."""

from typing import NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Spawned
from hordehost_protocol.wire.units import MODIFIER_BITS, NAME, POSITION, WEAPONS_MAX
from hordehost_world.jit import Array

NOBODY = -1
NEVER = 2**31 - 1

BEHAVIORS = ("chase", "wander", "march", "hold")
CHASE, WANDER, MARCH, HOLD = range(4)

FREE, STEERED, BUSY = range(3)
"""An enemy's `grip`: its specials decide nothing, where it walks, or all that it does."""

RESPAWN_PLACES = ("start", "teammate", "body")
AT_START, AT_TEAMMATE, AT_BODY = range(3)

MOVED, ARMED, LIVED, SCORED, REFUSED = (1 << bit for bit in range(5))
"""The bits of a player's `news`: what clients must be told at the end of the tick."""
NEW_STATE, SHOVED, DOOR_MOVED, TOO_FAST, BLOCKED, TELEPORTED, RESPAWNED = range(1, 8)
"""Places in `MOVE_REASONS`. From `TOO_FAST` on, the host overrules the player's position."""

PLAYER = np.dtype(
    [
        ("x_m", "f8"),  # Always on the mesh.
        ("y_m", "f8"),
        ("z_m", "f8"),
        ("lean_x_m", "f8"),  # From there to the pose that the game reported.
        ("lean_y_m", "f8"),
        ("lean_z_m", "f8"),
        ("push_x_mps", "f8"),
        ("push_z_mps", "f8"),
        ("speed_mps", "f8"),
        ("allowance_m", "f8"),  # How far poses may still go.
        ("shoved_m", "f8"),  # By how much knockback has raised its limit.
        ("spent_ticks", "f8"),  # Of the catch-up. Only silence earns them back.
        ("health", "f8"),
        ("damage_boost", "f8"),
        ("speed_boost", "f8"),
        ("health_boost", "f8"),
        ("ready_clock", "f8"),  # The `arms_clock` from which a weapon can fire.
        ("carried", "i8"),  # A bit for each weapon.
        ("score", "f8"),
        ("damage", "f8"),
        ("damage_taken", "f8"),
        *((figure, "i4") for figure in ("kills", "shots", "hits", "downs", "deaths", "revives")),
        ("poly", "i4"),
        ("yaw", "i4"),  # In 65,536ths of a turn.
        ("ack", "i4"),  # The last input taken.
        ("clock", "i4"),  # The tick that the last control stood for, never past the match's.
        ("placement", "i4"),
        ("shoved_ticks", "i4"),  # For how long `shoved_m` still counts.
        ("air_ticks", "i4"),  # For how many of their controls they have hung in the air.
        ("arms_clock", "i4"),  # The tick that it is to the player's weapons.
        ("weapon", "i4"),
        ("reloaded_clock", "i4"),  # When the reload ends, by the `arms_clock`.
        ("reloaded_tick", "i4"),  # The same by the match's, or 0 with no reload.
        ("loaded", "i4", (WEAPONS_MAX,)),
        ("spare", "i4", (WEAPONS_MAX,)),
        ("ends_tick", "i4"),  # When they bleed out or respawn.
        ("respawns", "i4"),  # How many are left. -1 is no limit.
        ("helping_tick", "i4"),  # Until when they hold `revive`.
        ("revived_tick", "i4"),
        ("reviver", "i1"),
        ("downed", "i1"),
        ("seated", "i1"),
        ("away", "i1"),
        ("heard", "i1"),  # In this tick, if the game moves its own players.
        ("news", "i2"),
        ("move_reason", "i1"),
        ("claim_fault", "i1"),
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
        ("speed_tolerance", "f8"),  # This and the next seven are for poses.
        ("jump_m", "f8"),
        ("leap_m", "f8"),
        ("perch_m", "f8"),
        ("dash_m", "f8"),
        ("dash_mps", "f8"),
        ("margin_m", "f8"),
        ("air_ticks", "i8"),
        ("crawl_mps", "f8"),
        ("revive_m", "f8"),
        ("revive_share", "f8"),
        ("stuck_s", "f8"),
        ("modifier_reward", "f8"),
        ("link_names", "i4", 3),  # For each of `LINK_KINDS`.
        ("poses", "i4"),
        ("invulnerable", "i4"),
        ("bleed_ticks", "i4"),  # 0 if players do not go down. This and the next can be NEVER.
        ("respawn_ticks", "i4"),
        ("respawn_at", "i4"),
        ("respawn_on_wave", "i4"),
        ("respawns", "i4"),
        ("revive_ticks", "i4"),
        ("rewind_ticks", "i4"),
        ("corpse_ticks", "i4"),
        ("retarget_ticks", "i4"),
        ("burst_ticks", "i4"),  # How many late inputs a player may catch up on.
    ]
)

LOG_COLUMNS = 6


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
    """This tick's events: a code and up to five fields. The first cell counts the rows below."""
