"""What an enemy with senses does about what it knows: chase, search, or pass the time."""

import math

from hordehost_protocol.wire.state import ENTERING, PATROLLING, SEARCHING, SLEEPING
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim.goal_records import (
    ALERT,
    PATROL,
    ROAM,
    SLEEP,
    SUSPICIOUS,
    UNAWARE,
    SenseArrays,
)
from hordehost_world.sim.kernels.goals.directing import (
    behave,
    chase,
    direct,
    has_arrived,
    leave_lost_home,
    return_to_post,
    visit,
)
from hordehost_world.sim.kernels.goals.perception import apart_m2
from hordehost_world.sim.kernels.idle import wander
from hordehost_world.sim.records import HOLD, MARCH, NOBODY, VISIT, WANDER, SimArrays

_SEARCH_M = 4.0
"""How far it looks round the place that it searches."""


@inline_kernel
def known_target(memory: Record) -> int:
    return int(memory["seat"]) if memory["awareness"] == ALERT else NOBODY


@inline_kernel
def react(ground: Ground, sim: SimArrays, senses: SenseArrays, slot: int, tick: int) -> None:
    enemy, body, memory = sim.enemies[slot], sim.bodies[slot], senses.memories[slot]
    kind, awareness = senses.kinds[enemy["kind"]], memory["awareness"]
    route = senses.routes[enemy["kind"], enemy["spawner"]]
    direct(enemy, known_target(memory), SEARCHING if awareness == SUSPICIOUS else 0)
    if enemy["own_behavior"] == HOLD:
        if awareness == SUSPICIOUS and not memory["has_arrived"]:
            _arrive(memory, tick + kind["search_ticks"])
        _keep_post(ground, sim, enemy, body, memory, kind)
    elif awareness == ALERT:
        chase(sim, enemy, body, memory["seat"])
    elif awareness == SUSPICIOUS:
        _search(ground, sim, enemy, body, memory, kind, tick)
    elif enemy["own_behavior"] == MARCH:
        behave(sim, enemy, body, MARCH)
    elif kind["idle"] == ROAM:
        leave_lost_home(ground, enemy, body)
        behave(sim, enemy, body, WANDER)
    elif kind["idle"] == PATROL and route["stops"]:
        stops = senses.stops[route["first"] : route["first"] + route["stops"]]
        _patrol(ground, sim, enemy, body, memory, kind, stops, tick)
    else:
        _keep_post(ground, sim, enemy, body, memory, kind)


@inline_kernel
def _arrive(memory: Record, until_tick: int) -> None:
    memory["has_arrived"], memory["until_tick"] = True, until_tick


@inline_kernel
def _keep_post(
    ground: Ground, sim: SimArrays, enemy: Record, body: Record, memory: Record, kind: Record
) -> None:
    if enemy["behavior"] != HOLD and return_to_post(ground, sim, enemy, body):
        body["facing"] = memory["post_facing"]
    if enemy["behavior"] == HOLD and memory["awareness"] == UNAWARE and kind["idle"] == SLEEP:
        enemy["idle_state"] = SLEEPING


@kernel
def _search(
    ground: Ground,
    sim: SimArrays,
    enemy: Record,
    body: Record,
    memory: Record,
    kind: Record,
    tick: int,
) -> None:
    """Go to the place that it remembers, and roam round it until its time is up."""
    if not memory["has_arrived"] or enemy["behavior"] != VISIT:
        visit(sim, enemy, body, memory)
    if enemy["state"] == ENTERING:  # Its `until_tick` is in use.
        return
    if not memory["has_arrived"] and has_arrived(ground, enemy, body):
        _arrive(memory, tick + kind["search_ticks"])
        enemy["until_tick"] = tick
    if memory["has_arrived"] and tick >= enemy["until_tick"]:
        around = memory["poly"], memory["x_m"], memory["z_m"]
        wander(ground, enemy, body, *around, _SEARCH_M, tick, sim.config[0]["dt_s"])


@kernel
def _patrol(
    ground: Ground,
    sim: SimArrays,
    enemy: Record,
    body: Record,
    memory: Record,
    kind: Record,
    stops: Array,
    tick: int,
) -> None:
    """Go round the stops, from the nearest. One that it cannot reach costs only the pause."""
    if memory["stop"] < 0:
        memory["stop"], memory["has_arrived"] = _nearest(body, stops), False
    elif memory["has_arrived"] and tick >= memory["until_tick"]:
        memory["stop"], memory["has_arrived"] = (memory["stop"] + 1) % len(stops), False
    enemy["idle_state"] = PATROLLING
    visit(sim, enemy, body, stops[memory["stop"]])
    if not memory["has_arrived"] and has_arrived(ground, enemy, body):
        _arrive(memory, tick + kind["pause_ticks"])


@inline_kernel
def _nearest(body: Record, stops: Array) -> int:
    nearest, least_m2 = 0, math.inf
    for index in range(len(stops)):
        gap_m2 = apart_m2(body, stops[index])
        if gap_m2 < least_m2:
            nearest, least_m2 = index, gap_m2
    return nearest
