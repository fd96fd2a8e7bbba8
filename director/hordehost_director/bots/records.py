"""The arrays in which bots think. None has padding, since some are saved and hashed as bytes."""

from hordehost_protocol.wire.units import WEAPONS_MAX
from hordehost_world.crowd.arrays import record

NONE = -1
CORNERS_MAX = 16
NEAR_MAX = 16
OBJECT_TYPES_MAX = 256

BOT = record(
    seat="i8",
    seed="i8",
    leaders="i8",  # A bit for each seat that it keeps near.
    deputies="i8",  # The same for when none of those is in play.
    fellows="i8",  # The same for each that a bot plays.
    # Its skill.
    reaction_ticks="i8",
    aim_error_turns="f8",
    flee_m="f8",
    pace="f8",
    dodge_chance="f8",
    # Its body.
    step_m="f8",
    poses="i8",  # It moves itself, and tells the host where it is.
    placed="i8",  # With poses: its own position is valid.
    placement="i8",
    is_located="i8",  # The next four are from the last tick.
    poly="i8",
    x="f8",
    y="f8",
    z="f8",
    yaw="i8",
    # Its weapons.
    equipped="i8",  # The row of the one in hand.
    usable="i8",  # A bit for each that it can take in hand and has rounds for.
    automatic="i8",
    range_m="f8",  # The longest of the usable ones' or, with none, of the automatic ones'.
    ranges_m=("f4", WEAPONS_MAX),
    empty_ticks=("i4", WEAPONS_MAX),  # Until when it takes each for empty.
    may_reload="i8",
    switch_tick="i8",
    # Its order.
    order_goal="i8",  # A place in `ORDER_GOALS`.
    order_id="i8",
    order_row="i8",  # Where that enemy was last found in the table.
    order_x="f8",
    order_y="f8",
    order_z="f8",
    within_m="f8",
    attack_id="i8",
    attack_row="i8",
    uses="i8",
    holds_fire="i8",
    ignored=("u1", OBJECT_TYPES_MAX // 8),  # A bit for each type of pickup.
    # Whom it shoots.
    is_crowded="i8",  # The next field is full.
    near_row=("i4", NEAR_MAX),  # The last tick's nearest enemies.
    target_id="i8",
    target_row="i8",
    target_x="f8",  # Where that was a tick ago.
    target_z="f8",
    ready_tick="i8",  # When it has reacted to that target.
    is_masked="i8",  # One more than the seat of a teammate in its line of fire, or 0.
    # What it is doing.
    task="i8",
    is_walking="i8",
    place_x="f8",  # What it goes to.
    place_y="f8",
    place_z="f8",
    goal_x="f8",  # Where it stands, to be there.
    goal_y="f8",
    goal_z="f8",
    pickup_id="i8",
    pickup_tick="i8",  # When it gives that pickup up.
    skipped_id="i8",  # The last that it gave up.
    has_home="i8",
    home_x="f8",  # It wanders round where it first had nothing to do.
    home_y="f8",
    home_z="f8",
    wander_tick="i8",
    barred_task="i8",  # The last one for which it found no route, and until when that counts.
    barred_tick="i8",
    # Its way there.
    replan_tick="i8",  # It asks for no route before this,
    expiry_tick="i8",  # and keeps none after this.
    end_x="f8",  # Where its goal was when the route was planned.
    end_z="f8",
    corners="i8",  # The route is the first so many of these, the next one last.
    corner_x=("f8", CORNERS_MAX),
    corner_z=("f8", CORNERS_MAX),
    escape_x="f8",  # The direction in which it evades, or gets unstuck.
    escape_z="f8",
    escape_tick="i8",
    sidestep_tick="i8",
    check_x="f8",  # Where it was when it last made progress, and when.
    check_z="f8",
    check_tick="i8",
)
"""All that a bot remembers."""

CONTROLS = ["move_x", "move_z", "yaw", "fire", "pitch", "equip", "reload", "revive"]
TURN = record(
    is_up="i8",
    near="i8",  # How many enemies the next four list, nearest first.
    near_row=("i8", NEAR_MAX),
    near_key=("i8", NEAR_MAX),
    near_x=("f8", NEAR_MAX),
    near_z=("f8", NEAR_MAX),
    leader="i8",  # The seat that it keeps near, or NONE.
    threat_m="f8",  # To the nearest that can walk straight at it.
    target="i8",  # This and the next two are rows of the table, or NONE.
    victim="i8",  # The nearest teammate who is held.
    quarry="i8",  # The enemy that it is ordered to attack.
    mark_m="f8",  # How far above the target's position it aims.
    roam_m="f8",  # How much further from its goal it may be.
    slack_m="f8",  # How far short of the goal a straight walk may end.
    urge="f8",  # How much the goal counts while it evades.
    caution_m="f8",  # It evades enemies that are nearer than this.
    needs_route="i8",
    **dict.fromkeys(CONTROLS, "i8"),
)
"""What one kernel leaves for the next. Nothing in it outlasts a tick."""

TELEGRAPH = record(id="i8", x0="f8", z0="f8", x1="f8", z1="f8", radius_m="f8", tick="i8")
"""Covers all within `radius_m` of a line, since `tick`."""

WEAPON = record(
    dps="f8",  # Damage a second, if all hits.
    spread="f8",  # How far a shot strays in a metre.
    ticks_per_m="f8",  # Of a projectile's flight.
    drop_m="f8",  # How far it falls in its first tick.
    carry_m="f8",  # How far a shot goes.
    blast_m="f8",
    is_swung="i8",  # It hits around its user.
    pierces="i8",
    hurts_mates="i8",
    hurts_self="i8",
)

FIGURES = record(seats="i8", tick_rate="i8", revive_m="f8")
"""Of the scenario."""
