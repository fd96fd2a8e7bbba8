"""Where enemies and teammates were on a shooter's screen."""

import math

import numpy as np

from hordehost_world.jit import Array, inline_kernel, kernel
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.line_of_fire import feet, place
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
    newest, rows = _newest(history, tick), history[len(history) - len(sim.enemies) :]
    for slot in range(len(rows)):
        _record(rows, slot, newest, sim.enemies[slot]["id"], place(sim.bodies[slot]))


@kernel
def record_players(players: Array, history: Array, tick: int) -> None:
    """The same before this tick's shots, since players move between those."""
    for seat in range(len(players)):
        player = players[seat]
        _record(history, seat, _newest(history, tick), player["placement"], feet(player))


@inline_kernel
def _newest(history: Array, tick: int) -> int:
    return 1 + 3 * ((tick - 1) % depth(history))


@inline_kernel
def _record(history: Array, row: int, newest: int, owner: int, now: Vector) -> None:
    x, y, z = centimetres(now[0]), centimetres(now[1]), centimetres(now[2])
    history[row, newest], history[row, newest + 1], history[row, newest + 2] = x, y, z
    if history[row, 0] != np.int16(owner):  # A newcomer has always been where it appeared.
        history[row, 0] = np.int16(owner)
        for at in range(1, history.shape[1], 3):
            history[row, at], history[row, at + 1], history[row, at + 2] = x, y, z


@inline_kernel
def seen_at(sim: SimArrays, history: Array, slot: int, lag_ticks: float, tick: int) -> Vector:
    """Where an enemy was that long before the last tick, as a client would interpolate it."""
    now, row = place(sim.bodies[slot]), slot + len(history) - len(sim.enemies)
    if lag_ticks == 0.0 or history[row, 0] != np.int16(sim.enemies[slot]["id"]):
        return now
    return _rewound(history, row, now, lag_ticks, tick)


@inline_kernel
def player_seen_at(
    sim: SimArrays, history: Array, seat: int, lag_ticks: float, tick: int
) -> Vector:
    """The same for a player, whose row is a tick further on."""
    player, is_kept = sim.players[seat], lag_ticks > 0.0 and sim.config[0]["rewinds_players"] != 0
    if not is_kept or history[seat, 0] != np.int16(player["placement"]):
        return feet(player)
    return _rewound(history, seat, feet(player), lag_ticks + 1.0, tick + 1)


@inline_kernel
def _rewound(history: Array, row: int, now: Vector, lag_ticks: float, tick: int) -> Vector:
    back = math.ceil(lag_ticks)
    x0, y0, z0 = _recorded(history, row, now, back, tick)
    x1, y1, z1 = _recorded(history, row, now, back - 1, tick)
    share = back - lag_ticks
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0), z0 + share * (z1 - z0)


@inline_kernel
def _recorded(history: Array, row: int, now: Vector, back: int, tick: int) -> Vector:
    x, y, z = centimetres(now[0]), centimetres(now[1]), centimetres(now[2])
    if back:
        at = _newest(history, tick - back)
        x += int(np.int16(history[row, at] - x))
        y += int(np.int16(history[row, at + 1] - y))
        z += int(np.int16(history[row, at + 2] - z))
    return x / 100.0, y / 100.0, z / 100.0
