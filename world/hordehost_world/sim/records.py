"""The arrays that a world changes. None has padding, since they are saved and hashed as bytes."""

from typing import NamedTuple

from hordehost_protocol.events import EVENTS, Spawned
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import MODIFIER_BITS, NAME, POSITION, WEAPONS_MAX
from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Array
from hordehost_world.nav import Ground
from hordehost_world.sim.tables import DEATH_BLAST, PIERCE_MAX

NOBODY = -1

RawSpot = tuple[int, float, float, float]
"""A `Spot` as kernels take and return it. Its polygon is -1 if there is none."""
SPOT_FIELDS = ["poly", "x_m", "y_m", "z_m"]
"""Those of a player, a body or a start that make a `Spot`."""

BEHAVIORS = ("chase", "wander", "march", "hold")
CHASE, WANDER, MARCH, HOLD, VISIT = range(5)
"""With the last, which only a directed enemy has, it goes to its body's goal and stays there."""
HURT_BY_SEAT = 2
"""What `hurt_by` adds to a seat or to NOBODY, so that 0 is unhurt."""

FREE, STEERED, BUSY = range(3)
"""In `ability_control`: its abilities decide nothing, where it walks, or all that it does."""

READY, WINDING, CHARGING, RECOVERING, FUSED, SPENT, HOLDING = range(7)
"""A caster's phase. `FUSED` and `SPENT` are those of the dead."""

DIRTY_MOVEMENT, DIRTY_WEAPON, DIRTY_LIFE, DIRTY_SCORE, DIRTY_CLAIM = (1 << bit for bit in range(5))
"""The bits of a player's `dirty`: what clients must be told at the end of the tick."""
DIRTY_LOADOUT, DIRTY_NEXT_SPEED = DIRTY_CLAIM << 1, DIRTY_CLAIM << 2
NEW_STATE, SHOVED, DOOR_MOVED, TOO_FAST, BLOCKED, TELEPORTED, RESPAWNED = range(1, 8)
"""Places in `MOVE_REASONS`. From `TOO_FAST` on, the host overrules the player's position."""

PLAYER = record(
    x_m="f8",  # Always on the mesh.
    y_m="f8",
    z_m="f8",
    offset_x_m="f8",  # From there to the pose that the game reported.
    offset_y_m="f8",
    offset_z_m="f8",
    fall_m="f8",  # In the air: how far above `y_m` the floor was that they left.
    push_x_mps="f8",
    push_z_mps="f8",
    speed_mps="f8",
    allowance_m="f8",  # How far poses may still go.
    shoved_m="f8",  # By how much knockback has raised its limit.
    spent_ticks="f8",  # Of the catch-up. Only silence earns them back.
    health="f8",
    damage_boost="f8",  # This and the next are the products of all their statuses and boosts.
    speed_boost="f8",
    health_boost="f8",
    statuses="i8",  # A bit for each column in which they have one.
    next_speed_mps="f8",
    next_speed_tick="i8",  # When a status that changes their speed runs out, or 0.
    ready_clock="f8",  # The `weapon_clock` from which a weapon can fire.
    carried="i8",  # A bit for each weapon that they can take in hand.
    automatic="i8",  # The same for those that fire by themselves.
    score="f8",
    damage="f8",
    damage_taken="f8",
    **dict.fromkeys(("kills", "shots", "hits", "downs", "deaths", "revives"), "i4"),
    poly="i4",
    yaw="i4",  # In 65,536ths of a turn.
    pitch="i4",
    ack="i4",  # The last input taken.
    clock="i4",  # The tick that the last control stood for, never past the match's.
    placement="i4",
    shoved_ticks="i4",  # For how long `shoved_m` still counts.
    air_ticks="i4",  # For how many of their controls they have hung in the air.
    weapon_clock="i4",  # The tick that it is to the player's weapons.
    weapon="i4",  # It is in hand, unless none is `carried`.
    first_weapon="i4",  # The row at which their own weapons begin in the table.
    reloaded_clock="i4",  # When the reload ends, by the `weapon_clock`.
    reloaded_tick="i4",  # The same by the match's, or 0 with no reload.
    loaded=("i4", WEAPONS_MAX),
    spare=("i4", WEAPONS_MAX),
    ends_tick="i4",  # When they bleed out or respawn.
    respawns="i4",  # How many are left. -1 is no limit.
    reviving_tick="i4",  # Until when they hold `revive`.
    revived_tick="i4",
    grabber="i4",  # The id of the enemy that holds them, or 0.
    grab="i4",  # With which row of the grabs.
    grabbable_tick="i4",
    rescue_damage="f4",  # What teammates have done to the grabber: in all, and the hardest shove.
    rescue_mps="f4",
    rescuer="i1",  # Who last did either in this tick, or NOBODY.
    reviver="i1",
    downed="i1",
    seated="i1",
    away="i1",
    heard="i1",  # In this tick, if the game moves its own players.
    dirty="i2",
    move_reason="i1",
    claim_fault="i1",
)

