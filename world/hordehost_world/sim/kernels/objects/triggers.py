"""Which bodies are in which triggers, and which of those contacts count as a touch now."""

import numpy as np

from hordehost_protocol.wire.state import ENTERING
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.carving import MARGIN_M
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.damage import in_play, is_living
from hordehost_world.sim.kernels.line_of_fire import feet
from hordehost_world.sim.kernels.objects import overlap
from hordehost_world.sim.kernels.objects.overlap import GRID_BITS
from hordehost_world.sim.kernels.objects.records import (
    TOUCHED,
    TOUCHES_PER_TICK,
    ObjectArrays,
    report,
)
from hordehost_world.sim.records import NOBODY, SimArrays
from hordehost_world.sim.tables import NEVER, PLAYER_HEIGHT_M, PLAYER_RADIUS_M


@kernel
def step_triggers(
    sim: SimArrays, arrays: ObjectArrays, triggers: int, before: Array, contacts: Array, tick: int
) -> int:
    """Write the contacts that follow those `before`, and report touches. Returns their count."""
    count = _find_contacts(sim, arrays, arrays.triggers[:triggers], contacts)
    old, touches, seats = 0, 0, len(sim.players)
    for contact in contacts[:count]:
        at = contact["object"]
        row = arrays.rows[at]
        contact["object"], contact["due_tick"] = row["id"], tick
        while old < len(before) and _order(before[old]) < _order(contact):
            old += 1
        goes_on = old < len(before) and _order(before[old]) == _order(contact)
        if goes_on and before[old]["enemy"] == contact["enemy"]:
            contact["due_tick"] = before[old]["due_tick"]
        seat = contact["actor"] if contact["actor"] < seats else NOBODY
        is_due = tick >= contact["due_tick"] and touches < TOUCHES_PER_TICK
        if is_due and report(arrays.reports, TOUCHED, at, seat, contact["enemy"]):
            interval_ticks = int(arrays.types[row["type"]]["interval_ticks"])
            contact["due_tick"], touches = min(tick + interval_ticks, NEVER), touches + 1
    return count


@inline_kernel
def _order(contact: Record) -> int:
    return int(contact["actor"]) << 32 | int(contact["object"])


@inline_kernel
def _find_contacts(sim: SimArrays, arrays: ObjectArrays, triggers: Array, contacts: Array) -> int:
    """Write all but their `due_tick`, with the row of each `object` for its id."""
    feels_enemies, count, seats = _mark_triggers(sim, arrays, triggers), 0, len(sim.players)
    for seat in range(seats):
        if in_play(sim.players[seat]):
            shape = feet(sim.players[seat]), PLAYER_RADIUS_M, PLAYER_HEIGHT_M
            count = _add_contacts(arrays, triggers, contacts, count, seat, NOBODY, *shape)
    for slot in range(len(sim.enemies) if feels_enemies else 0):
        body = sim.bodies[slot]
        if not overlap.marks_at(arrays.grid, body["x_m"], body["z_m"]):
            continue
        enemy = sim.enemies[slot]
        if is_living(enemy) and enemy["state"] != ENTERING:
            kind, actor = sim.kinds[enemy["kind"]], seats + slot
            at = np.float64(body["x_m"]), body["y_m"] + kind["lift_m"], np.float64(body["z_m"])
            shape = at, kind["radius_m"], kind["height_m"]
            count = _add_contacts(arrays, triggers, contacts, count, actor, enemy["id"], *shape)
    return count


@inline_kernel
def _each_bit(triggers: Array) -> int:
    """How many triggers in a row share a bit of the grid."""
    return len(triggers) // GRID_BITS + 1


@inline_kernel
def _mark_triggers(sim: SimArrays, arrays: ObjectArrays, triggers: Array) -> bool:
    """Returns whether any of them feels enemies."""
    arrays.grid[:] = 0
    widest_m, feels_enemies = max(PLAYER_RADIUS_M, MARGIN_M), False
    for kind in sim.kinds:
        widest_m = max(widest_m, kind["radius_m"])
    for index in range(len(triggers)):
        row = arrays.rows[triggers[index]]
        kind = arrays.types[row["type"]]
        reach_m = kind["radius_m"] + kind["reach_m"] + widest_m
        overlap.mark(arrays.grid, index // _each_bit(triggers), row["x_m"], row["z_m"], reach_m)
        feels_enemies |= kind["feels_enemies"] != 0
    return feels_enemies


@kernel
def _add_contacts(
    arrays: ObjectArrays,
    triggers: Array,
    contacts: Array,
    count: int,
    actor: int,
    enemy_id: int,
    at: Vector,
    radius_m: float,
    height_m: float,
) -> int:
    marks, first, each = overlap.marks_at(arrays.grid, at[0], at[2]), 0, _each_bit(triggers)
    while marks:
        for index in range(first, min(first + each, len(triggers)) if marks & 1 else first):
            row = arrays.rows[triggers[index]]
            kind = arrays.types[row["type"]]
            feels = kind["feels_players"] if enemy_id == NOBODY else kind["feels_enemies"]
            # A solid box keeps a narrow body further off than its radius.
            body_m = max(radius_m, MARGIN_M * kind["is_solid"])
            reach_m, slack_m = body_m + kind["reach_m"], overlap.TOUCH_HEIGHT_M + kind["reach_m"]
            is_near = feels and abs(row["x_m"] - at[0]) <= kind["radius_m"] + reach_m
            if is_near and count < len(contacts):
                contact = contacts[count]
                contact["actor"], contact["enemy"] = actor, enemy_id
                contact["object"] = triggers[index]
                count += overlap.gap_m(row, kind, at, height_m, slack_m) <= reach_m
        marks, first = marks >> 1, first + each
    return count
