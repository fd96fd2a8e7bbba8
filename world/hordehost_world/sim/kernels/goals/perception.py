"""What enemies with senses see, hear and feel, and for how long they remember it."""

import math

from hordehost_protocol import events
from hordehost_protocol.events import ALERT_CAUSES, EVENTS
from hordehost_world.crowd.body import FLYING, copy_place
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import in_sight
from hordehost_world.sim import log
from hordehost_world.sim.goal_records import ALERT, HUNTING, SUSPICIOUS, UNAWARE, SenseArrays
from hordehost_world.sim.kernels.damage import in_play, is_living
from hordehost_world.sim.kernels.line_of_fire import eye, poly_under
from hordehost_world.sim.records import HURT_BY_SEAT, NOBODY, SimArrays

ALERTED, _SPOTTED, _GAVE_UP = (
    EVENTS.by_type[event].code for event in (events.Alerted, events.Spotted, events.GaveUp)
)
_BY_SIGHT, _BY_NOISE, _BY_DAMAGE, _BY_ALARM, BY_LURE, BY_GOAL, _BY_HUNT = range(len(ALERT_CAUSES))

_LOOK_S = 0.25
_APPROACH_MAX_S = 60.0
"""It gives up on a place that it has not reached by then."""
_KEPT_SHARE = 0.8
"""The player whom it is alert to counts as this much of the distance away."""


@kernel
def perceive(ground: Ground, sim: SimArrays, senses: SenseArrays, tick: int) -> None:
    """Update every memory. Rays are costly, so enemies take turns to look."""
    look_ticks = _look_ticks(sim)
    next_to_look = tick % look_ticks
    for slot in range(len(sim.enemies)):
        enemy, memory, looks = sim.enemies[slot], senses.memories[slot], slot == next_to_look
        if looks:
            next_to_look += look_ticks
        if not uses_senses(enemy, memory):
            continue
        if tick >= memory["hunt_tick"]:
            _raise_awareness(sim, memory, HUNTING, _BY_HUNT, NOBODY)
            continue
        if enemy["hurt_by"]:
            _feel(sim, senses, slot, tick)
        if looks:
            _look(ground, sim, senses, slot, tick)
        if len(senses.noises):
            _listen(sim, senses, slot, tick)
        if memory["awareness"] != UNAWARE:
            _forget(sim, memory, tick)


@inline_kernel
def uses_senses(enemy: Record, memory: Record) -> bool:
    return bool(memory["id"] == enemy["id"] and is_living(enemy) and memory["awareness"] != HUNTING)


@inline_kernel
def _look_ticks(sim: SimArrays) -> int:
    return max(int(_LOOK_S / sim.config[0]["dt_s"] + 0.5), 1)


@inline_kernel
def _gap_m2(body: Record, x: float, y: float, z: float) -> float:
    dx, dy, dz = x - body["x_m"], y - body["y_m"], z - body["z_m"]
    return float(dx * dx + dy * dy + dz * dz)


@inline_kernel
def from_centre_m2(body: Record, circle: Record) -> float:
    """The square of the distance to a noise or a lure."""
    return _gap_m2(body, circle["centre_x_m"], circle["centre_y_m"], circle["centre_z_m"])


@inline_kernel
def apart_m2(body: Record, other: Record) -> float:
    """The square of the distance to a player, a body or a place."""
    return _gap_m2(body, other["x_m"], other["y_m"], other["z_m"])


@kernel
def _raise_awareness(sim: SimArrays, memory: Record, awareness: int, cause: int, by: int) -> None:
    if memory["awareness"] == UNAWARE:
        log.report(sim, ALERTED, memory["id"], cause, by, 0)
    memory["awareness"], memory["has_arrived"] = awareness, False


@kernel
def notice_player(
    sim: SimArrays, senses: SenseArrays, slot: int, seat: int, cause: int, tick: int
) -> None:
    memory, kind = senses.memories[slot], senses.kinds[sim.enemies[slot]["kind"]]
    _raise_awareness(sim, memory, ALERT, cause, seat)
    memory["seat"], memory["until_tick"] = seat, tick + _look_ticks(sim) + kind["memory_ticks"]
    copy_place(sim.players[seat], memory)


@inline_kernel
def notice_place(
    sim: SimArrays, memory: Record, place: Record, cause: int, by: int, tick: int
) -> None:
    """It does not distract one that is after a player."""
    if memory["awareness"] != ALERT:
        copy_place(place, memory)
        _suspect(sim, memory, cause, by, tick)


@kernel
def _suspect(sim: SimArrays, memory: Record, cause: int, by: int, tick: int) -> None:
    """Begin to search the place that it remembers."""
    _raise_awareness(sim, memory, SUSPICIOUS, cause, by)
    memory["until_tick"] = tick + int(_APPROACH_MAX_S / sim.config[0]["dt_s"])