ENEMY = record(
    id="i4",  # 0 while the slot is in the pool.
    kind="i2",  # A row of the kinds. A slot keeps it for its next enemy.
    state="i1",
    target="i1",  # A seat, or NOBODY.
    health="f4",
    damage="f4",
    until_tick="i4",  # When its entrance ends, it wanders on, or its corpse goes.
    attack_tick="i4",  # When it can next attack.
    expire_tick="i4",
    stall_tick="i4",  # While idle, when it expires if it stays stranded. Else 0.
    spawner="i1",  # A row of the spawners.
    behavior="i1",
    waypoint="i2",  # The one that it marches toward, or -1.
    lane_m="f4",  # How far to the side of its route it marches.
    home_poly="i4",
    home_x_m="f4",  # Where it appeared or, if it travels, where it last stood.
    home_z_m="f4",
    shield="f4",  # It takes damage before health does.
    assigned="u4",  # A bit for each seat that it prefers, until the next field.
    assigned_tick="i4",
    walled_off="u4",  # A bit for each seat to which its route leads through a solid object.
    measured_tick="i4",  # When it last compared its routes to the players.
    check_tick="i4",  # When its progress is next checked.
    check_key="i4",  # A hash of its goal and the doors at the last check.
    check_m="f4",  # The length of its route then, or 0 if it has not walked freely since.
    is_stuck="i1",
    can_walk="i1",  # Whether it spawned with any speed.
    is_directed="i1",  # Whether a lure, a goal or its senses choose its behaviour.
    own_behavior="i1",  # What it returns to afterwards.
    keeps_target="i1",  # Whether they choose its target too.
    idle_state="i1",  # What it shows in the place of `idle`, or 0.
    hurt_by="i1",  # Who last hurt it, until its senses have noticed.
    modifiers="i1",  # How many it has.
    ability_control="i1",
    statuses="i8",  # A bit for each column in which it has one.
    full_speed_mps="f4",  # While it has any, its speed without them.
)

CAMERA = record(x_m="f8", y_m="f8", z_m="f8", yaw="f8", pitch="f8", fov="f8", aspect="f8")
"""Angles are in turns. `fov` is 0 until the seat reports a camera."""

_SPAWNED = EVENTS.by_type[Spawned]
_CM = [("x", "i4"), ("y", "i4"), ("z", "i4")]
_NARROW: dict[object, object] = {POSITION: _CM, NAME: "i2", MODIFIER_BITS: "i1"}
_WIDE = {field: "?" if hint is bool else "i4" for field, hint in _SPAWNED.hints.items()}
SPAWN = record(**{field: _NARROW.get(_SPAWNED.units.get(field), _WIDE[field]) for field in _WIDE})
"""An enemy's `spawned` event, kept for snapshots and digests."""

CASTER = record(
    health_scale="f8",  # These three are its order's, which its children inherit.
    speed_scale="f8",
    damage_scale="f8",
    power="f8",  # It multiplies the damage of its abilities.
    id="i4",
    slot="i4",
    explosive="i1",
    regenerating="i1",
    spin="i1",  # Which way it orbits: 1 or -1.
    phase="i1",
    ability="i2",  # The ability that it is using.
    shown="i2",  # Whether clients have its telegraph.
    until_tick="i4",  # When the phase ends or, in a charge, when the coasting does.
    ready_ticks=("i4", DEATH_BLAST),  # When it can next use each ability.
    support_tick="i4",
    regeneration_tick="i4",
    last_health="f4",
    hit_seats="u4",  # A bit for each seat that this charge has hit.
    poly="i4",  # Where it stands, whatever knocks it.
    x_m="f4",
    y_m="f4",
    z_m="f4",
    mark_poly="i4",  # The middle of its circle, or the end of its line.
    mark_x_m="f4",
    mark_y_m="f4",
    mark_z_m="f4",
    dir_x="f4",  # A unit vector along its line.
    dir_z="f4",
    run_m="f4",  # What is left of a charge, before the coasting.
    object="i4",  # The id of the one that its ability is aimed at, or 0.
)
"""An enemy that has abilities, or a modifier that acts."""

