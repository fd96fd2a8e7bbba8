"""Where enemies were on a shooter's screen."""

import math

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.records import SimArrays


@inline_kernel
def centimetres(metres: float) -> int:
    return math.floor(metres * 100.0 + 0.5)


@inline_kernel
def depth(history: Array) -> int:
    """How many ticks back it reaches."""
    return int(history.shape[1] // 3)


@kernel
def record_positions(sim: SimArrays, history: Array, tick: int) -> None:
    """Keep the places that the last tick left, once this tick's shots are judged."""
    newest = 1 + 3 * ((tick - 1) % depth(history))
    for slot in range(len(history)):
        enemy_id, body = np.int16(sim.enemies[slot]["id"]), sim.bodies[slot]
        x, y, z = centimetres(body["x_m"]), centimetres(body["y_m"]), centimetres(body["z_m"])
        history[slot, newest], history[slot, newest + 1], history[slot, newest + 2] = x, y, z
        if history[slot, 0] != enemy_id:  # A newcomer has always been where it appeared.
            history[slot, 0] = enemy_id
            for at in range(1, history.shape[1], 3):
                history[slot, at], history[slot, at + 1], history[slot, at + 2] = x, y, z


@inline_kernel
def seen_at(sim: SimArrays, history: Array, slot: int, lag_ticks: float, tick: int) -> Vector:
    """Where an enemy was that long before the last tick, as a client would interpolate it."""
    body = sim.bodies[slot]
    if lag_ticks == 0.0 or history[slot, 0] != np.int16(sim.enemies[slot]["id"]):
        return np.float64(body["x_m"]), np.float64(body["y_m"]), np.float64(body["z_m"])
    back = math.ceil(lag_ticks)
    x0, y0, z0 = _recorded(history, slot, body, back, tick)
    x1, y1, z1 = _recorded(history, slot, body, back - 1, tick)
    share = back - lag_ticks
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0), z0 + share * (z1 - z0)


@inline_kernel
def _recorded(history: Array, slot: int, body: Record, back: int, tick: int) -> Vector:
    x, y, z = centimetres(body["x_m"]), centimetres(body["y_m"]), centimetres(body["z_m"])
    if back:
        at = 1 + 3 * ((tick - 1 - back) % depth(history))
        x += int(np.int16(history[slot, at] - x))
        y += int(np.int16(history[slot, at + 1] - y))
        z += int(np.int16(history[slot, at + 2] - z))
    return x / 100.0, y / 100.0, z / 100.0