@inline_kernel
def _forget(sim: SimArrays, memory: Record, tick: int) -> None:
    if memory["awareness"] == ALERT:
        if tick >= memory["until_tick"] or not in_play(sim.players[memory["seat"]]):
            _suspect(sim, memory, _BY_SIGHT, NOBODY, tick)
    elif tick >= memory["until_tick"]:
        memory["awareness"], memory["has_spotted"], memory["stop"] = UNAWARE, False, -1
        log.report(sim, _GAVE_UP, memory["id"], 0, 0, 0)


@inline_kernel
def _is_after(memory: Record, seat: int) -> bool:
    return bool(memory["awareness"] == ALERT and memory["seat"] == seat)


@kernel
def _feel(sim: SimArrays, senses: SenseArrays, slot: int, tick: int) -> None:
    """It knows which player hurt it. If none did, it searches where it stands."""
    enemy, body, memory = sim.enemies[slot], sim.bodies[slot], senses.memories[slot]
    seat, was, enemy["hurt_by"] = enemy["hurt_by"] - HURT_BY_SEAT, memory["awareness"], 0
    if seat != NOBODY and in_play(sim.players[seat]):
        if was != ALERT or _is_after(memory, seat):
            notice_player(sim, senses, slot, seat, _BY_DAMAGE, tick)
    elif was == UNAWARE:
        notice_place(sim, memory, body, _BY_DAMAGE, NOBODY, tick)
        if body["steer_kind"] >= FLYING:
            memory["poly"], memory["y_m"] = body["steer_poly"], body["steer_y_m"]
            memory["x_m"], memory["z_m"] = body["steer_x_m"], body["steer_z_m"]
    if memory["awareness"] != was:
        _raise_alarm(sim, senses, slot, tick)


@kernel
def _look(ground: Ground, sim: SimArrays, senses: SenseArrays, slot: int, tick: int) -> None:
    """Notice the nearest player in sight. Only one that is unaware is limited to its cone."""
    body, memory = sim.bodies[slot], senses.memories[slot]
    kind = senses.kinds[sim.enemies[slot]["kind"]]
    seen, seen_m = NOBODY, math.inf
    for seat in range(len(sim.players)):
        player = sim.players[seat]
        if not in_play(player) or apart_m2(body, player) > kind["sight_m"] ** 2:
            continue
        gap_m = math.sqrt(apart_m2(body, player))
        needs_cone = memory["awareness"] == UNAWARE and gap_m > kind["near_m"]
        gap_m *= _KEPT_SHARE if _is_after(memory, seat) else 1.0
        if gap_m >= seen_m or (needs_cone and not _faces(body, player, kind["cone_cos"])):
            continue
        if in_sight(ground, poly_under(body), eye(body), player["poly"], eye(player)):
            seen, seen_m = seat, gap_m
    if seen == NOBODY:
        return
    notice_player(sim, senses, slot, seen, _BY_SIGHT, tick)
    if not memory["has_spotted"]:
        memory["has_spotted"] = True
        log.report(sim, _SPOTTED, memory["id"], seen, 0, 0)
        _raise_alarm(sim, senses, slot, tick)


@inline_kernel
def _faces(body: Record, player: Record, cone_cos: float) -> bool:
    x, z = direction(body["facing"])
    dx, dz = player["x_m"] - body["x_m"], player["z_m"] - body["z_m"]
    return bool(dx * x + dz * z >= cone_cos * length(dx, dz) - 1e-6)


@inline_kernel
def _listen(sim: SimArrays, senses: SenseArrays, slot: int, tick: int) -> None:
    memory, hearing = senses.memories[slot], senses.kinds[sim.enemies[slot]["kind"]]["hearing"]
    for noise in senses.noises:
        if from_centre_m2(sim.bodies[slot], noise) < (noise["radius_m"] * hearing) ** 2:
            notice_place(sim, memory, noise, _BY_NOISE, noise["seat"], tick)


@kernel
def _raise_alarm(sim: SimArrays, senses: SenseArrays, slot: int, tick: int) -> None:
    """Tell its neighbours what it knows. They pass on only what they notice themselves."""
    body, known = sim.bodies[slot], senses.memories[slot]
    alarm_m = senses.kinds[sim.enemies[slot]["kind"]]["alarm_m"]
    for other in range(len(sim.enemies) if alarm_m else 0):
        memory = senses.memories[other]
        if memory["awareness"] >= known["awareness"] or not uses_senses(sim.enemies[other], memory):
            continue
        if apart_m2(body, sim.bodies[other]) > alarm_m * alarm_m:
            continue
        if known["awareness"] == ALERT:
            notice_player(sim, senses, other, known["seat"], _BY_ALARM, tick)
        else:
            notice_place(sim, memory, known, _BY_ALARM, NOBODY, tick)