HELD_PLAYER = record(
    damage="f8",  # Of each pulse.
    carry_m="f8",  # What is left of a carry.
    nearest_m="f8",  # The least distance that there has been between the two.
    seat="i4",
    id="i4",  # The grabber's, as are the next five.
    slot="i4",
    poly="i4",
    x_m="f4",
    y_m="f4",
    z_m="f4",
    grab="i4",
    ends_tick="i4",  # It can be NEVER.
    pulse_tick="i4",
    alone_ticks="i4",  # For how long no teammate has been able to help.
)
"""A grab that is under way."""

SHOT = record(
    x_m="f8",
    y_m="f8",
    z_m="f8",
    offset_x_m="f8",  # It is aimed from this far beside the place whose sight counts.
    offset_z_m="f8",
    dir_x="f8",  # A unit vector.
    dir_y="f8",
    dir_z="f8",
    speed_mps="f8",
    gravity_mps2="f8",
    radius_m="f8",
    left_m="f8",  # Of its range.
    lag_ticks="f8",  # How far in the past its shooter sees enemies.
    damage="f8",
    knockback_mps="f8",
    **dict.fromkeys(("arc", "blast_m", "falloff", "friendly_share", "self_share"), "f8"),
    **dict.fromkeys(("pierce", "targets", "through_walls"), "i4"),
    is_aimed="i4",  # Whether it can hit a weak point.
    damage_type="i4",
    id="i4",
    look="i4",
    poly="i4",
    seat="i4",  # Its shooter: this, the id in the next field, or neither.
    enemy="i4",
    weapon="i4",  # The scenario's row. The shot has its own copy of all figures that can vary.
    applies="i4",  # This and the next are of an enemy's shot.
    grab="i4",
    object="i4",  # As in its caster.
    pierced="i4",
    hit_ids=("i4", PIERCE_MAX + 2),  # The ids of those that it has pierced.
)
"""A projectile in flight or, for a moment, any other shot."""

HELD_STATUS = record(
    speed="f8",  # These four are of all its stacks.
    damage="f8",
    damage_taken="f8",
    pulse_damage="f4",
    pulse_tick="i4",
    ends_tick="i4",  # It can be NEVER.
    row="i4",  # Of the body that has it.
    enemy="i4",  # Who last applied it: this id, or the seat in the next field, or NOBODY in both.
    seat="i2",
    status="i2",
    stacks="i4",
)
"""A status that a body has. It means nothing unless the body's `statuses` has its bit."""

HIT = record(gap_m="f8", slot="i8")

IN_FLIGHT, LAUNCHED = range(2)
"""The places in `counts`."""


def or_none(value: int, nothing: int = NOBODY) -> int | None:
    """A field as Python has it, given the value that stands for nothing."""
    return None if value == nothing else int(value)


class SimArrays(NamedTuple):
    """A world as kernels take it. `bodies` and `enemies` have a row for each pool slot."""

    config: Array
    kinds: Array
    starts: Array
    spawners: Array
    waypoints: Array
    players: Array
    enemies: Array
    bodies: Array
    log: Array
    """This tick's events: a code and up to five fields. The first cell counts the rows below."""
    statuses: Array
    """A row for each seat and then, if enemies can have any, for each pool slot."""


class WeaponArrays(NamedTuple):
    """A world's weapons as kernels take them. An array that no weapon needs has no rows."""

    table: Array
    history: Array
    """For each pool slot: an id, and then (x, y, z) in centimetres for each tick of the rewind,
    in a ring. Each has only its lowest 16 bits, as nothing gets 327 m from where it just was.
    With friendly fire, a row for each seat comes first, with a `placement` for its id."""
    shots: Array
    """The projectiles in flight come first. The row after them is the shot being made."""
    counts: Array
    """How many projectiles are in flight, and how many there have been."""
    hits: Array
    """Scratch: whom a shot reaches, nearest first."""
    strips: Array
    """Scratch: an index of enemies. It has rows only for the step of projectiles."""


class TickContext(Persistent):
    """What every call of a kernel needs. Each is replaced in play, so the parts share this."""

    now: Saved[int]
    """The latest tick that was played."""
    ground: Ground
    """With the doors as they are."""
    sim: SimArrays
    """It is replaced when the pool grows."""
