"""The read-only arrays that a scenario compiles to, which all its worlds share."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hordehost_protocol.movement import blockers
from hordehost_world.crowd.arrays import record
from hordehost_world.jit import Array, Record
from hordehost_world.nav import Level
from hordehost_world.nav.links import LINK_KINDS
from hordehost_world.sim import status_tables
from hordehost_world.sim.goal_records import SenseTable

NEVER = 2**31 - 1
UNLIMITED = -1

RESPAWN_PLACES = ("start", "teammate", "body")
AT_START, AT_TEAMMATE, AT_BODY = range(3)

WEAPON_TYPES = ("hitscan", "projectile", "melee", "explosion")
HITSCAN, PROJECTILE, MELEE, EXPLOSION = range(4)
PIERCE_MAX = 16
TARGETS_MAX = 256
PLAYER_RADIUS_M, PLAYER_HEIGHT_M = blockers.PLAYER_RADIUS_M, 2.0
"""A player is this cylinder to shots, charges, rays and objects."""

ABILITY_TYPES = SLAM, CHARGE, SHELL, AIMED_SHOT, DEATH_BLAST, MODIFIER_BLAST = range(6)
"""The living use the first four. The last is that of the `explosive` modifier."""

_RESISTANCES = {
    "resisted_types": "i8",  # How many of the next are in use.
    "resistances": (status_tables.RESISTANCE, status_tables.RESISTANCES_MAX),
}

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
    rewinds_players="i4",
    # As in a kind. In the same order, numba would take a kind for one of these, and warn.
    player_body=record(lift_m="f8", height_m="f8", radius_m="f8"),
    corpse_ticks="i4",
    retarget_ticks="i4",
    burst_ticks="i4",  # How many late inputs a player may catch up on.
    reports_attacks="i4",  # These three are set if the game's rules have the hook.
    defers_enemy_damage="i4",
    defers_player_damage="i4",
    named_statuses="i4",
    statuses_that_hold="i8",  # This and the next two have a bit for each column.
    statuses_that_disarm="i8",
    statuses_past_death="i8",
    **_RESISTANCES,  # Of players.
    # As arrays of their own, these two would cost each call of a kernel.
    statuses=(status_tables.STATUS, status_tables.STATUSES_MAX),
    applied=(status_tables.APPLIED, status_tables.APPLIED_MAX),
)

KIND = record(
    radius_m="f8",
    height_m="f8",
    lift_m="f8",  # How far above its position its body begins.
    accel_mps2="f8",
    stop_m="f8",
    range_m="f8",
    longest_range_m="f8",  # Of its attack and its abilities, except a charge, which needs ground.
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
    applies="i4",  # The statuses of its attack, as a place in the config's `applied`.
    grab="i8",  # The row of its attack's grab, or 0.
    immunities="i8",  # A bit for each column of statuses.
    **_RESISTANCES,
    weak_points=(status_tables.WEAK_POINT, status_tables.WEAK_POINTS_MAX),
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

MOUNT = record(
    weapon="i4",
    seat="i4",  # Who carries it. With -1 it stands at the next four fields.
    poly="i8",
    x_m="f8",
    y_m="f8",
    z_m="f8",
    spawner="i4",  # The spawner whose enemies it aims at, or -1 for all.
    search_ticks="i4",  # How long one on a player or an object waits when it finds no target.
    name="i4",
    object="i4",  # The id of the one that it is on, or 0. The fields below are that object's.
    owner="i4",  # A seat, or -1.
    yaw="i4",
    half_x_m="f8",
    half_z_m="f8",
)
"""A weapon that fires by itself."""

WEAPON = record(
    damage="f8",
    range_m="f8",
    knockback_mps="f8",
    interval_ticks="f8",  # It need not be whole.
    spread="f8",  # In turns from the aim, as is the next.
    arc="f8",
    fan="f8",  # In turns from one pellet to the next.
    friendly_share="f8",
    self_share="f8",
    speed_mps="f8",
    gravity_mps2="f8",
    radius_m="f8",  # Of a projectile.
    blast_m="f8",
    falloff="f8",
    applies="i8",  # As in a kind. Its slow and its burn are among them.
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
    automatic="i4",
    follows_aim="i4",
    number="i4",  # Its row among the scenario's.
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
    applies="i4",
    grab="i4",
    is_manual="i2",  # Only the rules start it.
    pierces="i2",  # Its line hits every player on it.
)

GRAB = record(
    damage="f8",
    speed_mps="f8",  # 0 for a pin.
    carry_m="f8",
    reach_m="f8",  # How near a pull brings its victim.
    break_damage="f8",  # This and the next can be infinite.
    break_mps="f8",
    type="i4",
    damage_type="i4",
    pulse_ticks="i4",
    duration_ticks="i4",  # This and the next can be NEVER.
    alone_ticks="i4",
    grace_ticks="i4",
    recovery_ticks="i4",
    ability="i4",  # The one that it comes of, or -1 for a plain attack.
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
    applies="i4",  # To them.
    has_abilities="i4",  # Whether it is a caster even with no modifier.
)

OBJECT_TYPE = record(
    half_x_m="f8",
    half_z_m="f8",
    height_m="f8",
    radius_m="f8",  # From its middle to a corner, seen from above.
    magnet_m="f8",
    reach_m="f8",  # Of a trigger, beyond its box.
    repair="f8",  # From one player, every `repair_ticks`.
    detour_m="f8",  # How much further enemies walk to spare it. It is 0 without health.
    is_solid="i8",
    health="f4",
    repair_ticks="i4",
    magnet_ticks="i4",
    lifetime_ticks="i4",  # This and the next can be NEVER.
    interval_ticks="i4",
    is_pickup="i4",
    feels_players="i4",
    feels_enemies="i4",
    name="i4",
    weapon="i8",  # A row of the weapons, or -1.
    is_target="i4",  # Whether any preference has it.
)

OBJECT_TYPES_MAX = 256
PREFERENCE = record(distraction_m="f8", has_any="i8", types=("u1", OBJECT_TYPES_MAX))
"""An enemy's `targets`, with a flag for each type of object."""


class ObjectTable(NamedTuple):
    types: Array
    reasons: tuple[int, ...]
    """The name of each of `REMOVAL_REASONS`."""
    preferences: Array
    """A row for each kind and a column for each spawner, or no rows if none has `targets`."""
    mount: Array
    """One row: what the mounts of all objects have in common."""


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
    blocker_sizes_cm: Array
    """Each kind's radius, lift and height. It is empty unless players are solid."""
    starts: Array
    """A row for each seat."""
    spawners: Array
    waypoints: Array
    turrets: Array
    automatic: Array
    """These two are mounts. The second has a row for each seat and each automatic weapon."""
    objects: ObjectTable
    doors: Mapping[str, bool]
    """Whether each of the mesh's doors starts open, by name."""
    door_types: Array
    """For each of those, a type of object with its health, repair and detour."""
    abilities: AbilityTable
    grabs: Array
    """Row 0 stands for no grab."""
    senses: SenseTable
    weapons: Array
    """Those that `weapon_names` names, and then those that turrets have of their own."""
    weapon_names: tuple[str, ...]
    loadout: tuple[int, ...]
    """The weapons that a player starts with."""
    vary_weapon: Callable[[str, Mapping[str, Any]], Record]
    """The row of a named weapon with other figures. Raises `ValueError` if they do not fit it."""
