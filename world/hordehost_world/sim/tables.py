"""The read-only arrays that a scenario compiles to, which all its worlds share."""

from collections.abc import Mapping
from typing import NamedTuple

from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Array
from hordehost_world.nav import Level
from hordehost_world.nav.links import LINK_KINDS

NEVER = 2**31 - 1
UNLIMITED = -1

RESPAWN_PLACES = ("start", "teammate", "body")
AT_START, AT_TEAMMATE, AT_BODY = range(3)

WEAPON_TYPES = ("hitscan", "projectile", "melee", "explosion")
HITSCAN, PROJECTILE, MELEE, EXPLOSION = range(4)
PIERCE_MAX = 16
TARGETS_MAX = 256

ABILITY_TYPES = SLAM, CHARGE, SHELL, AIMED_SHOT, DEATH_BLAST, MODIFIER_BLAST = range(6)
"""The living use the first four. The last is that of the `explosive` modifier."""

CONFIG = record(
    dt_s="f8",
    player_speed_mps="f8",
    player_health="f8",
    speed_tolerance="f8",  # This and the next eight are for poses.
    jump_m="f8",
    leap_m="f8",
    perch_m="f8",
    dash_m="f8",
    dash_mps="f8",
    margin_m="f8",
    floor_error_m="f8",
    air_ticks="i8",
    crawl_mps="f8",
    revive_m="f8",
    revive_share="f8",
    stuck_s="f8",
    modifier_reward="f8",
    link_names=("i4", len(LINK_KINDS)),
    poses="i4",
    invulnerable="i4",
    bleed_ticks="i4",  # 0 if players do not go down. This and the next can be NEVER.
    respawn_ticks="i4",
    respawn_at="i4",
    respawn_on_wave="i4",
    respawns="i4",
    revive_ticks="i4",
    rewind_ticks="i4",
    corpse_ticks="i4",
    retarget_ticks="i4",
    burst_ticks="i4",  # How many late inputs a player may catch up on.
)

KIND = record(
    radius_m="f8",
    height_m="f8",
    lift_m="f8",  # How far above its position its body begins.
    accel_mps2="f8",
    stop_m="f8",
    range_m="f8",
    knockback_mps="f8",
    reward="f8",
    sacrifice="i8",
    min_gap_m="f4",  # This and the next four are as in a body.
    margin_m="f4",
    size_class="i4",
    link_set="i4",
    move_flags="i4",
    attack_ticks="i4",
    damage_type="i4",
    name="i4",
)

START = record(poly="i8", x_m="f8", y_m="f8", z_m="f8")

SPAWNER = record(
    x_m="f8",
    z_m="f8",
    aggro_m="f8",  # Infinite if there is no limit.
    wander_m="f8",
    goal_poly="i8",  # -1 if there is no goal.
    goal_x_m="f8",
    goal_y_m="f8",
    goal_z_m="f8",
)
"""What the enemies of one spawner guard, and where they go when they have nobody to chase."""

WAYPOINT = record(
    poly="i4",
    x_m="f8",
    z_m="f8",
    side_x="f8",  # A unit vector across the route.
    side_z="f8",
    last="i4",
)

TURRET = record(
    poly="i4",
    x_m="f8",
    y_m="f8",
    z_m="f8",
    range_m="f8",
    damage="f8",
    knockback_mps="f8",
    damage_type="i4",
    through_walls="i4",
    interval_ticks="i4",
    spawner="i4",  # The spawner whose enemies it shoots, or -1 for all.
    name="i4",
)

WEAPON = record(
    damage="f8",
    range_m="f8",
    knockback_mps="f8",
    interval_ticks="f8",  # It need not be whole.
    spread="f8",  # In turns from the aim, as is the next.
    arc="f8",
    speed_mps="f8",
    gravity_mps2="f8",
    radius_m="f8",  # Of a projectile.
    blast_m="f8",
    falloff="f8",
    slow_share="f8",
    burn_damage="f8",  # For each pulse.
    slow_ticks="i4",
    burn_ticks="i4",
    pulse_ticks="i4",
    burn_type="i4",
    type="i4",
    name="i4",
    damage_type="i4",
    pellets="i4",
    pierce="i4",
    targets="i4",
    magazine="i4",  # 0 if it has none.
    ammo="i4",  # Spare rounds at the start, or UNLIMITED.
    reload_ticks="i4",
    auto_aim="i4",
    through_walls="i4",
    claims="i4",
)

ABILITY = record(
    damage="f8",
    knockback_mps="f8",
    radius_m="f8",
    range_m="f8",
    min_range_m="f8",
    speed_mps="f8",
    rock_m="f8",
    windup_ticks="i4",  # 0 if the kind lacks this ability.
    warning_ticks="i4",
    coast_ticks="i4",
    recovery_ticks="i4",
    cooldown_ticks="i4",
    sacrifice="i4",
    damage_type="i4",
    telegraph="i4",
)

TRAIT = record(
    keep_away_m="f8",
    orbit_m="f8",
    support_m="f8",
    heal="f8",
    shield="f8",  # What it gives to allies.
    regeneration="f8",  # With the modifier, the share of its health regained in a tick.
    regeneration_max="f8",
    regeneration_delay_ticks="i4",  # For how long it must go unhurt first.
    support_ticks="i4",
    allies="i4",  # 0 unless it is a supporter.
    has_abilities="i4",  # Whether it is a caster even with no modifier.
)


class AbilityTable(NamedTuple):
    """What the kinds of enemy can do besides chase and hit."""

    traits: Array
    """A row for each kind."""
    abilities: Array
    """A row for each kind, and a column for each of `ABILITY_TYPES`."""


class WorldTables(NamedTuple):
    """All that a `World` is made from."""

    mesh: Level
    config: Array
    """One row."""
    kinds: Array
    starts: Array
    """A row for each seat."""
    spawners: Array
    waypoints: Array
    turrets: Array
    doors: Mapping[str, bool]
    """Whether each of the mesh's doors starts open, by name."""
    abilities: AbilityTable
    weapons: Array
    weapon_names: tuple[str, ...]
    loadout: tuple[int, ...]
    """The weapons that a player starts with."""
