"""Which goal each enemy follows: a lure's, the rules', that of its senses, or else its own."""

import math

from hordehost_protocol.wire.state import CHASING
from hordehost_world.jit import Array, Record, inline_kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.goal_records import NO_GOAL, OBJECT_GOAL, PLAYER_GOAL, UNAWARE, SenseArrays
from hordehost_world.sim.kernels.damage import in_play, is_living
from hordehost_world.sim.kernels.goals import perception
from hordehost_world.sim.kernels.goals.approach import approach
from hordehost_world.sim.kernels.goals.directing import ANYBODY, chase, direct, release, visit
from hordehost_world.sim.kernels.goals.preferences import go_for_targets, list_targets
from hordehost_world.sim.kernels.goals.reactions import known_target, react
from hordehost_world.sim.kernels.idle import can_walk
from hordehost_world.sim.kernels.objects.reach import GONE, find_row
from hordehost_world.sim.kernels.objects.targets import TargetArrays
from hordehost_world.sim.records import NOBODY, SimArrays

_NONE = -1


@watched_kernel
def step_goals(
    ground: Ground,
    sim: SimArrays,
    senses: SenseArrays,
    goals: Array,
    lures: Array,
    objects: TargetArrays,
    tick: int,
) -> int:
    """Call it before `advance`. Returns how many rows the log has."""
    if len(senses.memories):
        perception.perceive(ground, sim, senses, tick)
    listed = objects.listed[: list_targets(objects)]
    for slot in range(len(sim.enemies)):
        enemy, body, goal = sim.enemies[slot], sim.bodies[slot], goals[slot]
        if not is_living(enemy):
            continue
        if goal["id"] != enemy["id"]:
            goal["id"], goal["lure"], goal["type"] = enemy["id"], 0, NO_GOAL
        lure, was_directed = _lure_of(enemy, body, goal, lures), enemy["is_directed"]
        if lure != _NONE:
            _follow_lure(sim, senses, slot, lures[lure], tick)
        elif _can_follow(sim, objects, goal):
            _follow_goal(ground, sim, senses, objects, slot, goal, tick)
        elif len(listed) and _prefers_object(ground, sim, senses, objects, listed, slot, tick):
            pass
        elif _uses_senses(sim, senses, slot):
            react(ground, sim, senses, slot, tick)
        elif enemy["is_directed"]:
            release(ground, sim, enemy, body)
        if enemy["is_stuck"] and (was_directed or enemy["is_directed"]):
            enemy["is_stuck"] = False
            enemy["check_m"] = body["stuck_s"] = body["jammed_s"] = 0.0
    return log.take(sim)


@inline_kernel
def _uses_senses(sim: SimArrays, senses: SenseArrays, slot: int) -> bool:
    has_rows = len(senses.memories) > 0
    return has_rows and perception.uses_senses(sim.enemies[slot], senses.memories[slot])


@inline_kernel
def _lure_of(enemy: Record, body: Record, goal: Record, lures: Array) -> int:
    """It keeps to its lure, wherever the way there leads. With none, it takes the nearest."""
    found, found_m2 = _NONE, math.inf
    for index in range(len(lures)):
        lure = lures[index]
        if lure["id"] == goal["lure"]:
            return index
        gap_m2 = perception.from_centre_m2(body, lure)
        is_near = gap_m2 <= lure["radius_m"] ** 2 and gap_m2 < found_m2
        if is_near and lure["draws"][enemy["kind"]] and can_walk(enemy, body):
            found, found_m2 = index, gap_m2
    if found != _NONE:
        goal["lure"] = lures[found]["id"]
    return found


@inline_kernel
def _follow_lure(sim: SimArrays, senses: SenseArrays, slot: int, lure: Record, tick: int) -> None:
    direct(sim.enemies[slot], NOBODY, CHASING)
    visit(sim, sim.enemies[slot], sim.bodies[slot], lure)
    if _uses_senses(sim, senses, slot):
        perception.notice_place(sim, senses.memories[slot], lure, perception.BY_LURE, NOBODY, tick)


@inline_kernel
def _can_follow(sim: SimArrays, objects: TargetArrays, goal: Record) -> bool:
    if goal["type"] == OBJECT_GOAL and find_row(objects.rows, goal["subject"]) == GONE:
        goal["type"] = NO_GOAL
    if goal["type"] == PLAYER_GOAL:
        return in_play(sim.players[goal["subject"]])
    return bool(goal["type"] != NO_GOAL)


@inline_kernel
def _follow_goal(
    ground: Ground,
    sim: SimArrays,
    senses: SenseArrays,
    objects: TargetArrays,
    slot: int,
    goal: Record,
    tick: int,
) -> None:
    """It gives the goal up where an enemy with none would expire as stuck."""
    enemy, body, has_senses = sim.enemies[slot], sim.bodies[slot], _uses_senses(sim, senses, slot)
    if goal["type"] == PLAYER_GOAL:
        chase(sim, enemy, body, goal["subject"])
        if has_senses:
            perception.notice_player(sim, senses, slot, goal["subject"], perception.BY_GOAL, tick)
    else:
        direct(enemy, known_target(senses.memories[slot]) if has_senses else ANYBODY, 0)
        if goal["type"] == OBJECT_GOAL:
            at = find_row(objects.rows, goal["subject"])
            if objects.rows[at]["health"] > 0.0:
                direct(enemy, NOBODY, CHASING)
            approach(ground, sim, objects, slot, at, tick)
        else:
            visit(sim, enemy, body, goal)
    if enemy["is_stuck"]:
        goal["type"] = NO_GOAL


@inline_kernel
def _prefers_object(
    ground: Ground,
    sim: SimArrays,
    senses: SenseArrays,
    objects: TargetArrays,
    listed: Array,
    slot: int,
    tick: int,
) -> bool:
    """Its `targets` are part of its own behaviour, so whatever it has noticed comes first."""
    has_senses = _uses_senses(sim, senses, slot)
    if has_senses and senses.memories[slot]["awareness"] != UNAWARE:
        return False
    return go_for_targets(ground, sim, objects, listed, slot, has_senses, tick)
