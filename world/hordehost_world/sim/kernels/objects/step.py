"""One tick of each object: its lifetime, its glide, its magnet and its repair."""

import math

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.sim.kernels.damage import in_play
from hordehost_world.sim.kernels.line_of_fire import feet
from hordehost_world.sim.kernels.objects import records
from hordehost_world.sim.kernels.objects.overlap import (
    GRID_BITS,
    TOUCH_HEIGHT_M,
    gap_m,
    mark,
    marks_at,
)
from hordehost_world.sim.kernels.objects.records import PICKUPS_PER_TICK, ObjectArrays, report
from hordehost_world.sim.kernels.status_effects import can_fire, can_move
from hordehost_world.sim.records import NOBODY
from hordehost_world.sim.tables import PLAYER_HEIGHT_M, PLAYER_RADIUS_M

_MAGNET_HEIGHT_M = 0.8
"""A magnet reaches this far above and below a player, and so not to another floor."""
_REPAIR_M = 1.5


@kernel
def step_objects(config: Array, players: Array, arrays: ObjectArrays, tick: int) -> tuple[int, int]:
    """Returns how many rows are left, and how many of them are triggers."""
    rows, reports = arrays.rows, arrays.reports
    reports[0]["what"] = 0
    _mark_players(players, arrays)
    kept = triggers = expired = attracted = collected = 0
    for index in range(len(rows)):
        if rows[index]["is_gone"] and rows[index]["ends_tick"] < tick - 1:
            continue
        if kept != index:
            rows[kept] = rows[index]
        at, kept = kept, kept + 1
        row = rows[at]
        if row["is_gone"]:
            continue
        kind = arrays.types[row["type"]]
        if row["seat"] != NOBODY:
            collected += _fly(players, reports, row, at, collected < PICKUPS_PER_TICK, tick)
            continue
        if row["arrives_tick"]:
            _glide(row, tick)
        if tick >= row["ends_tick"] and expired < records.EXPIRIES_PER_TICK:
            expired += report(reports, records.EXPIRED, at, NOBODY, NOBODY)
            continue
        if kind["is_pickup"] and marks_at(arrays.grid, row["x_m"], row["z_m"]):
            if kind["magnet_m"] > 0.0:
                attracted += attracted < PICKUPS_PER_TICK and _attract(players, arrays, at, tick)
            elif collected < PICKUPS_PER_TICK:
                collected += _collect(players, arrays, at)
        arrays.triggers[triggers] = at
        triggers += kind["feels_players"] | kind["feels_enemies"]
        if row["health"] < kind["health"] and kind["repair"] > 0.0:
            _repair(config[0], players, arrays, at, tick)
    return kept, triggers


@inline_kernel
def _mark_players(players: Array, arrays: ObjectArrays) -> None:
    arrays.grid[:] = 0
    reach_m = 0.0
    for kind in arrays.types:
        if kind["is_pickup"]:
            reach_m = max(reach_m, kind["radius_m"] + PLAYER_RADIUS_M + kind["magnet_m"])
    for seat in range(len(players)):
        if in_play(players[seat]):
            x, _, z = feet(players[seat])
            mark(arrays.grid, seat % GRID_BITS, x, z, reach_m + arrays.magnets_m[seat])


@inline_kernel
def _glide(row: Record, tick: int) -> None:
    share = 1.0 / max(row["arrives_tick"] - tick + 1, 1)
    row["x_m"] += share * (row["to_x_m"] - row["x_m"])
    row["y_m"] += share * (row["to_y_m"] - row["y_m"])
    row["z_m"] += share * (row["to_z_m"] - row["z_m"])
    if tick >= row["arrives_tick"]:
        row["x_m"], row["y_m"], row["z_m"] = row["to_x_m"], row["to_y_m"], row["to_z_m"]
        row["arrives_tick"] = 0


@kernel
def _nearest_player(players: Array, arrays: ObjectArrays, at: int) -> int:
    """Of those who touch a pickup, or are within its magnet if it has one."""
    row = arrays.rows[at]
    kind, nearest, nearest_m = arrays.types[row["type"]], NOBODY, math.inf
    has_magnet = kind["magnet_m"] > 0.0
    slack_m = _MAGNET_HEIGHT_M if has_magnet else TOUCH_HEIGHT_M
    for seat in range(len(players)):
        if in_play(players[seat]):
            away_m = gap_m(row, kind, feet(players[seat]), PLAYER_HEIGHT_M, slack_m)
            reach_m = max(has_magnet * (kind["magnet_m"] + arrays.magnets_m[seat]), PLAYER_RADIUS_M)
            if away_m <= reach_m and away_m < nearest_m:
                nearest, nearest_m = seat, away_m
    return nearest


@inline_kernel
def _collect(players: Array, arrays: ObjectArrays, at: int) -> bool:
    seat = _nearest_player(players, arrays, at)
    return seat != NOBODY and report(arrays.reports, records.COLLECTED, at, seat, NOBODY)


@inline_kernel
def _attract(players: Array, arrays: ObjectArrays, at: int, tick: int) -> bool:
    row, seat = arrays.rows[at], _nearest_player(players, arrays, at)
    if seat == NOBODY or not report(arrays.reports, records.ATTRACTED, at, seat, NOBODY):
        return False
    row["seat"], row["arrives_tick"] = seat, tick + arrays.types[row["type"]]["magnet_ticks"]
    return True


@inline_kernel
def _fly(players: Array, reports: Array, row: Record, at: int, may_land: bool, tick: int) -> bool:
    """Returns whether it was collected. If its player falls or goes, it stays where it lay."""
    if in_play(players[row["seat"]]):
        is_due = may_land and tick >= row["arrives_tick"]
        return is_due and report(reports, records.COLLECTED, at, row["seat"], NOBODY)
    if report(reports, records.RELEASED, at, NOBODY, NOBODY):
        row["seat"], row["arrives_tick"] = NOBODY, 0
    return False


@kernel
def _repair(config: Record, players: Array, arrays: ObjectArrays, at: int, tick: int) -> None:
    """Report each player who holds `revive` beside an object, and who could revive a teammate."""
    row = arrays.rows[at]
    kind = arrays.types[row["type"]]
    for seat in range(len(players) if tick % kind["repair_ticks"] == 0 else 0):
        player = players[seat]
        is_able = in_play(player) and (can_move(config, player) or can_fire(config, player))
        is_holding = is_able and tick < player["reviving_tick"]
        if is_holding and (
            gap_m(row, kind, feet(player), PLAYER_HEIGHT_M, TOUCH_HEIGHT_M) <= _REPAIR_M
        ):
            report(arrays.reports, records.REPAIRING, at, seat, NOBODY)


@kernel
def oldest_pickup(types: Array, rows: Array) -> int:
    """Its row, or -1."""
    for at in range(len(rows)):
        row = rows[at]
        if types[row["type"]]["is_pickup"] and not row["is_gone"] and row["seat"] == NOBODY:
            return at
    return -1
